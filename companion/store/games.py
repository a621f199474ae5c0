"""The move log. It is the only stored truth: a game is loaded by replaying it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from typing import Any

from companion.match import Seat, Snapshot, Step, next_step, opening_step
from companion.records import Record
from companion.store.database import Database, timestamp
from companion.store.errors import StoreError
from companion.store.evidence import dump_doubt, dump_evidence, load_doubt, load_evidence
from companion.store.photos import Photos
from companion.store.players import Players


class Games:
    def __init__(self, database: Database, photos: Photos, players: Players) -> None:
        self._database = database
        self._photos = photos
        self._players = players

    def on_table(self) -> tuple[int | None, int]:
        """The id of the game being played, and the table's revision."""
        game_id, revision = self._database.rows("SELECT game_id, revision FROM current")[0]
        return game_id, revision

    def put_on_table(self, game_id: int | None, revision: int) -> None:
        self._database.run("UPDATE current SET game_id = ?, revision = ?", game_id, revision)

    def add(self, snapshot: Snapshot) -> Snapshot:
        """Store a new game with the moves that it has, and return it with its id."""
        rules = snapshot.state.setup
        with self._database.transaction():
            game_id = self._database.run(
                "INSERT INTO games (game, first, options, setup, started, played) VALUES (?, ?, ?, ?, ?, 0)",
                *(snapshot.game, rules.first, _json(dict(rules.options)), _json(dict(snapshot.setup))),
                timestamp(snapshot.started),
            )
            snapshot = replace(snapshot, game_id=game_id)
            self.write_steps(snapshot, keep=0)
        return snapshot

    def write_steps(self, snapshot: Snapshot, keep: int) -> None:
        """Store the steps after the first `keep`, without photos, over whatever followed those."""
        with self._database.transaction():
            self._database.run("DELETE FROM moves WHERE game_id = ? AND number > ?", snapshot.game_id, keep)
            for number, step in enumerate(snapshot.steps[keep:], keep + 1):
                self._write_move(snapshot.game_id, number, step)
            self.update(snapshot)

    def write_step(self, snapshot: Snapshot, position: int, *, keep_photo: bool = True) -> Snapshot:
        """Store one step over that move, and return the game with the id of its photo, if that is new."""
        game_id, number, step = snapshot.game_id, position + 1, snapshot.steps[position]
        with self._database.transaction():
            self._write_move(game_id, number, step)
            if step.photo is None:
                self._database.run("DELETE FROM photos WHERE game_id = ? AND number = ?", game_id, number)
                if keep_photo and step.evidence and step.evidence.jpeg:
                    step = replace(step, photo=self._photos.add(game_id, number, step.evidence.jpeg))
        return replace(snapshot, steps=(*snapshot.steps[:position], step, *snapshot.steps[number:]))

    def drop_undone(self, snapshot: Snapshot) -> None:
        self._database.run("DELETE FROM moves WHERE game_id = ? AND number > ?", snapshot.game_id, len(snapshot.steps))

    def update(self, snapshot: Snapshot) -> None:
        """Store who is playing, how many moves are in force and, if that ends the game, its results."""
        game_id = snapshot.game_id
        with self._database.transaction():
            self._database.run("UPDATE games SET played = ? WHERE id = ?", len(snapshot.steps), game_id)
            self._database.run("DELETE FROM results WHERE game_id = ?", game_id)
            for number, seat in enumerate(snapshot.seats):
                self._database.run(
                    "INSERT INTO seats VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (game_id, seat) DO UPDATE "
                    "SET name = excluded.name, forgotten = excluded.forgotten WHERE forgotten != excluded.forgotten",
                    *(game_id, number, seat.name, seat.colour, seat.card_set, _json(seat.animals), seat.forgotten),
                )
                self._players.meet(seat)
            if snapshot.state.finished:
                self._write_results(snapshot)
                self._players.after_game(game_id)

    def put_away(self, game_id: int) -> None:
        """A game leaves the table: for the history if anything happened in it, else for good."""
        if self._database.value("SELECT 1 FROM moves WHERE game_id = ? LIMIT 1", game_id):
            self._players.after_game(game_id)
        else:
            self.delete(game_id)

    def delete(self, game_id: int) -> None:
        with self._database.transaction():
            names = self._database.rows("SELECT name FROM seats WHERE game_id = ?", game_id)
            self._database.run("DELETE FROM games WHERE id = ?", game_id)
            for (name,) in names:
                self._players.drop_if_unused(name)

    def delete_all(self) -> None:
        with self._database.transaction():
            self._database.run("DELETE FROM games")
            self._database.run("DELETE FROM players")

    def seats(self, game_id: int) -> tuple[Seat, ...]:
        query = "SELECT name, colour, card_set, animals, forgotten FROM seats WHERE game_id = ? ORDER BY seat"
        return tuple(
            Seat(name, colour, card_set, tuple(json.loads(animals)), bool(forgotten))
            for name, colour, card_set, animals, forgotten in self._database.rows(query, game_id)
        )

    def load(self, game_id: int, *, with_jpegs: bool = False) -> Snapshot | None:
        """None if there is no such game. Raises StoreError if it does not replay."""
        with self._reading():
            header = self._header(game_id)
            if header is None:
                return None
            game, first, options, setup, started, played = header
            seats = self.seats(game_id)
            steps = [opening_step(game, len(seats), first, json.loads(options))]
            for move, by, evidence, doubt, photo in self._database.rows(
                "SELECT move, made_by, evidence, doubt, photos.id FROM moves LEFT JOIN photos USING (game_id, number) "
                "WHERE game_id = ? ORDER BY number",
                game_id,
            ):
                jpeg = self._photos.get(photo) if photo and with_jpegs else None
                step = next_step(
                    steps[-1].state, json.loads(move), by, evidence and load_evidence(evidence, jpeg or b"")
                )
                steps.append(replace(step, photo=photo, doubt=doubt and load_doubt(doubt)))
            done, undone = tuple(steps[1 : played + 1]), tuple(steps[played + 1 :])
            began = datetime.fromisoformat(started)
            return Snapshot(game_id, game, seats, json.loads(setup), began, steps[0], done, undone)

    def record(self, game_id: int) -> Record | None:
        """The moves in force, as stored and not replayed, with when they began and the seats' looks as extras."""
        with self._reading():
            header = self._header(game_id)
            if header is None:
                return None
            game, first, options, _, started, played = header
            seats = self.seats(game_id)
            query = "SELECT move FROM moves WHERE game_id = ? AND number <= ? ORDER BY number"
            moves = tuple(json.loads(move) for (move,) in self._database.rows(query, game_id, played))
            looks = [{"colour": seat.colour, "animals": seat.animals, "forgotten": seat.forgotten} for seat in seats]
            names = tuple(seat.name for seat in seats)
            return Record(game, names, first, json.loads(options), moves, {"started": started, "seats": looks})

    def records(self) -> Iterator[Record]:
        """Every game that can be read, oldest first."""
        for (game_id,) in self._database.rows("SELECT id FROM games ORDER BY started, id"):
            try:
                if record := self.record(game_id):
                    yield record
            except StoreError as error:
                if error.code != "damaged_game":
                    raise

    @contextmanager
    def _reading(self) -> Iterator[None]:
        with self._database.unchanging():
            try:
                yield
            except (ValueError, TypeError, KeyError) as error:
                raise StoreError("damaged_game", self._database.path) from error

    def _header(self, game_id: int) -> Any:
        query = "SELECT game, first, options, setup, started, played FROM games WHERE id = ?"
        return next(iter(self._database.rows(query, game_id)), None)

    def _write_move(self, game_id: int, number: int, step: Step) -> None:
        self._database.run(
            "INSERT INTO moves VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (game_id, number) DO UPDATE SET "
            "move = excluded.move, made_by = excluded.made_by, evidence = excluded.evidence, doubt = excluded.doubt",
            *(game_id, number, _json(dict(step.move)), step.by),
            *(step.evidence and dump_evidence(step.evidence), step.doubt and dump_doubt(step.doubt)),
        )

    def _write_results(self, snapshot: Snapshot) -> None:
        state, all_rolls = snapshot.state, snapshot.rolls
        for number, seat in enumerate(snapshot.seats):
            rolls = [roll for roll in all_rolls if roll.seat == number]
            standing = [roll.standing for roll in rolls]
            self._database.run(
                "INSERT INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                *(snapshot.game_id, number, snapshot.game, "" if seat.forgotten else seat.name),
                *(state.scores[number], number in state.winners),
                *(sum(roll.cows for roll in rolls), sum(standing), max(standing, default=0)),
            )


def _json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))
