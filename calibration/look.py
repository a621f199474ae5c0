"""Fits the look of a set of cows to photos in which their poses are known."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import dist, hypot, inf

import cv2
import numpy as np

from models.inputs import FINDER_SIZE
from vision import thresholds
from vision.claims import chance
from vision.finding import Spot, find_spots
from vision.judging import CowJudgement, View, judge_cows
from vision.look import FEATURE_BLOCKS, FEATURES, Look, closeness, combined_log_odds
from vision.networks import Floats
from vision.pieces import read_pieces
from vision.sighting import Cow, Image, Point

_VIEWS: tuple[View, ...] = ((0, False), (0, True), (20, False), (-20, True), (-40, False), (40, True))
"""The first is the plain view, on which a held-out cow is judged."""
_GLARING_VIEWS: tuple[View, ...] = ((8, True), (-8, False))
"""Seen overexposed and a little out of focus, as under a lamp switched on later."""
_MOST_EXAMPLES = 1200
_RIDGE = 0.05
_REMEMBERED_PHOTOS = 256

_PhotoKey = tuple[int, tuple[int, ...]]
_found: dict[_PhotoKey, tuple[Cow, ...]] = {}
_judged: dict[tuple[_PhotoKey, Point], CowJudgement] = {}
"""The wizard fits again after every picture and every tap, so each photo and each cow is looked at only once."""


@dataclass(frozen=True, eq=False)
class MarkedPhoto:
    name: str
    decode: Callable[[], Image]
    """Called only while it is looked at, since a lesson's photos together would take hundreds of megabytes."""
    cows: tuple[tuple[Point, bool], ...]
    """Centres, and whether each stands. The photo may show other cows too."""

    @property
    def image(self) -> Image:
        return self.decode()


@dataclass(frozen=True)
class HeldOut:
    """How a taught cow reads to a look fitted on all the others."""

    photo: str
    point: Point
    standing: bool
    p_standing: float
    sure: bool
    untaught_p_standing: float


@dataclass(frozen=True, eq=False)
class FittedLook:
    look: Look
    held_out: tuple[HeldOut, ...]

    @property
    def accuracy(self) -> float:
        return sum((cow.p_standing > 0.5) == cow.standing for cow in self.held_out) / len(self.held_out)


def find_cows(images: Sequence[Image], empty: Image | None = None) -> list[list[Point]]:
    """The centres of the cows in each photo, leaving out whatever the empty table shows in the same place."""
    fixtures = [_relative(cow, empty) for cow in _cows_in(empty)] if empty is not None else []
    found = [
        [
            cow
            for cow in _cows_in(image)
            if not any(
                dist(_relative(cow, image), fixture) < 0.25 * cow.size / _diagonal(image) for fixture in fixtures
            )
        ]
        for image in images
    ]
    return [[(cow.x, cow.y) for cow in cows] for cows in found]


def fit_look(
    photos: Sequence[MarkedPhoto], empty: Image | None = None, progress: Callable[[float], None] | None = None
) -> FittedLook:
    """Raises ValueError if no cow is marked."""
    marked = [(photo, point, standing) for photo in photos for point, standing in photo.cows]
    if not marked:
        raise ValueError("no cow is marked in any photo")
    judgements: list[CowJudgement] = []
    for photo in photos:
        judgements += _judge_marked(photo, photos)
        if progress:
            progress(len(judgements) / len(marked))

    views = int(np.clip(_MOST_EXAMPLES // len(marked), 1, len(_VIEWS + _GLARING_VIEWS)))
    features = _features(judgements, views)
    gains = _gains(features)
    examples = features * gains
    votes, held_out_votes = _regress(examples, np.array([standing for _, _, standing in marked]), views)
    untaught = np.array([judgement.standing[0] for judgement in judgements])
    held_out = tuple(
        HeldOut(photo.name, point, standing, chance(odds), chance(abs(odds)) > thresholds.SURE_COW, chance(prior))
        for (photo, point, standing), odds, prior in zip(
            marked, combined_log_odds(untaught, held_out_votes), untaught, strict=True
        )
    )

    diagonal = _diagonal(photos[0].image)
    sizes = [
        j.spot.size * diagonal / _diagonal(photo.image) for j, (photo, _, _) in zip(judgements, marked, strict=True)
    ]
    smallest, usual, largest = np.percentile(sizes, (5, 50, 95)).tolist()
    look = Look(usual, diagonal, largest / smallest, gains, examples, votes, np.empty((0, FEATURES), np.float32))
    return FittedLook(look if empty is None else replace(look, decoys=_decoys(empty, look)), held_out)


def _features(judgements: Sequence[CowJudgement], views: int) -> Floats:
    rows = [judgement.features[:views] for judgement in judgements if judgement.features is not None]
    return np.array(rows, np.float32).reshape(-1, FEATURES)


def _gains(features: Floats) -> Floats:
    """Gives each block of features its share of a total variance of one."""
    gains: list[float] = []
    for width, weight in FEATURE_BLOCKS:
        variance = float(features[:, len(gains) : len(gains) + width].var(0).sum())
        gains += [(weight / max(variance, 1e-3)) ** 0.5] * width
    return np.array(gains, np.float32)


def _regress(examples: Floats, standing: Floats, views: int) -> tuple[Floats, Floats]:
    """Kernel ridge regression. Returns each example's weight, and each cow's vote with all its views left out."""
    signs = np.repeat(np.where(standing, 1.0, -1.0), views)
    inverse = np.linalg.inv(closeness(examples, examples) + _RIDGE * np.eye(len(examples)))
    weights = inverse @ signs
    own_views = [slice(start, start + views) for start in range(0, len(examples), views)]
    held_out = [(signs[own] - np.linalg.solve(inverse[own, own], weights[own]))[0] for own in own_views]
    return weights.astype(np.float32), np.array(held_out)


def _judge_marked(photo: MarkedPhoto, photos: Sequence[MarkedPhoto]) -> list[CowJudgement]:
    key = _key(photo.image)
    known = {point: _judged.get((key, point)) for point, _ in photo.cows}
    fresh = [point for point, judgement in known.items() if judgement is None]
    if fresh:
        size = _usual_size(photo, photos)
        spots = [_spot_at(photo.image, point, size) for point in fresh]
        known.update(zip(fresh, _from_every_view(photo.image, spots), strict=True))
    judgements = {point: judgement for point, judgement in known.items() if judgement is not None}
    _judged.update({(key, point): judgement for point, judgement in judgements.items()})
    return [judgements[point] for point, _ in photo.cows]


def _from_every_view(image: Image, spots: Sequence[Spot]) -> list[CowJudgement]:
    glaring = cv2.convertScaleAbs(cv2.GaussianBlur(image, (0, 0), spots[0].size / 55), alpha=1.35)
    plain = judge_cows(image, spots, _VIEWS, describe_above=-inf)
    relit = judge_cows(np.asarray(glaring, np.uint8), spots, _GLARING_VIEWS, describe_above=-inf)
    return [
        replace(first, features=np.vstack([_features([judgement], len(_VIEWS)) for judgement in (first, second)]))
        for first, second in zip(plain, relit, strict=True)
    ]


def _usual_size(photo: MarkedPhoto, photos: Sequence[MarkedPhoto]) -> float:
    """The length of the cows found at this photo's marks or, failing that, at another's."""
    for other in (photo, *photos):
        cows = [cow for point, _ in other.cows if (cow := _cow_at(other.image, point))]
        if cows:
            return float(np.median([cow.size for cow in cows])) * _diagonal(photo.image) / _diagonal(other.image)
    return _diagonal(photo.image) / 24


def _cow_at(image: Image, point: Point) -> Cow | None:
    near = [cow for cow in _cows_in(image) if dist(point, (cow.x, cow.y)) < 0.4 * cow.size]
    return min(near, key=lambda cow: dist(point, (cow.x, cow.y)), default=None)


def _spot_at(image: Image, point: Point, size: float) -> Spot:
    """A mark is a fingertip's idea of the centre, so it is moved to the cow's."""
    if cow := _cow_at(image, point):
        return Spot("cow", cow.x, cow.y, cow.size, 1.0)
    return judge_cows(image, [Spot("cow", *point, size, 1.0)])[0].spot


def _decoys(empty: Image, look: Look) -> Floats:
    spots = [spot for spot in find_spots(empty, min(2.5, FINDER_SIZE / look.cow_px_in(empty))) if spot.kind == "cow"]
    decoys = _features(judge_cows(empty, spots, describe_above=-inf), 1)
    # A cow left on the "empty" table must not teach that cows are decoys.
    return np.asarray(decoys[look.strangeness(decoys) > 0.9] * look.gains)


def _cows_in(image: Image) -> tuple[Cow, ...]:
    key = _key(image)
    if (cows := _found.get(key)) is None:
        if len(_found) >= _REMEMBERED_PHOTOS:
            _found.clear()
            _judged.clear()
        cows = _found[key] = read_pieces(image).cows
    return cows


def _key(image: Image) -> _PhotoKey:
    return zlib.crc32(np.ascontiguousarray(image).data), image.shape


def _diagonal(image: Image) -> float:
    return hypot(*image.shape[:2])


def _relative(cow: Cow, image: Image) -> Point:
    return cow.x / _diagonal(image), cow.y / _diagonal(image)
