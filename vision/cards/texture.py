"""A picture's pattern with the lighting taken out, which is what cards are matched on."""

from typing import Any, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from vision.detections import Floats

_FAINTEST = 1.0


def detail(grey: NDArray[Any], grain: float = 1.0) -> Floats:
    """The band between pixel noise and shading. A smaller `grain` keeps only finer detail."""
    smooth = cv2.GaussianBlur(grey.astype(np.float32), (3, 3), 0.2 + 0.5 * grain)
    return smooth - cv2.GaussianBlur(smooth, (9, 9), 2.2 * grain)


def texture(grey: NDArray[Any], contrast: float, grain: float = 1.0) -> Floats:
    """Detail at an even strength, so that glare or one bold intruder weighs little.

    `contrast` is the strength of a card's own detail. What is much fainter, such as wood grain, stays faint.
    """
    band = detail(grey, grain)
    floor = max(_FAINTEST * grain, 0.25 * contrast)
    return band / cv2.sqrt(cv2.GaussianBlur(band * band, (9, 9), 1 + 1.5 * grain) + floor**2)


def unit_rows(rows: Floats) -> Floats:
    return cast(Floats, rows / (np.sqrt(np.einsum("...p,...p->...", rows, rows))[..., None] + np.float32(1e-6)))
