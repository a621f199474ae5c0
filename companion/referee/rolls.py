"""Which cows are the roll. Throws queue with their times until the game is ready for them."""

import math
from dataclasses import dataclass, replace

from companion.referee.looks import AreaLook
from companion.referee.throws import Attempt, Throw, attempt_at, pairs, same_arrangement
from companion.referee.verdicts import MarkedPhoto, Notice, Play, RollQuestion, count_standing, flipped
from vision.detections import Cow

_PATIENCE = {"count": 1.2, "hand": 3.0, "doubt": 1.2}
"""Seconds before asking, where the players are probably about to settle it themselves."""
_LATE_TAP = 40.0
_TIDYING = 4.0
_MOST_THROWS = 24


@dataclass(frozen=True)
class Wanted:
    """The roll that the rules await."""

    cows: int
    next_cows: int | None = None
    """The size of the roll after it: 0 if none can be mistaken for this one, None if that is not known."""
    until: float = math.inf
    """When the next turn's cards were shown."""


@dataclass(frozen=True)
class Rolls:
    throws: tuple[Throw, ...] = (Throw(-math.inf, spent=()),)
    """Whatever lies there at first is not a roll: the area must be seen to empty."""
    taken: AreaLook | None = None
    """The look behind the last move, while a late topple can still change it."""
    draft: tuple[Attempt, tuple[Cow, ...]] | None = None
    """A question in which the players have flipped cows, and how they now are."""

    def see(self, look: AreaLook) -> "Rolls":
        *earlier, last = self.throws
        if look.clear and not look.cows:
            return replace(self, throws=(*earlier, replace(last, ended=True)))
        if last.ended and not look.cows:
            return self
        # Cows that come back in the very same places were only hidden.
        if not last.ended or same_arrangement(last.lying, look.cows):
            return replace(self, throws=(*earlier, last.with_look(look)))
        return replace(self, throws=(*self.throws, Throw(look.time, (look,)))[-_MOST_THROWS:])

    def starts(self) -> tuple[float, ...]:
        """When each throw that is yet to be used began."""
        return tuple(throw.start for throw in self.throws if throw.spent is None and not throw.stray)

    def attempt(self, wanted: Wanted) -> Attempt | None:
        if self.draft:
            return self.draft[0]
        held = None
        for throw in self.throws:
            if throw.start >= wanted.until or (attempt := attempt_at(throw, wanted.cows)) is None:
                continue
            if held is None:
                if attempt.doubt in (None, "unsure"):
                    return attempt
                held = attempt
            # An earlier try was cleared away unsettled. This is a second try only if it cannot be the next roll.
            elif wanted.next_cows in (None, len(attempt.look.cows)):
                break
            elif attempt.doubt in (None, "unsure"):
                return attempt
        return held

    def judge(self, wanted: Wanted, now: float) -> Play | RollQuestion | None:
        attempt = self.attempt(wanted)
        if attempt is None:
            missed = math.isfinite(wanted.until)
            return RollQuestion(round(wanted.until * 1000), "missed", 0, wanted.cows, 0) if missed else None
        look = attempt.look
        cows = self.draft[1] if self.draft else look.cows
        photo = MarkedPhoto.of(look.photo, cows, look.cows)
        if attempt.doubt is None:
            return Play({"type": "roll", "standing": count_standing(cows)}, photo)
        if not attempt.throw.ended and now - look.time < _PATIENCE.get(attempt.doubt, 0):
            return None
        standing = min(count_standing(cows), wanted.cows)
        return RollQuestion(round(look.time * 1000), attempt.doubt, len(cows), wanted.cows, standing, photo)

    def flip(self, wanted: Wanted, index: int) -> "Rolls":
        if (attempt := self.attempt(wanted)) is None:
            return self
        return replace(self, draft=(attempt, flipped(self.draft[1] if self.draft else attempt.look.cows, index)))

    def rolled(self, wanted: Wanted, by_camera: bool) -> "Rolls":
        """After the roll was entered, by whoever."""
        attempt = self.attempt(wanted)
        if attempt is None:
            return replace(self, taken=None) if math.isfinite(wanted.until) else self.abandoned()
        if not by_camera and attempt.doubt == "count" and len(attempt.look.cows) == wanted.next_cows:
            # Either this roll was miscounted, or it went unseen and these cows are the next.
            throws = (replace(t, doubtful=True) if t.start == attempt.throw.start else t for t in self.throws)
            return Rolls(tuple(throws))
        return replace(self.without(attempt), taken=attempt.look if by_camera else None)

    def without(self, attempt: Attempt) -> "Rolls":
        """Uses up the attempt's throw, and all before it."""
        throws = [throw for throw in self.throws if throw.start >= attempt.throw.start]
        later = tuple(look for look in throws[0].looks if look.time > attempt.look.time)
        return Rolls((Throw(throws[0].start, later, throws[0].ended, spent=attempt.look.cows), *throws[1:]))

    def abandoned(self) -> "Rolls":
        """Nothing seen so far counts, nor what a hand may be putting down at this moment."""
        return Rolls((replace(self.throws[-1].used_up(), ended=False),))

    def revealed(self, shown_at: float | None, now: float) -> "Rolls":
        """Cows that lay in the area before the cards were shown are not this turn's roll."""
        if shown_at is None:
            throws = [replace(t, stray=True) if now - t.start > _LATE_TAP else t for t in self.throws]
            return Rolls(tuple(throws))
        before = [throw for throw in self.throws if throw.start < shown_at]
        return Rolls((*(throw.used_up() for throw in before[-1:]), *self.throws[len(before) :]))

    def toppled(self) -> AreaLook | None:
        """The last roll as it is now, if a cow has changed its pose with no hand near."""
        if self.taken is None:
            return None
        look = self.throws[0].settled(self.taken)
        return look if count_standing(look.cows) != count_standing(self.taken.cows) else None

    def amendment(self) -> Play | Notice | None:
        if self.taken is None or (look := self.toppled()) is None:
            return None
        was, standing = count_standing(self.taken.cows), count_standing(look.cows)
        got_up = any(cow.standing and not old.standing for old, cow in pairs(self.taken.cows, look.cows))
        if standing < was and not got_up and all(cow.sure for cow in look.cows):
            return rewrite_as(look)
        return Notice("toppled", f"toppled-{look.time:.2f}", standing, was)

    def blocked(self, now: float, due_since: float) -> bool:
        """Whether old cows have been in the way of the awaited roll for longer than tidying takes."""
        last = self.throws[-1]
        return bool(last.spent is not None and not last.ended and last.lying and now - due_since > _TIDYING)


def rewrite_as(look: AreaLook) -> Play:
    move = {"type": "roll", "standing": count_standing(look.cows)}
    return Play(move, MarkedPhoto.of(look.photo, look.cows, look.cows), rewrite=True)
