"""A pinhole camera over the table, and the lamps around it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models.training.scenes.arrays import Array, Rng, Vector, chance, log_uniform, turn, unit


@dataclass(frozen=True, eq=False)
class Camera:
    """Looks at `target` on the table from `distance`, leaning `tilt` degrees from overhead toward -y."""

    width: int
    height: int
    pixels_per_unit: float
    """At the target."""
    distance: float
    tilt: float = 0.0
    roll: float = 0.0
    target: tuple[float, float] = (0.0, 0.0)

    @cached_property
    def axes(self) -> Array:
        """Rows: the picture's right, its down, and the line of sight."""
        return np.asarray(turn(2, np.radians(self.roll)) @ np.diag([1, -1, -1]) @ turn(0, -np.radians(self.tilt)))

    @cached_property
    def position(self) -> Array:
        return np.asarray(np.array([*self.target, 0.0]) - self.axes[2] * self.distance)

    @cached_property
    def matrix(self) -> Array:
        """From a direction in the world to homogeneous pixels."""
        focal = self.pixels_per_unit * self.distance
        lens = np.array([[focal, 0, (self.width - 1) / 2], [0, focal, (self.height - 1) / 2], [0, 0, 1]])
        return np.asarray(lens @ self.axes)

    @cached_property
    def table_to_picture(self) -> Array:
        return np.asarray(self.matrix @ np.column_stack([(1, 0, 0), (0, 1, 0), -self.position]))

    def project(self, points: Vector) -> Array:
        """Pixels of points given as x, y, z."""
        seen = (np.asarray(points, float) - self.position) @ self.matrix.T
        return np.asarray(seen[..., :2] / np.maximum(seen[..., 2:], 1e-3))

    def on_table(self, x: float, y: float) -> tuple[float, float]:
        point = np.linalg.solve(self.table_to_picture, (x, y, 1))
        return float(point[0] / point[2]), float(point[1] / point[2])

    def pixels_per_unit_at(self, point: Array) -> float:
        return float(self.pixels_per_unit * self.distance / ((point - self.position) @ self.axes[2]))


@dataclass(frozen=True, eq=False)
class Lighting:
    lamps: Array
    """A row a lamp: the direction toward it (3), its linear BGR strength (3), and its angular radius."""
    ambient: Array
    """Linear BGR."""

    @staticmethod
    def soft() -> "Lighting":
        return Lighting(np.array([[*unit((0.4, 0.3, 0.85)), 0.6, 0.62, 0.65, 0.2]]), np.full(3, 0.45))

    @staticmethod
    def hard(rng: Rng) -> "Lighting":
        """One small, low lamp, which draws each piece's outline on the table beside it."""
        ambient, azimuth = rng.uniform(0.15, 0.6), rng.uniform(0, 2 * np.pi)
        toward = unit((np.cos(azimuth), np.sin(azimuth), rng.uniform(0.5, 1.3)))
        lamp = [*toward, *((1 - ambient) / max(toward[2], 0.6) * _warmth(rng)), log_uniform(rng, 0.015, 0.1)]
        return Lighting(np.array([lamp]), ambient * _warmth(rng))

    @staticmethod
    def random(rng: Rng) -> "Lighting":
        ambient = rng.uniform(0.08, 0.7)
        shares = rng.dirichlet((3, 1.5)) if chance(rng, 0.35) else np.ones(1)
        lamps = []
        for share in shares:
            elevation, azimuth = np.radians(rng.triangular(24, 62, 88)), rng.uniform(0, 2 * np.pi)
            toward = np.array([*(np.cos(elevation) * np.array([np.cos(azimuth), np.sin(azimuth)])), np.sin(elevation)])
            strength = share * (1 - ambient) / max(toward[2], 0.6) * _warmth(rng)
            lamps.append([*toward, *strength, log_uniform(rng, 0.03, 0.45)])
        return Lighting(np.array(lamps), ambient * _warmth(rng))


def _warmth(rng: Rng) -> Array:
    return np.asarray(np.exp(np.array([-1, 0, 0.7]) * rng.normal(0.04, 0.13)))
