"""Frames that a phone's browser posts."""

import threading
import time

from vision.detections import Image
from vision.sources.base import Frame, Source, SourceError, Stream

_PATIENCE = 3.0


class Phone(Source):
    kind = "phone"
    name = spec = "phone"

    def __init__(self) -> None:
        self._arrival = threading.Condition()
        self._newest: Frame | None = None

    def push(self, image: Image) -> None:
        with self._arrival:
            self._newest = Frame(time.monotonic(), image)
            self._arrival.notify_all()

    def open(self) -> Stream:
        return _Pushed(self)

    def frame_after(self, moment: float) -> Frame:
        with self._arrival:
            self._arrival.wait_for(lambda: self._newest and self._newest.time > moment, _PATIENCE)
            if self._newest is None or self._newest.time <= moment:
                raise SourceError(self.name, "stalled" if self._newest else "no_frames")
            return self._newest


class _Pushed(Stream):
    def __init__(self, phone: Phone) -> None:
        self._phone = phone
        self._time = time.monotonic() - 1

    def grab(self) -> float:
        frame = self._phone.frame_after(self._time)
        self._time, self._image = frame.time, frame.image
        return frame.time

    def retrieve(self) -> Image:
        return self._image

    def close(self) -> None:
        """The phone stays connected, whoever is listening."""
