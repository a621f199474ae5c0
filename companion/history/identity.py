"""Which stored game an incoming one is a copy of."""

import hashlib
import json
import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from companion.match import UID_BYTES
from companion.names import name_key
from companion.records import Record
from companion.store.database import timestamp
from companion.store.games import Games

_UNDATED, _DATED = "undated-", "dated-"
_GIVEN_AT_THE_START = re.compile(f"[0-9a-f]{{{2 * UID_BYTES}}}")


def made_up_uid(record: Record, started: datetime | None) -> str:
    """For a record without one. It is the same on every machine."""
    content = [started and timestamp(started), _rules(record), _names(record), _moves(record)]
    return (_DATED if started else _UNDATED) + hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]


def trust(uid: str) -> tuple[bool, bool, bool]:
    """Higher for a uid that says more. The short ones of earlier releases may differ between copies of one game."""
    return (
        bool(_GIVEN_AT_THE_START.fullmatch(uid)),
        not uid.startswith((_DATED, _UNDATED)),
        not uid.startswith(_UNDATED),
    )


@dataclass(frozen=True)
class GameOutline:
    """As much of a game as tells it from others."""

    uid: str
    started: str
    rules: str
    names: tuple[str, ...]
    moves: tuple[str, ...]

    @classmethod
    def of(cls, record: Record, uid: str, started: str) -> "GameOutline":
        return cls(uid, started, _rules(record), _names(record), _moves(record))

    def likeness(self, other: "GameOutline", *, exact_start: bool) -> float:
        """0 for another game. A dated game is not known by its names, which may have been changed or forgotten."""
        if self.rules != other.rules:
            return 0
        if self.uid == other.uid:
            return 3
        if self.uid.startswith(_UNDATED) or other.uid.startswith(_UNDATED):
            return float((self.names, self.moves) == (other.names, other.moves))
        if self.started != other.started or all(_GIVEN_AT_THE_START.fullmatch(one.uid) for one in (self, other)):
            return 0
        agreeing = [one == two for one, two in zip(self.moves, other.moves, strict=False)]
        share = sum(agreeing) / len(agreeing) if agreeing else float(self.names == other.names)
        # Two games hardly start in the same second, so a few other moves are corrections.
        return share + (self.moves == other.moves) if share >= (0.5 if exact_start else 1) else 0


class Catalogue:
    """The stored games, indexed by what a copy would share with them."""

    def __init__(self, games: Games) -> None:
        self._outlines: dict[int, GameOutline] = {}
        self._sharing: dict[object, set[int]] = defaultdict(set)
        self._unreadable: dict[str | None, int] = {}
        for game_id, record in games.each(games.record):
            if record:
                self.note(game_id, GameOutline.of(record, record.extras["uid"], record.extras["started"]))
            else:
                self._unreadable[games.uid(game_id)] = game_id

    def note(self, game_id: int, outline: GameOutline) -> None:
        self._outlines[game_id] = outline
        for trait in (outline.uid, outline.started, outline.moves):
            self._sharing[trait].add(game_id)

    def drop(self, game_id: int) -> None:
        self._outlines.pop(game_id, None)

    def find(self, outline: GameOutline, taken: set[int], *, exact_start: bool) -> int | None:
        near = self._sharing[outline.uid] - taken or self._sharing[outline.started] | self._sharing[outline.moves]
        likeness = {
            game_id: outline.likeness(self._outlines[game_id], exact_start=exact_start)
            for game_id in sorted(near - taken)
            if game_id in self._outlines
        }
        best = max(likeness, key=likeness.__getitem__, default=None)
        return best if best and likeness[best] else self._unreadable.pop(outline.uid, None)


def _rules(record: Record) -> str:
    return json.dumps([record.game, len(record.players), record.first, record.options], sort_keys=True)


def _names(record: Record) -> tuple[str, ...]:
    return tuple(map(name_key, record.players))


def _moves(record: Record) -> tuple[str, ...]:
    return tuple(json.dumps(move, sort_keys=True) for move in record.moves)
