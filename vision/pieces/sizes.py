"""How large the taught cows look in each part of the picture."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import exp, hypot, log

import numpy as np

from vision.detections import Floats, Image
from vision.pieces.detector import Spot

_STIFFNESS = (0.0, 0.15, 0.02)
"""Against slopes that a few cows suggest by chance. Cameras tilt far more often than they lean."""
_STEADY = 0.12
"""Under a fixed camera, log sizes scatter about the plane by less than this."""
_LEEWAY = 0.25


@dataclass(frozen=True, eq=False)
class Sizes:
    """A cow's measured size is often a tenth out, and its pose reads better from a crop of the expected size."""

    plane: Floats
    """The log of a cow's length at the picture's middle, and its slopes along x and y, all in diagonals."""
    leeway: float
    """The log of how far a size can be out and yet be taken for the expected one. 0 for a hand-held camera."""

    @staticmethod
    def fitted(cows: Sequence[tuple[Spot, Sequence[int]]]) -> "Sizes":
        """Each cow comes with the shape of its picture."""
        places = np.array([_place(spot, shape) for spot, shape in cows])
        logs = np.log([spot.size / hypot(*shape[:2]) for spot, shape in cows])
        plane = np.linalg.solve(places.T @ places + np.diag(_STIFFNESS), places.T @ logs)
        return Sizes(plane, _LEEWAY if np.std(places @ plane - logs) < _STEADY else 0.0)

    def expected(self, spot: Spot, image: Image) -> float:
        return hypot(*image.shape[:2]) * exp(self.plane @ _place(spot, image.shape))

    def framed(self, spot: Spot, image: Image) -> Spot:
        error = log(spot.size / self.expected(spot, image))
        return replace(spot, size=spot.size * exp(-min(max(error, -self.leeway), self.leeway)))


def _place(spot: Spot, shape: Sequence[int]) -> tuple[float, float, float]:
    height, width = shape[:2]
    return 1, (spot.x - width / 2) / hypot(height, width), (spot.y - height / 2) / hypot(height, width)
