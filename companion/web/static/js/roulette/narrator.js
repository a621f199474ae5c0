// Narrates the Shills' scheme on the device that was tapped, by the clock alone: nobody can tap with their eyes shut.

import { post } from "../api.js";
import { fitText } from "../fit.js";
import { hasVoice, hush, say, setMuted } from "../voice.js";
import { soundtrack } from "./night-sounds.js";

const SPEECH_AFTER_SIGNAL_S = 1;
const SOUND_CHECK_S = 6;

const byId = (id) => document.getElementById(id);

let soundChecked = false;
let sounds = null;
let timers = [];

function stop() {
  timers.forEach(clearTimeout);
  timers = [];
  sounds?.stop();
  sounds = null;
}

function begin() {
  stop();
  hush();
  setMuted(false);
  sounds = soundtrack();
}

function after(seconds, action) {
  timers.push(setTimeout(action, seconds * 1000));
}

function showReadiness() {
  if (!byId("narrate")) return;
  byId("narrate").disabled = !soundChecked;
  byId("sound-check").classList.toggle("primary", !soundChecked);
  byId("no-voice").hidden = !soundChecked || hasVoice();
  fitText();
}

function checkSound() {
  begin();
  const chimeAt = hasVoice() ? SOUND_CHECK_S : 1.5;
  sounds.mask(chimeAt);
  sounds.signal("wake", chimeAt);
  say(byId("sound-check").dataset.line);
  soundChecked = true;
  showReadiness();
}

function spoken(line) {
  const copy = line.cloneNode(true);
  for (const reading of copy.querySelectorAll("rt")) reading.remove();
  return copy.textContent;
}

function narrate() {
  const night = byId("night");
  const lines = [...night.querySelectorAll("[data-seconds]")];
  begin();
  let clock = 0;
  for (const line of lines) {
    sounds.signal(line.dataset.signalBefore, clock);
    if (line === lines.at(-1)) sounds.mask(clock);
    after(clock, () => lines.forEach((other) => (other.hidden = other !== line)));
    after(clock + SPEECH_AFTER_SIGNAL_S, () => {
      hush();
      say(spoken(line));
    });
    clock += Number(line.dataset.seconds);
  }
  after(clock, () => {
    night.onclose = null;
    night.close();
    post(byId("skip-scheme").dataset.post, { stage: "table" });
  });
  night.onclose = () => {
    stop();
    hush();
  };
  night.showModal();
}

document.addEventListener("click", ({ target }) => {
  const signal = target.closest("[data-signal]");
  if (target.closest("#sound-check")) checkSound();
  else if (target.closest("#narrate")) narrate();
  else if (signal) {
    begin();
    sounds.signal(signal.dataset.signal);
  }
});

document.addEventListener("board", () => (byId("night") ? showReadiness() : stop()));
showReadiness();
