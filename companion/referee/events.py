"""What the inventory finds has happened, for the search to explain."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from companion.referee.observations import Field
from vision.detections import Card, Cow, Crop

Span: TypeAlias = tuple[int, int]
"""The least and the most that a count can be."""


@dataclass(frozen=True)
class Tally:
    """The die's face, the cows of each field and the stones of each seat. None for what is hidden or out of view.

    Where the seats' places are unknown, `piles` has one count, of the stones that all of them hold.
    """

    die: int | None = None
    ranch: Span | None = None
    prairie: Span | None = None
    piles: tuple[int | None, ...] = ()
    heap: int | None = None
    """The spare stones."""


@dataclass(frozen=True)
class SeenCow:
    """`cow.presence` is the chance that it is a cow and belongs with the others."""

    id: int
    cow: Cow
    toppled: bool = False
    verdict: bool | None = None
    """Whether the players say that it stands."""
    crop: Crop | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Herd:
    """Cows that came to rest together, and what had vanished just before."""

    id: int
    time: float
    cows: tuple[SeenCow, ...]
    motion: Literal["tumbled", "stirred", "none"] = "tumbled"
    on: Field | None = None
    """The field that most of it lies on."""
    marked: bool | None = None
    """Whether it lies in the profile's rolling area, if there is one."""
    origin: Field | Literal["elsewhere"] | None = None
    """Whose cows had vanished. None if none had."""
    lifted_from: int | None = None
    """The herd that those had come with, if most of them lay away from where these now do."""
    left_behind: Mapping[Field, int] = field(default_factory=dict)
    """How many lay on each field all the while. Empty where the fields' places are not known."""
    beside: int | None = None
    """The herd that still lay there when this one came."""
    clarity: float = 1.0
    tally: Tally = Tally()
    lying: bool = True

    @property
    def likely(self) -> tuple[SeenCow, ...]:
        return tuple(seen for seen in self.cows if seen.cow.presence > 0.5)

    @property
    def tumbled(self) -> bool:
        return self.motion == "tumbled"

    @property
    def may_be_thrown(self) -> bool:
        """Whatever the game awaits. A whole herd that comes back to its field from elsewhere is only being put back."""
        return self.tumbled or (self.is_whole and (self.on is None or self.lifted_from is None))

    @property
    def is_whole(self) -> bool:
        """Whether all of a field's herd had vanished."""
        return self.origin in ("ranch", "prairie") and not self.left_behind.get(self.origin)


@dataclass(frozen=True)
class SeatCard:
    """One seat's card, and whether it can be acted on."""

    card: Card
    certain: bool
    crop: Crop | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Showing:
    """Cards that came to lie face up together, by seat. "old" ones had been face up already, or are a fan.

    Untaught cards are by place and by picture, until a `Legend` reads them.
    """

    id: int
    time: float
    seats: tuple[SeatCard | None, ...]
    cue: Literal["turned", "bare", "old"] = "turned"
    latest: float = 0.0
    """When the last of them came."""
    tally: Tally = Tally()
    cleared: float = field(default=float("inf"), compare=False)
    """When most of them had gone."""

    @property
    def guesses(self) -> tuple[int | None, ...]:
        return tuple(one.card.number if one else None for one in self.seats)

    @property
    def numbers(self) -> tuple[int | None, ...]:
        """Those that are certain."""
        return tuple(one.card.number if one and one.certain else None for one in self.seats)

    @property
    def complete(self) -> bool:
        return None not in self.seats


Happening: TypeAlias = Herd | Showing
