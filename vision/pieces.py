"""Reads the cows, dice and stones in a picture: finds spots, judges them, and settles rival claims."""

from models.inputs import FINDER_SIZE
from vision import thresholds
from vision.claims import Claim, settled
from vision.cows import cow_claims
from vision.dice import die_and_stone_claims
from vision.finding import Spot, distinct, every_scale, find_spots
from vision.look import Look
from vision.sighting import Box, Cow, Die, Image, Sighting, Stone

_MOST_ENLARGEMENT = 2.5
_CLOSER = 1.4
_MOST_CLOSER_LOOKS = 4


def read_pieces(image: Image, look: Look | None = None, region: Box | None = None) -> Sighting:
    """The pieces whose centres are in `region`, in reading order."""
    spots = _spots(image, look, region)
    claims = cow_claims(image, [spot for spot in spots if spot.kind == "cow"], look)
    if look:
        claims += cow_claims(image, _closer_spots(image, look, claims), look)
    claims += die_and_stone_claims(image, [spot for spot in spots if spot.kind != "cow"], one_die=look is not None)
    kept = sorted(settled(claims), key=lambda claim: (claim.spot.y, claim.spot.x))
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
        sizes = {"cow": thresholds.COW_SIZES, "die": thresholds.DIE_IN_COWS, "stone": (0, thresholds.DIE_IN_COWS[1])}
        slack = max(1.0, look.size_spread / 1.5)
        scales = (1.0,) if look.size_spread < 2 else (1.4, 0.7)
        window = region and _grown(region, round(0.8 * length))
        spots = [
            spot
            for scale in scales
            for spot in find_spots(image, min(scale * FINDER_SIZE / length, _MOST_ENLARGEMENT), window)
            if sizes[spot.kind][0] / slack < spot.size / length < sizes[spot.kind][1] * slack
        ]
    return distinct([spot for spot in spots if region is None or _is_in(spot, region, 0.3 * spot.size)])


def _closer_spots(image: Image, look: Look, claims: list[Claim]) -> list[Spot]:
    """Searches again, enlarged, around the least convincing cows: two that touch can be found as one between them."""
    length = look.cow_px_in(image)
    scale = min(_CLOSER * FINDER_SIZE / length, _MOST_ENLARGEMENT)
    doubtful = [claim for claim in settled(claims) if isinstance(claim.piece, Cow) and not claim.piece.sure]
    spots = []
    for claim in sorted(doubtful, key=lambda claim: claim.evidence)[:_MOST_CLOSER_LOOKS]:
        x, y = round(claim.spot.x), round(claim.spot.y)
        found = find_spots(image, scale, _grown((x, y, x, y), round(1.6 * length)))
        spots += [spot for spot in found if spot.kind == "cow" and spot.gap(claim.spot) < 0.8 * length]
    return distinct([spot for spot in spots if all(spot.gap(claim.spot) > 0.2 * length for claim in claims)])


def _grown(region: Box, margin: int) -> Box:
    left, top, right, bottom = (round(edge) for edge in region)
    return max(0, left - margin), max(0, top - margin), right + margin, bottom + margin
