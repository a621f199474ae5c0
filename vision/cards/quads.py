"""Four-cornered shapes in a picture.

A quad is 4 × (x, y), clockwise from the card's top left. A pose is the homography that takes card coordinates, from
-0.5 to 0.5 each way, onto a quad.
"""

from typing import Any, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from vision.detections import Floats, Image, Point
from vision.transforms import scaling

UNIT_QUAD: Floats = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])


def project(homography: Floats, points: Floats) -> Floats:
    mapped = points @ homography[:, :2].T + homography[:, 2]
    return mapped[..., :2] / mapped[..., 2:]


def pose_of(quad: Floats) -> Floats:
    return cast(Floats, cv2.getPerspectiveTransform(UNIT_QUAD.astype(np.float32), quad.astype(np.float32)))


def quad_of(pose: Floats) -> Floats:
    return project(pose, UNIT_QUAD)


def as_points(quad: Floats) -> tuple[Point, ...]:
    return tuple((float(x), float(y)) for x, y in quad)


def axes(quads: Floats) -> tuple[Floats, Floats]:
    """The vectors across and down each quad."""
    a, b, c, d = (quads[..., corner, :] for corner in range(4))
    return (b - a + c - d) / 2, (d - a + c - b) / 2


def area(quads: Floats) -> Floats:
    across, down = axes(quads)
    return across[..., 0] * down[..., 1] - across[..., 1] * down[..., 0]


def length(vectors: Floats) -> Floats:
    return cast(Floats, np.linalg.norm(vectors, axis=-1))


def flatten(image: Image, pose: Floats, width: int, height: int) -> Image:
    """What lies under `pose`, upright, at this size and without aliasing."""
    reach = max(length(axis) / side for axis, side in zip(axes(quad_of(pose)), (width, height), strict=True))
    fine = 1 if reach < 1.2 else 2 if reach < 3.5 else 4
    size = (fine * width, fine * height)
    to_card = scaling(1 / size[0], 1 / size[1], (0.5 / size[0] - 0.5, 0.5 / size[1] - 0.5))
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    flat = cv2.warpPerspective(image, pose @ to_card, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return cast(Image, cv2.resize(flat, (width, height), interpolation=cv2.INTER_AREA))


def correlation(first: NDArray[Any], second: NDArray[Any]) -> float:
    a, b = (np.asarray(values, np.float32).ravel() for values in (first, second))
    a, b = a - a.mean(), b - b.mean()
    return float(a @ b / (np.sqrt((a @ a) * (b @ b)) + 1e-6))
