"""The table against the score: the die, the fields and each seat's stones, as evidence for a story.

Tables differ in how well these can be counted, and players in how tidily they keep them, so how often each agrees is a
habit. A count that is out by as much as before is one slip, not a new one each time.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from companion.games.ushikoro import STONES, UshikoroState
from companion.referee.events import Span, Tally
from companion.referee.habits import Deed, Habits
from companion.referee.observations import FIELDS, Field

Gauge: TypeAlias = tuple[Literal["die", "field", "pile"], Field | int | None]
"""What is counted: the die, a field by its name, or a seat's pile; with no seat, all the piles together."""
DIE: Gauge = ("die", None)

_WAYS_TO_BE_FAR = 4
"""Among how many counts the outcomes that name no single one are shared."""


@dataclass(frozen=True)
class Count:
    seen: int
    expected: int
    since: int = 0
    """The position of the move at which it was first out by this much."""

    @property
    def out_by(self) -> int:
        return self.seen - self.expected


@dataclass(frozen=True)
class Check:
    """One look at the table. The die is kept apart, since it also says whether a turn has begun at all."""

    gauges: "Gauges"
    deeds: tuple[Deed, ...]
    pieces: float
    die: float | None


@dataclass(frozen=True)
class Gauges:
    counts: Mapping[Gauge, Count] = field(default_factory=dict)

    def check(self, tally: Tally, state: UshikoroState, position: int, habits: Habits) -> Check:
        """Against the table as it was when the move that `state` awaits was made."""
        counts, deeds, pieces, die = dict(self.counts), [], 1.0, None
        for gauge, (least, most), expected in _compared(tally, state):
            last = counts.get(gauge)
            count = Count(min(max(expected, least), most), expected, position)
            if last and count.out_by == last.out_by:
                count = Count(count.seen, expected, last.since)
            counts[gauge] = count
            if last and (last.seen, last.expected) == (count.seen, expected) and (gauge != DIE or state.cards):
                continue
            if last and isinstance(gauge[1], int) and last.seen == count.seen == 0 < min(last.expected, expected):
                continue
            deeds.append(deed := _deed(gauge, count, last))
            likelihood = habits.likelihood(deed) / (_WAYS_TO_BE_FAR if deed.outcome in ("far", "other") else 1)
            pieces, die = (pieces, likelihood) if gauge == DIE else (pieces * likelihood, die)
        return Check(Gauges(counts), tuple(deeds), pieces, die)


def _deed(gauge: Gauge, count: Count, last: Count | None) -> Deed:
    kind, owner = gauge
    seat = owner if isinstance(owner, int) else None
    if seat is not None and count.seen == 0 < count.expected:  # Hidden or pocketed, however many there are.
        return Deed("pile.out of step" if last and last.out_by else "pile.in step", "empty", seat)
    if last is None or not last.out_by:
        return Deed(f"{kind}.in step", {0: "right", -1: "short", 1: "over"}.get(count.out_by, "far"), seat)
    return Deed(f"{kind}.out of step", {0: "mended", last.out_by: "stays"}.get(count.out_by, "other"), seat)


def _compared(tally: Tally, state: UshikoroState) -> Iterator[tuple[Gauge, Span, int]]:
    if tally.die is not None and not state.finished:
        yield DIE, (tally.die, tally.die), state.turn
    for name, span in zip(FIELDS, (tally.ranch, tally.prairie), strict=True):
        if span and not (state.awaiting and state.awaiting.field == name):
            yield ("field", name), span, getattr(state, name)
    if len(tally.piles) != len(state.stones):
        yield from ((("pile", None), (seen, seen), sum(state.stones)) for seen in tally.piles if seen is not None)
        return
    # The box is closed: stones that are in neither the heap nor a pile are hidden, and may be anybody's.
    hidden = 0 if tally.heap is None else max(0, STONES - tally.heap - sum(filter(None, tally.piles)))
    for seat, seen in enumerate(tally.piles):
        if seen is not None and seen <= STONES:
            yield ("pile", seat), (seen, seen + hidden), state.stones[seat]
    if tally.heap is not None and (hidden or None in tally.piles):
        yield ("pile", None), (STONES - tally.heap,) * 2, sum(state.stones)
