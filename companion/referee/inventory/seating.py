"""Whose card is whose: by colour, and where glare or a lamp has spoilt that, by place."""

import math
from collections.abc import Sequence

from companion.referee.events import SeatCard
from vision.detections import Card, Point

_AT_HOME = 1.0
_ELSEWHERE = 1.5
"""Both in card lengths."""


def seat_cards(
    cards: Sequence[Card], sets: Sequence[int | None], homes: Sequence[Point | None]
) -> tuple[SeatCard | None, ...]:
    """By seat. `homes` are where each seat lays its card."""
    candidates: list[list[SeatCard]] = [[] for _ in sets]
    for card in cards:
        by_colour = sets.index(card.colour_set) if card.colour_set in sets else None
        by_place = _home_of(card, homes)
        seat = by_colour if card.sure or by_place is None else by_place
        if seat is not None:
            candidates[seat].append(SeatCard(card, card.number_sure and (card.sure or seat == by_place)))
    for own in candidates:
        _return_strays(own, candidates, homes)
    shown = [
        own[0]
        if len(own) == 1
        else SeatCard(max((s.card for s in own), key=lambda c: c.confidence), False)
        if own
        else None
        for own in candidates
    ]
    open_seats = [seat for seat, one in enumerate(shown) if one is None or not one.certain]
    if len(open_seats) == 1 and len(own := candidates[open_seats[0]]) == 1:
        # With every other card accounted for, a likely colour is enough.
        card = own[0].card
        shown[open_seats[0]] = SeatCard(card, card.number_sure and card.colour_set == sets[open_seats[0]])
    return tuple(shown)


def _return_strays(own: list[SeatCard], candidates: list[list[SeatCard]], homes: Sequence[Point | None]) -> None:
    """Of two cards in one colour, one that lies where a seat without a card plays is probably that seat's."""
    for one in own[:]:
        seat = _home_of(one.card, homes)
        if len(own) > 1 and seat is not None and not candidates[seat]:
            own.remove(one)
            candidates[seat].append(SeatCard(one.card, False))


def _home_of(card: Card, homes: Sequence[Point | None]) -> int | None:
    length = card.size
    away = sorted((math.dist((card.x, card.y), home) / length, seat) for seat, home in enumerate(homes) if home)
    if away and away[0][0] <= _AT_HOME and all(distance >= _ELSEWHERE for distance, _ in away[1:]):
        return away[0][1]
    return None
