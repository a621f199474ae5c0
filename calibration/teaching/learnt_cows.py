"""Cows that were read with confidence in play join the taught ones, so that reading follows the light.

A cow is kept as the fast judge's features, never as a picture. The examiner learns nothing, and so stays an
independent witness.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from calibration.teaching.fitting import votes_of
from vision import networks
from vision.detections import Cow, Floats, Image
from vision.pieces.classifier import FEATURES, Classifier
from vision.pieces.detector import Spot
from vision.pieces.embedder import judge_cows
from vision.view.light import restored

_FORMAT = 1
_CONFIDENT = 0.985
_MOST_OF_A_POSE = 80
_MOST_SURPLUS = 4
"""Of one pose over the other. If only fallen cows were known in a new light, that light would look fallen."""
_NOTHING_NEW = 0.4
"""A cow nearer than this to a known one is much the same picture."""


@dataclass(frozen=True, eq=False)
class LearntCows:
    """A row for each cow, oldest first. Features are unscaled, so that they outlast a new fit of the profile."""

    features: Floats = field(default_factory=lambda: np.zeros((0, FEATURES), np.float32))
    signs: Floats = field(default_factory=lambda: np.zeros(0, np.float32))

    def __len__(self) -> int:
        return len(self.signs)

    def having_seen(self, image: Image, cows: Iterable[Cow], reading: Classifier) -> "LearntCows":
        """`cows` have had their second opinion. The same object, unless one is confident and new to `reading`."""
        confident = [cow for cow in cows if cow.confidence > _CONFIDENT]
        if not confident:
            return self
        image = restored(image, reading.light)
        judgements = judge_cows(
            image, [reading.sizes.framed(Spot.of(cow), image) for cow in confident], describe_above=-inf
        )
        features = np.vstack([judgement.features for judgement in judgements if judgement.features is not None])
        signs = np.array([1 if cow.standing else -1 for cow in confident], np.float32)
        likeness, _ = reading.compare(features)
        new = np.minimum(likeness.to_standing, likeness.to_fallen) > _NOTHING_NEW
        return (
            LearntCows(np.vstack([self.features, features[new]]), np.append(self.signs, signs[new]))
            if new.any()
            else self
        )

    def borne_out_by(self, taught: Classifier) -> "LearntCows":
        """Only the cows that the teaching alone leans to as well, so that no mistake can vouch for the next."""
        agrees = taught.compare(self.features)[0].vote * self.signs > 0
        return LearntCows(self.features[agrees], self.signs[agrees])._newest(_MOST_OF_A_POSE)

    def added_to(self, taught: Classifier) -> Classifier:
        if not self:
            return taught
        balanced = self._newest(min(int((self.signs == sign).sum()) for sign in (1, -1)) + _MOST_SURPLUS)
        examples = np.vstack([taught.examples, balanced.features * taught.gains])
        signs = np.append(taught.signs, balanced.signs)
        return replace(taught, examples=examples, signs=signs, votes=votes_of(examples, signs))

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        stamp = {"format": np.array(_FORMAT), "networks": np.array(networks.fingerprint())}
        return {**stamp, "features": self.features.astype(np.float16), "signs": self.signs} if self else {}

    @staticmethod
    def from_arrays(arrays: Mapping[str, NDArray[Any]]) -> "LearntCows":
        """None, if they are damaged or were made with other networks. A game or two will teach them again."""
        try:
            is_current = (arrays["format"].item(), arrays["networks"].item()) == (_FORMAT, networks.fingerprint())
            features, signs = (arrays[name].astype(np.float32) for name in ("features", "signs"))
        except (KeyError, ValueError):
            return LearntCows()
        is_whole = signs.ndim == 1 and features.shape == (len(signs), FEATURES) and np.isfinite(features).all()
        return LearntCows(features, signs)._newest(_MOST_OF_A_POSE) if is_current and is_whole else LearntCows()

    def _newest(self, most: int) -> "LearntCows":
        """Of each pose."""
        kept = np.sort(np.concatenate([np.flatnonzero(self.signs == sign)[-most:] for sign in (1, -1)]))
        return LearntCows(self.features[kept], self.signs[kept])
