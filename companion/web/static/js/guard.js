// The one guard against double taps. What the next player is asked appears where the last answer was, so the second
// half of a double tap, or a tap that the camera has just beaten, would answer for them.

const SETTLE_MS = 450;

let timer;
let lastPressed;

/** Takes no tap for a moment: call it whenever something new is about to appear under the finger. */
export function settle() {
  document.body.dataset.settling = "";
  clearTimeout(timer);
  timer = setTimeout(() => delete document.body.dataset.settling, SETTLE_MS);
}

// A key's click has no `detail`. It goes where the focus is, so only the same control twice is a double tap.
window.addEventListener("click", (event) => {
  if ("settling" in document.body.dataset && (event.detail || event.target === lastPressed)) {
    event.preventDefault();
    event.stopImmediatePropagation();
  } else {
    lastPressed = event.target;
  }
}, { capture: true });

// A form sent twice is answered for the second time, when what it named may be gone.
window.addEventListener("submit", (event) => event.defaultPrevented || settle());

new MutationObserver((changes) => changes.some(({ target }) => target.matches("dialog")) && settle())
  .observe(document.body, { subtree: true, attributeFilter: ["open"] });
