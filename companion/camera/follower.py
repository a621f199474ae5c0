"""Keeps the referee in step with a game, and makes its moves. The live game and `makiba watch` both use it."""

import math
from collections.abc import Callable, Iterable
from typing import Protocol

from companion.camera.eye import Needs
from companion.camera.photos import as_evidence
from companion.evidence import Evidence
from companion.games.errors import GameError
from companion.games.protocol import Move
from companion.games.ushikoro import UshikoroState
from companion.match import MadeBy, Snapshot
from companion.referee.hindsight import borne_out
from companion.referee.looks import AreaLook, CardLook, Survey
from companion.referee.referee import Referee, Ruling
from companion.referee.verdicts import Play, RollQuestion


class Door(Protocol):
    """The part of the table that the camera plays through."""

    def snapshot(self) -> Snapshot | None: ...

    def submit(self, move: Move, revision: int, evidence: Evidence | None = None, by: MadeBy = "tap") -> Snapshot: ...

    def rewrite_last(
        self, move: Move, revision: int, evidence: Evidence | None = None, by: MadeBy = "tap"
    ) -> Snapshot: ...


class Follower:
    """Follows one game. Not thread-safe."""

    def __init__(self, door: Door, game: Snapshot, taught_sets: Iterable[int], recorded: bool = False) -> None:
        """A `recorded` game is seen from its very start, and has no page on which to show the die."""
        self._recorded = recorded
        self._door = door
        self.game = game
        taught = set(taught_sets)
        sets = tuple(seat.card_set if seat.card_set in taught else None for seat in game.seats)
        self.referee = Referee.for_seats(sets, from_the_start=recorded)
        self.ruling = Ruling()
        self.now = 0.0
        """The time of the latest frame."""
        self.needs_fresh_look = True
        """Set when the referee has to be told whether the rolling area is empty, even if nothing there changed."""

    @property
    def state(self) -> UshikoroState:
        assert isinstance(self.game.state, UshikoroState)
        return self.game.state

    @property
    def needs(self) -> Needs:
        awaiting = self.state.awaiting
        reveal = awaiting is not None and awaiting.kind == "reveal"
        die_is_off = any(notice.kind == "die" for notice in self.ruling.notices)
        cards = awaiting is not None and self.referee.reads_cards
        # A reveal that the camera sees brings its own survey; otherwise these are all there is to check against.
        survey_every = (
            1.0 if die_is_off or (reveal and not cards) else 4.0 if reveal and not self._recorded else math.inf
        )
        cows = awaiting.cows if awaiting else 0
        return Needs(cows, cards, not cows or self.ruling.question is not None, survey_every)

    def hear(
        self, looks: Iterable[AreaLook | CardLook | Survey] = (), survey: Callable[[], Survey | None] | None = None
    ) -> None:
        """Catches up with the game, passes on `looks` and makes every move that follows from them."""
        self.catch_up()
        for look in looks:
            self.referee = self.referee.see(look)
        while play := self._rule():
            if play.move["type"] == "reveal" and survey and (surveyed := survey()):
                self.referee = self.referee.see(surveyed)
            if not self._make(play):
                return

    def catch_up(self) -> None:
        """Tells the referee what was tapped meanwhile."""
        known, latest = self.game, self._door.snapshot()
        if latest is None or latest.game_id != known.game_id or latest.revision == known.revision:
            return
        changes, added = latest.revision - known.revision, latest.steps[len(known.steps) :]
        if latest.change == "move" and len(added) == changes:
            before = self.state
            for step in added:
                assert isinstance(step.state, UshikoroState)
                self.referee = self.referee.moved(before, step.move, self.now, by_camera=False)
                before = step.state
        elif latest.change == "rewrite" and changes == 1:
            self.referee = self.referee.overruled()
        else:
            self.referee = self.referee.undone(self.now)
        self.game, self.needs_fresh_look = latest, True
        self._rule()

    def tell(self, referee: Referee) -> None:
        """Swaps in a referee that has been told of something the players did."""
        self.referee, self.needs_fresh_look = referee, True
        self._rule()

    def _rule(self) -> Play | None:
        self.ruling = self.referee.rule(self.state, self.now)
        question = self.ruling.question
        if isinstance(question, RollQuestion) and (play := borne_out(self.referee, self.state, question, self.now)):
            self.ruling = Ruling(play, notices=self.ruling.notices)
        return self.ruling.play

    def _make(self, play: Play) -> bool:
        before, enter = self.state, self._door.rewrite_last if play.rewrite else self._door.submit
        try:
            self.game = enter(play.move, self.game.revision, as_evidence(play.photo), "camera")
        except GameError as error:
            if error.code in ("stale_revision", "no_game"):
                return False  # A tap got there first.
            raise
        referee = self.referee
        self.referee = referee.amended() if play.rewrite else referee.moved(before, play.move, self.now, by_camera=True)
        return True
