"""Follows a recorded game as fast as it decodes, with nobody there to tap."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from calibration.profile import Profile
from companion.camera.follower import Follower
from companion.camera.pipeline import play
from companion.games.ushikoro import USHIKORO
from companion.match import Entry, Seat, Snapshot, opening_step
from companion.referee.verdicts import Notice, Question
from vision.sources import Stream


class Notebook:
    """A game kept in memory only."""

    def __init__(self, seats: Sequence[Seat], first: int = 0) -> None:
        """Raises GameError."""
        opening = opening_step(USHIKORO.name, len(seats), first, None)
        self._game = Snapshot(0, USHIKORO.name, tuple(seats), {}, datetime.now(UTC), opening)
        self._listeners: list[Callable[[Snapshot | None], None]] = []

    def listen(self, listener: Callable[[Snapshot | None], None]) -> Callable[[], None]:
        self._listeners.append(listener)
        return lambda: self._listeners.remove(listener)

    def snapshot(self) -> Snapshot:
        return self._game

    def enter(self, entry: Entry, revision: int) -> Snapshot:
        return self._become(replace(self._game.extended(entry), revision=revision + 1, change="move"))

    def reread(self, keep: int, entries: Mapping[int, Entry], revision: int) -> Snapshot:
        kept = replace(self._game, steps=self._game.steps[:keep])
        return self._become(
            replace(kept.revised(entries) if entries else kept, revision=revision + 1, change="rewrite")
        )

    def _become(self, game: Snapshot) -> Snapshot:
        self._game = game
        for listener in self._listeners:
            listener(game)
        return game


@dataclass
class Ending:
    """The game as it stood at `time`, when the recording ended. `lengths` has when it first had so many moves."""

    game: Snapshot
    time: float = 0.0
    lengths: dict[int, float] = field(default_factory=dict)
    question: Question | None = None
    fault: str | None = None

    def entered_at(self, position: int) -> float:
        return min((time for length, time in self.lengths.items() if length > position), default=self.time)


def watch(
    recording: Stream, profile: Profile, notebook: Notebook, warn: Callable[[float, Notice | str], None]
) -> Ending:
    """`warn` is told each notice, and each fault of the picture, as it comes."""
    follower, ending = Follower(notebook, notebook.snapshot(), -math.inf), Ending(notebook.snapshot())
    follower.look_through(profile.size, profile)
    told: set[str] = set()
    for pipeline, time, observations in play(recording, profile, len(follower.game.seats)):
        ending.time = time
        follower.hear(observations, ending.time)
        ending.lengths.setdefault(len(follower.game.steps), ending.time)
        for notice in follower.notices:
            if notice.id not in told:
                told.add(notice.id)
                warn(ending.time, notice)
        if (fault := pipeline.scene.fault) and fault != ending.fault:
            warn(ending.time, fault)
        ending.fault = fault
    follower.hear((), math.inf)  # Nothing more will happen, so nothing is worth waiting for.
    return replace(ending, game=follower.game, question=follower.question)
