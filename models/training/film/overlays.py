"""What is laid over a still because it is too quick or too large to render: tumbling cows, and a mug."""

from dataclasses import dataclass

import cv2
import numpy as np

from models.training.scenes.arrays import Array

Point = tuple[float, float]

_REACH = 0.75
"""Of a cow's cut-out, in cow lengths."""
_SPIN = 500
"""Degrees that a cow turns on its way."""


@dataclass(frozen=True)
class Tumble:
    """Cows on their way from `start` to `ends`, in pixels. `progress` runs from 0 to 1."""

    start: Point
    ends: tuple[Point, ...]
    progress: float

    def drawn_between(self, before: Array, landed: Array, pixels_per_unit: float) -> Array:
        """Each cow is cut from the picture in which it has `landed`."""
        frame, reach = before.copy(), round(_REACH * pixels_per_unit)
        side = (2 * reach, 2 * reach)
        for index, end in enumerate(self.ends):
            left = (1 - self.progress) ** (1.5 + index % 3 / 2)
            x, y = np.array(end) + left * (np.array(self.start) - end)
            cow, bare = (cv2.getRectSubPix(picture, side, end) for picture in (landed, before))
            cover = np.clip(cv2.absdiff(cow, bare).max(axis=2) / 25, 0, 1).astype(np.float32)
            cover *= cv2.circle(np.zeros(side, np.float32), (reach, reach), reach, (1,), -1)
            warp = cv2.getRotationMatrix2D((reach, reach), (-1) ** index * _SPIN * left, 1)
            warp[:, 2] += (x - reach, y - reach)
            lay_over(frame, cv2.blur(cow, (3, 3)), cover, warp)
        return np.asarray(frame)


@dataclass(frozen=True)
class Mug:
    """Seen from above, centred at (x, y) in the picture."""

    x: float
    y: float

    def drawn_on(self, still: Array, pixels_per_unit: float) -> Array:
        colour, cover = _mug()
        centre = np.array(cover.shape[::-1]) / 2
        warp = cv2.getRotationMatrix2D(tuple(centre), 8, pixels_per_unit / 40)
        warp[:, 2] += np.array((self.x, self.y)) - centre
        frame = still.copy()
        lay_over(frame, colour, cover, warp)
        return np.asarray(frame)


def _mug() -> tuple[Array, Array]:
    colour, cover = np.full((140, 200, 3), (226, 232, 236), np.uint8), np.zeros((140, 200), np.uint8)
    cv2.circle(cover, (100, 70), 62, 255, -1, cv2.LINE_AA)
    cv2.line(cover, (150, 70), (186, 70), 255, 20, cv2.LINE_AA)
    cv2.circle(colour, (100, 70), 54, (176, 184, 190), -1, cv2.LINE_AA)
    cv2.circle(colour, (102, 74), 46, (24, 40, 66), -1, cv2.LINE_AA)
    return colour, cover.astype(np.float32) / 255


def lay_over(frame: Array, colour: Array, cover: Array, warp: Array) -> None:
    """Draws on `frame`. `warp` is from the pixels of `colour` and `cover` to its own."""
    height, width = cover.shape
    corners = cv2.transform(np.array([[(0, 0), (width, 0), (width, height), (0, height)]], float), warp)[0]
    left, top = np.maximum(corners.min(axis=0), 0).astype(int)
    right, bottom = np.maximum(corners.max(axis=0), 0).astype(int)
    window = frame[top:bottom, left:right]
    if window.size:
        warp = warp - ((0, 0, left), (0, 0, top))
        colour, cover = (cv2.warpAffine(layer, warp, window.shape[1::-1]) for layer in (colour, cover))
        window[:] = cv2.blendLinear(colour, window, cover, 1 - cover)
