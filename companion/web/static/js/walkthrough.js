// Turns the pages of a first game's set-up, reading each aloud. It opens by itself once a game.

import { speaksHere, spokenText } from "./announcer.js";
import { recall, remember } from "./memory.js";
import { hush, say } from "./voice.js";

export function startWalkthrough() {
  const dialog = document.getElementById("walkthrough");
  const pages = [...document.querySelectorAll("#pages > li")];
  const game = document.getElementById("pages")?.dataset.gameId;
  if (!dialog || recall("walked-through") === game) return;
  let current = 0;

  function read(elements) {
    hush();
    if (speaksHere()) elements.map(spokenText).forEach(say);
  }

  function show() {
    pages.forEach((page, index) => (page.hidden = index !== current));
    dialog.querySelector("[data-turn='-1']").disabled = current === 0;
    for (const label of dialog.querySelectorAll("[data-on-last]")) {
      label.hidden = (label.dataset.onLast === "yes") !== (current === pages.length - 1);
    }
    read([pages[current].querySelector("p")]);
  }

  dialog.addEventListener("click", (event) => {
    const turn = event.target.closest("[data-turn]");
    if (!turn) return;
    current += Number(turn.dataset.turn);
    if (current < pages.length) show();
    else dialog.close();
  });
  dialog.addEventListener("close", () => {
    remember("walked-through", game);
    read([...document.querySelectorAll("#steps [data-say]:not([data-say=set-up])")]);
  });
  show();
  dialog.showModal();
}
