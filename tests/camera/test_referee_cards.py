"""When cards count, whose they are, and the checks made at a reveal."""

from dataclasses import replace

import pytest

from companion.referee.looks import Survey
from tests.camera.made_up import HOMES, Sitting


def after_collisions(*turns, players=2):
    at = Sitting(players)
    for number in turns:
        at.reveal(*[number] * players)
    return at


def test_cards_turned_one_by_one_count_once_all_are_up():
    at = Sitting()
    for seat, number in enumerate((1, 2, 2)):
        assert (at.story, at.question) == ([], None)
        at.show(*at.face_up, at.card(seat, number))
    assert at.story == [[1, 2, 2]]


def test_cards_lying_there_when_the_game_begins_do_not_count():
    at = Sitting(2)
    at.follower.referee = at.follower.referee.for_seats((0, 1))
    at.show(at.card(0, 1), at.card(1, 1))
    at.wait(10)
    assert (at.story, at.question) == ([], None)


def test_cards_left_lying_after_the_third_turn_are_not_played_again():
    at = after_collisions(1, 2, 3)
    first, second = at.face_up
    at.show(first)
    at.show(first, second)
    at.show(at.card(0, 3), at.card(1, 3))
    at.wait(10)
    assert (len(at.story), at.question) == (3, None)


def test_the_same_cards_count_again_once_they_have_been_seen_to_go():
    assert after_collisions(1, 2, 3, 3).story == [[1, 1], [2, 2], [3, 3], [3, 3]]


def test_old_cards_moved_one_at_a_time_are_at_most_asked_about():
    at = after_collisions(1, 2, 3)
    for seat in (0, 1):
        other = next(card for card in at.face_up if card.colour_set != seat)
        at.show(other)
        at.show(other, at.card(seat, 3, at=(600, 300 + 200 * seat)))
    at.wait(10)
    assert len(at.story) == 3


def test_face_up_discards_are_passed_over():
    at = after_collisions(1)
    at.show(*at.face_up, at.card(0, 2, at=(700, 600)), at.card(1, 4, at=(100, 600)))
    assert at.story == [[1, 1], [2, 4]]


def test_two_new_cards_from_one_seat_are_asked_about():
    at = Sitting(2)
    at.show(at.card(0, 1), at.card(0, 2), at.card(1, 3))
    at.wait(2)
    assert (at.story, at.question.cards) == ([], (None, 3))


def test_only_the_card_out_of_view_is_asked_for():
    at = Sitting()
    at.reveal(4, None, 2)
    assert at.question is None
    at.roll("SSff")
    assert at.question.cards == (4, None, 2)
    at.tap("reveal", cards=[4, 2, 2])
    assert at.story == [[4, 2, 2], 2]


def test_an_unclear_card_is_asked_for_with_the_best_guess():
    at = Sitting(2)
    at.show(at.card(0, 1), at.card(1, 3, sure=False, number_sure=False))
    at.wait(2)
    assert (at.question.cards, at.question.guesses) == ((1, None), (1, 3))


def test_an_unread_turn_holds_up_the_next_until_it_is_answered():
    at = Sitting()
    at.reveal(1, 1, None)
    at.wait(5)
    at.reveal(2, 2, 2)
    assert (at.story, at.question.cards) == ([], (1, 1, None))
    at.tap("reveal", cards=[1, 1, 1])
    assert at.story == [[1, 1, 1], [2, 2, 2]]


def test_a_false_start_is_forgotten():
    at = Sitting()
    at.reveal(1, 3, None)
    at.reveal(2, 2, 2)
    assert at.story == [[2, 2, 2]]


def test_colours_spoilt_by_a_lamp_are_settled_by_place():
    at = after_collisions(1, players=3)
    at.show()
    at.show(*(at.card(seat, seat + 2, colour_set=3, sure=False) for seat in range(3)))
    assert at.story[-1] == [2, 3, 4]


def test_without_a_place_to_go_by_a_doubtful_colour_is_asked_about():
    at = Sitting()
    at.show(at.card(0, 1), at.card(1, 2, sure=False), at.card(2, 3, sure=False))
    at.wait(2)
    assert (at.story, at.question.cards) == ([], (1, None, None))


def test_a_sure_colour_beats_the_place():
    at = after_collisions(1)
    at.show()
    at.show(at.card(0, 2, at=HOMES[1]), at.card(1, 3, at=HOMES[0]))
    assert at.story[-1] == [2, 3]


def test_cards_tapped_before_they_are_shown_are_not_taken_for_the_next_turn():
    at = after_collisions(1, 2)
    at.show()
    at.tap("reveal", cards=[3, 3])
    at.reveal(3, 3)
    at.wait(10)
    assert (len(at.story), at.question) == (3, None)
    at.reveal(3, 1)
    assert at.story[-1] == [3, 1]


@pytest.mark.parametrize(
    ("table", "notices"),
    [
        ({"die": 1, "ranch": 3, "prairie": 3}, []),
        ({"die": None, "ranch": None, "prairie": 3}, []),
        ({"die": 4, "ranch": 3, "prairie": 2}, [("die", None, 4, 1), ("field", "prairie", 2, 3)]),
    ],
)
def test_the_table_is_compared_with_the_score_at_a_reveal(table, notices):
    at = Sitting(2)
    at.reveal(1, 1, **table)
    assert at.notices == notices


def test_a_difference_is_mentioned_once():
    at = Sitting(2)
    at.reveal(1, 1, die=1, ranch=3)
    at.reveal(2, 2, die=1, ranch=3)
    assert len(at.notices) == 2
    at.reveal(3, 3, die=1, ranch=4)
    assert at.notices == []


def test_turning_the_die_clears_its_notice():
    at = Sitting(2)
    at.reveal(1, 4, die=6)
    at.see(Survey(0, die=1))
    assert at.notices == []


def test_cows_moved_before_a_late_tap_raise_no_notice():
    at = Sitting(2, cards_taught=False)
    right = Survey(0, die=1, ranch=3, prairie=3)
    at.see(right)
    at.see(replace(right, ranch=0))
    at.tap("reveal", cards=[1, 4])
    assert at.notices == []
