// Moves the progress bar, and reloads when the work is done: the server then says where to go.

const RETRY_MS = 1000;

const bar = document.querySelector("progress");

async function follow() {
  for (;;) {
    try {
      const response = await fetch(bar.dataset.poll, { cache: "no-store" });
      const { done, progress } = await response.json();
      if (done || !response.ok) return location.replace(location.pathname);
      // Work that reports nothing gets the browser's endless bar.
      if (progress > 0) bar.value = progress;
      else bar.removeAttribute("value");
    } catch {
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

follow();
