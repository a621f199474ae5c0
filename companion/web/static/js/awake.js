// Keeps the screen on. Plain HTTP has no Wake Lock, so there a tap starts a tiny silent video instead.
// Its silent sound track can stop the tablet's own music, so the menu has a switch.

const REWIND_AFTER_S = 5;

export function stayAwake(video) {
  if (document.cookie.split("; ").includes("awake=off")) return;
  let lock;

  async function hold() {
    if (document.hidden || (lock && !lock.released)) return;
    lock = await navigator.wakeLock?.request("screen").catch(() => null);
  }

  // iOS lets the screen sleep under a video that is muted, hidden or looping.
  function playVideo() {
    if (!document.hidden && (!lock || lock.released) && video.paused) video.play().catch(() => {});
  }

  video.addEventListener("timeupdate", () => {
    if (video.currentTime > REWIND_AFTER_S) video.currentTime = 0;
  });
  document.addEventListener("click", () => {
    playVideo();
    hold();
  });
  document.addEventListener("visibilitychange", () => hold().then(playVideo));
  hold().then(playVideo);
}
