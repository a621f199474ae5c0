"""A full room, on loopback: `makiba demo` with its camera running, and 20 pages open of which one has stalled.

python -m benchmarks.load
"""

import argparse
import re
import selectors
import signal
import socket
import statistics
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Any

import psutil

from tests.support.process import serving

_PAGES = 20
_RECONNECTS = 100
_PAUSE_SECONDS = 0.05
_PATIENCE_SECONDS = 30
_TARGET_MS = 100
_STOP_TARGET_SECONDS = 2
_REVISION = re.compile(rb'data-revision="(\d+)"')


class Page:
    """A bare socket, so that reading twenty of them takes little from the server's two cores."""

    def __init__(self, port: int, language: str, stalled: bool = False) -> None:
        self.socket = socket.socket()
        if stalled:
            self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        self.socket.connect(("127.0.0.1", port))
        self.socket.sendall(f"GET /events HTTP/1.1\r\nHost: localhost\r\nAccept-Language: {language}\r\n\r\n".encode())
        self.revision = 0
        self._unfinished = b""

    def read(self) -> None:
        """Only a whole event counts."""
        events, _, self._unfinished = (self._unfinished + self.socket.recv(1 << 20)).rpartition(b"\n\n")
        self.revision = max([self.revision, *map(int, _REVISION.findall(events))])


def harmless_tap(client: Any) -> dict[str, Any]:
    """Gives the first player a stone or takes it back, which is legal wherever the camera has got to."""
    game = client.get("/api/game")[1]
    stones = game["stones"]
    lent = sum(move["type"] == "adjust" for move in game["record"]["moves"]) % 2 and stones[0]
    source, target = (stones.index(max(stones)), "supply") if lent or sum(stones) == 15 else ("supply", 0)
    move = {"type": "adjust", "what": "stones", "count": 1, "from": 0 if lent else source, "to": target}
    return {"revision": game["revision"], "move": move}


def tap_delays_ms(client: Any, pages: list[Page], taps: int) -> list[float]:
    """From sending each tap until the last page has the whole new board."""
    delays: list[float] = []
    with selectors.DefaultSelector() as selector:
        for page in pages:
            selector.register(page.socket, selectors.EVENT_READ, page)
        while len(delays) < taps:
            tap = harmless_tap(client)
            start = time.perf_counter()
            status, answer = client.post("/api/moves", **tap)
            if status == 409:  # the camera moved first
                continue
            while any(page.revision < answer["revision"] for page in pages):
                if time.perf_counter() - start > _PATIENCE_SECONDS:
                    sys.exit("FAILED: a page never got the tap")
                for key, _ in selector.select(1):
                    key.data.read()
            delays.append((time.perf_counter() - start) * 1000)
            time.sleep(_PAUSE_SECONDS)
    return delays


def moves_from_two_taps(client: Any) -> int:
    together = threading.Barrier(2)

    def send(tap: dict[str, Any]) -> bool:
        together.wait()
        return bool(client.post("/api/moves", **tap)[0] == 200)

    while True:
        tap = harmless_tap(client)
        with ThreadPoolExecutor(2) as tablets:
            applied = sum(tablets.map(send, [tap, tap]))
        if applied or client.get("/api/game")[1]["revision"] == tap["revision"]:  # else the camera beat both
            return applied


def threads_leaked(server: Any) -> int:
    process = psutil.Process(server.pid)
    before = process.num_threads()
    for _ in range(_RECONNECTS):
        with closing(server.http.stream()) as page:
            if page.status != 200:
                sys.exit(f"FAILED: a reconnecting page got {page.status}")
    return process.num_threads() - before


def percentile_95(values: list[float]) -> float:
    return statistics.quantiles(values, n=20, method="inclusive")[-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--taps", type=int, default=200)
    taps = parser.parse_args().taps
    with tempfile.TemporaryDirectory() as folder, serving(folder, command="demo") as server:
        client = server.http
        while not client.get("/api/game")[1]["record"]["moves"]:
            time.sleep(_PAUSE_SECONDS)
        pages = [Page(client.port, "ja")]
        alone = tap_delays_ms(client, pages, max(taps // 4, 2))
        stalled = Page(client.port, "ja", stalled=True)
        pages += [Page(client.port, ("en", "ja")[number % 2]) for number in range(_PAGES - 2)]
        crowded = tap_delays_ms(client, pages, taps)
        by_camera = sum(move["type"] != "adjust" for move in client.get("/api/game")[1]["record"]["moves"])
        applied = [moves_from_two_taps(client) for _ in range(max(taps // 4, 2))]
        leaked = threads_leaked(server)
        start = time.perf_counter()
        server.send_signal(signal.SIGTERM if sys.platform == "win32" else signal.SIGINT)
        server.wait()
        stopping = time.perf_counter() - start
        stalled.socket.close()

    for label, delays in (("1 page", alone), (f"{_PAGES} pages, one stalled", crowded)):
        print(f"{label}: median {statistics.median(delays):.0f} ms, 95th percentile {percentile_95(delays):.0f} ms")
    print(f"ratio {percentile_95(crowded) / percentile_95(alone):.2f}; target {_TARGET_MS} ms with {_PAGES} pages")
    print(f"moves made by the camera meanwhile: {by_camera}")
    print(f"two taps at once applied exactly one move: {applied.count(1)} of {len(applied)} times")
    print(f"threads gained over {_RECONNECTS} reconnects: {leaked}")
    print(f"Ctrl-C with the pages open: {stopping:.2f} s (target {_STOP_TARGET_SECONDS})")
    slow = percentile_95(crowded) > _TARGET_MS or stopping > _STOP_TARGET_SECONDS
    sys.exit(slow or set(applied) != {1} or leaked > 0)


if __name__ == "__main__":
    main()
