/** A whole number as people type it, full-width digits and Japanese minus signs included; else NaN. */
export function readNumber(text) {
  const plain = text.normalize("NFKC").trim().replace(/^[−ー‐–]/, "-");
  return /^[+-]?\d+$/.test(plain) ? Number(plain) : NaN;
}

/** Whether this key press belongs to an IME. Safari reports the confirming Enter only as key code 229. */
export function isComposing(event) {
  return event.isComposing || event.keyCode === 229;
}
