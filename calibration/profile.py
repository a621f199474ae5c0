"""What Makiba knows about one table: the lesson it was given, and what was fitted from that."""

import unicodedata
from dataclasses import dataclass, field, replace
from functools import cached_property

from calibration.lesson import Lesson
from calibration.teaching.learnt_cows import LearntCows
from calibration.teaching.verdict import Verdict
from calibration.zones import Zones
from vision.cards import Deck
from vision.detections import Image, Size
from vision.pieces.classifier import Classifier
from vision.pieces.examiner import Examiner
from vision.reader import Reader

MAX_NAME = 60


@dataclass(frozen=True, eq=False)
class Profile:
    name: str
    lesson: Lesson
    classifier: Classifier
    deck: Deck | None
    verdict: Verdict
    examiner: Examiner | None = None
    """None after a quick teaching, until `teaching.finished` adds it."""
    learnt: LearntCows = field(default_factory=LearntCows)

    @property
    def size(self) -> Size:
        return self.lesson.size

    @property
    def zones(self) -> Zones:
        """In the pixels of a picture of `size`."""
        return self.lesson.zones

    def zones_for(self, size: Size) -> Zones:
        """The zones in the same view at another resolution."""
        return self.zones.scaled(size[0] / self.size[0], size[1] / self.size[1])

    @property
    def card_sets(self) -> tuple[int, ...]:
        return tuple(self.deck.sets) if self.deck else ()

    @cached_property
    def empty(self) -> Image | None:
        return self.lesson.empty.image() if self.lesson.empty else None

    @cached_property
    def view(self) -> Image | None:
        """The picture that the zones were drawn on, to realign a bumped camera with."""
        return self.lesson.view.image() if self.lesson.view else self.empty

    def reader(self) -> Reader:
        return self._reader

    def with_learnt(self, learnt: LearntCows) -> "Profile":
        """Less any cow that its teaching contradicts."""
        return replace(self, learnt=learnt.borne_out_by(self.classifier))

    @cached_property
    def _reader(self) -> Reader:
        return Reader(self.learnt.added_to(self.classifier), self.deck, self.examiner, self.verdict.doubted_faces)


def clean_name(text: str) -> str:
    """One line of printable text, short enough for a list."""
    printable = "".join(char for char in " ".join(text.split()) if unicodedata.category(char) not in {"Cc", "Cs"})
    return unicodedata.normalize("NFC", printable)[:MAX_NAME].strip()
