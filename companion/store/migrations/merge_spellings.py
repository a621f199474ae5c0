"""The end of step 3: spellings of one name become one player, and blank seats and stand-ins become nobody."""

import sqlite3
from itertools import groupby

from companion.names import blank_number, name_key, salvaged_names


def merge_spellings(connection: sqlite3.Connection) -> None:
    """The spelling kept is a regular's, or else the one most played under."""
    run = connection.execute
    players = run("SELECT name, colour, regular FROM players ORDER BY regular DESC, plays DESC, name").fetchall()
    results = run("SELECT * FROM results").fetchall()
    seats = run("SELECT game_id, seat, name, colour, forgotten FROM seats ORDER BY game_id, seat").fetchall()
    # Results go out and in again, so that the triggers move the totals too.
    run("DELETE FROM results")
    run("DELETE FROM players")

    def meet(name: str, colour: str, regular: bool = False) -> str:
        if blank_number(name):
            return ""
        run("INSERT OR IGNORE INTO players VALUES (?, ?, ?, 0, ?)", (name, colour, regular, name_key(name)))
        return str(run("SELECT name FROM players WHERE key = ?", (name_key(name),)).fetchone()[0])

    for name, colour, regular in players:
        meet(salvaged_names([name])[0], colour, regular)
    ranked = {}
    for _, group in groupby(seats, lambda seat: seat[0]):
        game = list(group)
        names = salvaged_names("" if forgotten else name for _, _, name, _, forgotten in game)
        for (game_id, seat, _, colour, _), name in zip(game, names, strict=True):
            known = ranked[game_id, seat] = meet(name, colour)
            run("UPDATE seats SET name = ? WHERE game_id = ? AND seat = ?", (known or name, game_id, seat))
    for row in results:
        run("INSERT INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", (*row[:3], ranked.get(row[:2], ""), *row[4:]))
