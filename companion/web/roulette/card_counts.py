"""Shuffleroulette's card counts. The published rules do not give them, so they are asked for and remembered."""

from collections.abc import Mapping
from typing import Annotated

from flask_babel import gettext
from pydantic import BaseModel, Field, ValidationError

from companion.web.boards import FormError
from companion.web.context import services
from companion.web.play.new_game import read_number

_MOST = 20
_Count = Annotated[int, Field(ge=1, le=_MOST)]


class CardCounts(BaseModel):
    """`dealt` is how many hit cards each player is dealt."""

    guests: _Count
    shills: _Count
    red: _Count
    black: _Count
    green: _Count
    dealt: _Count


def stored_counts(value: object) -> CardCounts | None:
    """None for a game that was imported, or started without them."""
    try:
        return CardCounts.model_validate(value)
    except ValidationError:
        return None


def read_counts(form: Mapping[str, str], players: int) -> CardCounts:
    counts = stored_counts({name: read_number(form.get(name, "")) for name in CardCounts.model_fields})
    if counts is None:
        raise FormError(gettext("Each card count must be a number from 1 to %(most)s.", most=_MOST))
    if counts.guests + counts.shills < players:
        raise FormError(gettext("There must be a faction card for every player."))
    if max(counts.guests, counts.shills) >= players:
        raise FormError(
            gettext("Use fewer cards of each faction than there are players, so that neither team is empty.")
        )
    if counts.red + counts.black + counts.green <= counts.dealt * players:
        raise FormError(gettext("There are too few hit cards to hide one and deal that many to everyone."))
    return counts


def remember_answers(players: int, counts: CardCounts, miss_penalty: object) -> None:
    services().store.settings.set(_key(players), counts.model_dump() | {"option-miss_penalty": miss_penalty})


def answers_for(players: int) -> dict[str, object]:
    """Form values: last time's at this player count, or else our own suggestion."""
    remembered = services().store.settings.get(_key(players))
    if stored_counts(remembered):
        return {"remembered": True, "fields": remembered}
    shills = (players - 1) // 2
    suggested = CardCounts(
        guests=players - shills, shills=shills, red=4, black=4, green=2, dealt=2 if players < 5 else 1
    )
    return {"remembered": False, "fields": suggested.model_dump()}


def _key(players: int) -> str:
    return f"shuffleroulette.answers.{players}"
