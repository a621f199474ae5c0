import numpy as np
import pytest

from vision.light import light_of, restored


def dimmed(picture):
    noise = np.random.default_rng(0).normal(0, 5, picture.shape)
    return np.clip(picture * (0.3, 0.4, 0.5) + noise, 0, 255).astype(np.uint8)


def cloth(colour):
    picture = np.full((240, 320, 3), colour, np.uint8)
    picture[100:130, 100:160] = 230
    return picture


def test_a_dim_warm_picture_gets_the_taught_colours_back_with_little_noise():
    taught = cloth((90, 140, 110))
    corner = restored(dimmed(taught), light_of(taught))[:80, :80]
    assert corner.mean((0, 1)) == pytest.approx((90, 140, 110), rel=0.06)
    assert corner.std((0, 1)).max() < 7


@pytest.mark.parametrize("picture", [cloth((90, 140, 110)), cloth((20, 20, 60)), cloth((90, 140, 110))[:90]])
def test_the_same_light_is_left_alone_on_another_cloth_or_a_bare_one(picture):
    assert restored(picture, light_of(cloth((90, 140, 110)))) is picture


def test_a_dim_teaching_photo_is_lifted_and_a_dark_cloth_is_not():
    dark = cloth((20, 20, 20))
    assert restored(dark) is dark
    assert restored(dimmed(cloth((90, 140, 110))))[110:120, 110:150, 2].mean() > 180


def test_cows_taught_in_good_light_are_read_surely_in_dim_light(reader, roll):
    picture, cows = roll
    seen = sorted(reader.read(dimmed(picture)).cows, key=lambda cow: cow.x)
    assert [(cow.standing, cow.sure) for cow in seen] == [(cow.standing, True) for cow in cows]
