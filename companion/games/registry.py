"""Every game that Makiba knows, by its name in records."""

from collections.abc import Mapping

from companion.games.battleroulette import BATTLEROULETTE
from companion.games.errors import N_, SetupError
from companion.games.protocol import Game, State, quoted
from companion.games.shuffleroulette import SHUFFLEROULETTE
from companion.games.ushikoro import USHIKORO

_ALL: tuple[Game[State], ...] = (USHIKORO, SHUFFLEROULETTE, BATTLEROULETTE)
GAMES: Mapping[str, Game[State]] = {game.name: game for game in _ALL}


def find_game(name: str) -> Game[State]:
    if name not in GAMES:
        reason = N_("unknown game %(value)s; the games are %(known)s")
        raise SetupError("unknown_game", reason, value=quoted(name), known=", ".join(GAMES))
    return GAMES[name]
