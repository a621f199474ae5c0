"""From the last cow coming to rest to the reading reaching a page, for a roll of all 16 cows."""

import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.speed import Figure
from benchmarks.speed.reading import SIZE
from calibration.profile import Profile
from companion.match import Seat
from models.training.film import Film
from tests.support.server import Server
from vision.detections import Image
from vision.sources import Phone

_FPS = 30
_GIVE_UP = 3.0
_SET_UP = (
    {"type": "adjust", "what": "cows", "count": 10, "from": "supply", "to": "ranch"},
    {"type": "reveal", "cards": [3, 2, 2]},
)


def measure(profile: Profile, scratch: Path, rolls: int) -> Iterator[Figure]:
    camera, server = Phone(), Server(scratch / "latency")
    server.services.profiles.borrow(profile)
    server.camera.set_source(camera)
    boards: list[tuple[float, str]] = []
    page = threading.Thread(target=_listen, args=(server.http.stream(), boards), daemon=True)
    page.start()
    delays, asked = [], 0
    try:
        for seed in range(rolls):
            frames, at_rest = _throw(seed)
            game = server.table.start("ushikoro", [Seat(name, card_set=n) for n, name in enumerate("ABC")])
            for move in _SET_UP:
                game = server.table.submit(move, game.revision)
            left_at = _play(frames, at_rest, camera, server, boards, game.revision)
            arrived, board = next(
                (one for one in boards if _is_verdict(one[1], game.revision)), (left_at + _GIVE_UP, "")
            )
            delays.append(1000 * (arrived - left_at))
            asked += 'data-question="roll"' in board or 'id="open-doubts"' in board
            boards.clear()
    finally:
        server.stop()
    usual, slow = np.percentile(delays, (50, 95))
    detail = (
        f"median {usual:.0f} ms over {rolls} rolls at {_FPS} frames a second; {asked} readings were in doubt at first"
    )
    yield Figure("Last cow at rest to the reading on the page, 95th percentile", slow, 400, " ms", detail)


def _throw(seed: int) -> tuple[list[Image], int]:
    """The frames, and the first of them in which all is at rest."""
    film = Film(SIZE, _FPS, seed=100 + seed)
    for seat, card in enumerate((3, 2, 2)):
        film.table.lay_card(seat, card)
    film.hold(1.2)
    film.throw("roll", standing=8, fallen=8)
    at_rest = round(film.now * _FPS)
    film.hold(0.2)
    return [frame for _, frame in film.frames()], at_rest


def _play(
    frames: list[Image], left: int, camera: Phone, server: Any, boards: list[tuple[float, str]], revision: int
) -> float:
    """Pushes frames in real time until there is a verdict. Gives when frame `left` was pushed."""
    # A new game starts with a reading of the whole table.
    while server.camera.at_rest() is None:
        camera.push(frames[0])
        time.sleep(1 / _FPS)
    began = time.monotonic()
    for index in range(left + round(_GIVE_UP * _FPS)):
        time.sleep(max(0.0, began + index / _FPS - time.monotonic()))
        camera.push(frames[index] if index < len(frames) else frames[-1 - index % 4])
        if index > left and any(_is_verdict(board, revision) for _, board in boards[-3:]):
            break
    return began + left / _FPS


def _is_verdict(board: str, revision: int) -> bool:
    awaited = f'data-revision="{revision}"' in board
    return f'data-revision="{revision + 1}"' in board or (awaited and 'data-question="roll"' in board)


def _listen(stream: Any, boards: list[tuple[float, str]]) -> None:
    while board := stream.next_board():
        boards.append((time.monotonic(), board))
