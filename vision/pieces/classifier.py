"""What one set of cows looks like, as fitted on its teaching photos."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import hypot, log
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vision.detections import Floats, Image
from vision.pieces import thresholds
from vision.pieces.sizes import Sizes
from vision.view.light import light_of

FEATURE_BLOCKS = ((256, 0.5), (512, 0.32), (256, 0.18))
"""The width and weight of the judge's features, and of the describer's shapes and textures."""
FEATURES = sum(width for width, _ in FEATURE_BLOCKS)
_KERNEL_SHARPNESS = 0.5
_UNTAUGHT_SPREAD = 1.5
_NUMBERS = ("cow_px", "diagonal", "size_spread")
_ARRAYS = ("gains", "examples", "signs", "votes", "decoys")


def squared_gaps(first: Floats, second: Floats, squared_lengths: Floats | None = None) -> Floats:
    """`squared_lengths` are those of `second`, if they are known."""
    lengths = (second * second).sum(1) if squared_lengths is None else squared_lengths
    return np.asarray((first * first).sum(1)[:, None] + lengths - 2 * first @ second.T)


def closeness(gaps: Floats) -> Floats:
    """The kernel, from squared gaps between scaled features."""
    return np.asarray(np.exp(-_KERNEL_SHARPNESS * gaps))


@dataclass(frozen=True, eq=False)
class Likeness:
    """How some views of a spot compare with the taught cows. Each array has a value for each view."""

    vote: Floats
    """From about -1 for fallen to 1 for standing."""
    to_standing: Floats
    to_fallen: Floats
    """The distance to the nearest taught cow of that pose."""

    @property
    def pose_terms(self) -> Floats:
        """A row of `thresholds.POSE_TERMS` for each view."""
        to_standing, to_fallen = np.clip([self.to_standing, self.to_fallen], 0.3, 3)
        return np.column_stack(np.broadcast_arrays(self.vote, np.log(to_fallen / to_standing), 1))

    @property
    def log_odds_of_standing(self) -> Floats:
        return self.pose_terms @ thresholds.POSE_WEIGHTS

    @staticmethod
    def of(vote: Floats, gaps: Floats, signs: Floats) -> "Likeness":
        """`gaps` are squared, with a column for each of the examples' `signs`."""
        nearest = (gaps[:, signs == sign].min(1, initial=np.inf) for sign in (1, -1))
        return Likeness(vote, *(np.sqrt(np.maximum(gap, 0)) for gap in nearest))


@dataclass(frozen=True, eq=False)
class Classifier:
    cow_px: float
    """A cow's usual length in a picture whose diagonal is `diagonal` pixels."""
    diagonal: float
    size_spread: float
    """The longest taught cow over the shortest: about 1 for a fixed camera, more for a hand-held one."""
    sizes: Sizes
    gains: Floats
    """Scale features so that the taught cows lie about one unit from their mean."""
    examples: Floats
    """Scaled features of views of the taught cows, a row each."""
    signs: Floats
    """1 for each example that stands, and -1 for the others."""
    votes: Floats
    """Each example's weight in the kernel regression of the pose."""
    decoys: Floats
    """Scaled features of the things on the empty table that pass for cows."""
    light: Floats | None = None
    """The `light_of` the teaching photos."""
    coats: Floats | None = None
    """The `coat_of` each taught cow."""

    @staticmethod
    def untaught(cow_px: float, image: Image) -> "Classifier":
        """Knows only how large the cows of `image` look, and in what light, which spares a search of every scale."""
        diagonal, nothing = hypot(*image.shape[:2]), np.zeros((0, FEATURES), np.float32)
        sizes, gains = Sizes(np.array([log(cow_px / diagonal), 0, 0]), 0.0), np.ones(FEATURES, np.float32)
        return Classifier(
            cow_px,
            diagonal,
            _UNTAUGHT_SPREAD,
            sizes,
            gains,
            nothing,
            nothing[:, 0],
            nothing[:, 0],
            nothing,
            light_of(image),
        )

    @property
    def is_taught(self) -> bool:
        return bool(self.signs.size)

    def cow_px_in(self, image: Image) -> float:
        return self.cow_px * hypot(*image.shape[:2]) / self.diagonal

    def compare(self, features: Floats) -> tuple[Likeness, Floats]:
        """Also gives the strangeness: the distance to the nearest taught cow, stretched if a decoy is nearer still."""
        scaled = features * self.gains
        gaps = squared_gaps(scaled, self.examples, self._squared_lengths)
        to_cows, to_decoys = gaps.min(1), squared_gaps(scaled, self.decoys).min(1, initial=np.inf)
        strangeness = np.sqrt(np.maximum(to_cows, 0) + 3 * np.maximum(to_cows - 2 * to_decoys, 0))
        return Likeness.of(closeness(gaps) @ self.votes, gaps, self.signs), strangeness

    @cached_property
    def _squared_lengths(self) -> Floats:
        return np.asarray((self.examples * self.examples).sum(1))

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        values = {name: getattr(self, name) for name in _NUMBERS + _ARRAYS}
        values["sizes"] = [*self.sizes.plane, self.sizes.leeway]
        values |= {name: value for name in ("light", "coats") if (value := getattr(self, name)) is not None}
        return {name: np.asarray(value, np.float32) for name, value in values.items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "Classifier":
        """Raises ValueError for arrays that `to_arrays` cannot have made."""
        try:
            values = [np.asarray(arrays[name], np.float32) for name in (*_NUMBERS, "sizes", *_ARRAYS)]
            cow_px, diagonal, size_spread = (value.item() for value in values[:3])
        except (KeyError, TypeError) as error:
            raise ValueError(f"the fitted classifier is incomplete: {error}") from error
        sizes, gains, examples, signs, votes, decoys = values[3:]
        widths_fit = gains.shape == examples.shape[1:] == decoys.shape[1:] == (FEATURES,)
        rows_fit = votes.size and votes.shape == signs.shape == examples.shape[:1]
        sizes_fit = 1 <= cow_px <= diagonal and 1 <= size_spread < 100 and sizes.shape == (4,) and abs(sizes).max() < 50
        if not (widths_fit and rows_fit and sizes_fit and all(np.isfinite(value).all() for value in values)):
            raise ValueError("the fitted classifier is malformed")
        light = np.asarray(arrays["light"], np.float32) if "light" in arrays else None
        if light is not None and not (light.shape == (2, 3) and ((light >= 1) & (light <= 256)).all()):
            raise ValueError("the fitted light is malformed")
        coats = np.asarray(arrays["coats"], np.float32) if "coats" in arrays else None
        if coats is not None and not (coats.size and coats.shape[1:] == (2,) and np.isfinite(coats).all()):
            raise ValueError("the fitted coats are malformed")
        plane, leeway = sizes[:3], float(sizes[3])
        return cls(
            cow_px, diagonal, size_spread, Sizes(plane, leeway), gains, examples, signs, votes, decoys, light, coats
        )
