// Speaks the board's [data-say] lines and plays its [data-sound] cues, each once, on the one device that speaks.

import { postQuietly } from "./api.js";
import { recall, remember } from "./memory.js";
import { play, silence } from "./sound.js";
import { hush, isMuted, say, setMuted } from "./voice.js";

const RENEW_MS = 10000;

const board = () => document.getElementById("board");
const device = recall("device") ?? crypto.getRandomValues(new Uint32Array(2)).join("-");
let announced = new Set();

export const speaksHere = () => !isMuted() && board().dataset.speaker === device;
const cueOf = (element) => element.dataset.say ?? `sound:${element.dataset.cue}`;
const cues = () => [...board().querySelectorAll("[data-say], [data-sound]")];

export function spokenText(element) {
  const copy = element.cloneNode(true);
  for (const unspoken of copy.querySelectorAll("rt, button, [aria-hidden]")) unspoken.remove();
  return copy.textContent.replace(/\s+/g, " ").trim();
}

function fallSilent() {
  hush();
  silence();
}

function showSwitch() {
  document.getElementById("voice").setAttribute("aria-pressed", speaksHere());
}

/** After a move, an undo or a redo (`changed`), whatever is still being said is out of date. */
export function announce(changed) {
  showSwitch();
  if (changed) fallSilent();
  const fresh = cues().filter((element) => !announced.has(cueOf(element)));
  const lines = fresh.filter((element) => "say" in element.dataset).map(spokenText);
  announced = new Set(cues().map(cueOf));
  if (lines.length) document.getElementById("announcements").textContent = lines.join(" ");
  if (!speaksHere()) return;
  for (const { dataset } of fresh) {
    if (dataset.sound) play(dataset.sound, Number(dataset.count ?? 1));
  }
  lines.forEach(say);
}

/** `claim` is "take" (from whoever has it), "offer" (if nobody has) or "release". */
function tellServer(claim) {
  return postQuietly("/voice", { device, claim }).catch(() => {});
}

// A page nobody has tapped cannot make a sound, so it must not hold the voice.
function renew() {
  if (isMuted() || document.hidden) return board().dataset.speaker === device && tellServer("release");
  if (navigator.userActivation?.hasBeenActive !== false) return tellServer("offer");
}

export function startAnnouncer() {
  remember("device", device);
  announced = new Set(cues().map(cueOf));
  showSwitch();

  document.addEventListener("click", (event) => {
    if (!event.target.closest("#voice")) return board().dataset.speaker || renew();
    const wanted = !speaksHere();
    setMuted(!wanted);
    if (wanted) {
      tellServer("take");
      play("moo");
    }
  });
  document.addEventListener("mute", () => {
    if (isMuted()) fallSilent();
    showSwitch();
    renew();
  });
  document.addEventListener("visibilitychange", renew);
  setInterval(renew, RENEW_MS);

  // The device that started the game is the one on the table, and reads out the opening.
  if (location.hash === "#new" && !isMuted()) {
    history.replaceState(null, "", location.pathname);
    tellServer("take");
    board().dataset.speaker = device;
    announced.clear();
    announce(false);
  } else {
    renew();
  }
}
