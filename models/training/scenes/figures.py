"""Four-legged figurines, from lifelike miniatures to big-headed toys."""

from dataclasses import dataclass

import numpy as np

from models.training.scenes import coats
from models.training.scenes.arrays import Array, Rng, chance, log_uniform, pick, turn
from models.training.scenes.coats import Material
from models.training.scenes.solids import Clay, Solid, overpaint, to_bytes, waves

_RESOLUTION = 60
Range = tuple[float, float]


@dataclass(frozen=True)
class Build:
    """Ranges of proportions, against a trunk half a unit long."""

    girth: Range
    leg_length: Range
    leg_radius: Range
    head: Range
    neck_angle: Range
    neck_length: Range
    blend: Range
    boxy: float
    holstein: bool = False
    """Always pale with dark patches."""


BUILDS = {
    "lifelike": Build((0.2, 0.3), (0.18, 0.46), (0.045, 0.085), (0.11, 0.17), (-25, 45), (0.12, 0.32), (0.04, 0.12), 0),
    "heavy": Build((0.24, 0.33), (0.13, 0.28), (0.06, 0.11), (0.13, 0.21), (-22, 20), (0.08, 0.26), (0.05, 0.14), 0),
    "chubby": Build((0.28, 0.42), (0.1, 0.34), (0.09, 0.16), (0.22, 0.37), (20, 68), (0.15, 0.48), (0.05, 0.2), 0.1),
    "piglet": Build((0.25, 0.38), (0.1, 0.27), (0.06, 0.11), (0.19, 0.29), (-10, 25), (0.0, 0.15), (0.06, 0.16), 0),
    "blocky": Build((0.2, 0.36), (0.1, 0.36), (0.06, 0.13), (0.14, 0.28), (0, 55), (0.08, 0.3), (0.01, 0.04), 0.9),
}
LONG_NECKED = {
    "perky": Build((0.24, 0.35), (0.14, 0.32), (0.08, 0.13), (0.19, 0.3), (25, 70), (0.41, 0.6), (0.05, 0.16), 0),
    "plodding": Build((0.22, 0.3), (0.15, 0.32), (0.06, 0.1), (0.16, 0.24), (-20, 20), (0.28, 0.48), (0.05, 0.12), 0),
}
"""Their heads stand so far from their bodies that they can pass for a second cow."""


def figure(rng: Rng, build: Build) -> Solid:
    clay = Clay(rng.uniform(*build.blend))
    girth = rng.uniform(*build.girth)
    trunk = np.array([0.5, girth * rng.uniform(0.75, 1.08), girth])
    height = girth + rng.uniform(*build.leg_length)
    rounding = rng.uniform(0.15, 0.7) if chance(rng, build.boxy) else pick(rng, (1.0, 1.0, 0.95, 0.8))
    clay.lump((0, 0, height), trunk, rounding=rounding)
    if rounding == 1 and chance(rng, 0.7):
        for haunch in (-0.26, 0.26):
            clay.lump((haunch, 0, height + rng.uniform(-0.02, 0.07)), trunk * (0.5, 1, 1) * rng.uniform(0.75, 1.0))
    _add_legs(rng, clay, build, trunk, height, rounding)
    eyes, eye_radius = _add_head(rng, clay, build, trunk, height, rounding)
    _add_udder_and_tail(rng, clay, trunk, height)

    axes, distance, materials, voxel = clay.bake(_RESOLUTION, floor=0.0)
    x, y, z = axes
    palette = coats.palette(rng, build.holstein)
    paint = palette[materials]
    coats.add_markings(rng, paint, axes, voxel, np.isin(materials, (Material.BODY, Material.HEAD)), palette)
    if chance(rng, 0.6):
        overpaint(paint, np.broadcast_to((rng.uniform(0.03, 0.14) - z) / voxel, distance.shape), palette[Material.HOOF])
    for ex, ey, ez in eyes.astype(np.float32) if chance(rng, 0.8) else ():
        gap = np.sqrt((x - ex) ** 2 + (y - ey) ** 2 + (z - ez) ** 2)
        overpaint(paint, (eye_radius - gap) / voxel, np.full(3, 0.07))
    if chance(rng, 0.45):
        wrinkles = waves(rng, axes, rng.uniform(8, 26))
        distance += wrinkles * np.float32(rng.uniform(0.05, 0.25))
        paint *= (1 - wrinkles * np.float32(rng.uniform(0, 0.09)))[..., None]
    return Solid(distance, to_bytes(paint), 1 / _RESOLUTION, rng.uniform(0.02, 0.4), log_uniform(rng, 8, 90))


def _add_legs(rng: Rng, clay: Clay, build: Build, trunk: Array, height: float, rounding: float) -> None:
    radius = rng.uniform(*build.leg_radius)
    track = max(trunk[1] * rng.uniform(0.45, 0.75), radius * rng.uniform(0.8, 1.2))
    splay, stride = rng.uniform(0, 0.08), pick(rng, (0, 0, 0.04, 0.09))
    thigh, hoof, knee_bend = rng.uniform(1, 2), rng.uniform(0.6, 1.3), pick(rng, (0, 0.03, 0.07))
    for end in (-1, 1):
        x, reach = end * rng.uniform(0.24, 0.36), end * rng.uniform(-0.02, 0.1) * pick(rng, (1, 1, 1, 2.5))
        for side in (-1, 1):
            if rounding < 0.7:
                clay.lump((x, side * track, height / 2 - 0.03), (radius, radius, height / 2), rounding=rounding)
                continue
            hip = np.array([x, side * track * 0.9, height - 0.3 * trunk[2]])
            foot = np.array([x + reach + rng.normal(0, stride), side * (track + splay), radius * 0.4])
            knee = (hip + foot) / 2 + (end * knee_bend, 0, -0.03)
            clay.limb(hip, knee, min(radius * thigh, trunk[1] * 0.6), radius)
            clay.limb(knee, foot, radius, radius * hoof)


def _add_head(rng: Rng, clay: Clay, build: Build, trunk: Array, height: float, rounding: float) -> tuple[Array, float]:
    """Returns where the eyes go, and their radius."""
    size, angle = rng.uniform(*build.head), np.radians(rng.uniform(*build.neck_angle))
    shoulder = np.array([0.36, 0, height + 0.2 * trunk[2]])
    look = turn(2, rng.normal(0, 0.4) if chance(rng, 0.25) else 0)
    centre = shoulder + look @ np.array([np.cos(angle), 0, np.sin(angle)]) * (rng.uniform(*build.neck_length) + 0.1)
    centre[2] = max(centre[2], size * 1.6 + 0.04)
    frame = look @ turn(1, rng.uniform(-0.1, 0.7))

    def at(forward: float, left: float, up: float) -> Array:
        return np.asarray(centre + frame @ np.array([forward, left, up]) * size)

    boxy = rounding if rounding < 0.7 else 1.0
    clay.limb(shoulder, centre, trunk[1] * rng.uniform(0.55, 0.9), size * rng.uniform(0.55, 0.85))
    skull = np.array([rng.uniform(0.85, 1.35), rng.uniform(0.8, 1.05), rng.uniform(0.85, 1.15)])
    clay.lump(centre, skull * size, Material.HEAD, frame, boxy)
    nose, snout = rng.uniform(0.55, 1.1) * skull[0], rng.uniform(0.4, 0.85)
    muzzle = np.array([rng.uniform(0.5, 0.8), snout * rng.uniform(1, 1.25), snout]) * size
    clay.lump(at(nose, 0, -0.25), muzzle, Material.MUZZLE, frame, boxy)
    ear, ear_lift = rng.uniform(0.3, 0.62), rng.uniform(-0.4, 1.2)
    horn, horn_spread = rng.uniform(0.3, 0.9) * min(1, 0.22 / size), rng.uniform(0, 1)
    has_ears, horns = chance(rng, 0.92), pick(rng, ("pair", "pair", "pair", "pair", "none", "none", "nose"))
    pointed_ears, ear_sweep = chance(rng, 0.25), rng.uniform(-0.5, 0.6)
    for side in (-1, 1):
        if pointed_ears:
            tip = at(ear_sweep, side * (0.6 + 2 * ear * np.cos(ear_lift)), 0.6 + 1.6 * ear * np.sin(ear_lift))
            clay.limb(at(-0.25, side * 0.55, 0.5), tip, size * 0.36, 0.025, Material.EAR)
        elif has_ears:
            where = at(-0.25, side * (0.55 + (0.3 + ear * 0.6) * np.cos(ear_lift)), 0.4 + 0.75 * np.sin(ear_lift))
            flap = np.maximum(np.array([0.2, ear, ear * 0.6]) * size, 0.028)
            clay.lump(where, flap, Material.EAR, frame @ turn(0, side * ear_lift))
        if horns == "pair":
            tip = at(rng.uniform(-0.1, 0.1), side * (0.5 + horn * horn_spread), skull[2] * 0.85 + horn)
            clay.limb(at(-0.1, side * 0.45, skull[2] * 0.75), tip, max(0.19 * size, 0.032), 0.022, Material.HORN)
    if horns == "nose":
        clay.limb(at(nose + 0.2, 0, 0.1), at(nose + 0.7, 0, 0.6 + horn), 0.3 * size, 0.02, Material.HORN)
    eyes = np.array([at(0.58 * skull[0], side * 0.66 * skull[1], 0.45 * skull[2]) for side in (-1, 1)])
    return eyes, size * rng.uniform(0.13, 0.25)


def _add_udder_and_tail(rng: Rng, clay: Clay, trunk: Array, height: float) -> None:
    if chance(rng, 0.45):
        size = min(rng.uniform(0.09, 0.17), (height - trunk[2]) * 0.9)
        clay.lump((-0.12, 0, height - trunk[2] * 0.92), (size * 1.2, size * 1.1, size * 0.8), Material.UDDER)
    if chance(rng, 0.8):
        root = np.array([-0.46, 0, height + trunk[2] * 0.45])
        tip = root + np.array([-rng.uniform(0.05, 0.18), rng.normal(0, 0.05), -rng.uniform(-0.1, 0.75) * height])
        clay.limb(root, tip, rng.uniform(0.028, 0.045), rng.uniform(0.022, 0.045), Material.EAR)
