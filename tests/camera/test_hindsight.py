"""An unsure roll that nobody answers. If the Cowherd's second cow stands he buys one, and the Ranch shrinks."""

import pytest

from tests.camera.made_up import Sitting

FIRST_REVEAL = [[1, 3, 4]]


def played_on(cowherd):
    """Up to the next turn's roll of the Ranch: seven cows after an exchange, and eight without."""
    at = Sitting()
    at.reveal(1, 3, 4)
    for poses in (cowherd, "fffff", "f"):
        at.roll(poses)
    at.reveal(3, 2, 2)
    assert (at.story, at.question.reason) == (FIRST_REVEAL, "unsure")
    return at


@pytest.mark.parametrize(("cowherd", "standing", "ranch"), [("S?", 2, 7), ("S¿", 1, 8)])
def test_a_later_roll_that_fits_only_the_cameras_reading_settles_it(cowherd, standing, ranch):
    at = played_on(cowherd)
    at.roll("S" + "f" * (ranch - 1))
    assert at.story == [[1, 3, 4], standing, 0, 0, [3, 2, 2], 1]
    assert at.question is None


@pytest.mark.parametrize(
    ("cowherd", "ranch"),
    [("S?", 8), ("S¿", 7), ("f?", 8), ("¿?", 8), ("S?", 6)],
    ids=["against standing", "against fallen", "no exchange either way", "one rival fits too", "nothing fits"],
)
def test_otherwise_the_question_stays(cowherd, ranch):
    at = played_on(cowherd)
    at.roll("f" * ranch)
    at.wait(10)
    assert (at.story, at.question.reason) == (FIRST_REVEAL, "unsure")


def test_a_roll_that_may_yet_be_completed_settles_nothing():
    at = played_on("S?")
    at.throw("f" * 7)
    at.wait(10)
    at.add("f")
    at.clear()
    assert at.story == FIRST_REVEAL


def test_a_question_that_the_players_have_begun_to_answer_is_left_to_them():
    at = played_on("S¿")
    at.follower.tell(at.follower.referee.flipped(at.state, 1))
    at.roll("f" * 7)
    assert at.story == FIRST_REVEAL
