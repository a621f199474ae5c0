"""The cheap gate before any model: what moves, what has changed and what is in the way, from tiny pictures.

Everything here is in the pixels of a glance, in which a cow is about `COW` pixels long.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from vision.detections import Box, Image, Point

Mask: TypeAlias = NDArray[np.uint8]
"""Height × width, non-zero where true."""

COW = 10
STILL_FOR = 0.2
"""Seconds without movement before a picture counts as still."""

# Brightness is compared on a log scale, where a change of exposure adds the same to every pixel.
_STEPS_PER_LOG = 80
_LOG = np.round(_STEPS_PER_LOG * np.log1p(np.arange(256) / 14)).astype(np.uint8)
_VISIBLE = 9
_ABOVE_NOISE = 5
_SURROUNDINGS = (COW + 3, COW + 3)
_STIR = 5
"""Changed pixels that count as movement: a small part of one cow."""
_HAND = 2.5 * COW
"""A change that spreads further than this is no toppling cow."""
_CROWDED_OUT = 1.5
"""Seconds that a change waits for movement beside it to end."""
_BACKGROUNDS = 4


@dataclass(frozen=True, eq=False)
class Glance:
    """`detail` is `light` less its local average, so lamps, exposure and soft shadows do not show in it."""

    light: Image
    detail: Image

    @classmethod
    def of(cls, small: Image) -> "Glance":
        light = cast(Image, cv2.LUT(small, _LOG))
        return cls(light, cast(Image, cv2.addWeighted(light, 1, cv2.blur(light, _SURROUNDINGS), -1, 128)))


def miniature(image: Image, size: tuple[int, int]) -> Image:
    """Averages a sample of the pixels, so that the cost is the same from any camera."""
    double = cv2.resize(image, (2 * size[0], 2 * size[1]), interpolation=cv2.INTER_NEAREST)
    return cast(Image, cv2.resize(double, size, interpolation=cv2.INTER_AREA))


def changed(before: Image, now: Image) -> Mask:
    """Where two `detail` pictures differ by more than the camera's noise."""
    return _visible(cv2.absdiff(before, now))


def _visible(difference: cv2.typing.MatLike) -> Mask:
    limit = max(_VISIBLE, _ABOVE_NOISE * float(np.median(difference[::9, ::9])))
    grey = cv2.blur(cv2.cvtColor(difference, cv2.COLOR_BGR2GRAY), (2, 2))
    return cast(Mask, cv2.threshold(grey, min(limit, 3 * _VISIBLE), 255, cv2.THRESH_BINARY)[1])


def _grown(mask: cv2.typing.MatLike, by: int) -> Mask:
    return cast(Mask, cv2.dilate(mask, np.ones((2 * by + 1, 2 * by + 1), np.uint8)))


def _solid(mask: Mask) -> Mask:
    return cast(Mask, cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((2, 2), np.uint8)))


def _busyness(light: Image) -> NDArray[np.float32]:
    ranges = cv2.morphologyEx(cv2.cvtColor(light, cv2.COLOR_BGR2GRAY), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    return np.asarray(cv2.blur(ranges, (5, 5)), np.float32)


class Zone:
    """A polygon and the window around it, with each pixel's depth inside it (negative outside)."""

    def __init__(self, polygon: Sequence[Point], size: tuple[int, int]) -> None:
        inside = np.zeros(size[::-1], np.uint8)
        cv2.fillPoly(inside, [np.round(polygon).astype(np.int32)], (1,))
        left, top, width, height = cv2.boundingRect(_grown(inside, 3 * COW)) if inside.any() else (0, 0, *size)
        self.origin = (left, top)
        self.window = np.s_[top : top + height, left : left + width]
        inside = inside[self.window]
        self.depth = cv2.distanceTransform(inside, cv2.DIST_L2, 3) - cv2.distanceTransform(1 - inside, cv2.DIST_L2, 3)
        self._watched = (self.depth > -COW / 3).astype(np.uint8)
        self._approach = (self.depth > -1.5 * COW).astype(np.uint8)

    def count(self, mask: Mask) -> int:
        """How many pixels of `mask`, which covers the window, are in the zone or on its edge."""
        return cv2.countNonZero(cv2.bitwise_and(mask, self._watched))

    def differs(self, before: Glance, now: Glance) -> bool:
        return self.count(changed(before.detail[self.window], now.detail[self.window])) >= _STIR

    def spread(self, mask: Mask) -> int:
        """How far apart the pixels of `mask` in and around the zone lie, specks aside."""
        return max(cv2.boundingRect(cv2.bitwise_and(_solid(mask), self._approach))[2:])


class Gate:
    """Says when one zone has changed and come to rest, whatever goes on around it."""

    def __init__(self, zone: Zone) -> None:
        self._zone = zone
        self._anchor: Image | None = None
        self._passed: Image | None = None
        self._moved_at = 0.0
        self._unsettled = self._asked = True
        self.touched = True
        """Whether something as large as a hand has come by since the last `let_through`."""

    @property
    def moving(self) -> bool:
        return self._unsettled

    def opens(self, time: float, glance: Glance) -> bool:
        """Whether the zone is still, and differs from when it was last let through."""
        now = glance.detail[self._zone.window]
        # Against where the rest began, not the frame before, so that slow movement adds up.
        if self._anchor is None or self._zone.count(changed(self._anchor, now)) >= _STIR:
            self._anchor, self._moved_at, self._unsettled = now, time, True
            if not self.touched and self._passed is not None:
                self.touched = self._zone.spread(changed(self._passed, now)) > _HAND
        if not self._unsettled or time - self._moved_at < STILL_FOR - 0.01:
            return False
        self._unsettled = self._asked or self._passed is None or self._zone.count(changed(self._passed, now)) >= _STIR
        return self._unsettled

    def let_through(self, glance: Glance) -> None:
        self._passed = glance.detail[self._zone.window]
        self._unsettled = self._asked = self.touched = False

    def ask_again(self) -> None:
        """Makes it open at the next still moment, changed or not."""
        self._unsettled = self._asked = True


class Obstruction:
    """Tells whether something that is not a piece reaches into a zone from outside it: a hand, an arm, a sleeve."""

    def __init__(self, zone: Zone) -> None:
        self._zone = zone
        self._backgrounds: list[tuple[Image, Mask]] = []

    def remember(self, glance: Glance, pieces: Iterable[tuple[Point, float]] = ()) -> None:
        """Takes this for a picture with nothing in the way. The first one given is never forgotten."""
        self._backgrounds.append((glance.light[self._zone.window], self._without(pieces)))
        del self._backgrounds[1:-_BACKGROUNDS]

    def blocks(self, glance: Glance, pieces: Iterable[tuple[Point, float]]) -> bool:
        """`pieces` are the centres and radii of whatever was recognised."""
        now, bare = glance.light[self._zone.window], self._without(pieces)
        backgrounds = reversed(self._backgrounds)
        return bool(self._backgrounds) and all(self._intrudes(old, now, bare & seen) for old, seen in backgrounds)

    def _without(self, pieces: Iterable[tuple[Point, float]]) -> Mask:
        bare = np.ones(self._zone.depth.shape, np.uint8)
        left, top = self._zone.origin
        for (x, y), radius in pieces:
            cv2.circle(bare, (round(x - left), round(y - top)), round(radius), (0,), cv2.FILLED)
        return bare

    def _intrudes(self, background: Image, now: Image, bare: Mask) -> bool:
        weight = bare.astype(np.float32)[..., None]
        share = cv2.blur(weight, _SURROUNDINGS)[..., None] + 1e-3
        relit = now - cv2.blur((now.astype(np.float32) - background) * weight, _SURROUNDINGS) / share
        # A pixel's slack either way forgives a camera that has crept.
        nearby = np.ones((3, 3), np.uint8)
        beyond = np.maximum(relit - cv2.dilate(background, nearby), cv2.erode(background, nearby) - relit)
        foreign = _visible((1.5 * beyond * weight).clip(0, 255).astype(np.uint8))
        # On a busy surface that slack hides a hand's outline, but the pattern goes missing under it.
        foreign[(_busyness(background) > _VISIBLE / 2 + 3 * _busyness(now)) & (bare > 0)] = 255
        _, parts = cv2.connectedComponents(_grown(foreign, 2))
        depth = self._zone.depth
        outside = depth < -2 * COW
        for edge in (np.s_[0], np.s_[-1], np.s_[:, 0], np.s_[:, -1]):
            outside[edge] = True  # Where the zone runs to the picture's edge, arms come straight in.
        deep = depth > min(COW, float(depth.max()) / 2)
        return bool(np.intersect1d(parts[deep], parts[outside]).any())


class Motion:
    """Where in the whole picture things are moving, worked out a few times a second."""

    def __init__(self) -> None:
        self._last: tuple[float, Image] | None = None
        self.mask: Mask | None = None

    def update(self, time: float, glance: Glance) -> bool:
        """Whether `mask` is now fresh."""
        if self._last and time - self._last[0] < STILL_FOR - 0.01:
            return False
        moving = changed(self._last[1], glance.detail) if self._last else None
        self._last = (time, glance.detail)
        if moving is not None:
            moving = _solid(moving)
            self.mask = _grown(moving, COW // 2) if cv2.countNonZero(moving) else moving
        return moving is not None


class Changes:
    """The parts of the picture that differ from when they were last read, and are at rest."""

    def __init__(self, smallest: int, ignored: Iterable[Sequence[Point]] = ()) -> None:
        """Changes less than `smallest` pixels across, and those within the `ignored` polygons, are passed over."""
        self._smallest = smallest
        self._ignored = [np.round(polygon).astype(np.int32) for polygon in ignored]
        self._read: Image | None = None
        self._waiting_since = math.inf

    def ready(self, time: float, glance: Glance, moving: Mask) -> list[Box]:
        """The settled parts with nothing moving near them. An arm is not worth reading, but a fidget may never stop."""
        boxes = self.settled(glance, moving)
        calm = [box for box in boxes if not moving[_around(box, COW)].any()]
        if time - self._waiting_since >= _CROWDED_OUT:
            calm = boxes
        self._waiting_since = math.inf if calm == boxes else min(self._waiting_since, time)
        return calm

    def settled(self, glance: Glance, moving: Mask) -> list[Box]:
        height, width = moving.shape
        if self._read is None:
            return [(0, 0, width, height)]
        still = cv2.subtract(changed(self._read, glance.detail), moving)
        if cv2.countNonZero(still) < _STIR:
            return []
        for polygon in self._ignored:
            cv2.fillPoly(still, [polygon], (0,))
        margin = COW // 2
        count, _, stats, _ = cv2.connectedComponentsWithStats(_grown(still, margin))
        return [
            (left, top, left + across, top + down)
            for left, top, across, down, _ in stats[1:count].tolist()
            if min(across, down) - 2 * margin >= self._smallest
        ]

    def mark_read(self, glance: Glance, moving: Mask, box: Box) -> None:
        """What was moving in or near `box` may have hidden something in it, so it counts as changed."""
        if self._read is None:
            self._read = glance.detail.copy()
        inside, near = _around(box, 0), _around(box, COW)
        self._read[inside] = glance.detail[inside]
        self._read[near][moving[near] > 0] = 0

    def explain(self, glance: Glance, centres: Iterable[Point]) -> None:
        """Cows have come to these places or left them, which is no reason to read them again."""
        if self._read is None:
            return
        for x, y in centres:
            window = _around((round(x), round(y), round(x), round(y)), COW + 2)
            self._read[window] = glance.detail[window]

    def forget(self, box: Box | None = None) -> None:
        if box is None:
            self._read = None
        elif self._read is not None:
            self._read[_around(box, 0)] = 0


def _around(box: Box, margin: int) -> tuple[slice, slice]:
    left, top, right, bottom = box
    return np.s_[max(0, top - margin) : bottom + margin, max(0, left - margin) : right + margin]


def sharpness(image: Image) -> float:
    """Fine detail relative to coarse, which falls while a lens hunts for focus but not when the light changes."""
    grey = cv2.pyrDown(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY).astype(np.float32))  # Noise is not detail.
    fine, coarse = (cv2.norm(grey, cv2.blur(grey, (side, side)), cv2.NORM_L2) for side in (3, 11))
    return float(fine / (coarse + 1))
