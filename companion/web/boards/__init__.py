"""How a game gets its screens.

The game called NAME in the rules registry needs a module `boards.NAME` with `SCREENS`, and the templates
`NAME/setup.html`, `NAME/board.html` and `NAME/rules.html`, which extend their namesakes in `play/` and `guide/`.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, TypeAlias

from flask_babel.speaklater import LazyString

from companion.games.protocol import Option
from companion.match import Seat, Snapshot

__all__: list[str] = []

Text: TypeAlias = str | LazyString


class FormError(ValueError):
    """A set-up form that cannot start a game. The message is already translated."""


@dataclass(frozen=True)
class HouseRule:
    """How to ask about one of a game's options. One that is `asked` is shown open, not folded away."""

    question: Text
    answers: Mapping[Option, Text]
    asked: bool = False


@dataclass(frozen=True)
class NewGame:
    """The arguments of `Table.start`."""

    seats: tuple[Seat, ...]
    first: int
    options: Mapping[str, Option]
    setup: Mapping[str, Any]


@dataclass(frozen=True)
class GameScreens:
    """`view`, `setup_view` and `rules_view` give the variables of the board, the set-up form and the rules page.

    `outcome_view`, if there is one, gives those of `NAME/outcome.html`, which the history shows for a finished game.
    `read_setup` adds the form's own fields to the game that is about to start, or raises FormError.
    `stylesheets` and `scripts` are paths under static/, loaded with the board.
    """

    title: Text
    tagline: Text
    sprite: str
    first_question: Text
    house_rules: Mapping[str, HouseRule]
    view: Callable[[Snapshot], Mapping[str, Any]]
    setup_view: Callable[[], Mapping[str, Any]] = field(default=dict)
    read_setup: Callable[[Mapping[str, str], NewGame], NewGame] = field(default=lambda form, game: game)
    rules_view: Callable[[], Mapping[str, Any]] = field(default=dict)
    outcome_view: Callable[[Snapshot], Mapping[str, Any]] | None = None
    stylesheets: tuple[str, ...] = ()
    scripts: tuple[str, ...] = ()


def screens_for(game: str) -> GameScreens:
    screens: GameScreens = import_module(f"{__name__}.{game}").SCREENS
    return screens
