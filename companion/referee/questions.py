"""What to ask the players while the awaited move has not been entered."""

from collections.abc import Sequence

from companion.games.ushikoro import UshikoroState
from companion.referee.observations import Herd, Observation, Return, Showing
from companion.referee.posterior import standing_weights
from companion.referee.ushikoro.reveals import Seated
from companion.referee.ushikoro.rolls import completions
from companion.referee.verdicts import CardQuestion, Notice, RollQuestion

SHORT_FOR, _SET_DOWN_FOR, _CARDS_FOR, _SORTING_FOR = 1.2, 4.5, 4.0, 8.0
"""Seconds before asking: the rest of a throw may be uncovered, and cards are often turned one by one."""


def proposal(herd: Herd, thrown: int) -> RollQuestion:
    weights = standing_weights((seen.cow for seen in herd.cows), thrown)
    reason = "unsure" if len(herd.likely) == thrown else "count"
    return RollQuestion(herd.id, reason, len(herd.likely), thrown, weights.index(max(weights)), herd=herd)  # type: ignore[arg-type]


def about_a_roll(since: Sequence[Observation], state: UshikoroState, last_roll: int, now: float) -> RollQuestion | None:
    """`since` is what was seen after the last move, none of which has been taken for the roll."""
    assert state.awaiting is not None
    thrown, herds = state.awaiting.cows, [one for one in since if isinstance(one, Herd)]
    known = {herd.id for herd in herds}
    for one in reversed(since):
        if isinstance(one, Return) and one.field == state.awaiting.field:
            return RollQuestion(one.id, "missed", 0, thrown, 0)
        if not isinstance(one, Herd) or one.beside in known:
            continue
        *_, (herd, _) = completions(one, herds)
        seen, waited = len(herd.likely), now - herd.time
        if seen == thrown and (herd.tumbled or herd.lying) and waited >= (0 if herd.tumbled else _SET_DOWN_FOR):
            return RollQuestion(herd.id, "doubt", seen, thrown, proposal(herd, thrown).standing, herd=herd)
        if herd.tumbled and not herd.on_field and seen not in (0, last_roll) and waited >= SHORT_FOR:
            return proposal(herd, thrown)
    return None


def about_cards(seated: Seated, state: UshikoroState, thrown_since: bool, now: float) -> CardQuestion | None:
    """For the latest showing, which has not been taken for the reveal."""
    showing: Showing = seated.showing
    legal = [card if card in hand else None for card, hand in zip(seated.guesses, state.hands, strict=True)]
    patience = _CARDS_FOR if seated.turned else _SORTING_FOR
    enough = legal.count(None) <= (len(legal) // 2 if seated.turned else 0)
    if not (enough and (thrown_since or (showing.lying and now - showing.latest >= patience))):
        return None
    sure = (
        card if seated.turned and card == guess else None for card, guess in zip(seated.numbers, legal, strict=True)
    )
    return CardQuestion(showing.id, tuple(sure), tuple(legal), showing=showing)


def gone_ahead(since: Sequence[Observation], last_roll: int, now: float) -> Notice | None:
    """For a throw made while the cards are awaited, unless it only repeats the last roll."""
    for herd in (one for one in reversed(since) if isinstance(one, Herd)):
        thrown = herd.tumbled and not any(seen.on_field for seen in herd.likely)
        if thrown and len(herd.likely) not in (0, 1, last_roll) and now - herd.time >= SHORT_FOR:
            return Notice("ahead", f"ahead-{herd.id}", len(herd.likely), herd=herd)
    return None
