"""How a cow is painted: a colour for each part, and its markings."""

from enum import IntEnum

import numpy as np

from models.training.scenes.arrays import Array, Rng, brown, chance, colour, dark, pale, pick, vivid
from models.training.scenes.solids import Axes, overpaint, waves


class Material(IntEnum):
    BODY = 0
    HEAD = 1
    MUZZLE = 2
    EAR = 3
    HORN = 4
    UDDER = 5
    HOOF = 6
    PATCH = 7


def _pink(rng: Rng) -> Array:
    return colour(rng, (-0.05, 0.07), (0.2, 0.55), (0.7, 0.98))


def _grey(rng: Rng) -> Array:
    return colour(rng, (0, 1), (0, 0.15), (0.25, 0.7))


def palette(rng: Rng, holstein: bool = False) -> Array:
    """One colour for each `Material`."""
    body = pick(rng, (pale, pale, pale, pale, brown, brown, _pink, _grey, _grey, dark, vivid, vivid))(rng)
    body = pale(rng) if holstein else body
    tones = np.tile(body, (len(Material), 1))
    if not holstein and chance(rng, 0.3):
        return tones
    if holstein or chance(rng, 0.8 if body.mean() > 0.7 else 0.35):
        tones[Material.PATCH] = pick(rng, (dark, dark, dark, brown))(rng) if body.mean() > 0.45 else pale(rng)
    tones[Material.HOOF] = pick(rng, (dark, dark, dark, brown, _grey, vivid))(rng)
    for material, tone, probability in (
        (Material.MUZZLE, pick(rng, (_pink, _pink, _pink, pale, dark))(rng), 0.75),
        (Material.UDDER, _pink(rng), 0.8),
        (Material.HORN, pick(rng, (pale, brown, dark))(rng), 0.7),
        (Material.EAR, tones[Material.PATCH], 0.4),
        (Material.HEAD, tones[Material.PATCH], 0.12),
    ):
        if chance(rng, probability):
            tones[material] = tone
    return tones


def add_markings(rng: Rng, paint: Array, axes: Axes, voxel: float, hide: Array, tones: Array) -> None:
    """Paints patches on the voxels where `hide` is true."""
    if np.array_equal(tones[Material.PATCH], tones[Material.BODY]):
        return
    frequency = rng.uniform(3.5, 11)
    x, y, z = axes
    pattern = waves(rng, (x, np.abs(y) if chance(rng, 0.4) else y, z), frequency)
    inside = (pattern - np.float32(rng.uniform(0.1, 1.1))) / np.float32(frequency * voxel)
    overpaint(paint, np.where(hide, inside, -1), tones[Material.PATCH])
