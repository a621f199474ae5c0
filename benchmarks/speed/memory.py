"""The server's memory while the demo's game is played over and over, with a page open."""

import json
import math
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

import psutil

from benchmarks.speed import Figure
from companion import demo
from companion.match import Seat
from tests.support.server import Server
from vision.sources import Recording, VideoFile

_GIVE_UP = 60


def measure(scratch: Path, hours: float) -> Iterator[Figure]:
    """In a process of its own, which has loaded no renderer."""
    games = max(2, math.ceil(hours * 3600 / (length := _length_of(demo.RECORDING))))
    command = [sys.executable, "-m", __name__, str(scratch / "memory"), str(games)]
    peaks = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    quarter = max(1, games // 4)
    early, late = max(peaks[:quarter]), max(peaks[-quarter:])
    played = f"{games} games, {games * length / 3600:.2f} hours of frames"
    yield Figure("Memory while serving, at its peak", max(peaks), 500, " MB", played)
    yield Figure("Memory, last quarter against first", late / early, 1.05, "×", f"{late:.0f} MB against {early:.0f} MB")


def _length_of(video: Path) -> float:
    length = 0.0
    with closing(Recording(video)) as recording, suppress(EOFError):
        while True:
            length = recording.grab()
    return length


def _serve(data_dir: Path, games: int) -> list[float]:
    """The peak megabytes in each game."""
    server, video, process = Server(data_dir), VideoFile(demo.RECORDING), psutil.Process()
    video.speed = math.inf
    server.services.profiles.borrow(demo.load_demo_profile())
    server.camera.set_source(video)
    page = server.http.stream()
    threading.Thread(target=lambda: all(iter(page.next_event, None)), daemon=True).start()
    peaks = []
    for _ in range(games):
        game = server.table.start("ushikoro", [Seat(name, colour, n) for n, (name, colour) in enumerate(demo.PLAYERS)])
        peak, deadline = 0, time.monotonic() + _GIVE_UP
        while not game.state.finished and time.monotonic() < deadline:
            time.sleep(0.05)
            peak, game = max(peak, process.memory_info().rss), server.table.snapshot()
        peaks.append(peak / 1e6)
    server.stop()
    return peaks


if __name__ == "__main__":
    print(json.dumps(_serve(Path(sys.argv[1]), int(sys.argv[2]))))
