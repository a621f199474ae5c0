"""How well a showing of cards serves as a reveal, and how easily it is explained as something else."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from companion.games.protocol import Move
from companion.games.ushikoro import CARDS, UshikoroState
from companion.referee.observations import Showing
from companion.referee.ushikoro.seating import Shown, seat_cards
from vision.detections import Point

_MISREAD = {"certain": 0.0003, "colour unclear": 0.03, "unclear": 0.12}
"""The weight of each other number, against the one that was read."""
_MISSING = 0.05
_UNTURNED, _UNTURNED_AS_EVER = 0.007, 0.8
"""That a reveal was not seen to be turned over, and the same where the one before was not either."""
_SORTING, _FALSE_START, _FLASHED = 0.5, 0.01, 0.1
"""That cards are no reveal: if they were not turned over, if all were, and if some were."""


@dataclass(frozen=True)
class Seated:
    """A showing, with each seat's card."""

    showing: Showing
    seats: tuple[Shown | None, ...]

    @classmethod
    def of(cls, showing: Showing, sets: Sequence[int | None], homes: Sequence[Point | None]) -> "Seated":
        return cls(showing, seat_cards(showing.cards, sets, homes))

    @property
    def guesses(self) -> tuple[int | None, ...]:
        return tuple(one.card.number if one else None for one in self.seats)

    @property
    def numbers(self) -> tuple[int | None, ...]:
        """Those that are certain."""
        return tuple(one.card.number if one and one.certain else None for one in self.seats)

    @property
    def complete(self) -> bool:
        return None not in self.seats

    @property
    def turned(self) -> bool:
        return 2 * self.showing.turned >= len(self.seats) - self.seats.count(None) > 0


def as_reveal(seated: Seated, state: UshikoroState, turned_before: bool) -> list[tuple[Move, float]]:
    """Each reveal that it may be, with its weight."""
    if state.awaiting is None or state.awaiting.kind != "reveal":
        return []
    story = 1.0 if seated.turned else _UNTURNED if turned_before else _UNTURNED_AS_EVER
    choices = [
        [(card, _weight(one, card, len(hand))) for card in hand]
        for one, hand in zip(seated.seats, state.hands, strict=True)
    ]
    return [
        ({"type": "reveal", "cards": [card for card, _ in cards]}, story * math.prod(weight for _, weight in cards))
        for cards in product(*choices)
    ]


def as_no_reveal(seated: Seated, last_reveal: Sequence[int]) -> float:
    same_again = len(last_reveal) > 0 and all(
        one in (None, card) for one, card in zip(seated.guesses, last_reveal, strict=True)
    )
    if not seated.turned:
        return _SORTING
    return _FALSE_START if seated.complete and not same_again else _FLASHED


def _weight(shown: Shown | None, card: int, in_hand: int) -> float:
    if shown is None:
        return _MISSING / in_hand
    misread = _MISREAD["certain" if shown.certain else "colour unclear" if shown.card.number_sure else "unclear"]
    return (1 if card == shown.card.number else misread) / (1 + misread * (len(CARDS) - 1))
