// Narrates the Shills' scheme on the device that was tapped, by the clock alone: nobody can tap with their eyes shut.
// Every other device shows the same lines in silence, so that none can move the game on unawares.

import { device, spokenText } from "../announcer.js";
import { post, postQuietly } from "../api.js";
import { fitText } from "../fit.js";
import { hasVoice, hush, say, setMuted } from "../voice.js";
import { soundtrack } from "./night-sounds.js";

const SPEECH_AFTER_SIGNAL_S = 1;
const SOUND_CHECK_S = 6;

const byId = (id) => document.getElementById(id);

let soundChecked = false;
let sounds = null;
let timers = [];
let running = false;
let following;

function stop() {
  timers.forEach(clearTimeout);
  timers = [];
  sounds?.stop();
  sounds = null;
  running = false;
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

const script = () => [...byId("night").querySelectorAll("[data-seconds]")];
const scriptSeconds = () => script().reduce((total, line) => total + Number(line.dataset.seconds), 0);

function end() {
  if (running) hush();
  stop();
  byId("night")?.close();
}

function finish() {
  end();
  // Whichever device gets there first moves the game on. So does the server's own clock, if none can.
  const revision = Number(byId("board").dataset.revision);
  postQuietly(byId("skip-scheme").dataset.post, { revision, stage: "table", narration: 0 }).catch(() => {});
}

/** Runs the script from `elapsed` seconds into it. */
function narrate(elapsed, aloud) {
  const lines = script();
  if (aloud) begin();
  else stop();
  running = true;
  let clock = -elapsed;
  for (const line of lines) {
    after(clock, () => lines.forEach((other) => (other.hidden = other !== line)));
    if (aloud && clock >= 0) speak(line, clock, line === lines.at(-1));
    clock += Number(line.dataset.seconds);
  }
  after(clock, finish);
  byId("narrated-elsewhere").hidden = aloud;
  // A close event comes late, and the script may have been started again by then.
  byId("night").onclose = ({ target }) => {
    if (!running || target.open) return;
    end();
    post(byId("skip-scheme").dataset.post, { narration: 0 });
  };
  if (!byId("night").open) byId("night").showModal();
}

function speak(line, at, last) {
  sounds.signal(line.dataset.signalBefore, at);
  if (last) sounds.mask(Math.max(at, 1));
  after(at + SPEECH_AFTER_SIGNAL_S, () => {
    hush();
    say(spokenText(line));
  });
}

async function start() {
  narrate(0, true);
  if (!(await post(byId("skip-scheme").dataset.post, { narration: scriptSeconds(), narrator: device }))) end();
}

/** Joins a narration that began on another device, or before this page was loaded. */
async function follow() {
  const { narration, narrator, url } = byId("narrate")?.dataset ?? {};
  if (narration === following && byId("night")) return;
  following = narration;
  if (!narration) return end();
  if (running && narrator === device) return;
  const answer = await fetch(url).then((response) => response.json()).catch(() => null);
  if (narration !== following) return;
  if (answer) narrate(scriptSeconds() - answer.narration, narrator === device);
  else following = undefined;
}

document.addEventListener("click", ({ target }) => {
  const signal = target.closest("[data-signal]");
  if (target.closest("#sound-check")) checkSound();
  else if (target.closest("#narrate")) start();
  else if (signal) {
    begin();
    sounds.signal(signal.dataset.signal);
  }
});

document.addEventListener("board", () => {
  showReadiness();
  follow();
});
showReadiness();
follow();
