"""Which part of the picture a cow covers, as the judge charts it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from models.inputs import CHART_SIDE
from vision.detections import Floats

Cells = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Outline:
    """A square of cells, `cell` pixels each, around x and y."""

    x: float
    y: float
    cell: float
    own: Cells
    others: Cells
    """Where other cows reach into the square."""

    def points(self, cells: Cells) -> Floats:
        return np.asarray((np.argwhere(cells)[:, ::-1] - CHART_SIDE // 2) * self.cell + (self.x, self.y))

    def holds(self, cells: Cells, points: Floats) -> Cells:
        places = np.rint((points - (self.x, self.y)) / self.cell).astype(int) + CHART_SIDE // 2
        columns, rows = np.clip(places, 0, CHART_SIDE - 1).T
        return np.asarray(cells[rows, columns] & (columns == places[:, 0]) & (rows == places[:, 1]))

    @cached_property
    def surroundings(self) -> Cells:
        """Its own cells and their neighbours, since an outline is often a cell out."""
        return np.asarray(cv2.dilate(self.own.astype(np.uint8), np.ones((3, 3), np.uint8)) > 0)

    def share_under(self, other: "Outline") -> float:
        """How much of this cow the other claims for its own."""
        return float(other.holds(other.own, self.points(self.own)).mean()) if self.own.any() else 0.0

    def strangers(self, known: Sequence["Outline"]) -> Floats:
        """The points of other cows that are none of the `known` ones."""
        points = self.points(self.others)
        for outline in known:
            if len(points):
                points = points[~outline.holds(outline.surroundings, points)]
        return points
