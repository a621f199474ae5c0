"""Records into the history. Nothing is stored unless every record is sound, and no game is stored twice."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import islice
from typing import Annotated

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from companion.games.errors import N_
from companion.match import Seat, Snapshot, Step, with_colours
from companion.records import Record, RecordError, parse_records, replay
from companion.store import Store
from companion.store.database import timestamp

MAX_GAMES = 20_000
_BATCH = 25  # games in one transaction; a move being played waits for one at most
_YEARS = range(1971, 3000)  # outside these, Windows cannot give a local time


@dataclass(frozen=True)
class Imported:
    added: int
    already_stored: int


class _SeatExtras(BaseModel):
    colour: str = ""
    animals: Annotated[tuple[Annotated[str, Field(max_length=32)], ...], Field(max_length=2)] = ()
    forgotten: bool = False


_SEAT_EXTRAS = TypeAdapter(list[_SeatExtras])


def import_records(store: Store, files: Sequence[tuple[str, bytes]]) -> Imported:
    """`files` are names and contents. Raises RecordError."""
    total = 0
    for total, record in enumerate(_records(files), 1):
        if total > MAX_GAMES:
            raise RecordError("too_many_games", N_("import at most %(most)s games at a time"), most=MAX_GAMES)
        replay(record)

    stored = _Stored(store)
    games = ((record, _as_game(record)) for record in _records(files))
    fresh = (game for record, game in games if not stored.holds(game.record, _started(record)))
    added = 0
    while batch := list(islice(fresh, _BATCH)):
        with store.database.transaction():
            for game in batch:
                store.players.after_game(store.games.add(game).game_id)
        added += len(batch)
    return Imported(added, total - added)


class _Stored:
    """A dated game is known by its moves and time, as its names may be forgotten; another by its moves and names."""

    def __init__(self, store: Store) -> None:
        self._marks: dict[bytes, set[object]] = defaultdict(set)
        for record in store.games.records():
            self._marks[_digest(record)] |= {record.extras["started"], record.players}

    def holds(self, record: Record, started: datetime | None) -> bool:
        return (timestamp(started) if started else record.players) in self._marks.get(_digest(record), ())


def _digest(record: Record) -> bytes:
    play = replace(record, players=("",) * len(record.players), extras={})
    return hashlib.sha256(json.dumps(play.to_json(), sort_keys=True).encode()).digest()


def _records(files: Sequence[tuple[str, bytes]]) -> Iterator[Record]:
    for name, data in files:
        yield from parse_records(data, name)


def _as_game(record: Record) -> Snapshot:
    opening, *steps = (Step(step.move or {}, step.events, step.state) for step in replay(record))
    started = _started(record) or datetime.now(UTC)
    return Snapshot(0, record.game, _seats(record), {}, started, opening, tuple(steps))


def _started(record: Record) -> datetime | None:
    with suppress(ValueError, TypeError):
        moment = datetime.fromisoformat(record.extras.get("started", ""))
        if moment.year in _YEARS:
            return moment.astimezone(UTC)
    return None


def _seats(record: Record) -> tuple[Seat, ...]:
    """The extra fields never affect a score, so unusable ones are passed over."""
    extras: list[_SeatExtras] = []
    with suppress(ValidationError):
        extras = _SEAT_EXTRAS.validate_python(record.extras.get("seats"))
    if len(extras) != len(record.players):
        extras = [_SeatExtras()] * len(record.players)
    seats = [
        Seat(name, extra.colour, None, extra.animals, extra.forgotten)
        for name, extra in zip(record.players, extras, strict=True)
    ]
    return with_colours(seats)
