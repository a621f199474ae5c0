"""Watches the rest of the table, re-reading only the parts that have changed and come to rest."""

import math
from collections.abc import Sequence
from typing import TypeVar

from calibration.profile import Profile
from calibration.zones import contains
from companion.camera.area_eye import discs, read_around
from companion.camera.view import View
from companion.referee.looks import CardLook, Survey
from vision.cards import Deck
from vision.detections import Box, Card, Cow, Detections, Die, Image, Stone
from vision.stillness import COW, Changes, Glance, Mask, Obstruction, Zone

_Thing = TypeVar("_Thing", bound=Card | Cow | Die | Stone)

_MOST_REGIONS = 4
_SAME_SPOT = 6
_OFF_THE_FIELD = 0.3
"""In cow lengths."""


class CardEye:
    def __init__(self, view: View, deck: Deck) -> None:
        self._view, self._deck = view, deck
        fields = [view.in_glance(field) for field in (view.zones.ranch, view.zones.prairie) if field]
        self.changes = Changes(round(1.5 * COW), ignored=fields)
        self.cards: tuple[Card, ...] = ()
        self._retried = False

    def look(self, time: float, glance: Glance, moving: Mask, picture: Image, boxes: list[Box]) -> CardLook:
        found: list[Card] = []
        for box in boxes if len(boxes) <= _MOST_REGIONS else [_around(boxes)]:
            region = self._view.from_glance(box, self._view.cow / 2)
            there = self._deck.find(picture, region)
            # A card in a moving hand has not been played.
            self.cards = _replaced(self.cards, region, [card for card in there if not self._moves(card, moving)])
            self.changes.mark_read(glance, moving, box)
            found += there
        unclear = [card for card in found if not card.sure and not self._retried]
        self._retried = bool(unclear)
        for card in found:
            if card in unclear or self._moves(card, moving):
                x, y = self._centre(card)
                self.changes.forget((x - COW, y - COW, x + COW, y + COW))
        return CardLook(time, self.cards)

    def _centre(self, card: Card) -> tuple[int, int]:
        width, height = self._view.glance_size
        scale = self._view.glance_scale
        return min(width - 1, max(0, int(card.x * scale))), min(height - 1, max(0, int(card.y * scale)))

    def _moves(self, card: Card, moving: Mask) -> bool:
        x, y = self._centre(card)
        return bool(moving[y, x]) and card not in self.cards


class Surveyor:
    """Keeps count of the die and of the cows on the fields."""

    def __init__(self, view: View, profile: Profile) -> None:
        self._view, self.profile = view, profile
        self.changes = Changes(COW // 3)
        self._seen = Detections()
        self._fields = {}
        for name, field in view.zones.items():
            if name != "roll":
                zone = Zone(view.in_glance(field), view.glance_size)
                self._fields[name] = (field, zone, Obstruction(zone))

    @property
    def die(self) -> int | None:
        dice = self._seen.dice
        return dice[0].value if len(dice) == 1 and dice[0].sure else None

    def survey(
        self, time: float, glance: Glance, moving: Mask, picture: Image, boxes: list[Box], cards: tuple[Card, ...]
    ) -> Survey:
        for box in boxes if len(boxes) <= _MOST_REGIONS else [_around(boxes)]:
            region = self._view.from_glance(box, self._view.cow / 2)
            old, new = self._seen, read_around(self.profile, picture, region, cards, counting=True)
            self._seen = Detections(
                _replaced(old.cows, region, new.cows),
                _replaced(old.dice, region, new.dice),
                _replaced(old.stones, region, new.stones),
            )
            self.changes.mark_read(glance, moving, box)
        return Survey(time, self.die, **{name: self._herd(name, glance, moving) for name in self._fields})

    def _herd(self, name: str, glance: Glance, moving: Mask) -> int | None:
        field, zone, obstruction = self._fields[name]
        if zone.count(moving[zone.window]):
            return None
        pieces = discs(self._seen, self._view.glance_scale)
        hidden = obstruction.blocks(glance, pieces)
        # Even then: a hand does not lie in the very same place twice, but a mug does.
        obstruction.remember(glance, pieces)
        others = [polygon for other, polygon in self._view.zones.items() if other != name]
        herd = [
            centre
            for centre in ((cow.x, cow.y) for cow in self._seen.cows)
            if contains(field, centre, _OFF_THE_FIELD * self._view.cow)
            and (contains(field, centre) or not any(contains(other, centre) for other in others))
        ]
        return None if hidden else len(herd)


def _replaced(old: tuple[_Thing, ...], region: Box, new: Sequence[_Thing]) -> tuple[_Thing, ...]:
    """`old` with what lay in `region` swapped for `new`. One on the region's very edge is not counted twice."""
    left, top, right, bottom = region
    kept = [
        one
        for one in old
        if not (left <= one.x < right and top <= one.y < bottom)
        and all(math.hypot(one.x - other.x, one.y - other.y) > _SAME_SPOT for other in new)
    ]
    return (*kept, *new)


def _around(boxes: list[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)
