"""The compiled inner loops: sphere tracing through distance grids, with soft shadows and ambient occlusion.

A piece is one row of numbers, laid out by the offsets below, so that the loops need only flat arrays.
"""

from collections.abc import Callable
from math import sqrt
from typing import Any, TypeVar, cast

import numba
import numpy as np

from models.training.scenes.arrays import Array

TO_GRID, SHAPE, START, VOXEL, CENTRE, RADIUS, GLOSS, SHININESS, TINT, REACH, ROW = (
    0,
    12,
    15,
    16,
    17,
    20,
    21,
    22,
    23,
    32,
    36,
)
_TILE = 16
_Function = TypeVar("_Function", bound=Callable[..., Any])
Triple = tuple[float, float, float]


def _compiled(function: _Function) -> _Function:
    # Nothing below allocates, and counting references to the arrays would cost more than the tracing.
    jit: Any = numba.njit
    return cast(_Function, jit(fastmath=True, cache=True, error_model="numpy", _nrt=False)(function))


@_compiled
def _step(point: Triple, direction: Triple, length: float) -> Triple:
    return point[0] + direction[0] * length, point[1] + direction[1] * length, point[2] + direction[2] * length


@_compiled
def _dot(a: Triple, b: Triple) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@_compiled
def _unit(a: Triple) -> Triple:
    return _step((0.0, 0.0, 0.0), a, 1 / sqrt(_dot(a, a) + 1e-18))


@_compiled
def _triple(rows: Array, row: int, offset: int) -> Triple:
    return rows[row, offset], rows[row, offset + 1], rows[row, offset + 2]


@_compiled
def _sample(cells: Array, stride: int, channel: int, pieces: Array, piece: int, point: Triple) -> tuple[float, float]:
    """The grid's value at a point in the world, and the squared distance in voxels by which it lies outside."""
    gx = _dot(_triple(pieces, piece, TO_GRID), point) + pieces[piece, TO_GRID + 3]
    gy = _dot(_triple(pieces, piece, TO_GRID + 4), point) + pieces[piece, TO_GRID + 7]
    gz = _dot(_triple(pieces, piece, TO_GRID + 8), point) + pieces[piece, TO_GRID + 11]
    nx, ny, nz = _triple(pieces, piece, SHAPE)
    x, y, z = min(max(gx, 0.0), nx - 1.001), min(max(gy, 0.0), ny - 1.001), min(max(gz, 0.0), nz - 1.001)
    fx, fy, fz = x - int(x), y - int(y), z - int(z)
    dy, dx = int(nz) * stride, int(ny * nz) * stride
    i = (int(pieces[piece, START]) + int(z)) * stride + int(x) * dx + int(y) * dy + channel
    near = (cells[i] * (1 - fz) + cells[i + stride] * fz) * (1 - fy)
    near += (cells[i + dy] * (1 - fz) + cells[i + dy + stride] * fz) * fy
    i += dx
    far = (cells[i] * (1 - fz) + cells[i + stride] * fz) * (1 - fy)
    far += (cells[i + dy] * (1 - fz) + cells[i + dy + stride] * fz) * fy
    return near * (1 - fx) + far * fx, (gx - x) ** 2 + (gy - y) ** 2 + (gz - z) ** 2


@_compiled
def _distance(grids: Array, pieces: Array, piece: int, point: Triple) -> float:
    value, outside = _sample(grids, 1, 0, pieces, piece, point)
    if outside > 0:
        value = sqrt(outside + value * value + 3 * sqrt(outside))
    return float(value * pieces[piece, VOXEL])


@_compiled
def _span(pieces: Array, piece: int, origin: Triple, direction: Triple, spread: float) -> tuple[float, float]:
    """Where a cone enters and leaves the piece's bounding sphere; an empty span if it misses."""
    gap = _step(_triple(pieces, piece, CENTRE), origin, -1.0)
    middle = _dot(gap, direction)
    room = (pieces[piece, RADIUS] + spread * max(middle, 0.0)) ** 2 - _dot(gap, gap) + middle * middle
    if room <= 0:
        return 1.0, 0.0
    return middle - sqrt(room), middle + sqrt(room)


@_compiled
def _lit(grids: Array, pieces: Array, near: Array, point: Triple, toward: Triple, spread: float) -> float:
    """The share of a lamp that a point sees."""
    seen = 1.0
    for piece in near:
        start, end = _span(pieces, piece, point, toward, spread)
        voxel, clearance = pieces[piece, VOXEL], 1.0
        length = max(start, voxel)
        while length < end and clearance > -1:
            gap = _distance(grids, pieces, piece, _step(point, toward, length))
            clearance = min(clearance, gap / (spread * length))
            length += max(abs(gap), 1.5 * voxel)
        clearance = max(clearance, -1.0)
        seen *= 0.25 * (1 + clearance) ** 2 * (2 - clearance)
    return seen


@_compiled
def _openness(grids: Array, pieces: Array, near: Array, point: Triple, normal: Triple) -> float:
    """The share of the sky that a point sees."""
    seen = 1.0
    for piece in near:
        gap, radius = _step(_triple(pieces, piece, CENTRE), point, -1.0), min(pieces[piece, RADIUS], 0.9)
        if _dot(gap, gap) < (pieces[piece, RADIUS] + 0.8 * radius) ** 2:
            for share in (0.1, 0.25, 0.5, 0.85):
                length = share * radius
                blocked = 1 - _distance(grids, pieces, piece, _step(point, normal, length)) / length
                seen *= 1 - 0.3 * min(max(blocked, 0.0), 1.3)
    return seen


@_compiled
def _first_hit(grids: Array, pieces: Array, near: Array, eye: Triple, ray: Triple) -> tuple[float, int]:
    """How far the ray goes, and the piece it meets, or -1 for the table."""
    depth, hit = -eye[2] / min(ray[2], -1e-3), -1
    for piece in near:
        length, end = _span(pieces, piece, eye, ray, 0.0)
        while length < min(end, depth):
            gap = _distance(grids, pieces, piece, _step(eye, ray, length))
            if gap < 0.1 * pieces[piece, VOXEL]:
                depth, hit = length + gap, piece
                break
            length += max(gap, 0.25 * pieces[piece, VOXEL])
    return depth, hit


@_compiled
def _trace(
    grids: Array, paints: Array, pieces: Array, near: Array, lights: Array, eye: Triple, ray: Triple, out: Array
) -> int:
    """Adds a piece's colour to out[:3], or the light on the table to out[3:]. Returns the piece hit, or -1.

    The last row of `lights` holds the ambient light and the table's colour; the others are lamps.
    """
    depth, hit = _first_hit(grids, pieces, near, eye, ray)
    point, normal, lifted = _step(eye, ray, depth), (0.0, 0.0, 1.0), _step(eye, ray, depth)
    if hit >= 0:
        reach, normal = 0.45 * pieces[hit, VOXEL], (0.0, 0.0, 0.0)
        for corner in ((1.0, -1.0, -1.0), (-1.0, -1.0, 1.0), (-1.0, 1.0, -1.0), (1.0, 1.0, 1.0)):
            normal = _step(normal, corner, _distance(grids, pieces, hit, _step(point, corner, reach)))
        normal = _unit(normal)
        lifted = _step(point, normal, 1.5 * reach)
    sky, upward, last = _openness(grids, pieces, near, point, normal), 0.5 + 0.5 * normal[2], len(lights) - 1
    light = _step((0.0, 0.0, 0.0), _triple(lights, last, 0), upward * sky)
    light = _step(light, _triple(lights, last, 3), (1 - upward) * sky * min(0.3 + point[2], 0.75))
    shine = (0.0, 0.0, 0.0)
    for lamp in range(last):
        toward, spread = _triple(lights, lamp, 0), lights[lamp, 6]
        facing = _dot(normal, toward)
        if facing > 0:
            seen = _lit(grids, pieces, near, lifted, toward, spread)
            light = _step(light, _triple(lights, lamp, 3), facing * seen)
            if hit >= 0:
                sharpness = 1 / (1 / pieces[hit, SHININESS] + 0.15 * spread * spread)
                mirror = max(_dot(normal, _unit(_step(toward, ray, -1.0))), 0.0) ** sharpness
                shine = _step(shine, _triple(lights, lamp, 3), seen * mirror * (0.2 + sharpness / 60))
    if hit < 0:
        for channel in range(3):
            out[3 + channel] += light[channel]
        return hit
    shine = _step(shine, _triple(lights, last, 0), sky * (0.06 + 0.6 * (1 + min(_dot(normal, ray), 0.0)) ** 4))
    paint = (
        _sample(paints, 3, 0, pieces, hit, point)[0] / 255,
        _sample(paints, 3, 1, pieces, hit, point)[0] / 255,
        _sample(paints, 3, 2, pieces, hit, point)[0] / 255,
    )
    for channel in range(3):
        albedo = _dot(_triple(pieces, hit, TINT + 3 * channel), paint) ** 2
        bounced = 0.3 * albedo * (1 - sky)
        out[channel] += albedo * (light[channel] + bounced) + shine[channel] * pieces[hit, GLOSS]
    return hit


@_compiled
def _march_tiles(
    grids: Array, paints: Array, pieces: Array, lights: Array, view: Array, rough: Array, out: Array, near: Array
) -> None:
    height, width = rough.shape
    eye = _triple(view, 3, 0)
    for top in range(0, height, _TILE):
        for left in range(0, width, _TILE):
            count = 0
            for piece in range(len(pieces)):
                x0, y0, x1 = _triple(pieces, piece, REACH)
                if x0 < left + _TILE and x1 >= left and y0 < top + _TILE and pieces[piece, REACH + 3] >= top:
                    near[count] = piece
                    count += 1
            for y in range(top, min(top + _TILE, height) if count else top):
                for x in range(left, min(left + _TILE, width)):
                    rays = rough[y, x]
                    if rays == 0:
                        continue
                    total = out[y, x]
                    for channel in range(6):
                        total[channel] = total[channel] if rays > 1 else 0
                    for index in range(rays):
                        dx, dy = ((0.1, -0.38), (0.3, 0.28), (-0.38, 0.1))[index] if rays > 1 else (0.0, 0.0)
                        pixel = (x + dx, y + dy, 1.0)
                        ray = (
                            _dot(_triple(view, 0, 0), pixel),
                            _dot(_triple(view, 1, 0), pixel),
                            _dot(_triple(view, 2, 0), pixel),
                        )
                        _trace(grids, paints, pieces, near[:count], lights, eye, _unit(ray), total)
                    if rays > 1:
                        for channel in range(6):
                            total[channel] /= rays + 1


def march(grids: Array, paints: Array, pieces: Array, lights: Array, view: Array, rays: Array, out: Array) -> None:
    """Traces each pixel afresh where `rays` is 1, and averages in three more rays where it is 3.

    `view` is the matrix from pixels to directions, with the eye as a fourth row.
    """
    _march_tiles(grids, paints, pieces, lights, view, rays, out, np.zeros(len(pieces), np.int64))


@_compiled
def chart(grids: Array, pieces: Array, near: Array, eye: Triple, rays: Array, out: Array) -> None:
    """For each ray that meets a piece: where in its grid, from 0 to 255 along each axis, and its number from 1."""
    for index in range(len(rays)):
        ray = _unit(_triple(rays, index, 0))
        depth, hit = _first_hit(grids, pieces, near, eye, ray)
        if hit >= 0:
            point = _step(eye, ray, depth)
            for axis in range(3):
                cell = _dot(_triple(pieces, hit, TO_GRID + 4 * axis), point) + pieces[hit, TO_GRID + 4 * axis + 3]
                out[index, axis] = 255 * min(max((cell - 2.5) / (pieces[hit, SHAPE + axis] - 6), 0.0), 1.0)
            out[index, 3] = hit + 1
