"""Shows a taught cow as it might look under another lamp, so that its pose is not learnt from its shadow."""

import cv2
import numpy as np

from models.inputs import COW_FRAMING, Framing
from vision import networks
from vision.detections import Floats, Image
from vision.pieces.detector import Spot

_MARGIN = COW_FRAMING.side // 4
_PATCH = Framing(COW_FRAMING.side + 2 * _MARGIN, 1.5 * COW_FRAMING.span)
_LENGTH = COW_FRAMING.side / COW_FRAMING.span
IN_PATCH = Spot("cow", (_PATCH.side - 1) / 2, (_PATCH.side - 1) / 2, _LENGTH, 1.0)
"""Where the cow is in each picture that `relit` gives."""


def relit(image: Image, spot: Spot, count: int) -> list[Image]:
    """Small pictures of the cow with its shadow painted out, and another cast in each of `count` directions."""
    patch = _PATCH.cut(image, spot.x, spot.y, spot.size).astype(np.float32)
    cow = _silhouette(image, spot)
    around = cv2.GaussianBlur(cv2.dilate(cow, np.ones((3, 3), np.uint8)), (0, 0), 1.0)[..., None]
    table = np.median(patch[around[..., 0] < 0.1], axis=0)
    unshaded = patch * around + table * (1 - around)
    rng = np.random.default_rng([round(abs(spot.x)), round(abs(spot.y))])
    headings = 2 * np.pi * (rng.random() + np.arange(count) / count)
    return [_lit_from(rng, unshaded, cow, heading) for heading in headings]


def _silhouette(image: Image, spot: Spot) -> Floats:
    *_, [chart], _ = networks.run("cow_judge", pictures=[COW_FRAMING.cut(image, spot.x, spot.y, spot.size)])
    odds = cv2.resize(chart[0], (COW_FRAMING.side,) * 2, interpolation=cv2.INTER_CUBIC)
    return np.pad(0.5 + np.tanh(2 * odds) / 2, _MARGIN)


def _lit_from(rng: np.random.Generator, patch: Floats, cow: Floats, heading: float) -> Image:
    away = np.array([np.cos(heading), np.sin(heading)]) * _LENGTH

    def shifted(lengths: float) -> Floats:
        return np.asarray(cv2.warpAffine(cow, np.column_stack([np.eye(2), away * lengths]), cow.shape), np.float32)

    reach = rng.uniform(0.06, 0.3)
    shadow = cv2.GaussianBlur(np.maximum(shifted(reach / 2), shifted(reach)), (0, 0), rng.uniform(0.6, 3))
    far_side = 1 - cv2.GaussianBlur(shifted(-0.08), (0, 0), 3)
    dark = rng.uniform(0.4, 0.8) * (shadow * (1 - cow) + 0.7 * far_side * cow)
    grain = rng.normal(0, rng.uniform(1, 5), (*cow.shape, 1))
    return np.asarray(np.clip(patch * (1 - dark)[..., None] * rng.uniform(0.9, 1.2) + grain, 0, 255), np.uint8)
