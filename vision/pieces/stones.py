"""Counts stones that touch. The finder sees one alone but misses most of a clump, and all of a box's look alike."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from itertools import combinations

import cv2
import numpy as np

from vision.detections import Box, Floats, Image, Point, Stone
from vision.pieces.coat import chroma_of
from vision.view.thumbnails import Mask, grown, where

_REMEMBERED = 15
_STANDS_OUT, _ITS_COLOUR = 0.45, 0.45
"""How far the stones' colour must be from the table's and from grey; and, of that, how near a pixel must be to it."""
_ALONE = (0.35, 1.15)
"""One stone's area, in the square of its length."""
_LARGEST_CLUMP = 19
"""In stones: the box's, and a margin. Anything larger of their colour is a card's back or a mug."""
_ROOM = 0.68
"""In stone lengths, between the middles of two. By area alone, a cube that shows its sides is more than one."""
_THINNEST, _THICKEST = 0.3, 1.15
"""In stone lengths: how deep inside a clump its deepest point is. A card's border is thinner, and its back thicker."""


class Clumps:
    """Learns the stones' colour and area from those that the finder sees."""

    def __init__(self) -> None:
        self._colours: deque[Floats] = deque(maxlen=_REMEMBERED)
        self._areas: deque[tuple[float, float]] = deque(maxlen=_REMEMBERED)
        """Each with its length, both against a cow's at that place."""

    def missed(
        self,
        image: Image,
        region: Box,
        found: Sequence[Stone],
        known: Sequence[Stone],
        table: Floats,
        cow_at: Callable[[Point], float],
    ) -> list[Stone]:
        """The stones in `region` besides those just `found` and those `known`. `table` is its BGR.

        `cow_at` gives a cow's length at a place, which is how perspective is allowed for.
        """
        left, top, right, bottom = region
        chroma = chroma_of(image[top:bottom, left:right])
        inside = [one for one in (*found, *known) if left <= one.x < right - 1 and top <= one.y < bottom - 1]
        for stone in (one for one in inside if one in found):
            x, y, reach = round(stone.x) - left, round(stone.y) - top, max(1, round(stone.size / 4))
            middle = chroma[max(0, y - reach) : y + reach + 1, max(0, x - reach) : x + reach + 1]
            self._colours.append(np.median(middle, axis=(0, 1)))
        if (mask := self._of_their_colour(chroma, table, cow_at((left, top)))) is None:
            return []
        count, labels, boxes, _ = cv2.connectedComponentsWithStats(mask, connectivity=4)
        # The lines of a card's back cut it into strips, which lie closer together than a pile does to anything else.
        wholes = np.asarray(cv2.connectedComponents(grown(mask, round(cow_at((left, top)) / 12)))[1], np.intp)
        whole_areas = np.bincount(wholes[mask > 0])
        depth = cv2.distanceTransform(mask, cv2.DIST_L2, 3)
        missed: list[Stone] = []
        for label in range(1, count):
            x, y, across, down, area = boxes[label].tolist()
            own = [one for one in inside if labels[round(one.y) - top, round(one.x) - left] == label]
            if min(x, y, mask.shape[1] - x - across, len(mask) - y - down) == 0:
                continue
            cow = cow_at((left + x, top + y))
            if len(own) == 1 and own[0] in found and _is_alone(own[0], area, max(across, down)):
                self._areas.append((area / cow**2, own[0].size / cow))
            elif self._areas:
                each, size = np.median(self._areas, axis=0) * (cow**2, cow)
                stones = math.floor(area / each + 0.6)
                rows, columns = np.nonzero(labels[y : y + down, x : x + across] == label) + np.array([[y], [x]])
                whole = whole_areas[wholes[rows[0], columns[0]]]
                is_clump = whole < _LARGEST_CLUMP * each and _THINNEST < depth[rows, columns].max() / size < _THICKEST
                if len(own) < stones and is_clump:
                    points = np.stack([columns + left, rows + top], 1).astype(np.float32)
                    missed += _missing(points, own, stones, float(size))
        return missed

    def _of_their_colour(self, chroma: Floats, table: Floats, cow: float) -> Mask | None:
        if not self._colours:
            return None
        colour = np.median(self._colours, axis=0)
        apart = min(
            np.linalg.norm(colour), np.linalg.norm(colour - chroma_of(table.astype(np.uint8)[None, None])[0, 0])
        )
        if apart < _STANDS_OUT:
            return None
        away = cv2.magnitude(*cv2.split(cv2.subtract(chroma, (*colour.tolist(), 0, 0))))  # type: ignore[call-overload]
        near = where(away <= _ITS_COLOUR * apart)
        # Opened, so that a card's border of that colour is no row of stones.
        side = max(2, round(cow / 7))
        return np.asarray(cv2.morphologyEx(near, cv2.MORPH_OPEN, np.ones((side, side), np.uint8)), np.uint8)


def _is_alone(stone: Stone, area: int, extent: int) -> bool:
    return _ALONE[0] < area / stone.size**2 < _ALONE[1] and extent < 1.3 * stone.size


def _missing(points: Floats, taken: Sequence[Stone], count: int, size: float) -> list[Stone]:
    """Shares a clump out among `count` stones, or fewer if they would have no room. Gives those not `taken`."""
    for stones in range(count, len(taken), -1):
        middles = _middles(points, stones)
        if all(math.dist(*pair) > _ROOM * size for pair in combinations(middles, 2)):
            for one in taken:
                middles.remove(min(middles, key=partial(math.dist, (one.x, one.y))))
            return [Stone(x, y, size) for x, y in middles]
    return []


def _middles(points: Floats, count: int) -> list[Point]:
    cv2.setRNGSeed(0)  # The same picture gives the same stones.
    *_, middles = cv2.kmeans(points, count, np.empty(0), (cv2.TERM_CRITERIA_COUNT, 12, 0), 6, cv2.KMEANS_PP_CENTERS)
    return [(x, y) for x, y in middles.tolist()]
