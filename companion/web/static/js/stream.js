// One event stream that outlasts sleep, lost Wi-Fi and a restarted server. EventSource alone dies in silence.

const SILENCE_MS = 7000; // two heartbeats and a second
const RETRY_MS = 1500;
const PROBE_MS = 1200;
const CONNECTIONS = 6; // that a browser keeps to one host

// What killed the stream killed the idle connections too, and the browser would try each in turn.
// Giving up on a request closes its connection.
function dropDeadConnections() {
  const probes = new AbortController();
  setTimeout(() => probes.abort(), PROBE_MS);
  for (let n = 0; n < CONNECTIONS; n++) {
    fetch(`${import.meta.url}?${n}`, { method: "HEAD", cache: "no-store", signal: probes.signal }).catch(() => {});
  }
}

/** Calls `onData` with each event of that name, and `onConnection` with whether what is shown is current. */
export function follow(url, eventName, onData, onConnection = () => {}) {
  let source;
  let timer;

  function close() {
    clearTimeout(timer);
    source?.close();
  }

  function expectMore() {
    clearTimeout(timer);
    timer = setTimeout(() => {
      close();
      dropDeadConnections();
      retry();
    }, SILENCE_MS);
  }

  function retry() {
    close();
    onConnection(false);
    timer = setTimeout(open, RETRY_MS);
    // EventSource hides the status, and a device that is no longer paired has to reach the pairing page.
    fetch(location.href, { method: "HEAD", headers: { Accept: "application/json" }, signal: AbortSignal.timeout?.(SILENCE_MS) })
      .then((response) => (response.status === 401 || response.redirected) && location.reload())
      .catch(() => {});
  }

  function open() {
    close();
    // Browsers allow six connections to a host across all tabs, so a hidden tab gives its own back.
    if (document.hidden) return onConnection(false);
    source = new EventSource(url);
    source.addEventListener(eventName, (event) => {
      expectMore();
      onConnection(true);
      onData(event.data);
    });
    source.addEventListener("heartbeat", expectMore);
    source.addEventListener("error", retry);
    expectMore();
  }

  document.addEventListener("visibilitychange", open);
  window.addEventListener("pageshow", (event) => event.persisted && open());
  window.addEventListener("pagehide", close);
  window.addEventListener("online", open);
  window.addEventListener("offline", retry);
  open();
}
