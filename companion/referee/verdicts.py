"""What the referee answers with: a move, a question or a notice."""

from dataclasses import dataclass, replace
from typing import ClassVar, Literal, TypeAlias

from companion.games.protocol import Move
from companion.referee.looks import Photo
from vision.detections import Cow

Doubt: TypeAlias = Literal["unsure", "hand", "count", "doubt", "missed"]
Field: TypeAlias = Literal["ranch", "prairie"]


@dataclass(frozen=True)
class MarkedPhoto:
    """`cows` is the verdict and `reading` what the camera first said, both in the photo's own pixels."""

    photo: Photo
    cows: tuple[Cow, ...]
    reading: tuple[Cow, ...]

    @classmethod
    def of(cls, photo: Photo | None, cows: tuple[Cow, ...], reading: tuple[Cow, ...]) -> "MarkedPhoto | None":
        if photo is None:
            return None
        left, top = photo.origin
        verdict, first = (tuple(replace(c, x=c.x - left, y=c.y - top) for c in some) for some in (cows, reading))
        return cls(photo, verdict, first)

    @property
    def width(self) -> int:
        return self.photo.width

    @property
    def height(self) -> int:
        return self.photo.height


@dataclass(frozen=True)
class Play:
    """A move to make. With `rewrite`, it replaces the last one."""

    move: Move
    photo: MarkedPhoto | None = None
    rewrite: bool = False


@dataclass(frozen=True)
class RollQuestion:
    kind: ClassVar[str] = "roll"

    id: int
    reason: Doubt
    seen: int
    expected: int
    standing: int
    photo: MarkedPhoto | None = None


@dataclass(frozen=True)
class CardQuestion:
    """By seat: `cards` has None where the players must say, and `guesses` the camera's best idea."""

    kind: ClassVar[str] = "cards"

    id: int
    cards: tuple[int | None, ...]
    guesses: tuple[int | None, ...]


Question: TypeAlias = RollQuestion | CardQuestion


@dataclass(frozen=True)
class Notice:
    """Something worth knowing that does not hold the game up."""

    kind: Literal["die", "field", "toppled", "clear_area", "realigned"]
    id: str
    seen: int = 0
    expected: int = 0
    field: Field | None = None


def flipped(cows: tuple[Cow, ...], index: int) -> tuple[Cow, ...]:
    """The players' verdict beats the camera's, so a flipped cow is sure."""
    return tuple(
        replace(cow, standing=not cow.standing, sure=True) if number == index else cow
        for number, cow in enumerate(cows)
    )


def count_standing(cows: tuple[Cow, ...]) -> int:
    return sum(cow.standing for cow in cows)
