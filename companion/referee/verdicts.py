"""What the referee has to say to the players: a question, and notices."""

from dataclasses import dataclass, field
from typing import ClassVar, Literal, TypeAlias

from companion.evidence import Evidence
from companion.referee.events import Herd, SeatCard, Showing
from companion.referee.observations import Field


@dataclass(frozen=True)
class RollQuestion:
    """About a roll that has not been entered. Play goes on if nobody answers."""

    kind: ClassVar[str] = "roll"

    id: int
    reason: Literal["unsure", "count", "doubt", "missed"]
    seen: int
    expected: int
    standing: int
    photo: Evidence | None = None
    herd: Herd | None = field(default=None, compare=False)


@dataclass(frozen=True)
class CardQuestion:
    """By seat: `cards` has None where the players must say, and `guesses` the camera's best idea."""

    kind: ClassVar[str] = "cards"

    id: int
    cards: tuple[int | None, ...]
    guesses: tuple[int | None, ...]
    photo: Evidence | None = None
    showing: Showing | None = field(default=None, compare=False)


Question: TypeAlias = RollQuestion | CardQuestion


@dataclass(frozen=True)
class PictureQuestion:
    """Which role an untaught card is, or whose. It may stay open for the whole game, beside any other question."""

    asks: Literal["role", "seat"]
    card: SeatCard = field(compare=False)
    said: int | None = None
    id: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "id", f"role-{self.card.card.number}" if self.asks == "role" else "seat")


@dataclass(frozen=True)
class Notice:
    """Something worth knowing that does not hold the game up. `seat` is the player whom it concerns.

    "ahead" is a throw made before any cards were seen, and "spent" a card shown that the score has as set aside.
    """

    kind: Literal["die", "field", "stones", "ahead", "spent", "realigned"]
    id: str
    seen: int = 0
    expected: int = 0
    field: Field | None = None
    photo: Evidence | None = None
    herd: Herd | None = None
    seat: int | None = None
