"""The rolling area and the two fields, as polygons in a picture's pixels."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from vision.detections import Box, Point, Size

Polygon: TypeAlias = tuple[Point, ...]

ZONE_NAMES = ("roll", "ranch", "prairie")
MAX_CORNERS = 1000

_GRID = 256
_TOUCHING = 0.02


@dataclass(frozen=True)
class Zones:
    roll: Polygon | None = None
    ranch: Polygon | None = None
    prairie: Polygon | None = None

    def items(self) -> Iterator[tuple[str, Polygon]]:
        """The zones that are drawn, by name."""
        for name in ZONE_NAMES:
            if polygon := getattr(self, name):
                yield name, polygon

    def scaled(self, across: float, down: float) -> "Zones":
        return self.moved(np.diag([across, down, 1.0]))

    def in_shares(self, size: Size) -> "Zones":
        """From the pixels of a picture of `size` to shares of its width and height."""
        return self.scaled(1 / size[0], 1 / size[1])

    def moved(self, homography: NDArray[np.floating]) -> "Zones":
        """These zones in another view, given the 3 × 3 matrix from this one to that."""
        return Zones(**{name: _projected(polygon, homography) for name, polygon in self.items()})

    def fields_under_roll(self) -> list[str]:
        """The fields that the rolling area overlaps, whose cows would be taken for a roll."""
        roll = self.roll
        if roll is None:
            return []
        return [name for name, polygon in self.items() if name != "roll" and _overlap(roll, polygon) > _TOUCHING]


def contains(polygon: Polygon, point: Point, margin: float = 0.0) -> bool:
    """Whether `point` is inside `polygon`, or within `margin` pixels of it."""
    distance = cv2.pointPolygonTest(np.array(polygon, np.float32), (float(point[0]), float(point[1])), True)
    return bool(distance >= -margin)


def bounding_box(polygon: Polygon, size: Size, margin: float = 0.0) -> Box:
    """The box around `polygon`, grown by `margin` and kept inside a picture of `size`."""
    corners = np.array(polygon, np.float64)
    left, top = np.clip(np.floor(corners.min(axis=0) - margin), 0, size).astype(int).tolist()
    right, bottom = np.clip(np.ceil(corners.max(axis=0) + margin), 0, size).astype(int).tolist()
    return left, top, right, bottom


def whole_view(size: Size) -> Polygon:
    return (0, 0), (size[0], 0), size, (0, size[1])


def area(polygon: Polygon) -> float:
    return float(cv2.contourArea(np.array(polygon, np.float32)))


def untangled(polygon: Polygon) -> Polygon:
    """Four corners given in any order, put so that their edges do not cross."""
    if len(polygon) != 4:
        return polygon
    a, b, c, d = polygon
    if _crosses(a, b, c, d):
        return a, c, b, d
    if _crosses(b, c, d, a):
        return a, b, d, c
    return polygon


def _crosses(a: Point, b: Point, c: Point, d: Point) -> bool:
    return _side(a, b, c) * _side(a, b, d) < 0 and _side(c, d, a) * _side(c, d, b) < 0


def _side(start: Point, end: Point, point: Point) -> float:
    return (end[0] - start[0]) * (point[1] - start[1]) - (end[1] - start[1]) * (point[0] - start[0])


def _projected(polygon: Polygon, homography: NDArray[np.floating]) -> Polygon:
    corners = cv2.perspectiveTransform(np.array([polygon], np.float64), np.asarray(homography, np.float64))
    return tuple((x, y) for x, y in corners[0].tolist())


def _overlap(first: Polygon, second: Polygon) -> float:
    """The share of the smaller polygon that the other covers. Drawn on a grid, since either may be concave."""
    corners = np.array(first + second, np.float64)
    origin, extent = corners.min(axis=0), np.maximum(np.ptp(corners, axis=0), 1.0)
    masks = []
    for polygon in (first, second):
        mask = np.zeros((_GRID, _GRID), np.uint8)
        cv2.fillPoly(mask, [np.round((np.array(polygon) - origin) / extent * (_GRID - 1)).astype(np.int32)], (1,))
        masks.append(cv2.erode(mask, np.ones((3, 3), np.uint8)).astype(bool))
    return float((masks[0] & masks[1]).sum() / max(1, min(masks[0].sum(), masks[1].sum())))
