from dataclasses import replace

import numpy as np
import pytest

from calibration.look import find_cows, fit_look
from vision.look import Look


def test_every_teaching_cow_is_found_and_told_apart(marked, fitted):
    assert [len(photo.cows) for photo in marked] == [12] * 4
    assert fitted.accuracy == 1
    assert fitted.look.cow_px == pytest.approx(56, rel=0.15)


def test_what_the_empty_table_shows_is_not_a_cow(teaching):
    assert find_cows([teaching["fallen-1"]], empty=teaching["fallen-1"]) == [[]]


def test_a_cow_taught_wrongly_does_not_vouch_for_itself(marked):
    (point, standing), *others = marked[0].cows
    fitted = fit_look([replace(marked[0], cows=((point, not standing), *others)), *marked[1:]])
    assert [cow.point for cow in fitted.held_out if (cow.p_standing > 0.5) != cow.standing] == [point]


def test_marks_a_fingertip_off_teach_as_well(marked):
    smudged = [replace(photo, cows=tuple(((x + 9, y - 7), pose) for (x, y), pose in photo.cows)) for photo in marked]
    assert fit_look(smudged).accuracy == 1


def test_photos_without_marks_are_refused(marked):
    with pytest.raises(ValueError, match="no cow"):
        fit_look([replace(marked[0], cows=())])


def test_a_look_survives_being_stored(fitted):
    look = fitted.look
    features = look.examples / look.gains
    assert np.allclose(Look.from_arrays(look.to_arrays()).vote(features), look.vote(features), atol=1e-5)


@pytest.mark.parametrize(
    "damage", [{"votes": np.zeros(3)}, {"cow_px": np.array(np.nan)}, {"diagonal": np.zeros(2)}, {"decoys": np.zeros(4)}]
)
def test_a_damaged_look_is_refused(fitted, damage):
    with pytest.raises(ValueError):
        Look.from_arrays(fitted.look.to_arrays() | damage)
