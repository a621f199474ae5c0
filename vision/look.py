"""What one set of cows looks like, as fitted on its teaching photos."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from math import hypot
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vision.networks import Floats
from vision.sighting import Image

FEATURES = 256
_KERNEL_SHARPNESS = 2.0
_UNTAUGHT_WEIGHT = 0.6
_TAUGHT_WEIGHT = 5.0


def closeness(first: Floats, second: Floats) -> Floats:
    """The kernel between two sets of unit feature vectors."""
    return np.exp(_KERNEL_SHARPNESS * (first @ second.T - 1))


def combined_log_odds(untaught: Floats, taught_vote: Floats) -> Floats:
    """Log odds of standing, from the network's own and from the teaching photos' vote (-1 fallen, 1 standing)."""
    return _UNTAUGHT_WEIGHT * untaught + _TAUGHT_WEIGHT * taught_vote


@dataclass(frozen=True, eq=False)
class Look:
    cow_px: float
    """A cow's usual length in a picture whose diagonal is `diagonal` pixels."""
    diagonal: float
    size_spread: float
    """The longest taught cow over the shortest: about 1 for a fixed camera, more for a hand-held one."""
    examples: Floats
    """Unit features of views of the taught cows, a row each."""
    votes: Floats
    """Each example's weight in the kernel regression of the pose."""
    decoys: Floats
    """Unit features of the things on the empty table that pass for cows."""

    def cow_px_in(self, image: Image) -> float:
        return self.cow_px * hypot(*image.shape[:2]) / self.diagonal

    def vote(self, features: Floats) -> Floats:
        return closeness(features, self.examples) @ self.votes

    def likeness(self, features: Floats) -> Floats:
        """The cosine to the nearest taught cow, or -1 for what is nearer to a decoy."""
        to_cows = (features @ self.examples.T).max(1)
        to_decoys = (features @ self.decoys.T).max(1, initial=-1)
        return np.asarray(np.where(to_decoys > np.maximum(to_cows, 0.85), -1, to_cows))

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
        examples, votes, decoys = values[3:]
        shapes_fit = votes.ndim == 1 and examples.shape == (votes.size, FEATURES) and decoys.shape[1:] == (FEATURES,)
        sizes_fit = 1 <= cow_px <= diagonal and 1 <= size_spread < 100
        if not (shapes_fit and sizes_fit and votes.size and all(np.isfinite(value).all() for value in values)):
            raise ValueError("the fitted look is malformed")
        return cls(cow_px, diagonal, size_spread, examples, votes, decoys)
