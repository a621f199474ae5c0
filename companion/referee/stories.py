"""A story is one way to explain all that was seen: a line of play, and which event each move came from."""

import math
from typing import NamedTuple

from companion.games.errors import GameError
from companion.games.protocol import Move
from companion.games.ushikoro import UshikoroState
from companion.referee.events import Happening, Herd, Showing, Tally
from companion.referee.habits import Deed, Habits
from companion.referee.legend import Legend
from companion.referee.ushikoro.gauges import Check, Gauges


class Line:
    """A sequence of legal moves."""

    def __init__(self, state: UshikoroState, move: Move | None = None, before: "Line | None" = None) -> None:
        self.state, self.move, self.before = state, move or {}, before
        self.length: int = before.length + 1 if before else 0

    @property
    def steps(self) -> tuple["Line", ...]:
        """The line after each of its moves."""
        steps, line = [], self
        while line.before:
            steps.append(line)
            line = line.before
        return tuple(reversed(steps))

    @property
    def last_roll(self) -> int:
        """The size of the roll just made, or 0."""
        awaiting = self.before.state.awaiting if self.before and self.move["type"] == "roll" else None
        return awaiting.cows if awaiting else 0


class Lines:
    """Makes each line once, so that equal sequences from one start are the same object."""

    def __init__(self) -> None:
        self._made: dict[tuple[Line, str], Line | None] = {}

    def after(self, line: Line, move: Move) -> Line | None:
        """None if the move is illegal."""
        if (key := (line, repr(sorted(move.items())))) not in self._made:
            try:
                self._made[key] = Line(line.state.apply(move).state, move, line)
            except GameError:
                self._made[key] = None
        return self._made[key]


class Dropped(NamedTuple):
    """A line that was given up for want of room, and its share of the belief at the time."""

    steps: tuple[Line, ...]
    sources: tuple[Happening | None, ...]
    share: float

    def differs(self, position: int, move: Move, source: Happening | None) -> bool:
        """In how it reads the same event. One that takes another event has kin in the beam, which speak for it."""
        own = self.sources[position] if position < len(self.steps) else None
        same_event = position < len(self.steps) and (own and own.id) == (source and source.id)
        return same_event and self.steps[position].move != move


class Story(NamedTuple):
    line: Line
    sources: tuple[Happening | None, ...]
    """For each move. One without was tapped, or is a guess."""
    weight: float = 1.0
    habits: Habits = Habits()
    gauges: Gauges = Gauges()
    legend: Legend = Legend()
    seen_at: float = -math.inf
    """When its latest move was seen or tapped."""
    joined: frozenset[int] = frozenset()
    """Herds still to come that are already part of a roll."""
    passed_over: float = math.inf
    """When a herd that could have been the awaited roll was first taken for something else."""

    def weighted(self, factor: float, *deeds: Deed) -> "Story":
        return self._replace(weight=self.weight * factor, habits=self.habits.having(*deeds) if deeds else self.habits)

    def extended(self, line: Line, factor: float, source: Happening | None = None) -> "Story":
        return self._replace(
            line=line,
            sources=(*self.sources, source),
            weight=self.weight * factor,
            seen_at=source.time if source else self.seen_at,
            passed_over=math.inf,
        )

    def check(self, seen: Tally) -> Check:
        """Of the table against its score."""
        return self.gauges.check(self.legend.tally(seen), self.line.state, self.line.length, self.habits)

    @property
    def last_cards(self) -> Showing | None:
        return next((source for source in reversed(self.sources) if isinstance(source, Showing)), None)

    @property
    def rolled(self) -> dict[int | None, Herd]:
        """The herds of the latest rolls, whose cows may still lie where they fell."""
        return {source.id: source for source in self.sources[-5:] if isinstance(source, Herd)}
