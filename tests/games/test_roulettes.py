from fractions import Fraction

import pytest

from companion.games.battleroulette import BATTLEROULETTE, award
from companion.games.bet_review import review
from companion.games.errors import IllegalMoveError, SetupError
from companion.games.roulette import POCKETS
from companion.games.shuffleroulette import SHUFFLEROULETTE
from tests.games.playouts import after

PASS = {"type": "pass"}


def bet(chip, pocket, **more):
    return {"type": "bet", "chip": chip, "pocket": pocket, **more}


def move(chip, pocket, **more):
    return bet(chip, pocket, **more) | {"type": "move"}


def result(pocket):
    return {"type": "result", "pocket": pocket}


def unmask(*shills):
    return {"type": "unmask", "shills": list(shills)}


SHUFFLE_ROUND = [bet(2, "black", by=0), bet(0, "red", by=1), bet(1, "red", by=2), result("red")]
LAP_1 = [bet(0, "black"), bet(2, "red"), bet(4, "red")]
LAP_2 = [bet(5, "red", shown="red"), bet(3, "red", shown="red"), bet(1, "green", shown="red")]


@pytest.mark.parametrize(
    ("options", "scores"),
    [({}, (3, 2, -1)), ({"miss_penalty": "bettor"}, (2, 2, 0)), ({"bet_order": "table"}, (2, 1, -1))],
)
def test_shuffleroulette_house_rules(options, scores):
    assert after(SHUFFLEROULETTE, SHUFFLE_ROUND, **options).state.scores == scores


@pytest.mark.parametrize("prizes", [(3, 2, 1, 1, 1), (3, 3, 2, 2, 1, 1)])
def test_prizes_grow_from_six_players(prizes):
    moves = [*(bet(chip, "green") for chip in range(len(prizes))), result("green")]
    assert after(SHUFFLEROULETTE, moves, players=len(prizes)).state.scores == prizes


def test_the_larger_team_total_wins_and_equal_totals_are_everyones_win():
    assert after(SHUFFLEROULETTE, [*SHUFFLE_ROUND * 4, unmask(0)]).state.winners == (0,)
    assert after(SHUFFLEROULETTE, [*SHUFFLE_ROUND * 4, unmask(2)]).state.winners == (0, 1)
    misses = [*(bet(chip, "red") for chip in range(4)), result("black")]
    assert after(SHUFFLEROULETTE, [*misses * 4, unmask(3, 1)], players=4).state.winners == (0, 1, 2, 3)


@pytest.mark.parametrize(
    ("options", "totals"),
    [
        ({}, (1, -1, 3, 2, 3, 2)),
        ({"moved_chip": "keeps_rank"}, (3, -1, 3, 1, 2, 2)),
    ],
)
def test_a_moved_chip_joins_the_back_unless_it_keeps_its_rank(options, totals):
    moves = [*LAP_1, *LAP_2, move(0, "red"), PASS, PASS, result("red")]
    assert after(BATTLEROULETTE, moves, **options).state.totals == totals


def test_laps_go_there_and_back_and_the_lead_moves_left():
    moves = [*LAP_1, *LAP_2, PASS, PASS, PASS, result("black")]
    seats = [after(BATTLEROULETTE, moves[:count]).state.awaiting.seat for count in range(len(moves) + 1)]
    assert seats == [0, 1, 2, 2, 1, 0, 0, 1, 2, None, 1]


def test_odds_follow_the_public_cards():
    state = after(BATTLEROULETTE, [*LAP_1, *LAP_2]).state
    assert [state.odds(pocket) for pocket in POCKETS] == [Fraction(1, 7), Fraction(4, 7), Fraction(2, 7)]
    assert state.worth(state.layout.find(0)) == Fraction(4 * 3 - 3, 7)
    face_up = after(BATTLEROULETTE, [{"type": "face_up", "card": "green"}], players=4).state
    assert face_up.odds("green") == Fraction(1, 9)


@pytest.mark.parametrize(
    ("totals", "dense", "points"),
    [
        ([5, 4, 3, 2, 1, 0], False, [3, 1, 0, 0, -1, -3]),
        ([5, 5, 3, 2, 0, 0], False, [3, 3, 0, 0, -3, -3]),
        ([5, 5, 3, 2, 0, 0], True, [3, 3, 1, -1, -3, -3]),
        ([5, 1, 1, 1, 1, 1], False, [3, -2, -2, -2, -2, -2]),
        ([1, 1, 1, 1, 1, 1], True, [0, 0, 0, 0, 0, 0]),
    ],
)
def test_awards_with_ties(totals, dense, points):
    awards = award(totals, dense)
    assert [sum(prize.points for prize in awards if prize.animal == animal) for animal in range(6)] == points


@pytest.mark.parametrize(
    ("game", "moves", "code"),
    [
        (SHUFFLEROULETTE, [bet(0, "red"), bet(0, "black")], "chip_already_bet"),
        (SHUFFLEROULETTE, [bet(0, "red", by=1), bet(1, "red", by=1)], "second_bet"),
        (SHUFFLEROULETTE, [bet(3, "red")], "no_such_chip"),
        (SHUFFLEROULETTE, [bet(0, "red"), result("red")], "out_of_order"),
        (SHUFFLEROULETTE, [*SHUFFLE_ROUND, unmask(0)], "out_of_order"),
        (SHUFFLEROULETTE, [*SHUFFLE_ROUND * 4, unmask()], "empty_team"),
        (SHUFFLEROULETTE, [*SHUFFLE_ROUND * 4, unmask(0, 1, 2)], "empty_team"),
        (SHUFFLEROULETTE, [*SHUFFLE_ROUND * 4, unmask(0, 0)], "shill_twice"),
        (BATTLEROULETTE, [bet(2, "red")], "out_of_turn"),
        (BATTLEROULETTE, [*LAP_1, bet(4, "black")], "chip_already_bet"),
        (BATTLEROULETTE, [bet(0, "red", shown="red")], "shown_too_early"),
        (BATTLEROULETTE, [PASS], "out_of_order"),
        (BATTLEROULETTE, [{"type": "face_up", "card": "red"}], "no_face_up"),
        (BATTLEROULETTE, [*LAP_1, *LAP_2, move(0, "black")], "same_pocket"),
        (BATTLEROULETTE, [*LAP_1, *LAP_2, move(0, "red", shown="red"), move(2, "green", shown="red")], "no_such_card"),
        (BATTLEROULETTE, [*LAP_1, *LAP_2, move(0, "red", shown="red"), PASS, PASS, result("red")], "no_such_card"),
    ],
)
def test_illegal_moves_are_refused_and_change_nothing(game, moves, code):
    state = after(game, moves[:-1]).state
    with pytest.raises(IllegalMoveError) as refusal:
        state.apply(moves[-1])
    assert refusal.value.code == code
    assert state == after(game, moves[:-1]).state


def test_the_bettor_must_be_named_when_the_bettor_pays():
    with pytest.raises(IllegalMoveError, match='"by"'):
        after(SHUFFLEROULETTE, [bet(0, "red")], miss_penalty="bettor")


def test_the_face_up_card_comes_once_and_before_the_bets():
    face_up = {"type": "face_up", "card": "red"}
    for moves in ([face_up, face_up], [bet(0, "red"), face_up]):
        with pytest.raises(IllegalMoveError, match="before the first bet"):
            after(BATTLEROULETTE, moves, players=4)


@pytest.mark.parametrize(
    ("game", "players"), [(SHUFFLEROULETTE, 2), (SHUFFLEROULETTE, 9), (BATTLEROULETTE, 2), (BATTLEROULETTE, 5)]
)
def test_unsupported_player_counts_are_refused(game, players):
    with pytest.raises(SetupError, match=f"players, not {players}"):
        game.start(players)


def test_the_review_judges_each_bet_by_the_odds_of_its_moment():
    round_1 = [*LAP_1, *LAP_2, PASS, move(2, "black"), PASS, result("black")]
    steps = [after(BATTLEROULETTE, round_1[:count]) for count in range(len(round_1) + 1)]
    first, moved_away, *_, against_the_odds, _, moved = review(step.state for step in steps)
    assert (first.odds, first.worth, first.was_best, first.points) == (Fraction(2, 5), Fraction(3, 5), True, 3)
    assert moved_away.points is None
    assert (against_the_odds.odds, against_the_odds.worth) == (Fraction(1, 4), Fraction(-1, 4))
    assert (against_the_odds.best, against_the_odds.best_worth, against_the_odds.points) == ("black", 1, -1)
    assert (moved.lap, moved.worth, moved.was_best, moved.points) == (3, Fraction(9, 7), True, 3)
