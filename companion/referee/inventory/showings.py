"""Groups face-up cards into showings. A card that was face up already is old, wherever it is moved to."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import median, median_high

from companion.referee.events import Showing
from companion.referee.inventory.seating import seat_cards
from vision.detections import Card, Point
from vision.tracking.sightings import Sighting

_A_FAN = 1.0
"""Seconds within which two cards of one colour are held together, rather than played one after the other."""
_ONE_BY_ONE = 6.0
_CARRIED_WITHIN = 3.0
"""Seconds between a face going from one place and coming to another, if it is only being moved."""
_NUDGED, _UNCOVERED = 0.6, 0.06
"""In card lengths: how far a card is pushed as it is straightened, and how exactly it lies where it lay before."""
_LEGIBLE = 0.5
"""The clarity below which no card is certain."""


@dataclass(eq=False)
class _Group:
    id: int
    time: float
    old: bool
    cards: list[Sighting[Card]]

    def lay_at(self, time: float) -> bool:
        return 2 * sum(one.left > time for one in self.cards) >= len(self.cards)


def showings_of(
    sightings: Iterable[Sighting[Card]], sets: Sequence[int | None]
) -> tuple[list[Showing], tuple[Point | None, ...]]:
    """The showings, without their tallies, and where each seat lays its card."""
    groups = _groups(sorted(sightings, key=lambda one: (one.arrived, one.id)))
    played = [one.thing for group in groups if not group.old for one in group.cards if one.thing.sure]
    homes = tuple(_middle([card for card in played if card.colour_set == colour]) for colour in sets)
    showings = (_showing(group, sets, homes) for group in groups)
    return [showing for showing in showings if any(showing.seats)], homes


def _groups(cards: Sequence[Sighting[Card]]) -> list[_Group]:
    groups: list[_Group] = []
    for index, card in enumerate(cards):
        was = next((one for one in reversed(cards[:index]) if _is_the_same(one, card)), None)
        home = next((group for group in groups if was in group.cards), None)
        if was and home and was.gap(card) < _NUDGED and card.arrived - was.left < _CARRIED_WITHIN and not card.turned:
            home.cards[home.cards.index(was)] = replace(card, arrived=was.arrived, turned=was.turned)
            continue
        old = was is not None and not (card.turned and was.left < card.arrived - _A_FAN)
        group = next((group for group in reversed(groups) if group.old == old), None)
        if group is None or not group.lay_at(card.arrived):
            groups.append(_Group(card.id, card.arrived, old, [card]))
        elif any(_replaces(card, one) for one in group.cards):
            recent = [
                one for one in group.cards if card.arrived - one.arrived < _ONE_BY_ONE and one.lay_at(card.arrived)
            ]
            groups.append(
                _Group(card.id, card.arrived, old, [*(one for one in recent if not _replaces(card, one)), card])
            )
        else:
            group.cards.append(card)
    return groups


def _is_the_same(earlier: Sighting[Card], card: Sighting[Card]) -> bool:
    first, second = earlier.thing, card.thing
    if (first.colour_set, first.number) != (second.colour_set, second.number):
        return False
    uncovered = max(map(math.dist, first.corners, second.corners)) < _UNCOVERED * first.size
    carried = first.sure and second.sure and card.arrived - earlier.left < _CARRIED_WITHIN
    return uncovered or carried


def _replaces(card: Sighting[Card], other: Sighting[Card]) -> bool:
    same_seat = card.thing.colour_set == other.thing.colour_set and card.thing.sure and other.thing.sure
    return (same_seat or card.gap(other) < _NUDGED) and card.arrived - other.arrived > _A_FAN


def _showing(group: _Group, sets: Sequence[int | None], homes: Sequence[Point | None]) -> Showing:
    # What was only glimpsed and unclear, and is not there on a clear look, was never a card.
    cards = [one for one in group.cards if one.lying or one.clear or one.thing.sure] or group.cards
    faces = [
        one.thing if one.clarity >= _LEGIBLE else replace(one.thing, sure=False, number_sure=False) for one in cards
    ]
    colours = [face.colour_set for face in faces if face.sure]
    is_old = group.old or len(colours) - len(set(colours)) > 1
    crops = {(one.thing.x, one.thing.y): one.crop for one in cards}
    return Showing(
        group.id,
        group.time,
        tuple(one and replace(one, crop=crops[one.card.x, one.card.y]) for one in seat_cards(faces, sets, homes)),
        "old" if is_old else "turned" if 2 * sum(one.turned for one in cards) >= len(cards) else "bare",
        max(one.arrived for one in cards),
        cleared=median_high(one.left for one in cards),
    )


def _middle(cards: Sequence[Card]) -> Point | None:
    return (median(card.x for card in cards), median(card.y for card in cards)) if cards else None
