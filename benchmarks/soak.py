"""Kills the server that it started at random moments in play, and checks that no move is lost or doubled.

python -m benchmarks.soak
"""

import argparse
import http.client
import random
import sys
import tempfile
import threading
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from companion.games.protocol import Move
from companion.records import Record, replay
from tests.support.evening import NAMES, any_move
from tests.support.process import serving

_LONGEST_LIFE_SECONDS = 0.4
_UNDO_SHARE = 0.15


@dataclass(frozen=True)
class Known:
    """What the server has acknowledged: the table's revision and moves, and the games finished before this one."""

    revision: int = 0
    moves: tuple[Move, ...] | None = None
    finished: tuple[tuple[Move, ...], ...] = ()


@dataclass(frozen=True)
class Tap:
    path: str
    fields: dict[str, Any]
    outcome: Known


class Broken(Exception):
    pass


def next_tap(known: Known, dice: random.Random) -> Tap:
    after = replace(known, revision=known.revision + 1)
    state = replay(Record("ushikoro", NAMES, moves=known.moves or ()))[-1].state
    if known.moves is None or state.finished:
        finished = (*known.finished, known.moves) if known.moves else known.finished
        return Tap("/api/games", {"game": "ushikoro", "players": NAMES}, replace(after, moves=(), finished=finished))
    if known.moves and dice.random() < _UNDO_SHARE:
        return Tap("/api/undo", {"revision": known.revision}, replace(after, moves=known.moves[:-1]))
    move = any_move(state, dice)
    return Tap("/api/moves", {"revision": known.revision, "move": move}, replace(after, moves=(*known.moves, move)))


def stored(client: Any) -> Known:
    status, game = client.get("/api/game")
    if status == 404:
        return Known()
    *earlier, _ = (tuple(record["moves"]) for record in client.get("/history/games.json")[1])
    return Known(game["revision"], tuple(game["record"]["moves"]), tuple(earlier))


def recover(client: Any, known: Known, unanswered: Tap, tally: Counter[str]) -> Known:
    """The unanswered tap is stored whole or not at all, and a tablet that sends it again gets it exactly once."""
    found = stored(client)
    if found not in (known, unanswered.outcome):
        raise Broken(f"after a kill, the server has {found} but had acknowledged {known}")
    landed = found == unanswered.outcome
    tally["kills between a commit and its answer"] += landed
    if not landed or "revision" in unanswered.fields:
        status, _ = client.post(unanswered.path, **unanswered.fields)
        if status != (409 if landed else 200) or stored(client) != unanswered.outcome:
            raise Broken(f"sent again, {unanswered.path} answered {status} and left {stored(client)}")
    return unanswered.outcome


def play_until_killed(server: Any, known: Known, dice: random.Random, tally: Counter[str]) -> tuple[Known, Tap]:
    threading.Timer(dice.uniform(0, _LONGEST_LIFE_SECONDS), server.kill).start()
    while True:
        tap = next_tap(known, dice)
        try:
            status, answer = server.http.post(tap.path, **tap.fields)
        except (OSError, http.client.HTTPException, ValueError):
            server.wait()
            return known, tap
        if (status, answer) != (200, {"revision": tap.outcome.revision}):
            raise Broken(f"{tap.path} answered {status} {answer}")
        known = tap.outcome
        tally["changes acknowledged"] += 1


def soak(data_dir: Path, kills: int, seed: int) -> Counter[str]:
    """Raises Broken."""
    dice, known, unanswered = random.Random(seed), Known(), None
    tally: Counter[str] = Counter()
    for life in range(kills + 1):
        with serving(data_dir, "--source", "none") as server:
            if unanswered:
                known = recover(server.http, known, unanswered, tally)
            if life < kills:
                known, unanswered = play_until_killed(server, known, dice, tally)
                tally["kills"] += 1
                tally["kills inside a transaction"] += any(data_dir.glob("*-journal"))
    tally["games finished"] = len(known.finished)
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        try:
            tally = soak(Path(folder), arguments.kills, arguments.seed)
        except Broken as error:
            sys.exit(f"FAILED: {error}")
    for what, count in tally.items():
        print(f"{what}: {count}")
    print("No acknowledged move was lost, and none was doubled.")


if __name__ == "__main__":
    main()
