"""Takes a hunting brightness out of the frames.

Thumbnails ignore a change of gain. But a camera that shifts its black level adds the same to every pixel, which is far
more to a dark one than to a pale one, and every card and cow would seem to move.
"""

import math
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from vision.detections import Image

_SAMPLE = (64, 36)
_NOTICEABLE, _OTHER_THING = 1.5, 8.0
"""In levels: a shift worth taking out, and a difference beyond which a place shows something else."""
_REFERENCE_LASTS, _FORGETS_IN = 2.0, 15.0
"""Seconds: for which frames are compared with one, and in which a lasting shift becomes the usual level."""


class Flicker:
    def __init__(self) -> None:
        self._reference: NDArray[np.float32] | None = None
        self._renewed_at = -math.inf
        self._shift = self._lowest = self._highest = 0.0

    def steadied(self, time: float, image: Image) -> Image:
        """The picture itself, unless its level has lately shifted."""
        sample = cv2.resize(image, _SAMPLE, interpolation=cv2.INTER_NEAREST).astype(np.float32)
        if self._reference is not None:
            self._follow(sample, self._reference)
        if not 0 <= time - self._renewed_at < _REFERENCE_LASTS:
            kept = math.exp(-_REFERENCE_LASTS / _FORGETS_IN)
            self._shift, self._lowest, self._highest = (
                kept * one for one in (self._shift, self._lowest, self._highest)
            )
            self._reference, self._renewed_at = sample - np.float32(self._shift), time
        if self._highest - self._lowest < 2 * _NOTICEABLE:
            return image
        # What one frame loses at black or at white is taken from all, so that it does not come and go.
        tones = np.clip(np.arange(256) - self._shift, -self._lowest, 255 - self._highest)
        return cast(Image, cv2.LUT(image, tones.round().astype(np.uint8)))

    def _follow(self, sample: NDArray[np.float32], reference: NDArray[np.float32]) -> None:
        glance = np.sort((sample - reference).ravel()[::31])
        if abs(glance[len(glance) // 2] - self._shift) < _NOTICEABLE:
            return
        unclipped = (sample > 2) & (sample < 253)
        now, before = sample[unclipped], reference[unclipped]
        if not now.size:
            return
        shift = float(np.median(now - before))
        gain = float(np.median(before / np.maximum(now - self._shift, 1)))
        by_shift, by_gain = (
            np.minimum(abs(fitted - before), _OTHER_THING).mean()
            for fitted in (now - shift, (now - self._shift) * gain)
        )
        if by_shift < min(by_gain, _OTHER_THING / 2):
            self._shift, self._lowest, self._highest = shift, min(self._lowest, shift), max(self._highest, shift)
