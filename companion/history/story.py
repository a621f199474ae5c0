"""What is worth telling of a finished game of Ushikoro, from its events."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from companion.history.figures import scores_by_turn
from companion.match import PlayedRoll, Snapshot

_MOST_LINES = 4


@dataclass(frozen=True)
class ScoreLine:
    """`count` is points behind or ahead, cows standing, collisions or thefts. `of` is the cows that were rolled."""

    kind: Literal[
        "comeback", "lead", "from_the_start", "tie", "roll", "no_roll", "collisions", "calm", "gap", "thefts", "margin"
    ]
    seats: tuple[int, ...] = ()
    turn: int = 0
    count: int = 0
    of: int = 0


def story(game: Snapshot) -> list[ScoreLine]:
    """The turning point, the best roll and the collisions, and then the thefts or the margin."""
    roll = best_roll(game)
    best = ScoreLine("roll", (roll.seat,), roll.turn, roll.standing, roll.cows) if roll else ScoreLine("no_roll")
    lines = [_turning_point(game), best, _collisions(game), _thefts(game), _margin(game)]
    return [line for line in lines if line][:_MOST_LINES]


def best_roll(game: Snapshot) -> PlayedRoll | None:
    """The most cows standing, out of the fewest; of equals, the first with a photo."""
    rolls = (roll for roll in game.rolls if roll.standing)
    return max(rolls, key=lambda roll: (roll.standing, -roll.cows, roll.step.photo is not None), default=None)


def _turning_point(game: Snapshot) -> ScoreLine:
    winners, scores = game.state.winners, scores_by_turn(game)
    if len(winners) > 1:
        return ScoreLine("tie", winners, count=max(game.state.scores))
    [winner] = winners
    leads = [row[winner] - max(row[:winner] + row[winner + 1 :]) for row in scores]
    turn = 1 + max(turn for turn, lead in enumerate(leads) if lead <= 0)
    if min(leads) < 0:
        return ScoreLine("comeback", winners, turn, -min(leads))
    return ScoreLine("lead" if turn > 1 else "from_the_start", winners, turn)


def _collisions(game: Snapshot) -> ScoreLine:
    events = (event for step in game.steps if not step.unseen for event in step.events if event.kind == "collision")
    most = _most("collisions", Counter(seat for event in events for seat in event.values["seats"]))
    return most or ScoreLine("gap" if any(step.unseen for step in game.steps) else "calm")


def _thefts(game: Snapshot) -> ScoreLine | None:
    events = (event for step in game.steps if not step.unseen for event in step.events if event.kind == "theft")
    line = _most("thefts", Counter(event.seat for event in events if event.seat is not None))
    return line if line and line.count > 1 else None


def _margin(game: Snapshot) -> ScoreLine | None:
    best, second, *_ = sorted(scores := game.state.scores, reverse=True)
    runners_up = tuple(seat for seat, score in enumerate(scores) if score == second)
    return ScoreLine("margin", runners_up, count=best - second) if best > second else None


def _most(kind: Literal["collisions", "thefts"], counts: Counter[int]) -> ScoreLine | None:
    most = max(counts.values(), default=0)
    return ScoreLine(kind, tuple(sorted(seat for seat in counts if counts[seat] == most)), count=most) if most else None
