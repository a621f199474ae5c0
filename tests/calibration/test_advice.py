import cv2
import numpy as np
import pytest

from calibration.advice import SMALLEST_COW_PX, Advice, advise, suggest_zones
from tests.support.flat_table import SURFACES, FlatTable
from vision.detections import Cow

SIZE = (960, 540)


def is_inside(zone, point):
    return cv2.pointPolygonTest(np.array(zone, np.float32), tuple(map(float, point)), False) >= 0


@pytest.mark.parametrize("surface", SURFACES)
def test_a_good_view_needs_no_advice(surface):
    assert advise(FlatTable(surface=surface, tilt=35, size=SIZE).lay_fields().photo()) == ()


@pytest.mark.parametrize("surface", ["white", "wood"])
def test_a_bare_table_is_not_blurred(surface):
    assert advise(FlatTable(surface=surface, size=SIZE).photo(shadow=(0, 0))) == ()


def test_bright_white_cards_are_not_glare():
    assert advise(FlatTable(size=SIZE).lay_fields().lay_row(0).photo(gain=(1.25, 1.2, 1.2))) == ()


@pytest.mark.parametrize(
    ("camera", "light", "advice"),
    [
        ({}, {"gain": (0.22, 0.22, 0.22)}, Advice.too_dark),
        ({"surface": "white"}, {"gain": (1.4, 1.4, 1.4)}, Advice.too_bright),
        ({}, {"glare": ((120, 0), 70, 1.15)}, Advice.glare),
        ({}, {"blur": 3.5}, Advice.blurred),
        ({"view_mm": 1700}, {}, Advice.too_far),
        ({"tilt": 56, "view_mm": 640}, {}, Advice.too_low),
    ],
)
def test_each_fault_is_named(camera, light, advice):
    assert advise(FlatTable(size=SIZE, **camera).lay_fields().photo(**light)) == (advice,)


def test_dice_are_not_taken_for_distant_cards():
    table, face = FlatTable(size=SIZE, tilt=0), np.full((352, 252, 3), 235, np.uint8)
    for x, y in ((70, 90), (180, 260)):
        cv2.circle(face, (x, y), 40, (20, 20, 20), -1)
    assert advise(table.lay(face, (0, 0), 10, (24, 24)).lay(face, (90, 40), 50, (24, 24)).photo()) == ()


def test_small_cows_mean_too_far():
    picture = FlatTable(size=SIZE).photo()
    assert advise(picture, [Cow(9, 9, SMALLEST_COW_PX - 3, True, 1, True)]) == (Advice.too_far,)
    assert advise(picture, [Cow(9, 9, SMALLEST_COW_PX + 3, True, 1, True)]) == ()


@pytest.mark.parametrize("surface", ["wood", "white", "granite"])
def test_the_suggestion_surrounds_each_field_and_rolls_clear_of_both(surface):
    table = FlatTable(surface=surface, size=SIZE)
    zones = suggest_zones(table.lay_fields().photo())
    for name, x in (("ranch", -235), ("prairie", -125)):
        for corner in (table.pixel((x + dx, dy)) for dx in (-36, 36) for dy in (-48, 48)):
            assert [zone for zone in zones if is_inside(zones[zone], corner)] == [name]
        assert not any(is_inside(zones["roll"], corner) for corner in zones[name])
    assert cv2.contourArea(np.array(zones["roll"], np.float32)) > 0.15 * SIZE[0] * SIZE[1]


def test_the_suggestion_stays_on_the_table():
    picture = FlatTable(size=SIZE).photo()
    picture[:, :330] = (70, 60, 55)
    zones = suggest_zones(picture)
    assert list(zones) == ["roll"]
    assert min(x for x, _ in zones["roll"]) >= 330


@pytest.mark.parametrize("shape", [(1, 1), (4, 900), (960, 540)])
def test_any_picture_gets_a_rolling_area(shape):
    picture = np.full((*shape, 3), 128, np.uint8)
    assert advise(picture) == ()
    assert is_inside(suggest_zones(picture)["roll"], (shape[1] / 2, shape[0] / 2))
