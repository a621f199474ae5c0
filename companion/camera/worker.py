"""The live camera: one thread that takes a source's frames through the pipeline, and follows the game on the table."""

import logging
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from calibration.profiles.learner import Learner
from calibration.profiles.recognition import Recognition
from companion.camera.answers import Answers
from companion.camera.follower import Follower
from companion.camera.lessons import Lessons
from companion.camera.overview import Overview
from companion.camera.pipeline import Pipeline
from companion.camera.recogniser import Recogniser
from companion.camera.recording.recorder import Recorder
from companion.camera.scene import BUSY_INTERVAL, Scene
from companion.camera.status import Status, status_of
from companion.camera.viewpoint import Viewpoint
from companion.games.ushikoro import USHIKORO
from companion.match import Snapshot
from companion.table.door import Table
from vision import networks
from vision.detections import Image, Size
from vision.sources import Feed, Frame, Patience, Source, VideoFile
from vision.transforms import Matrix

_log = logging.getLogger(__name__)

_TICK = 0.25
_PREVIEW_INTERVAL = 0.1
_AFTER_A_FAULT = 1.0
_FAULT_LINGERS = 3.0
_AT_REST = 0.4


class Camera:
    def __init__(self, table: Table, learner: Learner, patience: Patience | None = None) -> None:
        self.source: Source | None = None
        self.recorder: Recorder | None = None
        self._learner = learner
        self._table, self._patience = table, patience
        self._status = Status()
        self._held_until = 0.0
        self._wake, self._stopping = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="camera", daemon=True)
        self._examiner = ThreadPoolExecutor(1, "second-opinion")
        self._lock = threading.RLock()
        """Guards the follower, which taps reach from other threads. The rest belongs to the camera's thread."""
        self._follower: Follower | None = None
        self._feed: Feed | None = None
        self._pipeline: Pipeline | None = None
        self._lessons: Lessons | None = None
        self._recogniser = Recogniser(table, learner.library, self._examiner)
        self._recognition: Recognition | None = None
        self._scene: Scene | None = None
        self._at_rest: tuple[object, Image] | None = None
        self._cued: tuple[int | None, bool] | None = None
        self._fault: str | None = None
        self._retry_at = 0.0

    def start(self) -> None:
        self._stop_listening = self._table.listen(self._game_changed)
        self._thread.start()

    def stop(self) -> None:
        if self._thread.is_alive() and not self._stopping.is_set():
            self._stop_listening()
            self._stopping.set()
            self._wake.set()
            self._thread.join(0.9)

    def set_source(self, source: Source | None) -> None:
        self.source = source
        self._wake.set()

    def hold(self, seconds: float = 15.0) -> None:
        """Keeps frames coming but makes no moves, for `seconds` or until `release`."""
        self._held_until = time.monotonic() + seconds
        self._wake.set()

    def release(self) -> None:
        self.hold(0)

    def status(self) -> Status:
        return self._status

    def picture(self) -> Image | None:
        """The newest frame, if it is live and may be shown."""
        feed = self._feed
        frame = feed.newest() if feed and feed.source is self._wanted_source() else None
        return frame.image if frame else None

    def at_rest(self) -> tuple[object, Image] | None:
        """The camera's picture while nothing moves, after something that changes when the table does."""
        return self._at_rest if self.picture() is not None else None

    def recognise(self) -> Recognition | None:
        """For a game that is being set up."""
        return self._recogniser.before_play(self.picture())

    def overview(self) -> tuple[Overview, Matrix, Size] | None:
        """The table as it is followed, the way from its view to the camera's picture, and that picture's size."""
        with self._lock:
            stabiliser = self._pipeline.scene.stabiliser if self._pipeline else None
            if self._follower is None or stabiliser is None or stabiliser.frame_size is None or stabiliser.lost:
                return None
            return self._follower.overview(), stabiliser.to_frame, stabiliser.frame_size

    @contextmanager
    def answering(self, revision: int) -> Iterator[Answers]:
        """Raises StaleRevision."""
        with self._lock:
            yield Answers(self._table, self._follower, self._lessons, revision)
            if self._follower:
                self._follower.rule()
            self._publish()

    def _game_changed(self, game: Snapshot | None) -> None:
        roulette = game is not None and game.game != USHIKORO.name
        if game and (game.change == "start" or roulette):
            self._held_until = 0.0
        self._wake.set()

    @property
    def _held(self) -> bool:
        return time.monotonic() < self._held_until

    def _wanted_source(self) -> Source | None:
        """None during a roulette, where a picture could give away a hidden card."""
        game = self._table.snapshot()
        return self.source if game is None or game.game == USHIKORO.name or self._held else None

    def _run(self) -> None:
        while not self._stopping.is_set():
            if not (self._feed and self._feed.waiting):
                self._wake.wait(_TICK)
            self._wake.clear()
            try:
                self._step()
            except Exception as error:  # Whatever went wrong, taps go on and the camera tries again.
                cause = f"{type(error).__name__}: {error}".splitlines()[0]
                if cause != self._fault:
                    _log.exception("The camera could not follow the table, and will try again")
                self._fault, self._retry_at = cause, time.monotonic() + _AFTER_A_FAULT
            self._publish()
        self._forget()
        self._examiner.shutdown(wait=False, cancel_futures=True)
        if self._feed:
            self._feed.close()

    def _step(self) -> None:
        game, held = self._table.snapshot(), self._held
        game = game if game and game.game == USHIKORO.name else None
        feed = self._match_feed()
        if feed is None:
            return
        rewound = isinstance(feed.source, VideoFile) and self._cue(feed.source, game, held)
        if rewound or held or game is None or (self._follower and self._follower.game.game_id != game.game_id):
            self._forget()
        frame = feed.take()
        if held != (self._scene is not None) or not (held or game):
            self._scene = self._at_rest = None
        if held:
            feed.interval = BUSY_INTERVAL
            if frame:
                self._await_rest(frame)
        elif game is None or time.monotonic() < self._retry_at:
            feed.interval = _PREVIEW_INTERVAL
        elif frame and not rewound:
            feed.interval = self._follow(frame, game)
        elif self._follower and feed.newest() is None:
            with self._lock:
                self._follower.conclude()
        if time.monotonic() > self._retry_at + _FAULT_LINGERS:
            self._fault = None

    def _await_rest(self, frame: Frame) -> None:
        """No profile is presumed and nothing is read, since the table may be a new one."""
        if self._scene is None or not self._scene.goes_on_with(frame):
            self._scene = Scene(Viewpoint.untaught(frame.image))
        self._scene.see(frame, None)
        self._note_rest(self._scene, frame)

    def _note_rest(self, scene: Scene, frame: Frame) -> None:
        self._at_rest = ((scene, scene.changes), frame.image) if scene.is_still(_AT_REST) else None

    def _follow(self, frame: Frame, game: Snapshot) -> float:
        """Gives the seconds until the next frame is wanted."""
        card_sets = [seat.card_set for seat in game.seats]
        if self._pipeline and not self._pipeline.goes_on_with(frame, card_sets):
            self._forget()
        if self._pipeline is None or self._follower is None or self._lessons is None:
            pipeline = Pipeline(self._learner, frame.image, card_sets, self._examiner)
            habits = pipeline.profile.lesson.habits if pipeline.profile else None
            with self._lock:
                self._pipeline, self._lessons = pipeline, Lessons(pipeline)
                self._follower = Follower(self._table, game, frame.time, habits)
                self._follower.look_through(pipeline.scene.viewpoint.size, pipeline.colours)
            networks.warm_up()
        observations = self._pipeline.see(frame)
        self._note_rest(self._pipeline.scene, frame)
        if self.recorder:
            self.recorder.note(self._pipeline, frame.time, observations)
        self._recognition = self._recogniser.in_play(game, frame.image)
        with self._lock:
            self._follower.hear(observations, frame.time)
            self._lessons.take_from(self._follower)
        return self._pipeline.scene.interval

    def _forget(self) -> None:
        """What was seen belongs to another game, camera or clock. The moves stay, and so do their doubts."""
        with self._lock:
            follower, self._follower = self._follower, None
            self._pipeline = self._lessons = self._recognition = None
            if follower:
                follower.close()

    def _match_feed(self) -> Feed | None:
        source = self._wanted_source()
        if (self._feed.source if self._feed else None) is not source:
            if self._feed:
                self._feed.close()
            self._forget()
            self._scene = self._at_rest = None
            self._feed = Feed(source, self._wake.set, self._patience, self.recorder) if source else None
            self._cued = self._fault = None
        return self._feed

    def _cue(self, video: VideoFile, game: Snapshot | None, held: bool) -> bool:
        """A recording plays from the start of a game, and over and over for the wizard. Says if it was rewound."""
        under_way = game is not None and bool(game.steps) and not game.state.finished
        before, self._cued = self._cued, (game.game_id if game else None, held)
        if before and (before == self._cued or (under_way and before[0] == self._cued[0])):
            return False
        video.rewind(playing=held or (game is not None and not game.steps), looping=held)
        return True

    def _publish(self) -> None:
        with self._lock:
            feed, status = self._feed, Status()
            if feed:
                failing = self._pipeline and self._follower and self._pipeline.is_failing(self._follower.now)
                cause = feed.check() or ("vision" if self._fault or failing else None)
                status = status_of(feed, cause, self._held, self._pipeline, self._follower, self._recognition)
            changed, self._status = status != self._status, status
        if changed:
            self._table.touch()
