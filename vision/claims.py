"""What is thought to be at each spot, and which of several rivals for one place is believed."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import exp, log

from vision import thresholds
from vision.finding import Spot
from vision.sighting import Cow, Die, Stone

WORTH_A_SECOND_LOOK = -3.0


@dataclass(frozen=True)
class Claim:
    spot: Spot
    evidence: float
    """Log odds that the piece is there."""
    piece: Cow | Die | Stone


def log_odds(chance: float) -> float:
    return log(max(chance, 1e-4) / max(1 - chance, 1e-4))


def chance(odds: float) -> float:
    return 1 / (1 + exp(min(-odds, 50)))


def finder_evidence(spot: Spot) -> float:
    # The finder's loss leaves its scores timid: about half of the spots it gives 0.3 are real.
    return 1.5 * (log_odds(spot.score) - log_odds(0.3))


def settled(claims: Iterable[Claim]) -> list[Claim]:
    """The strongest claim to each place. Stones come last, since a pip or a patch can be a convincing one."""
    kept: list[Claim] = []
    for claim in sorted(claims, key=lambda claim: (isinstance(claim.piece, Stone), -claim.evidence)):
        if not any(_crowds_out(other, claim) for other in kept):
            kept.append(claim)
    return kept


def _crowds_out(stronger: Claim, weaker: Claim) -> bool:
    small, large = sorted((stronger, weaker), key=lambda claim: claim.spot.size)
    gap, ratio = small.spot.gap(large.spot) / large.spot.size, small.spot.size / large.spot.size
    if not isinstance(large.piece, Cow):
        return gap < (0.75 if ratio < 0.5 else 0.55)
    if not isinstance(small.piece, Cow):
        return gap < 0.32
    too_weak = weaker.evidence < thresholds.CROWDING_WEIGHT * (thresholds.ELBOW_ROOM - gap)
    return too_weak or gap < (0.5 if ratio < 0.75 else 0.32)
