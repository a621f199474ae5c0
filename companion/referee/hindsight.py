"""Settles an unsure roll by what the players rolled afterwards, where they have played on without answering.

A stone more or less can decide an exchange, and so how many cows a later roll has.
"""

from companion.games.protocol import Move
from companion.games.ushikoro import UshikoroState
from companion.referee.referee import Referee
from companion.referee.verdicts import Play, RollQuestion


def borne_out(referee: Referee, state: UshikoroState, question: RollQuestion, now: float) -> Play | None:
    """The camera's own reading, if a later roll fits it and fits no other reading of the unsure cows."""
    if question.reason != "unsure" or referee.rolls.draft:
        return None
    attempt = referee.attempt(state)
    if attempt is None or not attempt.throw.ended:
        return None
    fewest = sum(cow.standing and cow.sure for cow in attempt.look.cows)
    most = fewest + sum(not cow.sure for cow in attempt.look.cows)
    fitting, _ = _what_follows(referee, state, question.standing, now)
    rivals = (standing for standing in range(fewest, most + 1) if standing != question.standing)
    if all(_what_follows(referee, state, standing, now)[1] in fitting for standing in rivals):
        return Play({"type": "roll", "standing": question.standing}, question.photo)
    return None


def _what_follows(referee: Referee, state: UshikoroState, standing: int, now: float) -> tuple[set[float], float | None]:
    """Plays on through what was seen since. Gives the starts of the throws that fit, and of one with a wrong total."""
    fitting: set[float] = set()
    move: Move = {"type": "roll", "standing": standing}
    while True:
        referee, state = referee.moved(state, move, now, by_camera=False), state.apply(move).state
        if attempt := referee.attempt(state):
            if not attempt.throw.ended:
                return fitting, None  # A cow that bounced out may yet be rolled in.
            if attempt.doubt == "count":
                return fitting, attempt.throw.start
            if attempt.doubt in (None, "unsure"):
                fitting.add(attempt.throw.start)
        if (play := referee.rule(state, now).play) is None:
            return fitting, None
        move = play.move
