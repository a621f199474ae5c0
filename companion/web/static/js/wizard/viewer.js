// The live picture, fitted into its frame, with areas drawn on it. Places are [x, y] in shares of the picture's size.

// Corner handles on the picture's edge must not be cut off.
const EDGE_PX = 20;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ARROW_STEP = 0.008;

const clamp = (share) => Math.min(1, Math.max(0, share));

export class Viewer {
  #frame;
  #stage;
  #live;

  constructor(frame, labels) {
    this.#frame = frame;
    this.#stage = frame.querySelector(".stage");
    this.#live = frame.querySelector("[data-preview]");
    this.labels = labels;
    this.handles = frame.querySelector(".handles");
    this.#live.addEventListener("load", () => this.#layOut());
    new ResizeObserver(() => this.#layOut()).observe(frame);
  }

  #layOut() {
    const { naturalWidth, naturalHeight } = this.#live;
    if (!naturalWidth) return;
    const { clientWidth, clientHeight } = this.#frame;
    const scale = Math.min((clientWidth - 2 * EDGE_PX) / naturalWidth, (clientHeight - 2 * EDGE_PX) / naturalHeight);
    const [width, height] = [naturalWidth * scale, naturalHeight * scale];
    const box = { width, height, left: (clientWidth - width) / 2, top: (clientHeight - height) / 2 };
    for (const [side, pixels] of Object.entries(box)) this.#stage.style[side] = `${pixels}px`;
  }

  pointOf(event) {
    const { left, top, width, height } = this.#stage.getBoundingClientRect();
    return [clamp((event.clientX - left) / width), clamp((event.clientY - top) / height)];
  }

  label(name, values) {
    return this.labels[name].replace(/\{(\w+)\}/g, (_, key) => values[key]);
  }

  addButton(className, label, point) {
    const button = Object.assign(document.createElement("button"), { type: "button", className });
    button.setAttribute("aria-label", label);
    this.handles.append(place(button, point));
    return button;
  }

  draw(zones) {
    const named = Object.entries(zones);
    const shapes = named.flatMap(([name, corners]) => [polygon(corners, "shadow"), polygon(corners, "", name)]);
    this.#stage.querySelector("svg").replaceChildren(...shapes);
    const tags = named.map(([name, corners]) => tag(name, this.labels[name], corners));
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
