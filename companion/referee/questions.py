"""What to say while the players go on and the awaited move has not been entered."""

from collections.abc import Sequence

from companion.referee.events import Happening, Herd, Showing, Tally
from companion.referee.posterior import standing_weights
from companion.referee.stories import Line
from companion.referee.ushikoro.rolls import completions
from companion.referee.verdicts import CardQuestion, Notice, RollQuestion

SHORT_FOR, _SET_DOWN_FOR, _CARDS_FOR, _SORTING_FOR = 1.2, 4.5, 4.0, 8.0
"""Seconds before asking: the rest of a throw may be uncovered, and cards are often turned one by one."""


def proposal(herd: Herd, thrown: int) -> RollQuestion:
    weights = standing_weights((seen.cow for seen in herd.cows), thrown)
    reason = "unsure" if len(herd.likely) == thrown else "count"
    return RollQuestion(herd.id, reason, len(herd.likely), thrown, weights.index(max(weights)), herd=herd)  # type: ignore[arg-type]


def about_a_roll(since: Sequence[Happening], line: Line, cards: Showing | None, now: float) -> RollQuestion | None:
    """`since` is what was seen after the last move, none of which has been taken for the roll."""
    awaiting = line.state.awaiting
    assert awaiting is not None
    thrown, herds = awaiting.cows, [one for one in since if isinstance(one, Herd)]
    known = {herd.id for herd in herds}
    for one in reversed([one for one in herds if one.beside not in known]):
        *_, (herd, _) = completions(one, herds)
        seen, waited = len(herd.likely), now - herd.time
        set_down = herd.lying and waited >= _SET_DOWN_FOR and (herd.on is None or herd.origin == awaiting.field)
        if seen == thrown and (herd.tumbled or set_down):
            return RollQuestion(herd.id, "doubt", seen, thrown, proposal(herd, thrown).standing, herd=herd)
        if herd.tumbled and seen not in (0, line.last_roll) and waited >= SHORT_FOR:
            return proposal(herd, thrown)
    if cards and now - cards.cleared >= SHORT_FOR:
        return RollQuestion(cards.id, "missed", 0, thrown, 0)
    return None


def about_cards(showing: Showing, line: Line, thrown_since: bool, now: float) -> CardQuestion | None:
    """For the latest showing, which has not been taken for the reveal."""
    legal = [card if card in hand else None for card, hand in zip(showing.guesses, line.state.hands, strict=True)]
    patience = _CARDS_FOR if showing.cue == "turned" else _SORTING_FOR
    due = thrown_since or (showing.cleared > now and now - showing.latest >= patience)
    if not due or legal.count(None) > len(legal) // 2:
        return None
    sure = (card if card == guess else None for card, guess in zip(showing.numbers, legal, strict=True))
    return CardQuestion(showing.id, tuple(sure), tuple(legal), showing=showing)


def spent_cards(showing: Showing, line: Line, thrown_since: bool, now: float) -> list[Notice]:
    """For the latest showing, if it is whole and is being played: cards that are only sorted are often spent ones."""
    is_due = thrown_since or now - showing.latest >= (SHORT_FOR if showing.cue == "turned" else _SORTING_FOR)
    if not showing.complete or showing.cleared <= now or not is_due:
        return []
    shown = enumerate(zip(showing.numbers, line.state.hands, strict=True))
    return [
        Notice("spent", f"spent-{showing.id}-{seat}", card, seat=seat)
        for seat, (card, hand) in shown
        if card and card not in hand
    ]


def gone_ahead(since: Sequence[Happening], line: Line, table: Tally, now: float) -> list[Notice]:
    """For a throw made while the cards are awaited, unless it only repeats the last roll; or a die turned further."""
    for herd in (one for one in reversed(since) if isinstance(one, Herd)):
        if herd.tumbled and len(herd.likely) not in (0, 1, line.last_roll) and now - herd.time >= SHORT_FOR:
            return [Notice("ahead", f"ahead-{herd.id}", len(herd.likely), herd=herd)]
    if table.die is not None and table.die > line.state.turn > 1:
        return [Notice("die", f"ahead-die-{table.die}", table.die, line.state.turn, seat=line.state.holder)]
    return []
