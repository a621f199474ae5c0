import numpy as np

from companion.wizard.lookout import Lookout
from tests.support.lessons import plain_picture

RIGHT_HALF = ((0.5, 0), (1, 0), (1, 1), (0.5, 1))


def table(*cows_at, level=120):
    noise = np.random.default_rng(level).integers(0, 6, (720, 1280, 3), np.uint8)
    picture = plain_picture(level, (1280, 720)) + noise
    for x in cows_at:
        picture[300:318, x : x + 30] = 230
    return picture


def settled(lookout, picture, within=None):
    assert lookout.watch(picture, 100.0, within, None) is None
    return lookout.watch(picture, 100.5, within, None)


def test_one_small_cow_is_a_change_but_noise_and_exposure_are_not():
    lookout = Lookout()
    shot = settled(lookout, table(900))
    assert lookout.watch(table(900, level=128), 101.0, None, shot.id) is shot
    assert lookout.watch(table(900, 700), 101.2, None, shot.id) is None
    assert lookout.watch(table(900, 700), 101.6, None, shot.id) not in (None, shot)


def test_what_moves_outside_the_rolling_area_is_ignored():
    lookout = Lookout()
    shot = settled(lookout, table(900), RIGHT_HALF)
    assert lookout.watch(table(900, 100), 101.0, RIGHT_HALF, shot.id) is shot


def test_a_picture_that_never_rests_is_taken_in_the_end():
    lookout = Lookout()
    shots = [lookout.watch(table(100 * second), 100.0 + second, None, None) for second in range(6)]
    assert [shot is not None for shot in shots] == [False] * 5 + [True]
