"""What Ushikoro adds to the new-game form: who holds which of the taught card sets."""

import colorsys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from flask_babel import gettext

from companion.web.boards import FormError, NewGame
from companion.web.context import services
from companion.web.footage import may_record
from companion.web.play.new_game import read_number
from vision.detections import Image

_HUES = {"red": 0, "orange": 28, "yellow": 52, "green": 120, "teal": 180, "blue": 218, "purple": 275, "pink": 325}
_GREY_BELOW = 0.15


@dataclass(frozen=True)
class _CardSet:
    """`colour` is the nearest player colour, or "" for black, white and grey cards."""

    number: int
    colour: str
    picture: Image


def setup_view() -> dict[str, Any]:
    recognition = services().camera.recognise()
    profile = services().profiles.active
    if profile is None or profile.deck is None:
        return {"card_sets": [], "recognition": recognition}
    deck = profile.deck
    return {
        "recognition": recognition,
        "suggested_set": _suggested_set,
        "card_sets": [
            _CardSet(number, nearest_colour(deck.colour(number)), deck.picture(number, 1)) for number in deck.sets
        ],
    }


def _suggested_set(form: Mapping[str, str], seat: int, card_sets: Sequence[_CardSet]) -> str:
    """The form's own answer; seats that it says nothing about share out the sets that are left."""
    answers = {number: form[key] for number in range(seat + 1) if (key := f"set-{number}") in form}
    left = [str(card_set.number) for card_set in card_sets if str(card_set.number) not in answers.values()]
    return answers.get(seat, next(iter(left[seat - len(answers) :]), ""))


def read_setup(form: Mapping[str, str], game: NewGame) -> NewGame:
    profile = services().profiles.active
    taught = profile.card_sets if profile else ()
    chosen = [read_number(form.get(f"set-{number}", "")) for number in range(len(game.seats))]
    seats = tuple(
        replace(seat, card_set=card_set if card_set in taught else None)
        for seat, card_set in zip(game.seats, chosen, strict=True)
    )
    held = [seat.card_set for seat in seats if seat.card_set is not None]
    if len(set(held)) < len(held):
        raise FormError(gettext("Give each player a different card set."))
    open_hands = {"open_hands": True} if form.get("open-hands") else {}
    record = {"record": True} if form.get("record") and may_record() else {}
    return replace(game, seats=seats, setup={**game.setup, **open_hands, **record})


def nearest_colour(hex_colour: str) -> str:
    hue, saturation, _ = colorsys.rgb_to_hsv(*(channel / 255 for channel in bytes.fromhex(hex_colour[1:])))
    if saturation < _GREY_BELOW:
        return ""
    return min(_HUES, key=lambda name: abs((_HUES[name] - hue * 360 + 180) % 360 - 180))
