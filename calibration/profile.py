"""What Makiba knows about one table: the lesson it was given, and what was fitted from that."""

import unicodedata
from dataclasses import dataclass, replace
from functools import cached_property

from calibration.lesson import Lesson
from calibration.verdict import Verdict
from calibration.zones import Size, Zones
from vision.cards import Deck
from vision.classifier import Classifier
from vision.detections import Box, Detections, Image
from vision.reader import Reader

MAX_NAME = 60


@dataclass(frozen=True, eq=False)
class Profile:
    name: str
    lesson: Lesson
    classifier: Classifier
    deck: Deck | None
    verdict: Verdict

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
        return _TaughtReader(self)


def clean_name(text: str) -> str:
    """One line of printable text, short enough for a list."""
    printable = "".join(char for char in " ".join(text.split()) if unicodedata.category(char) not in {"Cc", "Cs"})
    return unicodedata.normalize("NFC", printable)[:MAX_NAME].strip()


class _TaughtReader(Reader):
    """Is never sure of a die value that teaching saw it read off another face."""

    def __init__(self, profile: Profile) -> None:
        super().__init__(profile.classifier, profile.deck)
        self._doubted_faces = profile.verdict.doubted_faces

    def read(self, image: Image, region: Box | None = None, counting: bool = False) -> Detections:
        sighting = super().read(image, region, counting)
        dice = tuple(replace(die, sure=False) if die.value in self._doubted_faces else die for die in sighting.dice)
        return replace(sighting, dice=dice)
