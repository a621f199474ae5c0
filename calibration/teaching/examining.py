"""Teaches the examiner, which is the slow half of teaching."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from calibration.teaching.fitting import FittedClassifier, HeldOut, balancing_gains, regress, stepped
from calibration.teaching.marks import MarkedPhoto, PhotoKey, marked_spots, photo_key
from vision.detections import Floats, Image
from vision.pieces import thresholds
from vision.pieces.detector import Spot
from vision.pieces.embedder import CropView
from vision.pieces.examiner import FEATURE_BLOCKS, Examiner, examine, second_pose

_VIEWS: tuple[CropView, ...] = ((0, False), (10, True), (-30, False), (35, True), (60, False), (-55, True))
_MOST_EXAMPLES = 160
"""Each takes a run of the examiner. A large lesson gets fewer views of each cow, and then only some of its cows."""
_REMEMBERED_VIEWS = 2 * _MOST_EXAMPLES
SETTINGS = (_VIEWS, _MOST_EXAMPLES, FEATURE_BLOCKS)

_examined: dict[tuple[PhotoKey, Spot, CropView], Floats] = {}
"""Each correction from play fits again, and only its own cows are new."""


def fit_examiner(
    photos: Sequence[MarkedPhoto], fitted: FittedClassifier, progress: Callable[[float], None] | None = None
) -> tuple[Examiner, tuple[HeldOut, ...]]:
    """`fitted` must be from the same photos. Also gives its held-out cows, after the second opinion."""
    cows = list(fitted.held_out)
    chosen = _chosen(cows)
    views = _VIEWS[: _MOST_EXAMPLES // len(chosen)]
    rows: list[Floats] = []
    first = 0
    for photo in photos:
        image = photo.image
        key = photo_key(image)
        for index, spot in enumerate(marked_spots(photo, photos), first):
            if index in chosen:
                framed = stepped(spot, image, fitted.classifier.sizes)
                rows += [_features(key, image, framed, view) for view in views]
                if progress:
                    progress(len(rows) / len(views) / len(chosen))
        first += len(photo.cows)

    gains = balancing_gains(features := np.array(rows), FEATURE_BLOCKS)
    # Rounded as the profile file stores them, so that a profile reads the same before and after it is saved.
    examples = (features * gains).astype(np.float16).astype(np.float32)
    signs = np.repeat(np.array([1 if cows[index].standing else -1 for index in chosen], np.float32), len(views))
    votes, likeness = regress(examples, signs, len(views))
    for index, vote in zip(chosen, likeness.vote.tolist(), strict=True):
        cows[index] = _revised(cows[index], vote)
    return Examiner(gains, examples, signs, votes), tuple(cows)


def _chosen(cows: Sequence[HeldOut]) -> list[int]:
    """Indices in order, taken from each pose in turn with the most doubtful first."""
    ranks: dict[int, int] = {}
    for standing in (True, False):
        pose = [index for index, cow in enumerate(cows) if cow.standing == standing]
        pose.sort(key=lambda index: cows[index].p_standing, reverse=not standing)
        ranks |= {index: rank for rank, index in enumerate(pose)}
    return sorted(sorted(ranks, key=ranks.__getitem__)[:_MOST_EXAMPLES])


def _features(key: PhotoKey, image: Image, spot: Spot, view: CropView) -> Floats:
    if (features := _examined.get((key, spot, view))) is None:
        if len(_examined) >= _REMEMBERED_VIEWS:
            _examined.clear()
        features = _examined[key, spot, view] = examine(image, spot, [view])[0]
    return features


def _revised(cow: HeldOut, vote: float) -> HeldOut:
    standing = second_pose(cow.p_standing, vote)
    return replace(cow, p_standing=standing, sure=max(standing, 1 - standing) > thresholds.SURE_COW)
