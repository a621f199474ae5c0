"""From compressed bytes to pictures, through PyAV, which reports a bad frame and decodes the next."""

import time
from abc import abstractmethod
from collections import deque
from collections.abc import Callable, Generator
from typing import Any, cast

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.filter import Graph

from vision.detections import Image
from vision.sources.base import SourceError, Stream, TornFrame

_LARGEST_JPEG = 20_000_000
_MOST_FAILED_READS = 100
_TURNS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}


def video_track(container: InputContainer, threads: int = 1) -> av.VideoStream | None:
    """Each decoding thread past the first holds a frame back."""
    track = container.streams.best("video")
    # FFmpeg would play a text file, as a terminal.
    if not isinstance(track, av.VideoStream) or track.codec_context is None or track.codec_context.name == "ansi":
        return None
    track.codec_context.thread_type = "AUTO"
    track.codec_context.thread_count = threads
    return track


def decode(
    container: InputContainer, track: av.VideoStream, on_damage: Callable[[], None] = lambda: None
) -> Generator[av.VideoFrame, None, None]:
    """Every frame that can be had, until the input ends or fails."""
    for packet in _packets(container, track, on_damage):
        try:
            frames = track.decode(packet)
        except av.FFmpegError:
            on_damage()
            continue
        if packet.is_corrupt or any(frame.is_corrupt for frame in frames):
            on_damage()
        yield from frames


def _packets(
    container: InputContainer, track: av.VideoStream, on_damage: Callable[[], None]
) -> Generator["av.Packet[Any]", None, None]:
    for _ in range(_MOST_FAILED_READS):
        try:
            yield from container.demux(track)
        except av.InvalidDataError:
            on_damage()  # Demuxing again goes on from where it failed.
            continue
        except av.FFmpegError:
            on_damage()
        return


class Converter:
    """Makes upright BGR pictures of frames of any size. A filter reuses its buffers, so it is quicker than reformat."""

    def __init__(self) -> None:
        self._graph = Graph()
        self._made_for: tuple[int, int, str] | None = None

    def picture(self, frame: av.VideoFrame) -> Image:
        if self._made_for != (frame.width, frame.height, frame.format.name):
            self._made_for = frame.width, frame.height, frame.format.name
            self._graph = graph = Graph()
            source = graph.add("buffer", "video_size={}x{}:pix_fmt={}:time_base=1/1000".format(*self._made_for))
            to_bgr = graph.add("scale", "threads=1"), graph.add("format", "bgr24")
            graph.link_nodes(source, *to_bgr, graph.add("buffersink")).configure()
        turn = _TURNS.get(round(frame.rotation / 90) % 4)
        self._graph.vpush(frame)
        image = self._graph.vpull().to_ndarray()
        return cast(Image, np.ascontiguousarray(image) if turn is None else cv2.rotate(image, turn))


class JpegStream(Stream):
    """JPEGs one after another. They are found by their own markers, since cameras get the headers between wrong."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._splitter = av.CodecContext.create("mjpeg", "r")
        self._decoder = av.CodecContext.create("mjpeg", "r")
        self._decoder.options = {"err_detect": "explode"}  # or it would fill a torn picture with an older one
        self._decoder.thread_count = 1
        self._converter = Converter()
        self._jpegs: deque[av.Packet[Any]] = deque()
        self._ended = False

    @abstractmethod
    def _read(self) -> bytes:
        """Waits for some more bytes. Empty at the end."""

    @abstractmethod
    def _after_the_end(self) -> None:
        """Makes more bytes come, or raises SourceError."""

    def grab(self) -> float:
        searched = 0
        while not self._jpegs:
            if self._ended:
                self._after_the_end()
            chunk = self._read()
            searched += len(chunk)
            if searched > _LARGEST_JPEG:
                raise SourceError(self._name, "no_frames")
            self._jpegs.extend(self._splitter.parse(chunk or None))
            self._ended = not chunk
            if self._ended:
                self._splitter = av.CodecContext.create("mjpeg", "r")
        self._jpeg = self._jpegs.popleft()
        return time.monotonic()

    def retrieve(self) -> Image:
        try:
            [frame] = self._decoder.decode(self._jpeg)
        except (av.FFmpegError, ValueError):
            raise TornFrame(self._name) from None
        return self._converter.picture(frame)
