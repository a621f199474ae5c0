"""Follows a recorded game as fast as it decodes, with nobody there to tap."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import TypeAlias

from calibration.profiles.learner import Learner
from companion.camera.follower import Follower
from companion.camera.lessons import Lessons
from companion.camera.log import LogWriter
from companion.camera.pipeline import Pipeline, play
from companion.games.ushikoro import USHIKORO
from companion.match import Entry, Seat, Snapshot, opening_step
from companion.referee.habits import Counts
from companion.referee.observations import Observation, Visibility
from companion.referee.verdicts import Notice, Question
from vision.detections import Fault
from vision.sources import Stream
from vision.tracking.sightings import Sighting
from vision.view.quality import PERSISTS

_WAITS = (1.0, 2.0, 3.0, 5.0, 10.0)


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
class Watched:
    """The game as it stood at `time`, when the recording ended. `lengths` has when it first had so many moves."""

    game: Snapshot
    time: float = 0.0
    lengths: dict[int, float] = field(default_factory=dict)
    question: Question | None = None
    notices: tuple[Notice, ...] = ()
    fault: Fault | None = None
    habits: Counts = field(default_factory=dict)

    def entered_at(self, position: int) -> float:
        return min((time for length, time in self.lengths.items() if length > position), default=self.time)


Moments: TypeAlias = Iterable[tuple[float, Sequence[Observation]]]
"""The time of each frame that was looked at, and what it added."""
Remark: TypeAlias = Notice | Question | Fault


class Viewing:
    """A video's moments, as the pipeline sees them. What `watch` settles goes back into it, as in a live game."""

    def __init__(self, recording: Stream, learner: Learner, game: Snapshot, log: LogWriter | None = None) -> None:
        self._frames, self._log = play(recording, learner, [seat.card_set for seat in game.seats]), log
        self._lessons: Lessons | None = None
        self._pipeline: Pipeline | None = None

    def __iter__(self) -> Iterator[tuple[float, Sequence[Observation]]]:
        time = 0.0
        for self._pipeline, time, observations in self._frames:  # noqa: B020
            if self._log and observations:
                self._log.add(time, observations)
            # Nobody will look at a photo of a roll, but an untaught camera learns from it.
            needs_photos = self._pipeline.profile is None
            yield (
                time,
                [
                    one if needs_photos or not isinstance(one, Sighting) else replace(one, crop=None)
                    for one in observations
                ],
            )
        if self._log:
            self._log.add(time, ())

    def learn_from(self, follower: Follower) -> None:
        if self._pipeline:
            self._lessons = self._lessons or Lessons(self._pipeline)
            follower.view_size = self._pipeline.scene.viewpoint.size
            self._lessons.take_from(follower)


def logged(lines: Moments) -> Moments:
    """With the moments between two lines at which time alone may bring a question."""
    before = math.inf
    for time, observations in lines:
        yield from ((before + wait, ()) for wait in _WAITS if before + wait < time)
        yield time, observations
        before = time


def watch(
    moments: Moments,
    notebook: Notebook,
    card_sets: Sequence[int],
    warn: Callable[[float, Remark, Snapshot], None],
    habits: Counts | None = None,
) -> Watched:
    """`warn` is told each notice and question, and each lasting fault of the picture, as it comes."""
    follower, ending = Follower(notebook, notebook.snapshot(), -math.inf, habits), Watched(notebook.snapshot())
    follower.look_through((0, 0), card_sets)
    told: set[object] = set()
    visibility = Visibility(0.0)
    for time, observations in moments:
        ending.time = time
        follower.hear(observations, time)
        if isinstance(moments, Viewing):
            moments.learn_from(follower)
        ending.lengths.setdefault(len(follower.game.steps), time)
        for remark in filter(None, (*follower.notices, follower.question)):
            if (key := (remark.kind, remark.id)) not in told:
                told.add(key)
                warn(time, remark, follower.game)
        visibility = next((one for one in observations if isinstance(one, Visibility)), visibility)
        fault = visibility.fault if time - visibility.time >= PERSISTS else None
        if fault and fault != ending.fault:
            warn(time, fault, follower.game)
        ending.fault = fault
    follower.hear((), math.inf)  # Nothing more will happen, so nothing is worth waiting for.
    return replace(
        ending,
        game=follower.game,
        question=follower.question,
        notices=follower.notices,
        habits=follower.ruling.habits.counts,
    )
