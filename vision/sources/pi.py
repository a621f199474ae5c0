"""Raspberry Pi cameras, which OpenCV cannot open: `rpicam-vid` pipes their frames as JPEGs."""

import os
import re
import shutil
import subprocess
import time
from typing import cast

import cv2
import numpy as np

from vision.detections import Image
from vision.sources.base import Source, SourceError, Stream
from vision.sources.capture import WANTED_SIZE

_JPEG_START, _JPEG_END = b"\xff\xd8", b"\xff\xd9"
_LARGEST_JPEG = 20_000_000
_FPS = 15


def _program() -> str | None:
    return shutil.which("rpicam-vid") or shutil.which("libcamera-vid")


class PiCamera(Source):
    kind = "pi"
    frozen_after = 5.0

    def __init__(self, number: int = 0) -> None:
        self.number = number
        self.spec = f"pi:{number}" if number else "pi"
        self.name = f"Raspberry Pi camera {number + 1}" if number else "Raspberry Pi camera"

    def open(self) -> Stream:
        if (program := _program()) is None:
            raise SourceError(self.name, "not_found")
        width, height = WANTED_SIZE
        options = f"--camera {self.number} --timeout 0 --nopreview --flush --codec mjpeg --quality 90"
        options += f" --width {width} --height {height} --framerate {_FPS} --output -"
        try:
            return _JpegPipe([program, *options.split()], self.name)
        except OSError:
            raise SourceError(self.name, "busy") from None


def list_pi_cameras() -> list[PiCamera]:
    if (program := _program()) is None:
        return []
    try:
        listing = subprocess.run([program, "--list-cameras"], capture_output=True, text=True, timeout=10, check=False)
    except (OSError, subprocess.TimeoutExpired):
        return []
    return [PiCamera(int(number)) for number in re.findall(r"^(\d+) : ", listing.stdout + listing.stderr, re.MULTILINE)]


class _JpegPipe(Stream):
    def __init__(self, command: list[str], name: str) -> None:
        self._name = name
        self._process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        assert self._process.stdout is not None
        self._pipe = self._process.stdout
        self._unread = bytearray()
        self._jpeg = b""

    def grab(self) -> float:
        while (end := self._unread.find(_JPEG_END)) < 0:
            chunk = os.read(self._pipe.fileno(), 1 << 18)
            if not chunk or len(self._unread) > _LARGEST_JPEG:
                raise SourceError(self._name, "unplugged" if self._jpeg else "busy")
            self._unread += chunk
        self._jpeg = bytes(self._unread[max(0, self._unread.find(_JPEG_START)) : end + 2])
        del self._unread[: end + 2]
        return time.monotonic()

    def retrieve(self) -> Image:
        image = cv2.imdecode(np.frombuffer(self._jpeg, np.uint8), cv2.IMREAD_COLOR)
        if image is None:
            raise SourceError(self._name, "no_frames")
        return cast(Image, image)

    def interrupt(self) -> None:
        self._process.kill()

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._pipe.close()
