"""Picks the pictures that the wizard looks at: one each time the table has changed and come to rest."""

import secrets
import threading
from collections import deque
from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.typing import NDArray

from calibration.lesson import MAX_SIDE, size_of
from calibration.zones import Polygon, bounding_box
from vision.detections import Cow, Die, Image
from vision.images import shrink

_KEPT_SHOTS = 4
_SKETCH_SIDE = 240
_CHANGED_LEVELS = 18
_CHANGED_PIXELS = 8
_RELIT_LEVELS = 15
_STILL_S = 0.3
# A shaky stand or a flickering lamp never comes to rest, and must not stop the wizard.
_PATIENCE_S = 5.0

_Sketch = NDArray[np.int16]


@dataclass(eq=False)
class Shot:
    """A picture that a page has been shown, with whatever was then read in it."""

    image: Image
    sketch: _Sketch
    id: str = field(default_factory=lambda: secrets.token_hex(4))
    cows: tuple[Cow, ...] = ()
    die: Die | None = None


class Lookout:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._shots: deque[Shot] = deque(maxlen=_KEPT_SHOTS)
        self._resting: tuple[_Sketch, float] | None = None
        self._settled_at = 0.0

    def watch(self, image: Image, now: float, within: Polygon | None, shown: str | None) -> Shot | None:
        """The `shown` shot while the table still looks like it, a new one once it rests, and None in between."""
        sketch = _sketch(image, within)
        with self._lock:
            current = self.shot(shown)
            if self._resting is None or _differ(self._resting[0], sketch):
                self._resting = sketch, now
            if current is not None and not _differ(current.sketch, sketch):
                self._settled_at = now
                return current
            if not self._settled_at or now - self._settled_at > 2 * _PATIENCE_S:
                self._settled_at = now  # Nobody was looking.
            if now - self._resting[1] < _STILL_S and now - self._settled_at < _PATIENCE_S:
                return None
            self._settled_at = now
            self._shots.append(Shot(shrink(image, MAX_SIDE), sketch))
            return self._shots[-1]

    def shot(self, shot_id: str | None) -> Shot | None:
        return next((shot for shot in tuple(self._shots) if shot.id == shot_id), None)


def _sketch(image: Image, within: Polygon | None) -> _Sketch:
    """`within` is in shares of the picture's width and height."""
    if within:
        width, height = size_of(image)
        left, top, right, bottom = bounding_box(tuple((x * width, y * height) for x, y in within), (width, height))
        image = image[top:bottom, left:right] if right > left and bottom > top else image
    return cv2.blur(shrink(image, _SKETCH_SIDE), (3, 3)).astype(np.int16)


def _differ(first: _Sketch, second: _Sketch) -> bool:
    if first.shape != second.shape:
        return True
    change = first - second
    # Auto-exposure breathes; only a real change of light counts.
    relit = np.median(change[::4, ::4], axis=(0, 1))
    changed = np.abs(change - relit).max(axis=2) > _CHANGED_LEVELS
    return bool(np.abs(relit).max() > _RELIT_LEVELS or changed.sum() >= _CHANGED_PIXELS)
