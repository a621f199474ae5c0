"""Which part of a roll's photo to show, so that its cows are large enough to judge and to tap."""

from collections.abc import Sequence

from companion.evidence import Mark

_MARGIN_COWS = 1.1
_SMALLEST_COWS = 5.0


def frame(width: int, height: int, cows: Sequence[Mark]) -> tuple[int, int, int, int]:
    """Left, top, width and height. The rest of the photo still shows where there is room beside it."""
    if not cows:
        return 0, 0, width, height
    size = max(cow.size for cow in cows)
    left, across = _span([cow.x for cow in cows], size, width)
    top, down = _span([cow.y for cow in cows], size, height)
    return left, top, across, down


def _span(centres: Sequence[float], cow_size: float, limit: int) -> tuple[int, int]:
    length = max(max(centres) - min(centres) + 2 * _MARGIN_COWS * cow_size, _SMALLEST_COWS * cow_size)
    length = min(length, limit)
    start = (min(centres) + max(centres) - length) / 2
    return round(min(max(start, 0), limit - length)), round(length)
