// Speech in the page's language, and the mute switch that sounds obey too.

import { recall, remember } from "./memory.js";

const LANGUAGE_TAGS = { en: "en-US", ja: "ja-JP" };

const synthesis = window.speechSynthesis;
const language = document.documentElement.lang;

export const isMuted = () => recall("muted") === "yes";

export function setMuted(muted) {
  remember("muted", muted ? "yes" : "no");
  if (muted) hush();
  document.dispatchEvent(new Event("mute"));
}

// Android writes tags as ja_JP. Voices on the device come first: the others send the text to a server.
function chooseVoice() {
  const voices = (synthesis?.getVoices() ?? []).filter((voice) => voice.lang.toLowerCase().split(/[-_]/)[0] === language);
  const local = voices.filter((voice) => voice.localService);
  const inRegion = local.filter((voice) => voice.lang.replace("_", "-") === LANGUAGE_TAGS[language]);
  return local.find((voice) => voice.default) ?? inRegion[0] ?? local[0] ?? voices[0];
}

export const hasVoice = () => Boolean(chooseVoice());

/** Resolves when the text has been said, or at once where it cannot be. */
export function say(text) {
  if (!synthesis || isMuted()) return Promise.resolve();
  // Some voices read angle brackets as SSML, and names are text. Any voice would spell out the rulebook's USI.
  const plain = text.replace(/[<>]/g, " ");
  const utterance = new SpeechSynthesisUtterance(language === "ja" ? plain.replaceAll("USI", "ウシ") : plain);
  const voice = chooseVoice();
  // Safari may ignore `lang` alone.
  if (voice) utterance.voice = voice;
  utterance.lang = voice?.lang.replace("_", "-") ?? LANGUAGE_TAGS[language];
  return new Promise((resolve) => {
    utterance.onend = utterance.onerror = () => resolve();
    synthesis.speak(utterance);
  });
}

export function hush() {
  synthesis?.cancel();
}

// Asking early starts the list loading. iOS speaks only once it has spoken inside a tap.
synthesis?.getVoices();
document.addEventListener("click", () => synthesis?.speak(new SpeechSynthesisUtterance("")), { once: true, capture: true });
