"""Compares two cards directly: do they bear the same art, whatever their colours?"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from vision.cards.loose import FACE_SIZE, LooseCard
from vision.cards.plane import Plane
from vision.cards.quads import correlation, flatten, pose_of, project
from vision.cards.search import CardSearch
from vision.cards.texture import detail, texture
from vision.cards.verdict import CELL
from vision.detections import Card, Floats, Image, Piece

_FLAT = Plane(np.eye(3), FACE_SIZE[1] / FACE_SIZE[0], 0.1)
_RIM = 5
_ART = np.s_[20:-20, 6:-6]
_DIFFERENT_PRINT = 0.3
_SAME_PRINT = 0.72


class Resemblance(NamedTuple):
    share: float
    """Of the print on either card, how much the other bears too."""
    of_the_art: float
    """The same in the middle, where roles differ most, and fingers and shared text are least."""
    in_view: float
    """The share of the middle that nothing hides."""
    throughout: bool
    """Nowhere does the print plainly differ. Two roles may differ in no more than a numeral."""


def compare(first: Image, second: Image, hidden: NDArray[np.bool_] | None = None) -> Resemblance:
    """Of two faces that are framed alike, leaving out what is `hidden`."""
    gaps, prints = [], []
    # Yellow ink is faint in grey and plain in blue, so each part is compared in whichever way makes it most alike.
    for way in (cv2.add, cv2.min, cv2.max):
        a, b = (_pattern(_grey(face, way)) for face in (first, second))
        gaps.append(cv2.blur((a - b) ** 2, (CELL, CELL)))
        prints.append(cv2.blur(a * a + b * b, (CELL, CELL)))
    shows = 1.0 if hidden is None else ~hidden[_RIM:-_RIM, _RIM:-_RIM]
    gap, weight = np.min(gaps, axis=0) * shows, prints[0] * shows
    alike = weight * (gap < _DIFFERENT_PRINT)
    return Resemblance(
        float(alike.sum() / (weight.sum() + 1e-6)),
        float(alike[_ART].sum() / (weight[_ART].sum() + 1e-6)),
        float(weight[_ART].sum() / (prints[0][_ART].sum() + 1e-6)),
        bool(gap[2:-2, 2:-2].max() < _DIFFERENT_PRINT),
    )


def likeness_of(known: LooseCard, card: LooseCard) -> Resemblance:
    """Whichever way up, and however they were framed."""
    pose = search_for([known.face]).best_fit(card.cut, card.pose).pose
    return compare(known.face, flatten(card.cut, pose, *FACE_SIZE))


def search_for(faces: Sequence[Image], plane: Plane = _FLAT) -> CardSearch:
    """Each is taken to lie on a table of its own brightness, since the real one may be any."""
    greys = np.array([cv2.cvtColor(face, cv2.COLOR_BGR2GRAY) for face in faces], np.uint8)
    return CardSearch(greys, float(greys.mean()), plane)


def is_printed_on(card: Card, face: Image, image: Image, piece: Piece) -> bool:
    """Whether `piece` is only the art of the card's `face`, with nothing lying on it."""
    pose, (height, width) = pose_of(np.array(card.corners)), face.shape[:2]
    around = project(np.linalg.inv(pose), (piece.x, piece.y) + 0.35 * piece.size * np.array([(0, 0), (1, 0), (0, 1)]))
    if abs(around[0]).max() > 0.5:
        return False
    centre, *rim = (around + 0.5) * (width, height)
    radius = max(4.0, float(np.mean([np.linalg.norm(edge - centre) for edge in rim])))
    rows, columns = np.indices((height, width)) + 0.5
    near = np.hypot(columns - centre[0], rows - centre[1]) < radius
    here, printed = (
        detail(cv2.GaussianBlur(picture, (0, 0), 0.8))[near] for picture in (flatten(image, pose, width, height), face)
    )
    return correlation(here, printed) > _SAME_PRINT


def _grey(face: Image, way: Callable[[Any, Any], Any]) -> Floats:
    blue, green, red = cv2.split(face.astype(np.float32))
    return cast(Floats, way(way(blue, green), red) / (3 if way is cv2.add else 1))


def _pattern(grey: Floats) -> Floats:
    inner = cv2.GaussianBlur(grey[_RIM:-_RIM, _RIM:-_RIM], (0, 0), 0.8)
    return texture(inner, 2 * float(detail(inner).std()))
