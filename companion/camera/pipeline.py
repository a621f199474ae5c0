"""The one way from frames to observations: live play, the wizard, `watch` and `read` all go through it."""

import logging
import math
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from statistics import median

from calibration.profile import Profile
from calibration.profiles.learner import Learner
from calibration.teaching.marks import cows_in
from calibration.zones import Zones
from companion.camera.observer import Observer
from companion.camera.opinions import SecondOpinions
from companion.camera.scene import Reading, Scene
from companion.camera.viewpoint import Viewpoint
from companion.referee.observations import Observation
from vision.cards import Pictures
from vision.detections import Cow, Image
from vision.networks import ModelError
from vision.pieces.classifier import Classifier
from vision.reader import Reader
from vision.sources import Frame, Stream
from vision.tracking.tracker import Track

_log = logging.getLogger(__name__)

_FAILURE_LINGERS = 3.0
"""Seconds for which the players are told that a frame could not be read."""
_PLAINLY_A_COW, _FEWEST_COWS, _MOST_COWS = 0.9, 2, 25
"""Of the untaught cows that say how large one is."""
_MOST_READ_AGAIN = 150
"""Of the cows that were thrown before play had made a profile."""


class Pipeline:
    def __init__(
        self, learner: Learner, first: Image, card_sets: Sequence[int | None] = (), executor: Executor | None = None
    ) -> None:
        """`first` is a frame of the camera. `card_sets` are the seats' in a game, and used if all are taught."""
        self.learner, self.tenure, self.card_sets = learner, learner.library.tenure, tuple(card_sets)
        self.profile = profile = learner.library.active
        by_colour = not card_sets or (profile is not None and set(card_sets) <= set(profile.card_sets))
        self.pictures = None if by_colour else Pictures(learner.album.pictures)
        self.colours = profile.card_sets if profile and by_colour else ()
        """The sets that it tells apart."""
        self._cow_sizes: list[float] = []
        self._untaught = Reader()
        self._read_untaught: list[Track[Cow]] = []
        viewpoint = Viewpoint.of(profile) if profile else Viewpoint.untaught(first)
        if card_sets and profile is None:
            self._size_up(cows_in(picture := viewpoint.picture_of(first)), picture)
            viewpoint = replace(viewpoint, cow=median(self._cow_sizes)) if self._untaught.classifier else viewpoint
        bare = viewpoint.taught if profile is None or profile.empty is None else profile.empty
        self.scene = Scene(viewpoint, bare)
        self.observer = Observer(self.scene, profile.zones if profile else Zones(), bool(card_sets), self.pictures)
        self._opinions = SecondOpinions(learner, self.tenure, executor)
        self._failed_at = -math.inf
        self._logged = ""

    def goes_on_with(self, frame: Frame, card_sets: Sequence[int | None]) -> bool:
        """Whether the tracks still hold: the camera and table are the same, though the profile may have learnt."""
        library = self.learner.library
        is_same = (self.tenure, self.card_sets) == (library.tenure, tuple(card_sets))
        return is_same and _view_of(self.profile) == _view_of(library.active) and self.scene.goes_on_with(frame)

    def is_failing(self, time: float) -> bool:
        return time - self._failed_at < _FAILURE_LINGERS

    def see(self, frame: Frame) -> list[Observation]:
        """An error costs this frame only. It is logged when it differs from the last one."""
        try:
            return self._see(frame)
        except ModelError:
            raise
        except Exception as error:
            if repr(error) != self._logged:
                _log.exception("The frame at %.1f s could not be read", frame.time)
            self._logged, self._failed_at = repr(error), frame.time
            return []

    def _see(self, frame: Frame) -> list[Observation]:
        before, self.profile = self.profile, self.learner.library.active
        if before and self.profile and before.zones != self.profile.zones:
            self.observer.set_zones(self.profile.zones)
        reader = self.profile.reader() if self.profile else self._untaught
        reader = replace(reader, deck=self.pictures) if self.pictures else reader
        if self.profile and self._read_untaught:
            views, self._read_untaught = {one: list(one.best_views) for one in self._read_untaught}, []
            self._opinions.ask_again(self.profile.reader(), self.scene.viewpoint.size, views)
        if reading := self.scene.see(frame, reader):
            self._learn_from(reading, reader)
        return self.observer.observe(frame.time, reading, self._opinions.take_in())

    def _learn_from(self, reading: Reading, reader: Reader) -> None:
        cows: list[Track[Cow]] = [one for one in reading.viewed if isinstance(one.thing, Cow)]  # type: ignore[misc]
        if self.profile is None and self.card_sets:
            self._size_up((one.thing for one in cows if len(one.views) == 1), self.scene.latest.image)
        thrown = [one for one in cows if one.views[-1].clarity == 1 and self.observer.may_be_thrown(one)]
        if thrown and self.profile:
            self._opinions.ask(reader, reading.picture, thrown)
        elif thrown and self.card_sets:
            self._read_untaught = [*self._read_untaught, *thrown][-_MOST_READ_AGAIN:]

    def _size_up(self, cows: Iterable[Cow], frame: Image) -> None:
        sizes = [cow.size for cow in cows if cow.presence > _PLAINLY_A_COW]
        if sizes and len(self._cow_sizes) < _MOST_COWS:
            self._cow_sizes += sizes
            if len(self._cow_sizes) >= _FEWEST_COWS:
                picture = Viewpoint.untaught(frame).picture_of(frame)
                self._untaught = Reader(Classifier.untaught(median(self._cow_sizes), picture))


def play(
    recording: Stream, learner: Learner, card_sets: Sequence[int | None] = ()
) -> Iterator[tuple[Pipeline, float, list[Observation]]]:
    """Each frame's time and observations, as fast as the recording decodes."""
    pipeline, looked_at = None, 0.0
    while True:
        try:
            time = recording.grab()
        except EOFError:
            return
        if pipeline is None or time - looked_at >= pipeline.scene.interval:
            frame, looked_at = Frame(time, recording.retrieve()), time
            pipeline = pipeline or Pipeline(learner, frame.image, card_sets)
            yield pipeline, time, pipeline.see(frame)


def _view_of(profile: Profile | None) -> object:
    """A profile that play has made has none, like the untaught table that it comes from."""
    return profile and (profile.lesson.view or profile.lesson.empty)
