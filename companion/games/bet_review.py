"""Battleroulette's bets, judged after the game against the odds that everyone could see."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise

from companion.games.battleroulette import BattleState
from companion.games.roulette import POCKETS, Bet, Pocket


@dataclass(frozen=True)
class ReviewedBet:
    """`worth` is the points the chip could expect where it went, and `best_worth` on the `best` pocket for it.

    `points` is what the chip scored, or None if it was moved away later.
    """

    round: int
    lap: int
    bet: Bet
    odds: Fraction
    worth: Fraction
    best: Pocket
    best_worth: Fraction
    points: int | None

    @property
    def was_best(self) -> bool:
        return self.worth == self.best_worth


def review(states: Iterable[BattleState]) -> tuple[ReviewedBet, ...]:
    """`states` are those of a finished game, in order. The card shown with a bet counts as public for that bet."""
    states = list(states)
    reviewed = []
    for before, after in pairwise(states):
        for bet in set(after.layout.bets) - set(before.layout.bets):
            worth = {pocket: _worth(before, after, replace(bet, pocket=pocket)) for pocket in (bet.pocket, *POCKETS)}
            best = max(worth, key=worth.__getitem__)
            payouts = states[-1].rounds[before.turn - 1].payouts
            points = next((payout.points for payout in payouts if payout.bet == bet), None)
            odds = after.odds(bet.pocket)
            reviewed.append(
                ReviewedBet(before.turn, before.lap, bet, odds, worth[bet.pocket], best, worth[best], points)
            )
    return tuple(reviewed)


def _worth(before: BattleState, after: BattleState, bet: Bet) -> Fraction:
    stays = bet in before.layout.bets
    return replace(after, layout=before.layout if stays else before.layout_after(bet)).worth(bet)
