"""The live camera: one thread that takes the newest frame and follows the game on the table."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from calibration.profile import Profile
from calibration.zones import Size, Zones
from companion.camera.answers import Answers, Teacher
from companion.camera.eye import Eye
from companion.camera.follower import Follower
from companion.camera.status import CameraState, Status
from companion.games.ushikoro import USHIKORO
from companion.match import Snapshot
from companion.referee.verdicts import Notice
from companion.table import Table
from vision import networks
from vision.detections import Image
from vision.sources import Feed, Frame, Patience, Source, VideoFile

_log = logging.getLogger(__name__)

_TICK = 0.25
_PREVIEW_INTERVAL = 0.1
_AFTER_A_FAULT = 1.0
_FAULT_LINGERS = 3.0
_REALIGNED_NOTICE = 8.0


class Camera:
    def __init__(self, table: Table, patience: Patience | None = None) -> None:
        self.source: Source | None = None
        self.profile: Profile | None = None
        self.on_correction: Teacher | None = None
        self._table, self._patience = table, patience
        self._status = Status()
        self._held_until = 0.0
        self._wake, self._stopping = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="camera", daemon=True)
        self._lock = threading.RLock()
        """Guards the follower, which taps reach from other threads. The rest belongs to the camera's thread."""
        self._follower: Follower | None = None
        self._feed: Feed | None = None
        self._eye: Eye | None = None
        self._eye_profile: Profile | None = None
        self._cued: object = None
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

    def set_profile(self, profile: Profile | None) -> None:
        self.profile = profile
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

    def zones_in(self, size: Size) -> Zones:
        """Where the zones now are in the picture, at `size`."""
        eye = self._eye
        return eye.view.zones_in(size) if eye else Zones()

    @contextmanager
    def answering(self, revision: int) -> Iterator[Answers]:
        """Raises StaleRevision."""
        with self._lock:
            yield Answers(self._table, self._follower, revision, self.on_correction)
            if self._follower:
                self._follower.catch_up()
            self._publish()
        self._wake.set()

    def _game_changed(self, game: Snapshot | None) -> None:
        if game and game.change == "start":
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
            self._wake.wait(_TICK)
            self._wake.clear()
            try:
                self._step()
            except Exception as error:  # Whatever went wrong, taps go on and the camera tries again.
                cause = f"{type(error).__name__}: {error}".splitlines()[0]
                if cause != self._fault:
                    _log.warning("The camera could not follow the table, and will try again (%s)", cause)
                self._fault, self._retry_at = cause, time.monotonic() + _AFTER_A_FAULT
                if self._eye:
                    self._eye.refresh(cards_too=True)
            self._publish()
        if self._feed:
            self._feed.close()

    def _step(self) -> None:
        game = self._table.snapshot()
        game = game if game and game.game == USHIKORO.name else None
        self._match_feed()
        waiting = self._fault is not None and time.monotonic() < self._retry_at
        if not waiting:
            self._match_profile()
        self._match_game(game)
        frame = self._feed.take() if self._feed else None
        if self._feed and self._eye and self._follower and not (self._held or waiting):
            self._follow(frame, self._eye, self._follower)
            self._feed.interval = self._eye.interval
        else:
            if self._feed:
                self._feed.interval = _PREVIEW_INTERVAL
            with self._lock:
                if self._follower:
                    self._follower.catch_up()
        if time.monotonic() > self._retry_at + _FAULT_LINGERS:
            self._fault = None

    def _follow(self, frame: Frame | None, eye: Eye, follower: Follower) -> None:
        with self._lock:
            follower.catch_up()
            if follower.needs_fresh_look:
                follower.needs_fresh_look = False
                eye.refresh()
            needs = follower.needs
        looks = eye.see(frame, needs) if frame else []
        with self._lock:
            follower.now = frame.time if frame else follower.now
            follower.hear(looks, eye.survey if frame else None)
        if looks:
            self._fault = None

    def _match_feed(self) -> None:
        source = self._wanted_source()
        if (self._feed.source if self._feed else None) is source:
            return
        if self._feed:
            self._feed.close()
        self._feed = Feed(source, self._wake.set, self._patience) if source else None
        # What was seen belongs to another camera, and to its clock.
        self._eye = self._eye_profile = self._cued = self._fault = None
        with self._lock:
            self._follower = None

    def _match_profile(self) -> None:
        profile, old = self.profile if self._feed else None, self._eye_profile
        if profile is old:
            return
        if profile and old and self._eye and _same_table(profile, old):
            self._eye.learn(profile)
        else:
            self._eye = None
            with self._lock:
                self._follower = None
            if profile:
                networks.warm_up()
                self._eye = Eye(profile)
        self._eye_profile, self._fault = profile, None

    def _match_game(self, game: Snapshot | None) -> None:
        source = self._feed.source if self._feed else None
        following = game if self._eye else None
        restarted = False
        if isinstance(source, VideoFile):
            restarted = self._cue(source, following)
        known = self._follower.game.game_id if self._follower else None
        if known == (following.game_id if following else None) and not restarted:
            return
        with self._lock:
            sets = self._eye_profile.card_sets if self._eye_profile else ()
            self._follower = Follower(self._table, following, sets) if following else None
        if self._eye:
            self._eye.refresh(cards_too=True)

    def _cue(self, video: VideoFile, game: Snapshot | None) -> bool:
        """A recording plays from the start of a game, and over and over for the wizard. Says if it was rewound."""
        under_way = game is not None and bool(game.steps) and not game.state.finished
        occasion = (game and game.game_id, self._held)
        same_game = isinstance(self._cued, tuple) and self._cued[0] == occasion[0]
        if occasion == self._cued or (under_way and same_game):
            self._cued = occasion
            return False
        self._cued = occasion
        video.rewind(playing=self._held or (game is not None and not game.steps), looping=self._held)
        return True

    def _publish(self) -> None:
        with self._lock:
            status = self._present_status()
            changed, self._status = status != self._status, status
        if changed:
            self._table.touch()

    def _present_status(self) -> Status:
        feed, eye, follower = self._feed, self._eye, self._follower
        if feed is None:
            return Status()
        cause = feed.check() or (self._fault and "vision")
        status = Status(self._state(feed, cause), cause, feed.source.name)
        if eye is None or follower is None:
            return status
        notices = follower.ruling.notices
        if eye.view.realigned_at is not None and follower.now - eye.view.realigned_at < _REALIGNED_NOTICE:
            notices += (Notice("realigned", "realigned"),)
        return replace(
            status,
            die=eye.die if status.state in ("watching", "hand") else None,
            reads_cards=follower.referee.reads_cards,
            question=follower.ruling.question,
            notices=notices,
        )

    def _state(self, feed: Feed, cause: str | None) -> CameraState:
        if cause:
            return "lost"
        if not feed.started:
            return "opening"
        if self._held:
            return "paused"
        if self._eye is None or self._eye.view.zones.roll is None:
            return "untaught"
        if self._eye.view.lost:
            return "moved"
        return "hand" if self._follower and self._eye.hand else "watching"


def _same_table(profile: Profile, other: Profile) -> bool:
    """True of a profile that has only learnt from a correction."""
    same_pictures = (profile.lesson.empty, profile.lesson.view) == (other.lesson.empty, other.lesson.view)
    return same_pictures and (profile.size, profile.zones, profile.card_sets) == (
        other.size,
        other.zones,
        other.card_sets,
    )
