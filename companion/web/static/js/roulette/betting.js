// Placing a chip: drag it onto a pocket, or tap the chip and then the pocket.

import { sendMove } from "../api.js";
import { toast } from "../toast.js";
import { hush } from "../voice.js";
import { makeDraggable } from "./drag.js";

const TRAVEL_MS = 350;

const felt = () => document.getElementById("felt");
const pickable = () => [...document.querySelectorAll("button.chip")];
const chipNumber = (element) => Number(element.dataset.chip);

let held = null;
let awaitingBettor = null;
let places = new Map();

function hold(chip) {
  const chips = pickable().map(chipNumber);
  if (chips.length === 1) held = chips[0];
  else held = chips.includes(chip) ? chip : null;
  for (const button of pickable()) button.setAttribute("aria-pressed", chipNumber(button) === held);
  felt()?.toggleAttribute("data-holding", held !== null);
}

async function place(chip, pocket) {
  const move = { type: felt().dataset.awaits, chip, pocket };
  const bettors = [...document.querySelectorAll("[data-bettor]")];
  if (bettors.length > 1) {
    awaitingBettor = move;
    return document.getElementById("bettor").showModal();
  }
  hold(null);
  await sendMove(bettors.length ? { ...move, by: Number(bettors[0].dataset.bettor) } : move);
}

document.addEventListener("click", ({ target }) => {
  const chip = target.closest("button.chip");
  const lane = target.closest("[data-pocket]");
  const bettor = target.closest("[data-bettor]");
  if (bettor) sendMove({ ...awaitingBettor, by: Number(bettor.dataset.bettor) });
  else if (chip) hold(chipNumber(chip) === held ? null : chipNumber(chip));
  else if (lane && held !== null) place(held, lane.dataset.pocket);
  else if (lane && pickable().length) toast(document.getElementById("roulette").dataset.pickFirst);
});

makeDraggable({
  piece: "button.chip",
  target: "[data-pocket]",
  onLift: (chip) => hold(chipNumber(chip)),
  // A chip put down where it already lies has only been picked up.
  onDrop: (chip, lane) => lane.contains(chip) || place(chipNumber(chip), lane.dataset.pocket),
});

/** On the page, since a phone may scroll between the two looks. */
function placeOf(chip) {
  const { x, y, width } = chip.getBoundingClientRect();
  return { x, y: y + scrollY, width };
}

document.addEventListener("beforeboard", ({ detail }) => {
  places = new Map([...document.querySelectorAll(".chip")].map((chip) => [chipNumber(chip), placeOf(chip)]));
  if (detail.next.querySelector("#roulette").dataset.stage !== document.getElementById("roulette").dataset.stage) hush();
});

function showTravel() {
  for (const chip of document.querySelectorAll(".chip:not([data-dragged])")) {
    const from = places.get(chipNumber(chip));
    const to = placeOf(chip);
    if (!from || (from.x === to.x && from.y === to.y)) continue;
    const shift = `${from.x + from.width / 2 - to.x - to.width / 2}px ${from.y - to.y}px`;
    chip.animate({ translate: [shift, "0 0"], zIndex: [5, 5] }, { duration: TRAVEL_MS, easing: "ease-out" });
  }
}

document.addEventListener("board", () => {
  hold(held);
  if (!matchMedia("(prefers-reduced-motion: reduce)").matches) showTravel();
});

hold(null);
