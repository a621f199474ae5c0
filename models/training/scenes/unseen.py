"""Cows and table tops that training never sees: one set to calibrate on, and another to test on.

Each family has at least one proportion outside the range of every training family that it resembles.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from models.training.scenes.arrays import Array, Rng, any_colour, brown, colour, dark, pale, pick
from models.training.scenes.figures import Build
from models.training.scenes.meeples import Cut
from models.training.scenes.pieces import Family
from models.training.scenes.surfaces import mixed, noise, shaded


def tatami(rng: Rng, size: int) -> Array:
    rows, columns = (axis.astype(np.float32) for axis in np.ogrid[:size, :size])
    ridges = np.abs(np.sin(columns / np.float32(rng.uniform(7, 14)))) ** 0.3
    rushes = np.sin(rows * np.float32(1.4)) * 0.07 + noise(rng, size, 60, 3) * 0.06
    return shaded(colour(rng, (0.11, 0.2), (0.3, 0.55), (0.6, 0.85)), (0.6 + 0.4 * ridges + rushes).astype(np.float32))


def cork(rng: Rng, size: int) -> Array:
    grains = np.round(noise(rng, size, rng.uniform(4, 9)) * 1.5) * 0.07 - (noise(rng, size, 4) > 1.7) * 0.35
    return shaded(colour(rng, (0.06, 0.1), (0.4, 0.6), (0.6, 0.85)), (1 + grains).astype(np.float32))


def cutting_mat(rng: Rng, size: int) -> Array:
    rows, columns = np.ogrid[:size, :size]
    pitch = int(rng.integers(24, 60))
    lines = ((rows % pitch == 0) | (columns % pitch == 0)) * np.float32(rng.uniform(0.2, 0.6))
    return mixed(colour(rng, (0.3, 0.62), (0.4, 0.9), (0.3, 0.6)), pale(rng), lines.astype(np.float32))


def leather(rng: Rng, size: int) -> Array:
    creases = np.exp(-np.abs(noise(rng, size, rng.uniform(4, 10))) * 6) * rng.uniform(0.08, 0.25)
    shade = 1 - creases + noise(rng, size, 120) * 0.05
    return shaded(pick(rng, (brown, dark, any_colour))(rng), shade.astype(np.float32))


def tiles(rng: Rng, size: int) -> Array:
    rows, columns = np.ogrid[:size, :size]
    pitch = int(rng.integers(70, 200))
    glaze = rng.normal(1, 0.04, (size // pitch + 1,) * 2)[rows // pitch, columns // pitch]
    grout = (rows % pitch < 4) | (columns % pitch < 4)
    return shaded(pick(rng, (pale, any_colour))(rng) * 0.9, (glaze - 0.3 * grout).astype(np.float32))


def terrazzo(rng: Rng, size: int) -> Array:
    chips = (noise(rng, size, rng.uniform(5, 12)) > 1.4) * rng.uniform(0.3, 0.8)
    return mixed(pale(rng) * 0.85, any_colour(rng), chips.astype(np.float32))


class Unseen(NamedTuple):
    stream: int
    """The first word of every seed; training's is 1."""
    families: dict[str, Family]
    surfaces: tuple[Callable[[Rng, int], Array], ...]


_CALIBRATION: dict[str, Family] = {
    "grazing": Build((0.22, 0.32), (0.25, 0.4), (0.06, 0.1), (0.13, 0.2), (-55, -30), (0.2, 0.32), (0.04, 0.12), 0),
    "stumpy": Build((0.3, 0.4), (0.15, 0.3), (0.16, 0.19), (0.15, 0.22), (0, 35), (0.1, 0.25), (0.05, 0.15), 0),
    "slim": Build((0.16, 0.2), (0.16, 0.28), (0.05, 0.08), (0.15, 0.21), (10, 45), (0.12, 0.3), (0.04, 0.1), 0),
    "doll": Build((0.24, 0.32), (0.14, 0.3), (0.08, 0.12), (0.29, 0.36), (25, 60), (0.2, 0.4), (0.02, 0.06), 1),
    "biscuit": Cut(bevel=(3, 5)),
    "tall": Cut(tallness=1.25),
}
_TEST: dict[str, Family] = {
    "round": Build((0.42, 0.5), (0.08, 0.16), (0.09, 0.13), (0.2, 0.3), (0, 35), (0.12, 0.25), (0.08, 0.2), 0),
    "leggy": Build((0.17, 0.21), (0.46, 0.55), (0.045, 0.06), (0.12, 0.16), (45, 65), (0.3, 0.42), (0.04, 0.1), 0),
    "brick": Build((0.37, 0.43), (0.15, 0.3), (0.09, 0.14), (0.18, 0.28), (0, 40), (0.12, 0.3), (0.01, 0.04), 1),
    "calf": Build((0.2, 0.26), (0.25, 0.42), (0.07, 0.1), (0.24, 0.32), (25, 60), (0.2, 0.4), (0.05, 0.14), 0),
    "slab": Cut(thickness=(0.47, 0.55)),
    "low": Cut(tallness=0.8),
}
SETS = {
    "calibration": Unseen(2, _CALIBRATION, (leather, tiles, terrazzo)),
    "test": Unseen(3, _TEST, (tatami, cork, cutting_mat)),
}
