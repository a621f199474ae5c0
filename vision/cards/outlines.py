"""Finds card-shaped outlines without knowing what the cards look like."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from vision.cards.quads import area, axes, flatten, length, pose_of, project
from vision.detections import Floats, Image
from vision.images import resize, shrink
from vision.transforms import resizing

_WORKING_SIDE = 960
_SHORTEST_SIDE = 20
_MOST_BLOBS = 400
_MOST_IN_A_BLOB = 6
_LEAST_EDGE = 0.5
_LEAST_PRINT = 2.5
_SAMPLES_A_SIDE = 24
_SNAP_OFFSETS = np.arange(-2, 2.1, 0.5)


@dataclass(frozen=True)
class CardOutline:
    quad: Floats
    edge: float
    """How much of it runs along an edge in the picture: about 0.3 by chance, and up to 1."""
    split: bool
    """Cut from a longer shape, on the guess that it is one of several cards that touch."""


def find_outlines(image: Image, empty: Image | None = None) -> list[CardOutline]:
    """Every quad with something printed in it, clearest first. One card may have several: its rim, its panel."""
    small = shrink(image, _WORKING_SIDE)
    if min(small.shape[:2]) < 2 * _SHORTEST_SIDE:
        return []
    background = None if empty is None else _lab(resize(empty, small.shape[1], small.shape[0]))
    lab = _lab(small)
    guesses = [guess for contour in _blobs(lab, background) for guess in _cards_in(contour)]
    if not guesses:
        return []
    quads, edges = _snap(lab, np.array([quad for quad, _ in guesses]))
    grey = cast(Image, cv2.cvtColor(small, cv2.COLOR_BGR2GRAY))
    kept: list[int] = []
    for index in sorted(np.flatnonzero(edges > _LEAST_EDGE).tolist(), key=lambda i: 0.05 * guesses[i][1] - edges[i]):
        if not _is_among(quads[index], quads[kept]) and _print_strength(grey, quads[index]) > _LEAST_PRINT:
            kept.append(index)
    enlarge = resizing(small.shape, image.shape)
    return [CardOutline(project(enlarge, quads[index]), float(edges[index]), guesses[index][1]) for index in kept]


def _lab(image: Image) -> Floats:
    lab = cv2.cvtColor(image, cv2.COLOR_BGR2Lab).astype(np.float32)
    return cast(Floats, cv2.GaussianBlur(lab, (0, 0), 0.8))


def _masks(lab: Floats, background: Floats | None) -> Iterator[NDArray[Any]]:
    """Many ways to cut the picture in two, in the hope that one follows each card's edge."""
    channels = cv2.split(lab)
    for channel, step in zip(channels, (18, 7, 7), strict=True):
        low, high = np.percentile(channel[::6, ::6], (0.5, 99.5))
        for level in np.arange(low + step / 2, high, max(step, (high - low) / 10)):
            yield channel > level
    height, width = lab.shape[:2]
    coarse = cv2.resize(lab, (48, max(2, 48 * height // width)), interpolation=cv2.INTER_AREA).astype(np.uint8)
    tables = [cv2.resize(cv2.medianBlur(coarse, 21).astype(np.float32), (width, height))]
    if background is not None:
        tables.append(background + np.median((lab - background)[::8, ::8], axis=(0, 1)))
    for table in tables:
        change = cv2.GaussianBlur(_magnitude(lab - table), (0, 0), 0.8)
        for level in (3.5, 6, 10, 17, 30):
            yield cv2.morphologyEx((change > level).view(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    slope = np.hypot(*(_magnitude(cv2.Sobel(lab, -1, *order, scale=1 / 8)) for order in ((1, 0), (0, 1))))
    for level in (0.9, 1.5, 3, 7):
        yield cv2.morphologyEx((slope > level).view(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))


def _magnitude(colours: NDArray[Any]) -> Floats:
    return cast(Floats, cv2.sqrt(cv2.transform(colours * colours, np.ones((1, 3)))))


def _blobs(lab: Floats, background: Floats | None) -> list[Floats]:
    """The contours that come near to filling a rectangle, without repeats."""
    height, width = lab.shape[:2]
    found: dict[tuple[int, ...], tuple[float, Floats]] = {}
    for mask in _masks(lab, background):
        for contour in cv2.findContours(mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
            if len(contour) < 4 * _SHORTEST_SIDE:
                continue
            short, long = sorted(cv2.minAreaRect(contour)[1])
            if short < _SHORTEST_SIDE or long > 8 * short or short * long > 0.85 * width * height:
                continue
            fill = cv2.contourArea(contour) / (short * long)
            x, y, across, down = cv2.boundingRect(contour)
            place = (x // 3, y // 3, (x + across) // 3, (y + down) // 3)
            if fill > found.get(place, (0.55,))[0]:
                found[place] = fill, contour[:, 0].astype(np.float32)
    largest_first = sorted(found.values(), key=lambda blob: -blob[0] * len(blob[1]) ** 0.25)
    return [contour for _, contour in largest_first[:_MOST_BLOBS]]


def _cards_in(contour: Floats) -> Iterator[tuple[Floats, bool]]:
    """The contour as one card, and as each number of touching cards that its length allows."""
    box = cv2.boxPoints(cv2.minAreaRect(contour)).astype(float)
    if area(box) < 0:
        box = box[::-1]
    across, down = length(np.array(axes(box)))
    if across < down:
        box, across, down = np.roll(box, 1, axis=0), down, across
    if across < 2.3 * down:
        yield from ((quad, False) for quad in _fit_cards(_convex(contour), box, 1))
    for count in range(2, _MOST_IN_A_BLOB + 1):
        if 0.45 < across / count / down < 1.2 or (count == 4 and 1.2 <= across / count / down < 1.6):
            yield from ((quad, True) for quad in _fit_cards(contour, box, count))


def _convex(contour: Floats) -> Floats:
    """Points all along the hull, since art that matches the table bites into a card's contour."""
    hull = cv2.convexHull(contour)[:, 0]
    hull = np.vstack([hull, hull[:1]])
    travelled = np.concatenate([[0], np.cumsum(length(np.diff(hull, axis=0)))])
    stops = np.linspace(0, travelled[-1], 120)
    return np.column_stack([np.interp(stops, travelled, hull[:, axis]) for axis in range(2)]).astype(np.float32)


def _fit_cards(points: Floats, box: Floats, count: int) -> Iterator[Floats]:
    pose = pose_of(box)
    u, v = project(np.linalg.inv(pose), points).T
    ends = [_line(v, u, (abs(v) < 0.27) & (side * u > 0.5 - 0.5 / count)) for side in (-1, 1)]
    if ends[0] is None or ends[1] is None:
        return
    for left, right in pairwise(np.linspace(ends[0], ends[1], count + 1)):
        middle = abs(u - (left[1] + right[1]) / 2 - v * (left[0] + right[0]) / 2) < 0.36 * (right[1] - left[1])
        top, bottom = (_line(u, v, middle & (side * v > 0.1)) for side in (-1, 1))
        if top is not None and bottom is not None:
            corners = [_crossing(*lines) for lines in ((left, top), (right, top), (right, bottom), (left, bottom))]
            quad = project(pose, np.array(corners))
            if _is_card_shaped(quad):
                yield quad


def _line(along: Floats, off: Floats, chosen: NDArray[np.bool_]) -> Floats | None:
    """Slope and intercept of `off` against `along`."""
    along, off = along[chosen], off[chosen]
    if len(along) < 5:
        return None
    centre, level = along.mean(), off.mean()
    along = along - centre
    slope = along @ (off - level) / (along @ along + 1e-9)
    return np.array([slope, level - slope * centre])


def _crossing(upright: Floats, level: Floats) -> tuple[float, float]:
    u = (upright[0] * level[1] + upright[1]) / max(0.1, 1 - upright[0] * level[0])
    return u, level[0] * u + level[1]


def _is_card_shaped(quad: Floats) -> bool:
    sides = length(quad - np.roll(quad, 1, axis=0))
    if sides.min() < _SHORTEST_SIDE or sides.max() > 2.6 * sides.min():
        return False
    opposite = abs(np.log(sides[:2] / sides[2:])).max()
    return bool(opposite < 0.25 and area(quad) > 0.75 * np.sqrt(sides.prod()))


def _snap(lab: Floats, quads: Floats) -> tuple[Floats, Floats]:
    """Moves each side onto the nearest edge. Returns the new quads and how well each follows edges."""
    starts, runs = quads, np.roll(quads, -1, axis=1) - quads
    normals = runs[..., ::-1] * (1, -1) / length(runs)[..., None]
    shares = np.linspace(0.1, 0.9, _SAMPLES_A_SIDE)
    stops = starts[:, :, None] + shares[:, None] * runs[:, :, None]
    places = (stops[:, :, :, None] + _SNAP_OFFSETS[:, None] * normals[:, :, None, None]).astype(np.float32)
    xs, ys = (places[..., axis].reshape(len(quads), -1) for axis in range(2))
    slope_x, slope_y = (
        cv2.remap(cv2.Sobel(lab, -1, *order, scale=1 / 8), xs, ys, cv2.INTER_LINEAR).reshape(*places.shape[:-1], 3)
        for order in ((1, 0), (0, 1))
    )
    normal_x, normal_y = (normals[..., axis, None, None, None].astype(np.float32) for axis in range(2))
    crossing = np.square(slope_x * normal_x + slope_y * normal_y).sum(-1)
    sideways = np.square(slope_y * normal_x - slope_x * normal_y).sum(-1)
    # Every way of moving the side's two ends, as the offset that it passes through at each stop.
    first, last = (ends.ravel() for ends in np.indices((len(_SNAP_OFFSETS),) * 2))
    paths = np.round(np.linspace(first, last, _SAMPLES_A_SIDE, axis=1)).astype(int)
    every_stop = np.arange(_SAMPLES_A_SIDE)
    moved = _SNAP_OFFSETS[first] ** 2 + _SNAP_OFFSETS[last] ** 2
    best = ((crossing**0.25)[:, :, every_stop, paths].mean(-1) * (1 - 0.012 * moved)).argmax(-1)
    on_edge = np.take_along_axis(crossing / (crossing + 5 * sideways + 0.5), paths[best][..., None], axis=-1)
    ends = [
        np.dstack([stops[:, :, stop] + _SNAP_OFFSETS[offsets[best], None] * normals, np.ones(best.shape)])
        for stop, offsets in ((0, first), (-1, last))
    ]
    lines = np.cross(ends[0], ends[1])
    corners = np.cross(np.roll(lines, 1, axis=1), lines)
    return corners[..., :2] / corners[..., 2:], on_edge.mean(axis=(1, 2, 3))


def _is_among(quad: Floats, others: Floats) -> bool:
    gaps = length(others[:, :, None] - quad).min(axis=2).max(axis=1)
    return bool((gaps < 1 + 0.015 * np.sqrt(abs(area(quad)))).any())


def _print_strength(grey: Image, quad: Floats) -> float:
    inside = flatten(grey, pose_of(quad), 32, 32)[4:-4, 4:-4].astype(np.float32)
    return float((inside - cv2.GaussianBlur(inside, (0, 0), 3)).std())
