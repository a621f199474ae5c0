"""From the stories to a decision: which moves to enter, and which of them are in doubt."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from companion.evidence import Doubt, Reason
from companion.games.protocol import Move
from companion.referee.observations import Herd
from companion.referee.posterior import RISK
from companion.referee.stories import Line, Source, Story, Told
from companion.referee.ushikoro.reveals import Seated

_GRACE, _PATIENCE, _LEAST_PATIENCE = 3.0, 8.0, 0.02
"""A story that waits for a better throw loses weight once the grace is over, by a factor of e in each patience."""
_COUNTING = 5.0
_MOST_OTHERS = 3


@dataclass(frozen=True)
class Call:
    """A move, and what it rests on."""

    move: Move
    source: Source = None
    doubt: Doubt | None = None
    thrown: int = 0
    """For a roll, how many cows the rules say were thrown."""


def ranked_at(stories: Sequence[Story], now: float) -> list[Story]:
    """The likeliest first. At the end of a recording `now` is infinite, and a finished game is likelier than not."""

    def patience(story: Story) -> float:
        if now == math.inf:
            return (
                1.0
                if story.line.state.finished
                else _LEAST_PATIENCE * (_LEAST_PATIENCE if story.passed_over < now else 1)
            )
        return max(_LEAST_PATIENCE, math.exp(-max(0.0, now - story.passed_over - _GRACE) / _PATIENCE))

    return sorted((story.weighted(patience(story)) for story in stories), key=lambda story: -story.weight)


def calls_of(stories: Sequence[Story]) -> list[Call]:
    """The likeliest story's moves. Each is weighed against the stories that agree with it up to there."""
    best = stories[0]
    rivals = [(story, story.line.steps) for story in stories]
    calls = []
    for position, (step, told) in enumerate(zip(best.line.steps, best.told, strict=True)):
        agreeing = [(story, steps) for story, steps in rivals if steps[position : position + 1] == (step,)]
        differing = [(story, steps) for story, steps in rivals if steps[position : position + 1] != (step,)]
        risk = sum(story.weight for story, _ in differing) / sum(story.weight for story, _ in rivals)
        reason = _risky_because(step, told, differing[0][0]) if risk > RISK else _suspect_because(step, told)
        doubt = Doubt(reason, _others(position, differing)) if reason else None
        calls.append(Call(step.move, told.source, doubt, step.last_roll))
        rivals = agreeing
    return calls


def ready(calls: Sequence[Call], entered: int, now: float, acts_alone: bool) -> int:
    """How many of the calls to enter now. The first `entered` are on the table already."""
    count = len(calls)
    for position in range(entered, len(calls)):
        call = calls[position]
        unseen_cards = call.source is None and call.move["type"] == "reveal"
        next_turn_began = any(isinstance(later.source, Seated) for later in calls[position + 1 :])
        if not acts_alone or (unseen_cards and not next_turn_began and now < math.inf):
            count = position
            break
    if count == len(calls) > entered and now < math.inf and (_may_grow(calls[-1]) or _may_be_counted(calls, now)):
        count -= 1
    # A guess is entered only to make way for something that was seen.
    while count > entered and calls[count - 1].source is None:
        count -= 1
    return count


def _may_grow(call: Call) -> bool:
    """A missing cow may yet be thrown in, and a missing card turned over."""
    source = call.source
    if isinstance(source, Herd):
        return source.lying and len(source.likely) < call.thrown and call.doubt is not None
    return source is not None and source.showing.lying and not source.complete


def _may_be_counted(calls: Sequence[Call], now: float) -> bool:
    """At a table where throws are seen to tumble, a herd that did not is given time to be thrown properly."""
    *earlier, herd = (call.source for call in calls)
    tumbles_show = any(isinstance(source, Herd) and source.tumbled for source in earlier)
    return isinstance(herd, Herd) and not herd.tumbled and tumbles_show and now - herd.time < _COUNTING


def _others(position: int, differing: Sequence[tuple[Story, tuple[Line, ...]]]) -> tuple[Move, ...]:
    weights: dict[Line, float] = defaultdict(float)
    for story, steps in differing:
        if position < len(steps):
            weights[steps[position]] += story.weight
    likeliest = sorted(weights, key=lambda step: -weights[step])[:_MOST_OTHERS]
    return tuple(step.move for step in likeliest if weights[step] > RISK * weights[likeliest[0]])


def _risky_because(step: Line, told: Told, rival: Story) -> Reason:
    source = told.source
    if not isinstance(source, Herd):
        return _suspect_because(step, told) or ("cards" if source else "choice")
    other = rival.told[step.length - 1].source if rival.line.length >= step.length else None
    if isinstance(other, Herd) and other.id != source.id and other.tumbled and other.time > source.time:
        return "again"
    if suspicion := _suspect_because(step, told):
        return suspicion
    if len(source.likely) != step.last_roll:
        return "count"
    if not (isinstance(other, Herd) and other.id == source.id):
        return "whose" if source.tumbled else "set_down"
    return "toppled" if any(seen.toppled for seen in source.cows) else "pose"


def _suspect_because(step: Line, told: Told) -> Reason | None:
    """What keeps a move in doubt however well it fits."""
    source = told.source
    if source is None:
        return "unseen" if step.move["type"] in ("roll", "reveal") else None
    if isinstance(source, Herd):
        on_field = any(seen.on_field for seen in source.likely) and len(source.likely) <= step.last_roll
        return "on_field" if on_field else None
    assert step.before is not None and told.checks is not None
    turn = step.before.state.turn
    if told.checks.die_is_ahead(turn):
        return "cards"
    return None if source.turned or source.showing.tally.die == turn else "not_turned"
