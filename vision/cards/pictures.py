"""Reads cards that were never taught, by grouping them into pictures. Which is which role is left to the referee."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count

import numpy as np
from numpy.typing import NDArray

from vision.cards.likeness import Resemblance, compare, search_for
from vision.cards.loose import FACE_SIZE, LooseCard, find_loose_cards
from vision.cards.plane import Plane, fit_plane
from vision.cards.quads import area, as_points, flatten, length, pose_of, project, quad_of
from vision.cards.rectangles import find_rectangles
from vision.cards.search import HALF_DIAGONAL, CardSearch
from vision.cards.texture import detail
from vision.detections import FIRST_PICTURE, Box, Card, Die, Floats, Image

_FACE = np.stack(np.meshgrid(*(np.linspace(-0.5, 0.5, side) for side in FACE_SIZE)), -1)
_IN_REGISTER = 0.35
_MOSTLY, _MOST_OF_THE_ART, _ENOUGH_ART = 0.75, 0.6, 0.3
"""Two cards bear one picture if so much of their print agrees, or so much of their art with enough of it in view."""
_LEAST_PRINT = 4.0
"""The strength of a card's detail, in levels. A sleeve, or a gap between two cards, has less."""
_WITH_SHADOW = 0.75
"""How far a die hides a card, in its own lengths."""
_WHOLE = 0.55
"""Of the largest outline's area. A smaller one is a gap between cards, or a panel."""
_ANOTHER_CARD = 0.1
"""In card lengths, between two views."""
_MOST_VIEWS, _NEWEST = 14, 5
"""Of four faces, four backs, and some that were no card. The least seen makes room, unless it is one of the newest."""


@dataclass(eq=False)
class _View:
    """One card of a picture. `hidden` is where a die lay on it. It `is_clean` once another card has looked the same."""

    number: int
    card: LooseCard
    hidden: NDArray[np.bool_]
    is_clean: bool = False
    times_seen: int = 0
    search: CardSearch = field(init=False)

    def __post_init__(self) -> None:
        self.search = search_for([self.card.face])


class Pictures:
    """A picture's number is its role if that is `known`, and otherwise from `FIRST_PICTURE` up. Backs get one too."""

    def __init__(self, known: Mapping[int, LooseCard]) -> None:
        self.known, self._numbers = len(known), count(FIRST_PICTURE)
        self._views = [_View(role, card, np.zeros(FACE_SIZE[::-1], bool)) for role, card in known.items()]
        self._plane: Plane | None = None
        self._search: CardSearch | None = None
        self.size_by(list(known.values()))

    def size_by(self, cards: Sequence[LooseCard]) -> None:
        """They say how the table slants. Role cards are presumed to be about as large as the field cards."""
        if cards:
            quads = np.array([card.quad for card in cards])
            self._plane, self._search = fit_plane([quads[area(quads) > _WHOLE * area(quads).max()]]), None

    def best_of(self, numbers: Collection[int]) -> LooseCard | None:
        """The clearest card of any of these pictures."""
        views = (view for view in self._views if view.number in numbers)
        best = max(views, key=lambda view: (view.is_clean, not view.hidden.any(), view.times_seen), default=None)
        return best.card if best else None

    def face_of(self, card: Card) -> Image | None:
        best = self.best_of([card.number])
        return best.face if best else None

    def find_touching(
        self, image: Image, region: Box | None, known: Sequence[Card] = (), dice: Sequence[Die] = ()
    ) -> tuple[Card, ...]:
        """The cards of pictures already met that reach into `region`, but the `known`. `dice` may lie on them."""
        if not (self._views and self._plane):
            return ()
        self._search = self._search or search_for([view.card.face for view in self._views], self._plane)
        cards: list[Card] = []
        for placement in self._search.find(image, region, HALF_DIAGONAL):
            if not any(map(placement.is_of, (*known, *cards))):
                cards += filter(None, [self._identified(image, placement.pose, dice, placement.face)])
        return tuple(card for card in cards if card.is_in((0, 0, image.shape[1], image.shape[0])))

    def meet(self, image: Image, region: Box, dice: Sequence[Die], wanted: Callable[[Card], bool]) -> list[Card]:
        """The `wanted` cards in `region`, found by their shape. One of a new picture is remembered."""
        if self._plane is None:
            self.size_by(find_loose_cards(image))
        poses = map(pose_of, find_rectangles(image, region, self._plane) if self._plane else ())
        printed = (pose for pose in poses if wanted(_card(pose, 0)) and _is_printed(flatten(image, pose, *FACE_SIZE)))
        return [
            self._identified(image, pose, dice) or _card(pose, self._remember(next(self._numbers), image, pose, dice))
            for pose in printed
        ]

    def _identified(self, image: Image, pose: Floats, dice: Sequence[Die], likeliest: int = 0) -> Card | None:
        matches: list[tuple[Resemblance, _View, Floats]] = []
        for view in (*self._views[likeliest:], *self._views[:likeliest]):
            if (fit := view.search.best_fit(image, pose)).score > _IN_REGISTER:
                hidden = view.hidden | _under(dice, fit.pose)
                likeness = compare(view.card.face, flatten(image, fit.pose, *FACE_SIZE), hidden)
                matches += [(likeness, view, fit.pose)] if _is_alike(likeness) else []
                if likeness.throughout and not hidden.any():
                    break
        if not (matches and _is_printed(flatten(image, pose, *FACE_SIZE))):
            return None
        likeness, view, pose = max(matches, key=lambda match: _confidence(match[0]))
        self._note(view, likeness, image, pose, dice)
        return _card(pose, view.number, _confidence(likeness), likeness.throughout and likeness.in_view > _MOSTLY)

    def _note(self, view: _View, likeness: Resemblance, image: Image, pose: Floats, dice: Sequence[Die]) -> None:
        """The first card of a picture may have lain under a finger, so a second is kept until two agree."""
        view.times_seen += 1
        if view.is_clean or view.card.gap(LooseCard.at(image, quad_of(pose))) < _ANOTHER_CARD:
            return
        own = [one for one in self._views if one.number == view.number]
        view.is_clean = likeness.throughout and not (view.hidden | _under(dice, pose)).any()
        if view.is_clean or not _under(dice, pose).any():
            kept = view if view.is_clean else max(own, key=lambda one: one.times_seen)
            self._views, self._search = [one for one in self._views if one not in own or one is kept], None
            if not view.is_clean:
                self._remember(view.number, image, pose, dice)

    def _remember(self, number: int, image: Image, pose: Floats, dice: Sequence[Die]) -> int:
        if len(self._views) >= _MOST_VIEWS:
            older = (one for one in self._views[:-_NEWEST] if one.number >= FIRST_PICTURE)
            self._views.remove(min(older, key=lambda one: one.times_seen, default=self._views[0]))
        self._views.append(_View(number, LooseCard.at(image, quad_of(pose)), _under(dice, pose)))
        self._search = None
        return number


def _is_printed(face: Image) -> bool:
    return float(detail(face[6:-6, 6:-6, 1]).std()) > _LEAST_PRINT


def _is_alike(likeness: Resemblance) -> bool:
    has_its_art = likeness.of_the_art > _MOST_OF_THE_ART
    return (likeness.share > _MOSTLY or has_its_art) if likeness.in_view > _ENOUGH_ART else likeness.throughout


def _confidence(likeness: Resemblance) -> float:
    return max(likeness.share, likeness.of_the_art) * min(1.0, 0.5 + likeness.in_view)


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
