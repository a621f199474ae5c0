// Dragging the corners of the fields and of the rolling area.

import { onArrows, place, Viewer } from "./viewer.js";

const box = (left, top, right, bottom) => [[left, top], [right, top], [right, bottom], [left, bottom]];
const SIDE_BY_SIDE = { ranch: box(0.05, 0.3, 0.25, 0.7), prairie: box(0.3, 0.3, 0.5, 0.7), roll: box(0.66, 0.2, 0.95, 0.8) };

const form = document.getElementById("corners");
const swapButton = document.getElementById("swap-fields");
const viewer = new Viewer(document.getElementById("viewer"), JSON.parse(form.dataset.labels));
const zones = { ...SIDE_BY_SIDE, ...JSON.parse(form.dataset.zones) };

const isShown = (name) => form.elements[name === "roll" ? "roll" : "fields"].checked;
const shown = () => Object.fromEntries(Object.entries(zones).filter(([name]) => isShown(name)));

/** Neighbouring areas' handles overlap, and the one on top is not always the one meant. */
function nearest(handles, { clientX, clientY }) {
  const gap = (handle) => {
    const { x, y, width, height } = handle.getBoundingClientRect();
    return Math.hypot(x + width / 2 - clientX, y + height / 2 - clientY);
  };
  return [...handles].reduce((best, handle) => (gap(handle) < gap(best) ? handle : best));
}

function draw() {
  viewer.draw(shown());
  form.elements.zones.value = JSON.stringify(shown());
}

function addHandle(name, index) {
  const label = viewer.label("corner", { area: viewer.labels[name], number: index + 1 });
  const handle = viewer.addButton("handle", label, zones[name][index]);
  const move = (point) => {
    zones[name][index] = point;
    place(handle, point);
    draw();
  };
  handle.dataset.zone = name;
  handle.addEventListener("pointerdown", (event) => nearest(viewer.handles.children, event).setPointerCapture(event.pointerId));
  handle.addEventListener("pointermove", (event) => {
    if (handle.hasPointerCapture(event.pointerId)) move(viewer.pointOf(event));
  });
  onArrows(handle, () => zones[name][index], move);
}

function rebuild() {
  swapButton.hidden = !isShown("ranch");
  viewer.handles.replaceChildren();
  for (const [name, corners] of Object.entries(shown())) corners.forEach((_, index) => addHandle(name, index));
  draw();
}

form.addEventListener("change", rebuild);
swapButton.addEventListener("click", () => {
  [zones.ranch, zones.prairie] = [zones.prairie, zones.ranch];
  rebuild();
});

rebuild();
