// The sounds of the eyes-closed step. They are laid out ahead on the audio clock, so no stalled timer can lose the chime.

import { audio } from "../sound.js";

const NOISE_LOOP_S = 4;

// Each note is [delay, pitch, length].
const SIGNALS = {
  gong: [[0, 196, 2], [0, 294, 1.6], [0, 466, 1]],
  knock: [[0, 330, 0.12], [0.2, 330, 0.12], [0.4, 330, 0.12]],
  pips: [[0, 1568, 0.2], [0.25, 1568, 0.2]],
  wake: [0, 1.1].flatMap((delay) => [523, 659, 784, 1047].map((pitch, note) => [delay + note * 0.2, pitch, 1.4])),
};

/** Wind and rustling leaves, in the range where sleeves and cards make their noise. */
function rustle(context) {
  const buffer = new AudioBuffer({ length: NOISE_LOOP_S * context.sampleRate, sampleRate: context.sampleRate });
  const samples = buffer.getChannelData(0);
  let wind = 0;
  let gust = 0;
  for (let index = 0; index < samples.length; index++) {
    const hiss = Math.random() * 2 - 1;
    wind += (hiss - wind) * 0.08;
    gust = Math.random() < 7 / context.sampleRate ? Math.random() : gust * 0.9997;
    samples[index] = wind * 0.3 + hiss * (0.015 + gust * 0.07);
  }
  return buffer;
}

/** Times are in seconds from this call. */
export function soundtrack() {
  const context = audio();
  const zero = context.currentTime + 0.05;
  const output = new GainNode(context);
  output.connect(context.destination);

  function sound(source, envelope, start, end) {
    source.connect(envelope).connect(output);
    source.start(zero + start);
    source.stop(zero + end);
  }

  return {
    signal(name, at = 0) {
      for (const [delay, pitch, length] of SIGNALS[name]) {
        const start = at + delay;
        const envelope = new GainNode(context, { gain: 0 });
        envelope.gain.setValueAtTime(0.3, zero + start).exponentialRampToValueAtTime(0.001, zero + start + length);
        sound(new OscillatorNode(context, { type: "triangle", frequency: pitch }), envelope, start, start + length);
      }
    },
    mask(until) {
      const envelope = new GainNode(context, { gain: 0 });
      envelope.gain.setTargetAtTime(1, zero, 0.3).setTargetAtTime(0, zero + until - 0.6, 0.2);
      sound(new AudioBufferSourceNode(context, { buffer: rustle(context), loop: true }), envelope, 0, until);
    },
    stop: () => output.disconnect(),
  };
}
