// A wizard step: keeps asking the server what it sees, and shows that on the live picture.

import { cornersTool } from "./corners.js";
import { posesTool, ringsTool } from "./cows.js";
import { Viewer } from "./viewer.js";

const POLL_MS = 250;
const TIMEOUT_MS = 60000;
const TONES = { good: "good", fits: "good", warn: "warn", needs_corners: "warn", needs_teaching: "warn" };

const form = document.getElementById("step");
const status = document.getElementById("status");
const frozenPicture = form.querySelector(".frozen");
const lookAgain = document.getElementById("look-again");
const zones = JSON.parse(form.dataset.zones);
const viewer = new Viewer(document.getElementById("viewer"), JSON.parse(form.dataset.labels));

let report = null;
let frozen = false;
let sent = false;
let told = "";

const tools = {
  corners: () => cornersTool(viewer, form, zones),
  rings: () => ringsTool(viewer, form, freeze),
  poses: () => posesTool(viewer, form, freeze),
};
const tool = tools[form.dataset.tool]?.() ?? posesTool(viewer, form);

/** Once its marks have been changed by hand, the picture stays, so that a passing arm cannot undo that. */
function freeze(ready) {
  if (form.dataset.state !== "still") return false;
  if (!frozen) frozenPicture.src = `${form.dataset.shot}?shot=${report.shot}`;
  setFrozen(true);
  allow({ shot: true, ready });
  return true;
}

function setFrozen(on) {
  frozen = on;
  frozenPicture.hidden = lookAgain.hidden = !on;
}

function allow(have) {
  for (const button of form.querySelectorAll("[data-needs]")) button.setAttribute("aria-disabled", !have[button.dataset.needs]);
}

function tell(lines, tone = "") {
  // Screen readers would repeat an unchanged message.
  if (told !== lines.join()) {
    told = lines.join();
    status.replaceChildren(...lines.map((line) => Object.assign(document.createElement("p"), { textContent: line })));
  }
  status.className = `notice ${tone}`;
}

function adopt(answer) {
  report = answer;
  form.elements.shot.value = report.shot;
  form.dataset.outcome = report.outcome;
  tool.show(report);
  if (form.dataset.tool !== "corners") viewer.draw(report.zones ?? zones, report.outlines);
  for (const control of form.querySelectorAll("[data-primary-when]")) {
    control.classList.toggle("primary", control.dataset.primaryWhen === report.outcome);
  }
}

function show(answer) {
  if (answer.state === "new") adopt(answer);
  const still = report && (answer.state === "new" || answer.state === "same");
  form.dataset.state = still ? "still" : answer.state;
  allow({ shot: still, ready: still && report.ready });
  if (still) tell([report.message, ...report.advice].filter(Boolean), TONES[report.outcome]);
  else if (answer.message) tell([answer.message], answer.state === "lost" ? "warn" : "");
}

async function look() {
  // While frozen, asking only keeps the game from taking these cows for a roll.
  const url = frozen ? form.dataset.hold : `${form.dataset.look}&shot=${report?.shot ?? ""}`;
  const response = await fetch(url, { method: "POST", headers: { Accept: "application/json" }, signal: AbortSignal.timeout?.(TIMEOUT_MS) });
  const answer = await response.json();
  return response.ok ? answer : { state: "lost", message: answer.message };
}

lookAgain.addEventListener("click", () => {
  report = null;
  setFrozen(false);
  show({ state: "moving" });
  document.getElementById("next").focus();
});

form.addEventListener("submit", (event) => {
  if (sent || event.submitter?.getAttribute("aria-disabled") === "true") event.preventDefault();
  else sent = true;
});
window.addEventListener("pageshow", () => (sent = false));

if (zones.roll && "zoomed" in form.dataset) viewer.zoomTo(zones.roll);
if (form.dataset.tool !== "corners") viewer.draw(zones);

async function keepLooking() {
  for (;;) {
    if (!document.hidden && !sent) {
      const wasFrozen = frozen;
      const answer = await look().catch(() => ({ state: "lost", message: document.body.dataset.unreachable }));
      if (!frozen && !wasFrozen && !sent) show(answer);
    }
    await new Promise((resolve) => setTimeout(resolve, frozen ? 4 * POLL_MS : POLL_MS));
  }
}

keepLooking();
