"""A drawn hand and arm, laid over a still."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from models.training.film.overlays import lay_over
from models.training.scenes.arrays import Array

_PIXELS_PER_UNIT = 24
_SIZE = (200, 640)
_PALM = (100, 120)
_SKINS = ((150, 182, 228), (122, 158, 208), (164, 192, 234), (92, 124, 172))
_SLEEVES = ((120, 82, 60), (96, 120, 84), (104, 96, 168), (190, 190, 196))


@dataclass(frozen=True)
class Hand:
    """The palm is at (x, y) in the picture. At 0 degrees the fingers point up it."""

    x: float
    y: float
    degrees: float
    owner: int

    def drawn_on(self, still: Array, pixels_per_unit: float) -> Array:
        warp = cv2.getRotationMatrix2D(_PALM, self.degrees, pixels_per_unit / _PIXELS_PER_UNIT)
        warp[:, 2] += np.array([self.x, self.y]) - _PALM
        frame = still.copy()
        lay_over(frame, *_sprite(self.owner), warp)
        return np.asarray(frame)


@cache
def _sprite(owner: int) -> tuple[Array, Array]:
    """Colour and cover. The shadow is part of it, as black with partial cover."""
    mask = np.zeros(_SIZE[::-1], np.uint8)
    cv2.ellipse(mask, _PALM, (41, 50), 0, 0, 360, 255, -1, cv2.LINE_AA)
    fingers = (((72, 100), (60, 34), 18), ((91, 90), (87, 18), 19), ((110, 90), (113, 24), 18))
    for start, end, width in (*fingers, ((128, 100), (138, 48), 16), ((76, 146), (34, 104), 21)):
        cv2.line(mask, start, end, 255, width, cv2.LINE_AA)
    cv2.fillConvexPoly(mask, np.array([(72, 150), (128, 150), (142, 640), (58, 640)], np.int32), 255, cv2.LINE_AA)
    cv2.fillConvexPoly(mask, np.array([(62, 270), (138, 270), (152, 640), (48, 640)], np.int32), 255, cv2.LINE_AA)
    body = mask.astype(np.float32) / 255
    roundness = 0.62 + 0.38 * np.tanh(cv2.distanceTransform(mask, cv2.DIST_L2, 3) / 9)
    paint = np.where(np.arange(_SIZE[1])[:, None, None] < 270, _SKINS[owner], _SLEEVES[owner]) * roundness[..., None]
    cover = np.maximum(body, 0.35 * cv2.GaussianBlur(np.roll(body, 14, axis=1), (0, 0), 8))
    return (paint * (body / np.maximum(cover, 1e-3))[..., None]).astype(np.uint8), cover
