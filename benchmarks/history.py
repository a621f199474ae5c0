"""The history page with 100 stored games and with 10,000, side by side. The target is a ratio of 2 or less.

python -m benchmarks.history
"""

import argparse
import random
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from companion.services import Services
from companion.web.app import create_app
from tests.support.evening import play_through

_FEW = 100
_DISTINCT_GAMES = 50
_TARGET = 2.0


def fill(running: Services, count: int) -> None:
    """A café that forgets nobody: some regulars, and about as many guests as games."""
    dice = random.Random(0)
    with running.store.database.transaction():
        played = [play_through(running.table, seed=seed) for seed in range(min(count, _DISTINCT_GAMES))]
        for number in range(len(played), count):
            game = dice.choice(played)
            names = [*(f"Regular {n}" for n in dice.sample(range(12), 2)), f"Visitor {number}"]
            seats = tuple(replace(seat, name=name) for seat, name in zip(game.seats, names, strict=True))
            running.store.games.add(replace(game, seats=seats, started=game.started - timedelta(hours=number)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=10_000)
    parser.add_argument("--repeats", type=int, default=200)
    arguments = parser.parse_args()
    with ExitStack() as stack:
        clients = []
        for count in (_FEW, arguments.games):
            running = Services(Path(stack.enter_context(tempfile.TemporaryDirectory())))
            stack.callback(running.stop)
            fill(running, count)
            clients.append(create_app(running).test_client())
        seconds: list[list[float]] = [[], []]
        for _ in range(arguments.repeats):
            for client, times in zip(clients, seconds, strict=True):
                start = time.perf_counter()
                if (status := client.get("/history/").status_code) != 200:
                    sys.exit(f"the history page answered {status}")
                times.append(time.perf_counter() - start)
    few, many = map(statistics.median, seconds)
    print(f"{_FEW} games: {few * 1000:.1f} ms; {arguments.games} games: {many * 1000:.1f} ms (medians)")
    print(f"ratio {many / few:.2f} (target {_TARGET:.0f} or less)")
    sys.exit(many / few > _TARGET)


if __name__ == "__main__":
    main()
