"""Whole tables, from made-up observations: any habits, slips of the hand, and stretches that nobody saw."""

import math
import random

import pytest

from companion.referee.habits import Habits
from companion.referee.observations import Layout
from tests.camera.made_up import outline
from tests.camera.whole_table import HABITS, WholeTable, random_game

pytestmark = pytest.mark.slow

TWO_TURNS = ([1, 3, 4], 1, 2, 1, [4, 2, 2], 1)


@pytest.mark.parametrize(
    ("players", "ways"),
    [(2, ()), (3, ("slapping", "dropping")), (4, ("homing", "spread")), (3, ("leaving", "supply")), (2, HABITS)],
)
def test_a_whole_game_is_followed_whatever_the_habits(players, ways):
    at = WholeTable(players, ways)
    for move, _ in random_game(players, random.Random(len(ways))):
        at.act(move)
    at.wait(math.inf)
    assert (at.moves, at.doubts, at.heard) == (at.played, {}, [])


def test_a_herd_dropped_on_its_own_card_is_entered_without_waiting_once_that_is_the_habit():
    first = WholeTable(ways=("homing", "dropping", "slapping")).play(*TWO_TURNS)
    kept = first.follower.ruling.habits.carried_over()
    assert Habits(kept).chance("roll.place", "own field") > max(0.6, Habits().chance("roll.place", "own field"))
    second = WholeTable(ways=first.ways, habits=kept).play([1, 3, 4])
    second.lay_out(ranch=0)
    second.throw("Sf", "ranch", tumbled=False)
    assert (second.story, second.doubts) == ([[1, 3, 4], 1], {})


def test_a_seat_has_habits_of_its_own():
    habits = WholeTable(ways=("dropping",)).play([4, 2, 2], 1).follower.ruling.habits
    assert habits.chance("roll.motion", "none", 0) > habits.chance("roll.motion", "none", 1)


def test_cows_driven_onto_an_empty_field_are_not_its_roll():
    at = WholeTable(2, ("homing", "dropping")).play([3, 1], 1, 2, [2, 4], 0, 1)
    assert (at.moves, at.doubts) == (at.played, {})


def test_fields_that_were_taken_for_each_other_are_sorted_out():
    at = WholeTable(ways=("homing",))
    at.see(Layout(0, outline("prairie"), outline("ranch")))
    at.play(*TWO_TURNS).wait(3)
    assert (at.moves, at.doubts, at.notices) == (at.played, {}, ())
    assert at.follower.overview().tally.ranch[1] == at.truth.ranch != at.truth.prairie


@pytest.mark.parametrize("by", [1, -1])
def test_a_stone_too_many_or_too_few_is_named_at_the_next_move_and_never_scored(by):
    at = WholeTable().play([1, 3, 4], 1)
    at.extra[1] = by
    at.play(2, 0)
    assert [(one.kind, one.seat, one.seen, one.expected) for one in at.heard] == [("stones", 1, 2 + by, 2)]
    assert at.play([4, 2, 2], 1).moves == at.played
    assert at.doubts.keys() <= {2}


def test_a_stone_that_is_put_back_ends_its_notice():
    at = WholeTable().play([1, 3, 4], 1)
    at.extra[1] = 1
    at.play(2, 0)
    assert at.notices
    at.lay_out(stones=at.truth.stones)
    assert at.notices == ()


def test_a_cow_bought_with_a_stone_taken_by_mistake_changes_no_roll_in_silence():
    at = WholeTable(2).play([4, 3])
    at.extra[1] = 1
    at.play(2, 0)
    at.lay_out(stones=[0, 0], ranch=at.truth.ranch - 1)
    for cards, cows in (([3, 4], 8), ([1, 1], 0)):
        at.reveal(*cards)
        at.roll("f" * cows)
    assert at.rolls[0] == 2 or 1 in at.doubts


def test_a_die_that_was_not_passed_is_named_with_whose_it_is():
    at = WholeTable().play([1, 3, 4], 1, 2)
    at.passes_the_die = False
    at.play(1, [4, 2, 2])
    assert [(one.kind, one.seat, one.seen, one.expected) for one in at.notices] == [("die", 1, 1, 2)]


def test_cows_left_on_a_field_leave_a_doubt_and_play_goes_on():
    at = WholeTable(2).play([1, 1], [2, 4])
    at.lay_out(prairie=2)
    at.roll("Sfff")
    at.lay_out(prairie=7)
    at.lay_out(prairie=0)
    at.roll("SSfffff")
    assert (len(at.rolls), at.rolls[-1], at.doubts[2]) == (2, 2, "count")


@pytest.mark.parametrize("fault", ["covered", "dark", None], ids=["covered", "dark", "unnoticed"])
def test_the_game_is_found_again_after_a_turn_that_nobody_saw(fault):
    at = WholeTable().play([1, 3, 4], 1, 2, 1)
    with at.out_of_sight(fault):
        at.play([4, 2, 2], 2)
        at.wait(10)
    at.play([3, 1, 1], 3, [1, 2, 3], 2)
    assert (at.moves[6:], at.state.scores) == (at.played[6:], at.truth.scores)
    assert at.doubts == {4: "unseen", 5: "unseen"}


@pytest.mark.parametrize("seed", range(2))
def test_no_move_is_wrong_in_silence_wherever_the_picture_is_lost(seed):
    chance = random.Random(seed)
    game, at = [move for move, _ in random_game(2 + seed, chance)], WholeTable(2 + seed, HABITS[seed::2])
    start = chance.randrange(1, len(game) - 5)
    for move in game[:start]:
        at.act(move)
    with at.out_of_sight():
        for move in game[start : start + 3]:
            at.act(move)
    for move in game[start + 3 :]:
        at.act(move)
    at.wait(math.inf)
    assert at.moves[:start] == game[:start]
    assert start in at.doubts
    assert at.state.finished


def test_a_last_roll_that_was_not_seen_is_guessed_from_the_stones_when_the_recording_ends():
    at = WholeTable(2).play([4, 3], 1, 1, [1, 1], [2, 2], [1, 1], [2, 2], [3, 4], 0)
    with at.out_of_sight():
        at.play(1)
    at.wait(3)
    assert at.question or at.doubts
    at.wait(math.inf)
    assert (at.moves, at.doubts) == (at.played, {len(at.played) - 1: "unseen"})


@pytest.mark.parametrize("clarity", [0.0, 0.4, 0.8])
def test_a_roll_in_a_poor_picture_is_in_doubt_however_sure_the_networks_are(clarity):
    at = WholeTable().play([4, 2, 2])
    at.lay_out(prairie=0)
    at.roll("ffff", clarity=clarity)
    assert at.doubts == {1: "pose"}


def test_a_cow_that_is_not_seen_is_not_counted_as_fallen():
    at = WholeTable().play([4, 2, 2])
    at.lay_out(prairie=0)
    at.roll("ff")
    at.wait(1)
    assert at.doubts == {1: "count"}
    assert {at.rolls[0], *(move["standing"] for move in at.game.steps[1].doubt.others)} == {0, 1, 2}
