// Taps on the picture: one flips the nearest cow. While rings are being edited, it removes one or adds one.

import { post } from "../api.js";

const REACH_COW_LENGTHS = 0.75;

const editButton = () => document.getElementById("edit-rings");
const isEditing = () => editButton().getAttribute("aria-pressed") === "true";
const placeOf = (mark) => ({ x: Number(mark.dataset.x), y: Number(mark.dataset.y) });

function nearest(photo, { x, y }) {
  const gap = (mark) => Math.hypot(placeOf(mark).x - x, placeOf(mark).y - y) / mark.dataset.size;
  const [mark] = [...photo.querySelectorAll(".mark")].sort((one, other) => gap(one) - gap(other));
  return mark && gap(mark) < REACH_COW_LENGTHS ? mark : null;
}

function tap(photo, event) {
  const point = new DOMPoint(event.clientX, event.clientY).matrixTransform(photo.getScreenCTM().inverse());
  // A key's click has no `detail`, and no place.
  const mark = event.detail ? nearest(photo, point) : event.target.closest(".mark");
  const send = ({ x, y }, standing) => post(photo.dataset.mark, { picture: photo.dataset.picture, x, y, standing });
  if (mark) send(placeOf(mark), isEditing() ? null : !mark.matches(".standing"));
  else if (isEditing() && point.x >= 0 && point.y >= 0) send(point, "stood" in photo.dataset);
}

document.addEventListener("click", (event) => {
  const photo = event.target.closest(".taken");
  if (photo) tap(photo, event);
  if (event.target.closest("#edit-rings")) editButton().setAttribute("aria-pressed", !isEditing());
});
