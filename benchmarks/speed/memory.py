"""The server's memory after the wizard, while the demo's game is played over and over with a page open."""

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
from companion.host import memory
from companion.match import Seat
from companion.web.wizard.session import session
from companion.wizard.job import Job
from tests.support.server import Server
from vision.images import encode_jpeg, load_image
from vision.sources import Recording, VideoFile

_GIVE_UP = 60


def measure(scratch: Path, hours: float) -> Iterator[Figure]:
    """In a process of its own, which has loaded no renderer."""
    from benchmarks.teaching import wizard_stills

    games = max(2, math.ceil(hours * 3600 / (length := _length_of(demo.RECORDING))))
    for number, still in enumerate(wizard_stills()):
        (scratch / f"still-{number}.jpg").write_bytes(encode_jpeg(still, 95))
    command = [sys.executable, "-m", __name__, str(scratch / "memory"), str(games)]
    peaks, after = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    quarter = max(1, games // 4)
    early, late = max(peaks[:quarter]), max(peaks[-quarter:])
    played = f"{games} games, {games * length / 3600:.2f} hours of frames"
    yield Figure("Memory after the wizard and a whole game", after, 500, " MB", "resident")
    yield Figure("Memory in play, at its peak", max(peaks), 500, " MB", played)
    yield Figure("Memory, last quarter against first", late / early, 1.05, "×", f"{late:.0f} MB against {early:.0f} MB")


def _length_of(video: Path) -> float:
    length = 0.0
    with closing(Recording(video)) as recording, suppress(EOFError):
        while True:
            length = recording.grab()
    return length


def _serve(data_dir: Path, games: int) -> tuple[list[float], float]:
    """The peak megabytes in each game, and those in use after the first."""
    memory.share_heaps()
    server, video, process = Server(data_dir), VideoFile(demo.RECORDING), psutil.Process()
    video.speed = math.inf
    teacher = session(server.app).teacher

    def teach_stills(_progress: object) -> None:
        for path in sorted(data_dir.parent.glob("still-*.jpg")):
            teacher.see(load_image(path))
            teacher.learn()

    Job(teach_stills).is_done(_GIVE_UP)
    Job(teacher.finish).is_done(_GIVE_UP)
    teacher.start_afresh()
    server.services.profiles.add(demo.load_demo_profile())
    server.camera.set_source(video)
    page = server.http.stream()
    threading.Thread(target=lambda: all(iter(page.next_event, None)), daemon=True).start()
    peaks, after = [], []
    for _ in range(games):
        memory.give_back()  # as `serve` does every few seconds
        game = server.table.start("ushikoro", [Seat(name, colour) for name, colour in demo.PLAYERS])
        peak, deadline = 0, time.monotonic() + _GIVE_UP
        while not game.state.finished and time.monotonic() < deadline:
            time.sleep(0.05)
            peak, game = max(peak, process.memory_info().rss), server.table.snapshot()
        peaks.append(peak / 1e6)
        after.append(process.memory_info().rss / 1e6)
    server.stop()
    return peaks, after[0]


if __name__ == "__main__":
    print(json.dumps(_serve(Path(sys.argv[1]), int(sys.argv[2]))))
