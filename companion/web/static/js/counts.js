// "Correct the counts". Nothing is sent until Apply, since the game would play on from each half-made change.

import { post } from "./api.js";
import { toast } from "./toast.js";

const byId = (id) => document.getElementById(id);
const figure = (what, owner) => byId(`count-${what}-${owner}`);

const changes = new Map();
let sending = false;

const changeOf = (element) => changes.get(element.id) ?? 0;
const countOf = (element) => Number(element.dataset.count) + changeOf(element);
const isChanged = () => [...changes.values()].some(Boolean);

function show() {
  for (const element of byId("adjust").querySelectorAll("[data-count]")) {
    if (element.textContent !== String(countOf(element))) element.textContent = countOf(element);
    element.toggleAttribute("data-changed", changeOf(element) !== 0);
  }
  for (const button of byId("adjust").querySelectorAll("[data-step]")) {
    const { what, owner } = button.parentElement.dataset;
    button.disabled = !countOf(figure(what, button.dataset.step > 0 ? "supply" : owner));
  }
  byId("apply-counts").disabled = !isChanged();
}

export function startAfresh() {
  changes.clear();
  show();
}

function step(button) {
  const { what, owner } = button.parentElement.dataset;
  const by = Number(button.dataset.step);
  const [held, supply] = [figure(what, owner), figure(what, "supply")];
  changes.set(held.id, changeOf(held) + by).set(supply.id, changeOf(supply) - by);
  show();
}

async function apply(url) {
  const bySeat = (what) => [...byId("players").children].map((_, seat) => countOf(figure(what, seat)));
  const [ranch, prairie] = ["ranch", "prairie"].map((field) => countOf(figure("cows", field)));
  sending = true;
  const applied = await post(url, { ranch, prairie, cows: bySeat("cows"), stones: bySeat("stones") });
  sending = false;
  if (applied) byId("adjust").close();
}

document.addEventListener("click", ({ target }) => {
  if (target.closest("#open-adjust")) {
    startAfresh();
  } else if (target.closest("#adjust [data-step]")) {
    step(target.closest("[data-step]"));
  } else if (target.closest("#apply-counts")) {
    apply(byId("apply-counts").dataset.url);
  }
});

document.addEventListener("board", ({ detail }) => {
  if (detail.changed) {
    if (byId("adjust").open && isChanged() && !sending) toast(byId("apply-counts").dataset.movedOn);
    changes.clear();
  }
  show();
});
