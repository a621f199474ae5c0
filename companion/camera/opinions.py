"""Has doubted cows read again by the slower network."""

from collections.abc import Sequence
from concurrent.futures import Executor, Future

from vision.detections import Cow, Image
from vision.reader import Reader
from vision.tracking import View


class SecondOpinions:
    def __init__(self, executor: Executor | None) -> None:
        """With an `executor` the first reading is not held up. Without one, opinions are given at once."""
        self._executor = executor
        self._awaited: list[tuple[Sequence[View[Cow]], Future[Sequence[Cow]]]] = []

    def ask(self, reader: Reader, picture: Image, views: Sequence[View[Cow]]) -> None:
        cows = [view.thing for view in views]
        future: Future[Sequence[Cow]] = Future()
        if self._executor:
            future = self._executor.submit(reader.second_opinion, picture, cows)
        else:
            future.set_result(reader.second_opinion(picture, cows))
        self._awaited.append((views, future))

    def take_in(self) -> bool:
        """Revises the views whose opinions have come, and says whether there were any."""
        given = [pair for pair in self._awaited if pair[1].done()]
        self._awaited = [pair for pair in self._awaited if pair not in given]
        for views, future in given:
            for view, cow in zip(views, future.result(), strict=True):
                view.thing = cow
        return bool(given)
