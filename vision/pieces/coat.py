"""A piece's colour. The networks know cows of every colour, and so can take a few touching stones for one."""

import cv2
import numpy as np

from vision.detections import Floats, Image
from vision.pieces.outline import Outline

_LEVELS = np.log(np.arange(256, dtype=np.float32) + 25)
"""Raised, so that the noise in a black patch is no colour."""
_AGAINST_GREEN = np.array([(1, -1, 0), (0, -1, 1)], np.float32)


def chroma_of(image: Image) -> Floats:
    """For each pixel, the logs of blue and of red against green. Shade changes them little."""
    return np.asarray(cv2.transform(cv2.LUT(image, _LEVELS), _AGAINST_GREEN), np.float32)


def coat_of(image: Image, outline: Outline) -> Floats:
    """The usual chroma of what the judge takes for the cow."""
    points = outline.points(outline.own) if outline.own.any() else np.array([(outline.x, outline.y)])
    columns, rows = np.rint(points).astype(int).clip(0, np.array(image.shape[1::-1]) - 1).T
    return np.asarray(np.median(chroma_of(image[rows, columns][None])[0], axis=0))
