"""Corrections to the bets of the round being played. The rules then check the corrected round like any other."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import BaseModel, Field, StrictInt

from companion.games.protocol import Move


class Fix(BaseModel):
    """`index` counts the round's moves from 0. An action named after a field sets that field to `value`.

    A fix that `joins` the one before was made in the same visit to the dialog, and is undone with it.
    """

    revision: StrictInt
    index: Annotated[StrictInt, Field(ge=0)]
    action: Literal["earlier", "remove", "other_chip", "pocket", "shown", "card", "by"]
    value: StrictInt | str | None = None
    joins: bool = False


def round_start(moves: Sequence[Move]) -> int:
    """How many moves came before the round being played."""
    return max((number for number, move in enumerate(moves, 1) if move["type"] in ("result", "unmask")), default=0)


def fixed_round(round_moves: Sequence[Move], fix: Fix) -> list[Move]:
    moves = [dict(move) for move in round_moves]
    move = moves[fix.index]
    match fix.action:
        case "earlier":
            moves.insert(max(fix.index - 1, 0), moves.pop(fix.index))
        case "remove":
            del moves[fix.index]
        case "other_chip" if "chip" in move:
            # A player's two bets use both chips, so changing one changes the other.
            pair = [
                other for other in moves if other["type"] == move["type"] and other["chip"] // 2 == move["chip"] // 2
            ]
            for other in pair:
                other["chip"] ^= 1
        case "card" if move["type"] != "face_up":
            moves.insert(0, {"type": "face_up", "card": fix.value})
        case "by":
            for other in moves:
                if other is not move and other.get("by") == fix.value:
                    other["by"] = move.get("by")
            move["by"] = fix.value
        case field:
            move[field] = fix.value
    return list(moves)
