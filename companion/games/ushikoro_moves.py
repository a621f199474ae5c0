"""The shapes of Ushikoro's moves."""

from typing import Literal, TypeAlias

from pydantic import Field, StrictBool

from companion.games.moves import MoveModel, MoveModels, Whole

Pieces: TypeAlias = Literal["cows", "stones"]


class Reveal(MoveModel):
    cards: tuple[Whole, ...]


class Roll(MoveModel):
    standing: Whole


class Steal(MoveModel):
    victim: Whole


class Exchange(MoveModel):
    accept: StrictBool


class Adjust(MoveModel):
    """With `more`, another adjustment follows, and play waits for it."""

    what: Pieces
    count: Whole
    source: Whole | Literal["supply", "ranch", "prairie"] = Field(alias="from")
    target: Whole | Literal["supply", "ranch", "prairie"] = Field(alias="to")
    more: Literal[True] | None = None


MOVES: MoveModels = {"reveal": Reveal, "roll": Roll, "steal": Steal, "exchange": Exchange, "adjust": Adjust}
