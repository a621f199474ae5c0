"""The CPU that following a table costs, against decoding its frames."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np

from benchmarks.speed import Figure
from benchmarks.speed.reading import SIZE
from calibration.profile import Profile
from calibration.profiles.learner import Learner
from companion import demo
from companion.camera.watching import Notebook, Viewing, watch
from companion.match import Seat
from companion.services import Services
from tests.support.filmed_game import DEMO_MOVES, FilmedGame, FilmStream
from tests.support.process import MAKIBA
from tests.support.waiting import wait_until
from vision.sources import Recording, Stream, VideoFile

_4K = (3840, 2160)
_SETTLING_SECONDS = 3
_DECODE = "import cv2, sys\nvideo = cv2.VideoCapture(sys.argv[1], cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])\n"
_DECODE += "while video.read()[0]: pass"
_HUNTING = "eq=brightness='0.15*sin(2*PI*t/1.5)':eval=frame"
_SEATS = [Seat(name, card_set=number) for number, name in enumerate("ABC")]


def watching(table: Path | None, scratch: Path) -> Iterator[Figure]:
    """Both as processes of their own, start-up included. It needs ffmpeg."""
    video, profile, players, moves = demo.RECORDING, demo.PROFILE, len(demo.PLAYERS), len(DEMO_MOVES)
    if table:
        record = json.loads((table / "game.json").read_text(encoding="utf-8"))["record"]
        video, profile, players, moves = (
            table / "game.mp4",
            scratch / "table.profile",
            len(record["players"]),
            len(record["moves"]),
        )
        _cpu_of(*MAKIBA, "teach", table / "teach", "--out", profile)
    hunting = scratch / "hunting.mp4"
    subprocess.run(["ffmpeg", "-v", "error", "-i", video, "-vf", _HUNTING, "-preset", "veryfast", hunting], check=True)
    for measure, film, target in (("CPU for watch", video, 3), ("The same with hunting exposure", hunting, 5)):
        decoding, _ = _cpu_of(sys.executable, "-c", _DECODE, film)
        names = ",".join("ABCD"[:players])
        ours, output = _cpu_of(
            *MAKIBA, "watch", film, "--profile", profile, "--players", names, "--keep-going", "--json"
        )
        followed = len(json.loads(output)["moves"])
        detail = f"{ours:.1f} s against {decoding:.1f} s on {video.parent.name}; {followed} of {moves} moves made"
        # A watch that stopped early has not earned its figure.
        ratio = ours / decoding if followed == moves else np.inf
        yield Figure(f"{measure}, against decoding", ratio, target, "×", detail)


def standing_by(profile: Profile, scratch: Path, seconds: float) -> Iterator[Figure]:
    """The live camera on a still table with sensor noise, at 30 frames a second, while a roll is awaited."""
    game = FilmedGame(len(_SEATS), size=SIZE, fps=30, noise=2.5).play([1, 3, 4])
    game.film.hold(_SETTLING_SECONDS + seconds + 1)
    video = game.film.write_video(scratch / "still.mp4")
    with closing(Recording(video)) as recording:
        while recording.grab() < game.film.now - seconds - 1:
            pass
        began, started = time.process_time(), time.monotonic()
        for frame in range(round(seconds * game.film.fps)):
            # At the camera's pace too: a tight loop keeps the processor's caches warm and its clock high.
            time.sleep(max(0.0, started + frame / game.film.fps - time.monotonic()))
            recording.grab()
            recording.retrieve()
        decoding = time.process_time() - began

    running = Services(scratch / "still")
    running.profiles.borrow(profile)
    running.camera.set_source(VideoFile(video))
    running.camera.start()
    try:
        running.table.start("ushikoro", _SEATS)
        wait_until(lambda: (game := running.table.snapshot()) and game.steps, "the reveal")
        time.sleep(_SETTLING_SECONDS)
        began = time.process_time()
        time.sleep(seconds)
        ours = time.process_time() - began
    finally:
        running.stop()
    detail = f"{ours / seconds:.1%} of a core against {decoding / seconds:.1%}, for MPEG-4 decoded to pictures"
    yield Figure("CPU while the table is still, against decoding", ours / decoding, 1.3, "×", detail)


def large_camera(profile: Profile) -> Figure:
    """One turn followed at each size, from frames that are already decoded."""
    film = FilmedGame(len(_SEATS), size=SIZE, fps=15).play([1, 3, 4], 1, 2, 1).film
    taken, made = {}, {}
    for size in (SIZE, _4K):
        stream = FilmStream(film, lambda _time, image, size=size: cv2.resize(image, size))
        taken[size], made[size] = _cpu_beyond_frames(stream, profile)
    detail = f"{taken[_4K]:.2f} s of CPU against {taken[SIZE]:.2f} s; {made[_4K]} and {made[SIZE]} of 4 moves made"
    return Figure("A 4K camera, against 720p", taken[_4K] / taken[SIZE], 2, "×", detail)


def _cpu_beyond_frames(stream: Stream, profile: Profile) -> tuple[float, int]:
    """The seconds that `watch` takes apart from making the frames, and how many moves it made."""
    making = 0.0

    def timed(make: Callable[[], Any]) -> Callable[[], Any]:
        def run() -> Any:
            nonlocal making
            began = time.process_time()
            try:
                return make()
            finally:
                making += time.process_time() - began

        return run

    frames: Any = SimpleNamespace(grab=timed(stream.grab), retrieve=timed(stream.retrieve))
    began = time.process_time()
    notebook = Notebook(_SEATS)
    game = watch(Viewing(frames, Learner.of(profile), notebook.snapshot()), notebook, profile.card_sets, print).game
    return time.process_time() - began - making, len(game.steps)


def _cpu_of(*command: object) -> tuple[float, str]:
    before = os.times()
    done = subprocess.run([str(word) for word in command], check=True, capture_output=True, text=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system, done.stdout
