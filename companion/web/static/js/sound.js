// Sound effects, synthesised so that there is nothing to download.

import { isMuted } from "./voice.js";

const MOO_S = 0.55;
const MOO_PITCHES = [132, 156, 118, 174, 140];

let context;
const sounding = new Set();

/** The page's one AudioContext. Browsers keep it silent until the first tap. */
export function audio() {
  context ??= new (window.AudioContext ?? window.webkitAudioContext)();
  if (context.state !== "running") context.resume().catch(() => {});
  return context;
}

function tone({ wave = "sine", start, length, volume = 0.25, pitch, through }) {
  const oscillator = new OscillatorNode(context, { type: wave, frequency: pitch });
  const envelope = new GainNode(context, { gain: 0 });
  envelope.gain.setValueAtTime(0, start);
  envelope.gain.linearRampToValueAtTime(volume, start + (through ? 0.09 : 0.01));
  if (through) envelope.gain.setValueAtTime(volume, start + length * 0.7);
  envelope.gain.exponentialRampToValueAtTime(0.001, start + length);
  (through ? oscillator.connect(through) : oscillator).connect(envelope).connect(context.destination);
  oscillator.start(start);
  oscillator.stop(start + length);
  sounding.add(oscillator);
  oscillator.onended = () => sounding.delete(oscillator);
  return oscillator;
}

// A buzz through a filter that opens and closes like a mouth: "mm-oo-w".
function moo(start, pitch) {
  const mouth = new BiquadFilterNode(context, { type: "lowpass", Q: 7 });
  mouth.frequency.setValueAtTime(240, start);
  mouth.frequency.exponentialRampToValueAtTime(850, start + MOO_S * 0.45);
  mouth.frequency.exponentialRampToValueAtTime(360, start + MOO_S);
  const { frequency } = tone({ wave: "sawtooth", start, length: MOO_S, volume: 0.22, pitch, through: mouth });
  frequency.setValueAtTime(pitch * 0.88, start);
  frequency.linearRampToValueAtTime(pitch * 1.08, start + MOO_S * 0.35);
  frequency.linearRampToValueAtTime(pitch * 0.8, start + MOO_S);
}

function tune(start, pitches, beat, length) {
  pitches.forEach((pitch, index) => tone({ wave: "triangle", start: start + index * beat, length, pitch }));
}

const sounds = {
  moo(start, count) {
    for (let cow = 0; cow < count; cow++) moo(start + cow * 0.3, MOO_PITCHES[cow % MOO_PITCHES.length]);
  },
  chime: (start) => tune(start, [784, 988, 1319], 0.22, 1.2),
  fanfare: (start) => tune(start, [523, 659, 784, 1047, 784, 1047], 0.15, 0.5),
  tick: (start) => tune(start, [1200], 0, 0.05),
  bump(start) {
    const { frequency } = tone({ wave: "triangle", start, length: 0.3, volume: 0.5, pitch: 320 });
    frequency.setValueAtTime(320, start);
    frequency.exponentialRampToValueAtTime(70, start + 0.25);
  },
};

export function play(name, count = 1) {
  // A sound queued before the first tap would burst out with it, long out of date.
  if (isMuted() || navigator.userActivation?.hasBeenActive === false) return;
  sounds[name](audio().currentTime + 0.03, count);
}

export function silence() {
  for (const oscillator of sounding) oscillator.stop();
}

// iOS suspends audio after every sleep, and only a tap resumes it.
document.addEventListener("click", () => document.getElementById("board") && !isMuted() && audio(), { capture: true });
