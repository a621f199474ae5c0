"""Observations and taps in; the game's likeliest moves, a question and notices out."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from companion.games.protocol import Move
from companion.games.ushikoro import TURNS, UshikoroState
from companion.referee import policy, questions
from companion.referee.events import Happening, Herd, Showing
from companion.referee.habits import Habits
from companion.referee.inventory import Inventory
from companion.referee.legend import Legend, hints_from, legends
from companion.referee.observations import Observation
from companion.referee.policy import Call
from companion.referee.search import StorySearch, spoilt_until
from companion.referee.stories import Line, Lines, Story
from companion.referee.tuition import BACK, Tuition, settled_roles
from companion.referee.ushikoro.gaps import Givens, Tap
from companion.referee.ushikoro.slips import slips_of
from companion.referee.verdicts import Notice, PictureQuestion, Question

_TAP_SLACK = 0.5
"""Seconds by which frames may trail the taps."""
_CATCHING_UP = 3.0
"""Seconds after a move before a slip is mentioned: the last player may still be taking stones."""
_MOST_SIGHTINGS = 4000
"""About ten games' worth. Beyond it the moves so far are taken as read, which bounds the time that a ruling takes."""


@dataclass(frozen=True)
class Ruling:
    """`calls` are all of the game's moves, those already made included."""

    calls: tuple[Call, ...] = ()
    question: Question | None = None
    notices: tuple[Notice, ...] = ()
    habits: Habits = field(default_factory=Habits)
    legend: Legend = field(default_factory=Legend)
    picture_question: PictureQuestion | None = None
    roles: Mapping[int, int] = field(default_factory=dict)
    """Of the untaught pictures that play has settled."""


class Referee:
    """Follows a game from the `moves` already made, which it takes as they are, and takes none from before `since`."""

    def __init__(
        self, opening: UshikoroState, moves: Sequence[Move] = (), since: float = -math.inf, habits: Habits | None = None
    ) -> None:
        self._opening, self._lines, self._habits = Line(opening), Lines(), habits or Habits()
        self.inventory, self.tuition = Inventory(opening.setup.players, from_the_start=not moves), Tuition()
        self._sets: Sequence[int] = ()
        self._stories: Sequence[Story] | None = None
        self._ranked: Sequence[Story] = ()
        self._seen: Sequence[Happening] = ()
        self.start_over(moves, since)

    def start_over(self, moves: Sequence[Move], since: float) -> None:
        """Whatever still lies on the table, such as a roll that was undone, is not entered again."""
        if self._ranked:
            self.tuition.carry_over(self._ranked, moves)
        self.taken_as_read, self._since, self._ranked = len(moves), since, ()
        self._verdicts: dict[int, bool] = {}
        self._dismissed: set[int | str] = set()
        self._search_from(moves, Givens())

    def see(self, observation: Observation) -> None:
        self.inventory.see(observation)
        self._stories = None

    def read_cards_of(self, sets: Sequence[int | None]) -> None:
        """Each seat's colour set. Unless all are known, cards are read by picture, and seats by place."""
        if (known := () if None in sets else tuple(one or 0 for one in sets)) != self._sets:
            self._sets, self._stories = known, None

    def tapped(self, moves: Sequence[Move], pinned: Mapping[int, Move], added: bool, now: float) -> None:
        """People changed the game to `moves`. `pinned` is every move that they have given or confirmed."""
        givens = self._search.givens
        taps = (*givens.taps, Tap(now + _TAP_SLACK, len(moves))) if added else givens.taps
        if self._ranked:
            self.tuition.review(self._ranked[0], pinned)
        self._search_from(moves[: self.taken_as_read], replace(givens, pinned=pinned, taps=taps))

    def say(self, question: PictureQuestion, answer: int | None) -> None:
        """None takes an answer back."""
        self.tuition.answer(question, answer)
        self._stories = None

    def flip(self, cow: int, standing: bool) -> None:
        """The players' verdict on one track. It holds however the herd changes."""
        self._verdicts[cow], self._stories = standing, None

    def dismiss(self, name: int | str) -> None:
        """A herd that the players say was no move, or a notice that they have dealt with."""
        self._dismissed.add(name)
        self._stories = None

    def rule(self, entered: Sequence[Move], now: float) -> Ruling:
        """`entered` are the moves now on the table."""
        if len(self.inventory) > _MOST_SIGHTINGS and self._since < now:
            self.inventory.drop_before(now)
            self.start_over(entered, now)
        if self._stories is None:
            self._seen = self._events()
            self._stories = _as_now(self._searched().through(self._seen, self.inventory.unseen), self._seen)
        if not self._stories:
            self.start_over(entered, now)
            return self.rule(entered, now)
        self._ranked = stories = policy.ranked_at(self._after_the_game(self._stories, now), now)
        best, calls = stories[0], policy.calls_of(stories, self._search.dropped)
        count = policy.ready(calls, len(entered), now)
        question, notices = self._remarks(best, calls, count, self._seen, now)
        notices = [notice for notice in notices if notice.id not in self._dismissed]
        ruling = Ruling(tuple(calls[:count]), question, tuple(notices), best.habits, best.legend)
        if not self.inventory.by_picture:
            return ruling
        latest = next((one for one in reversed(self._seen) if isinstance(one, Showing) and one.cue != "old"), None)
        asked = self.tuition.question(stories, count, latest, now)
        return replace(ruling, picture_question=asked, roles=settled_roles(stories))

    def _searched(self) -> StorySearch:
        """Begun again if what is known of untaught cards has changed."""
        givens, inventory, setup = self._search.givens, self.inventory, self._opening.state.setup
        # Where no cards come into view, the players tap them in.
        reads_cards, hints = bool(inventory.faces) or not inventory.by_picture, None
        if inventory.by_picture and reads_cards:
            said = {picture: role for picture, role in self.tuition.roles.items() if role != BACK}
            pictures, shift = {one.thing.number for one in inventory.faces}, self.tuition.shift(inventory.homes)
            hints = hints_from(setup.players, setup.first, pictures, said, inventory.die_places(), shift)
        if (reads_cards, hints) != (givens.reads_cards, givens.hints):
            self._search_from(self._given_moves, replace(givens, reads_cards=reads_cards, hints=hints))
        return self._search

    def _remarks(
        self, best: Story, calls: Sequence[Call], count: int, events: Sequence[Happening], now: float
    ) -> tuple[Question | None, list[Notice]]:
        line, sources = best.line.steps[count - 1] if count else self._opening, best.sources[:count]
        tapped_at = (tap.time - 2 * _TAP_SLACK for tap in self._search.givens.taps)
        last = max([self._since, *tapped_at, *(one.time for one in sources if one)])
        used = {seen.id for source in sources if isinstance(source, Herd) for seen in source.cows}
        since = [one for one in events if one.time > last and not (isinstance(one, Herd) and one.cows[0].id in used)]
        table, awaiting = self.inventory.tally(min(now, 1e12)), line.state.awaiting
        slips = slips_of(best, table) if count == len(calls) else []
        notices = [one for one in slips if one.kind == "die" or now - best.seen_at >= _CATCHING_UP]
        if awaiting and awaiting.kind == "roll":
            held = calls[count].source if count < len(calls) else None
            if isinstance(held, Herd) and held.tumbled and now - held.time >= questions.SHORT_FOR:
                return questions.proposal(held, awaiting.cows), notices
            reveals = [source for source, call in zip(sources, calls, strict=False) if call.move["type"] == "reveal"]
            cards = reveals[-1] if reveals and isinstance(reveals[-1], Showing) else None
            return questions.about_a_roll(
                since, line, cards if cards and cards.id not in self._dismissed else None, now
            ), notices
        if awaiting is None or awaiting.kind != "reveal":
            return None, notices
        question = None
        if showing := next((one for one in reversed(since) if isinstance(one, Showing) and one.cue != "old"), None):
            thrown = any(isinstance(one, Herd) and one.tumbled and one.time > showing.time for one in since)
            is_a_guess, showing = any(call.is_a_guess for call in calls[count:]), best.legend.showing(showing)
            question = None if is_a_guess else questions.about_cards(showing, line, thrown, now)
            notices = questions.spent_cards(showing, line, thrown, now) + notices
        return question, notices + ([] if question else questions.gone_ahead(since, line, table, now))

    def _after_the_game(self, stories: Sequence[Story], now: float) -> Sequence[Story]:
        best = stories[0]
        lulls = self.inventory.lulls(best.seen_at, now) if best.line.state.turn == TURNS else []
        if not lulls:
            return stories
        tally = self.inventory.tally(lulls[-1])
        return self._search.at_the_end(stories, lulls[-1], tally, spoilt_until(self.inventory.unseen, lulls[-1]))

    def _events(self) -> list[Happening]:
        self.inventory.read_cards(self._sets, [one for one, role in self.tuition.roles.items() if role == BACK])
        events: list[Happening] = []
        dismissed = set(self._dismissed)
        for one in self.inventory.events:
            if isinstance(one, Herd) and (one.id in dismissed or one.beside in dismissed):
                dismissed.add(one.id)
            elif one.time >= self._since:
                events.append(self._with_verdicts(one) if isinstance(one, Herd) else one)
        return events

    def _with_verdicts(self, herd: Herd) -> Herd:
        if not any(seen.id in self._verdicts for seen in herd.cows):
            return herd
        cows = tuple(
            seen
            if (stands := self._verdicts.get(seen.id)) is None
            else replace(seen, cow=replace(seen.cow, presence=1.0, chance_standing=float(stands)), verdict=stands)
            for seen in herd.cows
        )
        return replace(herd, cows=cows)

    def _search_from(self, moves: Sequence[Move], givens: Givens) -> None:
        line, self._given_moves = self._opening, moves
        for move in moves:
            longer = self._lines.after(line, move)
            assert longer is not None
            line = longer
        start = Story(line, (None,) * len(moves), habits=self._habits, seen_at=self._since)
        starts = [start._replace(legend=legend, weight=weight) for legend, weight in legends(givens.hints)]
        self._search = StorySearch(starts, givens, self._lines)
        self._stories = None


def _as_now(stories: Sequence[Story], events: Sequence[Happening]) -> list[Story]:
    """The search does not go over a showing again when its cards are only cleared away."""
    showings = {one.id: one for one in events if isinstance(one, Showing)}
    return [
        story._replace(sources=tuple(showings.get(one.id, one) if one else None for one in story.sources))
        if (cards := story.last_cards) and cards.cleared != showings.get(cards.id, cards).cleared
        else story
        for story in stories
    ]
