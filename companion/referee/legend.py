"""What the camera cannot tell by looking: which field is which, who sits where, and which picture is which role."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from companion.games.ushikoro import CARDS
from companion.referee.events import SeatCard, Showing, Tally
from companion.referee.observations import FIELDS, Field
from vision.detections import FIRST_PICTURE

_Item = TypeVar("_Item")

_SWAPPED = 0.02
"""That the Ranch was taken for the Prairie. Only colour tells their cards apart, and the real ones are unknown."""
_MISTAKEN = 0.001
"""Each other answer, against the one that a person gave or an earlier game settled."""
_SAME_ROLE, _FIFTH_PICTURE = 0.003, 0.3
"""That a new picture is a poor view of one already met: while a role has none, and once all four have."""
_DIE_GOES_ROUND, _WITH_ITS_HOLDER = 0.85, 0.9
"""That a table passes the die as the rules say, and that it then lies nearest to its holder in any one turn."""
_NEGLIGIBLE = 3e-3


@dataclass(frozen=True)
class Legend:
    """One way to read the table. Each story has its own, and play shows which holds."""

    swapped: bool = False
    """These players use the card that was taken for the Prairie as their Ranch."""
    shift: int = 0
    """The place at which seat 0 sits."""
    roles: tuple[tuple[int, int], ...] | None = None
    """Each picture that has been played, with its role. None where the cards were taught."""

    def field(self, name: Field) -> Field:
        """What the camera calls it."""
        return FIELDS[FIELDS.index(name) ^ self.swapped]

    def role(self, picture: int) -> int | None:
        return picture if self.roles is None else dict(self.roles).get(picture)

    def by_seat(self, by_place: Sequence[_Item]) -> tuple[_Item, ...]:
        return (*by_place[self.shift :], *by_place[: self.shift])

    def tally(self, seen: Tally) -> Tally:
        if not (self.swapped or self.shift):
            return seen
        ranch, prairie = (getattr(seen, self.field(name)) for name in FIELDS)
        return Tally(seen.die, ranch, prairie, self.by_seat(seen.piles), seen.heap)

    def showing(self, seen: Showing) -> Showing:
        """By seat and by role. A picture that has no role yet is as good as unseen."""

        def read(one: SeatCard | None) -> SeatCard | None:
            role = one and self.role(one.card.number)
            return replace(one, card=replace(one.card, number=role)) if one and role else None

        return seen if self.roles is None else replace(seen, seats=self.by_seat([read(one) for one in seen.seats]))

    def extensions(self, pictures: Sequence[int], said: Mapping[int, int]) -> Iterator[tuple["Legend", float]]:
        """Each way to give roles to those of the `pictures` that have none, with its chance."""
        new = next((picture for picture in pictures if self.role(picture) is None), None)
        if new is None or self.roles is None:
            yield self, 1.0
            return
        for role, chance in self._chances(new, said).items():
            longer = replace(self, roles=tuple(sorted((*self.roles, (new, role)))))
            yield from ((legend, chance * rest) for legend, rest in longer.extensions(pictures, said))

    def _chances(self, picture: int, said: Mapping[int, int]) -> dict[int, float]:
        if picture in said:
            return {role: 1.0 if role == said[picture] else _MISTAKEN for role in CARDS}
        free = set(CARDS) - set({**said, **dict(self.roles or ())}.values())
        if not free:
            return dict.fromkeys(CARDS, _FIFTH_PICTURE / len(CARDS))
        return {role: 1 / len(free) if role in free else _SAME_ROLE for role in CARDS}


@dataclass(frozen=True)
class Hints:
    """What is known of the legend apart from the moves, for a table whose cards were not taught."""

    roles: Mapping[int, int] = field(default_factory=dict)
    """By picture."""
    shifts: tuple[float, ...] = ()
    """The chance of each."""


def hints_from(
    players: int,
    first: int,
    pictures: Collection[int],
    said: Mapping[int, int],
    dice: Collection[tuple[int, int]],
    shift: int | None,
) -> Hints:
    """`dice` are the faces that the die has shown, each with the place it lay at. `shift` is as the players gave it."""

    def chance(one: int) -> float:
        hits = sum((first + face - 1 + one) % players == place for face, place in dice)
        passed = _WITH_ITS_HOLDER**hits * ((1 - _WITH_ITS_HOLDER) / (players - 1)) ** (len(dice) - hits)
        by_the_die = _DIE_GOES_ROUND * passed + (1 - _DIE_GOES_ROUND) / math.pow(players, len(dice))
        return by_the_die * (1 if shift in (None, one) else _MISTAKEN)

    chances = [chance(one) for one in range(players)]
    known = {picture: picture for picture in pictures if picture < FIRST_PICTURE}
    return Hints(known | dict(said), tuple(one / max(chances) for one in chances))


def legends(hints: Hints | None) -> list[tuple[Legend, float]]:
    """Those that a game starts with, and their weights."""
    # Where nothing tells the seats apart, one way must still lead throughout, or the scores would change places.
    seatings = [
        (Legend(False, shift, ()), chance * 0.9**shift) for shift, chance in enumerate(hints.shifts if hints else ())
    ]
    likely = [one for one in seatings if one[1] > _NEGLIGIBLE] or [(Legend(), 1.0)]
    return likely + [(replace(legend, swapped=True), chance * _SWAPPED) for legend, chance in likely]
