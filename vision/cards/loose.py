"""Cards of any art, face up or down, wherever they lie: found by their shape, and cut out flat."""

from dataclasses import dataclass
from functools import cached_property
from typing import cast

import cv2
import numpy as np

from vision.cards.deck import table_around
from vision.cards.outlines import find_outlines
from vision.cards.plane import fit_plane, to_view
from vision.cards.quads import area, axes, flatten, length, pose_of, project, quad_of
from vision.cards.row import border_width
from vision.detections import Floats, Image
from vision.images import shrink
from vision.transforms import resizing, scaling

FACE_SIZE = (64, 88)
CUT_SIZE = (180, 248)

_SURROUNDINGS = 1.4
_WORKING_SIDE = 960
_CLEAR_EDGE = 0.75
_TALLNESS = (1.08, 1.95)
"""What a tilted camera makes of a card. Anything squarer must be too wide for a die."""
_WIDEST_DIE = 0.055
_FAINT_STEP = 20
_UNSEEN_BORDER = (1.03, 1.25)
_WELL_LIT, _MOST_GAIN = 190, 3.0
_NARROWEST, _LARGEST = 0.028, 0.15
"""A card's width against the picture's, and its area against the picture's."""


@dataclass(frozen=True, eq=False)
class LooseCard:
    quad: Floats
    """In view coordinates (see `to_view`), which do not depend on the picture's resolution."""
    cut: Image
    """The card from above with some table around it, at `CUT_SIZE`."""

    @staticmethod
    def at(image: Image, quad: Floats) -> "LooseCard":
        """`quad` is in the pixels of `image`."""
        cut = flatten(image, pose_of(quad) @ scaling(_SURROUNDINGS), *CUT_SIZE)
        return LooseCard(project(to_view(image.shape), quad), cut)

    @property
    def pose(self) -> Floats:
        """Of the card within `cut`."""
        width, height = CUT_SIZE
        return scaling(width / _SURROUNDINGS, height / _SURROUNDINGS, ((width - 1) / 2, (height - 1) / 2))

    @cached_property
    def face(self) -> Image:
        return self.picture(*FACE_SIZE)

    def picture(self, width: int, height: int) -> Image:
        return flatten(self.cut, self.pose, width, height)

    @property
    def table_colour(self) -> Floats:
        return table_around(self.cut, self.pose)

    @property
    def centre(self) -> Floats:
        return cast(Floats, self.quad.mean(axis=0))

    def gap(self, other: "LooseCard") -> float:
        """Between their centres, in card lengths."""
        return float(length(self.centre - other.centre) / length(axes(self.quad)[1]))

    def turned(self) -> "LooseCard":
        return LooseCard(np.roll(self.quad, 2, axis=0), np.ascontiguousarray(self.cut[::-1, ::-1]))


def find_loose_cards(image: Image) -> list[LooseCard]:
    """From left to right. Each has its top towards the middle of the picture, as a player lays it."""
    cards = [LooseCard.at(image, quad) for quad in _evened(find_card_quads(image), image)]
    return [card if axes(card.quad)[1] @ card.centre > 0 else card.turned() for card in cards]


def find_card_quads(image: Image) -> list[Floats]:
    """The outer quads of whatever clearly is a card, from left to right, each with a short side on top."""
    small = _brightened(shrink(image, _WORKING_SIDE))
    clear = [outline for outline in find_outlines(small) if not outline.split and outline.edge > _CLEAR_EDGE]
    quads: list[Floats] = []
    # A panel or a band within a card has edges as clear as the card's own, so size counts too.
    for outline in sorted(clear, key=lambda outline: -outline.edge - 0.15 * np.log(area(outline.quad))):
        quad = _upright(outline.quad)
        shared = sum(cv2.intersectConvexConvex(*np.array([quad, other], np.float32))[0] for other in quads)
        is_free = _is_card_sized(quad, small) and shared < 0.1 * area(quad)
        if is_free and not _is_a_gap(small, quad) and not _is_a_pair(small, quad, [one.quad for one in clear]):
            quads.append(quad)
    largest = max(map(area, quads), default=0)
    whole = [_with_border(small, quad) for quad in quads if area(quad) > 0.25 * largest]
    return [project(resizing(small.shape, image.shape), quad) for quad in sorted(whole, key=lambda q: q[:, 0].mean())]


def _evened(quads: list[Floats], image: Image) -> list[Floats]:
    """Grows any that are a little smaller than most, since a border in the table's own colour cannot be seen."""
    if len(quads) < 3:
        return quads
    in_view = project(to_view(image.shape), np.array(quads))
    sides = length(np.array(axes(project(fit_plane([in_view]).to_table, in_view)))).T
    growths = np.median(sides, axis=0) / sides
    return [
        quad_of(pose_of(quad) @ scaling(*growth)) if _UNSEEN_BORDER[0] < growth.mean() < _UNSEEN_BORDER[1] else quad
        for quad, growth in zip(quads, growths, strict=True)
    ]


def _brightened(image: Image) -> Image:
    gain = _WELL_LIT / max(1.0, float(np.percentile(image[::8, ::8].max(axis=2), 99)))
    return image if gain <= 1 else cast(Image, cv2.convertScaleAbs(image, alpha=min(gain, _MOST_GAIN)))


def _upright(quad: Floats) -> Floats:
    across, down = length(np.array(axes(quad)))
    return quad if down > across else np.roll(quad, 1, axis=0)


def _is_card_sized(quad: Floats, image: Image) -> bool:
    across, down = length(np.array(axes(quad)))
    height, width = image.shape[:2]
    is_sized = across > _NARROWEST * max(width, height) and area(quad) < _LARGEST * width * height
    may_be_a_die = down / across < _TALLNESS[0] and across < _WIDEST_DIE * max(width, height)
    return bool(is_sized and not may_be_a_die and down / across < _TALLNESS[1])


def _is_a_gap(image: Image, quad: Floats) -> bool:
    """The table between two cards has their edges for two sides, and wood grain for the others."""
    around = flatten(image, pose_of(quad) @ scaling(1.25), 30, 30).astype(np.float32)
    inside = np.median(around[5:-5, 5:-5], axis=(0, 1))
    strips = (around[:2, 5:-5], around[-2:, 5:-5], around[5:-5, :2], around[5:-5, -2:])
    steps = np.sort([length(np.median(strip, axis=(0, 1)) - inside) for strip in strips])
    return bool(steps[1] < _FAINT_STEP and steps[2] > 2 * _FAINT_STEP)


def _is_a_pair(image: Image, quad: Floats, others: list[Floats]) -> bool:
    """Two cards side by side, with table between them. Wood grain or a seam can close the outline around both."""
    around = flatten(image, pose_of(quad) @ scaling(1.25), 30, 30).astype(np.float32)
    waist = around[14:16]
    if length(np.median(waist[:, 5:-5], axis=(0, 1)) - np.median(waist[:, [0, 1, -2, -1]], axis=(0, 1))) > _FAINT_STEP:
        return False
    parts = (other for other in others if 0.25 < area(other) / area(quad) < 0.5)
    middles = [project(np.linalg.inv(pose_of(quad)), part.mean(axis=0)) for part in parts]
    return all(any(abs(u) < 0.1 and 0.2 < side * v < 0.4 for u, v in middles) for side in (-1, 1))


def _with_border(image: Image, quad: Floats) -> Floats:
    """The clearest outline is often the inside of a printed border, which may be all that marks the set."""
    across, down = length(np.array(axes(quad)))
    widths = [
        border_width(image, np.roll(quad, -side, axis=0)[None], 1 if side % 2 else across / down)
        * (across if side % 2 else down)
        for side in range(4)
    ]
    # Three sides of four must show it, since a shadow lies along two.
    border = sorted(widths)[1]
    return quad_of(pose_of(quad) @ scaling(1 + 2 * border / across, 1 + 2 * border / down))
