"""How well a herd serves as a roll, and how easily it is explained as something else."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from companion.games.protocol import Move
from companion.games.ushikoro import UshikoroState
from companion.referee.observations import FIELDS, Herd, Tally
from companion.referee.posterior import standing_weights
from vision.detections import Cow

_THROWN, _THROWN_ON_A_FIELD = 0.99, 0.2
"""The chance that a herd which tumbled was thrown. Players also toss a herd back onto its field."""
_UNTUMBLED_ODDS = 0.15
"""That a herd was thrown although it was not seen to tumble: a hand can hide that, and a slow camera miss it."""
_SOME_FELL, _EACH_STANDS, _IN_THE_AREA = 3.0, 0.5, 6.0
"""What multiplies those odds. Cows that are set down mostly stand."""
_SET_DOWN = 0.5
_IDLE, _AGAIN, _SPOILT = 0.005, 0.012, 0.7
"""That a throw does not count: it was made in fun, it repeats the last roll, or it was short and is made again."""
_OTHER_FIELD = 0.02
_THROWN_IN, _UNCOVERED = 0.9, 0.6
"""That a cow which comes to lie beside a herd belongs to it."""


def as_roll(herd: Herd, state: UshikoroState) -> list[tuple[Move, float]]:
    """Each roll that it may be, with its weight."""
    awaiting = state.awaiting
    if awaiting is None or awaiting.kind != "roll":
        return []
    weight = chance_thrown(herd) * (_OTHER_FIELD if _came_from_elsewhere(herd.tally, state) else 1)
    return [({"type": "roll", "standing": up}, weight * fit) for up, fit in enumerate(_fits(herd, awaiting.cows))]


def as_no_roll(herd: Herd, state: UshikoroState, last_roll: int) -> float:
    """`last_roll` is the size of the roll just made, or 0."""
    thrown, awaited = chance_thrown(herd), state.awaiting.cows if state.awaiting else 0
    again = _AGAIN * sum(_fits(herd, last_roll)) if last_roll else 0
    spoilt = _SPOILT * sum(_fits(herd, awaited)) if awaited and len(herd.likely) != awaited else 0
    nothing = 1.0
    for seen in herd.cows:
        nothing *= 1 - seen.cow.presence
    return (1 - thrown) * _SET_DOWN + thrown * (_IDLE + again + spoilt + nothing)


def chance_thrown(herd: Herd) -> float:
    if herd.tumbled:
        return _THROWN_ON_A_FIELD if herd.on_field else _THROWN
    standing = [seen.cow.standing for seen in herd.likely]
    odds = _UNTUMBLED_ODDS * (_EACH_STANDS ** len(standing) if all(standing) else _SOME_FELL)
    if herd.marked is not None:
        odds *= _IN_THE_AREA if herd.marked else 1 / _IN_THE_AREA
    return odds / (1 + odds)


def completions(herd: Herd, later: Sequence[Herd]) -> Iterator[tuple[Herd, frozenset[int]]]:
    """The herd alone, then with each that came to lie beside it, and the ids of those."""
    joined: frozenset[int] = frozenset()
    yield herd, joined
    for part in later:
        if part.beside == herd.id or part.beside in joined:
            share = _THROWN_IN if part.tumbled else _UNCOVERED
            cows = (replace(seen, cow=replace(seen.cow, presence=share * seen.cow.presence)) for seen in part.cows)
            herd, joined = replace(herd, cows=(*herd.cows, *cows)), joined | {part.id}
            yield herd, joined


def _fits(herd: Herd, thrown: int) -> list[float]:
    return _weights(tuple(seen.cow for seen in herd.cows), thrown)


@lru_cache(maxsize=256)
def _weights(cows: tuple[Cow, ...], thrown: int) -> list[float]:
    return standing_weights(cows, thrown)


def _came_from_elsewhere(tally: Tally, state: UshikoroState) -> bool:
    """The field that should have been emptied is full, and the other, which should not, is empty."""
    assert state.awaiting is not None
    own, other = FIELDS if state.awaiting.field == FIELDS[0] else FIELDS[::-1]
    left = getattr(tally, own)
    return bool(left and 2 * left > state.awaiting.cows and getattr(tally, other) == 0 and getattr(state, other))
