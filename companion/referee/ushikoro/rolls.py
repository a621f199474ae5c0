"""How well a herd serves as a roll, and how easily it is explained as something else."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from companion.games.protocol import Move
from companion.referee.events import Herd
from companion.referee.habits import Deed, Habits
from companion.referee.observations import Field
from companion.referee.posterior import standing_weights
from companion.referee.stories import Story
from vision.detections import Cow

_IDLE, _AGAIN, _SPOILT = 0.002, 0.008, 0.5
"""That a throw does not count: it was made in fun, it repeats the last roll, or it was short and is made again.

No filmed table does these, so they cannot be counted. They are set so that of two throws the first is taken, in doubt.
"""
_PLAINLY_THERE = 0.9
_NEARLY_ALL = 0.7
"""Of a roll's cows: so many put back at once are the herd, some of which hide others, and not its strays."""
_EACH_FURTHER_COW = 0.5
"""Of handfuls too large for the rules to move, how much rarer each next size is."""


def as_roll(herd: Herd, story: Story) -> list[tuple[Move, float]]:
    """Each roll that it may be, with its weight."""
    awaiting = story.line.state.awaiting
    if awaiting is None or awaiting.field is None:
        return []
    manner = story.habits.likelihood(*_manner(herd, story.legend.field(awaiting.field), awaiting.seat))
    fits = enumerate(fit(herd, awaiting.cows, story.habits))
    return [({"type": "roll", "standing": up}, manner * weight) for up, weight in fits]


def roll_deeds(herd: Herd, story: Story, standing: int) -> list[Deed]:
    """What there is to learn, if it is the awaited roll."""
    awaiting = story.line.state.awaiting
    assert awaiting is not None and awaiting.field is not None
    return [
        *_manner(herd, story.legend.field(awaiting.field), awaiting.seat),
        Deed("roll.seen", "short" if len(herd.likely) < awaiting.cows else "all"),
        *_poses("roll.pose", standing, awaiting.cows),
    ]


def as_no_roll(herd: Herd, story: Story) -> tuple[float, list[Deed]]:
    """Cows are moved by the rules, tidied and counted all game long, and now and then thrown to no purpose."""
    habits, cows = story.habits, [seen.cow for seen in herd.likely]
    if not cows:
        return 1.0, []
    kind = _placing(herd, story)
    deeds = [Deed("placing.motion", herd.motion), *_area("placing.area", herd)]
    deeds += [Deed("placing.kind", kind)] if herd.left_behind or kind == "set out" else []
    if kind not in ("all back", "rearranged", "set out"):  # Those are of the herd's size, as a roll is.
        deeds.append(Deed("placing.size", str(len(cows)) if len(cows) < 4 else "more"))
    stands = habits.chance("placing.pose", "standing")
    placed = habits.likelihood(*deeds) * math.prod(_pose_fit(cow, stands) for cow in cows)
    placed *= _EACH_FURTHER_COW ** max(0, len(cows) - 3) if deeds[-1].habit == "placing.size" else 1
    idle = _thrown_in_vain(herd, story)
    learnt = [*deeds, *_poses("placing.pose", sum(cow.standing for cow in cows), len(cows))]
    return placed + idle, learnt if placed > idle else []


def fit(herd: Herd, thrown: int, habits: Habits) -> list[float]:
    """How well its cows fit each count of a roll of so many."""
    missed = max(habits.chance("roll.seen", "short"), 1 - herd.clarity)
    stands = habits.chance("roll.pose", "standing")
    # Rounded, so that stories which differ by a count or two share the work.
    rounded = min(max(round(stands * 20) / 20, 0.05), 0.95), float(f"{missed:.1g}")
    return _weights(tuple(seen.cow for seen in herd.cows), thrown, *rounded)


def completions(herd: Herd, later: Sequence[Herd]) -> Iterator[tuple[Herd, frozenset[int]]]:
    """The herd alone, then with each that came to lie beside it, and the ids of those."""
    joined: frozenset[int] = frozenset()
    yield herd, joined
    for part in later:
        is_driven = part.on not in (None, herd.on, herd.origin) and not part.tumbled
        if (part.beside == herd.id or part.beside in joined) and not is_driven:
            herd, joined = replace(herd, cows=(*herd.cows, *part.cows)), joined | {part.id}
            yield herd, joined


def is_complete(herd: Herd, story: Story) -> bool:
    """Whether it has all the cows of the awaited roll, so that one more beside it is no part of it."""
    awaiting = story.line.state.awaiting
    return awaiting is None or sum(seen.cow.presence > _PLAINLY_THERE for seen in herd.cows) >= awaiting.cows


def _manner(herd: Herd, field: Field, seat: int | None) -> list[Deed]:
    left = herd.left_behind.get(field, 0)
    if left:
        source = "one left" if left == 1 and herd.origin in (field, None) else "many left"
    else:
        source = "whole" if herd.origin == field else "elsewhere" if herd.origin else "unseen"
    place = "table" if herd.on is None else "own field" if herd.on == field else "other field"
    history = [Deed("roll.place", place, seat), Deed("roll.source", source)] if herd.left_behind else []
    return [Deed("roll.motion", herd.motion, seat), *history, *_area("roll.area", herd)]


def _placing(herd: Herd, story: Story) -> str:
    rolled = story.rolled.get(herd.lifted_from)
    if herd.on and rolled and herd.origin in (herd.on, "elsewhere"):
        return "all back" if len(herd.likely) >= _NEARLY_ALL * len(rolled.likely) else "back"
    awaiting = story.line.state.awaiting
    if herd.on is None and awaiting and len(herd.likely) == awaiting.cows > 1:
        return "set out"
    if herd.origin in (None, "elsewhere"):
        return "added" if herd.on else "stray"
    if herd.on not in (None, herd.origin):
        return "driven"
    if herd.on:
        return "rearranged" if herd.is_whole else "nudged"
    return "set out" if herd.is_whole and len(herd.likely) > 1 else "bought"


def _thrown_in_vain(herd: Herd, story: Story) -> float:
    line, habits = story.line, story.habits
    awaited = line.state.awaiting.cows if line.state.awaiting else 0
    again = _AGAIN * sum(fit(herd, line.last_roll, habits)) if line.last_roll else 0
    spoilt = _SPOILT * sum(fit(herd, awaited, habits)) if awaited and len(herd.likely) != awaited else 0
    idle = _IDLE * math.prod(_pose_fit(seen.cow, habits.chance("roll.pose", "standing")) for seen in herd.likely)
    place = Deed("roll.place", "own field" if herd.on else "table")
    return habits.likelihood(Deed("roll.motion", herd.motion), place, *_area("roll.area", herd)) * (
        idle + again + spoilt
    )


def _area(habit: str, herd: Herd) -> list[Deed]:
    return [] if herd.marked is None or herd.on else [Deed(habit, "inside" if herd.marked else "outside")]


def _poses(habit: str, standing: int, cows: int) -> list[Deed]:
    return [Deed(habit, "standing", times=standing), Deed(habit, "fallen", times=cows - standing)]


def _pose_fit(cow: Cow, stands: float) -> float:
    return 2 * (cow.chance_standing * stands + (1 - cow.chance_standing) * (1 - stands))


@lru_cache(maxsize=512)
def _weights(cows: tuple[Cow, ...], thrown: int, stands: float, missed: float) -> list[float]:
    return standing_weights(cows, thrown, stands, missed)
