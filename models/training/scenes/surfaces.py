"""Table tops: wood, cloth, stone and patterns, as square BGR pictures."""

import cv2
import numpy as np

from models.training.scenes.arrays import Array, Rng, any_colour, brown, chance, colour, dark, log_uniform, pale, pick


def noise(rng: Rng, size: int, across: float, down: float | None = None) -> Array:
    """Smooth noise of about unit deviation, with features `across` × `down` pixels."""
    cells = rng.standard_normal((int(size / (down or across)) + 2, int(size / across) + 2), np.float32)
    return np.asarray(cv2.resize(cells, (size, size), interpolation=cv2.INTER_CUBIC))


def _clouds(rng: Rng, size: int, finest: float, roughness: float) -> Array:
    scales = finest * 2.5 ** np.arange(5)
    weights = scales**roughness / np.linalg.norm(scales**roughness)
    return np.asarray(sum(noise(rng, size, s) * np.float32(w) for s, w in zip(scales, weights, strict=True)))


def shaded(tone: Array, shade: Array) -> Array:
    return np.asarray(cv2.merge([cv2.convertScaleAbs(np.maximum(shade, 0), alpha=255 * float(t)) for t in tone]))


def mixed(first: Array, second: Array, share: Array) -> Array:
    share = np.clip(share, 0, 1)
    return np.asarray(cv2.add(shaded(first, 1 - share), shaded(second, share)))


def plain(rng: Rng, size: int) -> Array:
    tone = colour(rng, (0, 1), (0, 0.12), (0.55, 0.95)) if chance(rng, 0.6) else any_colour(rng)
    return shaded(tone, 1 + _clouds(rng, size, rng.uniform(1, 4), 0.3) * np.float32(rng.uniform(0.003, 0.04)))


def felt(rng: Rng, size: int) -> Array:
    tone = pick(rng, (colour(rng, (0.25, 0.68), (0.4, 0.9), (0.25, 0.65)), any_colour(rng), dark(rng), brown(rng)))
    fibres = noise(rng, size, log_uniform(rng, 1, 5)) * np.float32(log_uniform(rng, 0.03, 0.3))
    return shaded(tone, 1 + fibres + noise(rng, size, 90) * np.float32(rng.uniform(0, 0.07)))


def wood(rng: Rng, size: int) -> Array:
    rows, columns = np.ogrid[:size, :size]
    bend = noise(rng, size, 300, 70) * rng.uniform(2, 16)
    stain = np.zeros((size, size), np.float32)
    for x, y in rng.uniform(0, size, (pick(rng, (0, 0, 2, 5)), 2)):
        knot = np.exp(-(((columns - x) / rng.uniform(12, 45)) ** 2) - ((rows - y) / rng.uniform(8, 22)) ** 2)
        bend, stain = bend + knot * 30, stain + knot**2 * rng.uniform(0.2, 0.6)
    rings = np.sin(((rows + bend) / rng.uniform(1.5, 7)).astype(np.float32)) ** 3 * rng.uniform(0, 0.09)
    grain = noise(rng, size, rng.uniform(15, 120), rng.uniform(1.2, 4)) * log_uniform(rng, 0.02, 0.16)
    shade = (1 + rings + grain + noise(rng, size, 300, 22) * rng.uniform(0.02, 0.1) - stain).astype(np.float32)
    if chance(rng, 0.5):
        for seam in range(int(rng.integers(100)), size, int(rng.integers(90, 300))):
            shade[seam:] *= rng.uniform(0.93, 1.07)
            shade[seam : seam + int(rng.integers(1, 5))] *= rng.uniform(0.3, 0.8)
    return shaded(brown(rng) if chance(rng, 0.85) else any_colour(rng), shade)


def weave(rng: Rng, size: int) -> Array:
    rows, columns = (axis.astype(np.float32) for axis in np.ogrid[:size, :size])
    wander, pitch = noise(rng, size, 40) * np.float32(rng.uniform(0, 2)), np.float32(log_uniform(rng, 0.7, 4))
    threads = np.sin((rows + wander) / pitch) * np.sin((columns - wander) / (pitch * rng.uniform(0.5, 2)))
    tufts = noise(rng, size, float(pitch) * 2) * np.float32(rng.uniform(0.05, 0.4))
    tone = any_colour(rng)
    other = tone * rng.uniform(0.2, 0.8) if chance(rng, 0.7) else any_colour(rng)
    return mixed(tone, other, (0.5 + threads * rng.uniform(0.1, 0.6) + tufts).astype(np.float32))


def marble(rng: Rng, size: int) -> Array:
    clouds = _clouds(rng, size, rng.uniform(1.5, 6), rng.uniform(-0.3, 1))
    veins = np.exp(-np.abs(clouds) * rng.uniform(2, 9)) if chance(rng, 0.5) else 0.3 + clouds * rng.uniform(0.1, 0.5)
    return mixed(pick(rng, (pale, any_colour))(rng), any_colour(rng), veins.astype(np.float32) * 0.8)


def printed_cloth(rng: Rng, size: int) -> Array:
    rows, columns = (axis.astype(np.float32) for axis in np.ogrid[:size, :size])
    fold, pitch = noise(rng, size, 160) * np.float32(rng.uniform(0, 7)), np.float32(log_uniform(rng, 2, 22))
    across, down = np.sin((columns + fold) / pitch), np.sin((rows + fold) / pitch)
    stripes = np.clip((down - rng.uniform(0, 0.8)) * pitch, 0, 1)
    gingham = (np.clip(across * pitch, 0, 1) + np.clip(down * pitch, 0, 1)) / 2
    dots = np.clip((across + down - rng.uniform(0.8, 1.6)) * pitch, 0, 1)
    share = pick(rng, (stripes, gingham, dots)) * rng.uniform(0.3, 1) + noise(rng, size, 1.5) * 0.05
    return mixed(any_colour(rng), any_colour(rng), share.astype(np.float32))


def carpet(rng: Rng, size: int) -> Array:
    """Tufts, loops or scratches in relief, lit from one side."""
    tuft, (rows, columns) = log_uniform(rng, 3, 26), np.ogrid[:size, :size]
    height = np.abs(noise(rng, size, tuft * 1.5, tuft * log_uniform(rng, 0.7, 4))) ** rng.uniform(0.4, 1.2)
    if chance(rng, 0.5):
        wander = noise(rng, size, tuft * 2) * tuft * rng.uniform(0.05, 0.3)
        loops = np.sin((rows + wander) * 2.5 / tuft) * np.sin((columns - wander) * rng.uniform(1.2, 3) / tuft)
        height = height * 0.4 + np.abs(loops) * 1.5
    height = height + noise(rng, size, max(1.5, tuft / 4)) * rng.uniform(0.03, 0.25)
    slope = cv2.Sobel(height.astype(np.float32), cv2.CV_32F, 1, 0)
    relief = slope / slope.std() * rng.uniform(0, 1) + (height - height.mean()) / height.std() * rng.uniform(-0.5, 1)
    shade = np.exp(relief * log_uniform(rng, 0.08, 0.5)).astype(np.float32)
    return shaded(pick(rng, (brown, dark, any_colour))(rng) * 0.85, shade)


def glitter(rng: Rng, size: int) -> Array:
    """A grained surface that throws specks of light, much like pips."""
    grain = np.maximum(noise(rng, size, log_uniform(rng, 2, 9)) - np.float32(rng.uniform(0, 1.2)), 0)
    return mixed(pick(rng, (dark, dark, any_colour))(rng), pale(rng), grain * np.float32(rng.uniform(0.15, 0.7)))


def surface(rng: Rng, size: int) -> Array:
    return pick(rng, (plain, plain, plain, felt, felt, wood, wood, wood, weave, carpet, marble, printed_cloth))(
        rng, size
    )
