// Dragging by finger or mouse. HTML's own drag and drop needs a long press on tablets.

const SLACK_PX = 8;

/** By its box, since nothing takes the pointer while the board settles after another device's move. */
function covers(element, { clientX, clientY }) {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  return left <= clientX && clientX <= right && top <= clientY && clientY <= bottom;
}

/** `piece` and `target` are selectors. The piece stays where it was dropped until `onDrop` has settled. */
export function makeDraggable({ piece, target, onLift, onDrop }) {
  let drag = null;
  let dropped = false;

  function markTargetAt(event) {
    const under = event && [...document.querySelectorAll(target)].find((element) => covers(element, event));
    for (const element of document.querySelectorAll(target)) element.toggleAttribute("data-over", element === under);
    return under;
  }

  async function finish(event) {
    if (event.pointerId !== drag?.pointer) return;
    const { element, lifted } = drag;
    drag = null;
    if (!lifted) return;
    dropped = true;
    const under = event.type === "pointerup" && element.isConnected && markTargetAt(event);
    markTargetAt(null);
    if (under) await onDrop(element, under);
    element.style.translate = "";
    delete element.dataset.dragged;
  }

  document.addEventListener("pointerdown", (event) => {
    dropped = false;
    const element = event.target.closest(piece);
    if (element && !drag && event.button === 0) drag = { element, pointer: event.pointerId, x: event.pageX, y: event.pageY };
  });

  document.addEventListener("pointermove", (event) => {
    if (event.pointerId !== drag?.pointer) return;
    const [across, down] = [event.pageX - drag.x, event.pageY - drag.y];
    if (!drag.lifted && Math.hypot(across, down) < SLACK_PX) return;
    if (!drag.lifted) onLift(drag.element);
    drag.lifted = true;
    drag.element.dataset.dragged = "";
    drag.element.style.translate = `${across}px ${down}px`;
    markTargetAt(event);
  });

  document.addEventListener("pointerup", finish);
  document.addEventListener("pointercancel", finish);

  // A mouse follows a drag with a click. A click from the keyboard has no `detail`.
  document.addEventListener("click", (event) => {
    if (dropped && event.detail) event.stopPropagation();
    dropped = false;
  }, { capture: true });
}
