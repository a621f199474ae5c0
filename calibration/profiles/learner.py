"""Takes all that play teaches, whether the referee settled it or a person said it, and puts it into the profile.

Before there is a profile it goes into a draft, which becomes one once it holds enough cows.
"""

import logging
import shutil
import threading
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import Path

from calibration.errors import CalibrationError
from calibration.lesson import CowLabel, Photo, size_of
from calibration.profile import Profile
from calibration.profiles.draft_file import load_draft, save_draft
from calibration.profiles.library import Library
from calibration.teaching import corrections
from calibration.teaching.coaching import MOST_PICTURES
from calibration.teaching.draft import Draft, Picture
from calibration.teaching.learnt_cows import LearntCows
from calibration.teaching.single_cards import album_from, album_of, photos_of, with_album
from calibration.teaching.teach import teach
from calibration.teaching.verdict import ENOUGH_OF_A_POSE
from vision.cards import Album, LooseCard
from vision.detections import Cow, Image

_log = logging.getLogger(__name__)


class Learner:
    """Thread-safe. Each lesson names the library's `tenure` in which it was seen, and is dropped if that has ended."""

    def __init__(
        self,
        library: Library,
        folder: Path | None = None,
        executor: Executor | None = None,
        is_cafe: Callable[[], bool] = lambda: False,
    ) -> None:
        """`folder` keeps the draft; in a café, without its rolls. `executor` has one thread; with none, calls wait."""
        self.library, self._folder, self._executor, self._is_cafe = library, folder, executor, is_cafe
        self.draft = self._written = load_draft(folder) if folder else Draft()
        self._dropped = Counter[int]()
        self._lock = threading.RLock()
        self._erasures = 0
        self._album: tuple[object, Album] = (None, Album({}))
        if self.draft.view:  # An earlier release kept a picture of the whole table, which may show anyone.
            with suppress(CalibrationError):
                self._change_draft(lambda draft: replace(draft, view=None))

    @classmethod
    def of(cls, profile: Profile | None) -> "Learner":
        """Learns in memory only."""
        learner = cls(Library())
        if profile:
            learner.library.borrow(profile)
        return learner

    @property
    def dropped_corrections(self) -> int:
        """For making the profile in use worse."""
        return self._dropped[self.library.tenure]

    @property
    def album(self) -> Album:
        profile, early, (known, album) = self.library.active, self.draft.cards, self._album
        source = (profile.lesson.cards, profile.lesson.single_cards) if profile else early
        if source != known:
            self._album = source, (album := album_of(profile.lesson, profile.deck) if profile else album_from(early))
        return album

    def see_cows(self, tenure: int, image: Image, cows: Sequence[Cow]) -> None:
        """As the camera read them. They reach the disk with the next other change."""

        def having_seen(profile: Profile) -> Profile:
            learnt = profile.learnt.having_seen(image, cows, profile.reader().classifier or profile.classifier)
            return profile if learnt is profile.learnt else profile.with_learnt(learnt)

        self._begin(tenure, lambda: self.library.change(self.library.active_id, having_seen, save=False))

    def label_cows(self, tenure: int, key: str, image: Image, cows: Sequence[Cow]) -> None:
        """With their true poses. A later call with the same `key` replaces this one, or with no cows withdraws it."""
        erasures = self._erasures

        def corrected(profile: Profile) -> Profile:
            labels: list[CowLabel] = [((cow.x, cow.y), cow.standing) for cow in cows]
            profile, dropped = corrections.with_corrections(
                profile, [corrections.make_correction(profile, key, image, labels)]
            )
            self._dropped[tenure] += dropped
            return profile

        def learn() -> None:
            if self.library.active:
                self.library.change(self.library.active_id, corrected)
            else:
                self._add_to_draft(Picture(Photo.of(f"roll {key}", image), size_of(image), tuple(cows)), erasures)

        self._begin(tenure, learn)

    def label_pictures(self, tenure: int, pictures: Mapping[int, LooseCard]) -> None:
        """By role. They replace the pictures that play taught before; cards that were taught in colours stay."""

        def having_learnt(album: Album) -> Album:
            taught = album.without_set(None)
            untaught = pictures.keys() - taught.pictures
            return Album({**taught.cards, **{(None, role): pictures[role] for role in sorted(untaught)}})

        self._begin(tenure, lambda: self.change_album(having_learnt))

    def keep_habits(self, tenure: int, habits: Mapping[str, Mapping[str, float]]) -> None:
        self._begin(tenure, lambda: self.library.change(self.library.active_id, lambda one: _with_habits(one, habits)))

    def change_album(self, alter: Callable[[Album], Album]) -> None:
        with self.library.during(self.library.tenure):
            if (album := alter(before := self.album)).cards == before.cards:
                return
            if self.library.active:
                self.library.change(self.library.active_id, lambda profile: with_album(profile, album))
            else:
                self._change_draft(lambda draft: replace(draft, cards=photos_of(album)))

    def forget_play(self, profile_id: str) -> None:
        """All that play taught that profile of its cows and its players. Its cards stay."""
        self.library.change(
            profile_id, lambda one: corrections.refitted(replace(_with_habits(one, {}), learnt=LearntCows()), ())
        )

    def forget_draft(self, keep_cards: bool = False) -> None:
        """With the rolls that are still waiting. The files go first, since a full disk has no room for a new index."""
        with self._lock:
            self._erasures += 1
            self.draft = Draft(cards=self.draft.cards if keep_cards else {})
            if self._folder:
                shutil.rmtree(self._folder, ignore_errors=True)
            if self.draft.cards:
                with suppress(CalibrationError):  # They are written with the next change.
                    self._change_draft(lambda draft: draft)

    def _add_to_draft(self, picture: Picture, erasures: int) -> None:
        with self._lock:
            if erasures != self._erasures:
                return
            pictures = (*self.draft.without(picture.name).pictures, *([picture] if picture.cows else ()))
            self._change_draft(lambda draft: replace(draft, pictures=pictures[-2 * MOST_PICTURES :]))
            draft = self.draft
        if min(draft.count(True), draft.count(False)) >= ENOUGH_OF_A_POSE:
            profile = teach(replace(draft.lesson(), empty=None), date.today().isoformat())
            if profile.verdict.level != "poor" and erasures == self._erasures:
                self.library.add(profile, succeeds=True)
                self.forget_draft()

    def _change_draft(self, alter: Callable[[Draft], Draft]) -> None:
        with self._lock:
            self.draft, is_cafe = alter(self.draft), self._is_cafe()
            pictures = tuple(one for one in self.draft.pictures if not is_cafe or one in self._written.pictures)
            self._written = replace(self.draft, pictures=pictures)
            if self._folder:
                save_draft(self._written, self._folder)

    def _begin(self, tenure: int, work: Callable[[], object]) -> None:
        def learn() -> None:
            try:
                with self.library.during(tenure) as is_current:
                    if is_current:
                        work()
            except CalibrationError as error:
                _log.warning("What play taught was not kept: %s", error)
            except Exception:
                _log.exception("Learning from play failed")

        if self._executor is None:
            learn()
        else:
            with suppress(RuntimeError):  # Makiba is stopping.
                self._executor.submit(learn)


def _with_habits(profile: Profile, habits: Mapping[str, Mapping[str, float]]) -> Profile:
    return replace(profile, lesson=replace(profile.lesson, habits=habits))
