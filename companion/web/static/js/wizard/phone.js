// The phone's side of being the camera. Frames are posted one after another, since iOS refuses WebSockets
// to a certificate that was only clicked through.

const FRAME_MS = 100;
const IDLE_MS = 1000;
const TIMEOUT_MS = 5000;
const QUALITY = 0.88;
const WANTED = { audio: false, video: { facingMode: { ideal: "environment" }, width: { ideal: 1280 }, height: { ideal: 720 } } };

const page = document.getElementById("phone");
const status = document.getElementById("status");
const startButton = document.getElementById("start");
const video = page.querySelector("video");
const canvas = document.createElement("canvas");

let told = "";

const track = () => video.srcObject?.getVideoTracks()[0];
// A locked or covered phone would otherwise go on sending its last frame as if it were live.
const isFilming = () => track()?.readyState === "live" && !track().muted && !video.paused && video.videoWidth && !document.hidden;

function tell(text, tone) {
  if (told !== text) status.textContent = told = text;
  status.className = `notice ${tone}`;
}

async function start() {
  try {
    if (track()?.readyState !== "live") video.srcObject = await navigator.mediaDevices.getUserMedia(WANTED);
    track().onended = () => (startButton.hidden = false);
    await video.play();
    startButton.hidden = true;
    navigator.wakeLock?.request("screen").catch(() => {});
  } catch (error) {
    tell(error.name === "NotAllowedError" ? page.dataset.denied : page.dataset.failed, "bad");
    startButton.hidden = false;
  }
}

function frame() {
  canvas.width = video.videoWidth;
  canvas.height = video.videoHeight;
  canvas.getContext("2d").drawImage(video, 0, 0);
  return new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", QUALITY));
}

/** Resolves to whether the server wants frames. */
async function send(body) {
  try {
    const options = { method: "POST", headers: { Accept: "application/json" }, body, signal: AbortSignal.timeout?.(TIMEOUT_MS) };
    const response = await fetch(page.dataset.frames, options);
    const answer = await response.json();
    if (!response.ok) tell(answer.message, "bad");
    else tell(answer.wanted ? page.dataset.sending : page.dataset.resting, answer.wanted ? "good" : "");
    return Boolean(answer.wanted);
  } catch {
    tell(document.body.dataset.unreachable, "bad");
    return false;
  }
}

async function keepSending() {
  let wanted = false;
  for (;;) {
    const began = Date.now();
    if (isFilming()) wanted = await send(wanted ? await frame() : null);
    const pause = (wanted ? FRAME_MS : IDLE_MS) - (Date.now() - began);
    await new Promise((resolve) => setTimeout(resolve, Math.max(0, pause)));
  }
}

startButton.addEventListener("click", start);
document.addEventListener("visibilitychange", () => document.hidden || start());
start().then(keepSending);
