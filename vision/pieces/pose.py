"""Weighs the evidence that a spot is a cow, and that it stands."""

from collections.abc import Sequence
from math import inf, log

import numpy as np

from vision.detections import Cow, Image
from vision.pieces import thresholds
from vision.pieces.classifier import Classifier
from vision.pieces.coat import coat_of
from vision.pieces.detector import Spot, distinct
from vision.pieces.embedder import PLAIN, SECOND_VIEWS, THIRD_VIEWS, CowJudgement, CropView, judge_cows
from vision.pieces.suppression import WORTH_A_SECOND_LOOK, Claim, chance, finder_evidence

_WORTH_DESCRIBING = -3.0
_WORTH_A_THIRD_LOOK = 2.0
_PERSPECTIVE = 0.1
"""The log of how far sizes differ from the usual under a fixed camera, which the weights already allow for."""


def cow_claims(image: Image, spots: Sequence[Spot], classifier: Classifier | None) -> list[Claim]:
    is_taught = classifier is not None and classifier.is_taught

    def judge(spots: Sequence[Spot], views: Sequence[CropView], above: float = _WORTH_DESCRIBING) -> list[CowJudgement]:
        framed = [classifier.sizes.framed(spot, image) for spot in spots] if classifier else spots
        return judge_cows(image, framed, views, describe_above=above if is_taught else inf)

    first_looks = judge(spots, PLAIN)
    if not first_looks:
        return []
    usual = classifier.cow_px_in(image) if classifier else _usual_size(first_looks)
    claims, doubtful = [], []
    for claim in (_claim(image, judgement, classifier, usual) for judgement in first_looks):
        if _confidence(claim) > thresholds.SECOND_LOOK:
            claims.append(claim)
        elif claim.evidence > WORTH_A_SECOND_LOOK:
            doubtful.append(claim.spot)
    # The judge moves a spot on a head or a shadow to its cow, which may need no second look.
    doubtful = [spot for spot in distinct(doubtful) if all(spot.gap(known.spot) > 0.25 * usual for known in claims)]
    for again in judge(doubtful, SECOND_VIEWS):
        claim = _claim(image, again, classifier, usual)
        if is_taught and claim.evidence > _WORTH_A_THIRD_LOOK and _confidence(claim) < thresholds.THIRD_LOOK:
            claim = _claim(image, again.joined(judge([again.spot], THIRD_VIEWS, -inf)[0]), classifier, usual)
        claims.append(claim)
    smallest, largest = thresholds.COW_SIZES
    return [
        claim
        for claim in claims
        if claim.evidence > thresholds.WEAK_COW and (classifier or smallest < claim.spot.size / usual < largest)
    ]


def _confidence(claim: Claim) -> float:
    assert isinstance(claim.piece, Cow)
    return claim.piece.confidence


def _networks_evidence(judgement: CowJudgement) -> float:
    return thresholds.JUDGE_WEIGHT * judgement.cow + thresholds.FINDER_WEIGHT * finder_evidence(judgement.spot)


def _usual_size(judgements: Sequence[CowJudgement]) -> float:
    """The cows of one game are alike, so the likeliest few say how large a cow is."""
    best = max(map(_networks_evidence, judgements))
    return float(np.median([one.spot.size for one in judgements if _networks_evidence(one) >= best - abs(best) / 4]))


def _misfit(judgement: CowJudgement, classifier: Classifier | None, usual: float) -> float:
    leeway = max(0.0, log(classifier.size_spread) / 2 - _PERSPECTIVE) if classifier else _PERSPECTIVE
    return max(0.0, abs(log(judgement.spot.size / usual)) - leeway)


def _claim(image: Image, judgement: CowJudgement, classifier: Classifier | None, usual: float) -> Claim:
    evidence = _networks_evidence(judgement) - thresholds.MISFIT_WEIGHT * _misfit(judgement, classifier, usual)
    spot, poses = judgement.spot, judgement.standing
    if classifier is None or not classifier.is_taught:
        evidence -= thresholds.UNTAUGHT_DOUBT
    elif judgement.features is None:
        evidence = min(evidence, WORTH_A_SECOND_LOOK)
    else:
        likeness, strangeness = classifier.compare(judgement.features)
        evidence += thresholds.STRANGENESS_WEIGHT * (thresholds.USUAL_STRANGENESS - float(strangeness.mean()))
        poses = likeness.log_odds_of_standing
        if classifier.coats is not None:
            gap = np.linalg.norm(classifier.coats - coat_of(image, judgement.outline), axis=1).min()
            evidence -= thresholds.COAT_WEIGHT * max(0.0, float(gap) - thresholds.COAT_LEEWAY)
    pose = float(poses.mean())
    confidence = chance(abs(pose)) * chance(evidence)
    sure = confidence > (thresholds.SURE_COW_UNTAUGHT if judgement.features is None else thresholds.SURE_COW)
    cow = Cow(spot.x, spot.y, spot.size, pose > 0, confidence, sure, chance(evidence), chance(pose))
    return Claim(spot, evidence, cow, judgement)
