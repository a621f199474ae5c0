// Dragging the corners of the rolling area and the fields. The server's suggestion stands until one is touched.

import { onArrows, place } from "./viewer.js";

const box = (left, top, right, bottom) => [[left, top], [right, top], [right, bottom], [left, bottom]];
const SIDE_BY_SIDE = { ranch: box(0.05, 0.3, 0.25, 0.7), prairie: box(0.3, 0.3, 0.5, 0.7), roll: box(0.56, 0.2, 0.95, 0.8) };

/** Neighbouring areas' handles overlap, and the one on top is not always the one meant. */
function nearest(handles, { clientX, clientY }) {
  const gap = (handle) => {
    const { x, y, width, height } = handle.getBoundingClientRect();
    return Math.hypot(x + width / 2 - clientX, y + height / 2 - clientY);
  };
  return [...handles].reduce((best, handle) => (gap(handle) < gap(best) ? handle : best));
}

export function cornersTool(viewer, form, saved) {
  const fieldsInView = form.elements.fields;
  const swapButton = form.querySelector("#swap-fields");
  let zones = saved;
  let touched = "roll" in saved;

  const shown = () => (fieldsInView.checked || !zones.roll ? zones : { roll: zones.roll });

  function draw() {
    viewer.draw(shown(), [], true);
    form.elements.zones.value = JSON.stringify(shown());
  }

  function addHandle(name, index) {
    const label = viewer.label("corner", { area: viewer.labels[name], number: index + 1 });
    const handle = viewer.addButton("handle", label, zones[name][index]);
    const move = (point) => {
      touched = true;
      zones[name][index] = point;
      place(handle, point);
      draw();
    };
    handle.dataset.zone = name;
    handle.addEventListener("pointerdown", (event) => {
      touched = true;
      nearest(viewer.marks.children, event).setPointerCapture(event.pointerId);
    });
    handle.addEventListener("pointermove", (event) => {
      if (handle.hasPointerCapture(event.pointerId)) move(viewer.pointOf(event));
    });
    onArrows(handle, () => zones[name][index], move);
  }

  function rebuild() {
    swapButton.hidden = !(shown().ranch && shown().prairie);
    viewer.marks.replaceChildren();
    for (const [name, corners] of Object.entries(shown())) corners.forEach((_, index) => addHandle(name, index));
    draw();
  }

  fieldsInView.addEventListener("change", () => {
    // A rolling area suggested for a table without fields leaves no room for them.
    const kept = touched || zones.ranch ? zones : {};
    if (fieldsInView.checked) zones = { ...structuredClone(SIDE_BY_SIDE), ...kept };
    touched = true;
    rebuild();
  });

  swapButton.addEventListener("click", () => {
    [zones.ranch, zones.prairie] = [zones.prairie, zones.ranch];
    touched = true;
    rebuild();
  });

  viewer.leaveRoomForHandles();
  rebuild();
  return {
    show(report) {
      if (touched) return;
      zones = report.zones ?? { roll: box(0.2, 0.2, 0.8, 0.8) };
      fieldsInView.checked = "ranch" in zones;
      rebuild();
    },
  };
}
