"""A seat without a name is stored in English, and shown in each device's language."""

from dataclasses import replace

from flask_babel import gettext

from companion.match import Snapshot
from companion.names import blank_number

__all__: list[str] = []


def shown_name(name: str) -> str:
    number = blank_number(name)
    return str(gettext("Player %(number)s", number=number)) if number else name


def as_shown(game: Snapshot) -> Snapshot:
    return replace(game, seats=tuple(replace(seat, name=shown_name(seat.name)) for seat in game.seats))
