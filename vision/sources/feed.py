"""Keeps a source open whatever happens to it, and holds its newest frame."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from vision.detections import Image
from vision.sources.base import Frame, Source, SourceError, Stream

_log = logging.getLogger(__name__)
_MOST_STUCK_READERS = 3


@dataclass(frozen=True)
class Patience:
    """All in seconds."""

    stale: float = 2.0
    """An older frame is not live."""
    stuck_reading: float = 8.0
    stuck_opening: float = 45.0
    first_retry: float = 0.5
    slowest_retry: float = 5.0


class Feed:
    """Drains the source on a thread of its own, so that a slow reader gets a fresh frame rather than a backlog."""

    def __init__(self, source: Source, on_change: Callable[[], None], patience: Patience | None = None) -> None:
        self.source = source
        self.interval = 0.0
        """Frames that come sooner than this after the last are dropped before being decoded."""
        self._on_change = on_change
        self._patience = patience or Patience()
        self._closed = threading.Event()
        self._taken = threading.Event()
        self._newest: tuple[Frame, float] | None = None
        self._last_taken: Frame | None = None
        self._fault: str | None = None
        self._stream: Stream | None = None
        self._readers: list[threading.Thread] = []
        self._start_reader()

    @property
    def started(self) -> bool:
        return self._newest is not None

    def newest(self) -> Frame | None:
        """The newest frame, if it is live."""
        newest = self._newest
        if newest is None or self._fault or time.monotonic() - newest[1] > self._patience.stale:
            return None
        return newest[0]

    def take(self) -> Frame | None:
        """The newest frame, once."""
        frame = self._newest[0] if self._newest and self.source.can_wait else self.newest()
        if frame is None or frame is self._last_taken:
            return None
        self._last_taken = frame
        self._taken.set()
        return frame

    def check(self) -> str | None:
        """Gives the code of what is wrong, if anything. Call it often: it also replaces a reader that is stuck."""
        if time.monotonic() > self._deadline:
            self._fault = "stalled" if self._newest else "no_frames"
            self._interrupt()
            self._readers = [reader for reader in self._readers if reader.is_alive()]
            if len(self._readers) < _MOST_STUCK_READERS:
                self._start_reader()
        if self._fault is None and self._newest and not self.source.can_wait and self.newest() is None:
            return "stalled"
        return self._fault

    def close(self) -> None:
        self._closed.set()
        self._taken.set()
        self._interrupt()
        # A driver that blocks cannot be woken. Its thread is a daemon, and lets go when the call returns.
        self._reader.join(0.5)

    def _interrupt(self) -> None:
        if stream := self._stream:
            stream.interrupt()

    def _start_reader(self) -> None:
        self._allow(self._patience.stuck_opening)
        self._reader = threading.Thread(target=self._read, name="camera-reader", daemon=True)
        self._readers.append(self._reader)
        self._reader.start()

    def _allow(self, seconds: float) -> None:
        self._deadline = time.monotonic() + seconds

    def _wanted(self) -> bool:
        return not self._closed.is_set() and self._reader is threading.current_thread()

    def _read(self) -> None:
        pause = self._patience.first_retry
        while self._wanted():
            fault = None
            try:
                self._allow(self._patience.stuck_opening)
                with closing(self.source.open()) as stream:
                    self._drain(stream)
            except SourceError as error:
                fault = error.code
            except Exception as error:
                # Only its type: a driver's message may quote the address, password and all.
                _log.debug("%s: %s", self.source.name, type(error).__name__)
                fault = "no_frames"
            if not self._wanted():
                return
            pause = min(2 * pause, self._patience.slowest_retry) if self._fault else self._patience.first_retry
            self._fault = fault
            self._on_change()
            self._allow(pause + self._patience.stuck_opening)
            self._closed.wait(pause)

    def _drain(self, stream: Stream) -> None:
        if self._wanted():
            self._stream = stream
        kept, changed = -np.inf, None
        while self._wanted():
            self._allow(self._patience.stuck_reading)
            moment = stream.grab()
            if moment - kept < self.interval:
                continue
            kept, image = moment, stream.retrieve()
            repeated = self.source.frozen_after is not None and self._repeats(image)
            if changed is None or not repeated:
                changed = moment
            elif moment - changed > (self.source.frozen_after or 0):
                raise SourceError(self.source.name, "frozen")
            # A camera that is still frozen after reopening has not recovered.
            if self._wanted() and not (repeated and self._fault == "frozen"):
                self._publish(Frame(moment, image))

    def _repeats(self, image: Image) -> bool:
        return self._newest is not None and np.array_equal(self._newest[0].image[::23, ::23], image[::23, ::23])

    def _publish(self, frame: Frame) -> None:
        self._taken.clear()
        self._newest, self._fault = (frame, time.monotonic()), None
        self._on_change()
        if self.source.can_wait:
            self._allow(np.inf)
            while self._wanted() and self._last_taken is not frame:
                self._taken.wait(0.2)
                self._taken.clear()
