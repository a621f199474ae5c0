// Shrinks the text in each [data-fit] box until it fits, so that a long checklist needs no scrolling.

const SMALLEST = 0.6;
const STEP = 0.05;

const overflows = (box) => box.scrollHeight > box.clientHeight + 1 || box.scrollWidth > box.clientWidth + 1;

export function fitText() {
  for (const box of document.querySelectorAll("[data-fit]")) {
    let scale = 1;
    box.style.setProperty("--fit", scale);
    while (scale > SMALLEST && overflows(box)) box.style.setProperty("--fit", (scale -= STEP));
    // What still does not fit scrolls, and must do so by keyboard too.
    if (overflows(box)) box.tabIndex = 0;
    else box.removeAttribute("tabindex");
  }
}

window.addEventListener("resize", fitText);
document.addEventListener("readings", fitText);
document.fonts.ready.then(fitText);
