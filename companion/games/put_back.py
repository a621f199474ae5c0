"""How to turn one Ushikoro table into another, after an undo, a flipped cow or a recount."""

from dataclasses import dataclass

from companion.games.protocol import Move, Place, Transfer
from companion.games.ushikoro import UshikoroState
from companion.games.ushikoro_moves import Pieces


@dataclass(frozen=True)
class PutBack:
    """`die` is (holder, pips) if either changes. `face_up` is the cards, by seat, that must be laid out again.

    `to_hand` is whether the cards of the last reveal go back to the players' hands.
    """

    transfers: tuple[Transfer, ...]
    die: tuple[int, int] | None
    face_up: tuple[int, ...]
    to_hand: bool


def put_back(now: UshikoroState, wanted: UshikoroState) -> PutBack:
    """The net changes: a cow that went to the Prairie and came back is not mentioned."""
    same_turn = now.turn == wanted.turn
    awaits_cards = wanted.awaiting is not None and wanted.awaiting.kind == "reveal"
    return PutBack(
        transfers=(*_transfers("cows", now, wanted), *_transfers("stones", now, wanted)),
        die=None if same_turn else (wanted.holder, wanted.turn),
        face_up=() if same_turn and now.cards == wanted.cards else wanted.cards,
        to_hand=awaits_cards and now.turn >= wanted.turn and now.hands != wanted.hands,
    )


def adjustments(now: UshikoroState, wanted: UshikoroState) -> list[Move]:
    """The moves that give `now` the counts of `wanted`, with no play between them."""
    moves = [
        {"type": "adjust", "what": each.what, "count": each.count, "from": each.source, "to": each.target}
        for each in put_back(now, wanted).transfers
    ]
    return [*(move | {"more": True} for move in moves[:-1]), *moves[-1:]]


def _transfers(what: Pieces, now: UshikoroState, wanted: UshikoroState) -> list[Transfer]:
    places: list[Place] = [*range(now.setup.players), "ranch", "prairie", "supply"]
    surplus = {place: now.count(what, place) - wanted.count(what, place) for place in places}
    transfers = []
    for source in places:
        for target in places:
            if (count := min(surplus[source], -surplus[target])) > 0:
                transfers.append(Transfer(what, count, source, target))
                surplus[source] -= count
                surplus[target] += count
    return transfers
