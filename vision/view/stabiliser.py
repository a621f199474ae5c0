"""Holds the picture still: registers every frame to one view, through tremble, sway and bumps."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from vision.detections import Box, Image, Size
from vision.transforms import Matrix, resizing, scaling
from vision.view.thumbnails import Difference, Thumbnail, logarithm, pattern, reduced

Locator: TypeAlias = Callable[[Image, Matrix, bool], Matrix | None]
"""Finds the homography from the view's pixels to a frame's, if it can, given a guess and whether that has slipped."""

_MOST_CORNERS, _LEAST_CORNERS = 48, 6
_STEADY, _AGREEING = 0.08, 0.35
"""In thumbnail pixels: a movement too small to correct, and how far a corner may be from the common movement."""
_NEAR_ENOUGH, _IN_REGISTER = 1.5, 0.3
"""In pixels: from the view, and between frames. A window out by less is cut: that is faster and sharper."""
_BUMP = 0.015
"""As a share of the view's width."""
_KEY_LASTS, _KEY_FAILS = 4.0, 0.6
_RETRY = 1.5
_ANOTHER_THING = 16
"""A difference of pattern beyond which a pixel shows something else, and says no more about the registration."""
_FLOW = {"winSize": (13, 13), "maxLevel": 2, "criteria": (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.02)}


@dataclass(frozen=True, eq=False)
class Registered:
    """A frame, with the homography from the view's pixels to its own."""

    time: float
    image: Image
    to_frame: Matrix
    thumbnail: Thumbnail

    def window(self, box: Box) -> Image:
        """That part of the view, at full size."""
        return mean_window([self], box)


def mean_window(frames: Sequence[Registered], box: Box) -> Image:
    """That part of the view, averaged over the frames against noise. They are matched to the last one's pixels."""
    size, last = (box[2] - box[0], box[3] - box[1]), frames[-1]
    to_last = _snapped(last.to_frame @ scaling(1, shift=box[:2]), size, _NEAR_ENOUGH)
    to_view = np.linalg.inv(last.to_frame) @ to_last
    windows = [_cut(frame.image, _snapped(frame.to_frame @ to_view, size, _IN_REGISTER), size) for frame in frames]
    if len(windows) == 1:
        return windows[0]
    total = np.zeros(windows[0].shape, np.float32)
    for window in windows:
        cv2.accumulate(window, total)
    return cast(Image, cv2.convertScaleAbs(total, alpha=1 / len(windows)))


@dataclass(frozen=True, eq=False)
class _Key:
    time: float
    pattern: Image
    corners: NDArray[np.float32]


class Stabiliser:
    """Follows corners from a recent key frame. `locate` anchors it at the start, and after a bump."""

    def __init__(self, size: Size, thumbnail_size: Size, locate: Locator | None = None) -> None:
        self._size, self._thumbnail_size, self._locate = size, thumbnail_size, locate
        self._enlarge = resizing(thumbnail_size[::-1], size[::-1])
        self.to_frame: Matrix = np.eye(3)
        self.frame_size: Size | None = None
        self.lost = False
        """The view could not be found. The picture is still held steady, but places in it mean nothing."""
        self.bumped_at = -math.inf
        self._missed = self._slipped = False
        self._key: _Key | None = None
        self._last: Thumbnail | None = None
        self._followed_at = self._located_at = -math.inf
        self._anchored: Matrix | None = None

    @property
    def corners(self) -> NDArray[np.float32]:
        """The places that are followed, in a thumbnail's pixels."""
        return self._key.corners if self._key else np.zeros((0, 2), np.float32)

    def register(self, time: float, image: Image) -> Registered:
        frame_size = (image.shape[1], image.shape[0])
        if frame_size != self.frame_size:
            self.to_frame, self.frame_size = _fitting(self._size, frame_size), frame_size
            self._key, self._anchored, self._located_at = None, None, -math.inf
        small = reduced(image, self._reduced_width)
        thumbnail = self._thumbnail(small, self.to_frame)
        if self._key and (movement := _movement(self._key, pattern(thumbnail))) is not None:
            self._followed_at = time
            thumbnail = self._follow(self._key, movement, small, thumbnail)
        self._slipped |= self._key is not None and len(self._key.corners) >= _LEAST_CORNERS and self._followed_at < time
        if anchored := self._anchor(time, image):
            thumbnail = self._thumbnail(small, self.to_frame)
        if anchored or self._needs_a_key(time, thumbnail):
            self._key = _key(time, pattern(thumbnail))
        self._last = thumbnail
        return Registered(time, image, self.to_frame, thumbnail)

    def _follow(self, key: _Key, movement: Matrix, small: Image, thumbnail: Thumbnail) -> Thumbnail:
        """Makes the movement if the picture as a whole bears it out, and gives the thumbnail as it then is.

        On a plain table most corners are on pieces. When many of those are moved at once, some agree by chance.
        """
        if _furthest(movement, np.eye(3), self._thumbnail_size) <= _STEADY:
            return thumbnail
        moved = self.to_frame @ self._enlarge @ movement @ np.linalg.inv(self._enlarge)
        followed = self._thumbnail(small, moved)
        if _mismatch(key, followed) >= _mismatch(key, thumbnail):
            return thumbnail
        self.to_frame = moved
        return followed

    def _needs_a_key(self, time: float, thumbnail: Thumbnail) -> bool:
        """A key passes its error on for good, so one that still serves is not replaced while an arm is moving."""
        if self._key is None or self._last is None:
            return True
        age = time - self._key.time
        if time - self._followed_at > _KEY_FAILS:
            return age > _KEY_FAILS
        return age > 3 * _KEY_LASTS or (age > _KEY_LASTS and not Difference(self._last, thumbnail).changed().any())

    @property
    def _reduced_width(self) -> int:
        """The frame's width at the thumbnail's scale."""
        assert self.frame_size is not None
        return round(self.frame_size[0] / math.sqrt(abs(np.linalg.det((self.to_frame @ self._enlarge)[:2, :2]))))

    def _anchor(self, time: float, image: Image) -> bool:
        """Looks for the view afresh if it is in doubt, and says whether it did."""
        bump = _BUMP * image.shape[1]
        strayed = self._anchored is None or _furthest(self.to_frame, self._anchored, self._size) > bump
        if self._locate is None or not (strayed or self._slipped) or time - self._located_at < _RETRY:
            return False
        found, self._located_at = self._locate(image, self.to_frame, self._slipped), time
        # An arm can hide the table for a moment, so it takes two failures.
        self.lost, self._missed = found is None and self._missed, found is None
        self._slipped = self._missed
        if found is not None and _furthest(found, self.to_frame, self._size) > bump / 6:
            self.to_frame = found
        if self._anchored is not None and _furthest(self.to_frame, self._anchored, self._size) > bump:
            self.bumped_at = time
        self._anchored = self.to_frame
        return True

    def _thumbnail(self, small: Image, to_frame: Matrix) -> Thumbnail:
        assert self.frame_size is not None
        to_small = resizing(self.frame_size[::-1], small.shape) @ to_frame @ self._enlarge
        return logarithm(_warped(small, to_small, self._thumbnail_size, cv2.INTER_LINEAR))


def _fitting(size: Size, frame_size: Size) -> Matrix:
    """The view across the frame's width, undistorted and centred."""
    zoom = frame_size[0] / size[0]
    return scaling(zoom, shift=((zoom - 1) / 2, (frame_size[1] - zoom * size[1] + zoom - 1) / 2))


def _snapped(to_image: Matrix, size: Size, tolerance: float) -> Matrix:
    """A shift by whole pixels, if one is that near."""
    middle = np.array(size) / 2
    x, y = np.round(cv2.perspectiveTransform(middle[None, None], to_image)[0, 0] - middle)
    shift = scaling(1, shift=(x, y))
    return shift if _furthest(shift, to_image, size) < tolerance else to_image


def _cut(image: Image, to_image: Matrix, size: Size) -> Image:
    x, y = to_image[:2, 2].astype(int)
    inside = min(x, y) >= 0 and x + size[0] <= image.shape[1] and y + size[1] <= len(image)
    if inside and np.array_equal(to_image, scaling(1, shift=(x, y))):
        return image[y : y + size[1], x : x + size[0]]
    if abs(np.linalg.det(to_image[:2, :2])) > 2:
        image = cast(Image, cv2.blur(image, (2, 2)))  # Against aliasing; it moves the picture half a pixel.
        to_image = scaling(1, shift=(0.5, 0.5)) @ to_image
    return _warped(image, to_image, size, cv2.INTER_CUBIC)


def _warped(image: Image, to_image: Matrix, size: Size, interpolation: int) -> Image:
    flags, border = interpolation | cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE
    if to_image[2, :2].any():
        return cast(Image, cv2.warpPerspective(image, to_image, size, flags=flags, borderMode=border))
    return cast(Image, cv2.warpAffine(image, to_image[:2] / to_image[2, 2], size, flags=flags, borderMode=border))


def _furthest(first: Matrix, second: Matrix, size: Size) -> float:
    """How far apart the two put a corner of the picture."""
    corners = np.array([[(0, 0), (size[0], 0), size, (0, size[1])]], np.float64)
    return float(abs(cv2.perspectiveTransform(corners, first) - cv2.perspectiveTransform(corners, second)).max())


def _key(time: float, picture: Image) -> _Key:
    inside = np.zeros_like(picture)
    inside[8:-8, 8:-8] = 1
    corners = cv2.goodFeaturesToTrack(picture, _MOST_CORNERS, 0.02, picture.shape[1] / 28, mask=inside, blockSize=5)
    return _Key(
        time, picture, np.zeros((0, 2), np.float32) if corners is None else corners.reshape(-1, 2).astype(np.float32)
    )


def _movement(key: _Key, now: Image) -> Matrix | None:
    """The turn, zoom and shift that most corners share. Hands and moved pieces are outvoted."""
    if len(key.corners) < _LEAST_CORNERS:
        return None
    places, found, errors = cv2.calcOpticalFlowPyrLK(key.pattern, now, key.corners, None, **_FLOW)  # type: ignore[call-overload]
    kept = (found.ravel() > 0) & (errors.ravel() < 12)
    before, after = key.corners[kept], places[kept]
    enough = max(_LEAST_CORNERS, len(key.corners) // 4)
    if _spans(before[abs(after - before).max(axis=1, initial=0) < _STEADY], max(enough, len(before) // 2), now):
        return np.eye(3)
    if len(before) < enough:
        return None
    similarity, agree = cv2.estimateAffinePartial2D(before, after, ransacReprojThreshold=_AGREEING, maxIters=100)
    if similarity is None or not _spans(before[agree.ravel() > 0], enough, now):
        return None
    return np.vstack([similarity, (0, 0, 1)])


def _mismatch(key: _Key, thumbnail: Thumbnail) -> float:
    return cv2.mean(np.minimum(cv2.absdiff(key.pattern, pattern(thumbnail)), _ANOTHER_THING))[0]


def _spans(corners: NDArray[np.float32], enough: int, picture: Image) -> bool:
    """One card that is slid along is not the table."""
    return len(corners) >= enough and bool(np.ptp(corners, axis=0).max() > 0.2 * max(picture.shape))
