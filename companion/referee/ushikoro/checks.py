"""The table against the score: the die, the fields and each seat's stones, as evidence and as notices.

Tables differ in how well these can be counted, and players in how tidily they keep them. So each kind of count is
trusted as far as it has agreed with the score so far.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from companion.games.protocol import Move, Place
from companion.games.ushikoro import UshikoroState
from companion.referee.observations import FIELDS, Tally
from companion.referee.verdicts import Notice
from vision.detections import Point

_Kind: TypeAlias = Literal["die", "field", "stones"]
_Key: TypeAlias = tuple[_Kind, str | int]

_PRESUMED = (2.0, 0.45)
"""Agreements and disagreements that each kind starts with."""
_MOST_TRUST = 0.98
_STAYS, _STRAYS = 0.6, 0.25
"""How often a count that means nothing is the same as before, and how often it is any one other number."""
_SPARE = 0.25
"""That a spare cow has come to stand beside a field. It says nothing about how well fields are counted."""
_TRUST_FOR_A_NOTICE = 0.7


@dataclass(frozen=True)
class _Count:
    seen: int
    expected: int
    reveals: int = 0
    """At how many reveals running it has been out by this much."""

    @property
    def out_by(self) -> int:
        return self.seen - self.expected


@dataclass(frozen=True)
class Checks:
    counts: Mapping[_Key, _Count] = field(default_factory=dict)
    records: Mapping[_Kind, tuple[float, float]] = field(default_factory=dict)

    def after(self, tally: Tally, state: UshikoroState, homes: Sequence[Point | None]) -> tuple["Checks", float]:
        """With the table as it was when `state`'s move was made, and how likely that table is."""
        counts, records, likelihood = dict(self.counts), dict(self.records), 1.0
        at_reveal = state.awaiting is not None and state.awaiting.kind == "reveal"
        for key, count in _compared(tally, state, homes).items():
            last = counts.get(key)
            as_before = last is not None and count.out_by == last.out_by
            # A table that was already out by as much is no new evidence, and nor is one that has been put right.
            agrees = as_before or count.out_by == 0 or (last is None and key[0] == "stones")
            if not agrees and key[0] == "field" and count.out_by == 1:
                likelihood *= _SPARE
            elif not agrees or (last and count.expected != last.expected):
                # Each count is foretold from the record so far, so an early slip costs as much as a late one.
                trust = self._trust(key[0])
                by_chance = (1 - trust) * (_STAYS if last and count.seen == last.seen else _STRAYS)
                likelihood *= trust * agrees + by_chance
                agreed, disagreed = records.get(key[0], _PRESUMED)
                records[key[0]] = (agreed + agrees, disagreed + (not agrees))
            counts[key] = _Count(count.seen, count.expected, (last.reveals if last and as_before else 0) + at_reveal)
        return Checks(counts, records), likelihood

    @property
    def slips(self) -> float:
        """Grows with each count that disagrees."""
        return sum(disagreed - _PRESUMED[1] for _, disagreed in self.records.values())

    def die_is_ahead(self, turn: int) -> bool:
        """By more than before, so a whole turn may have been missed."""
        die = self.counts.get(("die", 0))
        return die is not None and die.expected == turn and die.out_by > 0 and die.reveals == 1

    def notices(self, turn: int) -> tuple[Notice, ...]:
        """For checks made at this turn's reveal. A difference is brought up once; a field's only once it has lasted."""
        notices = []
        die = self.counts.get(("die", 0))
        if die and die.expected == turn and die.out_by and die.reveals == 1 and (die.seen > 1 or turn == 2):
            notices.append(Notice("die", f"die-{turn}", die.seen, die.expected))
        fields = {name: count for name in FIELDS if (count := self.counts.get(("field", name)))}
        # Unless the other field makes up for it, one too many is usually a spare, and one too few may be hidden.
        lasting = {1: None, -1: 3}.get(sum(count.out_by for count in fields.values()), 2)
        for name, count in fields.items():
            if count.out_by and count.reveals == lasting and self._trust("field") >= _TRUST_FOR_A_NOTICE:
                notices.append(Notice("field", f"{name}-{turn}", count.seen, count.expected, name))
        return tuple(notices)

    def _trust(self, kind: _Kind) -> float:
        """The share of counts that mean something. Some of the others agree by chance."""
        agreed, disagreed = self.records.get(kind, _PRESUMED)
        return min(_MOST_TRUST, max(0.0, (agreed / (agreed + disagreed) - _STRAYS) / (1 - _STRAYS)))


def adjustment(notice: Notice, notices: Sequence[Notice], state: UshikoroState) -> tuple[Move | None, list[Notice]]:
    """The move that makes a field's count agree with the table, if there are cows for it, and what it settles."""
    assert notice.field is not None
    surplus = notice.seen - notice.expected
    opposite = next((other for other in notices if other.field and other.seen - other.expected == -surplus), None)
    other: Place = opposite.field if opposite and opposite.field else "supply"
    source, target = (other, notice.field) if surplus > 0 else (notice.field, other)
    count = min(abs(surplus), state.count("cows", source))
    move = {"type": "adjust", "what": "cows", "count": count, "from": source, "to": target}
    return move if count else None, [notice, opposite] if opposite else [notice]


def _compared(tally: Tally, state: UshikoroState, homes: Sequence[Point | None]) -> dict[_Key, _Count]:
    counts: dict[_Key, _Count] = {}
    awaiting = state.awaiting
    if tally.die is not None and awaiting and awaiting.kind == "reveal":
        counts["die", 0] = _Count(tally.die, state.turn)
    for name in FIELDS:
        if (seen := getattr(tally, name)) is not None and not (awaiting and awaiting.field == name):
            counts["field", name] = _Count(seen, getattr(state, name))
    places = [home for home in homes if home]
    if tally.stones is not None and len(places) == len(state.stones):
        owners = [min(range(len(places)), key=lambda seat: math.dist(stone, places[seat])) for stone in tally.stones]
        counts |= {("stones", seat): _Count(owners.count(seat), held) for seat, held in enumerate(state.stones)}
    elif tally.stones is not None:
        counts["stones", "all"] = _Count(len(tally.stones), sum(state.stones))
    return counts
