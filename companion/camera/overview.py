"""The table as the camera holds it at this moment: what lies where, whose it is, and the counts that follow."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Literal, TypeVar

import numpy as np

from calibration.zones import Zones, contains
from companion.referee.events import Herd, Tally
from companion.referee.inventory import Inventory
from companion.referee.legend import Legend
from companion.referee.observations import FIELDS, Layout, Observation
from vision.detections import Card, Cow, Die, Point, Stone
from vision.tracking.sightings import Sighting, Thing
from vision.transforms import Matrix

_TOGETHER = 2.5
"""In their own lengths: pieces this close are one heap."""
_BEFORE_A_SEAT = 2.0
"""In card lengths, from where the seat lays its card."""
_MOST_OWNED = {Cow: 4, Stone: 6}
"""A larger heap is the supply, wherever it lies."""

_Kind = TypeVar("_Kind", Cow, Stone, Die, Card)


@dataclass(frozen=True)
class Region:
    """Something to draw a line around. `value` is a count, the cows that stand, a card's number or the die's face."""

    kind: Literal["ranch", "prairie", "throw", "cows", "stones", "card", "die"]
    outline: tuple[Point, ...]
    value: int | None
    seat: int | None = None
    sure: bool = True


@dataclass(frozen=True)
class Overview:
    """`regions` are in the pixels of the view. `cows` are those before each seat, where its place is known."""

    regions: tuple[Region, ...]
    tally: Tally
    cows: tuple[int | None, ...]


class InView:
    """Keeps the latest word on what lies on the table. Nothing is worked out until somebody looks."""

    def __init__(self) -> None:
        self._lying: dict[int, Sighting[Thing]] = {}
        self._zones = Zones()

    def see(self, observation: Observation) -> None:
        if isinstance(observation, Layout):
            self._zones = Zones(ranch=observation.ranch, prairie=observation.prairie)
        elif isinstance(observation, Sighting):
            self._lying[observation.id] = observation
            if not observation.lying:
                del self._lying[observation.id]

    def overview(self, inventory: Inventory, legend: Legend, now: float) -> Overview:
        tally, faces = legend.tally(inventory.tally(now)), inventory.faces
        homes = [home and (home, faces[0].thing.size) for home in legend.by_seat(inventory.homes)]
        herds = (one for one in inventory.events if isinstance(one, Herd) and (one.motion != "none" or one.is_whole))
        landed = {seen.id for herd in herds if len(herd.cows) > 1 or herd.tumbled for seen in herd.cows}
        loose = [one for one in self._off_the_fields(Cow) if one.thing.presence > 0.5]
        thrown = [one.thing for one in loose if one.id in landed]
        cows = [one for one in loose if one.id not in landed]
        heaps = [*_heaps("cows", cows, homes), *_heaps("stones", self._off_the_fields(Stone), homes)]
        regions = [*self._fields(tally, legend), *heaps, *self._cards_and_dice(inventory, legend)]
        if thrown:
            standing = sum(cow.standing for cow in thrown)
            regions.append(Region("throw", _around(thrown), standing, sure=all(cow.sure for cow in thrown)))
        owned = Counter[int | None]()
        for heap in heaps:
            owned[heap.seat] += (heap.value or 0) * (heap.kind == "cows")
        return Overview(tuple(regions), tally, tuple(home and owned[seat] for seat, home in enumerate(homes)))

    def _fields(self, tally: Tally, legend: Legend) -> Iterator[Region]:
        for name in FIELDS:
            if polygon := getattr(self._zones, legend.field(name)):
                span = getattr(tally, name)
                yield Region(name, polygon, span and span[1], sure=span is not None and span[0] == span[1])

    def _cards_and_dice(self, inventory: Inventory, legend: Legend) -> Iterator[Region]:
        sets = legend.by_seat(inventory.sets)
        for card in (one.thing for one in inventory.faces if one.lying):
            seat, role = sets.index(card.colour_set) if card.colour_set in sets else None, legend.role(card.number)
            yield Region("card", card.corners, role, seat, card.sure and role is not None)
        for die in (one.thing for one in self._of_kind(Die)):
            yield Region("die", _around([die]), die.value, sure=die.sure)

    def _of_kind(self, kind: type[_Kind]) -> list[Sighting[_Kind]]:
        return [one for one in self._lying.values() if isinstance(one.thing, kind)]  # type: ignore[misc]

    def _off_the_fields(self, kind: type[_Kind]) -> list[Sighting[_Kind]]:
        fields = [polygon for _, polygon in self._zones.items()]
        return [
            one
            for one in self._of_kind(kind)
            if one.clear and not any(contains(polygon, one.centre, one.thing.size / 3) for polygon in fields)
        ]


def in_picture(outline: Sequence[Point], to_picture: Matrix) -> list[Point]:
    moved = np.column_stack([np.array(outline, np.float64), np.ones(len(outline))]) @ to_picture.T
    return [(float(x / scale), float(y / scale)) for x, y, scale in moved]


def _heaps(
    kind: Literal["cows", "stones"],
    pieces: Sequence[Sighting[Cow | Stone]],
    homes: Sequence[tuple[Point, float] | None],
) -> Iterator[Region]:
    left = list(pieces)
    while left:
        heap = [left.pop()]
        for member in heap:
            heap += [one for one in left if one.gap(member) < _TOGETHER]
            left = [one for one in left if one.gap(member) >= _TOGETHER]
        middle = median(one.thing.x for one in heap), median(one.thing.y for one in heap)
        away = [(math.dist(middle, home[0]) / home[1], seat) for seat, home in enumerate(homes) if home]
        distance, seat = min(away, default=(math.inf, 0))
        # What has lain there since before the first card is nobody's.
        is_owned = len(heap) <= _MOST_OWNED[type(heap[0].thing)] and all(one.arrived > -math.inf for one in heap)
        owner = seat if is_owned and distance < _BEFORE_A_SEAT else None
        yield Region(kind, _around([one.thing for one in heap]), len(heap), owner)


def _around(pieces: Sequence[Cow | Stone | Die]) -> tuple[Point, ...]:
    margin = 0.75 * max(piece.size for piece in pieces)
    left, right = min(piece.x for piece in pieces) - margin, max(piece.x for piece in pieces) + margin
    top, bottom = min(piece.y for piece in pieces) - margin, max(piece.y for piece in pieces) + margin
    return (left, top), (right, top), (right, bottom), (left, bottom)
