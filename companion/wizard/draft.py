"""A profile in the making. Pictures come in at any resolution, and places as shares of their width and height."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from calibration import coaching, corrections
from calibration.advice import Advice
from calibration.errors import TeachingError
from calibration.lesson import Correction, Lesson, Photo, PosePhoto, only_around, same_shape, size_of, working_size
from calibration.marks import find_cows
from calibration.profile import Profile
from calibration.teaching import Progress, check_die, learn_cards, teach
from calibration.verdict import Finding, Level, Score
from calibration.zones import Zones, bounding_box, contains, whole_view
from vision.cards import Deck
from vision.detections import Cow, Image, Point
from vision.images import resize

TEST_ROLLS = 3

_MARGIN = 0.08
_UNMOVED = 0.004
_LEVELS: tuple[Level, ...] = ("good", "fair", "poor")


class Draft:
    def __init__(self) -> None:
        self.zones = Zones()
        """In shares of the picture."""
        self.advice: tuple[Advice, ...] = ()
        self.deck: Deck | None = None
        self._start(None)

    def _start(self, lesson: Lesson | None) -> None:
        self.lesson = lesson
        self.deck = None
        self.forget_cows()

    def set_table(self, image: Image, zones: Zones, is_empty: bool) -> None:
        """What was taught before is kept, unless the picture has changed shape."""
        if overlapped := zones.fields_under_roll():
            self.zones = zones
            raise Finding("roll_overlaps", {"field": overlapped[0]}).as_error()
        if self.lesson is None or not same_shape(self.lesson.size, size_of(image)):
            self._start(Lesson(working_size(size_of(image))))
        lesson, image = self._fitting(image)
        self.zones = zones
        self.lesson = replace(
            lesson,
            zones=zones.scaled(*lesson.size),
            empty=Photo.of("empty.jpg", image) if is_empty else None,
            view=None if is_empty else Photo.of("view.jpg", image),
        )

    def find_cows(self, image: Image) -> list[Point]:
        """The centres of the cows in the rolling area. Those elsewhere stand or lie at random."""
        lesson, image = self._fitting(image)
        roll = lesson.zones.roll or whole_view(lesson.size)
        left, top, right, bottom = bounding_box(roll, lesson.size, _MARGIN * max(lesson.size))
        empty = lesson.empty.image()[top:bottom, left:right] if lesson.empty else None
        found = [(left + x, top + y) for x, y in find_cows([image[top:bottom, left:right]], empty)[0]]
        return [(x / lesson.size[0], y / lesson.size[1]) for x, y in found if contains(roll, (x, y))]

    def add_cows(self, image: Image, standing: bool, centres: Sequence[Point]) -> None:
        lesson, image = self._fitting(image)
        name = f"{'standing' if standing else 'fallen'}-{self.pictures(standing) + 1}.jpg"
        if not centres:
            raise Finding("no_cows", {"file": name}).as_error()
        width, height = lesson.size
        in_pixels = tuple((x * width, y * height) for x, y in centres)
        self.check_moved(centres)
        kept = only_around(image, (*in_pixels, *(lesson.zones.roll or ())), 2 * _MARGIN * max(lesson.size))
        self.lesson = replace(lesson, poses=(*lesson.poses, PosePhoto(Photo.of(name, kept), standing, in_pixels)))

    def check_moved(self, centres: Sequence[Point]) -> None:
        """Refuses the cows of an earlier picture or test roll."""
        earlier = list(self._test_rolls)
        if self.lesson is not None:
            width, height = self.lesson.size
            earlier += [tuple((x / width, y / height) for x, y in pose.centres or ()) for pose in self.lesson.poses]
        if any(coaching.is_unmoved(centres, before, _UNMOVED) for before in earlier):
            raise TeachingError("unmoved", "these cows have not moved since an earlier picture")

    def forget_cows(self) -> None:
        if self.lesson is not None:
            self.lesson = replace(self.lesson, poses=(), corrections=())
        self.profile: Profile | None = None
        self.scores: list[Score] = []
        self.tested = Score(0, 0, 0, 0)
        self.miscounted_rolls = 0
        self._test_rolls: list[tuple[Point, ...]] = []

    def pictures(self, standing: bool) -> int:
        return sum(pose.standing == standing for pose in self.lesson.poses) if self.lesson else 0

    @property
    def has_both_poses(self) -> bool:
        return bool(self.pictures(True) and self.pictures(False))

    @property
    def is_taught(self) -> bool:
        """Whether `profile` has all that has been shown."""
        return self.profile is not None and self.profile.lesson is self.lesson

    def learn(self, progress: Progress | None = None) -> None:
        """Teaches as `makiba teach` does. Pictures that it refuses are taken back, so that others can be tried."""
        if self.lesson is None or self.is_taught:
            return
        known = self.profile.lesson.poses if self.profile else ()
        try:
            profile = teach(self.lesson, "", progress)
        except TeachingError:
            self.lesson = replace(self.lesson, poses=known)
            raise
        self.profile, self.lesson = profile, profile.lesson
        if len(profile.lesson.poses) != len(known):
            self.scores.append(profile.verdict.score)

    def wanted_pose(self) -> bool | None:
        return coaching.wanted_pose(self.lesson, self.scores) if self.lesson else True

    def add_die(self, image: Image, face: int) -> Finding | None:
        lesson, image = self._fitting(image)
        photo = Photo.of(f"die-{face}.jpg", image)
        finding = check_die(face, photo, self.profile.classifier if self.profile else None)
        self.lesson = replace(lesson, die={**lesson.die, face: photo})
        return finding

    @property
    def card_sets(self) -> int:
        return len(self.lesson.cards) if self.lesson else 0

    def add_cards(self, image: Image) -> None:
        lesson, image = self._fitting(image)
        number = len(lesson.cards)
        lesson = replace(lesson, cards={**lesson.cards, number: Photo.of(f"cards-{number}.jpg", image)})
        deck, findings = learn_cards(lesson)
        if findings:
            raise findings[0].as_error()
        self.lesson, self.deck = lesson, deck

    def forget_cards(self) -> None:
        if self.lesson is not None:
            self.lesson, self.deck = replace(self.lesson, cards={}), None

    @property
    def test_rolls(self) -> int:
        return len(self._test_rolls) + self.miscounted_rolls

    def add_test_roll(self, image: Image, cows: Sequence[Cow], flipped: Collection[int]) -> Correction | None:
        """Scores a reading of `cows`, in `image`'s pixels. Gives what there is to learn from the flipped ones."""
        width, height = size_of(image)
        centres = tuple((cow.x / width, cow.y / height) for cow in cows)
        self.check_moved(centres)
        self._test_rolls.append(centres)
        wrong = [cow for index, cow in enumerate(cows) if index in flipped]
        self.tested += Score(
            len(cows), len(cows) - len(wrong), sum(cow.sure for cow in cows), sum(cow.sure for cow in wrong)
        )
        if not wrong or self.profile is None:
            return None
        marks = [((cow.x, cow.y), not cow.standing) for cow in wrong]
        return corrections.make_correction(self.profile, f"test {len(self._test_rolls)}", image, marks)

    def learn_correction(self, correction: Correction) -> bool:
        """False if it made the teaching pictures read worse, and was dropped."""
        self.learn()
        if self.profile is None:
            return False
        self.profile, dropped = corrections.with_corrections(self.profile, [correction])
        self.lesson = self.profile.lesson
        return not dropped

    @property
    def level(self) -> Level:
        """The worst that the teaching and the test rolls say."""
        if self.profile is None or self.miscounted_rolls > max(1, self.test_rolls / 2):
            return "poor"
        verdict = self.profile.verdict
        levels: list[Level] = [verdict.level, (verdict.score + self.tested).level]
        if self.miscounted_rolls:
            levels.append("fair")
        if self.tested.cows - self.tested.right > max(2, self.tested.cows / 4):
            levels.append("poor")
        return max(levels, key=_LEVELS.index)

    def _fitting(self, image: Image) -> tuple[Lesson, Image]:
        """The lesson, and `image` at its size."""
        if self.lesson is None or not same_shape(self.lesson.size, size_of(image)):
            raise TeachingError("needs_table", "the picture has changed shape since the areas were drawn")
        return self.lesson, resize(image, *self.lesson.size)
