"""Where the fields and the rolling area were, at any time."""

import math
from statistics import fmean

from calibration.zones import contains
from companion.referee.observations import FIELDS, Field, Layout
from vision.detections import Point
from vision.tracking.sightings import Sighting, Thing

_ON_THE_LINE = 0.3
"""In its own lengths: a piece whose centre is this far out of a zone is still in it."""
_NOTICED_WITHIN = 2.0
"""Seconds by which finding a field card in its new place may trail the cows that moved with it."""


class Places:
    def __init__(self) -> None:
        self._layouts: list[Layout] = []
        self._fields: dict[tuple[Point, float], Field | None] = {}

    def add(self, layout: Layout) -> None:
        if self._layouts or layout != Layout(layout.time):  # Fields that are found late lay there all along.
            self._layouts.append(layout)
        self._fields.clear()

    def knows(self, name: Field, time: float) -> bool:
        return getattr(self._at(time), name) is not None

    def middles(self) -> list[Point]:
        """Of the fields, as they now lie."""
        polygons = filter(None, (getattr(self._at(math.inf), name) for name in FIELDS))
        return [(fmean(x for x, _ in polygon), fmean(y for _, y in polygon)) for polygon in polygons]

    def field_of(self, piece: Sighting[Thing], margin: bool = True) -> Field | None:
        """The one that it came to lie on, or with the `margin` just beside."""
        if (key := (piece.centre, piece.arrived)) not in self._fields:
            self._fields[key] = _field_at(self._at(piece.arrived), piece, _ON_THE_LINE * piece.thing.size * margin)
        return self._fields[key]

    def is_marked(self, piece: Sighting[Thing]) -> bool | None:
        """Whether it lies in the rolling area, if there is one."""
        area = self._at(piece.arrived).roll
        return None if area is None else contains(area, piece.centre, _ON_THE_LINE * piece.thing.size)

    def _at(self, time: float) -> Layout:
        known = (layout for layout in reversed(self._layouts) if layout.time <= time + _NOTICED_WITHIN)
        return next(known, self._layouts[0] if self._layouts else Layout(time))


def _field_at(layout: Layout, piece: Sighting[Thing], reach: float) -> Field | None:
    for margin in (0, reach):
        for name in FIELDS:
            if (polygon := getattr(layout, name)) and contains(polygon, piece.centre, margin):
                return name
        if layout.roll and contains(layout.roll, piece.centre):
            break
    return None
