"""Solids put on the table: how they come to rest, alone and against each other. The table is z = 0."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from models.training.scenes.arrays import Array, Rng, Vector, chance, pick, turn, unit
from models.training.scenes.borrowed import Shape
from models.training.scenes.figures import BUILDS, Build, figure
from models.training.scenes.meeples import Cut, meeple
from models.training.scenes.props import FACE_NORMALS
from models.training.scenes.solids import Solid

Family = Build | Cut | Shape
FAMILIES: dict[str, Family] = {**BUILDS, "meeple": Cut()}
_DOWN = np.array([0.0, 0.0, -1.0])
_LEAST_FALL = np.cos(np.radians(30))


@dataclass(frozen=True, eq=False)
class Piece:
    solid: Solid
    kind: str
    """cow, die, stone or clutter."""
    rotation: Array
    position: Array
    size: float
    value: int = 0
    """A die's top face; for a cow, 1 when it stands."""
    tint: Array = field(default_factory=lambda: np.eye(3))
    """Maps the solid's paint channels to BGR."""

    def moved_to(self, x: float, y: float) -> "Piece":
        return replace(self, position=np.array([x, y, self.position[2]]))

    def touches(self, other: "Piece") -> bool:
        reach = self.solid.radius * self.size + other.solid.radius * other.size
        if np.linalg.norm(self.position - other.position) > reach:
            return False
        points = self.solid.skin[::5] @ self.rotation.T * self.size + self.position
        return other.solid.contains_any((points - other.position) @ other.rotation / other.size)


def resting(solid: Solid, kind: str, down: Vector, heading: float, size: float, value: int = 0) -> Piece:
    """The solid at the origin, on the table, with its own direction `down` pointing down."""
    up = -unit(down)
    side = unit(np.cross(up, (1, 0, 0) if abs(up[0]) < 0.9 else (0, 1, 0)))
    rotation = turn(2, heading) @ np.array([np.cross(side, up), side, up])
    lift = (float((solid.hull @ -up).max()) + 0.2 * solid.voxel) * size
    return Piece(solid, kind, rotation, np.array([0.0, 0.0, lift]), size, value)


def lying_flat(rng: Rng, solid: Solid, kind: str, size: float, tint: Vector = (1, 1, 1)) -> Piece:
    return replace(resting(solid, kind, _DOWN, rng.uniform(0, 2 * np.pi), size), tint=np.diag(tint))


def die_showing(rng: Rng, solid: Solid, value: int, size: float, tint: Array) -> Piece:
    piece = resting(solid, "die", -np.array(FACE_NORMALS[value]), rng.uniform(0, 2 * np.pi), size, value)
    return replace(piece, tint=tint)


class Breed:
    """One make of cow, one unit long, with the poses it settles in."""

    def __init__(self, rng: Rng, style: str = "", families: Mapping[str, Family] = FAMILIES) -> None:
        self.style = style or pick(rng, (*families, "meeple", "chubby"))
        family = families[self.style]
        if isinstance(family, Shape):
            self.solid = family.solid(rng)
        else:
            self.solid = meeple(rng, family) if isinstance(family, Cut) else figure(rng, family)
        settled = _settle(rng, self.solid, unit(rng.normal(size=(72, 3)) * (0.7, 1, 1)))
        self._falls = settled[settled @ _DOWN < _LEAST_FALL]
        self._on_back = _settle(rng, self.solid, -_DOWN[None], first_step=0.06)[0]

    def cow(self, rng: Rng, standing: bool) -> Piece:
        down = _DOWN if standing else self._on_back if chance(rng, 0.1) else self._falls[rng.integers(len(self._falls))]
        return resting(self.solid, "cow", down, rng.uniform(0, 2 * np.pi), 1.0, int(standing))

    def pitched_cow(self, rng: Rng) -> Piece:
        """On its rump or its nose, the falls that look most like standing. Its weight is taken to hold it there."""
        pitch = pick(rng, (-1, -1, 1)) * np.radians(rng.uniform(42, 110))
        return resting(self.solid, "cow", (np.sin(pitch), 0, -np.cos(pitch)), rng.uniform(0, 2 * np.pi), 1.0)

    def leaning_cow(self, rng: Rng) -> Piece:
        """A fallen cow in a pose that only a neighbour could hold it in."""
        while (down := unit(rng.normal(size=3) * (0.5, 1, 1))) @ _DOWN > 0.7:
            pass
        return resting(self.solid, "cow", down, rng.uniform(0, 2 * np.pi), 1.0)


def dyed(rng: Rng, cow: Piece) -> Piece:
    """For herds of mixed colours."""
    return replace(cow, tint=np.diag(rng.uniform(0.25, 1, 3) if chance(rng, 0.8) else np.ones(3)))


def _settle(rng: Rng, solid: Solid, downs: Array, first_step: float = 0.16) -> Array:
    """Rolls the convex hull downhill from each direction until its centre of mass is as low as it gets."""
    hull = (solid.hull - solid.centre_of_mass).T.astype(np.float32)
    for step in np.geomspace(first_step, 0.01, 16):
        tries = unit(downs[:, None] + rng.normal(0, step, (len(downs), 6, 3)) * (np.arange(6) > 0)[:, None])
        heights = (tries.astype(np.float32).reshape(-1, 3) @ hull).max(1).reshape(len(downs), -1)
        downs = tries[np.arange(len(downs)), heights.argmin(1)]
    return downs


def is_clear(piece: Piece, others: Sequence[Piece]) -> bool:
    return not any(piece.touches(other) if piece.size <= other.size else other.touches(piece) for other in others)


def pushed_against(rng: Rng, piece: Piece, neighbour: Piece) -> Piece:
    """Slides `piece` in from a random side until it meets `neighbour`."""
    dx, dy = unit(rng.normal(size=2))
    near, far = 0.1, piece.solid.radius * piece.size + neighbour.solid.radius * neighbour.size

    def at(gap: float) -> Piece:
        return piece.moved_to(neighbour.position[0] + dx * gap, neighbour.position[1] + dy * gap)

    for _ in range(5):
        middle = (near + far) / 2
        near, far = (middle, far) if at(middle).touches(neighbour) else (near, middle)
    return at(far)
