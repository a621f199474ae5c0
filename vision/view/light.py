"""Brings a dim picture back to the light that the cows were taught in."""

from math import hypot

import cv2
import numpy as np

from vision.detections import Floats, Image

_THUMBNAIL = 320
_HIGHLIGHTS = 0.998
_WELL_LIT = 200.0
_DIM, _VERY_DIM = 1.3, 1.6
"""The gains above which a picture is restored: against a taught light, and with none to go by."""
_MOST_GAIN, _MOST_CAST = 6.0, 1.9
_HEADROOM = 1.2
_TOLERATED_NOISE = 4.0
_LAPLACIAN = np.outer((1, -2, 1), (1, -2, 1)).astype(np.float32) / 6


def light_of(image: Image) -> Floats:
    """Two rows of blue, green and red: the picture's median, and its highlights."""
    step = max(1, round(hypot(*image.shape[:2]) / _THUMBNAIL / 2))
    size = max(1, round(image.shape[1] / step)), max(1, round(image.shape[0] / step))
    sparse = cv2.resize(image, size, interpolation=cv2.INTER_NEAREST)
    # Averaged, or noise would pass for highlights.
    small = cv2.resize(sparse, (max(1, sparse.shape[1] // 2), max(1, sparse.shape[0] // 2)))
    counts = np.cumsum([cv2.calcHist([small], [channel], None, [256], [0, 256]).ravel() for channel in range(3)], 1)
    return np.array([(counts < share * counts[0, -1]).sum(1) + 1 for share in (0.5, _HIGHLIGHTS)], np.float32)


def restored(image: Image, taught: Floats | None = None, whole: Image | None = None) -> Image:
    """The picture itself, unless it is dim. `taught` is a `light_of`, and `whole` what the picture was cut from."""
    middle, highlights = light_of(image if whole is None else whole)
    if taught is None:
        gains, least = np.full(3, _WELL_LIT / highlights.max()), _VERY_DIM
    else:
        # A darker cloth lowers only the median, and a table without its white cows only the highlights.
        gains, least = np.minimum(taught[0] / middle, _HEADROOM * taught[1] / highlights), _DIM
    if gains.max() < least:
        return image
    gains = np.clip(gains, min(gains.max(), _MOST_GAIN) / _MOST_CAST, _MOST_GAIN)
    tones = np.clip(np.arange(256)[:, None] * gains, 0, 255).round().astype(np.uint8)
    return _denoised(np.asarray(cv2.LUT(image, tones[None]), np.uint8))


def _denoised(image: Image) -> Image:
    """Blurs the colours freely and the brightness only where it is flat, since shape is read from brightness."""
    noise = noise_of(image)
    if noise < _TOLERATED_NOISE:
        return image
    layers = cv2.cvtColor(image, cv2.COLOR_BGR2YCrCb)
    smooth = cv2.GaussianBlur(layers, (0, 0), 1.4)
    smooth[..., 0] = cv2.bilateralFilter(layers[..., 0], 5, 1.6 * noise, 1.3)
    return np.asarray(cv2.cvtColor(smooth, cv2.COLOR_YCrCb2BGR), np.uint8)


def noise_of(image: Image) -> float:
    """The deviation of the grain, in levels, from the middle of the picture."""
    top, left = (max(0, length // 2 - 100) for length in image.shape[:2])
    grain = cv2.filter2D(image[top : top + 200, left : left + 200], cv2.CV_32F, _LAPLACIAN)
    return 1.48 * float(np.median(np.abs(grain)))
