"""What to change about the camera's view, and where the rolling area and the fields might be."""

from collections.abc import Sequence
from enum import StrEnum
from itertools import combinations
from statistics import median
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from vision.cards.learning import SMALLEST_CARD_PX
from vision.cards.loose import find_card_quads
from vision.cards.plane import camera_tilt, to_view
from vision.cards.quads import Floats, area, as_points, axes, length, pose_of, project, quad_of, scaling
from vision.detections import Card, Cow, Image, Point
from vision.images import shrink

SMALLEST_COW_PX = 32
STEEPEST_TILT = 40
"""Degrees from straight down."""

_WIDEST_BLUR = 2.3
"""The spread of the sharpest edges, in pixels of a picture at most 1280 wide."""
_GRID = 32
_FIELD_REACH = (1.9, 1.45)


class Advice(StrEnum):
    too_dark = "too_dark"
    too_bright = "too_bright"
    glare = "glare"
    blurred = "blurred"
    too_far = "too_far"
    too_low = "too_low"


def advise(image: Image, cows: Sequence[Cow] = (), cards: Sequence[Card] = ()) -> tuple[Advice, ...]:
    """What is wrong with the view, worst first. Distance and angle are judged only when pieces or cards are in it."""
    small = shrink(image, 320)
    grey = cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)
    # A black table is not dark if what lies on it is well lit.
    if np.median(grey) < 50 and np.percentile(grey, 99.7) < 95:
        return (Advice.too_dark,)
    if (grey > 248).mean() > 0.3:
        return (Advice.too_bright,)
    quads = [np.array(card.corners) for card in cards] or find_card_quads(image)
    faults = {
        Advice.glare: _has_glare(small),
        Advice.blurred: _edge_spread(shrink(image, 1280)) > _WIDEST_BLUR,
        Advice.too_far: _is_too_far(cows, quads),
        Advice.too_low: len(quads) > 1 and camera_tilt(project(to_view(image.shape), np.array(quads))) > STEEPEST_TILT,
    }
    return tuple(advice for advice, applies in faults.items() if applies)


def suggest_zones(image: Image) -> dict[str, tuple[Point, ...]]:
    """A clear rolling area; and the two fields, the Ranch taken as the left one, if two like cards are in view."""
    height, width = image.shape[:2]
    cards = find_card_quads(image)
    fields = [np.clip(zone, 0, (width - 1, height - 1)) for zone in _field_zones(cards)]
    taken = np.zeros((_GRID, _GRID), np.uint8)
    for quad in (*cards, *fields):
        cv2.fillConvexPoly(taken, (quad * _GRID / (width, height)).astype(np.int32), 1)
    blocked = cv2.dilate(taken, np.ones((3, 3), np.uint8)) > 0
    # The top and bottom of the view are left for the players' cards where there is room.
    choices = ((blocked | _off_the_table(image), 7), (blocked, 7), (blocked, 1), (np.zeros_like(blocked), 7))
    boxes = (_largest_clear_box(obstacles, margin) for obstacles, margin in choices)
    left, top, right, bottom = next(box for box in boxes if box is not None)
    roll = np.array([(left, top), (right, top), (right, bottom), (left, bottom)]) * (width, height) / _GRID
    names = ("roll", "ranch", "prairie")
    return {name: as_points(zone.round(1)) for name, zone in zip(names, (roll, *fields), strict=False)}


def _has_glare(small: Image) -> bool:
    """A burnt-out patch that fades into the table. White paper ends at a sharp edge instead."""
    whiteness = small.min(axis=2)
    burnt = cv2.morphologyEx((whiteness > 235).astype(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    if burnt.mean() < 0.002 or np.median(whiteness) > 205:
        return False
    near, far = (cv2.dilate(burnt, np.ones((side, side), np.uint8)) for side in (3, 5))
    return bool((whiteness[far > near] > 215).sum() > max(20, 0.25 * (far > near).sum()))


def _edge_spread(image: Image) -> float:
    """Blurring a sharp edge flattens it much more than a soft one. Gives 0 where there are no edges to judge by."""
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY).astype(np.float32)
    little, much = 1.0, 3.0
    fine, coarse = (cv2.magnitude(*_slopes(grey, sigma)) for sigma in (little, much))
    crests = (coarse > 3) & (coarse > 0.97 * cv2.dilate(coarse, np.ones((5, 5), np.uint8)))
    if crests.sum() < 100:
        return 0.0
    directions = np.array([slope[crests] / coarse[crests] for slope in _slopes(grey, much)])
    if np.linalg.eigvalsh(directions @ directions.T)[0] < 0.03 * crests.sum():
        return 0.0  # Soft edges that all run one way are a shadow or wood grain.
    flattening = max(1.01, float(np.percentile(fine[crests] / coarse[crests], 85))) ** 2
    return float(np.sqrt(max(0.0, (much**2 - flattening * little**2) / (flattening - 1))))


def _slopes(grey: Floats, blur: float) -> tuple[Floats, Floats]:
    smooth = cv2.GaussianBlur(grey, (0, 0), blur)
    return cast(Floats, cv2.Sobel(smooth, -1, 1, 0, scale=1 / 8)), cast(
        Floats, cv2.Sobel(smooth, -1, 0, 1, scale=1 / 8)
    )


def _is_too_far(cows: Sequence[Cow], cards: list[Floats]) -> bool:
    if cows:
        return median(cow.size for cow in cows) < SMALLEST_COW_PX
    sides = [np.sort(length(np.array(axes(quad)))) for quad in cards]
    # A die is small too, but square.
    widths = [short for short, long in sides if long > 1.22 * short]
    return len(widths) > 1 and bool(max(widths) < SMALLEST_CARD_PX)


def _field_zones(cards: list[Floats]) -> list[Floats]:
    """Zones around the likeliest pair: wider than the cards, since a herd spills over, but not into each other."""
    pairs = [pair for pair in combinations(cards, 2) if abs(np.log(area(pair[0]) / area(pair[1]))) < 0.4]
    if not pairs:
        return []
    pair = max(pairs, key=lambda pair: np.sqrt(area(pair[0])) - 0.1 * length((pair[0] - pair[1]).mean(axis=0)))
    zones = []
    for card, other in (pair, pair[::-1]):
        across, down = length(np.array(axes(card)))
        reach = np.array(_FIELD_REACH if across < down else _FIELD_REACH[::-1])
        apart = abs(project(np.linalg.inv(pose_of(card)), other.mean(axis=0)))
        reach[apart.argmax()] = min(reach[apart.argmax()], 0.94 * apart.max())
        zones.append(quad_of(pose_of(card) @ scaling(*reach)))
    return zones


def _off_the_table(image: Image) -> NDArray[np.bool_]:
    cells = cv2.resize(shrink(image, 320), (_GRID, _GRID), interpolation=cv2.INTER_AREA)
    lab = cv2.cvtColor(cv2.medianBlur(cells, 5), cv2.COLOR_BGR2Lab) * (0.5, 1, 1)
    return length(lab - np.median(lab[8:-8, 6:-6], axis=(0, 1))) > 26


def _largest_clear_box(blocked: NDArray[np.bool_], margin: int) -> tuple[int, int, int, int] | None:
    """In grid cells, no wider than a throw needs, and as near the middle as it can be."""
    totals = cv2.integral(blocked.astype(np.uint8))
    columns, rows = np.arange(1, _GRID), np.arange(margin, _GRID - margin + 1)
    left, top, right, bottom = np.meshgrid(columns, rows, columns, rows, indexing="ij", sparse=True)
    obstacles = totals[bottom, right] - totals[top, right] - totals[bottom, left] + totals[top, left]
    fits = (obstacles == 0) & (right - left >= 7) & (right - left <= 14) & (bottom - top >= 9)
    merit = fits * ((right - left) * (bottom - top) - 0.1 * abs(left + right - _GRID) - 0.1 * abs(top + bottom - _GRID))
    if not fits.any():
        return None
    best = np.unravel_index(merit.argmax(), merit.shape)
    return int(columns[best[0]]), int(rows[best[1]]), int(columns[best[2]]), int(rows[best[3]])
