"""What Shuffleroulette and Battleroulette share: chips queueing on pockets, and what each place pays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from companion.games.errors import N_, IllegalMoveError
from companion.games.moves import MoveModel
from companion.games.protocol import Option

Pocket: TypeAlias = Literal["red", "black", "green"]
POCKETS: tuple[Pocket, ...] = ("red", "black", "green")
BET_ORDER: tuple[Option, ...] = ("pocket", "table")

SHORT_PRIZES = (3, 2, 1)
LONG_PRIZES = (3, 3, 2, 2, 1)
"""By rank; the last prize is also paid to every later rank."""
MISS = -1


class WinningPocket(MoveModel):
    pocket: Pocket


@dataclass(frozen=True)
class Bet:
    chip: int
    pocket: Pocket
    by: int | None = None


@dataclass(frozen=True)
class Payout:
    """What one bet came to. A miss has no rank. `animal` is the chip number of whoever gets the points."""

    bet: Bet
    rank: int | None
    points: int
    animal: int


@dataclass(frozen=True)
class Round:
    """A finished round: a line of the score sheet."""

    hit: Pocket
    payouts: tuple[Payout, ...]

    def points(self, animal: int) -> int:
        return sum(payout.points for payout in self.payouts if payout.animal == animal)


@dataclass(frozen=True)
class BetLayout:
    """The chips on the BET cards, in rank order. With `whole_table`, rank counts the chips on every pocket."""

    prizes: tuple[int, ...]
    whole_table: bool
    bets: tuple[Bet, ...] = ()

    def find(self, chip: int) -> Bet | None:
        return next((bet for bet in self.bets if bet.chip == chip), None)

    def queue(self, pocket: Pocket) -> tuple[Bet, ...]:
        return tuple(bet for bet in self.bets if bet.pocket == pocket)

    def rank(self, bet: Bet) -> int:
        return self._rivals(bet.pocket).index(bet) + 1

    def next_rank(self, pocket: Pocket) -> int:
        return len(self._rivals(pocket)) + 1

    def prize(self, rank: int) -> int:
        return self.prizes[min(rank, len(self.prizes)) - 1]

    def placed(self, bet: Bet) -> "BetLayout":
        if self.find(bet.chip):
            raise IllegalMoveError("chip_already_bet", N_("that chip has already been bet this round"))
        return self._with((*self.bets, bet))

    def moved(self, bet: Bet, keeps_rank: bool) -> "BetLayout":
        if keeps_rank:
            return self._with([bet if old.chip == bet.chip else old for old in self.bets])
        return self._with([*(old for old in self.bets if old.chip != bet.chip), bet])

    def cleared(self) -> "BetLayout":
        return self._with(())

    def settle(self, hit: Pocket, bettor_pays: bool = False) -> Round:
        """Hits first, in rank order, then the misses."""
        hits = [Payout(bet, self.rank(bet), self.prize(self.rank(bet)), bet.chip) for bet in self.queue(hit)]
        misses = [
            Payout(bet, None, MISS, bet.by if bettor_pays and bet.by is not None else bet.chip)
            for bet in self.bets
            if bet.pocket != hit
        ]
        return Round(hit, (*hits, *misses))

    def _rivals(self, pocket: Pocket) -> tuple[Bet, ...]:
        return self.bets if self.whole_table else self.queue(pocket)

    def _with(self, bets: Sequence[Bet]) -> "BetLayout":
        return BetLayout(self.prizes, self.whole_table, tuple(bets))


def totals(rounds: Sequence[Round], animals: int) -> tuple[int, ...]:
    return tuple(sum(played.points(animal) for played in rounds) for animal in range(animals))


def check_chip(chip: int, chips: int) -> None:
    if chip not in range(chips):
        reason = N_("there is no chip %(number)s: chips run from 0 to %(last)s")
        raise IllegalMoveError("no_such_chip", reason, number=chip, last=chips - 1)
