"""Which cows are the roll. With cards 1, 3, 4 the first turn has rolls of 2, 5 and 1; with 4, 2, 2 one of 4."""

from dataclasses import replace

import pytest

from companion.match import Entry
from companion.referee.posterior import standing_weights
from tests.camera.made_up import Sitting
from tests.camera.whole_table import WholeTable
from vision.detections import Cow


@pytest.fixture
def at():
    """A sitting that awaits a roll of four."""
    sitting = Sitting()
    sitting.reveal(4, 2, 2)
    assert sitting.state.awaiting.cows == 4
    return sitting


@pytest.fixture
def three_rolls():
    sitting = Sitting()
    sitting.reveal(1, 3, 4)
    return sitting


def test_each_count_is_as_likely_as_its_cows_make_it():
    cows = [Cow(0, 0, 40, True, chance, False, 1.0, chance) for chance in (0.9, 0.5)]
    assert standing_weights(cows, 2) == pytest.approx([0.05, 0.5, 0.45], abs=0.011)
    short = standing_weights(cows, 3)
    assert sum(short) < 0.1
    assert min(short) > 0, "the cow that was missed may have stood"


def test_a_sure_roll_is_entered_at_once(at):
    at.throw("SSfS")
    assert (at.rolls, at.doubts, at.question) == ([3], {}, None)


def test_an_unsure_roll_is_entered_marked_and_play_goes_on(three_rolls):
    three_rolls.roll("S¿")
    three_rolls.roll("SSfff")
    assert (three_rolls.rolls, three_rolls.doubts) == ([1, 2], {1: "pose"})
    assert three_rolls.game.steps[1].doubt.others == ({"type": "roll", "standing": 2},)


def test_a_doubt_that_a_second_look_settles_at_once_is_never_shown(at):
    shown = []
    at.door.listen(lambda game: shown.extend(game.doubts))
    first = at.cows("S?ff", tumbles=3)
    second = replace(first[1], thing=replace(first[1].thing, chance_standing=0.999))
    for delay, seen in ((0.1, first), (0.4, [second]), (1.0, []), (2.0, [])):
        at.follower.hear(seen, at.now + delay)
    assert (at.rolls, shown) == ([2], [])


def test_a_better_view_settles_a_doubt(at):
    at.throw("S?ff")
    at.look_again(1, "f")
    assert (at.rolls, at.doubts) == ([1], {})


def test_the_stones_that_a_player_took_settle_a_doubt():
    at = WholeTable().play([1, 3, 4], 0, 1, 1, [4, 2, 2], "¿ff")
    assert (at.rolls[-1], list(at.doubts.values())) == (0, ["pose"])
    assert at.play([3, 1, 1]).moves == at.played


def test_a_herd_set_down_to_be_counted_is_not_the_roll(at):
    at.roll("SSSS", tumbled=False)
    assert at.rolls == []
    at.throw("Sfff")
    assert (at.rolls, at.doubts) == ([1], {})


def test_a_herd_that_stays_where_it_was_set_down_is_entered_in_doubt(at):
    at.throw("SSSS", tumbled=False)
    at.wait(4.5)
    at.wait(1)
    assert (at.rolls, at.doubts) == ([4], {1: "set_down"})


def test_tidying_changes_nothing(three_rolls):
    three_rolls.roll("Sf")
    three_rolls.roll("SS", tumbled=False)
    three_rolls.roll("SSSff")
    assert (three_rolls.rolls, three_rolls.doubts) == ([1, 3], {})


def test_cows_thrown_before_the_reveal_are_not_the_roll():
    at = Sitting()
    at.roll("SSSS")
    at.reveal(4, 2, 2)
    at.throw("Sfff")
    assert (at.story, at.doubts) == ([[4, 2, 2], 1], {})


def test_a_short_roll_is_asked_about_while_it_lies_there_and_is_in_doubt_after(at):
    at.throw("SSf")
    assert (at.rolls, at.question) == ([], None)
    at.wait(2)
    assert (at.question.reason, at.question.seen, at.question.expected) == ("count", 3, 4)
    at.pick_up()
    at.reveal(1, 1, 1)
    assert (at.story, at.doubts) == ([[4, 2, 2], 2, [1, 1, 1]], {1: "count"})


@pytest.mark.parametrize(("first", "second"), [("Sff", "S"), ("Sf", "Sf")], ids=["bounced out", "two handfuls"])
def test_a_roll_is_completed_by_the_cows_thrown_in(at, first, second):
    at.throw(first)
    at.wait(3)
    at.throw_in(second)
    assert (at.rolls, at.question, at.doubts) == ([2], None, {})


def test_a_short_roll_can_be_thrown_again(at):
    at.roll("SSS")
    at.throw("Sfff")
    assert at.rolls == [1]


def test_a_second_throw_of_the_same_herd_offers_to_replace_the_first(at):
    at.roll("Sfff")
    at.roll("SSSf")
    assert (at.rolls, at.doubts) == ([1], {1: "again"})
    assert at.game.steps[1].doubt.others[0] == {"type": "roll", "standing": 3}


def test_a_roll_made_out_of_view_is_not_given_to_the_next_player(three_rolls):
    three_rolls.roll("SSSff")
    three_rolls.roll("S")
    assert (three_rolls.rolls[1:], three_rolls.doubts[1]) == ([3, 1], "unseen")


def test_cards_put_away_with_no_roll_seen_are_asked_about(at):
    at.clear_cards()
    at.wait(2)
    assert at.question.reason == "missed"


def test_a_herd_from_the_wrong_field_is_doubted():
    at = WholeTable(2).play([4, 4], [2, 1])
    assert (at.state.awaiting.field, at.state.awaiting.cows) == ("ranch", 3)
    at.lay_out(prairie=3)
    at.lay_out(prairie=0)
    at.throw("SSf")
    at.wait(2)
    assert at.doubts or at.question


def test_a_roll_tapped_in_is_not_taken_again_for_the_next_player(three_rolls):
    three_rolls.throw("S")
    three_rolls.tap("roll", standing=1)
    three_rolls.pick_up()
    three_rolls.throw("SSSff")
    assert (three_rolls.rolls, three_rolls.doubts) == ([1, 3], {})


def test_a_tap_and_a_correction_between_two_ticks_keep_the_next_players_throw():
    at = Sitting(cards_taught=False)
    at.roll("Sf")
    at.roll("SSSff")
    door = at.door
    door.enter(Entry({"type": "reveal", "cards": [1, 3, 4]}), at.game.revision)
    door.enter(Entry({"type": "roll", "standing": 0}), at.game.revision)
    door.reread(2, {1: Entry({"type": "roll", "standing": 1})}, at.game.revision)
    at.wait(1)
    assert at.story == [[1, 3, 4], 1, 3]


def test_a_throw_before_any_cards_is_pointed_out_with_its_photo():
    at = Sitting(cards_taught=False)
    at.throw("SSff")
    at.wait(1)
    [notice] = at.notices
    assert (notice.kind, len(notice.photo.cows)) == ("ahead", 4)
    at.tap("reveal", cards=[4, 2, 2])
    assert (at.rolls, at.notices) == ([2], ())


def test_cows_played_with_long_after_the_game_change_nothing():
    at = Sitting(2)
    for number in (1, 2, 3, 1, 2):
        at.reveal(number, number)
    at.reveal(3, 4)
    while at.state.awaiting:
        size = at.state.awaiting.cows
        at.roll("f" * size)
    at.wait(50)
    at.roll("S" * size)
    assert (at.state.finished, at.rolls[-1], at.doubts) == (True, 0, {})
