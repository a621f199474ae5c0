"""Solids as grids of signed distances and colours, sculpted from smoothly joined parts."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.spatial import ConvexHull

from models.training.scenes.arrays import Array, Rng, Vector

Axes = tuple[Array, Array, Array]
"""x, y and z of a grid, shaped to broadcast against each other."""


@dataclass(frozen=True, eq=False)
class Solid:
    """A shape in its own frame (x forward, z up), centred on its grid and scaled so that one length is 1."""

    distance: Array
    """nx × ny × nz, in voxels, negative inside."""
    paint: Array
    """nx × ny × nz × 3, display colours from 0 to 255."""
    voxel: float
    gloss: float = 0.2
    shininess: float = 40.0

    @cached_property
    def middle(self) -> Array:
        return np.asarray((np.array(self.distance.shape) - 1) / 2)

    @cached_property
    def skin(self) -> Array:
        """Points spread over the surface."""
        cells = np.argwhere((self.distance < 0) & (self.distance > -0.7))
        return np.asarray((cells[:: max(1, len(cells) // 2500) | 1] - self.middle) * self.voxel)

    @cached_property
    def hull(self) -> Array:
        return np.asarray(self.skin[ConvexHull(self.skin, qhull_options="QJ").vertices])

    @cached_property
    def radius(self) -> float:
        return float(np.linalg.norm(self.hull, axis=1).max()) + 2 * self.voxel

    @cached_property
    def centre_of_mass(self) -> Array:
        return np.asarray((2 * np.argwhere(self.distance[::2, ::2, ::2] < 0).mean(0) - self.middle) * self.voxel)

    def contains_any(self, points: Array) -> bool:
        cells = np.rint(points / self.voxel + self.middle).astype(int)
        cells = cells[((cells >= 0) & (cells < self.distance.shape)).all(1)]
        return bool((self.distance[cells[:, 0], cells[:, 1], cells[:, 2]] < -0.3).any())


def grid(low: Array, high: Array, voxel: float) -> Axes:
    counts = np.ceil((high - low) / voxel).astype(int) + 6
    x, y, z = (
        ((np.arange(count) - (count - 1) / 2) * voxel + middle).astype(np.float32)
        for count, middle in zip(counts, (low + high) / 2, strict=True)
    )
    return x[:, None, None], y[None, :, None], z[None, None, :]


def rounded_box(axes: Axes, half: Vector, rounding: float) -> Array:
    x, y, z = (np.abs(axis) - np.float32(size - rounding) for axis, size in zip(axes, half, strict=True))
    outside = np.sqrt(np.maximum(x, 0) ** 2 + np.maximum(y, 0) ** 2 + np.maximum(z, 0) ** 2)
    return np.asarray(outside + np.minimum(np.maximum(np.maximum(x, y), z), 0) - np.float32(rounding))


def ellipsoid(axes: Axes, radii: Vector) -> Array:
    x, y, z = ((axis / np.float32(radius)) ** 2 for axis, radius in zip(axes, radii, strict=True))
    rx, ry, rz = (np.float32(radius) ** 2 for radius in radii)
    reach = np.sqrt(x + y + z) + np.float32(1e-6)
    return np.asarray(reach * (reach - 1) / (np.sqrt(x / rx + y / ry + z / rz) + np.float32(1e-6)))


def smooth_union(first: Array, second: Array, blend: float) -> Array:
    overlap = np.maximum(np.float32(blend) - np.abs(first - second), 0)
    return np.asarray(np.minimum(first, second) - overlap * overlap * np.float32(0.25 / blend))


def waves(rng: Rng, axes: Axes, frequency: float, count: int = 8) -> Array:
    """Smooth noise of about unit deviation."""
    x, y, z = axes
    total = np.zeros((x.size, y.size, z.size), np.float32)
    for kx, ky, kz, phase in rng.normal(0, frequency, (count, 4)).astype(np.float32):
        total += np.sin(kx * x + ky * y + phase * 9 + kz * z)
    return np.asarray(total * np.float32((2 / count) ** 0.5))


def overpaint(paint: Array, inside: Array, tone: Array) -> None:
    """Paints where `inside`, in voxels, is positive, with a soft edge."""
    where = inside > -0.5
    cover = np.minimum(inside[where] + 0.5, 1)[:, None]
    paint[where] = paint[where] * (1 - cover) + cover * tone


def to_bytes(paint: Array) -> Array:
    return np.asarray(np.clip(paint * 255, 0, 255).astype(np.uint8))


@dataclass(frozen=True)
class _Part:
    distance: Callable[[Axes], Array]
    low: Array
    high: Array
    material: int
    blend: float


@dataclass
class Clay:
    """Collects parts; `bake` joins them and says which part's material is nearest to each voxel."""

    blend: float = 0.03
    _parts: list[_Part] = field(default_factory=list)

    def lump(
        self, centre: Vector, radii: Vector, material: int = 0, frame: Array | None = None, rounding: float = 1.0
    ) -> None:
        """An ellipsoid or, with `rounding` under 1, a box with edges rounded by that share of its least radius."""
        middle, half = np.asarray(centre, np.float32), np.asarray(radii, float)

        def distance(axes: Axes) -> Array:
            x, y, z = (axis - offset for axis, offset in zip(axes, middle, strict=True))
            if frame is not None:
                x, y, z = (a * x + b * y + c * z for a, b, c in frame.T.astype(np.float32))
            if rounding < 1:
                return rounded_box((x, y, z), half, rounding * half.min())
            return ellipsoid((x, y, z), half)

        spread = (np.eye(3) if frame is None else frame) * half
        reach = np.abs(spread).sum(1) if rounding < 1 else np.linalg.norm(spread, axis=1)
        self._parts.append(_Part(distance, middle - reach, middle + reach, material, min(self.blend, half.min())))

    def limb(self, start: Vector, end: Vector, start_radius: float, end_radius: float, material: int = 0) -> None:
        first, last = np.asarray(start, np.float32), np.asarray(end, np.float32)
        along = last - first

        def distance(axes: Axes) -> Array:
            x, y, z = (axis - offset for axis, offset in zip(axes, first, strict=True))
            ax, ay, az = along / (along @ along + np.float32(1e-9))
            share = np.clip(x * ax + y * ay + z * az, 0, 1)
            gap = np.sqrt((x - share * along[0]) ** 2 + (y - share * along[1]) ** 2 + (z - share * along[2]) ** 2)
            return np.asarray(gap - np.float32(start_radius) - share * np.float32(end_radius - start_radius))

        low = np.minimum(first - start_radius, last - end_radius)
        high = np.maximum(first + start_radius, last + end_radius)
        self._parts.append(_Part(distance, low, high, material, min(self.blend, 1.2 * start_radius)))

    def bake(self, resolution: int, floor: float = -np.inf) -> tuple[Axes, Array, Array, float]:
        """Returns the grid, distances in voxels, materials and the voxel's size. All below `floor` is cut off."""
        low = np.min([part.low for part in self._parts], axis=0)
        high = np.max([part.high for part in self._parts], axis=0)
        low[2] = max(low[2], floor)
        voxel = float((high - low).max() / resolution)
        axes = grid(low, high, voxel)
        distance = self._parts[0].distance(axes)
        materials = np.full(distance.shape, self._parts[0].material, np.uint8)
        for part in self._parts[1:]:
            added = part.distance(axes)
            materials[added < distance] = part.material
            distance = smooth_union(distance, added, part.blend)
        distance = np.maximum(distance, np.float32(floor) - axes[2])
        return axes, (distance / voxel).astype(np.float32), materials, voxel
