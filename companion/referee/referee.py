"""Observations and taps in; the game's likeliest moves, a question and notices out."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from companion.games.protocol import Move
from companion.games.ushikoro import UshikoroState
from companion.referee import policy, questions
from companion.referee.observations import Herd, Lull, Observation, Showing
from companion.referee.policy import Call
from companion.referee.search import Beam, Givens, Search, Tap
from companion.referee.stories import Line, Story, Told
from companion.referee.ushikoro.reveals import Seated
from companion.referee.verdicts import Notice, Question

_TAP_SLACK = 0.5
"""Seconds by which frames may trail the taps."""
_CARELESS_AT_THE_END = 0.06
"""The least weight that the last table leaves a story. No later count can put that one right."""
_MOST_OBSERVATIONS = 600


@dataclass(frozen=True)
class Ruling:
    """`calls` are all of the game's moves, those already made included."""

    calls: tuple[Call, ...] = ()
    question: Question | None = None
    notices: tuple[Notice, ...] = ()


class Referee:
    """Follows a game from the `moves` already made, which it takes as they are. It looks at nothing before `since`."""

    def __init__(self, opening: UshikoroState, moves: Sequence[Move] = (), since: float = -math.inf) -> None:
        self._opening = Line(opening)
        self.acts_alone = True
        """Without this, each roll is only proposed."""
        self._search = Search(Story(self._opening, ()), Givens())
        self.start_over(moves, since)

    def start_over(self, moves: Sequence[Move], since: float) -> None:
        """Whatever still lies on the table, such as a roll that was undone, is not entered again."""
        self._start = Story(self._line(moves), (Told(),) * len(moves))
        self.taken_as_read, self._since = len(moves), since
        self._seen: dict[int, Observation] = {}
        self._verdicts: dict[int, bool] = {}
        self._dismissed: set[int | str] = set()
        self._search = Search(self._start, Givens(sets=self._search.givens.sets))
        self._beam: Beam | None = None

    def see(self, observation: Observation) -> None:
        if observation.time < self._since or observation.id in self._dismissed:
            return
        self._seen[observation.id] = observation
        if isinstance(observation, Herd) and not observation.cows:
            del self._seen[observation.id]
        self._beam = None

    def read_cards_of(self, sets: Sequence[int | None]) -> None:
        """Each seat's colour set. No cards are read unless all are known."""
        givens = replace(self._search.givens, sets=() if None in sets else tuple(sets))
        if givens.sets != self._search.givens.sets:
            self._search, self._beam = Search(self._start, givens), None

    @property
    def reads_cards(self) -> bool:
        return bool(self._search.givens.sets)

    def tapped(self, moves: Sequence[Move], pinned: Mapping[int, Move], added: bool, now: float) -> None:
        """People changed the game to `moves`. `pinned` is every move that they have given or confirmed."""
        givens = self._search.givens
        taps = (*givens.taps, Tap(now + _TAP_SLACK, len(moves))) if added else givens.taps
        self._start = replace(self._start, line=self._line(moves[: self.taken_as_read]))
        self._search, self._beam = Search(self._start, Givens(pinned, givens.sets, taps)), None

    def flip(self, cow: int, standing: bool) -> None:
        """The players' verdict on one track. It holds however the herd changes."""
        self._verdicts[cow], self._beam = standing, None

    def dismiss(self, name: int | str) -> None:
        """An observation that the players say was no move, or a notice that they have dealt with."""
        self._dismissed.add(name)
        parts = [one.id for one in self._seen.values() if isinstance(one, Herd) and one.beside == name]
        self._seen, self._beam = {key: one for key, one in self._seen.items() if key != name}, None
        for part in parts:
            self.dismiss(part)

    def rule(self, entered: Sequence[Move], now: float) -> Ruling:
        """`entered` are the moves now on the table."""
        seen = self._in_order()
        beam = self._beam = self._beam or self._search.through([one for one in seen if isinstance(one, Herd | Showing)])
        if not beam.stories or len(seen) > _MOST_OBSERVATIONS:
            self.start_over(entered, now)
            return self.rule(entered, now)
        stories = policy.ranked_at(_after_the_game(beam, seen), now)
        best, calls = stories[0], policy.calls_of(stories)
        steps = best.line.steps
        count = policy.ready(calls, len(entered), now, self.acts_alone)
        line = steps[count - 1] if count else self._opening
        last = max([self._since, *(tap.time for tap in self._search.givens.taps), *map(_time_of, calls[:count])])
        used = {seen.id for call in calls[:count] if isinstance(call.source, Herd) for seen in call.source.cows}
        since = [one for one in seen if one.time > last and not (isinstance(one, Herd) and one.cows[0].id in used)]
        question = self._question(line, calls[count:], since, beam, now)
        notices = _checked(steps[:count], best.told, seen)
        if line.state.awaiting and line.state.awaiting.kind == "reveal" and question is None:
            notices += tuple(filter(None, [questions.gone_ahead(since, line.last_roll, now)]))
        return Ruling(tuple(calls[:count]), question, tuple(one for one in notices if one.id not in self._dismissed))

    def _question(
        self, line: Line, held: Sequence[Call], since: list[Observation], beam: Beam, now: float
    ) -> Question | None:
        awaiting = line.state.awaiting
        if awaiting and awaiting.kind == "roll":
            herd = held[0].source if held else None
            if isinstance(herd, Herd) and (
                not self.acts_alone or (herd.tumbled and now - herd.time >= questions.SHORT_FOR)
            ):
                return questions.proposal(herd, awaiting.cows)
            return questions.about_a_roll(since, line.state, line.last_roll, now)
        showing = next((one for one in reversed(since) if isinstance(one, Showing)), None)
        if awaiting and awaiting.kind == "reveal" and showing:
            thrown = any(isinstance(one, Herd) and one.tumbled and one.time > showing.time for one in since)
            return questions.about_cards(
                Seated.of(showing, self._search.givens.sets, beam.homes), line.state, thrown, now
            )
        return None

    def _in_order(self) -> list[Observation]:
        seen = (one for one in self._seen.values() if self.reads_cards or not isinstance(one, Showing))
        return sorted((self._with_verdicts(one) for one in seen), key=lambda one: one.time)

    def _with_verdicts(self, one: Observation) -> Observation:
        if not isinstance(one, Herd) or not any(seen.id in self._verdicts for seen in one.cows):
            return one
        cows = tuple(
            seen
            if (stands := self._verdicts.get(seen.id)) is None
            else replace(seen, cow=replace(seen.cow, presence=1.0, chance_standing=float(stands)), verdict=stands)
            for seen in one.cows
        )
        return replace(one, cows=cows)

    def _line(self, moves: Sequence[Move]) -> Line:
        line = self._opening
        for move in moves:
            longer = line.after(move)
            assert longer is not None
            line = longer
        return line


def _time_of(call: Call) -> float:
    source = call.source
    return -math.inf if source is None else source.time if isinstance(source, Herd) else source.showing.time


def _after_the_game(beam: Beam, seen: Sequence[Observation]) -> Sequence[Story]:
    """No later move bears the last roll out, but the table that the players leave can."""
    finished = [story for story in beam.stories if story.line.state.finished]
    if not finished or not isinstance(lull := seen[-1] if seen else None, Lull):
        return beam.stories
    outcomes = [story.checks.after(lull.tally, story.line.state, beam.homes) for story in finished]
    most = max(likelihood for _, likelihood in outcomes)
    likelihoods = [max(likelihood, _CARELESS_AT_THE_END * most) for _, likelihood in outcomes]
    fits = any(checks.slips < story.checks.slips + 0.5 for story, (checks, _) in zip(finished, outcomes, strict=True))
    # Players who know who has won often leave the last stones where they are.
    if not fits or any(isinstance(one, Herd) and one.tumbled and one.lying for one in seen[-3:]):
        return beam.stories
    usual = sum(story.weight * one for story, one in zip(finished, likelihoods, strict=True)) / sum(
        s.weight for s in finished
    )
    weighed = [story.weighted(one / usual) for story, one in zip(finished, likelihoods, strict=True)]
    return weighed + [story for story in beam.stories if not story.line.state.finished]


def _checked(steps: Sequence[Line], told: Sequence[Told], seen: Sequence[Observation]) -> tuple[Notice, ...]:
    """The notices of the latest reveal. One about the die goes when the die is turned."""
    for step, one in reversed(list(zip(steps, told, strict=False))):
        if step.move["type"] == "reveal" and step.before:
            turn = step.before.state.turn
            die = seen[-1].tally.die if seen and isinstance(seen[-1], Lull | Herd) else None
            notices = one.checks.notices(turn) if one.checks else ()
            return tuple(notice for notice in notices if not (notice.kind == "die" and die == turn))
    return ()
