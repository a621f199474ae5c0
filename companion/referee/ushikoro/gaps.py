"""Fills in the moves that nobody saw, steered by how the table lies afterwards."""

import heapq
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import product
from operator import itemgetter
from typing import NamedTuple

from companion.games.protocol import Move
from companion.games.ushikoro import COW_VALUE, UshikoroState
from companion.referee.events import Showing, Tally
from companion.referee.habits import Deed
from companion.referee.legend import Hints
from companion.referee.posterior import unseen_chances
from companion.referee.stories import Lines, Story

_WIDTH, _WIDTH_OVER_TURNS = 24, 260
"""Stories kept after each guess. Four players can show 256 sets of cards."""
_ALSO_UNSEEN = 0.5
"""That a move was made unseen, if the picture was spoilt or the move before was unseen too: nothing says either way."""
_ACCEPTS = 0.7
"""That an optional exchange is taken. It is worth as much as the stones, and safe from theft."""
_QUICKEST_TURN = 8.0
"""Seconds. With less time than this for each, no whole turn can have been missed."""
_MOST_TURNS = 3
_OFF_THE_PILE, _PLAYED_LATER = 0.25, 0.01
"""These only choose which guesses to keep: a roll that the pile does not bear out, and a card seen in another turn."""
_TAPPED_UNSEEN = 0.05
"""That the camera missed a move which was tapped in. People tap because it did, so more often than otherwise."""
_TAPS_LAG, _LEAST_FOR_LAG = 20.0, 0.02
"""Seconds by which tapping the cards in typically trails play. A much older throw was probably made in fun."""


@dataclass(frozen=True)
class Tap:
    """At `time` the players made the game `length` moves long."""

    time: float
    length: int


@dataclass(frozen=True)
class Givens:
    """`pinned` are the moves that people gave, by position."""

    pinned: Mapping[int, Move] = field(default_factory=dict)
    reads_cards: bool = False
    taps: tuple[Tap, ...] = ()
    hints: Hints | None = None
    """None where the cards were taught."""


@dataclass(frozen=True)
class Gap:
    """The time up to `until`, at which the table lay as `tally` says."""

    until: float
    tally: Tally = field(default_factory=Tally)
    spoilt_until: float = -math.inf
    """When the picture was last spoilt."""
    turns: int = 0
    """How many reveals may be guessed."""
    rolls: bool = True
    shown: Mapping[int, Showing] = field(default_factory=dict)
    """The cards that were seen, by the turn that the die gave them."""
    length: float = math.inf
    """The most moves that a story may have."""


class _Guess(NamedTuple):
    """`promise` only chooses which to keep."""

    story: Story
    move: Move
    weight: float
    promise: float = 1.0
    missed: Deed | None = None


def turns_missed(story: Story, tally: Tally, time: float, spoilt_until: float) -> int:
    """How many whole turns there is reason to look for. That is costly, and mostly there is none."""
    state = story.line.state
    at_most = int(min(_MOST_TURNS, (time - story.seen_at) / _QUICKEST_TURN)) if time > story.seen_at else 0
    if tally.die is not None and tally.die > state.turn:
        return min(at_most, tally.die - state.turn + 1)
    spans = ((tally.ranch, state.ranch), (tally.prairie, state.prairie))
    out_by = sum(max(span[0] - cows, cows - span[1], 0) for span, cows in spans if span)
    lost = tally.die is None and not state.cards and out_by > 1
    return at_most if spoilt_until > story.seen_at else min(at_most, lost)


def filled(stories: Sequence[Story], gap: Gap, givens: Givens, lines: Lines, floor: float) -> Iterator[Story]:
    """The stories as they are, and with one or more unseen moves added."""
    level = [(story, story.line.length) for story in stories]
    while level:
        yield from (story for story, _ in level)
        guesses = [
            (story.weight * guess.weight * guess.promise, guess, began)
            for story, began in level
            for guess in _guesses(story, began, gap, givens, floor)
        ]
        kept = heapq.nlargest(_WIDTH_OVER_TURNS if gap.turns else _WIDTH, guesses, key=itemgetter(0))
        # Those that are kept stand for the rest, or the more ways a gap could have gone, the less likely it would seem.
        share = sum(map(itemgetter(0), kept)) / (sum(map(itemgetter(0), guesses)) or 1)
        level = [
            (guess.story.extended(line, guess.weight / share).weighted(1, *filter(None, [guess.missed])), began)
            for _, guess, began in kept
            if (line := lines.after(guess.story.line, guess.move))
        ]


def _guesses(story: Story, began: int, gap: Gap, givens: Givens, floor: float) -> list[_Guess]:
    line, state = story.line, story.line.state
    if line.length >= gap.length:
        return []
    if pinned := givens.pinned.get(line.length):
        return [_Guess(story, pinned, _tapped_unseen(pinned, line.length, gap.until, givens))]
    if (awaiting := state.awaiting) is None:
        return []
    if awaiting.kind == "steal":
        return [
            _Guess(story, {"type": "steal", "victim": seat}, 1 / len(awaiting.choices)) for seat in awaiting.choices
        ]
    if awaiting.kind == "exchange":
        return [_Guess(story, {"type": "exchange", "accept": yes}, abs(yes - 1 + _ACCEPTS)) for yes in (True, False)]
    guessed = [step.move["type"] for step in line.steps[began:] if step.length - 1 not in givens.pinned]
    deed = Deed(f"{awaiting.kind}.seen", "none")
    excused = gap.spoilt_until > story.seen_at or (bool(gap.turns) and ("reveal" in guessed or "roll" in guessed))
    missed = _ALSO_UNSEEN if excused else story.habits.likelihood(deed)
    if story.weight * missed < floor / (_WIDTH_OVER_TURNS if "reveal" in guessed else 1):
        return []
    if awaiting.kind == "roll":
        chances = unseen_chances(awaiting.cows, story.habits.chance("roll.pose", "standing")) if gap.rolls else []
        tally = story.legend.tally(gap.tally)
        return [
            _Guess(
                story,
                {"type": "roll", "standing": up},
                missed * chance,
                _borne_out(state, up, tally),
                None if excused else deed,
            )
            for up, chance in enumerate(chances)
        ]
    if not givens.reads_cards or guessed.count("reveal") >= gap.turns or state.turn > (gap.tally.die or state.turn) + 1:
        return []
    ahead = (gap.shown.get(state.turn + turns) for turns in range(1, len(state.hands[0]) - 1))
    reveals = _reveals(state.hands, tuple(story.legend.showing(showing).numbers for showing in ahead if showing))
    return [_Guess(story, move, missed / len(reveals), promise, None if excused else deed) for move, promise in reveals]


def _borne_out(state: UshikoroState, standing: int, tally: Tally) -> float:
    assert state.awaiting is not None and state.awaiting.seat is not None
    seat = state.awaiting.seat
    pile = tally.piles[seat] if len(tally.piles) == len(state.stones) else None
    return 1.0 if pile is None or (state.stones[seat] + standing - pile) % COW_VALUE == 0 else _OFF_THE_PILE


@lru_cache(maxsize=256)
def _reveals(hands: tuple[tuple[int, ...], ...], later: tuple[tuple[int | None, ...], ...]) -> list[tuple[Move, float]]:
    """Each with its promise. Nobody plays a card twice before they are all taken back."""
    reveals: list[tuple[Move, float]] = []
    for cards in product(*hands):
        repeats = sum(one == other for shown in later for one, other in zip(cards, shown, strict=False))
        reveals.append(({"type": "reveal", "cards": list(cards)}, _PLAYED_LATER**repeats))
    return reveals


def _tapped_unseen(move: Move, position: int, time: float, givens: Givens) -> float:
    if move["type"] == "reveal" and not givens.reads_cards:
        tapped_at = next((tap.time for tap in givens.taps if tap.length > position), time)
        return max(_LEAST_FOR_LAG, math.exp(min(0, time - tapped_at) / _TAPS_LAG))
    return _TAPPED_UNSEEN if move["type"] in ("roll", "reveal") else 1.0
