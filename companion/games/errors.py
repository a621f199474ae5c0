"""Why a set-up or a move was refused."""

from collections.abc import Mapping, Sequence


def N_(message: str) -> str:
    """Mark a message for the translation catalogues. Pages translate it when they show it."""
    return message


class GameError(ValueError):
    """A stable `code`, an English `template` and the `values` that fill it. A value called `seat` is a seat number."""

    def __init__(self, code: str, template: str, **values: object) -> None:
        self.code = code
        self.template = template
        self.values: Mapping[str, object] = values
        super().__init__(self.describe())

    def describe(self, names: Sequence[str] = ()) -> str:
        """The English reason, with the player's name where the names are known."""
        values = dict(self.values)
        if isinstance(seat := values.get("seat"), int):
            values["seat"] = names[seat] if seat < len(names) else f"seat {seat}"
        return self.template % values


class SetupError(GameError):
    """An unknown game, player count, first player or house rule."""


class MalformedMoveError(GameError):
    """Not a move of this game at all: an unknown type, or a missing or mistyped field."""


class IllegalMoveError(GameError):
    """A well-formed move that the rules do not allow now."""
