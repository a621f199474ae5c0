"""The Ranch and the Prairie: found from their two cards, and followed when those move."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from calibration.lesson import size_of
from calibration.zones import Polygon, Zones, contains
from vision.cards.likeness import likeness_of, search_for
from vision.cards.loose import FACE_SIZE, LooseCard, find_loose_cards
from vision.cards.plane import fit_plane, to_view
from vision.cards.quads import area, as_points, axes, correlation, flatten, length, pose_of, project, quad_of
from vision.cards.texture import detail
from vision.detections import Floats, Image, Point
from vision.transforms import scaling

FIELDS = ("ranch", "prairie")

_REACHES = ((1.9, 1.6), (1.5, 1.3), (1.1, 1.1))
"""A field against its card, since a herd spills over. The smaller ones make room for a marked rolling area."""
_FURTHEST_APART = 4.5
_LIKE_SIZES = 0.45
_PLAINLY_GREENER = 3.0
_STILL_THERE, _FOUND, _MOSTLY = 0.45, 0.55, 0.55
_TWINS = 0.9
_NUDGED = 0.15
"""In card lengths, as is `_FURTHEST_APART`."""


def with_fields(zones: Zones, image: Image, loose: Sequence[LooseCard] | None = None) -> Zones:
    """`zones`, with the fields that it lacks if their cards are in `image`. `loose` saves looking for its cards."""
    if zones.ranch and zones.prairie:
        return zones
    cards = _field_cards(find_loose_cards(image) if loose is None else loose)
    if cards is None:
        return zones
    quads = [_in_pixels(card, image) for card in cards]
    given = [(index, zone) for index, name in enumerate(FIELDS) if (zone := getattr(zones, name))]
    if any(contains(zone, quads[1 - index].mean(axis=0)) for index, zone in given):
        quads.reverse()
    for reach in _REACHES:
        ranch, prairie = _around(quads, reach)
        found = replace(zones, ranch=zones.ranch or ranch, prairie=zones.prairie or prairie)
        if found.fields_under_roll() == zones.fields_under_roll():
            return found
    return zones


def under_cows(image: Image, cows: Sequence[Point]) -> list[LooseCard]:
    """The cards at which these cows have stood. In a game, others lie about that are no fields."""
    quads = ((card, _in_pixels(card, image)) for card in find_loose_cards(image))
    return [
        card for card, quad in quads if any(length(quad.mean(axis=0) - cow) < length(axes(quad)[1]) for cow in cows)
    ]


def _field_cards(cards: Sequence[LooseCard]) -> tuple[LooseCard, LooseCard] | None:
    """The likeliest pair: of one size, of different art, and nearest to each other and to the middle.

    The Ranch comes first. It is the less green one, or else the left one.
    """
    pairs = [
        (left, right)
        for left, right in combinations(cards, 2)
        if abs(np.log(area(left.quad) / area(right.quad))) < _LIKE_SIZES and left.gap(right) < _FURTHEST_APART
    ]
    pairs.sort(key=lambda pair: pair[0].gap(pair[1]) + 5 * sum(float(length(card.centre)) for card in pair))
    for left, right in pairs:
        if likeness_of(left, right).share < _TWINS:
            return (right, left) if _greenness(left) > _greenness(right) + _PLAINLY_GREENER else (left, right)
    return None


class FieldFollower:
    """Knows the field cards from `view`, in whose pixels `zones` are."""

    def __init__(self, view: Image, zones: Zones, loose: Sequence[LooseCard] | None = None) -> None:
        self._size, self._zones = size_of(view), zones
        loose = (loose or find_loose_cards(view)) if zones.ranch and zones.prairie else []
        self.cards = [
            inside[0]
            for name in FIELDS
            if (inside := [c for c in loose if contains(getattr(zones, name), _in_pixels(c, view).mean(axis=0))])
        ]
        self._quads = [card.quad for card in self.cards]

    def follow(self, image: Image) -> Zones | None:
        """The zones in the pixels of the view, if a field card has moved since the last call."""
        if len(self.cards) < len(FIELDS):
            return None
        found = [self._place_of(card, quad, image) for card, quad in zip(self.cards, self._quads, strict=True)]
        gaps = [
            length((new - old).mean(axis=0)) / length(axes(old)[1]) for new, old in zip(found, self._quads, strict=True)
        ]
        if max(gaps) < _NUDGED:
            return None
        self._quads = found
        to_pixels = np.linalg.inv(to_view(self._size[::-1]))
        ranch, prairie = _around([project(to_pixels, quad) for quad in found], _REACHES[0])
        return replace(self._zones, ranch=ranch, prairie=prairie)

    def _place_of(self, card: LooseCard, last: Floats, image: Image) -> Floats:
        """A card that cannot be found is taken to lie under its herd, where it was."""
        if lies_at(card, last, image):
            return last
        search = search_for([card.face], fit_plane([np.array([card.quad])]))
        for place in search.find(image)[:3]:
            # Role cards may share a field card's frame, and the other field card is sure to.
            found = LooseCard.at(image, quad_of(place.pose))
            shares = {one: likeness_of(one, found).share for one in self.cards} if place.score > _FOUND else {}
            if shares and shares[card] == max(shares.values()) > _MOSTLY:
                return project(to_view(image.shape), quad_of(place.pose))
        return last


def lies_at(card: LooseCard, quad: Floats, image: Image) -> bool:
    """Whether `card` is to be seen at `quad`, in view coordinates. Far cheaper than looking for it."""
    there = flatten(image, pose_of(project(np.linalg.inv(to_view(image.shape)), quad)), *FACE_SIZE)
    return correlation(detail(there), detail(card.face)) > _STILL_THERE


def _in_pixels(card: LooseCard, image: Image) -> Floats:
    return project(np.linalg.inv(to_view(image.shape)), card.quad)


def _greenness(card: LooseCard) -> float:
    blue, green, red = card.face.mean(axis=(0, 1))
    return float(300 * (green - red) / (blue + green + red + 1))


def _around(quads: Sequence[Floats], reach: tuple[float, float]) -> list[Polygon]:
    """A zone for each of two cards, stopping short of the other's."""
    zones = []
    for card, other in (quads, quads[::-1]):
        apart = abs(project(np.linalg.inv(pose_of(card)), other.mean(axis=0)))
        spread = np.array(reach)
        spread[apart.argmax()] = min(spread[apart.argmax()], 0.96 * apart.max())
        zones.append(as_points(quad_of(pose_of(card) @ scaling(*spread)).round(1)))
    return zones
