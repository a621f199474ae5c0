"""Has the doubted cows of a throw read again by the slower network, and the confident ones learnt."""

import logging
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future
from typing import Any, TypeVar

from calibration.profiles.learner import Learner
from vision.detections import Cow, Image
from vision.reader import Reader
from vision.tracking.tracker import Track, View

_Result = TypeVar("_Result")
_log = logging.getLogger(__name__)


class SecondOpinions:
    def __init__(self, learner: Learner, tenure: int, executor: Executor | None) -> None:
        """With an `executor`, of one thread, the first reading is not held up. Without one, all is done at once."""
        self._learner, self._tenure, self._executor = learner, tenure, executor
        self._awaited: list[tuple[Sequence[Track[Cow]], Sequence[View[Cow]], Future[tuple[Cow, ...]]]] = []

    def ask(self, reader: Reader, picture: Image, tracks: Sequence[Track[Cow]]) -> None:
        """About the latest view of each."""
        views = [track.views[-1] for track in tracks]
        cows = [view.thing for view in views]
        opinion = self._begin(lambda: reader.second_opinion(picture, cows))
        if any(map(reader.is_doubted, cows)):
            self._awaited.append((tracks, views, opinion))

        def learn() -> None:
            clear = [cow for view, cow in zip(views, opinion.result(), strict=True) if view.clear]
            self._learner.see_cows(self._tenure, picture, clear)

        self._begin(learn)

    def take_in(self) -> list[Track[Any]]:
        """Revises the views whose opinions have come, and gives their tracks."""
        given = [asked for asked in self._awaited if asked[2].done()]
        self._awaited = [asked for asked in self._awaited if asked not in given]
        revised: list[Track[Cow]] = []
        for tracks, views, future in given:
            if not future.cancelled() and future.exception() is None:
                for view, cow in zip(views, future.result(), strict=True):
                    view.thing = cow
                revised += tracks
        return revised

    def _begin(self, work: Callable[[], _Result]) -> Future[_Result]:
        if self._executor:
            future = self._executor.submit(work)
            future.add_done_callback(_log_failure)
            return future
        done: Future[_Result] = Future()
        done.set_result(work())
        return done


def _log_failure(future: Future[Any]) -> None:
    if not future.cancelled() and (error := future.exception()):
        _log.error("A cow could not be examined or learnt", exc_info=error)
