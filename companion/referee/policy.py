"""From the stories to a decision: which moves to enter, and which of them are in doubt."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from companion.evidence import Doubt, Reason
from companion.games.protocol import Move
from companion.referee.events import Happening, Herd, Showing
from companion.referee.habits import PRIORS
from companion.referee.posterior import RISK, standing_weights
from companion.referee.stories import Dropped, Line, Story
from vision.detections import POOR

_GRACE, _PATIENCE, _LEAST_PATIENCE = 3.0, 8.0, 0.02
"""A story that waits for a better throw loses weight once the grace is over, by a factor of e in each patience."""
_COUNTING, _SORTING = 4.0, 5.0
"""Seconds for which cows that may only be being counted, and cards that may only be being sorted, are left alone."""
_CLEARED_UNROLLED = 0.02
"""That cards which were put down face up, and taken away again with nothing rolled, were a reveal all the same."""
_A_STONE_TOO_FEW = PRIORS["pile.in step"].shares["short"]
"""However often a pile is looked at, it cannot tell a cow that fell from a stone that was not taken."""
_MOST_OTHERS = 3
_A_GUESS = 0.35
"""The risk above which untaught cards are not announced until play goes on: the players would act on the guess."""


@dataclass(frozen=True)
class Call:
    """A move, and what it rests on."""

    move: Move
    source: Happening | None = None
    doubt: Doubt | None = None
    thrown: int = 0
    """For a roll, how many cows the rules say were thrown."""
    is_a_guess: bool = False
    """For a reveal, that its pictures are as likely to be other roles, or to lie before other seats."""


def ranked_at(stories: Sequence[Story], now: float) -> list[Story]:
    """The likeliest first. At the end of a recording `now` is infinite, and a finished game is likelier than not."""

    def patience(story: Story) -> float:
        if now == math.inf:
            waiting = _LEAST_PATIENCE if story.passed_over < now else 1
            return 1.0 if story.line.state.finished else _LEAST_PATIENCE * waiting
        cards = story.sources[-1] if story.line.state.cards else None
        if isinstance(cards, Showing) and cards.cue != "turned" and cards.cleared < now:
            return _CLEARED_UNROLLED
        return max(_LEAST_PATIENCE, math.exp(-max(0.0, now - story.passed_over - _GRACE) / _PATIENCE))

    return sorted((story.weighted(patience(story)) for story in stories), key=lambda story: -story.weight)


def calls_of(stories: Sequence[Story], dropped: Sequence[Dropped]) -> list[Call]:
    """The likeliest story's moves. Each is weighed against the stories that agree with it up to there."""
    best = stories[0]
    rivals = [(story, story.line.steps) for story in stories]
    calls = []
    for position, (step, source) in enumerate(zip(best.line.steps, best.sources, strict=True)):
        differing = [rival for rival in rivals if len(rival[1]) <= position or rival[1][position] is not step]
        risk = (
            sum(story.weight for story, _ in differing) / sum(story.weight for story, _ in rivals) if differing else 0
        )
        risk += sum(one.share for one in dropped if one.differs(position, step.move, source))
        rival = differing[0][0] if differing else best
        reason = (
            _risky_because(step, source, rival)
            if risk > RISK
            else _suspect_because(step, best.legend.showing(source) if isinstance(source, Showing) else source)
        )
        doubt = Doubt(reason, _others(position, differing)) if reason else None
        is_a_guess = isinstance(source, Showing) and best.legend.roles is not None and risk > _A_GUESS
        calls.append(Call(step.move, source, doubt, step.last_roll, is_a_guess))
        if differing:
            rivals = [rival for rival in rivals if len(rival[1]) > position and rival[1][position] is step]
    return calls


def ready(calls: Sequence[Call], entered: int, now: float) -> int:
    """How many of the calls to enter now. The first `entered` are on the table already."""
    count = len(calls)
    for position in range(entered, len(calls)):
        call = calls[position]
        unseen_cards = call.source is None and call.move["type"] == "reveal"
        next_turn_began = any(isinstance(later.source, Showing) for later in calls[position + 1 :])
        if unseen_cards and not next_turn_began and now < math.inf:
            count = position
            break
    if count == len(calls) > entered and now < math.inf and _is_worth_waiting_for(calls[-1], now):
        count -= 1
    # A guess is entered only to make way for something that was seen, or to end the game.
    while count > entered and calls[count - 1].source is None and now < math.inf:
        count -= 1
    return count


def _is_worth_waiting_for(call: Call, now: float) -> bool:
    """A missing cow may yet be thrown in, a missing card turned over, and what was only set down be taken up again."""
    source = call.source
    if isinstance(source, Herd):
        short = source.lying and len(source.likely) < call.thrown
        set_down = call.doubt is not None and call.doubt.reason in ("set_down", "on_field")
        return (short and call.doubt is not None) or (set_down and now - source.time < _COUNTING)
    if source is None:
        return False
    unturned = call.doubt is not None and call.doubt.reason == "not_turned"
    sorted_away = unturned and (now - source.latest < _SORTING or source.cleared < now)
    return call.is_a_guess or sorted_away or (source.cleared > now and not source.complete)


def _others(position: int, differing: Sequence[tuple[Story, tuple[Line, ...]]]) -> tuple[Move, ...]:
    weights: dict[Line, float] = defaultdict(float)
    for story, steps in differing:
        if position < len(steps):
            weights[steps[position]] += story.weight
    likeliest = sorted(weights, key=lambda step: -weights[step])[:_MOST_OTHERS]
    return tuple(step.move for step in likeliest if weights[step] > RISK * weights[likeliest[0]])


def _risky_because(step: Line, source: Happening | None, rival: Story) -> Reason:
    other = rival.sources[step.length - 1] if rival.line.length >= step.length else None
    same = source is not None and other is not None and other.id == source.id
    if source is None:
        return _suspect_because(step, source) or "choice"
    if isinstance(source, Showing):
        return "cards" if same or source.cue == "turned" else "not_turned"
    if isinstance(other, Herd) and not same and other.tumbled and source.tumbled and other.time > source.time:
        return "again"
    if len(source.likely) != step.last_roll:
        return "count"
    if not same:
        return "whose" if source.tumbled else "on_field" if source.on else "set_down"
    return "toppled" if any(seen.toppled for seen in source.cows) else "pose"


def _suspect_because(step: Line, source: Happening | None) -> Reason | None:
    """What keeps a move in doubt however well it fits: the table may choose among readings, but not overrule one."""
    if source is None:
        return "unseen" if step.move["type"] in ("roll", "reveal") else None
    if isinstance(source, Showing):
        overruled = any(seen not in (None, card) for seen, card in zip(source.numbers, step.move["cards"], strict=True))
        return "cards" if overruled else None
    weights = standing_weights((seen.cow for seen in source.cows), step.last_roll)
    own, one_more = [*weights, 0][step.move["standing"] :][:2]
    # Of a roll in a poor picture, the table says only how many stones were earned in the whole stretch.
    least = (RISK if source.clarity >= POOR else 1 - RISK) * sum(weights)
    if own < least or _A_STONE_TOO_FEW * one_more > RISK * own:
        return "pose" if len(source.likely) == step.last_roll else "count"
    return None
