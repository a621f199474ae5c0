"""Dice, stones, and the other things that end up on a table."""

import cv2
import numpy as np

from models.training.scenes.arrays import (
    Array,
    Rng,
    any_colour,
    brown,
    chance,
    colour,
    dark,
    log_uniform,
    pale,
    pick,
    turn,
    unit,
    vivid,
)
from models.training.scenes.meeples import extrude
from models.training.scenes.solids import Clay, Solid, ellipsoid, grid, overpaint, rounded_box, to_bytes, waves

FACE_NORMALS = {1: (0, 0, 1), 6: (0, 0, -1), 2: (1, 0, 0), 5: (-1, 0, 0), 3: (0, 1, 0), 4: (0, -1, 0)}
_CORNERS = ((-1, -1), (1, 1), (-1, 1), (1, -1))
_PIPS = {
    1: ((0, 0),),
    2: _CORNERS[:2],
    3: ((0, 0), *_CORNERS[:2]),
    4: _CORNERS,
    5: ((0, 0), *_CORNERS),
    6: ((-1, 0), (1, 0), *_CORNERS),
}


def die(rng: Rng, narrowest_six: float = 0.8) -> Solid:
    """A die of side 1. Its paint channels mark body, pips and the one; `die_tint` gives them colours."""
    voxel = 1 / 52
    axes = grid(np.full(3, -0.5), np.full(3, 0.5), voxel)
    distance = rounded_box(axes, (0.5, 0.5, 0.5), rng.uniform(0.025, 0.16))
    ball = pick(rng, (1.0, rng.uniform(0.68, 0.8), rng.uniform(0.68, 0.75)))
    distance = np.maximum(distance, ellipsoid(axes, (ball, ball, ball)))
    radius = rng.uniform(0.068, 0.125)
    spacing = rng.uniform(max(0.19, radius * 2.03), 0.29 if ball > 0.75 else 0.255)
    one, depth = pick(rng, (radius, radius, rng.uniform(0.12, 0.22))), rng.uniform(0, 0.5)
    narrow = rng.uniform(narrowest_six, 1)
    paint = np.zeros((*distance.shape, 3), np.float32)
    swirl = np.abs(waves(rng, axes, rng.uniform(3, 9), 5))
    paint[..., 0] = 1 - swirl * pick(rng, (0, 0, 0.04, 0.15, 0.3))
    paint[..., 1] = np.maximum(swirl - 0.8, 0) * pick(rng, (0, 0, 0, 0.2))
    distance = distance + swirl * pick(rng, (0, 0.001, 0.003))
    for value, normal in FACE_NORMALS.items():
        axis = int(np.argmax(np.abs(normal)))
        across, along = (axes[other] for other in rng.permutation([i for i in range(3) if i != axis]))
        step = spacing * (narrow if value == 6 else 1) * pick(rng, (-1, 1))
        gap = np.min([np.hypot(across - a * step, along - b * spacing) for a, b in _PIPS[value]], axis=0)
        size, height = one if value == 1 else radius, axes[axis] * normal[axis]
        hollow = depth * np.maximum(size - gap**2 / size, 0) * 0.8
        distance = np.where((hollow > 0) & (height > 0.3), np.maximum(distance, height - 0.5 + hollow), distance)
        overpaint(paint, np.where(height > 0.385, (size - gap) / voxel, -1), np.eye(3)[2 if value == 1 else 1])
    gloss, shininess = rng.uniform(0.03, 0.7), log_uniform(rng, 15, 200)
    return Solid((distance / voxel).astype(np.float32), to_bytes(paint), voxel, gloss, shininess)


def die_tint(rng: Rng) -> Array:
    body = pick(rng, (pale, pale, pale, pale, vivid, vivid, vivid, vivid, dark, brown, colour))(rng)
    brightness = float(body @ (0.11, 0.59, 0.3))
    light_pips = brightness < 0.4 or (brightness < 0.75 and np.ptp(body) > 0.4 and chance(rng, 0.6))
    pips = pale(rng) if light_pips else dark(rng) * rng.uniform(0.4, 1)
    if chance(rng, 0.25):
        tone = colour(rng, pick(rng, ((-0.03, 0.17), (0, 1))), (0.5, 1), (0.55, 0.95))
        pips = tone if abs(float(tone @ (0.11, 0.59, 0.3)) - brightness) > 0.17 else pips
    red = colour(rng, (-0.02, 0.02), (0.8, 1), (0.6, 0.9))
    if body[2] < 0.3 and chance(rng, 0.2):
        pips = red * 0.8
    return np.stack([body, pips, red if brightness > 0.6 and chance(rng, 0.35) else pips], axis=1)


def stone(rng: Rng, style: str = "") -> Solid:
    """A white counter one unit across, to be tinted."""
    style = style or pick(rng, ("bead", "bead", "bead", "gem", "pebble", "cube"))
    axes = grid(np.full(3, -0.55), np.full(3, 0.55), 1 / 24)
    if style == "cube":
        distance = rounded_box(axes, (0.36, 0.36, 0.36), rng.uniform(0.03, 0.08))
    elif style == "gem":
        distance = ellipsoid(axes, (0.55, 0.5, 0.42))
        for nx, ny, nz in unit(rng.normal(size=(18, 3))):
            distance = np.maximum(distance, axes[0] * nx + axes[1] * ny + axes[2] * nz - rng.uniform(0.28, 0.42))
    else:
        distance = ellipsoid(axes, (0.5, rng.uniform(0.36 if style == "pebble" else 0.47, 0.5), rng.uniform(0.2, 0.4)))
        distance = distance + waves(rng, axes, 4) * (0.02 if style == "pebble" else 0)
    paint = np.repeat((1 - np.abs(waves(rng, axes, 5, 4)) * pick(rng, (0, 0, 0.2)))[..., None], 3, axis=3)
    gloss, shininess = rng.uniform(0.1, 1), log_uniform(rng, 20, 200)
    return Solid((distance * 24).astype(np.float32), to_bytes(paint), 1 / 24, gloss, shininess)


def hand(rng: Rng) -> Solid:
    """A hand, palm down, and its wrist."""
    clay = Clay(0.05)
    clay.lump((0, 0, 0), (0.26, 0.23, 0.075), rounding=0.95)
    clay.limb((-0.25, 0, 0), (-0.7, 0, 0.06), 0.13, 0.16)
    spread, curl = rng.uniform(0, 0.3), rng.uniform(0, 0.9)
    for finger, length in enumerate((0.3, 0.39, 0.43, 0.39, 0.3)):
        thumb = finger == 4
        joint = np.array([-0.05, 0.2, -0.02] if thumb else [0.22, (finger - 1.5) * 0.115, 0])
        frame = turn(2, rng.uniform(0.4, 1) if thumb else (finger - 1.5) * spread)
        for _ in range(2):
            frame = frame @ turn(1, curl * rng.uniform(0.4, 1))
            following = joint + frame[:, 0] * length / 2
            clay.limb(joint, following, 0.056, 0.048)
            joint = following
    return _moulded(rng, clay, np.array([colour(rng, (0.02, 0.09), (0.25, 0.55), (0.35, 0.95))]), 72, 0.08)


def clutter(rng: Rng) -> tuple[Solid, float]:
    """Something that is not a game piece, lying flat, and its usual length in cows."""
    clay, u = Clay(0.005), rng.uniform
    kind = pick(rng, ("pen", "pen", "coin", "key", "slab", "ring", "blocks", "lumps", "letter"))
    if kind in ("coin", "key", "ring", "letter"):
        return _cut_out(rng, kind), u(0.7, 1.3) if kind == "coin" else u(1, 3.5)
    if kind == "pen":
        radius, cap = u(0.025, 0.045), u(0.1, 0.35)
        clay.limb((-0.4, 0, 0), (0.45, 0, 0), radius, radius)
        clay.limb((-0.4, 0, 0), (-0.5, 0, 0), radius, 0.01, 1)
        clay.limb((cap, 0, 0), (0.48, 0, 0), radius * 1.2, radius * 1.1, 2)
        clay.limb((cap, 0, radius * 1.3), (0.45, 0, radius * 1.3), 0.012, 0.012, 1)
    elif kind == "slab":
        clay.lump((0, 0, 0), (0.5, u(0.1, 0.35), u(0.03, 0.12)), rounding=u(0.2, 0.9))
        clay.lump((u(-0.3, 0.3), 0, 0.03), (u(0.05, 0.2), u(0.05, 0.1), 0.08), 1, rounding=0.5)
    else:
        for _ in range(int(rng.integers(1, 4))):
            centre, radii = rng.normal(0, (0.2, 0.12, 0.02)), u((0.15, 0.07, 0.07), (0.45, 0.2, 0.15))
            clay.lump(centre, radii, int(rng.integers(2)), turn(2, u(0, 3)), 0.2 if kind == "blocks" else 1)
    solid = _moulded(rng, clay, np.array([any_colour(rng) for _ in range(3)]), 96 if kind == "pen" else 44, u(0.1, 0.9))
    return solid, u(4, 7) if kind == "pen" else u(2, 5) if kind == "slab" else u(1, 2.5)


def _moulded(rng: Rng, clay: Clay, tones: Array, resolution: int, gloss: float) -> Solid:
    _, distance, materials, _ = clay.bake(resolution)
    return Solid(distance, to_bytes(tones[materials]), 1 / resolution, gloss, log_uniform(rng, 10, 120))


def _cut_out(rng: Rng, kind: str) -> Solid:
    mask = np.zeros((240, 240), np.uint8)
    if kind == "letter":
        cv2.putText(mask, pick(rng, "ABCDEGKLOPQRS0689&"), (60, 170), cv2.FONT_HERSHEY_SIMPLEX, 4, 255, 12)
        mask = cv2.dilate(mask, np.ones((9, 9), np.uint8)).astype(np.uint8)
    elif kind == "key":
        cv2.circle(mask, (70, 120), int(rng.integers(22, 36)), 255, -1)
        for x in range(90, 190, 10):
            cv2.rectangle(mask, (x, 110), (x + 10, int(rng.integers(122, 136))), 255, -1)
        cv2.circle(mask, (58, 120), 8, 0, -1)
    else:
        cv2.circle(mask, (120, 120), 70, 255, -1 if kind == "coin" else int(rng.integers(8, 24)))
    upright, voxel = extrude(mask > 127, rng.uniform(0.06, 0.14), 0.7)
    distance = np.ascontiguousarray(upright.transpose(0, 2, 1))
    half = (np.array(distance.shape) - 6.5) * voxel / 2
    relief = waves(rng, grid(-half, half, voxel), 18) * np.float32(rng.uniform(0, 0.25))
    paint = pick(rng, (pale, brown, any_colour))(rng) * (1 - 0.4 * np.abs(relief))[..., None]
    return Solid(distance + relief, to_bytes(paint), voxel, rng.uniform(0.2, 1), log_uniform(rng, 8, 60))
