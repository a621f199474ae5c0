"""What to change about the camera's view."""

from collections.abc import Sequence
from enum import StrEnum
from statistics import median
from typing import cast

import cv2
import numpy as np

from vision.cards.learning import SMALLEST_CARD_PX
from vision.cards.loose import LooseCard, find_loose_cards
from vision.cards.plane import camera_tilt
from vision.cards.quads import axes, length
from vision.detections import Cow, Floats, Image
from vision.images import shrink

SMALLEST_COW_PX = 32
STEEPEST_TILT = 40
"""Degrees from straight down."""

_WIDEST_BLUR = 2.3
"""The spread of the sharpest edges, in pixels of a picture at most 1280 wide."""


class Advice(StrEnum):
    too_dark = "too_dark"
    too_bright = "too_bright"
    glare = "glare"
    blurred = "blurred"
    too_far = "too_far"
    too_low = "too_low"


def advise(image: Image, cows: Sequence[Cow] = (), cards: Sequence[LooseCard] | None = None) -> tuple[Advice, ...]:
    """What is wrong with the view, worst first. Distance and angle are judged only when pieces or cards are in it."""
    if exposure := exposure_advice(image):
        return exposure
    in_view = [card.quad for card in (find_loose_cards(image) if cards is None else cards)]
    faults = {
        Advice.glare: _has_glare(shrink(image, 320)),
        Advice.blurred: _edge_spread(shrink(image, 1280)) > _WIDEST_BLUR,
        Advice.too_far: _is_too_far(cows, [quad * max(image.shape) for quad in in_view]),
        Advice.too_low: len(in_view) > 1 and camera_tilt(np.array(in_view)) > STEEPEST_TILT,
    }
    return tuple(advice for advice, applies in faults.items() if applies)


def exposure_advice(image: Image) -> tuple[Advice, ...]:
    grey = cv2.cvtColor(shrink(image, 320), cv2.COLOR_BGR2GRAY)
    # A black table is not dark if what lies on it is well lit.
    if np.median(grey) < 50 and np.percentile(grey, 99.7) < 95:
        return (Advice.too_dark,)
    return (Advice.too_bright,) if (grey > 248).mean() > 0.3 else ()


def _has_glare(small: Image) -> bool:
    """A burnt-out patch that fades into the table. White paper ends at a sharp edge instead."""
    whiteness = small.min(axis=2)
    burnt = cv2.morphologyEx((whiteness > 235).astype(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    if burnt.mean() < 0.002 or np.median(whiteness) > 205:
        return False
    near, far = (cv2.dilate(burnt, np.ones((side, side), np.uint8)) for side in (3, 5))
    return bool((whiteness[far > near] > 215).sum() > max(20, 0.25 * (far > near).sum()))


def _edge_spread(image: Image) -> float:
    """Blurring a sharp edge flattens it much more than a soft one. Gives 0 where there are no edges to judge by."""
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY).astype(np.float32)
    little, much = 1.0, 3.0
    fine, coarse = (cv2.magnitude(*_slopes(grey, sigma)) for sigma in (little, much))
    crests = (coarse > 3) & (coarse > 0.97 * cv2.dilate(coarse, np.ones((5, 5), np.uint8)))
    if crests.sum() < 100:
        return 0.0
    directions = np.array([slope[crests] / coarse[crests] for slope in _slopes(grey, much)])
    if np.linalg.eigvalsh(directions @ directions.T)[0] < 0.03 * crests.sum():
        return 0.0  # Soft edges that all run one way are a shadow or wood grain.
    flattening = max(1.01, float(np.percentile(fine[crests] / coarse[crests], 85))) ** 2
    return float(np.sqrt(max(0.0, (much**2 - flattening * little**2) / (flattening - 1))))


def _slopes(grey: Floats, blur: float) -> tuple[Floats, Floats]:
    smooth = cv2.GaussianBlur(grey, (0, 0), blur)
    return cast(Floats, cv2.Sobel(smooth, -1, 1, 0, scale=1 / 8)), cast(
        Floats, cv2.Sobel(smooth, -1, 0, 1, scale=1 / 8)
    )


def _is_too_far(cows: Sequence[Cow], cards: list[Floats]) -> bool:
    if cows:
        return median(cow.size for cow in cows) < SMALLEST_COW_PX
    sides = [np.sort(length(np.array(axes(quad)))) for quad in cards]
    # A die is small too, but square.
    widths = [short for short, long in sides if long > 1.22 * short]
    return len(widths) > 1 and bool(max(widths) < SMALLEST_CARD_PX)
