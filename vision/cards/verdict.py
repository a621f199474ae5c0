"""Says which taught card a flattened picture shows.

Cards can be almost alike, so overall likeness proves little. Each rival is ruled out only where it differs from the
favourite, and only by parts of the picture that look like the favourite: what is covered has no vote.
"""

from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from vision.cards.texture import detail, texture, unit_rows
from vision.detections import Floats, Image

FACE_WIDTH = 64
CELL = 8

_RIM = 4
_SURE_SHARE_SEEN = 0.5
_SURE_NUMBER = 0.4
_SURE_COLOUR = 0.4
_FIT_EVERY = 5
_GLARE_UNIT = 100
_WARMTH_SLACK, _ANY_WARMTH, _GREEN_SLACK = 0.2, 0.38, 0.06
"""How far a lamp may tint a card: red against blue beyond what the table shows, the same with no table to go by, and
green against both."""
_TOO_DARK_TO_TELL = 25
_CASTS = np.array([(-1, 0, 1), (-0.5, 1, -0.5)], np.float32)
_COLOUR_AXES = np.array([(0.2, 0.2, 0.2), (-0.7, 0, 0.7), (-0.4, 0.8, -0.4)], np.float32)
"""Brightness counts for less than hue, since blur and a slight misfit change it at every edge."""


@dataclass(frozen=True)
class Identity:
    """`colour` and `number` are positions in the array of faces. The leads run from -1 to 1."""

    colour: int
    number: int
    share_seen: float
    number_lead: float
    colour_lead: float

    @property
    def is_a_card(self) -> bool:
        """A field card may share the role cards' frame and lettering, but never what sets one apart."""
        return self.share_seen > 0.8 or (self.share_seen > 0.42 and self.number_lead > 0.25)

    @property
    def number_sure(self) -> bool:
        return self.share_seen > _SURE_SHARE_SEEN and self.number_lead > _SURE_NUMBER

    @property
    def colour_sure(self) -> bool:
        return self.colour_lead > _SURE_COLOUR

    @property
    def confidence(self) -> float:
        """A score that is over 0.9 exactly when the verdict is sure. It is not a measured probability."""
        ease = min(self.share_seen / _SURE_SHARE_SEEN, self.number_lead / _SURE_NUMBER, self.colour_lead / _SURE_COLOUR)
        return float(np.interp(ease, (0, 1, 2), (0.25, 0.9, 0.999)))


class Judge:
    """Compares pictures with `faces`: colour sets × numbers × height × `FACE_WIDTH` × BGR."""

    def __init__(self, faces: NDArray[np.uint8], decoys: NDArray[np.uint8]) -> None:
        greys = [[_grey(face) for face in row] for row in faces]
        self._contrast = float(np.mean([detail(grey)[_RIM:-_RIM, _RIM:-_RIM].std() for row in greys for grey in row]))
        self._patterns = np.array([[self._pattern(face) for face in row] for row in faces])
        self._decoys = [self._pattern(decoy) for decoy in decoys]
        self._directions = unit_rows(self._patterns.reshape(*faces.shape[:2], -1))
        self._colours = np.array([[_colours(face) for face in row] for row in faces])
        height, width = self._colours.shape[2:4]
        v, u = np.meshgrid(np.linspace(-1, 1, height), np.linspace(-1, 1, width), indexing="ij")
        self._shading = np.array([np.ones_like(u), u, v, u * u, u * v, v * v], np.float32).reshape(6, -1)

    def weigh(self, picture: Image, warmth: float | None = 0.0) -> Identity:
        """`warmth` is from `lamp_warmth`."""
        pattern = self._pattern(picture)
        likeness = self._directions @ unit_rows(pattern.ravel())
        closest, number = (int(index) for index in np.unravel_index(likeness.argmax(), likeness.shape))
        favourite = self._patterns[closest, number]
        energy, energy_seen = _cells(favourite**2), _cells(pattern**2)
        agrees = _cells(pattern * favourite) > 0.62 * np.sqrt(energy * energy_seen)
        share_seen = float(energy[agrees].sum() / (energy.sum() + 1e-6))
        if any(_pattern_lead(pattern, decoy, favourite) > _SURE_NUMBER for decoy in self._decoys):
            share_seen = 0.0
        rivals = np.delete(self._patterns[closest], number, axis=0)
        number_lead = min(_pattern_lead(pattern, favourite, rival) for rival in rivals)
        verdict = Identity(closest, number, share_seen, number_lead, 0.0)
        if not verdict.is_a_card:
            return verdict
        uncovered = agrees | (np.maximum(energy, energy_seen) < 0.1)
        colour, colour_lead = self._weigh_colours(picture, number, uncovered, _cast_limits(warmth))
        return Identity(colour, number, share_seen, number_lead, colour_lead)

    def tells_apart(self, first: Image, second: Image) -> bool:
        """Whether the two differ in pattern by more than two photos of one card would."""
        difference = _cells((self._pattern(first) - self._pattern(second)) ** 2)
        return bool(difference.max() > 0.2)

    def _pattern(self, picture: Image) -> Floats:
        """Without the rim, where a sliver of table in a taught picture would pass for part of that card."""
        inner = cv2.GaussianBlur(_grey(picture)[_RIM:-_RIM, _RIM:-_RIM], (0, 0), 0.7)
        return np.pad(texture(inner, self._contrast), _RIM)

    def _weigh_colours(
        self, picture: Image, number: int, uncovered: NDArray[np.bool_], limits: Floats
    ) -> tuple[int, float]:
        if len(self._colours) == 1:
            return 0, 1.0
        seen = _colours(picture)
        trust = cv2.resize(0.1 + 0.9 * uncovered.astype(np.float32), seen.shape[1::-1])
        expected = self._relight(self._colours[:, number], seen, cast(Floats, trust), limits)
        misses = _colour_size(expected - seen)
        tolerance = max(9.0, 3.5 * float(np.median(misses.min(axis=0))))
        best = int(np.square(np.minimum(misses, 3 * tolerance)).sum(axis=(1, 2)).argmin())
        # A finger can be as near to a set's colour as glare leaves it, but it also hides what lies around.
        explained = misses.min(axis=0) < 1.5 * tolerance
        clear = cv2.blur(explained.astype(np.float32), (7, 7)) > 0.7
        # So can another set's back, lying just where the mark is; that breaks the pattern nearby.
        clear &= cv2.blur(trust, (9, 9)) > 0.72
        faintest = float(np.clip(seen.mean() / 18, 4.5, 8))
        leads = []
        for rival in set(range(len(expected))) - {best}:
            apart = _colour_size(expected[best] - expected[rival])
            stake = np.maximum(0, apart - max(faintest, 0.35 * float(apart.max())))
            against = misses[rival] < np.minimum(0.55 * misses[best], 0.4 * apart)
            votes = (clear & (misses[best] < 0.55 * misses[rival])) - 2.0 * against
            leads.append(float((stake * votes).sum() / (stake.sum() + 80)))
        return best, max(-1.0, min(leads))

    def _relight(self, taught: Floats, seen: Floats, trust: Floats, limits: Floats) -> Floats:
        """Each set's face under the shading, white glare and lamp colour that bring it nearest to `seen`."""
        sets, terms = len(taught), len(self._shading)
        sample = slice(None, None, _FIT_EVERY)
        some, target = taught.reshape(sets, -1, 3)[:, sample], seen.reshape(-1, 3)[sample]
        shading = np.repeat(self._shading[:, sample], 3, axis=1)
        glare = np.broadcast_to(_GLARE_UNIT * shading, (sets, *shading.shape))
        casts = np.tile(_CASTS, len(target))
        weights = trust = np.broadcast_to(trust.ravel()[sample], some.shape[:2])
        for _ in range(2):
            flat = some.reshape(sets, 1, -1)
            fit, _ = _least_squares(np.hstack([shading * flat, glare, casts * flat]), target - some, weights)
            tint = 1 + (fit[:, -2:] / np.maximum(0.2, 1 + fit[:, :1])).clip(limits[0], limits[1]) @ _CASTS
            tinted = some * tint[:, None]
            fit, left = _least_squares(
                np.hstack([shading * tinted.reshape(flat.shape), glare]), target - tinted, weights
            )
            weights = trust / (1 + (_colour_size(left) / 10) ** 2)
        shade, veil = (
            (part @ self._shading).reshape(*taught.shape[:-1], 1) for part in (fit[:, :terms], fit[:, terms:])
        )
        return cast(Floats, taught * tint[:, None, None] * (1 + shade) + _GLARE_UNIT * veil)


def lamp_warmth(table_now: Floats, table_taught: Floats) -> float | None:
    """How much redder than blue the light has become, if the table's colour (BGR) can show it."""
    if min(*table_now[::2], *table_taught[::2]) < _TOO_DARK_TO_TELL:
        return None
    blue, red = table_now[::2] / table_taught[::2]
    return float((red - blue) / (red + blue))


def _cast_limits(warmth: float | None) -> Floats:
    """No change is always allowed for, since the card may lie on a mat of another colour."""
    if warmth is None:
        return np.array([(-_ANY_WARMTH, -_GREEN_SLACK), (_ANY_WARMTH, _GREEN_SLACK)], np.float32)
    low, high = min(0, warmth) - _WARMTH_SLACK, max(0, warmth) + _WARMTH_SLACK
    return np.array([(low, -_GREEN_SLACK), (high, _GREEN_SLACK)], np.float32)


def _least_squares(terms: Floats, target: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """For each set, the mix of terms nearest to its target, and what that leaves unexplained."""
    weighted = terms * np.repeat(weights, 3, axis=1)[:, None]
    restraint = 20 * weights.sum(axis=1)[:, None, None] * np.eye(terms.shape[1], dtype=np.float32)
    fit = np.linalg.solve(weighted @ terms.swapaxes(1, 2) + restraint, weighted @ target.reshape(len(terms), -1, 1))
    return fit[..., 0], target - (fit.swapaxes(1, 2) @ terms).reshape(target.shape)


def _pattern_lead(seen: Floats, favourite: Floats, rival: Floats) -> float:
    apart = _cells((favourite - rival) ** 2)
    stake = np.maximum(0, apart - max(0.15, 0.2 * float(apart.max())))
    miss, rival_miss = _cells((seen - favourite) ** 2), _cells((seen - rival) ** 2)
    votes = ((miss < 0.4 * apart) & (miss < 0.45 * rival_miss)) - 2.0 * (rival_miss < np.minimum(0.4 * apart, miss))
    return max(-1.0, float((stake * votes).sum() / (stake.sum() + 0.2)))


def _cells(values: Floats) -> Floats:
    size = (values.shape[1] // CELL, values.shape[0] // CELL)
    return cast(Floats, cv2.resize(values, size, interpolation=cv2.INTER_AREA))


def _grey(picture: Image) -> Floats:
    return cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY).astype(np.float32)


def _colours(picture: Image) -> Floats:
    """Half size and smoothed, as video stores colour; the outermost pixels are left out as partly table."""
    inner = cv2.GaussianBlur(picture[1:-1, 1:-1].astype(np.float32), (0, 0), 0.9)
    return cast(Floats, cv2.resize(inner, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))


def _colour_size(difference: Floats) -> Floats:
    along_axes = difference.reshape(-1, 3) @ _COLOUR_AXES.T
    return cast(Floats, np.sqrt(np.square(along_axes) @ np.ones(3, np.float32)).reshape(difference.shape[:-1]))
