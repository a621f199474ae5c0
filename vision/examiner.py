"""The second opinion on a pose: a larger, slower network that never saw our renders, and so fails on other cows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from models.inputs import COW_FRAMING, EXAMINER_FRAMING
from vision import networks, thresholds
from vision.classifier import closeness, squared_gaps
from vision.detections import Cow, Image
from vision.detector import Spot
from vision.embedder import View
from vision.networks import Floats
from vision.sizes import Sizes
from vision.suppression import chance, log_odds

_GRID, _WIDTH, _POOLS = 12, 384, 3 * 4
"""Patches a side; a token's width; three blocks of the network, each pooled over four halves of the cow."""
FEATURES = _POOLS * _WIDTH
FEATURE_BLOCKS = ((_WIDTH, 0.5 / _POOLS),) * _POOLS
READING_VIEWS: tuple[View, ...] = ((0.0, False), (0.0, True))


def examine(image: Image, spot: Spot, views: Sequence[View]) -> Floats:
    """A row of features for each view."""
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


def second_terms(first_opinion: float, vote: float) -> tuple[float, ...]:
    """What `thresholds.SECOND_OPINION_WEIGHTS` turn into log odds. `first_opinion` is log odds of standing."""
    return first_opinion, vote, 1.0


def second_chance(first_chance: float, vote: float) -> float:
    return chance(float(np.dot(second_terms(log_odds(first_chance), vote), thresholds.SECOND_OPINION_WEIGHTS)))


@dataclass(frozen=True, eq=False)
class Examiner:
    """Kernel ridge regression on the taught cows. The fields mean what a `Classifier`'s do."""

    gains: Floats
    examples: Floats
    signs: Floats
    votes: Floats

    def vote(self, features: Floats) -> float:
        """From about -1 for fallen to 1 for standing, for the views of one cow."""
        return float((closeness(squared_gaps(features * self.gains, self.examples)) @ self.votes).mean())

    def vote_on(self, image: Image, cow: Cow, sizes: Sizes) -> float:
        return self.vote(examine(image, sizes.framed(Spot("cow", cow.x, cow.y, cow.size, 1.0), image), READING_VIEWS))

    def revised(self, image: Image, cow: Cow, sizes: Sizes) -> Cow:
        standing = second_chance(cow.chance_standing, self.vote_on(image, cow, sizes))
        confidence = cow.presence * max(standing, 1 - standing)
        sure = confidence > thresholds.SURE_COW
        return replace(
            cow, standing=standing > 0.5, confidence=confidence, sure=sure, chance_standing=standing, examined=True
        )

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
