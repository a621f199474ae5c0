"""Draws pieces on a table top as a camera would see them."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from models.training.scenes import marcher
from models.training.scenes.arrays import Array
from models.training.scenes.camera import Camera, Lighting
from models.training.scenes.pieces import Piece

_CUBE = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])
_LINEAR = ((np.arange(256) / 255) ** 2).astype(np.float32)
"""A gamma of 2 stands in for sRGB throughout: it is near enough, and a square root is cheap."""


@dataclass(frozen=True, eq=False)
class TableTop:
    """A picture of the table from above, centred on the origin, with y up. It is mirrored beyond its edges."""

    picture: Array
    pixels_per_unit: float

    @property
    def to_table(self) -> Array:
        height, width = self.picture.shape[:2]
        step = 1 / self.pixels_per_unit
        return np.array([[step, 0, -width / 2 * step], [0, -step, height / 2 * step], [0, 0, 1]])

    def seen_by(self, camera: Camera) -> Array:
        warp, size = camera.table_to_picture @ self.to_table, (camera.width, camera.height)
        return np.asarray(cv2.warpPerspective(self.picture, warp, size, borderMode=cv2.BORDER_REFLECT_101))


def render(table: TableTop, pieces: Sequence[Piece], camera: Camera, lighting: Lighting) -> Array:
    """A clean BGR picture, without lens blur or sensor noise."""
    surface = cv2.LUT(table.seen_by(camera), _LINEAR)
    open_light = (lighting.ambient + lighting.lamps[:, 2] @ lighting.lamps[:, 3:6]).astype(np.float32)
    layers = np.empty((camera.height, camera.width, 6), np.float32)
    layers[:] = (0, 0, 0, *open_light)
    if pieces:
        bounce = surface[::16, ::16].mean((0, 1)) * open_light
        _trace_pieces(pieces, camera, lighting, bounce, layers)
    linear = np.maximum(layers[..., :3] + layers[..., 3:] * surface, 0)
    return np.asarray(cv2.convertScaleAbs(np.sqrt(linear), alpha=255))


def chart(pieces: Sequence[Piece], camera: Camera, lighting: Lighting) -> Array:
    """What every other pixel shows: x, y and z within a piece's own bounds, then that piece's number, or 0."""
    grids, _, rows = _packed(pieces, camera, lighting)
    y, x = np.mgrid[: camera.height : 2, : camera.width : 2] + 0.5
    rays = np.stack([x, y, np.ones_like(x)], 2).reshape(-1, 3) @ np.linalg.inv(camera.matrix).T
    seen = np.zeros((len(rays), 4), np.uint8)
    marcher.chart(grids, rows, np.arange(len(pieces)), tuple(camera.position), rays, seen)
    return seen.reshape(*x.shape, 4)


def _packed(pieces: Sequence[Piece], camera: Camera, lighting: Lighting) -> tuple[Array, Array, Array]:
    """The distances, paints and rows that the marcher takes."""
    solids = list(dict.fromkeys(piece.solid for piece in pieces))
    starts = dict(zip(solids, np.cumsum([0, *(solid.distance.size for solid in solids)]), strict=False))
    return (
        np.concatenate([solid.distance.ravel() for solid in solids]).astype(np.float32, copy=False),
        np.concatenate([solid.paint.ravel() for solid in solids]),
        np.array([_row(piece, starts[piece.solid], camera, lighting) for piece in pieces]),
    )


def _trace_pieces(pieces: Sequence[Piece], camera: Camera, lighting: Lighting, bounce: Array, layers: Array) -> None:
    scene = (
        *_packed(pieces, camera, lighting),
        np.vstack([lighting.lamps, [*lighting.ambient, *bounce, 0]]),
        np.vstack([np.linalg.inv(camera.matrix), camera.position]),
    )
    marcher.march(*scene, np.ones(layers.shape[:2], np.uint8), layers)
    shade = np.sqrt(np.maximum(layers[..., 1], 0)) - layers[..., 4] * 0.7
    edges = np.abs(cv2.Laplacian(shade, cv2.CV_32F)) > 0.22
    marcher.march(*scene, edges.astype(np.uint8) * 3, layers)


def _row(piece: Piece, start: int, camera: Camera, lighting: Lighting) -> Array:
    solid, voxel = piece.solid, piece.solid.voxel * piece.size
    to_grid = piece.rotation.T / voxel
    row = np.zeros(marcher.ROW)
    row[marcher.TO_GRID : marcher.SHAPE] = np.column_stack([to_grid, solid.middle - to_grid @ piece.position]).ravel()
    row[marcher.SHAPE : marcher.CENTRE] = (*solid.distance.shape, start, voxel)
    row[marcher.CENTRE : marcher.TINT] = (*piece.position, solid.radius * piece.size, solid.gloss, solid.shininess)
    row[marcher.TINT : marcher.REACH] = piece.tint.ravel()
    row[marcher.REACH :] = _reach(piece, camera, lighting)
    return row


def _reach(piece: Piece, camera: Camera, lighting: Lighting) -> Array:
    """The rectangle of the picture that the piece, its shadows or its darkening of the table can touch."""
    outline = piece.solid.hull @ piece.rotation.T * piece.size + piece.position
    low, high = outline.min(0), outline.max(0)
    halo = 0.7 * min(piece.solid.radius * piece.size, 0.9)
    box = (low + high) / 2 + _CUBE * ((high - low) / 2 + 0.04)
    points = [box, box * (1, 1, 0) + _CUBE * (halo, halo, 0)]
    for lamp in lighting.lamps:
        lengths = box[:, 2:] / lamp[2]
        points.append(box - lamp[:3] * lengths + _CUBE * (1, 1, 0) * lengths * lamp[6] * 1.3 / lamp[2])
        points.append(box - lamp[:3] * lengths)
    pixels = camera.project(np.vstack(points))
    return np.concatenate([pixels.min(0), pixels.max(0)])
