"""The chance of each number of standing cows, given what was seen and how many were thrown."""

from collections.abc import Iterable
from math import comb

from models.manifest import FITTED, LIMITS
from vision.detections import Cow

RISK = LIMITS["risk"]
"""A move is in doubt if the chance that it is wrong is greater than this."""

_STANDS = 0.4
"""The chance that a cow which nobody saw stood."""
_MISSED, _ALSO_MISSED = FITTED["missed"], 0.25
"""The chance that a roll has a cow which was not seen, and that it then has another: one hand hides several."""
_MOST_PRESENCE, _MOST_POSE = 0.995, 0.9995
"""No picture is believed further than this."""


def standing_weights(cows: Iterable[Cow], thrown: int) -> list[float]:
    """For each count from 0 to `thrown`. They add up to about 1 if the cows seen are that many, and else to less."""
    chances = {(0, 0): 1.0}  # By how many of the candidates so far belong to the roll, and how many of those stand.
    for cow in cows:
        there = min(cow.presence, _MOST_PRESENCE)
        stands = min(max(cow.chance_standing, 1 - _MOST_POSE), _MOST_POSE)
        outcomes = ((0, 0, 1 - there), (1, 0, there * (1 - stands)), (1, 1, there * stands))
        after: dict[tuple[int, int], float] = {}
        for (seen, standing), chance in chances.items():
            for more, more_standing, share in outcomes:
                if seen + more <= thrown:
                    key = (seen + more, standing + more_standing)
                    after[key] = after.get(key, 0.0) + chance * share
        chances = after
    weights = [0.0] * (thrown + 1)
    for (seen, standing), chance in chances.items():
        if seen:
            missed = thrown - seen
            weight = chance * (_MISSED * _ALSO_MISSED ** (missed - 1) if missed else 1)
            for hidden_standing, share in enumerate(unseen_chances(missed)):
                weights[standing + hidden_standing] += weight * share
    return weights


def unseen_chances(thrown: int) -> list[float]:
    """For each count, when nothing was seen."""
    return [comb(thrown, up) * _STANDS**up * (1 - _STANDS) ** (thrown - up) for up in range(thrown + 1)]
