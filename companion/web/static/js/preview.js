// Keeps each visible <img data-preview=URL> showing the camera. Single JPEGs are polled one after another,
// because Safari freezes MJPEG after switching apps. `data-live` is there only while the picture is fresh.

const PAUSE_MS = 200;
const IDLE_MS = 500;
const STALE_MS = 2500;

const expiries = new WeakMap();

async function refresh(image) {
  const asked = Date.now();
  const response = await fetch(image.dataset.preview, { cache: "no-store", signal: AbortSignal.timeout?.(STALE_MS * 2) });
  if (response.status !== 200) throw new Error("no frame");
  const previous = image.src;
  image.src = URL.createObjectURL(await response.blob());
  await image.decode().finally(() => URL.revokeObjectURL(previous));
  // A frame asked for before the tablet slept is an old frame.
  if (Date.now() - asked > STALE_MS * 2) throw new Error("old frame");
  image.dataset.live = "";
  clearTimeout(expiries.get(image));
  expiries.set(image, setTimeout(() => expire(image), STALE_MS));
}

function expire(image) {
  delete image.dataset.live;
}

const previews = () => [...document.querySelectorAll("img[data-preview]")];

export async function watchPreviews() {
  document.addEventListener("visibilitychange", () => previews().forEach(expire));
  for (;;) {
    const shown = document.hidden ? [] : previews().filter((image) => image.getClientRects().length);
    for (const image of shown) await refresh(image).catch(() => expire(image));
    const live = shown.filter((image) => "live" in image.dataset);
    const pause = live.length ? Math.min(...live.map((image) => Number(image.dataset.pause ?? PAUSE_MS))) : IDLE_MS;
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}
