"""The film's own toy cow, sculpted by fixed measures so that it stays the same when the training shapes change."""

from functools import cache

import numpy as np

from models.training.scenes.arrays import Rng
from models.training.scenes.pieces import Piece, resting
from models.training.scenes.solids import Clay, Solid, overpaint, to_bytes

_RESOLUTION = 56
_HIDE, _PINK, _BLACK, _HORN = range(4)
_PAINTS = np.array([(0.93, 0.95, 0.96), (0.68, 0.66, 0.95), (0.13, 0.12, 0.13), (0.5, 0.75, 0.88)], np.float32)
_PATCHES = (
    ((0.12, 0.2, 0.66), 0.21),
    ((-0.3, -0.12, 0.72), 0.2),
    ((0.16, -0.28, 0.42), 0.16),
    ((-0.3, 0.26, 0.42), 0.14),
    ((0.52, -0.14, 0.86), 0.11),
    ((0.69, 0.11, 0.77), 0.04),
    ((0.69, -0.11, 0.77), 0.04),
)
_FALLS = ((0, 1, -0.08), (0, -1, -0.08), (-0.25, 0.45, 1), (-0.25, -0.45, 1))
"""The direction that points down: on either side, or on its back."""


def toy_cow(random: Rng, standing: bool) -> Piece:
    down = (0, 0, -1) if standing else _FALLS[random.choice(len(_FALLS), p=(0.44, 0.44, 0.06, 0.06))]
    return resting(_solid(), "cow", down, random.uniform(0, 2 * np.pi), 1.0, int(standing))


@cache
def _solid() -> Solid:
    clay = Clay(0.05)
    clay.lump((0, 0, 0.5), (0.47, 0.25, 0.25), _HIDE, rounding=0.92)
    clay.lump((0.55, 0, 0.72), (0.21, 0.18, 0.18), _HIDE)
    clay.lump((0.72, 0, 0.65), (0.11, 0.14, 0.1), _PINK)
    clay.lump((-0.14, 0, 0.25), (0.11, 0.09, 0.07), _PINK)
    clay.limb((-0.46, 0, 0.62), (-0.53, 0, 0.36), 0.025, 0.04, _BLACK)
    for side in (-1, 1):
        clay.lump((0.48, 0.23 * side, 0.78), (0.045, 0.09, 0.04), _BLACK)
        clay.limb((0.52, 0.09 * side, 0.86), (0.53, 0.13 * side, 0.95), 0.035, 0.022, _HORN)
        for hip in (-0.3, 0.28):
            clay.limb((hip, 0.14 * side, 0.4), (hip, 0.15 * side, 0.02), 0.095, 0.075, _HIDE)
    (x, y, z), distance, materials, voxel = clay.bake(_RESOLUTION, floor=0.0)
    paint = _PAINTS[materials]
    for (at_x, at_y, at_z), radius in _PATCHES:
        gap = np.sqrt((x - at_x) ** 2 + (y - at_y) ** 2 + (z - at_z) ** 2) * (1 + 0.12 * np.sin(19 * x + 13 * z))
        overpaint(paint, (radius - gap) / voxel, _PAINTS[_BLACK])
    overpaint(paint, np.broadcast_to((0.08 - z) / voxel, distance.shape), _PAINTS[_BLACK])
    return Solid(distance, to_bytes(paint), 1 / _RESOLUTION, gloss=0.15)
