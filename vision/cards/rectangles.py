"""Finds cards of about a known size by their four straight edges, though a hand or a die may hide a part."""

from collections.abc import Iterator
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from vision.cards.plane import Plane, to_view
from vision.cards.quads import UNIT_QUAD, length, project
from vision.detections import Box, Floats, Image
from vision.transforms import scaling

_CARD_PX = 36
"""A card's width in the view from above."""
_ANGLES = np.radians(np.arange(0, 90, 4.5))
_SIZES = (0.89, 0.945, 1.0, 1.055, 1.11, 1.17)
"""Of either side. The field cards, which give the size, are often outlined without a band."""
_WEIGHTS = np.array([0.7, 1.5, 1.5], np.float32)
"""Of lightness and the two axes of colour."""
_CLEAR_STEP = 3.0
"""The change of colour in a pixel at which an edge counts by half."""
_LEAST_SCORE = 0.54
"""A hand or a sleeve scores less, and a card with a hand on one end more."""
_OTHER_SIZE, _LARGER = 0.25, 0.2
"""What counts against a rectangle for its misfit, and for it for its size: a panel has edges as clear as its card's."""
_SIDE_BY_SIDE = 0.85
"""In card widths, between the middles of two that do not overlap."""


def find_rectangles(image: Image, region: Box, plane: Plane) -> list[Floats]:
    """The quads of those that lie within `region`, clearest first, each with a short side on top."""
    left, top, right, bottom = region
    to_table = scaling(_CARD_PX) @ plane.to_table @ to_view(image.shape)
    corners = project(to_table, np.array([(left, top), (right, top), (right, bottom), (left, bottom)], float))
    low, size = corners.min(axis=0), np.ptp(corners, axis=0).clip(1, 30 * _CARD_PX).astype(int)
    to_image = np.linalg.inv(to_table) @ scaling(1, shift=tuple(low))
    slopes = _slopes(image, to_image, size)
    found = [fit for angle in _ANGLES for fit in _best_at(slopes, angle, plane.tallness)]
    kept: list[Floats] = []
    for _, quad in sorted(found, key=lambda fit: -fit[0]):
        if all(length((quad - other).mean(axis=0)) > _SIDE_BY_SIDE * _CARD_PX for other in kept):
            kept.append(quad)
    return [project(to_image, quad) for quad in kept]


def _slopes(image: Image, to_image: Floats, size: NDArray[np.intp]) -> Floats:
    """The squares and the product of the colour's slopes along x and y, seen from above."""
    flags, twice = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, to_image @ scaling(0.5, shift=(-0.25, -0.25))
    view = cv2.warpPerspective(image, twice, tuple(2 * size), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    lab = cv2.cvtColor(cv2.resize(view, tuple(size), interpolation=cv2.INTER_AREA), cv2.COLOR_BGR2Lab)
    across, down = (cv2.Sobel(lab, cv2.CV_32F, *order, scale=1 / 8) * _WEIGHTS for order in ((1, 0), (0, 1)))
    return np.dstack([(across * across).sum(2), (down * down).sum(2), (across * down).sum(2)])


def _best_at(slopes: Floats, angle: float, tallness: float) -> Iterator[tuple[float, Floats]]:
    """The rectangles whose sides run at this angle and square to it, with their scores."""
    cos, sin, (height, width) = np.cos(angle), np.sin(angle), slopes.shape[:2]
    size = round(width * cos + height * sin), round(width * sin + height * cos)
    turn = np.array([(cos, -sin, 0), (sin, cos, 0), (0, 0, 1)])
    back = scaling(1, shift=(width / 2, height / 2)) @ turn @ scaling(1, shift=(-size[0] / 2, -size[1] / 2))
    mixes = np.array([(cos**2, sin**2, 2 * sin * cos), (sin**2, cos**2, -2 * sin * cos)])
    turned = cv2.warpAffine(cv2.transform(slopes, mixes), back[:2], size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    along, square = cv2.split(np.maximum(turned, 0))
    upright, level = (one / (one + 6 * other + _CLEAR_STEP**2) for one, other in ((along, square), (square, along)))
    for shape in ((1, tallness), (tallness, 1)):
        yield from ((score, project(back, quad)) for score, quad in _peaks(upright, level, shape))


def _peaks(upright: Floats, level: Floats, shape: tuple[float, float]) -> Iterator[tuple[float, Floats]]:
    """`upright` and `level` say how far each pixel is an edge that runs that way."""
    wide, tall = (round(0.9 * _CARD_PX * side) | 1 for side in shape)
    sides = _pairs(cast(Floats, cv2.blur(upright, (1, tall))), shape[0], 1)
    ends = _pairs(cast(Floats, cv2.blur(level, (wide, 1))), shape[1], 0)
    score = cast(Floats, np.sqrt(sides.max(axis=0).clip(0) * ends.max(axis=0).clip(0)))
    is_peak = (score > _LEAST_SCORE) & (score == cv2.dilate(score, np.ones((9, 9), np.uint8)))
    for y, x in np.argwhere(is_peak):
        extent = [
            2 * _half(side, _SIZES[pairs[:, y, x].argmax()]) for side, pairs in zip(shape, (sides, ends), strict=True)
        ]
        quad = UNIT_QUAD * extent + (x, y)
        yield float(score[y, x]), quad if shape[1] > shape[0] else np.roll(quad, 1, axis=0)


def _pairs(lines: Floats, side: float, axis: int) -> Floats:
    """For each size, how well two edges run that far apart on either side of each pixel."""
    reach, count = _half(side, _SIZES[-1]), lines.shape[axis]
    padded = np.moveaxis(np.pad(lines, [(reach, reach) if one == axis else (0, 0) for one in (0, 1)]), axis, 0)
    scores = []
    for size in _SIZES:
        before, after = (padded[reach + way * _half(side, size) :][:count] for way in (-1, 1))
        bias = _LARGER * np.log(size) - _OTHER_SIZE * abs(np.log(size))
        scores.append(
            np.moveaxis(0.35 * (before + after) + 0.3 * np.minimum(before, after) + np.float32(bias), 0, axis)
        )
    return np.array(scores)


def _half(side: float, size: float) -> int:
    return round(_CARD_PX * side * size / 2)
