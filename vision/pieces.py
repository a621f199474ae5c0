"""Reads the cows, dice and stones in a picture: finds spots, judges them, and settles rival claims."""

from models.inputs import FINDER_SIZE
from vision import thresholds
from vision.classifier import Classifier
from vision.detections import Box, Cow, Detections, Die, Image, Stone
from vision.detector import Spot, distinct, every_scale, find_spots
from vision.dice import die_and_stone_claims
from vision.pose import cow_claims
from vision.suppression import Claim, settled
from vision.touching import overlooked_spots

_MOST_ENLARGEMENT = 2.5


def read_pieces(
    image: Image, classifier: Classifier | None = None, region: Box | None = None, counting: bool = False
) -> Detections:
    """The pieces whose centres are in `region`, in reading order. `counting` spends no time on poses."""
    kept = sorted(believed_claims(image, classifier, region, counting), key=lambda claim: (claim.spot.y, claim.spot.x))
    pieces = [claim.piece for claim in kept if _is_in(claim.spot, region or (0, 0, image.shape[1], image.shape[0]))]
    return Detections(
        cows=tuple(piece for piece in pieces if isinstance(piece, Cow)),
        dice=tuple(piece for piece in pieces if isinstance(piece, Die)),
        stones=tuple(piece for piece in pieces if isinstance(piece, Stone)),
    )


def believed_claims(
    image: Image, classifier: Classifier | None, region: Box | None = None, counting: bool = False
) -> list[Claim]:
    found = _spots_of_known_size(image, classifier, region) if classifier else _spots_of_any_size(image)
    spots = distinct([spot for spot in found if region is None or _is_in(spot, region, 0.3 * spot.size)])
    claims = cow_claims(image, [spot for spot in spots if spot.kind == "cow"], classifier, counting)
    if classifier:
        claims += cow_claims(image, overlooked_spots(image, settled(claims), classifier), classifier, counting)
    claims += die_and_stone_claims(
        image, [spot for spot in spots if spot.kind != "cow"], one_die=classifier is not None
    )
    return settled(claims)


def _is_in(spot: Spot, region: Box, margin: float = 0.0) -> bool:
    left, top, right, bottom = region
    return left - margin <= spot.x < right + margin and top - margin <= spot.y < bottom + margin


def _spots_of_any_size(image: Image) -> list[Spot]:
    return [
        spot
        for scale in every_scale(image)
        for spot in find_spots(image, scale)
        if 0.3 < spot.size * scale / FINDER_SIZE < 1.7
    ]


def _spots_of_known_size(image: Image, classifier: Classifier, region: Box | None) -> list[Spot]:
    length = classifier.cow_px_in(image)
    sizes = {"cow": thresholds.COW_SIZES, "die": thresholds.DIE_IN_COWS, "stone": (0, thresholds.DIE_IN_COWS[1])}
    slack = max(1.0, classifier.size_spread / 1.5)
    scales = (1.0,) if classifier.size_spread < 2 else (1.4, 0.7)
    window = region and _grown(region, round(0.8 * length))
    return [
        spot
        for scale in scales
        for spot in find_spots(image, min(scale * FINDER_SIZE / length, _MOST_ENLARGEMENT), window)
        if sizes[spot.kind][0] / slack < spot.size / length < sizes[spot.kind][1] * slack
    ]


def _grown(region: Box, margin: int) -> Box:
    left, top, right, bottom = (round(edge) for edge in region)
    return max(0, left - margin), max(0, top - margin), right + margin, bottom + margin
