"""Which cows are the roll. With cards 1, 3, 4 the first turn has rolls of 2, 5 and 1; with 4, 2, 2 one of 4."""

from dataclasses import replace

import pytest

from companion.referee.looks import AreaLook
from tests.camera.made_up import Sitting


@pytest.fixture
def at():
    """A sitting that awaits a roll of four."""
    sitting = Sitting()
    sitting.reveal(4, 2, 2)
    assert sitting.state.awaiting.cows == 4
    return sitting


def two_rolls_of_one_size(**options):
    """The Cowherd rolls three on the Ranch, and the Shrine Maiden three on the Prairie."""
    sitting = Sitting(2, **options)
    sitting.tap("adjust", what="cows", count=1, **{"from": "prairie", "to": "ranch"})
    sitting.reveal(1, 4)
    return sitting


def rolls(sitting):
    return [move["standing"] for move in sitting.moves if move["type"] == "roll"]


def test_a_sure_roll_is_entered_at_once(at):
    at.throw("SSfS")
    assert rolls(at) == [3]


def test_tidying_changes_nothing():
    at = two_rolls_of_one_size()
    at.throw("Sff")
    at.throw("SSS")
    at.wait(10)
    assert (rolls(at), at.question, at.notices) == ([1], None, [("clear_area", None, 0, 0)])
    at.clear()
    at.throw("SSf")
    assert rolls(at) == [1, 2]


def test_cows_hidden_for_a_while_are_not_a_second_roll():
    at = two_rolls_of_one_size()
    at.throw("Sff")
    cows = at.lying
    at.lay((), clear=False)
    at.lay(cows)
    at.clear()  # A sleeve that lay there so long that it passed for the table.
    at.lay(cows)
    assert rolls(at) == [1]


def test_cows_lying_there_before_the_reveal_are_not_the_roll():
    at = Sitting()
    at.roll("SSSS")
    at.throw("SSSS")
    at.reveal(4, 2, 2)
    at.wait(5)
    assert (rolls(at), at.question) == ([], None)
    at.clear()
    at.throw("Sfff")
    assert rolls(at) == [1]


def test_a_wrong_total_is_said_and_never_guessed(at):
    at.throw("SSf")
    assert at.question is None
    at.wait(2)
    assert (at.question.reason, at.question.seen, at.question.expected) == ("count", 3, 4)
    at.clear()
    at.wait(60)
    assert (rolls(at), at.question.reason) == ([], "count")


@pytest.mark.parametrize(("first", "second"), [("Sff", "S"), ("Sf", "Sf")], ids=["bounced out", "two handfuls"])
def test_a_roll_completes_when_the_total_is_right(at, first, second):
    at.throw(first)
    at.wait(3)
    at.add(second)
    assert (rolls(at), at.question) == ([2], None)


def test_a_miscounted_roll_is_not_completed_by_tidying(at):
    at.throw("Sff")
    at.throw("SSSS")
    at.wait(2)
    assert (rolls(at), at.question.reason) == ([], "doubt")


def test_nor_by_standing_the_cows_up_where_they_lie(at):
    at.throw("Sff")
    at.lay([*(replace(cow, standing=True) for cow in at.lying), *at.cows("S")])
    assert rolls(at) == []


def test_a_short_roll_can_be_thrown_again(at):
    at.roll("SSS")
    at.throw("Sfff")
    assert rolls(at) == [1]


def test_but_not_if_the_second_throw_could_be_the_next_players():
    at = two_rolls_of_one_size()
    at.roll("SS")
    at.roll("Sff")
    assert (rolls(at), at.question.seen) == ([], 2)
    at.tap("roll", standing=3)
    assert rolls(at) == [3, 1]


def test_an_unsure_cow_is_asked_about_even_after_the_cows_are_gone(at):
    at.roll("S?ff")
    assert (rolls(at), at.question.reason, at.question.standing) == ([], "unsure", 2)


def test_a_leaning_cow_that_falls_answers_the_question(at):
    at.throw("S?ff")
    at.change(1, standing=False, sure=True)
    assert (rolls(at), at.question) == ([1], None)


def test_an_unsure_cow_stood_up_by_hand_does_not(at):
    at.throw("S¿ff")
    at.change(1, touched=True, standing=True, sure=True)
    assert (rolls(at), at.question.standing) == ([], 1)


def test_a_late_topple_updates_the_verdict_until_a_hand_comes(at):
    at.throw("SSSf")
    at.change(0, standing=False)
    assert rolls(at) == [2]
    at.change(1, touched=True, standing=False)
    at.change(2, standing=False)
    assert rolls(at) == [2]


def test_an_unclear_topple_is_pointed_out(at):
    at.throw("SSSf")
    at.change(0, standing=False, sure=False)
    assert (rolls(at), at.notices) == ([3], [("toppled", None, 2, 3)])


def test_cows_set_down_under_a_hand_and_then_thrown_are_one_roll(at):
    at.throw("SSSS", clear=False)
    at.throw("Sfff")
    assert rolls(at) == [1]


def test_a_hand_that_stays_is_asked_about_and_the_question_goes_with_it(at):
    at.throw("SSff", clear=False)
    at.wait(5)
    assert (rolls(at), at.question.reason) == ([], "hand")
    at.lay(at.lying)
    assert (rolls(at), at.question) == ([2], None)


def test_a_roll_tapped_in_is_not_taken_again_for_the_next_player():
    at = two_rolls_of_one_size()
    at.lying = at.cows("Sff")
    at.tap("roll", standing=1)
    at.wait(5)
    assert rolls(at) == [1]
    at.clear()
    at.throw("SSS")
    assert rolls(at) == [1, 3]


def test_the_next_roll_is_kept_when_an_unseen_one_is_tapped_in_late():
    at = Sitting()
    at.reveal(1, 3, 4)
    at.roll("SSSff")
    at.tap("roll", standing=0)
    assert (rolls(at), at.question.reason, at.question.standing) == ([0], "doubt", 3)


def test_a_roll_after_the_next_reveal_is_not_this_turns(at):
    at.reveal(2, 1, 1)
    at.roll("SSSS")
    assert (rolls(at), at.question.reason) == ([], "missed")


def test_the_next_roll_is_asked_about_if_the_area_was_never_seen_empty():
    at = Sitting()
    at.reveal(1, 3, 4)
    at.throw("Sf")
    at.throw("SSSff")
    at.wait(2)
    assert (rolls(at), at.question.reason, at.question.standing) == ([1], "doubt", 3)


def test_cows_found_when_the_camera_comes_back_are_asked_about(at):
    at.see(AreaLook(0, at.cows("SSSS"), after_gap=True), after=20)
    at.wait(2)
    assert (rolls(at), at.question.reason) == ([], "doubt")


def test_a_roll_from_long_before_the_cards_were_tapped_is_asked_about():
    at = Sitting(cards_taught=False)
    at.roll("SSSS")
    at.wait(120)
    at.tap("reveal", cards=[4, 2, 2])
    assert (rolls(at), at.question.reason) == ([], "doubt")
