"""For cards that were never taught: which pictures are backs, and at whose place each face lies."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from statistics import fmean

from vision.detections import FIRST_PICTURE, Card, Point
from vision.tracking.sightings import Sighting

_TURNED_WITHIN, _IN_PLACE = 3.0, 0.8
"""Seconds and card lengths between one picture going and another coming, if a card was turned over."""
_ONE_REVEAL = 15.0
"""Seconds from the first card of a reveal to the last."""
_APART, _AT_HOME, _BEFORE_A_SEAT = 0.6, 0.8, 2.2
"""In card lengths: two seats' cards at least, a seat's card from its usual place, and any of its cards."""

_Cards = Sequence[Sighting[Card]]


def faces_of(cards: _Cards, seats: int, throws: Sequence[float], backs: Collection[int]) -> list[Sighting[Card]]:
    """Without the backs, of which some are known. `throws` are the times at which herds landed.

    Nothing in a picture says that it is a back. But a back is turned over before a throw, and a face lies through one.
    """
    cards = sorted(cards, key=lambda one: one.arrived)
    under = {one.id: old for one in cards if (old := _turned_from(one, cards, throws))}
    votes = Counter(one.thing.number for one in cards if one.arrived == -math.inf)
    for one in cards:
        if (old := under.get(one.id)) and old.id not in under:
            votes.update({old.thing.number: 1, one.thing.number: -1})
    votes.subtract(one.thing.number for handful in _at_throws(cards, seats, throws) for one in handful)
    backs = {*backs, *(number for number, count in votes.items() if count > 0 and number >= FIRST_PICTURE)}
    return [
        replace(one, turned=True) if one.id in under and under[one.id].thing.number in backs else one
        for one in cards
        if one.thing.number not in backs
    ]


def by_place(faces: _Cards, seats: int, throws: Sequence[float], fields: Sequence[Point]) -> list[Sighting[Card]]:
    """Each with its place, counted clockwise, for a colour set. None until there has been a card at every place."""
    homes = _homes(faces, seats, throws)
    if not homes:
        return []
    across, down = (fmean(point[axis] for point in (*homes, *fields)) for axis in (0, 1))
    homes.sort(key=lambda home: math.atan2(home[1] - down, home[0] - across))
    placed: list[Sighting[Card]] = []
    for one in faces:
        away, place = min((math.dist(one.centre, home) / one.thing.size, place) for place, home in enumerate(homes))
        carried = [old for old in placed if old.thing.number == one.thing.number and _came_as_it_went(one, old)]
        # A used card is set aside, and may then lie nearer to a neighbour.
        own = min(carried, key=one.gap).thing.colour_set if carried and away > _AT_HOME else place
        card = replace(one.thing, colour_set=own, sure=away < _BEFORE_A_SEAT, number_sure=one.thing.sure)
        placed.append(replace(one, thing=card))
    return placed


def _turned_from(card: Sighting[Card], cards: _Cards, throws: Sequence[float]) -> Sighting[Card] | None:
    before = (one for one in cards if one.thing.number != card.thing.number and _came_as_it_went(card, one))
    old = min((one for one in before if card.gap(one) < _IN_PLACE), key=card.gap, default=None)
    return old if old and not any(old.lay_at(time) for time in throws) else None


def _came_as_it_went(card: Sighting[Card], old: Sighting[Card]) -> bool:
    return old.arrived < card.arrived and abs(card.arrived - old.left) < _TURNED_WITHIN


def _homes(faces: _Cards, seats: int, throws: Sequence[float]) -> list[Point]:
    """The places of the handful that most others lay like. Until a herd is thrown, those of the latest."""
    handfuls = [one for one in _at_throws(faces, seats, throws) if len(one) == seats]
    if not handfuls:
        latest = (_newest(faces, seats, one.arrived) for one in reversed(faces))
        handfuls = next(([one] for one in latest if len(one) == seats), [[]])

    def followers(handful: _Cards) -> int:
        return sum(any(card.gap(home) < _AT_HOME for home in handful) for other in handfuls for card in other)

    return [one.centre for one in max(handfuls, key=followers)]


def _at_throws(cards: _Cards, seats: int, throws: Sequence[float]) -> list[_Cards]:
    """The newest cards at each throw, once each."""
    handfuls = (_newest(cards, seats, time) for time in throws)
    return list({handful[0].id: handful for handful in handfuls if handful}.values())


def _newest(cards: _Cards, seats: int, time: float) -> _Cards:
    newest: list[Sighting[Card]] = []
    for one in (one for one in reversed(cards) if one.lay_at(time) and one.arrived > -math.inf):
        if all(one.gap(other) > _APART and other.arrived - one.arrived < _ONE_REVEAL for other in newest):
            newest.append(one)
    return newest[:seats]
