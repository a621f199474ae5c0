"""A camera that fails on demand."""

import threading
import time

import cv2
import numpy as np

from vision.sources import Patience, Source, SourceError, Stream

QUICK = Patience(stale=1.0, stuck_reading=1.5, first_retry=0.05, slowest_retry=0.1)
_GRAIN = np.random.default_rng(0)


def noise():
    return _GRAIN.integers(0, 255, (48, 64, 3), np.uint8)


def write_video(path, frames, fps=10):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), fps, frames[0].shape[1::-1])
    for frame in frames:
        writer.write(frame)
    writer.release()
    return path


class FakeCamera(Source, Stream):
    """Shows `picture` with a little noise, unless `fault` is unplugged, busy, frozen, blocked, buggy or slow."""

    kind = "webcam"
    name = spec = "Fake camera"
    frozen_after = 0.3

    def __init__(self, picture=None, fault=None):
        self.picture = noise() if picture is None else picture
        self.fault = fault
        self.openings = self.closings = self._frames = 0
        self.wake = threading.Event()
        self._hang = False

    def hang_once(self):
        self._hang = True

    def open(self):
        while self.fault == "slow":
            time.sleep(0.02)
        if self.fault in ("unplugged", "busy"):
            raise SourceError(self.name, "not_found" if self.fault == "unplugged" else "busy")
        self.openings += 1
        return self

    def grab(self):
        time.sleep(0.03)
        if self._hang:
            self._hang = False
            self.wake.wait()
        while self.fault == "blocked":
            time.sleep(0.02)
        if self.fault in ("unplugged", "busy"):
            raise SourceError(self.name, "unplugged")
        if self.fault == "buggy":
            raise cv2.error("a driver's own error")
        return time.monotonic()

    def retrieve(self):
        self._frames += self.fault != "frozen"
        picture = self.picture.copy()
        picture[0, 0, 0] = self._frames % 256
        return picture

    def close(self):
        self.closings += 1
