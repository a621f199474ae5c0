// Ushikoro's board: entering the revealed cards, the travelling pieces and the first-game walkthrough.

import { sendMove } from "./api.js";
import "./counts.js";
import { fitText } from "./fit.js";
import { settle } from "./guard.js";
import { travel } from "./travel.js";
import { startWalkthrough } from "./walkthrough.js";

const FINGER_PX = 64;

const tapped = new Map();
let entering = false;

const hands = () => [...document.querySelectorAll(".hand")];
const cardOf = (hand) => tapped.get(hand.dataset.seat) ?? hand.dataset.seen;

function showPicks() {
  const players = document.getElementById("players");
  document.getElementById("pasture").classList.toggle("picking", entering || players.dataset.hands === "open");
  for (const hand of hands()) {
    for (const button of hand.children) button.setAttribute("aria-pressed", button.dataset.card === cardOf(hand));
  }
  fitText();
}

function pick(button) {
  tapped.set(button.parentElement.dataset.seat, button.dataset.card);
  entering = true;
  showPicks();
  const cards = hands().map(cardOf);
  if (cards.every(Boolean)) sendMove({ type: "reveal", cards: cards.map(Number) });
}

document.addEventListener("click", (event) => {
  const card = event.target.closest("[data-card]");
  if (card) pick(card);
  if (event.target.closest("#enter-cards")) {
    entering = true;
    settle();
    showPicks();
    document.querySelector("[data-card]").focus();
  }
});

// Cows in a photo can be smaller than a finger and can touch, so a tap goes to the nearest one.
function flipNearest(event) {
  const photo = event.target.closest(".photo");
  if (!photo || !event.detail) return;
  event.stopPropagation();
  const cows = [...photo.querySelectorAll("[role=button] .reach")].map((reach) => {
    const { left, top, width, height } = reach.getBoundingClientRect();
    return { reach, width, distance: Math.hypot(left + width / 2 - event.clientX, top + height / 2 - event.clientY) };
  });
  const [nearest] = cows.sort((one, other) => one.distance - other.distance);
  if (nearest?.distance <= Math.max(FINGER_PX, nearest?.width) / 2) {
    nearest.reach.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  }
}

document.addEventListener("click", flipNearest, { capture: true });

document.addEventListener("board", ({ detail }) => {
  if (detail.changed) {
    tapped.clear();
    entering = false;
  }
  showPicks();
  if (detail.changed) travel(JSON.parse(document.getElementById("pasture").dataset.travels));
});

showPicks();
startWalkthrough();
