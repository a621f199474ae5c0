"""Array types and the small random helpers that every part of the generator uses."""

import colorsys
from collections.abc import Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Rng: TypeAlias = np.random.Generator
Vector: TypeAlias = Sequence[float] | Array
_T = TypeVar("_T")


def pick(rng: Rng, options: Sequence[_T]) -> _T:
    return options[int(rng.integers(len(options)))]


def chance(rng: Rng, probability: float) -> bool:
    return bool(rng.random() < probability)


def log_uniform(rng: Rng, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def colour(
    rng: Rng,
    hue: tuple[float, float] = (0, 1),
    saturation: tuple[float, float] = (0, 1),
    value: tuple[float, float] = (0.15, 1),
) -> Array:
    """A display (gamma-encoded) BGR colour, each channel from 0 to 1."""
    red, green, blue = colorsys.hsv_to_rgb(rng.uniform(*hue) % 1, rng.uniform(*saturation), rng.uniform(*value))
    return np.array([blue, green, red], np.float32)


def pale(rng: Rng) -> Array:
    return colour(rng, (0.03, 0.17), (0, 0.22), (0.8, 0.97))


def dark(rng: Rng) -> Array:
    return colour(rng, (0, 1), (0, 0.35), (0.06, 0.26))


def vivid(rng: Rng) -> Array:
    return colour(rng, (0, 1), (0.55, 1), (0.45, 0.97))


def brown(rng: Rng) -> Array:
    return colour(rng, (0.03, 0.115), (0.25, 0.75), (0.3, 0.88))


def any_colour(rng: Rng) -> Array:
    return pick(rng, (pale, dark, vivid, brown, colour))(rng)


def unit(vector: Vector) -> Array:
    values = np.asarray(vector, float)
    return np.asarray(values / np.linalg.norm(values, axis=-1, keepdims=True))


def turn(axis: int, angle: float) -> Array:
    """The rotation by `angle` radians about x (0), y (1) or z (2)."""
    first, second = (axis + 1) % 3, (axis + 2) % 3
    matrix = np.eye(3)
    matrix[first, first] = matrix[second, second] = np.cos(angle)
    matrix[second, first], matrix[first, second] = np.sin(angle), -np.sin(angle)
    return matrix
