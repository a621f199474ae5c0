"""Shapes and surfaces made by other people, from the optional folder that MAKIBA_BORROWED names.

It holds animals/*.stl (y up, heading along z or x), outlines/*.svg (side views) and surfaces/*.jpg. Every fourth file
of each is kept out of training, to calibrate on.
"""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from scipy import ndimage

from models.training.scenes import coats
from models.training.scenes.arrays import Array, Rng, chance, log_uniform, pick
from models.training.scenes.coats import Material
from models.training.scenes.meeples import Cut, meeple
from models.training.scenes.solids import Solid, grid, overpaint, to_bytes

_RESOLUTION = 60
_FINER = 2
"""Meshes are filled on a grid this much finer, so that their distances come out smooth."""


@dataclass(frozen=True)
class Shape:
    path: Path

    def solid(self, rng: Rng) -> Solid:
        return _cast(rng, self.path) if self.path.suffix == ".stl" else meeple(rng, Cut(), _outline(self.path))


@cache
def files(part: str, held_out: bool = False) -> list[Path]:
    folder = os.environ.get("MAKIBA_BORROWED")
    paths = sorted((Path(folder) / part).iterdir()) if folder else []
    return [path for index, path in enumerate(paths) if (index % 4 == 3) == held_out]


def shapes(rng: Rng, held_out: bool = False) -> dict[str, Shape]:
    """Meshes twice as often as outlines. Empty without the folder."""
    return {path.stem: Shape(path) for path in files(pick(rng, ("animals", "animals", "outlines")), held_out)}


def surface(rng: Rng, size: int, held_out: bool = False) -> Array:
    picture = np.asarray(cv2.imread(str(pick(rng, files("surfaces", held_out)))))
    side = round(size * log_uniform(rng, 0.4, 1.3))
    tile = cv2.resize(picture, (side, side), interpolation=cv2.INTER_AREA)
    extra = max(0, size - side)
    return np.ascontiguousarray(cv2.copyMakeBorder(tile, 0, extra, 0, extra, cv2.BORDER_REFLECT_101)[:size, :size])


def _outline(path: Path) -> Array:
    """Heading right, with the lines drawn within it closed up and a flat edge to stand on."""
    import resvg_py  # type: ignore[import-not-found]

    png = np.frombuffer(bytes(resvg_py.svg_to_bytes(svg_path=str(path), width=240, height=240)), np.uint8)
    mask = np.pad(np.asarray(cv2.imdecode(png, cv2.IMREAD_UNCHANGED))[..., 3] > 127, 30)
    mask = ndimage.binary_fill_holes(ndimage.binary_dilation(mask, iterations=4))
    rows, columns = np.nonzero(mask)
    mask[rows.max() - 10 :] = False
    head_is_left = columns[rows < np.percentile(rows, 10)].mean() < columns.mean()
    return np.ascontiguousarray(mask[:, :: -1 if head_is_left else 1], np.uint8)


@cache
def _skin(path: Path) -> Array:
    """Points all over the mesh, with x forward and z up, its longest side 1."""
    import trimesh  # type: ignore[import-not-found]

    mesh = trimesh.load_mesh(path)
    points = np.asarray(trimesh.sample.sample_surface(mesh, 300_000, seed=0)[0], np.float32)
    points = (points - mesh.bounds.mean(0)) / mesh.extents.max()
    return np.asarray(points[:, (0, 2, 1) if mesh.extents[0] > 1.5 * mesh.extents[2] else (2, 0, 1)], np.float32)


def _cast(rng: Rng, path: Path) -> Solid:
    """The mesh as a toy: stouter than life, and painted like a cow."""
    skin = _skin(path)
    extents = np.ptp(skin, axis=0)
    stout = np.clip(extents * rng.uniform((1, 0.9, 0.85), (1.1, 1.5, 1.1)), (1, rng.uniform(0.28, 0.42), 0.45), 0.9)
    stout = np.array([1, min(stout[1], 0.75), stout[2]])
    voxel, swelling = 1 / _RESOLUTION, rng.uniform(0, 1)
    axes = grid(-stout / 2, stout / 2, voxel)
    shape = np.array([axis.size for axis in axes])
    cells = (skin * (stout - 2 * swelling * voxel) / extents / voxel + shape / 2) * _FINER
    shell = np.zeros(shape * _FINER, bool)
    shell[tuple(cells.astype(int).T)] = True
    inside = ndimage.binary_fill_holes(ndimage.binary_dilation(shell))
    fine = ndimage.distance_transform_edt(~inside) - ndimage.distance_transform_edt(inside)
    coarse = fine.reshape(shape[0], _FINER, shape[1], _FINER, shape[2], _FINER).mean((1, 3, 5)) / _FINER
    distance = (ndimage.gaussian_filter(coarse, 0.5) + 0.5 - swelling).astype(np.float32)

    tones = coats.palette(rng)
    paint = np.tile(tones[Material.BODY], (*distance.shape, 1))
    coats.add_markings(rng, paint, axes, voxel, np.ones(distance.shape, bool), tones)
    x, _, z = axes
    for material, depth in ((Material.HOOF, 0.07 - stout[2] / 2 - z), (Material.MUZZLE, x - 0.42)):
        if chance(rng, 0.6):
            overpaint(paint, np.broadcast_to(depth / voxel, distance.shape), tones[material])
    return Solid(distance, to_bytes(paint), voxel, rng.uniform(0.02, 0.4), log_uniform(rng, 8, 90))
