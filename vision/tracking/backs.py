"""Tells a card that was turned over from one that was only put down."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from vision.detections import Card
from vision.view.thumbnails import Difference, Mask, Thumbnail

_TURNING = 2.5
"""Seconds before a face came in which its back may have gone."""
_REACH, _BACK = 1.7, 0.15
"""Where a back is looked for, and how much of one must show, both against the card's own size."""


@dataclass(frozen=True, eq=False)
class _Past:
    """The table as it looked until `until`."""

    until: float
    table: Thumbnail
    faces: tuple[Card, ...]


class Backs:
    """Nobody teaches the backs. One is whatever was neither table nor a face, lay about there, and has gone."""

    def __init__(self, bare: Thumbnail, scale: float) -> None:
        self._bare, self._scale = bare, scale
        self._past: deque[_Past] = deque()

    def remember(self, until: float, table: Thumbnail, faces: Iterable[Card]) -> None:
        self._past.append(_Past(until, table.copy(), tuple(faces)))
        while until - self._past[0].until > 2 * _TURNING:
            self._past.popleft()

    def lay_under(self, card: Card, arrived: float, now: Thumbnail) -> bool:
        near, least = self._mask(card, _REACH), _BACK * cv2.countNonZero(self._mask(card, 1))
        for past in reversed(self._past):
            if past.until < arrived - _TURNING:
                break
            back = near & Difference(self._bare, past.table).changed() & Difference(past.table, now).tinted
            for face in past.faces:
                back &= ~self._mask(face, 1.25)
            if cv2.countNonZero(back) > least:
                return True
        return False

    def _mask(self, card: Card, zoom: float) -> Mask:
        return mask_of(card, zoom, self._scale, self._bare.shape)


def mask_of(card: Card, zoom: float, scale: float, shape: tuple[int, ...]) -> Mask:
    centre, mask = np.array((card.x, card.y)), np.zeros(shape[:2], np.uint8)
    corners = (centre + zoom * (np.array(card.corners) - centre)) * scale
    cv2.fillPoly(mask, [corners.round().astype(np.int32)], (255,))
    return mask
