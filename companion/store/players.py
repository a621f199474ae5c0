"""Who has played here, who is a regular, and forgetting the others."""

from dataclasses import dataclass

from companion.match import Seat
from companion.store.database import Database
from companion.store.settings import Settings

_CAFE = "players.cafe"


@dataclass(frozen=True)
class Player:
    name: str
    colour: str
    regular: bool
    plays: int


class Players:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._settings = settings

    @property
    def cafe(self) -> bool:
        """Whether each game's photos, and the names of all but regulars, are forgotten when it ends."""
        return bool(self._settings.get(_CAFE, False))

    def set_cafe(self, on: bool) -> None:
        self._settings.set(_CAFE, on)

    def known(self, limit: int, offset: int = 0) -> list[Player]:
        """Regulars first, then by games played."""
        return self._select("ORDER BY regular DESC, plays DESC, name LIMIT ? OFFSET ?", limit, offset)

    def find(self, name: str) -> Player | None:
        return next(iter(self._select("WHERE name = ?", name)), None)

    def meet(self, seat: Seat) -> None:
        if not seat.forgotten:
            self._database.run(
                "INSERT INTO players (name, colour) VALUES (?, ?) ON CONFLICT (name) DO UPDATE "
                "SET colour = excluded.colour WHERE excluded.colour NOT IN ('', colour)",
                *(seat.name, seat.colour),
            )

    def set_regular(self, name: str, regular: bool) -> None:
        with self._database.transaction():
            self._database.run("UPDATE players SET regular = ? WHERE name = ?", regular, name)
            self.drop_if_unused(name)

    def drop_if_unused(self, name: str) -> None:
        self._database.run(
            "DELETE FROM players WHERE name = ? AND NOT regular "
            "AND NOT EXISTS (SELECT 1 FROM seats WHERE name = players.name AND NOT forgotten)",
            name,
        )

    def forget(self, name: str) -> None:
        """Take a name out of every game; the games and their scores stay."""
        with self._database.transaction():
            self._database.run("UPDATE players SET regular = 0 WHERE name = ?", name)
            self._forget_seats("name = ?", name)
            self.drop_if_unused(name)

    def after_game(self, game_id: int) -> None:
        if self.cafe:
            self._forget_guests("game_id = ?", game_id)

    def forget_past_guests(self) -> None:
        """Do for every game that is not on the table what the café switch does after each."""
        self._forget_guests("game_id IS NOT (SELECT game_id FROM current)")

    def _forget_guests(self, games: str, *values: object) -> None:
        with self._database.transaction():
            self._forget_seats(f"{games} AND name NOT IN (SELECT name FROM players WHERE regular)", *values)
            self._database.run(f"DELETE FROM photos WHERE {games}", *values)

    def _forget_seats(self, condition: str, *values: object) -> None:
        query = f"SELECT game_id, seat, name FROM seats WHERE NOT forgotten AND {condition}"
        for game_id, seat, name in self._database.rows(query, *values):
            where = "WHERE game_id = ? AND seat = ?"
            self._database.run(f"UPDATE seats SET name = ?, forgotten = 1 {where}", f"Guest {seat + 1}", game_id, seat)
            # Out and in again, so that the triggers move the totals too.
            for row in self._database.rows(f"SELECT * FROM results {where}", game_id, seat):
                self._database.run(f"DELETE FROM results {where}", game_id, seat)
                self._database.run("INSERT INTO results VALUES (?, ?, ?, '', ?, ?, ?, ?, ?)", *row[:3], *row[4:])
            self.drop_if_unused(name)

    def _select(self, clause: str, *values: object) -> list[Player]:
        rows = self._database.rows(f"SELECT name, colour, regular, plays FROM players {clause}", *values)
        return [Player(name, colour, bool(regular), plays) for name, colour, regular, plays in rows]
