"""Keeps a game on the table and its referee in step: taps go to the referee, and its calls go to the table."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Protocol

from companion.camera import photos
from companion.camera.overview import InView, Overview
from companion.evidence import Evidence
from companion.games.errors import GameError
from companion.games.protocol import Move
from companion.games.ushikoro import UshikoroState
from companion.match import Entry, Snapshot
from companion.referee.events import Herd, SeenCow
from companion.referee.habits import Counts, Habits
from companion.referee.observations import Observation
from companion.referee.policy import Call
from companion.referee.referee import Referee, Ruling
from companion.referee.verdicts import CardQuestion, Notice, Question, RollQuestion
from vision.detections import Size

_TICK = 0.4
"""Seconds between rulings when nothing new is seen. Questions come, and patience runs out, with time alone."""
_SECOND_THOUGHTS = 0.7
"""Seconds for which a doubt or a correction must stand before it is shown. A throw is often read in two goes."""
_AFTER_THE_GAME = 45.0
"""Seconds for which a finished game is still watched, to see the last stones taken and exchanged."""


class Door(Protocol):
    """The part of the table that the camera plays through."""

    def listen(self, listener: Callable[[Snapshot | None], None]) -> Callable[[], None]: ...

    def snapshot(self) -> Snapshot | None: ...

    def enter(self, entry: Entry, revision: int) -> Snapshot: ...

    def reread(self, keep: int, entries: Mapping[int, Entry], revision: int) -> Snapshot: ...


class Follower:
    """Follows the game of Ushikoro that is on the table, until `close`. Not thread-safe, but the table's taps are."""

    def __init__(self, door: Door, game: Snapshot, since: float, habits: Counts | None = None) -> None:
        """`habits` are those of the table's earlier games."""
        self._door, self.now = door, since
        self._changes: deque[Snapshot | None] = deque()
        self._stop_listening = door.listen(self._changes.append)
        if (latest := door.snapshot()) is not game:
            self._changes.append(latest)
        assert isinstance(game.opening.state, UshikoroState)
        self.game = game
        self.referee = Referee(game.opening.state, game.moves, since, Habits(habits or {}))
        self.ruling = Ruling()
        self.view_size: Size = (0, 0)
        self.question: Question | None = None
        self.notices: tuple[Notice, ...] = ()
        self.queried: int | None = None
        """The question to which an unlikely answer has been queried."""
        self._in_view = InView()
        self._taught_sets: Sequence[int] = ()
        self._pinned: dict[int, Move] = {}
        self._made: dict[int, Call] = {}
        self._photo: tuple[Sequence[SeenCow], Evidence | None] = ((), None)
        self._ruled_at = self._playing_at = since
        self._differs_since: float | None = None
        self._stale = True

    @property
    def state(self) -> UshikoroState:
        assert isinstance(self.game.state, UshikoroState)
        return self.game.state

    def look_through(self, view_size: Size, card_sets: Sequence[int]) -> None:
        """`card_sets` are those that the camera reads by colour."""
        self.view_size, self._taught_sets = view_size, card_sets

    def hear(self, observations: Iterable[Observation], now: float) -> None:
        """Taps that came meanwhile are older than `now`, so they are heard first."""
        self._catch_up()
        self.now = now
        if not self.state.finished:
            self._playing_at = now
        for observation in observations if now - self._playing_at < _AFTER_THE_GAME else ():
            self.referee.see(observation)
            self._in_view.see(observation)
            self._stale = True
        if self._stale or now - self._ruled_at >= _TICK:
            self.rule()

    def rule(self) -> None:
        """Makes the table agree with the referee."""
        self._catch_up()
        self._stale, self._ruled_at = False, self.now
        self.referee.read_cards_of([s.card_set if s.card_set in self._taught_sets else None for s in self.game.seats])
        self.ruling = ruling = self.referee.rule(self.game.moves, self.now)
        try:
            self._make(ruling.calls)
        except GameError as error:
            if error.code not in ("stale_revision", "no_game"):
                raise
            self._stale = True  # A tap got there first.
        self._show(ruling)

    def overview(self) -> Overview:
        return self._in_view.overview(self.referee.inventory, self.ruling.legend, self.now)

    def close(self) -> None:
        self._stop_listening()
        if self._differs_since is not None:
            self.conclude()

    def conclude(self) -> None:
        """No better view is coming, so what was being held back is shown."""
        if self._differs_since is not None:
            self._differs_since = -math.inf
        self.rule()

    def _catch_up(self, own: Snapshot | None = None) -> None:
        while self._changes:
            game = self._changes.popleft()
            if game and game.game_id == self.game.game_id and game.revision >= self.game.revision:
                known, self.game = self.game, game
                if game is not own:
                    self._tapped(known, game)

    def _tapped(self, known: Snapshot, game: Snapshot) -> None:
        self._stale, moves = True, game.moves
        if len(game.steps) < len(known.steps) or (game.revision > known.revision and _is_rearranged(known, game)):
            self._pinned, self._made = {}, {}
            self.referee.start_over(moves, self.now)
            return
        for position, step in enumerate(game.steps):
            old = known.steps[position] if position < len(known.steps) else None
            if old is None or (old.move, old.by) != (step.move, step.by):
                self._pinned[position] = step.move
        self.referee.tapped(moves, dict(self._pinned), len(game.steps) > len(known.steps), self.now)

    def _make(self, calls: Sequence[Call]) -> None:
        entered = min(len(self.game.steps), len(calls))
        open_to_revision = (at for at in range(self.referee.taken_as_read, entered) if at not in self._pinned)
        changed = [at for at in open_to_revision if _differ(self._made.get(at), calls[at])]
        if not changed and entered == len(self.game.steps):
            self._differs_since = None
        elif self._has_second_thoughts():
            entries = {at: self._entry(calls[at]) for at in changed}
            self._catch_up(self._door.reread(entered, entries, self.game.revision))
            self._made |= {at: calls[at] for at in changed}
        if self.game.moves != tuple(call.move for call in calls[: len(self.game.steps)]):
            return
        for at in range(entered, len(calls)):
            if self._stale:
                return
            call = calls[at] if self.now == math.inf else replace(calls[at], doubt=None)
            self._catch_up(self._door.enter(self._entry(call), self.game.revision))
            self._made[at] = call
            if call != calls[at] and self._differs_since is None:
                self._differs_since = self.now

    def _has_second_thoughts(self) -> bool:
        self._differs_since = self.now if self._differs_since is None else self._differs_since
        return self.now >= self._differs_since + _SECOND_THOUGHTS

    def _entry(self, call: Call) -> Entry:
        evidence = None
        if isinstance(call.source, Herd):
            cows = photos.rolled(call.source, call.thrown)
            standing = call.move["standing"] if len(cows) == call.thrown else None
            evidence = photos.of_a_roll(cows, self.view_size, standing)
        elif call.source and call.doubt:
            evidence = photos.of_cards(self.ruling.legend.showing(call.source))
        return Entry(call.move, "camera", evidence, call.doubt)

    def _show(self, ruling: Ruling) -> None:
        # While a correction is held back, the referee's question is about a game that the players do not see yet.
        question = ruling.question if len(ruling.calls) == len(self.game.steps) else None
        if isinstance(question, RollQuestion) and question.herd:
            question = replace(question, photo=self._photo_of(question.herd))
        elif isinstance(question, CardQuestion) and question.showing:
            same = isinstance(self.question, CardQuestion) and self.question.showing == question.showing
            question = replace(
                question, photo=self.question.photo if same and self.question else photos.of_cards(question.showing)
            )
        self.question = question
        self.notices = tuple(
            replace(one, photo=self._photo_of(one.herd)) if one.herd else one for one in ruling.notices
        )

    def _photo_of(self, herd: Herd) -> Evidence | None:
        cows = photos.rolled(herd, None)
        if cows != self._photo[0]:
            self._photo = cows, photos.of_a_roll(cows, self.view_size)
        return self._photo[1]


def _is_rearranged(known: Snapshot, game: Snapshot) -> bool:
    """After a redo, a repair or a catch-up, what was seen no longer lines up with the moves."""
    added = game.steps[len(known.steps) :]
    shifted = any(old.move["type"] != new.move["type"] for old, new in zip(known.steps, game.steps, strict=False))
    return game.change == "redo" or shifted or any(step.unseen or game.change != "move" for step in added)


def _differ(made: Call | None, call: Call) -> bool:
    """In anything that the players would see."""

    def cows(one: Call) -> object:
        return one.source.cows if isinstance(one.source, Herd) else None

    return made is None or (made.move, made.doubt, made.thrown, cows(made)) != (
        call.move,
        call.doubt,
        call.thrown,
        cows(call),
    )
