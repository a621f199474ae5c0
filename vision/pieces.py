"""Reads the cows, dice and stones in a picture: finds spots, judges them, and settles rival claims."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import exp, inf, log

import numpy as np

from models.inputs import FINDER_SIZE, STONE
from vision import thresholds
from vision.finding import Spot, distinct, every_scale, find_spots
from vision.judging import PLAIN, CowJudgement, DieJudgement, judge_cows, judge_dice
from vision.look import Look, combined_log_odds
from vision.sighting import Box, Cow, Die, Image, Sighting, Stone

_SECOND_VIEWS = ((0.0, True), (9.0, False), (-9.0, True))
_WORTH_A_SECOND_LOOK = -3.0
_WORTH_DESCRIBING = -3.0
_MOST_ENLARGEMENT = 2.5


@dataclass(frozen=True)
class _Claim:
    spot: Spot
    evidence: float
    """Log odds that the piece is there."""
    piece: Cow | Die | Stone


def read_pieces(image: Image, look: Look | None = None, region: Box | None = None) -> Sighting:
    """The pieces whose centres are in `region`, in reading order."""
    spots = _spots(image, look, region)
    claims = _cow_claims(image, [spot for spot in spots if spot.kind == "cow"], look)
    claims += _die_and_stone_claims(image, [spot for spot in spots if spot.kind != "cow"])
    kept = sorted(_settled(claims), key=lambda claim: (claim.spot.y, claim.spot.x))
    pieces = [claim.piece for claim in kept if _is_in(claim.spot, region or (0, 0, image.shape[1], image.shape[0]))]
    return Sighting(
        cows=tuple(piece for piece in pieces if isinstance(piece, Cow)),
        dice=tuple(piece for piece in pieces if isinstance(piece, Die)),
        stones=tuple(piece for piece in pieces if isinstance(piece, Stone)),
    )


def _is_in(spot: Spot, region: Box, margin: float = 0.0) -> bool:
    left, top, right, bottom = region
    return left - margin <= spot.x < right + margin and top - margin <= spot.y < bottom + margin


def _spots(image: Image, look: Look | None, region: Box | None) -> list[Spot]:
    if look is None:
        spots = [
            spot
            for scale in every_scale(image)
            for spot in find_spots(image, scale)
            if 0.3 < spot.size * scale / FINDER_SIZE < 1.7
        ]
    else:
        length = look.cow_px_in(image)
        smallest, largest = (bound * length for bound in thresholds.COW_SIZES)
        slack = max(1.0, look.size_spread / 1.5)
        scales = (1.0,) if look.size_spread < 2 else (1.4, 0.7)
        window = region and _grown(region, round(0.8 * length))
        spots = [
            spot
            for scale in scales
            for spot in find_spots(image, min(scale * FINDER_SIZE / length, _MOST_ENLARGEMENT), window)
            if spot.kind != "cow" or smallest / slack < spot.size < largest * slack
        ]
    return distinct([spot for spot in spots if region is None or _is_in(spot, region, 0.3 * spot.size)])


def _grown(region: Box, margin: int) -> Box:
    left, top, right, bottom = (round(edge) for edge in region)
    return max(0, left - margin), max(0, top - margin), right + margin, bottom + margin


def _log_odds(chance: float) -> float:
    return log(max(chance, 1e-4) / max(1 - chance, 1e-4))


def _finder_evidence(spot: Spot) -> float:
    # The finder's loss leaves its scores timid: about half of the spots it gives 0.3 are real.
    return 1.5 * (_log_odds(spot.score) - _log_odds(0.3))


def _cow_claims(image: Image, spots: Sequence[Spot], look: Look | None) -> list[_Claim]:
    claims, doubtful = [], []
    describe_above = _WORTH_DESCRIBING if look else inf
    for judgement in judge_cows(image, spots, PLAIN, describe_above):
        evidence, poses = _cow_evidence(judgement, look), _poses(judgement, look)
        if evidence > 2 * thresholds.SURE_COW_EVIDENCE and abs(poses[0]) > thresholds.SECOND_LOOK:
            claims.append(_cow_claim(judgement, look))
        elif evidence > _WORTH_A_SECOND_LOOK:
            doubtful.append(judgement.spot)
    claims += [
        _cow_claim(judgement, look)
        for judgement in judge_cows(image, distinct(doubtful), _SECOND_VIEWS, describe_above)
    ]
    claims = [claim for claim in claims if claim.evidence > thresholds.COW_EVIDENCE]
    return claims if look else _of_one_size(claims)


def _cow_evidence(judgement: CowJudgement, look: Look | None) -> float:
    evidence = 0.6 * judgement.cow + _finder_evidence(judgement.spot)
    if look is None:
        return evidence
    if judgement.features is None:
        return min(evidence, _WORTH_A_SECOND_LOOK)
    strangeness = float(look.strangeness(judgement.features).mean())
    return evidence + thresholds.STRANGENESS_WEIGHT * (thresholds.USUAL_STRANGENESS - strangeness)


def _poses(judgement: CowJudgement, look: Look | None) -> list[float]:
    """Log odds of standing, for each view."""
    odds = judgement.standing
    if look and judgement.features is not None:
        odds = combined_log_odds(odds, look.vote(judgement.features))
    return [float(value) for value in odds]


def _cow_claim(judgement: CowJudgement, look: Look | None) -> _Claim:
    spot, evidence, poses = judgement.spot, _cow_evidence(judgement, look), _poses(judgement, look)
    pose = float(np.mean(poses))
    sure = (
        abs(pose) > (thresholds.SURE_POSE if look else thresholds.SURE_POSE_UNTAUGHT)
        and all(other * pose > 0 for other in poses)
        and evidence > thresholds.SURE_COW_EVIDENCE
    )
    confidence = 1 / (1 + exp(-abs(pose))) / (1 + exp(min(-evidence, 50)))
    return _Claim(spot, evidence, Cow(spot.x, spot.y, spot.size, pose > 0, confidence, sure))


def _of_one_size(claims: list[_Claim]) -> list[_Claim]:
    """The cows of one game are alike, so the likeliest few say how large a cow is."""
    if not claims:
        return claims
    best = max(claim.evidence for claim in claims)
    usual = float(np.median([claim.spot.size for claim in claims if claim.evidence > 0.75 * best]))
    smallest, largest = thresholds.COW_SIZES
    return [claim for claim in claims if smallest < claim.spot.size / usual < largest]


def _die_and_stone_claims(image: Image, spots: Sequence[Spot]) -> list[_Claim]:
    claims, maybe_dice = [], []
    for judgement in judge_dice(image, spots):
        spot = judgement.spot
        as_stone = 0.6 * _log_odds(float(judgement.chances[STONE])) + _finder_evidence(spot)
        if judgement.chances[STONE] > 0.3 and as_stone > thresholds.STONE_EVIDENCE:
            claims.append(_Claim(spot, as_stone, Stone(spot.x, spot.y, spot.size)))
        if _die_claim(judgement).evidence > _WORTH_A_SECOND_LOOK and judgement.chances[1:STONE].sum() > 0.03:
            maybe_dice.append(spot)
    dice = [_die_claim(judgement) for judgement in judge_dice(image, distinct(maybe_dice), _SECOND_VIEWS)]
    return claims + [claim for claim in dice if claim.evidence > thresholds.DIE_EVIDENCE]


def _die_claim(judgement: DieJudgement) -> _Claim:
    spot, faces = judgement.spot, judgement.chances[1:STONE]
    evidence = _log_odds(float(faces.sum())) + 0.7 * _finder_evidence(spot)
    confidence = float(faces.max())
    sure = confidence > thresholds.SURE_FACE and evidence > thresholds.SURE_DIE_EVIDENCE
    return _Claim(spot, evidence, Die(spot.x, spot.y, spot.size, int(faces.argmax()) + 1, confidence, sure))


def _settled(claims: list[_Claim]) -> list[_Claim]:
    """The strongest claim to each place. Stones come last, since a pip or a patch can be a convincing one."""
    kept: list[_Claim] = []
    for claim in sorted(claims, key=lambda claim: (isinstance(claim.piece, Stone), -claim.evidence)):
        if not any(claim.spot.gap(other.spot) < _room(claim, other) for other in kept):
            kept.append(claim)
    return kept


def _room(first: _Claim, second: _Claim) -> float:
    """How near two real pieces' centres can come in a picture."""
    small, large = sorted((first, second), key=lambda claim: claim.spot.size)
    if isinstance(large.piece, Cow):
        part_of_it = isinstance(small.piece, Cow) and small.spot.size < 0.75 * large.spot.size
        return large.spot.size * (0.5 if part_of_it else 0.32)
    return large.spot.size * (0.75 if small.spot.size < 0.5 * large.spot.size else 0.55)
