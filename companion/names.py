"""When two spellings are one player, and which names belong to nobody."""

import re
import unicodedata
from collections.abc import Iterable

from companion.games.errors import N_, SetupError
from companion.games.protocol import quoted
from companion.records import MAX_NAME_LENGTH, clean_name

__all__: list[str] = []

# Unicode files these as letters, marks or symbols, but they draw nothing: fillers, the blank Braille cell, selectors.
_UNDRAWN = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\uffa0\ufe00-\ufe0f\U000e0100-\U000e01ef]"
)
# Pasting brings these along. Joiners and selectors stay, since they shape emoji, kanji and some scripts.
_STRAY = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\u2800\u3164\ufeff\uffa0]")
_BLANK_SEAT = re.compile("(?:player|プレイヤー) ?([1-8])")
_COMMAS = re.compile("[,，、､]")


def name_key(name: str) -> str:
    """Equal for names that differ only in case, width, spacing or invisible characters. Empty if nothing shows."""
    drawn = "".join(letter for letter in _UNDRAWN.sub("", name) if unicodedata.category(letter) != "Cf")
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", drawn).casefold())
    key = " ".join(folded.split())
    if all(unicodedata.category(letter)[0] in "MZ" for letter in key):
        return ""
    return f"player {blank[1]}" if (blank := _BLANK_SEAT.fullmatch(key)) else key


def blank_number(name: str) -> int | None:
    """3 for "Player 3", in either language: a seat whose name was left out, and so no player to rank or offer."""
    blank = _BLANK_SEAT.fullmatch(name_key(name))
    return int(blank[1]) if blank else None


def blank_name(seat: int) -> str:
    return f"Player {seat + 1}"


def player_name(typed: str) -> str:
    """Raises GameError."""
    if typed.strip() and not name_key(typed):
        raise SetupError("name_invisible", N_("a name needs at least one character that can be seen"))
    return clean_name(_STRAY.sub("", typed))


def seat_names(typed: Iterable[str]) -> list[str]:
    """The names of one game's players. Raises GameError."""
    names = [player_name(name) for name in typed]
    keys = [name_key(name) for name in names]
    for name, key in zip(names, keys, strict=True):
        if keys.count(key) > 1:
            reason = N_("two players are called %(value)s; give each a different name")
            raise SetupError("same_name", reason, value=quoted(name))
    return names


def salvaged_names(stored: Iterable[str]) -> list[str]:
    """As `seat_names`, for a game already played, which is never refused: namesakes are numbered."""
    names: list[str] = []
    for seat, spelling in enumerate(stored):
        name = base = _STRAY.sub("", spelling).strip() if name_key(spelling) else blank_name(seat)
        number = 1
        while name_key(name) in map(name_key, names):
            number += 1
            name = blank_name(number - 2) if blank_number(base) else f"{base[: MAX_NAME_LENGTH - 4]} ({number})"
        names.append(name)
    return names


def split_list(text: str) -> list[str]:
    """At any comma that a Japanese or English keyboard types."""
    return [item.strip() for item in _COMMAS.split(text)]
