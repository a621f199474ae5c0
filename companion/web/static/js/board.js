// The play page: keeps the board the same as the server's, without losing focus or closing dialogs.

import { Idiomorph } from "../vendor/idiomorph.min.js";
import { stayAwake } from "./awake.js";
import { announce, startAnnouncer } from "./announcer.js";
import { dueTop, showDue } from "./due.js";
import { fitText } from "./fit.js";
import { settle } from "./guard.js";
import { follow } from "./stream.js";
import { toast } from "./toast.js";

const board = () => document.getElementById("board");

/** Names the step that is awaited, which can change without a move. */
const awaited = (root) =>
  `${root.querySelector("[data-focus]")?.dataset.say} ${root.querySelector("[data-question]")?.dataset.question} ${root.querySelector(".card-question")?.id}`;

const notice = (root) => root.querySelector("#notice")?.dataset.kind;

/** When the names may be others (`renamed`), even a kept node gives up text that is out of date. */
const callbacksFor = (renamed) => ({
  beforeNodeMorphed: (node, next) =>
    !node.dataset || !("keep" in node.dataset || "preview" in node.dataset) || (renamed && node.textContent !== next.textContent),
  beforeAttributeUpdated: (name) => name !== "open",
});

function show(html) {
  const parsed = document.createElement("template");
  parsed.innerHTML = html;
  const next = parsed.content.firstElementChild;
  // Each game has its own styles and scripts.
  if (next?.dataset.game !== board().dataset.game) return location.reload();

  const changed = next.dataset.revision !== board().dataset.revision;
  const movedOn = changed || awaited(next) !== awaited(board());
  const noticeChanged = notice(next) !== notice(board());
  const top = noticeChanged && dueTop();
  const hadFocus = board().contains(document.activeElement);
  document.dispatchEvent(new CustomEvent("beforeboard", { detail: { changed, next } }));
  const renamed = changed && ["start", "resume"].includes(next.dataset.change);
  Idiomorph.morph(board(), next, { callbacks: callbacksFor(renamed) });
  if (hadFocus && !board().contains(document.activeElement)) board().querySelector("[data-focus]")?.focus({ preventScroll: true });
  fitText();
  announce(changed);
  document.dispatchEvent(new CustomEvent("board", { detail: { changed } }));
  if (movedOn || (noticeChanged && notice(board()))) showDue(changed ? board().dataset.change : "");
  // A notice is no reason to ignore a tap, unless it has moved the buttons.
  if (movedOn || (noticeChanged && dueTop() !== top)) settle();
}

function showConnection(current) {
  document.body.toggleAttribute("data-offline", !current);
  document.body.toggleAttribute("data-connected", current);
}

document.addEventListener("click", (event) => {
  if (!event.target.closest("#fullscreen")) return;
  document.getElementById("menu").close();
  if (document.fullscreenElement) document.exitFullscreen();
  else document.documentElement.requestFullscreen();
});
document.getElementById("fullscreen").hidden = !document.fullscreenEnabled;

// A notice left by the last page would take the board's room for the whole game.
for (const flash of document.querySelectorAll("main > [data-flash]")) {
  toast(flash.textContent);
  flash.remove();
}

settle();
fitText();
showDue();
startAnnouncer();
stayAwake(document.getElementById("awake"));
follow("/events", "board", show, showConnection);
