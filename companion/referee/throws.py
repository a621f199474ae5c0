"""A throw is everything seen in the rolling area from when cows appear until it is empty again."""

import math
from dataclasses import dataclass, replace

from companion.referee.looks import AreaLook
from companion.referee.verdicts import Doubt
from vision.detections import Cow

_SAME_PLACE = 0.15
_NUDGED = 0.6
"""Both in cow lengths."""
_MOST_LOOKS = 16


@dataclass(frozen=True)
class Throw:
    start: float
    looks: tuple[AreaLook, ...] = ()
    ended: bool = False
    doubtful: bool = False
    """It may belong to another roll than the one awaited, so it is never taken unasked."""
    spent: tuple[Cow, ...] | None = None
    """Set once it has been used or waved away, to the cows that then lay there."""
    stray: bool = False
    """Probably no roll at all: it is passed over unless it has the very number of cows awaited."""

    def with_look(self, look: AreaLook) -> "Throw":
        looks = (*self.looks, look)
        if len(looks) > _MOST_LOOKS:
            looks = looks[: _MOST_LOOKS // 2] + looks[-_MOST_LOOKS // 2 :]
        spent = look.cows if self.spent == () and look.clear else self.spent
        return replace(self, looks=looks, ended=False, spent=spent)

    @property
    def lying(self) -> tuple[Cow, ...]:
        """The cows as last seen with no hand about."""
        return next((look.cows for look in reversed(self.looks) if look.clear), self.spent or ())

    def used_up(self) -> "Throw":
        return Throw(self.start, ended=self.ended, spent=self.lying)

    def settled(self, look: AreaLook) -> AreaLook:
        """What became of `look` before any hand came: a cow may topple late."""
        for later in self.looks:
            if later.time <= look.time:
                continue
            if later.touched or not later.clear:
                break
            if len(later.cows) == len(look.cows):
                look = later
        return look


@dataclass(frozen=True)
class Attempt:
    """The look that would stand for a roll, and why it cannot be taken unasked, if it cannot."""

    throw: Throw
    look: AreaLook
    doubt: Doubt | None


def attempt_at(throw: Throw, cows: int) -> Attempt | None:
    """`throw` read as a roll of so many cows; None if it is nothing of the kind."""
    clear = [look for look in throw.looks if look.clear]
    whole = [look for look in clear if len(look.cows) == cows]
    if throw.spent is not None:
        # The area was never seen to empty, so this is tidying, unless other cows lie in other places.
        others = [look for look in whole if len(throw.spent) != cows and not _mostly_stayed(throw.spent, look.cows)]
        return Attempt(throw, others[0], "doubt") if others else None
    if whole:
        look = throw.settled(whole[0])
        earlier = [other for other in clear if other.time < whole[0].time]
        # A roll is completed by adding cows. If the others were handled meanwhile, the true roll has gone.
        handled = any(
            not _mostly_stayed(other.cows, look.cows) or _stood_up(other.cows, look.cows) for other in earlier
        )
        unwatched = any(other.after_gap for other in throw.looks if other.time <= look.time)
        if throw.doubtful or throw.stray or handled or unwatched:
            return Attempt(throw, look, "doubt")
        return Attempt(throw, look, None if all(cow.sure for cow in look.cows) else "unsure")
    if throw.stray or not throw.looks:
        return None
    nearest = min(reversed(throw.looks), key=lambda look: (abs(len(look.cows) - cows), not look.clear))
    if nearest.clear or (clear and len(nearest.cows) != cows):
        return Attempt(throw, nearest if nearest.clear else clear[-1], "count")
    if len(nearest.cows) == cows or (throw.ended and 2 * len(nearest.cows) >= cows):
        return Attempt(throw, nearest, "hand")
    return None


def same_arrangement(before: tuple[Cow, ...], now: tuple[Cow, ...]) -> bool:
    return len(before) == len(now) > 0 and len(pairs(before, now, _SAME_PLACE)) == len(now)


def pairs(before: tuple[Cow, ...], now: tuple[Cow, ...], reach: float = _NUDGED) -> list[tuple[Cow, Cow]]:
    """The cows that are still within `reach` lengths of where they were, each as it was and as it is."""
    found, left = [], list(now)
    for cow in before:
        nearest = min(left, key=lambda other: _distance(cow, other), default=None)
        if nearest is not None and _distance(cow, nearest) <= reach * cow.size:
            found.append((cow, nearest))
            left.remove(nearest)
    return found


def _distance(cow: Cow, other: Cow) -> float:
    return math.hypot(cow.x - other.x, cow.y - other.y)


def _mostly_stayed(before: tuple[Cow, ...], now: tuple[Cow, ...]) -> bool:
    return 2 * len(pairs(before, now)) >= min(len(before), len(now))


def _stood_up(before: tuple[Cow, ...], now: tuple[Cow, ...]) -> bool:
    return any(was.sure and not was.standing and cow.standing for was, cow in pairs(before, now))
