"""Everything a table has shown to the camera. A folder and the wizard both make one; a profile keeps it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from calibration.zones import Polygon, Zones
from vision.detections import Image, Point, Size
from vision.images import decode_image, encode_jpeg

CowLabel: TypeAlias = tuple[Point, bool]
"""A cow's centre, and whether it stands."""

MAX_SIDE = 1920
MAX_COW_PHOTOS = 200
MAX_CORRECTIONS = 30
MAX_COWS_IN_PHOTO = 200
MAX_COWS = 2000
CARD_SETS = range(4)
DIE_FACES = range(1, 7)

_QUALITY = 95


@dataclass(frozen=True)
class Photo:
    """Kept as JPEG, so that a profile is small in memory and carries no EXIF data such as a home's position."""

    name: str
    jpeg: bytes = field(repr=False)

    @staticmethod
    def of(name: str, image: Image) -> "Photo":
        return Photo(name, encode_jpeg(image, _QUALITY))

    def image(self) -> Image:
        return decode_image(self.jpeg, self.name)


@dataclass(frozen=True)
class PosePhoto:
    """Cows that are all in one pose. Without `centres`, teaching finds them."""

    photo: Photo
    standing: bool
    centres: tuple[Point, ...] | None = None

    @property
    def marks(self) -> tuple[CowLabel, ...]:
        return tuple((centre, self.standing) for centre in self.centres or ())


@dataclass(frozen=True)
class Correction:
    """Cows of one roll whose poses the players gave."""

    photo: Photo
    marks: tuple[CowLabel, ...]


@dataclass(frozen=True)
class CardPhoto:
    """One role card, cut out flat with some table around it. `quad` is where it lay, in view coordinates."""

    photo: Photo
    quad: Polygon


@dataclass(frozen=True)
class Lesson:
    size: Size
    poses: tuple[PosePhoto, ...] = ()
    zones: Zones = field(default_factory=Zones)
    empty: Photo | None = None
    view: Photo | None = None
    """The picture that the zones were drawn on, where that is not `empty`."""
    cards: Mapping[int, Photo] = field(default_factory=dict)
    die: Mapping[int, Photo] = field(default_factory=dict)
    corrections: tuple[Correction, ...] = ()
    single_cards: Mapping[tuple[int | None, int], CardPhoto] = field(default_factory=dict)
    """By colour set, if they have one, and number. They take the place of `cards`, which are rows of four."""
    habits: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    """How its players go about things, as the referee counts that."""

    @property
    def marked_cows(self) -> int:
        return sum(len(pose.marks) for pose in self.poses) + sum(len(fix.marks) for fix in self.corrections)


def size_of(image: Image) -> Size:
    return image.shape[1], image.shape[0]


def working_size(size: Size) -> Size:
    """`size`, shrunk if need be to the largest that a lesson keeps."""
    return scaled_to(size, min(MAX_SIDE, max(size)))


def scaled_to(size: Size, long_side: int) -> Size:
    scale = long_side / max(size)
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def same_shape(first: Size, second: Size) -> bool:
    return abs(first[0] * second[1] / (first[1] * second[0]) - 1) < 0.01
