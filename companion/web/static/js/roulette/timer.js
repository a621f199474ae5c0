// Counts down the talk. The server holds the deadline, so every device and a reloaded page agree.

import { speaksHere, spokenText } from "../announcer.js";
import { play } from "../sound.js";
import { say } from "../voice.js";

const TICK_MS = 250;

const button = () => document.querySelector("[data-timer]");

let following;
let endsAt = null;
let ticker;

function ring() {
  if (!speaksHere()) return;
  play("chime");
  say(spokenText(document.getElementById("time-up")));
}

function showTime() {
  const left = Math.max(Math.ceil((endsAt - Date.now()) / 1000), 0);
  const display = document.getElementById("time-left");
  const text = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
  if (display.textContent !== text) display.textContent = text;
  document.body.toggleAttribute("data-time-up", left === 0);
  return left;
}

function tick() {
  if (showTime()) return;
  clearInterval(ticker);
  ring();
}

async function follow() {
  const { timer, url } = button()?.dataset ?? {};
  if (timer === following) return;
  following = timer;
  clearInterval(ticker);
  document.body.removeAttribute("data-time-up");
  if (!timer) return;
  const answer = await fetch(url).then((response) => (response.ok ? response.json() : null)).catch(() => null);
  if (timer !== following) return;
  if (!answer) {
    following = undefined;
    return;
  }
  endsAt = Date.now() + answer.seconds * 1000;
  if (showTime()) ticker = setInterval(tick, TICK_MS);
}

document.addEventListener("board", follow);
follow();
