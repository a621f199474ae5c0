"""What a cheap camera does to a clean picture: exposure, colour, blur, noise, sharpening and JPEG."""

import cv2
import numpy as np

from models.training.scenes.arrays import Array, Rng, chance, log_uniform, pick

_GRAIN = np.random.default_rng(0).standard_normal((1400, 1400, 3), np.float32)
_LEVELS = np.arange(256, dtype=np.float32) / 255


def photograph(rng: Rng, picture: Array, harshness: float = 1.0) -> Array:
    """At `harshness` 1 some results are worse than any usable webcam; 0.5 is an ordinary one."""
    picture = _relight(rng, picture, harshness)
    if chance(rng, 0.6):
        picture = cv2.GaussianBlur(picture, (0, 0), 0.3 + rng.uniform(0, 0.8) * harshness)
    elif chance(rng, 0.2 * harshness):
        picture = cv2.blur(picture, pick(rng, ((3, 1), (1, 3))))
    height, width = picture.shape[:2]
    top, left = (rng.integers(len(_GRAIN) - length + 1) for length in (height, width))
    grain: Array = _GRAIN[top : top + height, left : left + width]
    if chance(rng, 0.5):
        grain = cv2.cvtColor(grain[..., 0], cv2.COLOR_GRAY2BGR)
    picture = cv2.addWeighted(picture, 1, grain, log_uniform(rng, 1, 9) * harshness, 0, dtype=cv2.CV_8U)
    if chance(rng, 0.35):
        amount = rng.uniform(0.3, 1.3) * harshness
        picture = cv2.addWeighted(picture, 1 + amount, cv2.GaussianBlur(picture, (0, 0), 1.3), -amount, 0)
    if chance(rng, 0.7):
        encoded = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, int(95 - rng.uniform(0, 55) * harshness)])[1]
        picture = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))
    return picture


def dimmed(rng: Rng, picture: Array) -> Array:
    """With the main light off: darker, warmer and noisier."""
    gains = rng.uniform(0.3, 0.7) * np.exp(np.array([-1, 0, 0.7]) * rng.uniform(0, 0.35))
    noise = rng.standard_normal(picture.shape, np.float32) * rng.uniform(2, 7)
    return np.asarray(np.clip(picture * gains.astype(np.float32) + noise, 0, 255).round(), np.uint8)


def recolour(rng: Rng, picture: Array) -> Array:
    """Changes the colours of the things themselves, so that one scene serves as several."""
    mix = np.eye(3)[rng.permutation(3)] if chance(rng, 0.25) else np.eye(3)
    saturation = 0 if chance(rng, 0.06) else rng.uniform(0.55, 1.25)
    return np.asarray(cv2.transform(picture, mix * saturation + (1 - saturation) / 3))


def _relight(rng: Rng, picture: Array, harshness: float) -> Array:
    gains = np.exp((rng.normal(-0.06, 0.22) + np.array([-1, 0, 0.6]) * rng.normal(0.03, 0.12)) * harshness)
    tones = np.minimum(_LEVELS[:, None] ** np.exp(rng.normal(0, 0.22) * harshness) * gains, 1)
    contrast, haze = rng.uniform(-0.2, 0.7) * harshness, max(0, rng.normal(0, 0.06)) * harshness
    tones += contrast * (tones * tones * (3 - 2 * tones) - tones)
    picture = cv2.LUT(picture, np.clip((tones * (1 - haze) + haze) * 255, 0, 255).astype(np.uint8)[None])
    if chance(rng, 0.5):
        cells = int(rng.integers(2, 6))
        shade = np.clip(rng.normal(122, 22 * harshness, (cells, cells, 1)), 40, 255).astype(np.uint8).repeat(3, 2)
        picture = cv2.multiply(picture, cv2.resize(shade, picture.shape[1::-1]), scale=1 / 128)
    return np.asarray(picture)
