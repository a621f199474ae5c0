"""Shuffleroulette: four rounds of betting with one another's chips, then the hidden teams are shown."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from companion.games.errors import N_, IllegalMoveError
from companion.games.moves import MoveModel, MoveModels, Whole, check_seat, game_over, read_move
from companion.games.protocol import Awaiting, Event, Game, Move, Setup, Transition
from companion.games.roulette import (
    BET_ORDER,
    LONG_PRIZES,
    POCKETS,
    SHORT_PRIZES,
    Bet,
    BetLayout,
    Pocket,
    Round,
    WinningPocket,
    check_chip,
    totals,
)

ROUNDS = 4


class _Bet(MoveModel):
    chip: Whole
    pocket: Pocket
    by: Whole | None = None


class _Unmask(MoveModel):
    shills: tuple[Whole, ...]


_MOVES: MoveModels = {"bet": _Bet, "result": WinningPocket, "unmask": _Unmask}
_EXPECTED = {
    "bet": N_("every chip must be bet first"),
    "result": N_("every chip has been bet, so the hit card comes next"),
    "unmask": N_("all four rounds are over, so the factions are shown next"),
}


@dataclass(frozen=True)
class ShuffleState:
    """A chip's number is its owner's seat. `shills` is empty until the unmasking."""

    setup: Setup
    layout: BetLayout
    rounds: tuple[Round, ...] = ()
    shills: tuple[int, ...] = ()

    @property
    def turn(self) -> int:
        return min(len(self.rounds) + 1, ROUNDS)

    @property
    def bettor_pays(self) -> bool:
        return self.setup.options["miss_penalty"] == "bettor"

    @property
    def awaiting(self) -> Awaiting | None:
        seats = tuple(range(self.setup.players))
        if self.finished:
            return None
        if len(self.rounds) == ROUNDS:
            return Awaiting("unmask", "unmask", "teams", choices=seats)
        if chips := tuple(chip for chip in seats if not self.layout.find(chip)):
            return Awaiting("bet", "bet", "bet", choices=chips)
        return Awaiting("result", "payout", "payout", choices=POCKETS)

    @property
    def free_bettors(self) -> tuple[int, ...]:
        """The seats not known to have placed a chip this round."""
        taken = {bet.by for bet in self.layout.bets}
        return tuple(seat for seat in range(self.setup.players) if seat not in taken)

    @property
    def finished(self) -> bool:
        return bool(self.shills)

    @property
    def scores(self) -> tuple[int, ...]:
        return totals(self.rounds, self.setup.players)

    @property
    def guests(self) -> tuple[int, ...]:
        return tuple(seat for seat in range(self.setup.players) if seat not in self.shills)

    def team_total(self, seats: tuple[int, ...]) -> int:
        return sum(self.scores[seat] for seat in seats)

    @property
    def winners(self) -> tuple[int, ...]:
        if not self.finished:
            return ()
        lead = self.team_total(self.guests) - self.team_total(self.shills)
        if lead == 0:
            return tuple(range(self.setup.players))
        return self.guests if lead > 0 else self.shills

    def details(self) -> Mapping[str, object]:
        return {}

    def apply(self, move: Move) -> Transition["ShuffleState"]:
        parsed = read_move(move, _MOVES)
        if (awaiting := self.awaiting) is None:
            raise game_over()
        if parsed.type != awaiting.kind:
            raise IllegalMoveError("out_of_order", _EXPECTED[awaiting.kind])
        if isinstance(parsed, _Bet):
            step = self._bet(Bet(parsed.chip, parsed.pocket, parsed.by))
        elif isinstance(parsed, _Unmask):
            step = self._unmask(parsed.shills)
        else:
            assert isinstance(parsed, WinningPocket)
            step = self._pay(parsed.pocket)
        return replace(step, move=parsed.stored())

    def _bet(self, bet: Bet) -> Transition["ShuffleState"]:
        check_chip(bet.chip, self.setup.players)
        layout = self.layout.placed(bet)
        if bet.by is not None:
            check_seat(self.setup, bet.by)
            if bet.by not in self.free_bettors:
                raise IllegalMoveError("second_bet", N_("%(seat)s has already placed a chip this round"), seat=bet.by)
        elif self.bettor_pays:
            raise IllegalMoveError("bettor_needed", N_('the bettor pays for a miss, so a bet must say who it is "by"'))
        values = {"chip": bet.chip, "pocket": bet.pocket, "rank": layout.rank(bet)}
        return Transition(replace(self, layout=layout), (Event("bet", self.turn, "bet", "bet", bet.by, values),))

    def _pay(self, hit: Pocket) -> Transition["ShuffleState"]:
        played = self.layout.settle(hit, self.bettor_pays)
        state = replace(self, layout=self.layout.cleared(), rounds=(*self.rounds, played))
        return Transition(state, (Event("result", self.turn, "payout", "payout", values={"round": played}),))

    def _unmask(self, shills: tuple[int, ...]) -> Transition["ShuffleState"]:
        for seat in shills:
            check_seat(self.setup, seat)
            if shills.count(seat) > 1:
                raise IllegalMoveError("shill_twice", N_("%(seat)s is named twice"), seat=seat)
        if len(shills) in (0, self.setup.players):
            raise IllegalMoveError("empty_team", N_("there must be at least one Guest and one Shill"))
        state = replace(self, shills=tuple(sorted(shills)))
        values = {"scores": state.scores, "winners": state.winners}
        return Transition(state, (Event("game_over", self.turn, "end", "teams", values=values),))


def _opening(setup: Setup) -> Transition[ShuffleState]:
    prizes = SHORT_PRIZES if setup.players <= 5 else LONG_PRIZES
    return Transition(ShuffleState(setup, BetLayout(prizes, setup.options["bet_order"] == "table")), ())


SHUFFLEROULETTE = Game(
    name="shuffleroulette",
    title=N_("Shuffleroulette"),
    player_counts=range(3, 9),
    house_rules={"miss_penalty": ("owner", "bettor"), "bet_order": BET_ORDER},
    opening=_opening,
)
