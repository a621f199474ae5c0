"""What one set of cows looks like, as fitted on its teaching photos."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from math import hypot
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vision import thresholds
from vision.networks import Floats
from vision.sighting import Image

FEATURE_BLOCKS = ((256, 0.5), (256, 0.32), (128, 0.18))
"""The width and weight of the judge's features, and of the describer's shapes and textures."""
FEATURES = sum(width for width, _ in FEATURE_BLOCKS)
_KERNEL_SHARPNESS = 0.4


def squared_gaps(first: Floats, second: Floats) -> Floats:
    return np.asarray((first * first).sum(1)[:, None] + (second * second).sum(1) - 2 * first @ second.T)


def closeness(first: Floats, second: Floats) -> Floats:
    """The kernel between two sets of scaled features."""
    return np.asarray(np.exp(-_KERNEL_SHARPNESS * squared_gaps(first, second)))


def combined_log_odds(untaught: Floats, vote: Floats) -> Floats:
    """Log odds of standing, from the judge's own and from the teaching photos' vote (-1 fallen, 1 standing)."""
    return thresholds.UNTAUGHT_WEIGHT * untaught + thresholds.VOTE_WEIGHT * vote + thresholds.STANDING_BIAS


@dataclass(frozen=True, eq=False)
class Look:
    cow_px: float
    """A cow's usual length in a picture whose diagonal is `diagonal` pixels."""
    diagonal: float
    size_spread: float
    """The longest taught cow over the shortest: about 1 for a fixed camera, more for a hand-held one."""
    gains: Floats
    """Scale features so that the taught cows lie about one unit from their mean."""
    examples: Floats
    """Scaled features of views of the taught cows, a row each."""
    votes: Floats
    """Each example's weight in the kernel regression of the pose."""
    decoys: Floats
    """Scaled features of the things on the empty table that pass for cows."""

    def cow_px_in(self, image: Image) -> float:
        return self.cow_px * hypot(*image.shape[:2]) / self.diagonal

    def vote(self, features: Floats) -> Floats:
        return closeness(features * self.gains, self.examples) @ self.votes

    def strangeness(self, features: Floats) -> Floats:
        """The distance to the nearest taught cow, stretched for what is nearer still to a decoy."""
        scaled = features * self.gains
        to_cows = squared_gaps(scaled, self.examples).min(1)
        to_decoys = squared_gaps(scaled, self.decoys).min(1, initial=np.inf)
        return np.asarray(np.sqrt(np.maximum(to_cows, 0) + 3 * np.maximum(to_cows - 2 * to_decoys, 0)))

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {field.name: np.asarray(getattr(self, field.name), np.float32) for field in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "Look":
        """Raises ValueError for arrays that `to_arrays` cannot have made."""
        try:
            values = [np.asarray(arrays[field.name], np.float32) for field in fields(cls)]
            cow_px, diagonal, size_spread = (value.item() for value in values[:3])
        except (KeyError, TypeError) as error:
            raise ValueError(f"the fitted look is incomplete: {error}") from error
        gains, examples, votes, decoys = values[3:]
        widths_fit = gains.shape == examples.shape[1:] == decoys.shape[1:] == (FEATURES,)
        sizes_fit = 1 <= cow_px <= diagonal and 1 <= size_spread < 100
        finite = all(np.isfinite(value).all() for value in values)
        if not (widths_fit and votes.shape == examples.shape[:1] and votes.size and sizes_fit and finite):
            raise ValueError("the fitted look is malformed")
        return cls(cow_px, diagonal, size_spread, gains, examples, votes, decoys)
