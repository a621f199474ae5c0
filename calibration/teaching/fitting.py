"""Fits the look of a set of cows to photos in which their poses are known."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from math import hypot, inf, log

import cv2
import numpy as np

from calibration.teaching.marks import MarkedPhoto, PhotoKey, marked_spots, photo_key
from calibration.teaching.relighting import IN_PATCH, relit
from models.inputs import FINDER_SIZE
from vision.detections import Floats, Image, Point
from vision.pieces import thresholds
from vision.pieces.classifier import FEATURE_BLOCKS, FEATURES, Classifier, Likeness, closeness, squared_gaps
from vision.pieces.coat import coat_of
from vision.pieces.detector import Spot, find_spots
from vision.pieces.embedder import CowJudgement, CropView, judge_cows
from vision.pieces.sizes import Sizes
from vision.pieces.suppression import chance
from vision.view.light import light_of

_VIEWS: tuple[CropView, ...] = (
    (0, False),
    (0, True),
    (20, False),
    (-20, True),
    (-40, False),
    (40, True),
    (62, False),
    (-62, True),
)
"""The first is the plain view, on which a held-out cow is judged."""
_GLARING_VIEWS: tuple[CropView, ...] = ((8, True), (-8, False))
"""Seen overexposed and a little out of focus, as under a lamp switched on later."""
_RELIT_VIEWS: tuple[CropView, ...] = ((12, False), (-12, True), (-28, False))
_VIEW_COUNT = len(_VIEWS + _GLARING_VIEWS + _RELIT_VIEWS)
_MOST_EXAMPLES = 1200
_RIDGE = 0.03
_SIZE_STEP = 1.04
_REMEMBERED_COWS = 500
_LIGHT_PHOTOS = 3
"""Only the first few tell the light, since corrections follow them and are mostly blank."""

_judged: dict[tuple[PhotoKey, Spot], CowJudgement] = {}
"""The wizard fits again after every picture and every tap. A cow is judged again only if its size moves a step."""


SETTINGS = (_VIEWS, _GLARING_VIEWS, _RELIT_VIEWS, _MOST_EXAMPLES, _RIDGE, _SIZE_STEP, FEATURE_BLOCKS)


@dataclass(frozen=True)
class HeldOut:
    """How a taught cow reads to a classifier fitted on all the others."""

    photo: str
    point: Point
    standing: bool
    p_standing: float
    sure: bool
    untaught_p_standing: float


@dataclass(frozen=True, eq=False)
class FittedClassifier:
    classifier: Classifier
    held_out: tuple[HeldOut, ...]

    @property
    def accuracy(self) -> float:
        return sum((cow.p_standing > 0.5) == cow.standing for cow in self.held_out) / len(self.held_out)


def fit_classifier(
    photos: Sequence[MarkedPhoto], empty: Image | None = None, progress: Callable[[float], None] | None = None
) -> FittedClassifier:
    """Raises ValueError if no cow is marked."""
    marked = [(photo, point, standing) for photo in photos for point, standing in photo.cows]
    if not marked:
        raise ValueError("no cow is marked in any photo")
    spots = {photo: (marked_spots(photo, photos), photo.image.shape) for photo in photos}
    placed = [(spot, shape) for in_photo, shape in spots.values() for spot in in_photo]
    sizes = Sizes.fitted(placed)
    judgements: list[CowJudgement] = []
    coats: list[Floats] = []
    for photo, (in_photo, _) in spots.items():
        judgements += (judged := _judge_marked(photo.image, in_photo, sizes))
        coats += [coat_of(photo.image, judgement.outline) for judgement in judged]
        if progress:
            progress(len(judgements) / len(marked))

    views = int(np.clip(_MOST_EXAMPLES // len(marked), 1, _VIEW_COUNT))
    features = _features(judgements, views)
    gains = balancing_gains(features, FEATURE_BLOCKS)
    examples = features * gains
    signs = np.repeat(np.array([1 if standing else -1 for _, _, standing in marked], np.float32), views)
    votes, likeness = regress(examples, signs, views)
    untaught = np.array([judgement.standing[0] for judgement in judgements])
    held_out = tuple(
        HeldOut(photo.name, point, standing, chance(odds), chance(abs(odds)) > thresholds.SURE_COW, chance(prior))
        for (photo, point, standing), odds, prior in zip(marked, likeness.log_odds_of_standing, untaught, strict=True)
    )

    diagonal = hypot(*placed[0][1][:2])
    lengths = [spot.size * diagonal / hypot(*shape[:2]) for spot, shape in placed]
    smallest, usual, largest = np.percentile(lengths, (5, 50, 95)).tolist()
    light = np.median([light_of(photo.image) for photo in photos[:_LIGHT_PHOTOS]], axis=0)
    classifier = Classifier(
        usual, diagonal, largest / smallest, sizes, gains, examples, signs, votes, examples[:0], light, np.array(coats)
    )
    return FittedClassifier(
        classifier if empty is None else replace(classifier, decoys=_decoys(empty, classifier)), held_out
    )


def _features(judgements: Sequence[CowJudgement], views: int) -> Floats:
    rows = [judgement.features[:views] for judgement in judgements if judgement.features is not None]
    return np.array(rows, np.float32).reshape(-1, FEATURES)


def balancing_gains(features: Floats, blocks: Sequence[tuple[int, float]]) -> Floats:
    """Scales each block of features, given by its width and weight, to a total variance of that weight."""
    gains: list[float] = []
    for width, weight in blocks:
        variance = float(features[:, len(gains) : len(gains) + width].var(0).sum())
        gains += [(weight / max(variance, 1e-3)) ** 0.5] * width
    return np.array(gains, np.float32)


def votes_of(examples: Floats, signs: Floats) -> Floats:
    """Each example's weight in a kernel ridge regression of the signs."""
    return np.linalg.solve(_kernel(squared_gaps(examples, examples)), signs).astype(np.float32)


def _kernel(gaps: Floats) -> Floats:
    return closeness(gaps) + _RIDGE * np.eye(len(gaps))


def regress(examples: Floats, signs: Floats, views: int) -> tuple[Floats, Likeness]:
    """The `votes_of` examples that are `views` rows a cow, and each cow's likeness with all its views left out."""
    gaps = squared_gaps(examples, examples)
    inverse = np.linalg.inv(_kernel(gaps))
    weights = inverse @ signs
    own_views = [slice(start, start + views) for start in range(0, len(examples), views)]
    held_out = [(signs[own] - np.linalg.solve(inverse[own, own], weights[own]))[0] for own in own_views]
    for own in own_views:
        gaps[own, own] = inf
    return weights.astype(np.float32), Likeness.of(np.array(held_out), gaps[::views], signs)


def stepped(spot: Spot, image: Image, sizes: Sizes) -> Spot:
    """Framed at a rounded size, which another picture or tap seldom changes."""
    return replace(spot, size=_SIZE_STEP ** round(log(sizes.framed(spot, image).size, _SIZE_STEP)))


def _judge_marked(image: Image, spots: Sequence[Spot], sizes: Sizes) -> list[CowJudgement]:
    key, spots = photo_key(image), [stepped(spot, image, sizes) for spot in spots]
    known = {spot: judgement for spot in spots if (judgement := _judged.get((key, spot)))}
    if fresh := [spot for spot in spots if spot not in known]:
        known.update(zip(fresh, _from_every_view(image, fresh), strict=True))
    if len(_judged) >= _REMEMBERED_COWS:
        _judged.clear()
    _judged.update({(key, spot): judgement for spot, judgement in known.items()})
    return [known[spot] for spot in spots]


def _from_every_view(image: Image, spots: Sequence[Spot]) -> list[CowJudgement]:
    glaring = cv2.convertScaleAbs(cv2.GaussianBlur(image, (0, 0), spots[0].size / 55), alpha=1.35)
    plain = judge_cows(image, spots, _VIEWS, describe_above=-inf)
    overexposed = judge_cows(np.asarray(glaring, np.uint8), spots, _GLARING_VIEWS, describe_above=-inf)
    return [
        reduce(CowJudgement.joined, [second, *_under_other_lamps(image, spot)], first)
        for spot, first, second in zip(spots, plain, overexposed, strict=True)
    ]


def _under_other_lamps(image: Image, spot: Spot) -> list[CowJudgement]:
    pictures = zip(relit(image, spot, len(_RELIT_VIEWS)), _RELIT_VIEWS, strict=True)
    return [judge_cows(picture, [IN_PATCH], [view], describe_above=-inf)[0] for picture, view in pictures]


def _decoys(empty: Image, classifier: Classifier) -> Floats:
    spots = [
        spot for spot in find_spots(empty, min(2.5, FINDER_SIZE / classifier.cow_px_in(empty))) if spot.kind == "cow"
    ]
    decoys = _features(
        judge_cows(empty, [classifier.sizes.framed(spot, empty) for spot in spots], describe_above=-inf), 1
    )
    # A cow left on the "empty" table must not teach that cows are decoys.
    return np.asarray(decoys[classifier.compare(decoys)[1] > 0.9] * classifier.gains)
