// The live picture, fitted or zoomed into its frame. Places are [x, y] in shares of the picture's size.

const ZOOM_MARGIN = 0.04;
// Corner handles on the picture's edge must not be cut off.
const EDGE_PX = 20;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ARROW_STEP = 0.008;

const clamp = (share) => Math.min(1, Math.max(0, share));

export class Viewer {
  #frame;
  #stage;
  #live;
  #box = [0, 0, 1, 1];
  #edge = 0;

  constructor(frame, labels) {
    this.#frame = frame;
    this.#stage = frame.querySelector(".stage");
    this.#live = frame.querySelector("[data-preview]");
    this.labels = labels;
    this.marks = frame.querySelector(".marks");
    this.#live.addEventListener("load", () => this.#layOut());
    new ResizeObserver(() => this.#layOut()).observe(frame);
  }

  zoomTo(corners) {
    const [xs, ys] = [0, 1].map((axis) => corners.map((corner) => corner[axis]));
    const low = [xs, ys].map((values) => Math.min(...values) - ZOOM_MARGIN);
    const high = [xs, ys].map((values) => Math.max(...values) + ZOOM_MARGIN);
    this.#box = [...low, ...high].map(clamp);
  }

  leaveRoomForHandles() {
    this.#edge = EDGE_PX;
  }

  get middle() {
    const [left, top, right, bottom] = this.#box;
    return [(left + right) / 2, (top + bottom) / 2];
  }

  #layOut() {
    const { naturalWidth, naturalHeight } = this.#live;
    if (!naturalWidth) return;
    const [left, top, right, bottom] = this.#box;
    const { clientWidth, clientHeight } = this.#frame;
    const scale = Math.min(
      (clientWidth - 2 * this.#edge) / ((right - left) * naturalWidth),
      (clientHeight - 2 * this.#edge) / ((bottom - top) * naturalHeight),
    );
    const [width, height] = [naturalWidth * scale, naturalHeight * scale];
    const [x, y] = this.middle;
    const box = { width, height, left: clientWidth / 2 - x * width, top: clientHeight / 2 - y * height };
    for (const [side, pixels] of Object.entries(box)) this.#stage.style[side] = `${pixels}px`;
  }

  pointOf(event) {
    const { left, top, width, height } = this.#stage.getBoundingClientRect();
    return [clamp((event.clientX - left) / width), clamp((event.clientY - top) / height)];
  }

  onTap(handle) {
    this.#stage.addEventListener("click", (event) => {
      if (event.target.matches("img")) handle(this.pointOf(event));
    });
  }

  label(name, values) {
    return this.labels[name].replace(/\{(\w+)\}/g, (_, key) => values[key]);
  }

  addButton(className, label, point) {
    const button = Object.assign(document.createElement("button"), { type: "button", className });
    button.setAttribute("aria-label", label);
    this.marks.append(place(button, point));
    return button;
  }

  draw(zones, outlines = [], tagged = false) {
    const named = Object.entries(zones);
    const shapes = named.flatMap(([name, corners]) => [polygon(corners, "shadow"), polygon(corners, "", name)]);
    this.#stage.querySelector("svg").replaceChildren(...shapes, ...outlines.map((corners) => polygon(corners, "outline")));
    const tags = tagged ? named.map(([name, corners]) => tag(name, this.labels[name], corners)) : [];
    this.#stage.querySelector(".tags").replaceChildren(...tags);
  }
}

export function place(element, [x, y]) {
  element.style.left = `${x * 100}%`;
  element.style.top = `${y * 100}%`;
  return element;
}

/** Lets the arrow keys move what the pointer can. */
export function onArrows(element, pointNow, move) {
  element.addEventListener("keydown", (event) => {
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    const step = ARROW_STEP * (event.shiftKey ? 5 : 1);
    move(pointNow().map((share, axis) => clamp(share + ARROWS[event.key][axis] * step)));
  });
}

function polygon(corners, className, zone) {
  const shape = document.createElementNS("http://www.w3.org/2000/svg", "polygon");
  shape.setAttribute("points", corners.join(" "));
  shape.setAttribute("class", className);
  if (zone) shape.dataset.zone = zone;
  return shape;
}

function tag(zone, text, corners) {
  const element = Object.assign(document.createElement("span"), { className: "tag", textContent: text });
  element.dataset.zone = zone;
  const mean = (axis) => corners.reduce((sum, corner) => sum + corner[axis], 0) / corners.length;
  return place(element, [mean(0), mean(1)]);
}
