"""Finds the likeliest stories of a game: a beam search through the observations, in the order that they happened.

Each observation either is the awaited move or is something else. Moves that nobody saw are filled in where an
observation fits a later one. The weights of the stories that remain are the referee's beliefs.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import TypeAlias

from companion.games.protocol import Move
from companion.referee.observations import Herd, Showing, Tally
from companion.referee.posterior import unseen_chances
from companion.referee.stories import Line, Source, Story
from companion.referee.ushikoro.reveals import Seated, as_no_reveal, as_reveal
from companion.referee.ushikoro.rolls import as_no_roll, as_roll, completions
from vision.detections import Point

_WIDTH, _WIDTH_IN_A_GAP = 64, 24
_NEGLIGIBLE = 3e-4
"""Against the best story."""
_UNSEEN, _ALSO_UNSEEN = 0.01, 0.5
"""That a move was made out of sight, and that the next one then was too."""
_TAPPED_UNSEEN, _OVERRULED = 0.05, 0.05
"""That the camera missed a move which was tapped in, and that it saw the move but misread it."""
_TAPS_LAG, _LEAST_FOR_LAG = 20.0, 0.02
"""Seconds by which tapping the cards in typically trails play. A much older throw was probably made in fun."""
_ACCEPTS = 0.7


@dataclass(frozen=True)
class Tap:
    """At `time` the players made the game `length` moves long."""

    time: float
    length: int


@dataclass(frozen=True)
class Givens:
    """`pinned` are the moves that people gave, by position. `sets` are the seats' colours, if cards are read."""

    pinned: Mapping[int, Move] = field(default_factory=dict)
    sets: tuple[int | None, ...] = ()
    taps: tuple[Tap, ...] = ()


@dataclass(frozen=True)
class _Arrival:
    """A herd, in each of the ways that later ones may complete it."""

    ways: tuple[tuple[Herd, frozenset[int]], ...]


_Event: TypeAlias = _Arrival | Showing | Tap
_Options: TypeAlias = Callable[[Story], Iterator[tuple[Source, frozenset[int], list[tuple[Move, float]]]]]


@dataclass(frozen=True)
class Beam:
    """`homes` are where each seat lays its card."""

    stories: tuple[Story, ...]
    homes: tuple[Point | None, ...]
    homes_are_sure: bool = False


class Search:
    """Remembers its work, so that a change to the latest observation costs one step."""

    def __init__(self, start: Story, givens: Givens) -> None:
        self.givens = givens
        self._start = Beam((start,), (None,) * start.line.state.setup.players)
        self._done: list[tuple[_Event, Beam]] = []

    def through(self, observations: Sequence[Herd | Showing]) -> Beam:
        """`observations` are in order of time. No story is left if the taps contradict them all."""
        beam = self._start
        events = _events(observations, self.givens.taps)
        for index, event in enumerate(events):
            if index >= len(self._done) or self._done[index][0] != event:
                self._done[index:] = [(event, self._step(beam, event))]
            beam = self._done[index][1]
        return beam

    def _step(self, beam: Beam, event: _Event) -> Beam:
        if not beam.stories:
            return beam
        if isinstance(event, Tap):
            stories = self._tapped(beam.stories, event)
        elif isinstance(event, Showing):
            seated = Seated.of(event, self.givens.sets, beam.homes)
            beam = _with_homes(beam, seated)
            stories = self._shown(beam, seated)
        else:
            stories = self._landed(beam, event)
        return replace(beam, stories=_pruned(stories))

    def _tapped(self, stories: Sequence[Story], tap: Tap) -> list[Story]:
        ahead = [story for story in stories if story.line.length >= tap.length]
        behind = [story for story in stories if story.line.length < tap.length]
        filled = self._gaps_filled(behind, tap.time, 0, False, tap.length)
        return ahead + [story for story in filled if story.line.length == tap.length]

    def _shown(self, beam: Beam, seated: Seated) -> list[Story]:
        def options(story: Story) -> Iterator[tuple[Source, frozenset[int], list[tuple[Move, float]]]]:
            yield seated, frozenset(), as_reveal(seated, story.line.state, story.turns_cards)

        passing = [story.weighted(as_no_reveal(seated, story.line.last_reveal)) for story in beam.stories]
        showing = seated.showing
        return passing + self._taking(beam, options, showing.time, showing.tally, _floor(passing), False)

    def _landed(self, beam: Beam, arrival: _Arrival) -> list[Story]:
        herd = arrival.ways[0][0]

        def options(story: Story) -> Iterator[tuple[Source, frozenset[int], list[tuple[Move, float]]]]:
            return ((whole, joined, as_roll(whole, story.line.state)) for whole, joined in arrival.ways)

        had_it = [replace(story, joined=story.joined - {herd.id}) for story in beam.stories if herd.id in story.joined]
        others = tuple(story for story in beam.stories if herd.id not in story.joined)
        passing = [_passing(story, herd) for story in others]
        guess_cards = bool(self.givens.sets) and herd.tumbled and not herd.on_field
        floor = _floor(had_it + passing)
        return (
            had_it
            + passing
            + self._taking(replace(beam, stories=others), options, herd.time, herd.tally, floor, guess_cards)
        )

    def _taking(
        self, beam: Beam, options: _Options, time: float, tally: Tally, floor: float, guess_cards: bool
    ) -> list[Story]:
        """The stories in which the observation is a move."""
        takers: list[tuple[Story, float]] = []
        for story in self._gaps_filled(beam.stories, time, floor, guess_cards):
            for source, joined, moves in options(story):
                moves = self._allowed(story.line, moves)
                if not (moves := [(move, weight) for move, weight in moves if story.weight * weight > floor]):
                    continue
                checks, likelihood = story.checks.after(tally, story.line.state, beam.homes)
                for move, weight in moves:
                    if taker := story.extended(move, weight, source, checks):
                        takers.append((replace(taker, joined=taker.joined | joined), likelihood))
        # The tally would look the same if this were no move, so it only chooses among the stories in which it is one.
        total = sum(story.weight for story, _ in takers)
        usual = sum(story.weight * likelihood for story, likelihood in takers) / total if takers else 1
        return [story.weighted(likelihood / usual) for story, likelihood in takers]

    def _allowed(self, line: Line, moves: list[tuple[Move, float]]) -> list[tuple[Move, float]]:
        if (pinned := self.givens.pinned.get(line.length)) is None or not moves:
            return moves
        if pinned["type"] != moves[0][0]["type"]:
            return []
        return [(pinned, sum(weight * (1 if move == pinned else _OVERRULED) for move, weight in moves))]

    def _gaps_filled(
        self, stories: Sequence[Story], time: float, floor: float, guess_cards: bool, length: float = math.inf
    ) -> Iterator[Story]:
        """The stories as they are, and with one or more unseen moves added, up to `length`."""
        level = [(story, False) for story in stories]
        width = _WIDTH
        while level:
            yield from (story for story, _ in level)
            level = [
                (longer, in_gap or missed)
                for story, in_gap in sorted(level, key=lambda pair: -pair[0].weight)[:width]
                if story.line.length < length
                for move, weight, missed in self._unseen(story.line, time, in_gap, guess_cards)
                if story.weight * weight > floor and (longer := story.extended(move, weight))
            ]
            width = _WIDTH_IN_A_GAP

    def _unseen(self, line: Line, time: float, in_gap: bool, guess_cards: bool) -> list[tuple[Move, float, bool]]:
        """Each move with its weight, and whether the camera should have seen it."""
        awaiting, missed = line.state.awaiting, _ALSO_UNSEEN if in_gap else _UNSEEN
        if pinned := self.givens.pinned.get(line.length):
            return [(pinned, self._tapped_unseen(pinned, line.length, time), False)]
        if awaiting is None:
            return []
        if awaiting.kind == "steal":
            return [({"type": "steal", "victim": seat}, 1 / len(awaiting.choices), False) for seat in awaiting.choices]
        if awaiting.kind == "exchange":
            return [
                ({"type": "exchange", "accept": yes}, _ACCEPTS if yes else 1 - _ACCEPTS, False) for yes in (True, False)
            ]
        if awaiting.kind == "roll":
            chances = enumerate(unseen_chances(awaiting.cows))
            return [({"type": "roll", "standing": up}, missed * chance, True) for up, chance in chances]
        reveals = list(product(*awaiting.choices)) if guess_cards and not in_gap else []
        return [({"type": "reveal", "cards": list(cards)}, missed / len(reveals), True) for cards in reveals]

    def _tapped_unseen(self, move: Move, position: int, time: float) -> float:
        if move["type"] == "reveal" and not self.givens.sets:
            tapped_at = next((tap.time for tap in self.givens.taps if tap.length > position), time)
            return max(_LEAST_FOR_LAG, math.exp(min(0, time - tapped_at) / _TAPS_LAG))
        return _TAPPED_UNSEEN if move["type"] in ("roll", "reveal") else 1.0


def _events(observations: Sequence[Herd | Showing], taps: Sequence[Tap]) -> list[_Event]:
    parts = [one for one in observations if isinstance(one, Herd) and one.beside is not None]
    timed: list[tuple[float, _Event]] = [(tap.time, tap) for tap in taps]
    for one in observations:
        timed.append((one.time, _Arrival(tuple(completions(one, parts))) if isinstance(one, Herd) else one))
    return [event for _, event in sorted(timed, key=lambda pair: pair[0])]


def _passing(story: Story, herd: Herd) -> Story:
    line = story.line
    could_be = line.state.awaiting is not None and line.state.awaiting.kind == "roll"
    since = min(story.passed_over, herd.time) if could_be else story.passed_over
    return replace(story.weighted(as_no_roll(herd, line.state, line.last_roll)), passed_over=since)


def _with_homes(beam: Beam, seated: Seated) -> Beam:
    """They are fixed by the first true reveal, or a stone halfway between two seats would keep changing hands."""
    if beam.homes_are_sure or None in seated.numbers:
        return beam
    return Beam(beam.stories, tuple((one.card.x, one.card.y) if one else None for one in seated.seats), seated.turned)


def _floor(stories: Sequence[Story]) -> float:
    return _NEGLIGIBLE * max((story.weight for story in stories), default=0)


def _pruned(stories: Sequence[Story]) -> tuple[Story, ...]:
    """The likeliest first, with a weight of 1. Stories with the same moves are pooled under the likeliest of them."""
    pooled: dict[tuple[Line, frozenset[int]], Story] = {}
    for story in sorted(stories, key=lambda story: -story.weight):
        known = pooled.get(key := (story.line, story.joined))
        pooled[key] = replace(known, weight=known.weight + story.weight) if known else story
    ranked = sorted(pooled.values(), key=lambda story: -story.weight)[:_WIDTH]
    return tuple(story.weighted(1 / ranked[0].weight) for story in ranked if story.weight > _floor(ranked[:1]))
