"""One sitting of a game, as the table, the store and the pages share it. Nothing here changes once made."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import cycle
from typing import Any, Literal, TypeAlias

from companion.games.protocol import Event, Move, State
from companion.games.registry import find_game
from companion.records import Record
from vision.detections import Cow

MadeBy: TypeAlias = Literal["tap", "camera"]
Change: TypeAlias = Literal["start", "resume", "move", "rewrite", "undo", "redo"]

COLOURS = ("red", "blue", "yellow", "green", "purple", "orange", "pink", "teal")


@dataclass(frozen=True)
class Seat:
    """`card_set` is the taught colour set that the player holds. A `forgotten` player's name is a stand-in."""

    name: str
    colour: str = ""
    card_set: int | None = None
    animals: tuple[str, ...] = ()
    forgotten: bool = False


@dataclass(frozen=True)
class Evidence:
    """A roll's photo, cropped to the table, with the verdict on each cow and what the camera first read.

    Positions are in the photo's pixels. `jpeg` is empty once the photo has been deleted.
    """

    jpeg: bytes = field(repr=False)
    width: int
    height: int
    cows: tuple[Cow, ...]
    reading: tuple[Cow, ...] = ()
    notes: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Step:
    """A move, what came of it and the state after it. The opening step's move is empty."""

    move: Move
    events: tuple[Event, ...]
    state: State
    by: MadeBy = "tap"
    evidence: Evidence | None = None
    photo: int | None = None


@dataclass(frozen=True)
class Roll:
    turn: int
    seat: int
    cows: int
    standing: int
    step: Step


@dataclass(frozen=True)
class Snapshot:
    """`redo` holds the undone steps, the next one first. `setup` is whatever the set-up page wants kept."""

    game_id: int
    game: str
    seats: tuple[Seat, ...]
    setup: Mapping[str, Any]
    started: datetime
    opening: Step
    steps: tuple[Step, ...] = ()
    redo: tuple[Step, ...] = ()
    revision: int = 0
    change: Change = "resume"
    before: State | None = None
    """The state that the latest `change` replaced, if it was in this game."""

    @property
    def last_step(self) -> Step:
        return self.steps[-1] if self.steps else self.opening

    @property
    def state(self) -> State:
        return self.last_step.state

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(seat.name for seat in self.seats)

    @property
    def record(self) -> Record:
        rules = self.state.setup
        return Record(self.game, self.names, rules.first, dict(rules.options), tuple(step.move for step in self.steps))

    @property
    def last_roll(self) -> Step | None:
        """The latest step that the camera has a picture of."""
        return next((step for step in reversed(self.steps) if step.evidence), None)

    @property
    def rolls(self) -> tuple[Roll, ...]:
        return tuple(
            Roll(event.turn, event.seat, event.values["cows"], event.values["standing"], step)
            for step in self.steps
            for event in step.events
            if event.kind == "roll" and event.seat is not None
        )


def with_colours(seats: Sequence[Seat]) -> tuple[Seat, ...]:
    """Give each seat that has none of our colours one that is free."""
    free = cycle([colour for colour in COLOURS if all(seat.colour != colour for seat in seats)] or COLOURS)
    return tuple(seat if seat.colour in COLOURS else replace(seat, colour=next(free)) for seat in seats)


def opening_step(game: str, players: int, first: int, options: Mapping[str, object] | None) -> Step:
    """Raises GameError."""
    result = find_game(game).start(players, first, options)
    return Step({}, result.events, result.state)


def next_step(state: State, move: Move, by: MadeBy = "tap", evidence: Evidence | None = None) -> Step:
    """Raises GameError."""
    result = state.apply(move)
    return Step(result.move or move, result.events, result.state, by, evidence)
