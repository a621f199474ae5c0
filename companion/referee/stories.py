"""A story is one way to explain all that was seen: a line of play, and which observation each move came from."""

import math
from dataclasses import dataclass, replace
from typing import TypeAlias

from companion.games.errors import GameError
from companion.games.protocol import Move
from companion.games.ushikoro import UshikoroState
from companion.referee.observations import Herd
from companion.referee.ushikoro.checks import Checks
from companion.referee.ushikoro.reveals import Seated

Source: TypeAlias = Herd | Seated | None


class Line:
    """A sequence of legal moves. Equal sequences from one start are the same object."""

    def __init__(self, state: UshikoroState, move: Move | None = None, before: "Line | None" = None) -> None:
        self.state, self.move, self.before = state, move or {}, before
        self.steps: tuple[Line, ...] = (*before.steps, self) if before else ()
        """The line after each of its moves."""
        self.length = len(self.steps)
        self._after: dict[str, Line | None] = {}

    def after(self, move: Move) -> "Line | None":
        """None if the move is illegal."""
        key = repr(sorted(move.items()))
        if key not in self._after:
            try:
                self._after[key] = Line(self.state.apply(move).state, move, self)
            except GameError:
                self._after[key] = None
        return self._after[key]

    @property
    def last_roll(self) -> int:
        """The size of the roll just made, or 0."""
        awaiting = self.before.state.awaiting if self.before and self.move["type"] == "roll" else None
        return awaiting.cows if awaiting else 0

    @property
    def last_reveal(self) -> tuple[int, ...]:
        if "cards" in self.move:
            return tuple(self.move["cards"])
        return self.before.last_reveal if self.before else ()


@dataclass(frozen=True)
class Told:
    """Where a move came from, and the checks as they then stood. Without a source it was tapped, or is a guess."""

    source: Source = None
    checks: Checks | None = None


@dataclass(frozen=True)
class Story:
    line: Line
    told: tuple[Told, ...]
    weight: float = 1.0
    checks: Checks = Checks()  # noqa: RUF009
    joined: frozenset[int] = frozenset()
    """Herds still to come that are already part of a roll."""
    passed_over: float = math.inf
    """When a herd that could have been the awaited roll was first taken for something else."""

    def weighted(self, factor: float) -> "Story":
        return replace(self, weight=self.weight * factor)

    def extended(
        self, move: Move, factor: float, source: Source = None, checks: Checks | None = None
    ) -> "Story | None":
        if (line := self.line.after(move)) is None:
            return None
        told = (*self.told, Told(source, checks))
        return Story(line, told, self.weight * factor, checks or self.checks, self.joined)

    @property
    def turns_cards(self) -> bool:
        """Whether the last reveal that was seen was turned over. Some tables just slap their cards down."""
        return next((told.source.turned for told in reversed(self.told) if isinstance(told.source, Seated)), True)
