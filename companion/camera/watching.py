"""Follows a recorded game as fast as it decodes, with nobody there to tap."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from calibration.profile import Profile
from companion.camera.eye import Eye
from companion.camera.follower import Follower
from companion.evidence import Evidence
from companion.games.protocol import Move
from companion.games.ushikoro import USHIKORO
from companion.match import MadeBy, Seat, Snapshot, next_step, opening_step
from companion.referee.verdicts import Notice, Question
from vision.sources import Frame, Stream

_PATIENCE = 120.0
"""Seconds of the recording in which a question may yet answer itself, which can take until the next turn's rolls."""


class Notebook:
    """A game kept in memory only."""

    def __init__(self, seats: Sequence[Seat], first: int = 0) -> None:
        """Raises GameError."""
        opening = opening_step(USHIKORO.name, len(seats), first, None)
        self._game = Snapshot(0, USHIKORO.name, tuple(seats), {}, datetime.now(UTC), opening)

    def snapshot(self) -> Snapshot:
        return self._game

    def submit(self, move: Move, revision: int, evidence: Evidence | None = None, by: MadeBy = "tap") -> Snapshot:
        steps = (*self._game.steps, next_step(self._game.state, move, by, evidence))
        self._game = replace(self._game, steps=steps, revision=revision + 1, change="move")
        return self._game

    def rewrite_last(self, move: Move, revision: int, evidence: Evidence | None = None, by: MadeBy = "tap") -> Snapshot:
        self._game = replace(self._game, steps=self._game.steps[:-1])
        self._game = replace(self.submit(move, revision, evidence, by), change="rewrite")
        return self._game


@dataclass(frozen=True)
class Ending:
    """Where following stopped: at `time` in the recording, and at this question if one was open."""

    game: Snapshot
    time: float
    question: Question | None = None
    view_lost: bool = False


def watch(
    recording: Stream, profile: Profile, notebook: Notebook, on_notice: Callable[[float, Notice], None]
) -> Ending:
    eye = Eye(profile)
    follower = Follower(notebook, notebook.snapshot(), profile.card_sets, recorded=True)
    told: set[str] = set()
    time, asked_at, last_seen = 0.0, math.inf, -math.inf
    while time - asked_at < _PATIENCE:
        try:
            time = recording.grab()
        except EOFError:
            follower.now = math.inf  # Nothing more will happen, so nothing is worth waiting for.
            follower.hear()
            break
        if time - last_seen < eye.interval:
            continue
        follower.now = last_seen = time
        follower.hear(eye.see(Frame(time, recording.retrieve()), follower.needs), eye.survey)
        for notice in follower.ruling.notices:
            if notice.id not in told:
                told.add(notice.id)
                on_notice(time, notice)
        awaiting = follower.state.awaiting
        if awaiting and awaiting.kind not in ("reveal", "roll"):
            break
        asked_at = min(asked_at, time) if follower.ruling.question or eye.view.lost else math.inf
    return Ending(follower.game, min(time, asked_at), follower.ruling.question, eye.view.lost)
