"""Where to look for cows that the finder missed because they touch others, or look like dice."""

from collections.abc import Sequence

import numpy as np

from vision.detections import Die, Floats, Image
from vision.pieces.classifier import Classifier
from vision.pieces.detector import Spot, distinct
from vision.pieces.embedder import judge_cows
from vision.pieces.suppression import Claim

_LEAST_CELLS = 4
_OVERSIZED = 1.12
_STEP = 0.3
_NEW_PLACE = 0.2
"""Both in cow lengths."""
_SCORE = 0.18
"""Stands in for the finder's score, and counts a little against a cow."""
_MOST_GUESSES = 12
_LIKELY_DIE = 0.3
_CLEAR_OF = 0.7
"""In a piece's own lengths. Any nearer, the die is a part of it."""


def taken_for_dice(image: Image, spots: Sequence[Spot], pieces: Sequence[Claim], classifier: Classifier) -> list[Spot]:
    """The finder's dice that none of the `pieces` explains. A spotted cow seen end on is square, and has pips."""
    known = [claim.spot for claim in pieces if not isinstance(claim.piece, Die) or claim.piece.sure]
    return [
        Spot("cow", spot.x, spot.y, classifier.sizes.expected(spot, image), _SCORE)
        for spot in spots
        if spot.kind == "die"
        and spot.score > _LIKELY_DIE
        and all(spot.gap(one) > _CLEAR_OF * one.size for one in known)
    ][:_MOST_GUESSES]


def overlooked_spots(image: Image, cows: Sequence[Claim], classifier: Classifier) -> list[Spot]:
    """Beside `cows`, where the judge charts a neighbour that is none of them; and within those that may be two."""
    outlines = [cow.judgement.outline for cow in cows if cow.judgement]
    spots: list[Spot] = []
    for cow, outline in zip(cows, outlines, strict=True):
        centre = np.array([cow.spot.x, cow.spot.y])
        size = classifier.sizes.expected(cow.spot, image) if classifier.sizes.leeway else cow.spot.size
        guesses: list[Floats] = []
        if len(strangers := outline.strangers(outlines)) >= _LEAST_CELLS:
            guesses.append(strangers.mean(0))
        if cow.spot.size > _OVERSIZED * size and outline.own.sum() >= _LEAST_CELLS:
            _, axes = np.linalg.eigh(np.cov(outline.points(outline.own).T))
            guesses += [centre + side * _STEP * size * axis for axis in axes.T for side in (-1, 1)]
        spots += [Spot("cow", float(x), float(y), size, _SCORE) for x, y in guesses]
    placed = (judgement.spot for judgement in judge_cows(image, distinct(spots)[:_MOST_GUESSES]))
    return distinct([spot for spot in placed if all(spot.gap(cow.spot) > _NEW_PLACE * spot.size for cow in cows)])
