// The new-game form: as many rows as players, no colour used twice, and regulars added with a tap.

import { keepDraft } from "./draft.js";
import { isComposing } from "./numbers.js";
import { toast } from "./toast.js";

const form = document.getElementById("new-game");
const seats = [...form.querySelectorAll("[data-seat]")];
const uniqueFields = [...form.querySelectorAll("select[data-unique]")];
const lastValues = new Map(uniqueFields.map((select) => [select, select.value]));

const nameField = (seat) => form.elements[`name-${seat.dataset.seat}`];
const colourField = (seat) => form.elements[`colour-${seat.dataset.seat}`];
const seated = () => seats.filter((seat) => !seat.disabled);
const folded = (name) => name.normalize("NFKC").trim().toLowerCase();
const hasUnusualRule = () =>
  [...form.querySelectorAll("#house-rules [data-usual]")].some((rule) => rule.querySelector(":checked")?.value !== rule.dataset.usual);

function refresh() {
  const count = Number(form.elements.players.value);
  for (const [number, seat] of seats.entries()) {
    seat.disabled = seat.parentElement.hidden = number >= count;
    seat.dataset.colour = colourField(seat).value;
  }
  if (Number(form.elements.first.value) >= count) form.elements.first.value = "0";
  for (const select of uniqueFields) lastValues.set(select, select.value);
  const names = seated().map((seat) => folded(nameField(seat).value));
  for (const regular of form.querySelectorAll("[data-regular]")) regular.disabled = names.includes(folded(regular.dataset.regular));
  document.getElementById("unusual").hidden = !hasUnusualRule();
}

/** Whoever had the value that `select` now has gets the one it gave up. */
function swapWithHolder(select) {
  const holder = uniqueFields.find(
    (other) => other !== select && other.dataset.unique === select.dataset.unique && other.value && other.value === select.value,
  );
  if (holder) holder.value = lastValues.get(select);
}

/** A select marked data-follows-colour takes the option that matches its player's colour, if it has one. */
function followColours(selects) {
  for (const select of selects) {
    const match = select.querySelector(`[data-matches="${select.closest("[data-seat]").dataset.colour}"]`);
    if (!match || select.matches(":disabled")) continue;
    select.value = match.value;
    swapWithHolder(select);
    refresh();
  }
}

function seatRegular({ regular, colour }) {
  // A name left in a seat that is not in use is not on the screen, so that seat counts as free.
  const seat = seats.find((candidate) => candidate.disabled || !nameField(candidate).value.trim());
  if (!seat) return toast(form.dataset.full);
  nameField(seat).value = regular;
  if (seat.disabled) form.elements.players.value = String(seats.indexOf(seat) + 1);
  const taken = seated().some((other) => nameField(other).value && colourField(other).value === colour);
  if (!taken && [...colourField(seat).options].some((option) => option.value === colour)) {
    colourField(seat).value = colour;
    swapWithHolder(colourField(seat));
  }
  form.dispatchEvent(new Event("change"));
}

form.addEventListener("change", (event) => {
  if (event.target.dataset.unique) swapWithHolder(event.target);
  refresh();
  if (event.target === form || /^(colour-|players)/.test(event.target.name)) {
    followColours(form.querySelectorAll("[data-follows-colour]"));
  }
});

form.addEventListener("input", (event) => event.target.name.startsWith("name-") && refresh());

form.addEventListener("click", (event) => {
  const regular = event.target.closest("[data-regular]");
  if (regular) seatRegular(regular.dataset);
});

// Enter in a name moves on to the next, and never starts the game by accident.
form.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.name?.startsWith("name-")) return;
  event.preventDefault();
  if (isComposing(event)) return;
  const fields = seated().map(nameField);
  (fields[fields.indexOf(event.target) + 1] ?? document.getElementById("start")).focus();
});

window.addEventListener("pageshow", refresh);
const restored = keepDraft(form);
if (restored) form.dataset.answered = "";
refresh();
if (!restored) followColours(form.querySelectorAll("[data-follows-colour=now]"));
document.getElementById("house-rules").open = hasUnusualRule();
