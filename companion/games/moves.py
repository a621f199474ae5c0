"""Checks the shape of a JSON move. Whether the move is legal is each game's business."""

from collections.abc import Mapping
from typing import Annotated, Any, TypeAlias

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from companion.games.errors import N_, IllegalMoveError, MalformedMoveError
from companion.games.protocol import Move, Setup, quoted

NUMBER_IN_QUOTES = N_('"%(field)s" is %(value)s; write numbers in plain digits, without quotes')


def _without_point(value: object) -> object:
    """JSON has one kind of number, so 2.0 is 2."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


Whole: TypeAlias = Annotated[int, Field(strict=True, ge=-(10**6), le=10**6), BeforeValidator(_without_point)]


class MoveModel(BaseModel):
    """Fields that a game does not know are dropped, so records may carry notes."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    type: str

    def stored(self) -> Move:
        return self.model_dump(mode="json", by_alias=True, exclude_none=True)


MoveModels: TypeAlias = Mapping[str, type[MoveModel]]
"""The model for each type of move."""


def read_move(move: object, models: MoveModels) -> MoveModel:
    if not isinstance(move, Mapping):
        raise MalformedMoveError("not_a_move", N_("a move must be an object, not %(value)s"), value=quoted(move))
    kind = move.get("type")
    if not isinstance(kind, str) or kind not in models:
        raise MalformedMoveError(
            "move_type",
            N_('a move\'s "type" must be one of %(known)s, not %(value)s'),
            known=", ".join(models),
            value=quoted(kind),
        )
    try:
        return models[kind].model_validate(dict(move))
    except ValidationError as error:
        raise _malformed(kind, move, error.errors()[0]) from None


def _malformed(kind: str, move: Mapping[str, Any], problem: Mapping[str, Any]) -> MalformedMoveError:
    field = problem["loc"][0]
    if field not in move:
        return MalformedMoveError("missing_field", N_('a %(type)s move needs "%(field)s"'), type=kind, field=field)
    reason = N_('"%(field)s" of a %(type)s move cannot be %(value)s')
    if problem["type"] == "int_type" and is_number_in_quotes(problem["input"]):
        reason = NUMBER_IN_QUOTES
    return MalformedMoveError("field_value", reason, type=kind, field=field, value=quoted(move[field]))


def is_number_in_quotes(value: object) -> bool:
    return isinstance(value, str) and value.strip().isdigit()


def check_seat(setup: Setup, seat: int) -> None:
    if seat not in range(setup.players):
        raise IllegalMoveError(
            "no_such_seat",
            N_("there is no seat %(number)s: seats run from 0 to %(last)s"),
            number=seat,
            last=setup.players - 1,
        )


def game_over() -> IllegalMoveError:
    return IllegalMoveError("game_over", N_("the game is over"))
