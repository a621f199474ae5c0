"""Sightings and the game's state in; a move, a question or notices out."""

import math
from dataclasses import dataclass, replace

from companion.games.protocol import Move
from companion.games.ushikoro import CARDS, TURNS, UshikoroState
from companion.referee.checks import Checks
from companion.referee.looks import AreaLook, CardLook, Survey
from companion.referee.reveals import Reveals
from companion.referee.rolls import Rolls, Wanted
from companion.referee.throws import Attempt
from companion.referee.verdicts import Notice, Play, Question


@dataclass(frozen=True)
class Ruling:
    play: Play | None = None
    question: Question | None = None
    notices: tuple[Notice, ...] = ()


@dataclass(frozen=True)
class Referee:
    """Immutable: each method that tells it something gives the referee that knows it."""

    reveals: Reveals
    rolls: Rolls = Rolls()  # noqa: RUF009
    checks: Checks = Checks()  # noqa: RUF009
    due_since: float = math.inf
    """When the last move was made."""

    @classmethod
    def for_seats(cls, sets: tuple[int | None, ...], from_the_start: bool = False) -> "Referee":
        """`sets` has each seat's colour set. Only `from_the_start` of a recording do cards already face up count."""
        return cls(Reveals(sets, distrust_next=not from_the_start))

    @property
    def reads_cards(self) -> bool:
        return any(own is not None for own in self.reveals.sets)

    def see(self, look: AreaLook | CardLook | Survey) -> "Referee":
        if isinstance(look, AreaLook):
            return replace(self, rolls=self.rolls.see(look), due_since=min(self.due_since, look.time))
        if isinstance(look, CardLook):
            return replace(self, reveals=self.reveals.see(look))
        return replace(self, checks=self.checks.see(look))

    def rule(self, state: UshikoroState, now: float) -> Ruling:
        notices = self.checks.notices
        amendment = self.rolls.amendment()
        if isinstance(amendment, Play):
            return Ruling(amendment, notices=notices)
        if amendment:
            notices += (amendment,)
        verdict: Play | Question | None = None
        if state.awaiting and state.awaiting.kind == "reveal":
            verdict = self.reveals.judge(state.hands, self.rolls.starts(), now)
        elif wanted := self._wanted(state):
            verdict = self.rolls.judge(wanted, now)
            if verdict is None and self.rolls.blocked(now, self.due_since):
                notices += (Notice("clear_area", "clear_area"),)
        return Ruling(verdict, None, notices) if isinstance(verdict, Play) else Ruling(None, verdict, notices)

    def attempt(self, state: UshikoroState) -> Attempt | None:
        """What was seen of the awaited roll."""
        wanted = self._wanted(state)
        return self.rolls.attempt(wanted) if wanted else None

    def moved(self, before: UshikoroState, move: Move, now: float, by_camera: bool) -> "Referee":
        """After any move, tapped or its own, so that what the move stood for is not entered again."""
        after = replace(self, rolls=replace(self.rolls, taken=None, draft=None), due_since=now)
        if move["type"] == "reveal":
            cards = tuple(move["cards"])
            show = self.reveals.show_of(cards, before.hands, self.rolls.starts())
            return replace(
                after,
                reveals=self.reveals.revealed(cards, show),
                rolls=self.rolls.revealed(show.start if show else None, now),
                checks=self.checks.revealed(before, show.time if show and by_camera else None),
            )
        if move["type"] == "roll" and (wanted := self._wanted(before)):
            attempt = self.rolls.attempt(wanted)
            reveals = self.reveals.used_until(attempt.throw.start) if attempt else self.reveals
            return replace(after, reveals=reveals, rolls=self.rolls.rolled(wanted, by_camera))
        return after

    def amended(self) -> "Referee":
        """After the last roll was rewritten to what `toppled` shows."""
        return replace(self, rolls=replace(self.rolls, taken=self.rolls.toppled()))

    def overruled(self) -> "Referee":
        """After the players corrected the last roll, or said that it stands."""
        return replace(self, rolls=replace(self.rolls, taken=None))

    def undone(self, now: float) -> "Referee":
        """After an undo or a redo: neither the cows nor the cards still lying there are entered again."""
        return Referee(self.reveals.abandoned(), self.rolls.abandoned(), Checks(mentioned=self.checks.mentioned), now)

    def flipped(self, state: UshikoroState, cow: int) -> "Referee":
        """After a cow was flipped in the open question."""
        wanted = self._wanted(state)
        return replace(self, rolls=self.rolls.flip(wanted, cow)) if wanted else self

    def rolling_again(self, state: UshikoroState, now: float) -> "Referee | None":
        """After the throw in question was waved away; None if there is none."""
        wanted = self._wanted(state)
        attempt = wanted and self.rolls.attempt(wanted)
        if wanted and not attempt and math.isfinite(wanted.until):
            return self.undone(now)
        return replace(self, rolls=self.rolls.without(attempt), due_since=now) if attempt else None

    def _wanted(self, state: UshikoroState) -> Wanted | None:
        if state.awaiting is None or state.awaiting.kind != "roll":
            return None
        after = state.apply({"type": "roll", "standing": 0}).state
        if after.awaiting and after.awaiting.kind == "steal":
            after = after.apply({"type": "steal", "victim": after.awaiting.choices[0]}).state
        # With the cards in view, a roll of the next turn is known by coming after them.
        next_cows = 0 if state.turn == TURNS or None not in self.reveals.sets else None
        if after.awaiting and after.awaiting.kind == "roll":
            next_cows = after.awaiting.cows
        if state.turn == TURNS:
            return Wanted(state.awaiting.cows, next_cows)
        hands = [hand if len(hand) > 1 else CARDS for hand in state.hands]
        return Wanted(state.awaiting.cows, next_cows, self.reveals.next_turn_at(hands, state.cards))
