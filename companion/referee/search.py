"""Finds the likeliest stories of a game: a beam search through the events, in the order that they happened.

Each event either is the awaited move or is something else. Moves that nobody saw are filled in where an event fits a
later one. The weights of the stories that remain are the referee's beliefs.
"""

import heapq
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

from companion.games.protocol import Move
from companion.games.ushikoro import TURNS
from companion.referee.events import Happening, Herd, Showing, Tally
from companion.referee.legend import Legend
from companion.referee.stories import Dropped, Line, Lines, Story
from companion.referee.ushikoro.gaps import Gap, Givens, Tap, filled, turns_missed
from companion.referee.ushikoro.gauges import Check
from companion.referee.ushikoro.reveals import as_no_reveal, as_reveal, as_tapped, reveal_deeds
from companion.referee.ushikoro.rolls import as_no_roll, as_roll, completions, is_complete, roll_deeds

_WIDTH, _MOST_TAKINGS = 64, 200
_EARLY_TURNS = 2
_NEGLIGIBLE = 1e-4
"""Against the best story."""
_OVERRULED = 0.05
"""That the camera saw a move which was tapped in, but misread it. As for one that it missed."""
_IN_PARTS = 0.3
"""For each part of a roll that came later than the rest. Without it, any cow set down nearby would join for free."""
_DIE_BY_CHANCE = 0.4
"""That the die shows the coming turn when no reveal is being made: it is turned about halfway between two."""
_CARELESS_AT_THE_END = 0.06
"""The least weight that the last table leaves a story. Players who know who has won often leave the last stones."""

_Shown: TypeAlias = Mapping[int, Showing]


@dataclass(frozen=True)
class _Moment:
    """An event or a tap. A herd comes in each of the `ways` that later ones may complete it."""

    what: Happening | Tap
    spoilt_until: float = -math.inf
    ways: tuple[tuple[Happening, frozenset[int]], ...] = ()


class _Taking(NamedTuple):
    """One way for a story to take an event as its next move."""

    story: Story
    check: Check
    source: Happening
    joined: frozenset[int]
    move: Move
    legend: Legend
    weight: float


class _Step(NamedTuple):
    """`shown` is what it knew of later cards, if it made use of that."""

    moment: _Moment
    shown: _Shown | None
    kept: tuple[Story, ...]
    dropped: list[Dropped]


class StorySearch:
    """Remembers its work, so that a change to the latest event costs one step."""

    def __init__(self, start: Sequence[Story], givens: Givens, lines: Lines) -> None:
        self.givens, self._start, self._lines = givens, tuple(start), lines
        self._done: list[_Step] = []
        self._shown: _Shown = {}
        self._guessed_cards = False
        self.dropped: list[Dropped] = []
        """What the beam has had no room for. Nothing refuted it, so it still counts against the moves that are left."""

    def through(self, events: Sequence[Happening], unseen: Sequence[tuple[float, float]]) -> tuple[Story, ...]:
        """The likeliest first. No story is left if the taps contradict them all."""
        stories, self.dropped = self._start, []
        reveals = (one for one in events if isinstance(one, Showing) and one.cue != "old" and one.complete)
        self._shown = {one.tally.die: one for one in reveals if one.tally.die}
        for index, moment in enumerate(_moments(events, unseen, self.givens.taps)):
            done = self._done[index] if index < len(self._done) else None
            if done is None or done.moment != moment or done.shown not in (None, self._shown):
                self._guessed_cards = False
                kept, dropped = _pruned(self._step(stories, moment)) if stories else ((), [])
                self._done[index:] = [_Step(moment, self._shown if self._guessed_cards else None, kept, dropped)]
            stories = self._done[index].kept
            self.dropped += self._done[index].dropped
        return stories

    def at_the_end(self, stories: Sequence[Story], time: float, tally: Tally, spoilt_until: float) -> Sequence[Story]:
        """No later move bears the last roll out, but the table that the players leave can."""
        cleared = [one for one in stories if _has_been_cleared(one, time)]
        others = [one for one in stories if not _has_been_cleared(one, time)]
        gap = Gap(time, tally, spoilt_until)
        ended = [one for one in filled(cleared, gap, self.givens, self._lines, 0) if one.line.state.finished]
        finished = ended + [one for one in others if one.line.state.finished]
        checks = [one.check(tally) for one in finished]
        if any(
            all(deed.outcome in ("right", "mended", "stays") for deed in check.deeds if deed.habit.startswith("pile"))
            for check in checks
        ):
            least = _CARELESS_AT_THE_END * max(check.pieces for check in checks)
            pairs = [(one.weight, max(check.pieces, least)) for one, check in zip(finished, checks, strict=True)]
            usual = _usual(pairs)
            finished = [one.weighted(table / usual) for one, (_, table) in zip(finished, pairs, strict=True)]
        return _pruned(finished + [one for one in others if not one.line.state.finished])[0]

    def _step(self, stories: Sequence[Story], moment: _Moment) -> list[Story]:
        what = moment.what
        if isinstance(what, Tap):
            behind = [story for story in stories if story.line.length < what.length]
            caught_up = filled(behind, Gap(what.time, length=what.length), self.givens, self._lines, 0)
            tapped = [story._replace(seen_at=what.time) for story in caught_up if story.line.length == what.length]
            return [story for story in stories if story.line.length >= what.length] + tapped
        had_it = [story._replace(joined=story.joined - {what.id}) for story in stories if what.id in story.joined]
        others = [story for story in stories if what.id not in story.joined]
        passing = had_it + [_passing(story, what, self.givens) for story in others]
        if not others or (isinstance(what, Herd) and not what.likely):
            return passing
        best = max(story.weight for story in passing)
        return passing + self._taking(others, moment, what, _NEGLIGIBLE * best)

    def _taking(self, stories: Sequence[Story], moment: _Moment, event: Happening, floor: float) -> list[Story]:
        """The stories in which the event is a move."""
        takings: list[_Taking] = []
        for story in filled(stories, self._gap(stories[0], moment, event), self.givens, self._lines, 10 * floor):
            if options := [one for one in self._options(story, moment) if story.weight * one[-1] >= floor / 10]:
                check = story.check(event.tally)
                die = 1 if check.die is None else check.die / _DIE_BY_CHANCE
                takings += (_Taking(story, check, *option[:4], die * option[4]) for option in options)
        usual = _usual([(one.story.weight * one.weight, one.check.pieces) for one in takings])
        likeliest = heapq.nlargest(
            _MOST_TAKINGS * _room(stories), takings, lambda one: one.story.weight * one.weight * one.check.pieces
        )
        return [taker for one in likeliest if (taker := self._take(one, usual))]

    def _take(self, taking: _Taking, usual: float) -> Story | None:
        story, check, source, joined, move, legend, weight = taking
        if (line := self._lines.after(story.line, move)) is None:
            return None
        deeds = roll_deeds(source, story, move["standing"]) if isinstance(source, Herd) else reveal_deeds(source, story)
        taker = story.extended(line, weight, source).weighted(check.pieces / usual, *deeds, *check.deeds)
        return taker._replace(gauges=check.gauges, joined=taker.joined | joined, legend=legend)

    def _gap(self, best: Story, moment: _Moment, event: Happening) -> Gap:
        """Only what looks like a move is reason to think that others went unseen."""
        if isinstance(event, Herd):
            telling = event.tumbled or (event.is_whole and event.on in (None, event.origin)) or not event.left_behind
            turns = turns_missed(best, replace(event.tally, ranch=None, prairie=None), event.time, moment.spoilt_until)
            turns = max(turns, event.tumbled and not best.line.state.cards)
        else:
            telling, turns = event.cue != "old", turns_missed(best, event.tally, event.time, moment.spoilt_until)
        self._guessed_cards = telling and turns > 0
        return Gap(event.time, event.tally, moment.spoilt_until, turns if telling else 0, telling, self._shown)

    def _options(
        self, story: Story, moment: _Moment
    ) -> Iterator[tuple[Happening, frozenset[int], Move, Legend, float]]:
        pinned = self.givens.pinned.get(story.line.length)
        for source, joined in moment.ways:
            if isinstance(source, Herd):
                moves = [
                    (move, weight * _IN_PARTS ** len(joined), story.legend) for move, weight in as_roll(source, story)
                ]
            else:
                moves = as_reveal(source, story, self.givens.hints)
            yield from (
                (source, joined, move, legend, weight) for move, weight, legend in moves if pinned in (None, move)
            )
            if pinned and moves and pinned["type"] == moves[0][0]["type"]:
                others = sum(weight for move, weight, _ in moves if move != pinned)
                yield source, joined, pinned, story.legend, _OVERRULED * others / len({one[2] for one in moves})
            if isinstance(source, Herd) and is_complete(source, story):
                break


def spoilt_until(unseen: Sequence[tuple[float, float]], time: float) -> float:
    return max((min(end, time) for start, end in unseen if start < time), default=-math.inf)


def _moments(events: Sequence[Happening], unseen: Sequence[tuple[float, float]], taps: Sequence[Tap]) -> list[_Moment]:
    parts = [one for one in events if isinstance(one, Herd) and one.beside is not None]
    moments = [_Moment(tap) for tap in taps]
    for one in events:
        ways = tuple(completions(one, parts)) if isinstance(one, Herd) else ((one, frozenset[int]()),)
        moments.append(_Moment(one, spoilt_until(unseen, one.time), ways))
    return sorted(moments, key=lambda moment: moment.what.time)


def _passing(story: Story, event: Happening, givens: Givens) -> Story:
    if isinstance(event, Showing):
        if story.line.length - 1 in givens.pinned and (legend := as_tapped(event, story, givens.hints)):
            return story._replace(legend=legend)
        weight, deeds = as_no_reveal(event, story)
        return story.weighted(weight, *deeds)
    weight, deeds = as_no_roll(event, story)
    awaiting = story.line.state.awaiting
    could_be = awaiting is not None and awaiting.kind == "roll" and _looks_like_a_roll(event, awaiting.cows)
    since = min(story.passed_over, event.time) if could_be else story.passed_over
    return story.weighted(weight, *deeds)._replace(passed_over=since)


def _looks_like_a_roll(herd: Herd, cows: int) -> bool:
    return herd.tumbled or herd.is_whole or (herd.on is None and len(herd.likely) == cows)


def _has_been_cleared(story: Story, time: float) -> bool:
    """Whether the cards of its last turn have been put away."""
    state, cards = story.line.state, story.last_cards
    return state.turn == TURNS and bool(state.cards) and cards is not None and cards.cleared <= time


def _usual(pairs: Sequence[tuple[float, float]]) -> float:
    """The mean of some stories' likelihoods of the table, by their weights.

    The table would look the same if an event were no move, so it only chooses among the stories in which it is one.
    """
    return sum(weight * likelihood for weight, likelihood in pairs) / sum(weight for weight, _ in pairs) if pairs else 1


def _room(stories: Sequence[Story]) -> int:
    """How many beams they need: one for each seating, and two while the first pictures may be any roles."""
    is_early = bool(stories) and stories[0].legend.roles is not None and stories[0].line.state.turn <= _EARLY_TURNS
    return len({story.legend.shift for story in stories}) * (1 + is_early)


def _pruned(stories: Sequence[Story]) -> tuple[tuple[Story, ...], list[Dropped]]:
    """The likeliest first, with a weight of 1. Stories with the same moves are pooled under the likeliest of them."""
    pooled: dict[tuple[Line, frozenset[int], Legend], Story] = {}
    for story in sorted(stories, key=lambda story: -story.weight):
        known = pooled.get(key := (story.line, story.joined, story.legend))
        pooled[key] = known._replace(weight=known.weight + story.weight) if known else story
    ranked = sorted(pooled.values(), key=lambda story: -story.weight)
    ranked = [story for story in ranked if story.weight > _NEGLIGIBLE * ranked[0].weight]
    total, width = sum(story.weight for story in ranked), _WIDTH * _room(ranked)
    dropped = [Dropped(story.line.steps, story.sources, story.weight / total) for story in ranked[width:]]
    return tuple(story.weighted(1 / ranked[0].weight) for story in ranked[:width]), dropped
