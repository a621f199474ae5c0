"""Says which taught table the camera is looking at, before a game and in its first turn, and takes its profile up."""

import logging
import time
from concurrent.futures import Executor

from calibration.profiles.library import Library
from calibration.profiles.recognition import Recognition, recognise
from companion.match import Snapshot
from companion.table.door import Table
from vision.detections import Image

_log = logging.getLogger(__name__)

_AGAIN_AFTER = 4.0


class Recogniser:
    def __init__(self, table: Table, library: Library, executor: Executor) -> None:
        self._table, self._library, self._executor = table, library, executor
        self._found: tuple[object, Recognition | None] = (None, None)
        self._asked_about: object = None
        self._due = 0.0

    def in_play(self, game: Snapshot, image: Image) -> Recognition | None:
        """What is known so far. The work is done on the executor, since it takes longer than a frame."""
        if sum(step.move["type"] == "reveal" for step in game.steps) > 1:
            return None
        occasion = game.game_id, self._library.tenure
        found = self._found[1] if self._found[0] == occasion else None
        if occasion != self._asked_about or (found and not found.is_settled and time.monotonic() > self._due):
            self._asked_about, self._due = occasion, time.monotonic() + _AGAIN_AFTER
            self._executor.submit(self._recognise, game, image)
        return found

    def before_play(self, image: Image | None) -> Recognition | None:
        """A game that is under way keeps its profile."""
        game = self._table.snapshot()
        is_under_way = game is not None and bool(game.steps) and not game.state.finished
        return None if image is None or is_under_way else recognise(self._library, image)

    def _recognise(self, game: Snapshot, image: Image) -> None:
        try:
            tenure = self._library.tenure
            self._found = (game.game_id, tenure), recognise(self._library, image)
            if self._library.tenure != tenure:
                self._table.set_card_sets(game.game_id, [None] * len(game.seats))  # They were the other profile's.
        except Exception:
            _log.exception("The table could not be recognised")
