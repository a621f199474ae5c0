"""Reads cards that were never taught, by grouping them into pictures. Which is which role is left to the referee."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count

import numpy as np
from numpy.typing import NDArray

from vision.cards.likeness import Likeness, compare, search_for
from vision.cards.loose import FACE_SIZE, LooseCard, find_cards_sized
from vision.cards.plane import Plane, fit_plane
from vision.cards.quads import Floats, as_points, flatten, length, pose_of, project, quad_of
from vision.cards.search import HALF_DIAGONAL, CardSearch, Placement
from vision.detections import FIRST_PICTURE, Box, Card, Die, Image

_FACE = np.stack(np.meshgrid(*(np.linspace(-0.5, 0.5, side) for side in FACE_SIZE)), -1)
_IN_REGISTER = 0.5
_MOSTLY, _PLAINLY = 0.72, 0.97
"""Of the print on two cards, the share that agrees if they bear one picture. Other pictures share a frame and text."""
_WITH_SHADOW = 0.8
"""How far a die hides a card, in its own lengths."""
_MOST_PICTURES, _NEWEST = 12, 4
"""Four faces, four backs, and some that were no card. The least seen makes room, unless it is one of the newest."""


@dataclass(eq=False)
class _Picture:
    """`hidden` is where a die lay on its card."""

    number: int
    card: LooseCard
    hidden: NDArray[np.bool_]
    times_seen: int = 0
    search: CardSearch = field(init=False)

    def __post_init__(self) -> None:
        self.search = search_for([self.card.face])


class Pictures:
    """A picture's number is its role if that is `known`, and otherwise from `FIRST_PICTURE` up. Backs get one too."""

    def __init__(self, known: Mapping[int, LooseCard]) -> None:
        self.known, self._numbers = len(known), count(FIRST_PICTURE)
        self._pictures = [_Picture(role, card, np.zeros(FACE_SIZE[::-1], bool)) for role, card in known.items()]
        self._quads = [np.array([card.quad for card in known.values()])] if known else []
        """Groups of cards as they were outlined. They show how the table slants, and the first how large a card is."""
        self._plane: Plane | None = fit_plane(self._quads) if known else None
        self._search: CardSearch | None = None

    def size_by(self, fields: Sequence[LooseCard]) -> None:
        """Role cards are presumed to be about as large as the field cards."""
        self._quads = [np.array([card.quad for card in fields]), *self._quads[1:]]
        self._plane, self._search = fit_plane(self._quads), None

    def best_of(self, numbers: Sequence[int]) -> LooseCard | None:
        """The card that stands for whichever of these pictures was seen most."""
        pictures = (picture for picture in self._pictures if picture.number in numbers)
        best = max(pictures, key=lambda picture: (not picture.hidden.any(), picture.times_seen), default=None)
        return best.card if best else None

    def face_of(self, card: Card) -> Image | None:
        return next((picture.card.face for picture in self._pictures if picture.number == card.number), None)

    def find_touching(
        self, image: Image, region: Box | None, known: Sequence[Card] = (), dice: Sequence[Die] = ()
    ) -> tuple[Card, ...]:
        """The cards of pictures already met that reach into `region`, but the `known`. `dice` may lie on them."""
        if not (self._pictures and self._plane):
            return ()
        self._search = self._search or search_for([picture.card.face for picture in self._pictures], self._plane)
        cards: list[Card] = []
        for placement in self._search.find(image, region, HALF_DIAGONAL):
            if not any(map(placement.is_of, (*known, *cards))):
                cards += filter(None, [self._identified(image, placement.pose, dice, placement.face)])
        return tuple(card for card in cards if card.is_in((0, 0, image.shape[1], image.shape[0])))

    def meet(self, image: Image, region: Box, dice: Sequence[Die], wanted: Callable[[Card], bool]) -> list[Card]:
        """The `wanted` cards in `region`, found by their shape. One of a new picture is remembered."""
        quads = (quad for quad in find_cards_sized(image, region, self._plane) if wanted(_card(pose_of(quad), 0)))
        return [self._identified(image, pose_of(quad), dice) or self._remember(image, quad, dice) for quad in quads]

    def _identified(self, image: Image, pose: Floats, dice: Sequence[Die], likeliest: int = 0) -> Card | None:
        matches: list[tuple[Likeness, _Picture, Placement]] = []
        for one in (*self._pictures[likeliest:], *self._pictures[:likeliest]):
            if (fit := one.search.best_fit(image, pose)).score > _IN_REGISTER:
                hidden = one.hidden | _under(dice, fit.pose)
                likeness = compare(one.card.face, flatten(image, fit.pose, *FACE_SIZE), hidden)
                matches += [(likeness, one, fit)] if likeness.share > _MOSTLY else []
                if likeness.share > _PLAINLY and not hidden.any():
                    break
        if not matches:
            return None
        likeness, picture, fit = max(matches, key=lambda match: (match[0].throughout, match[0].share))
        picture.times_seen += 1
        if picture.hidden.any() and likeness.throughout and not (hidden := _under(dice, fit.pose)).any():
            card = LooseCard.at(image, quad_of(fit.pose))
            self._replace(picture, _Picture(picture.number, card, hidden, picture.times_seen))
        return _card(fit.pose, picture.number, likeness.share, likeness.throughout)

    def _remember(self, image: Image, outline: Floats, dice: Sequence[Die]) -> Card:
        self._quads = [*self._quads[:_MOST_PICTURES], LooseCard.at(image, outline).quad[None]]
        self._plane = fit_plane(self._quads)
        # An outline that stopped short would be stretched to a card's shape, and then match no other.
        quad = self._plane.squared(outline, image.shape, resized=True)
        picture = _Picture(next(self._numbers), LooseCard.at(image, quad), _under(dice, pose_of(quad)))
        older = [one for one in self._pictures[:-_NEWEST] if one.number >= FIRST_PICTURE]
        is_full = len(self._pictures) >= _MOST_PICTURES
        self._replace(min(older, key=lambda one: one.times_seen) if is_full else None, picture)
        return _card(pose_of(quad), picture.number)

    def _replace(self, old: _Picture | None, new: _Picture) -> None:
        self._pictures, self._search = [*(one for one in self._pictures if one is not old), new], None


def _under(dice: Sequence[Die], pose: Floats) -> NDArray[np.bool_]:
    """The part of a face that they hide."""
    hidden = np.zeros(FACE_SIZE[::-1], bool)
    for die in dice:
        if abs(project(np.linalg.inv(pose), np.array([die.x, die.y]))).max() < 1:
            hidden |= length(project(pose, _FACE) - (die.x, die.y)) < _WITH_SHADOW * die.size
    return hidden


def _card(pose: Floats, number: int, confidence: float = 1.0, sure: bool = True) -> Card:
    x, y = (pose[:2, 2] / pose[2, 2]).tolist()
    return Card(x, y, as_points(quad_of(pose)), None, number, confidence, sure, sure)
