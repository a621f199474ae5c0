"""The second opinion on a cow: a larger, slower network that never saw our renders, and so fails on other cows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from models.inputs import COW_FRAMING, EXAMINER_FRAMING
from models.manifest import LAMPS
from vision import networks
from vision.detections import Cow, Floats, Image
from vision.pieces import thresholds
from vision.pieces.classifier import closeness, squared_gaps
from vision.pieces.detector import Spot
from vision.pieces.embedder import CropView
from vision.pieces.sizes import Sizes
from vision.pieces.suppression import chance, log_odds

_GRID, _WIDTH, _POOLS = 12, 384, 3 * 4
"""Patches a side; a token's width; three blocks of the network, each pooled over four halves of the cow."""
FEATURES = _POOLS * _WIDTH
FEATURE_BLOCKS = ((_WIDTH, 0.5 / _POOLS),) * _POOLS
READING_VIEWS: tuple[CropView, ...] = ((0.0, False), (0.0, True))


def examine(image: Image, spot: Spot, views: Sequence[CropView]) -> Floats:
    """A row of features for each view, with most of the light's effect taken out."""
    features = pooled_tokens(image, spot, views)
    onto, back = _lamp_directions()
    return features - features @ onto @ back


@cache
def _lamp_directions() -> tuple[Floats, Floats]:
    """From features to how far they lie along each direction, and from that to what is taken away."""
    with networks.opened(LAMPS) as file, np.load(file) as stored:
        gains, directions, shares = (stored[name].astype(np.float32) for name in ("gains", "directions", "shares"))
    return (directions * gains).T, shares[:, None] * directions / gains


def pooled_tokens(image: Image, spot: Spot, views: Sequence[CropView]) -> Floats:
    place = (image, spot.x, spot.y, spot.size)
    *_, charts, _ = networks.run("cow_judge", pictures=[COW_FRAMING.cut(*place, *view) for view in views])
    rows = []
    for view, chart in zip(views, charts, strict=True):
        [[tokens]] = networks.run("examiner", pictures=[EXAMINER_FRAMING.cut(*place, *view)])
        rows.append((_halves(chart) @ tokens[:, 1:]).ravel())
    return np.array(rows, np.float32)


def _halves(chart: Floats) -> Floats:
    """Weights over the patches for the cow's front, rear, back and belly. Its shadow and neighbours get none."""
    own, front, back = (0.5 + np.tanh(layer / 2) / 2 for layer in (chart[0], 5 * chart[2], 5 * chart[4]))
    halves = np.dstack([front, 1 - front, back, 1 - back]) * own[..., None]
    weights = cv2.resize(halves, (_GRID, _GRID), interpolation=cv2.INTER_AREA).reshape(-1, 4).T
    return np.asarray(weights / (weights.sum(1, keepdims=True) + 1e-3))


def doubts_pose(chance_standing: float) -> bool:
    return max(chance_standing, 1 - chance_standing) < thresholds.SECOND_OPINION


def doubts_presence(presence: float) -> bool:
    """Not a weak candidate's. That is often part of a cow already counted, and would look like a cow."""
    return 0.5 < presence < thresholds.SECOND_OPINION


def second_terms(first_chance: float, finding: float) -> tuple[float, ...]:
    return log_odds(first_chance), finding, 1.0


def second_pose(chance_standing: float, vote: float) -> float:
    if not doubts_pose(chance_standing):
        return chance_standing
    return chance(float(np.dot(second_terms(chance_standing, vote), thresholds.SECOND_POSE_WEIGHTS)))


def _second_presence(presence: float, strangeness: float) -> float:
    if not doubts_presence(presence):
        return presence
    return chance(float(np.dot(second_terms(presence, strangeness), thresholds.SECOND_PRESENCE_WEIGHTS)))


class Opinion(NamedTuple):
    vote: float
    """From about -1 for fallen to 1 for standing."""
    strangeness: float
    """The log of the distance to the nearest taught cow."""


@dataclass(frozen=True, eq=False)
class Examiner:
    """Kernel ridge regression on the taught cows. The fields mean what a `Classifier`'s do."""

    gains: Floats
    examples: Floats
    signs: Floats
    votes: Floats

    def opinion(self, features: Floats) -> Opinion:
        """On the views of one cow."""
        gaps = squared_gaps(features * self.gains, self.examples)
        strangeness = np.log(np.maximum(gaps.min(1), 1e-3)) / 2
        return Opinion(float((closeness(gaps) @ self.votes).mean()), float(strangeness.mean()))

    def opinion_of(self, image: Image, cow: Cow, sizes: Sizes) -> Opinion:
        return self.opinion(examine(image, sizes.framed(Spot.of(cow), image), READING_VIEWS))

    def revised(self, image: Image, cow: Cow, sizes: Sizes) -> Cow:
        vote, strangeness = self.opinion_of(image, cow, sizes)
        standing, presence = second_pose(cow.chance_standing, vote), _second_presence(cow.presence, strangeness)
        confidence = presence * max(standing, 1 - standing)
        sure = confidence > thresholds.SURE_COW
        return Cow(cow.x, cow.y, cow.size, standing > 0.5, confidence, sure, presence, standing, examined=True)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {
            "gains": self.gains,
            "examples": self.examples.astype(np.float16),
            "signs": self.signs,
            "votes": self.votes,
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "Examiner":
        """Raises KeyError or ValueError for arrays that `to_arrays` cannot have made."""
        values = [np.asarray(arrays[name], np.float32) for name in ("gains", "examples", "signs", "votes")]
        gains, examples, signs, votes = values
        shapes_fit = (
            gains.shape == examples.shape[1:] == (FEATURES,) and votes.shape == signs.shape == examples.shape[:1]
        )
        if not (shapes_fit and votes.size and all(np.isfinite(value).all() for value in values)):
            raise ValueError("the fitted examiner is malformed")
        return cls(*values)
