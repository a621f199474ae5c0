// Shrinks the text in each [data-fit] box until it fits, so that a long checklist needs no scrolling.
// The attribute's value, if any, is the scale to start from. A box gets `data-tight`, for its styles to
// save room with, before its text gets small.

const COMFORTABLE = 0.85;
const SMALLEST = 0.6;
const STEP = 0.05;

const overflows = (box) => box.scrollHeight > box.clientHeight + 1 || box.scrollWidth > box.clientWidth + 1;

function shrink(box, smallest) {
  for (let scale = Number(box.dataset.fit || 1); scale > smallest - STEP / 2; scale -= STEP) {
    box.style.setProperty("--fit", scale.toFixed(2));
    if (!overflows(box)) return true;
  }
  return false;
}

export function fitText() {
  for (const box of document.querySelectorAll("[data-fit]")) {
    delete box.dataset.tight;
    box.removeAttribute("tabindex");
    if (shrink(box, COMFORTABLE)) continue;
    box.dataset.tight = "";
    // What still does not fit scrolls, and must do so by keyboard too.
    if (!shrink(box, SMALLEST)) box.tabIndex = 0;
  }
}

window.addEventListener("resize", fitText);
document.addEventListener("readings", fitText);
document.fonts.ready.then(fitText);
