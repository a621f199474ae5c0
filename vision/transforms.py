"""Homographies that only stretch and shift. A pixel's coordinates are those of its centre."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from vision.detections import Point

Matrix: TypeAlias = NDArray[np.float64]


def scaling(x: float, y: float | None = None, shift: Point = (0, 0)) -> Matrix:
    return np.array([[x, 0, shift[0]], [0, x if y is None else y, shift[1]], [0, 0, 1]], np.float64)


def resizing(old: tuple[int, ...], new: tuple[int, ...]) -> Matrix:
    """From the pixels of a picture of shape `old` to those of the same picture resized to `new`."""
    x, y = new[1] / old[1], new[0] / old[0]
    return scaling(x, y, ((x - 1) / 2, (y - 1) / 2))
