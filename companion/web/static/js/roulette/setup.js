// The roulettes' new-game form: each chip shows its animal, and Shuffleroulette recalls its answers by player count.

const form = document.getElementById("new-game");
const counts = document.getElementById("card-counts");

// A form that was refused, or filled from its draft, already holds the players' own answers.
let players = "answered" in form.dataset ? form.elements.players.value : null;

function showAnimals() {
  for (const select of form.querySelectorAll("[data-unique=animal]")) {
    const picture = select.parentElement.querySelector("use");
    picture.setAttribute("href", picture.getAttribute("href").replace(/#.*/, `#${select.value}`));
  }
}

function recallAnswers() {
  if (!counts) return;
  const { remembered, fields } = JSON.parse(counts.dataset.answers)[form.elements.players.value];
  if (players !== form.elements.players.value) {
    for (const [name, value] of Object.entries(fields)) form.elements[name].value = value;
  }
  players = form.elements.players.value;
  document.getElementById("counts-remembered").hidden = !remembered;
  document.getElementById("counts-suggested").hidden = remembered;
}

function refresh() {
  showAnimals();
  recallAnswers();
}

form.addEventListener("change", refresh);
window.addEventListener("pageshow", refresh);
refresh();
