"""Follows a camera that has been bumped: the homography from the taught view to the present one.

Whole-picture correlation at a few turns and zooms proposes where the view has gone, which works on wood grain and
other tables without corners. Small blocks then vote on the exact answer, so that pieces and hands are outvoted.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from vision.cards.plane import to_view
from vision.cards.quads import UNIT_QUAD, area, as_points, length, project
from vision.cards.texture import detail, texture
from vision.detections import Floats, Image, Point
from vision.images import shrink
from vision.transforms import resizing, scaling

_NOTICEABLE = 0.01
_FINE_SIDE, _CHECK_SIDE, _COARSE_SIDE = 640, 320, 192
_TURNS = (0, -2, 2, -4, 4, -6, 6, -9, 9)
_ZOOMS = (1, 0.96, 1.04)
_BLOCK = 40
_BLOCK_MATCH = 0.4
_LEAST_BLOCKS = 6
_CONTRAST = 4.0
_CELL = 20


@dataclass(frozen=True, eq=False)
class Alignment:
    homography: Floats
    """From the taught picture's pixels to the present picture's."""
    shift: float
    """The furthest that a corner of the view has moved, as a share of its longer side."""

    @property
    def moved(self) -> bool:
        return self.shift > _NOTICEABLE

    def apply(self, points: Iterable[Point]) -> tuple[Point, ...]:
        return as_points(project(self.homography, np.array(list(points), float).reshape(-1, 2)))


@dataclass(frozen=True, eq=False)
class _Fit:
    homography: Floats
    votes: Floats
    """For each block: its correlation if it agrees, 0 if not, and NaN if it is out of view."""

    @property
    def support(self) -> float:
        return float(np.nansum(self.votes))


class Aligner:
    """Compares pictures with one taught picture of the table, best an empty one."""

    def __init__(self, taught: Image) -> None:
        self._shape = taught.shape
        self._grey = _grey(taught, _FINE_SIDE)
        self._pattern = texture(self._grey, _CONTRAST)
        height, width = self._grey.shape
        self._corners = (UNIT_QUAD + 0.5) * (width, height)
        strength = cv2.blur(np.square(detail(self._grey)), (_BLOCK, _BLOCK))
        spots = [(x, y) for y in range(32, height - 31, _BLOCK) for x in range(32, width - 31, _BLOCK)]
        self._blocks = np.array([(x, y) for x, y in spots if strength[y, x] > 0.25], int).reshape(-1, 2)

    def align(self, now: Image) -> Alignment | None:
        """None when the table cannot be recognised, or fits in two different places."""
        grey = _grey(now, _FINE_SIDE)
        if len(self._blocks) < _LEAST_BLOCKS or min(grey.shape) < 2 * _BLOCK:
            return None
        fits = self._fits_near(grey, self._unmoved(grey.shape))
        if not fits and (start := self._feature_guess(grey)) is not None:
            fits = self._fits_near(grey, start)
            # A repeating pattern gives features no clue which repeat is which, or even which way round it lies.
            if any(self._gap(fits[0].homography, fit.homography) > 2 * _NOTICEABLE for fit in fits):
                return None
        if not fits:
            return None
        best = max(fits, key=lambda fit: fit.support)
        for rival in fits:
            is_elsewhere = self._gap(best.homography, rival.homography) > 2 * _NOTICEABLE
            if is_elsewhere and np.nansum(best.votes - rival.votes) < 0.02 * best.support + 0.5:
                return None
        homography = resizing(grey.shape, now.shape) @ best.homography @ resizing(self._shape, self._grey.shape)
        return Alignment(homography / homography[2, 2], self._gap(best.homography, self._unmoved(grey.shape)))

    def has_moved(self, now: Image, alignment: Alignment | None = None) -> bool:
        """Whether the view has left `alignment`, or the taught view. Cheap while it has not; False if unknown."""
        grey = _grey(now, _CHECK_SIDE)
        if min(*grey.shape, *self._glimpse.shape) < 2 * _CELL:
            return False
        expected = np.linalg.inv(to_view(now.shape)) @ to_view(self._shape)
        expected = expected if alignment is None else alignment.homography
        to_now = resizing(now.shape, grey.shape) @ expected @ resizing(self._glimpse.shape, self._shape)
        before, after = detail(self._glimpse), detail(_warp_back(grey, to_now, self._glimpse.shape))
        energy, energy_now = _cell_means(before * before), _cell_means(after * after)
        marked = energy > 0.3
        if not marked.any() or np.median(energy_now[marked]) < 0.02 * np.median(energy[marked]):
            return False
        agreement = (_cell_means(before * after) > 0.6 * np.sqrt(energy * energy_now))[marked].mean()
        # Wood grain still agrees with itself after a slide along it; the whitened correlation does not.
        slide, _ = cv2.phaseCorrelate(np.tanh(before / 2), np.tanh(after / 2))
        if agreement > 0.4 and np.linalg.norm(slide) < 0.7 * _NOTICEABLE * _CHECK_SIDE:
            return False
        found = self.align(now)
        if found is None:
            # On a plain table the only marks may be the field cards, and those get covered and moved.
            return bool(marked.mean() > 0.4 and agreement < 0.05)
        corners = (UNIT_QUAD + 0.5) * self._shape[1::-1]
        drift = length(project(found.homography, corners) - project(expected, corners)).max()
        return bool(drift > _NOTICEABLE * max(now.shape))

    @cached_property
    def _glimpse(self) -> Image:
        return shrink(self._grey, _CHECK_SIDE)

    @cached_property
    def _spectra(self) -> list[tuple[Floats, Floats]]:
        """The taught view's spectrum at each turn and zoom, with the warp that makes it."""
        small = shrink(self._grey, _COARSE_SIDE)
        pattern, (height, width) = texture(small, _CONTRAST, grain=0.7), small.shape
        warps = [cv2.getRotationMatrix2D((width / 2, height / 2), turn, zoom) for turn in _TURNS for zoom in _ZOOMS]
        return [(np.vstack([w, (0, 0, 1)]), _spectrum(cv2.warpAffine(pattern, w, (width, height)))) for w in warps]

    def _unmoved(self, shape: tuple[int, ...]) -> Floats:
        return np.linalg.inv(to_view(shape)) @ to_view(self._grey.shape)

    def _gap(self, first: Floats, second: Floats) -> float:
        return float(
            length(project(first, self._corners) - project(second, self._corners)).max() / max(self._grey.shape)
        )

    def _fits_near(self, grey: Image, start: Floats) -> list[_Fit]:
        return [fit for guess in self._correlation_guesses(grey, start) if (fit := self._refine(grey, guess))]

    def _correlation_guesses(self, grey: Image, start: Floats) -> Iterator[Floats]:
        small = shrink(_warp_back(grey, start, self._grey.shape), _COARSE_SIDE)
        spectrum = _spectrum(texture(small, _CONTRAST, grain=0.7))
        surfaces = [
            cv2.idft(cv2.mulSpectrums(spectrum, taught, 0, conjB=True), flags=cv2.DFT_REAL_OUTPUT)
            for _, taught in self._spectra
        ]
        best = int(np.argmax([surface.max() for surface in surfaces]))
        surface, enlarge = np.fft.fftshift(surfaces[best]), resizing(small.shape, self._grey.shape)
        highest = surface.max()
        # A patterned cloth fits in several places, and each deserves a hearing.
        for _ in range(4):
            _, peak, _, (x, y) = cv2.minMaxLoc(surface)
            if peak <= 0.7 * highest:
                return
            slide = scaling(1, shift=(x - surface.shape[1] // 2, y - surface.shape[0] // 2))
            yield start @ enlarge @ slide @ self._spectra[best][0] @ np.linalg.inv(enlarge)
            cv2.circle(surface, (x, y), 5, 0, -1)

    def _feature_guess(self, grey: Image) -> Floats | None:
        """For moves too large for the correlation, such as a camera put up again the next day."""
        finder = cv2.ORB.create(1000, fastThreshold=8)
        (before, marks), (after, marks_now) = (
            finder.detectAndCompute(cv2.convertScaleAbs(45 * pattern + 128), None)
            for pattern in (self._pattern, texture(grey, _CONTRAST))
        )
        if min(len(before), len(after)) < 8:
            return None
        matches = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(marks, marks_now)
        pairs = np.array([(before[match.queryIdx].pt, after[match.trainIdx].pt) for match in matches], np.float32)
        if len(pairs) < 8:
            return None
        guess = cv2.estimateAffinePartial2D(pairs[:, 0].copy(), pairs[:, 1].copy(), ransacReprojThreshold=5)[0]
        return None if guess is None else np.vstack([guess, (0, 0, 1)])

    def _refine(self, grey: Image, homography: Floats) -> _Fit | None:
        for reach in (10, 4):
            if not 0.3 < area(project(homography, self._corners)) / area(self._corners) < 3:
                return None
            places, scores = self._match_blocks(grey, homography, reach)
            matched = scores > _BLOCK_MATCH
            correction = _consensus(self._blocks[matched].astype(np.float32), places[matched], self._grey.shape)
            if correction is None:
                return None
            homography = homography @ correction
            agree = matched & (length(project(correction, self._blocks.astype(float)) - places) < 1.2)
        spread = np.ptp(self._blocks[agree], axis=0).max() if agree.any() else 0
        # One card that has been slid along is not the table.
        if agree.sum() < max(_LEAST_BLOCKS, 0.4 * matched.sum()) or spread < 0.18 * max(self._grey.shape):
            return None
        return _Fit(homography, scores * agree)

    def _match_blocks(self, grey: Image, homography: Floats, reach: int) -> tuple[Floats, Floats]:
        """Where each block lies once the picture is warped back, and how well it correlates there."""
        pattern = texture(_warp_back(grey, homography, self._grey.shape), _CONTRAST)
        in_view = abs(project(homography, self._blocks.astype(float)) / grey.shape[::-1] - 0.5).max(axis=1) < 0.47
        places, scores = self._blocks.astype(np.float32), np.where(in_view, 0.0, np.nan)
        near, far = _BLOCK // 2, _BLOCK // 2 + reach
        for index in np.flatnonzero(in_view):
            x, y = self._blocks[index]
            block = self._pattern[y - near : y + near, x - near : x + near]
            surface = cv2.matchTemplate(pattern[y - far : y + far, x - far : x + far], block, cv2.TM_CCORR_NORMED)
            _, score, _, (column, row) = cv2.minMaxLoc(surface)
            if 0 < column < 2 * reach and 0 < row < 2 * reach:
                across, down = surface[row, column - 1 : column + 2], surface[row - 1 : row + 2, column]
                places[index] += (column - reach + _summit(across), row - reach + _summit(down))
                scores[index] = score
        return places, scores


def _consensus(before: Floats, after: Floats, shape: tuple[int, ...]) -> Floats | None:
    """A homography if the blocks span the view; otherwise only a turn, zoom and shift, which they can pin down."""
    if len(before) < _LEAST_BLOCKS:
        return None
    if len(before) >= 16:
        homography, agree = cv2.findHomography(before, after, cv2.RANSAC, 1.2)
        agreeing = before[agree.ravel() > 0] if homography is not None else before[:0]
        if len(agreeing) >= 16 and cv2.contourArea(cv2.convexHull(agreeing)) > 0.3 * shape[0] * shape[1]:
            return cast(Floats, homography)
    similarity = cv2.estimateAffinePartial2D(before, after, ransacReprojThreshold=1.2)[0]
    return None if similarity is None else np.vstack([similarity, (0, 0, 1)])


def _summit(heights: NDArray[np.generic]) -> float:
    before, top, after = heights.tolist()
    return float((after - before) / max(1e-6, 2 * (2 * top - before - after)))


def _grey(image: Image, side: int) -> Image:
    return cast(Image, cv2.cvtColor(shrink(image, side), cv2.COLOR_BGR2GRAY))


def _warp_back(grey: Image, homography: Floats, shape: tuple[int, ...]) -> Image:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cast(Image, cv2.warpPerspective(grey, homography, shape[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE))


def _cell_means(values: Floats) -> Floats:
    size = (values.shape[1] // _CELL, values.shape[0] // _CELL)
    return cast(Floats, cv2.resize(values, size, interpolation=cv2.INTER_AREA))


def _spectrum(pattern: NDArray[np.generic]) -> Floats:
    """Padded, so that a slide does not wrap around."""
    size = [cv2.getOptimalDFTSize(side + side // 3) for side in pattern.shape]
    padded = np.zeros(size, np.float32)
    padded[: pattern.shape[0], : pattern.shape[1]] = pattern
    return cast(Floats, cv2.dft(padded))
