"""Has the doubted cows of a throw read again by the slower network, and the confident ones learnt."""

import logging
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor, Future
from dataclasses import replace
from typing import Any, TypeVar

from calibration.profiles.learner import Learner
from vision.detections import Cow, Image, Size
from vision.reader import Reader
from vision.tracking.tracker import Track, View

_Result = TypeVar("_Result")
_SAME_COW, _NOT_FOUND_AGAIN = 0.25, 0.3
"""In cow lengths; and what is left of the chance of a cow that a taught reader does not find."""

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

    def ask_again(self, reader: Reader, size: Size, views: Mapping[Track[Cow], Sequence[View[Cow]]]) -> None:
        """About cows that were read before there was a profile, from the crops that their views have kept."""
        every = [view for own in views.values() for view in own]
        self._awaited.append(
            (list(views), every, self._begin(lambda: tuple(_reread(reader, size, view) for view in every)))
        )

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


def _reread(reader: Reader, size: Size, view: View[Cow]) -> Cow:
    cow, crop = view.thing, view.crop
    if crop is None:
        return cow
    reach = _SAME_COW * cow.size
    found = reader.read(
        crop.on_blank(size), (round(cow.x - reach), round(cow.y - reach), round(cow.x + reach), round(cow.y + reach))
    )
    return next(iter(found.cows + found.weak_cows), replace(cow, presence=cow.presence * _NOT_FOUND_AGAIN))


def _log_failure(future: Future[Any]) -> None:
    if not future.cancelled() and (error := future.exception()):
        _log.error("A cow could not be examined or learnt", exc_info=error)
