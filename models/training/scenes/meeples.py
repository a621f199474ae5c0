"""Flat cows: a side outline, cut from a plank."""

from dataclasses import dataclass

import cv2
import numpy as np

from models.training.scenes import coats
from models.training.scenes.arrays import Array, Rng, brown, chance, dark, log_uniform, pick
from models.training.scenes.coats import Material
from models.training.scenes.solids import Solid, grid, overpaint, to_bytes

_RESOLUTION = 60
_PEN = 150
"""Pixels to a body length while the outline is drawn."""


@dataclass(frozen=True)
class Cut:
    """Ranges of the plank's thickness in lengths and of its bevel in voxels, and the outline's stretch upwards."""

    thickness: tuple[float, float] = (0.2, 0.46)
    bevel: tuple[float, float] = (0.3, 2.5)
    tallness: float = 1.0


def meeple(rng: Rng, cut: Cut, outline: Array | None = None) -> Solid:
    drawn = _draw_outline(rng) if outline is None else outline
    parts = cv2.resize(drawn, None, fx=1, fy=cut.tallness, interpolation=cv2.INTER_NEAREST)
    distance, voxel = extrude(parts > 0, rng.uniform(*cut.thickness), rng.uniform(*cut.bevel))
    half = (np.array(distance.shape) - 6.5) * voxel / 2
    axes = grid(-half, half, voxel)
    tones = coats.palette(rng)
    paint = np.tile(tones[Material.BODY], (*distance.shape, 1))
    printed = chance(rng, 0.4)
    faces = np.broadcast_to(np.abs(axes[1]) > (half[1] - 2 * voxel if printed else -1), distance.shape)
    coats.add_markings(rng, paint, (axes[0] * 1.3, axes[1] * 1.3, axes[2] * 1.3), voxel * 1.3, faces, tones)
    flat_parts = _to_grid(parts, parts > 0, distance.shape, cv2.INTER_NEAREST)[:, None, :]
    for material in (Material.MUZZLE, Material.UDDER, Material.HOOF, Material.HEAD):
        if chance(rng, 0.35):
            overpaint(paint, np.where(faces & (flat_parts == material + 1), 1.0, -1.0), tones[material])
    if printed and chance(rng, 0.4):
        paint[~faces] = pick(rng, (brown, dark))(rng)
    return Solid(distance, to_bytes(paint), voxel, rng.uniform(0.01, 0.25), log_uniform(rng, 6, 50))


def extrude(outline: Array, thickness: float, bevel_voxels: float) -> tuple[Array, float]:
    """Distances for a mask (x right, z up) pushed along y, its longer side scaled to 1; and the voxel's size."""
    mask = outline.astype(np.uint8)
    _, _, width, height = cv2.boundingRect(mask)
    pixels = max(width, height) / _RESOLUTION
    shape = (round(width / pixels) + 6, round(thickness * _RESOLUTION) + 6, round(height / pixels) + 6)
    signed = cv2.distanceTransform(1 - mask, cv2.DIST_L2, 5) - cv2.distanceTransform(mask, cv2.DIST_L2, 5)
    edge = _to_grid(cv2.GaussianBlur(signed, (0, 0), 1.0), outline, shape, cv2.INTER_LINEAR)[:, None, :] / pixels
    face = (np.abs(np.arange(shape[1]) - (shape[1] - 1) / 2) - (shape[1] - 6) / 2)[None, :, None]
    edge, face = edge + bevel_voxels, face + bevel_voxels
    distance = np.hypot(np.maximum(edge, 0), np.maximum(face, 0)) + np.minimum(np.maximum(edge, face), 0)
    return (distance - bevel_voxels).astype(np.float32), 1 / _RESOLUTION


def _to_grid(picture: Array, outline: Array, shape: tuple[int, ...], interpolation: int) -> Array:
    left, top, width, height = cv2.boundingRect(outline.astype(np.uint8))
    step = max(width, height) / _RESOLUTION
    x = left + (width - 1) / 2 + (np.arange(shape[0]) - (shape[0] - 1) / 2) * step
    z = top + (height - 1) / 2 - (np.arange(shape[2]) - (shape[2] - 1) / 2) * step
    columns, rows = np.meshgrid(x.astype(np.float32), z.astype(np.float32), indexing="ij")
    return np.asarray(cv2.remap(picture, columns, rows, interpolation, borderMode=cv2.BORDER_REPLICATE))


def _draw_outline(rng: Rng) -> Array:
    """The side view, each pixel holding its material plus one."""
    canvas = np.zeros((360, 440), np.uint8)
    ground = 300

    def shape(material: Material, *corners: tuple[float, float]) -> None:
        points = np.array(corners) * (_PEN, -_PEN) + (150, ground)
        cv2.fillPoly(canvas, [points.astype(np.int32)], int(material) + 1)

    u = rng.uniform
    belly = u(0.13, 0.36)
    back = belly + u(0.38, 0.62)
    chamfer, sag = u(0.01, 0.14), u(-0.06, 0.04)
    if chance(rng, 0.55):
        drop = belly * u(0.3, 0.6)
        shape(Material.UDDER, (-0.25, belly + 0.05), (-0.2, belly - drop), (-0.05, belly - drop), (0, belly + 0.05))
    shape(
        Material.BODY,
        *((-0.5, belly), (-0.5 - u(0, 0.04), back - chamfer), (-0.5 + chamfer, back), (0, back - sag)),
        *((0.4, back + u(-0.03, 0.06)), (0.52, back - chamfer), (0.5, belly), (0, belly - u(-0.05, 0.04))),
    )
    four = chance(rng, 0.25)
    width, taper = u(0.1, 0.14) if four else u(0.16, 0.32), u(0, 0.05)
    for left in (-0.5, -0.46 + width, 0.46 - 2 * width, 0.5 - width) if four else (-0.5, 0.5 - width - u(0, 0.07)):
        right, lean = left + width, u(-0.03, 0.03)
        shape(
            Material.BODY, (left - 0.01, belly + 0.1), (left + lean, 0), (right + lean, 0), (right + taper, belly + 0.1)
        )
        shape(Material.HOOF, (left + lean, 0.07), (left + lean, 0), (right + lean, 0), (right + lean, 0.07))
    size = u(0.14, 0.27)
    hx, hz = 0.5 + u(-0.02, 0.2), max(back + u(-0.22, 0.16), size * 1.7)
    nose, droop = hx + size * u(0.9, 1.7), size * u(0, 0.8)
    shape(Material.BODY, (0.25, back), (hx, hz + size * 0.7), (hx, hz - size * 0.8), (0.45, belly + u(0.02, 0.2)))
    shape(
        Material.HEAD,
        *((hx - size, hz), (hx - size * 0.6, hz + size), (hx + size * 0.5, hz + size)),
        *((nose, hz - droop + size * 0.3), (nose - 0.03, hz - droop - size * 0.6), (hx - size * 0.4, hz - size)),
    )
    tip = (nose, hz - droop + size * 0.3), (nose - 0.03, hz - droop - size * 0.6)
    shape(Material.MUZZLE, *tip, (tip[1][0] - 0.1, tip[1][1]), (tip[0][0] - 0.1, tip[0][1] + 0.03))
    for x in (hx - size * 0.6, hx + size * 0.3):
        if chance(rng, 0.7):
            top, half = hz + size * 0.85, u(0.04, 0.08)
            shape(Material.HORN, (x - half, top), (x + u(-0.1, 0.06), top + u(0.1, 0.22)), (x + half, top))
    if chance(rng, 0.4):
        low = back - u(0.2, 0.4)
        shape(
            Material.BODY, (-0.42, back - 0.02), (-0.58, back - 0.08), (-0.62, low), (-0.55, low), (-0.48, back - 0.2)
        )
    smooth = cv2.GaussianBlur((canvas > 0).astype(np.float32), (0, 0), log_uniform(rng, 0.7, 6)) > 0.45
    smooth[ground + 1 :] = False
    return np.asarray(np.where(smooth, np.maximum(canvas, 1), 0).astype(np.uint8))
