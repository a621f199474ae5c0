"""What the referee is told. Times are seconds, and places are in the pixels of the view.

An observation is told again, under the same `id`, whenever more is known about it.
"""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from vision.detections import Card, Cow, Crop, Point

Field: TypeAlias = Literal["ranch", "prairie"]
FIELDS: tuple[Field, ...] = ("ranch", "prairie")


@dataclass(frozen=True)
class Tally:
    """The die's face, the cows on each field and the stones. None for what is hidden or out of view."""

    die: int | None = None
    ranch: int | None = None
    prairie: int | None = None
    stones: tuple[Point, ...] | None = None


@dataclass(frozen=True)
class SeenCow:
    """One track's views, fused. `cow.presence` is the chance that it is a cow and belongs with the others."""

    id: int
    cow: Cow
    on_field: bool = False
    toppled: bool = False
    verdict: bool | None = None
    """Whether the players say that it stands."""
    crop: Crop | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Herd:
    """Cows that came to rest together. With none, the observation is withdrawn."""

    id: int
    time: float
    cows: tuple[SeenCow, ...]
    tumbled: bool = True
    lying: bool = True
    marked: bool | None = None
    """Whether it lies in the profile's rolling area, if there is one."""
    beside: int | None = None
    """The herd that still lay there when this one came."""
    tally: Tally = Tally()

    @property
    def likely(self) -> tuple[SeenCow, ...]:
        return tuple(seen for seen in self.cows if seen.cow.presence > 0.5)

    @property
    def on_field(self) -> bool:
        return 2 * sum(seen.on_field for seen in self.likely) > len(self.likely)


@dataclass(frozen=True)
class Showing:
    """Cards that lay face up together. `turned` counts those that came where a back had lain."""

    id: int
    time: float
    cards: tuple[Card, ...]
    turned: int = 0
    lying: bool = True
    latest: float = 0.0
    """When the last of them came."""
    tally: Tally = Tally()
    crops: tuple[Crop, ...] = field(default=(), compare=False)


@dataclass(frozen=True)
class Return:
    """A field was emptied and filled again, and no herd was seen between."""

    id: int
    time: float
    field: Field


@dataclass(frozen=True)
class Lull:
    """The table has been left alone for a while."""

    id: int
    time: float
    tally: Tally


Observation: TypeAlias = Herd | Showing | Return | Lull
