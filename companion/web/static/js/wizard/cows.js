// The marks on the cows: rings to add and remove while teaching, and poses to flip in a test roll.

import { onArrows, place } from "./viewer.js";

const MARK_COW_LENGTHS = 1.15;

function count(form, kind, number) {
  const counter = form.querySelector(`[data-count="${kind}"]`);
  if (counter) counter.textContent = number;
}

/** `edited(ready)` is called on each change; without a picture to change, it returns false. */
export function ringsTool(viewer, form, edited) {
  const addButton = form.querySelector("#add-ring");
  const rings = new Map();

  function save() {
    form.elements.centres.value = JSON.stringify([...rings.values()]);
    count(form, "all", rings.size);
  }

  function add(point) {
    const ring = viewer.addButton("mark", viewer.label("ring", { number: rings.size + 1 }), point);
    rings.set(ring, point);
    ring.addEventListener("click", () => {
      rings.delete(ring);
      (ring.nextElementSibling ?? ring.previousElementSibling ?? addButton).focus({ preventScroll: true });
      ring.remove();
      edited(rings.size > 0);
      save();
    });
    onArrows(ring, () => rings.get(ring), (moved) => {
      rings.set(place(ring, moved), moved);
      edited(true);
      save();
    });
    save();
    return ring;
  }

  viewer.onTap((point) => edited(true) && add(point));
  addButton.addEventListener("click", () => edited(true) && add(viewer.middle).focus());

  return {
    show({ marks }) {
      rings.clear();
      viewer.marks.replaceChildren();
      for (const { x, y } of marks) add([x, y]);
      save();
    },
  };
}

/** Without `edited`, the marks are only shown. */
export function posesTool(viewer, form, edited) {
  let cows = [];

  function save() {
    form.elements.flipped.value = JSON.stringify(cows.flatMap((cow, index) => (cow.flipped ? [index] : [])));
    const standing = cows.filter((cow) => cow.standing !== cow.flipped).length;
    count(form, "standing", standing);
    count(form, "fallen", cows.length - standing);
  }

  function dress(mark, cow, index) {
    const pose = cow.standing !== cow.flipped ? "standing" : "fallen";
    mark.className = `mark ${pose}${cow.sure || cow.flipped ? "" : " unsure"}`;
    mark.setAttribute("aria-label", viewer.label(pose, { number: index + 1 }));
  }

  function add(cow, index) {
    const mark = viewer.addButton("", "", [cow.x, cow.y]);
    mark.style.width = `${cow.size * MARK_COW_LENGTHS * 100}%`;
    mark.disabled = !edited;
    dress(mark, cow, index);
    mark.addEventListener("click", () => {
      cow.flipped = !cow.flipped;
      dress(mark, cow, index);
      edited(true);
      save();
    });
  }

  return {
    show({ marks }) {
      cows = marks.map((mark) => ({ ...mark, flipped: false }));
      viewer.marks.replaceChildren();
      cows.forEach(add);
      save();
    },
  };
}
