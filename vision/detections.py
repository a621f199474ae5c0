"""What the camera saw in one picture. Positions are centres, in the upright picture's pixels."""

from dataclasses import dataclass, field
from math import dist, isnan, nan
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Image: TypeAlias = NDArray[np.uint8]
"""Height × width × BGR."""

Box: TypeAlias = tuple[int, int, int, int]
"""Left, top, right, bottom."""

Size: TypeAlias = tuple[int, int]
"""Width, height."""
Floats: TypeAlias = NDArray[np.floating[Any]]
Point: TypeAlias = tuple[float, float]
"""x, y."""

Fault: TypeAlias = Literal["dark", "covered", "blurred", "noisy", "shake", "moved"]
"""What spoils a picture."""
POOR = 0.9
"""The clarity of a picture, from 0 to 1, below which its fault is named."""


FIRST_PICTURE = 5
"""Where the numbers of untaught cards begin."""


def is_in(point: Point, region: Box | None, margin: float = 0.0) -> bool:
    """No region means the whole picture."""
    if region is None:
        return True
    left, top, right, bottom = region
    return left - margin <= point[0] < right + margin and top - margin <= point[1] < bottom + margin


@dataclass(frozen=True, eq=False)
class Crop:
    """Part of a picture, with its top left corner at `origin`."""

    image: Image = field(repr=False)
    origin: tuple[int, int]

    def on_blank(self, size: Size) -> Image:
        """In its place in a picture of this width and height, which elsewhere has its usual colour."""
        (left, top), (height, width) = self.origin, self.image.shape[:2]
        whole = np.empty((size[1], size[0], 3), np.uint8)
        whole[:] = np.tile(np.median(self.image[::2, ::2], axis=(0, 1)).astype(np.uint8), (size[0], 1))
        whole[top : top + height, left : left + width] = self.image
        return whole


@dataclass(frozen=True)
class Cow:
    x: float
    y: float
    size: float
    standing: bool
    confidence: float
    sure: bool
    presence: float = 1.0
    """The chance that a cow is there."""
    chance_standing: float = nan
    """Given that it is there. Left out, it follows from `standing` and `confidence`."""
    examined: bool = False
    """The second opinion is already in its chances."""

    def __post_init__(self) -> None:
        if isnan(self.chance_standing):
            object.__setattr__(self, "chance_standing", self.confidence if self.standing else 1 - self.confidence)


@dataclass(frozen=True)
class Die:
    x: float
    y: float
    size: float
    value: int
    confidence: float
    sure: bool


@dataclass(frozen=True)
class Stone:
    x: float
    y: float
    size: float


Piece: TypeAlias = Cow | Die | Stone


@dataclass(frozen=True)
class Card:
    """A face-up role card: `number` 1 to 4 of the taught colour set `colour_set`.

    Where colours are not read it has no set. A number from `FIRST_PICTURE` up names a picture, maybe a back.
    """

    x: float
    y: float
    corners: tuple[Point, ...]
    colour_set: int | None
    number: int
    confidence: float
    sure: bool
    number_sure: bool = False
    """The number is certain, even if the colour set is not."""

    @property
    def size(self) -> float:
        """Its longest side."""
        return max(dist(corner, self.corners[index - 1]) for index, corner in enumerate(self.corners))

    def is_in(self, region: Box | None) -> bool:
        return is_in((self.x, self.y), region)


@dataclass(frozen=True)
class Detections:
    cows: tuple[Cow, ...] = ()
    dice: tuple[Die, ...] = ()
    stones: tuple[Stone, ...] = ()
    cards: tuple[Card, ...] = ()
    weak_cows: tuple[Cow, ...] = ()
    """Places that are more likely not a cow, for a caller that knows how many were thrown. None overlaps a piece."""
    truncated: bool = False
    """There were more candidates than the detector keeps, so pieces may have been missed."""
