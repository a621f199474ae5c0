"""Battleroulette: two animals each, three laps of betting a round, and awards for the best and worst animals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from companion.games.errors import N_, IllegalMoveError
from companion.games.moves import MoveModel, MoveModels, Whole, game_over, read_move
from companion.games.protocol import Awaiting, Event, Game, Move, Setup, Transition, best_seats
from companion.games.roulette import (
    BET_ORDER,
    LONG_PRIZES,
    MISS,
    POCKETS,
    Bet,
    BetLayout,
    Pocket,
    Round,
    WinningPocket,
    check_chip,
    totals,
)

DECK: Mapping[Pocket, int] = {"red": 4, "black": 4, "green": 2}
AWARDS = {"highest": 3, "second": 1, "second_lowest": -1, "lowest": -3}
LAPS = 3


class _FaceUp(MoveModel):
    card: Pocket


class _Placing(MoveModel):
    """A bet, or the move of a chip."""

    chip: Whole
    pocket: Pocket
    shown: Pocket | None = None


_MOVES: MoveModels = {"face_up": _FaceUp, "bet": _Placing, "pass": MoveModel, "move": _Placing, "result": WinningPocket}
_EXPECTED = {
    "bet": N_("%(seat)s must bet first"),
    "move": N_("%(seat)s must pass or move a chip first"),
    "result": N_("all three laps are over, so the hit card comes next"),
}


@dataclass(frozen=True)
class PublicCard:
    """A hit card everyone has seen. The face-up card has no seat."""

    colour: Pocket
    seat: int | None


@dataclass(frozen=True)
class Award:
    """`shared` is whether another animal has the same total."""

    animal: int
    place: str
    points: int
    shared: bool


@dataclass(frozen=True)
class BattleState:
    """Seat p owns chips 2p and 2p+1. `acted` counts this round's bets, passes and moves."""

    setup: Setup
    layout: BetLayout
    rounds: tuple[Round, ...] = ()
    acted: int = 0
    public: tuple[PublicCard, ...] = ()

    @property
    def turn(self) -> int:
        return min(len(self.rounds) + 1, self.setup.players)

    @property
    def lead(self) -> int:
        return (self.setup.first + self.turn - 1) % self.setup.players

    @property
    def lap(self) -> int:
        """1 to 3, or 4 when only the hit card is left."""
        return self.acted // self.setup.players + 1

    @property
    def lap_order(self) -> tuple[int, ...]:
        seats = self.setup.clockwise_from(self.lead)
        return seats[::-1] if self.lap == 2 else seats

    @property
    def takes_face_up(self) -> bool:
        return self.setup.players == 4 and not (self.acted or self.public or self.finished)

    @property
    def awaiting(self) -> Awaiting | None:
        """On lap 3 the kind is `move`, which a `pass` answers too."""
        if self.finished:
            return None
        if self.lap > LAPS:
            return Awaiting("result", "payout", "payout", choices=tuple(filter(self.unseen, POCKETS)))
        seat = self.lap_order[self.acted % self.setup.players]
        chips = tuple(chip for chip in chips_of(seat) if self.lap == LAPS or not self.layout.find(chip))
        lap = f"lap{self.lap}"
        return Awaiting("move" if self.lap == LAPS else "bet", lap, lap, seat, choices=chips)

    @property
    def finished(self) -> bool:
        return len(self.rounds) == self.setup.players

    @property
    def totals(self) -> tuple[int, ...]:
        """By animal, before any award."""
        return totals(self.rounds, 2 * self.setup.players)

    @property
    def awards(self) -> tuple[Award, ...]:
        return award(self.totals, dense=self.setup.options["bonus_ties"] == "dense") if self.finished else ()

    @property
    def scores(self) -> tuple[int, ...]:
        points = list(self.totals)
        for prize in self.awards:
            points[prize.animal] += prize.points
        return tuple(sum(points[chip] for chip in chips_of(seat)) for seat in range(self.setup.players))

    @property
    def winners(self) -> tuple[int, ...]:
        return best_seats(self.scores) if self.finished else ()

    def unseen(self, colour: Pocket) -> int:
        return DECK[colour] - sum(card.colour == colour for card in self.public)

    def odds(self, pocket: Pocket) -> Fraction:
        """From the public cards alone: every card not yet seen is as likely to be the hit card."""
        return Fraction(self.unseen(pocket), sum(map(self.unseen, POCKETS)))

    def worth(self, bet: Bet) -> Fraction:
        """The points a chip on the table can expect at these odds, if nothing moves."""
        odds = self.odds(bet.pocket)
        return odds * self.layout.prize(self.layout.rank(bet)) + (1 - odds) * MISS

    def layout_after(self, bet: Bet) -> BetLayout:
        if self.lap < LAPS:
            return self.layout.placed(bet)
        return self.layout.moved(bet, keeps_rank=self.setup.options["moved_chip"] == "keeps_rank")

    def details(self) -> Mapping[str, object]:
        return {}

    def apply(self, move: Move) -> Transition["BattleState"]:
        parsed = read_move(move, _MOVES)
        if (awaiting := self.awaiting) is None:
            raise game_over()
        if isinstance(parsed, _FaceUp):
            step = self._face_up(parsed.card)
        elif awaiting.kind != ("move" if parsed.type == "pass" else parsed.type):
            raise IllegalMoveError("out_of_order", _EXPECTED[awaiting.kind], seat=awaiting.seat)
        elif isinstance(parsed, _Placing):
            step = self._place(parsed, awaiting)
        elif isinstance(parsed, WinningPocket):
            step = self._pay(parsed.pocket)
        else:
            passed = Event("pass", self.turn, awaiting.phase, awaiting.rule, awaiting.seat)
            step = Transition(replace(self, acted=self.acted + 1), (passed,))
        return replace(step, move=parsed.stored())

    def _face_up(self, card: Pocket) -> Transition["BattleState"]:
        if self.setup.players != 4:
            raise IllegalMoveError("no_face_up", N_("a card lies face up only with four players"))
        if not self.takes_face_up:
            raise IllegalMoveError("late_face_up", N_("one card lies face up, and it is entered before the first bet"))
        event = Event("face_up", self.turn, "deal", "deal", values={"card": card})
        return Transition(replace(self, public=(PublicCard(card, None),)), (event,))

    def _place(self, move: _Placing, awaiting: Awaiting) -> Transition["BattleState"]:
        check_chip(move.chip, 2 * self.setup.players)
        if move.chip // 2 != awaiting.seat:
            reason = N_("it is %(seat)s's turn, and that chip is another player's")
            raise IllegalMoveError("out_of_turn", reason, seat=awaiting.seat)
        bet, before = Bet(move.chip, move.pocket, awaiting.seat), self.layout.find(move.chip)
        layout = self.layout_after(bet)
        if before == bet:
            raise IllegalMoveError("same_pocket", N_("a moved chip must change pocket"))
        public = self.public
        if move.shown:
            if self.lap == 1:
                raise IllegalMoveError("shown_too_early", N_("no card is shown on lap 1"))
            self._check_unseen(move.shown)
            public += (PublicCard(move.shown, awaiting.seat),)
        values = {"chip": bet.chip, "pocket": bet.pocket, "rank": layout.rank(bet), "shown": move.shown}
        house_rule = "moved_chip" if before else None
        event = Event(move.type, self.turn, awaiting.phase, awaiting.rule, awaiting.seat, values, (), house_rule)
        return Transition(replace(self, layout=layout, acted=self.acted + 1, public=public), (event,))

    def _pay(self, hit: Pocket) -> Transition["BattleState"]:
        self._check_unseen(hit)
        played = self.layout.settle(hit)
        state = BattleState(self.setup, self.layout.cleared(), (*self.rounds, played))
        events = [Event("result", self.turn, "payout", "payout", values={"round": played})]
        if state.finished:
            values = {"scores": state.scores, "winners": state.winners}
            events.append(Event("game_over", self.turn, "end", "awards", values=values, house_rule="bonus_ties"))
        return Transition(state, tuple(events))

    def _check_unseen(self, colour: Pocket) -> None:
        if not self.unseen(colour):
            reason = N_("the deck has only %(count)s %(pocket)s cards, and they have all been shown")
            raise IllegalMoveError("no_such_card", reason, count=DECK[colour], pocket=colour)


def chips_of(seat: int) -> tuple[int, int]:
    return 2 * seat, 2 * seat + 1


def award(animal_totals: Sequence[int], dense: bool) -> tuple[Award, ...]:
    """Tied animals each get the award. They use up the next place too, unless `dense`."""
    rivals = set(animal_totals) if dense else animal_totals
    awards = []
    for animal, total in enumerate(animal_totals):
        above, below = sum(other > total for other in rivals), sum(other < total for other in rivals)
        earned = {"highest": above == 0, "second": above == 1, "second_lowest": below == 1, "lowest": below == 0}
        shared = animal_totals.count(total) > 1
        awards += [Award(animal, place, points, shared) for place, points in AWARDS.items() if earned[place]]
    return tuple(sorted(awards, key=lambda prize: -prize.points))


def _opening(setup: Setup) -> Transition[BattleState]:
    return Transition(BattleState(setup, BetLayout(LONG_PRIZES, setup.options["bet_order"] == "table")), ())


BATTLEROULETTE = Game(
    name="battleroulette",
    title=N_("Battleroulette"),
    player_counts=range(3, 5),
    house_rules={"bet_order": BET_ORDER, "moved_chip": ("last", "keeps_rank"), "bonus_ties": ("competition", "dense")},
    opening=_opening,
)
