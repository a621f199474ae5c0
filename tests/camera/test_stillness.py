"""The gate on six surfaces: what is movement and what is a hand, under noise, flicker and changing light."""

import cv2
import numpy as np
import pytest

from models.training.film.hand import Hand
from tests.support.flat_table import SURFACES, FlatTable
from vision.stillness import COW, Gate, Glance, Obstruction, Zone, miniature, sharpness

SIZE, SMALL, COW_PX = (800, 450), (320, 180), 25
AREA = ((170, 50), (290, 50), (290, 125), (170, 125))
SPOTS = [(0.6, 0.35), (0.64, 0.37), (0.68, 0.39), (0.72, 0.41), (0.76, 0.43), (0.8, 0.45), (0.85, 0.6), (0.56, 0.62)]
DISCS = [((x * SMALL[0], y * SMALL[1]), 0.85 * COW) for x, y in SPOTS]


def glance(image):
    return Glance.of(miniature(image, SMALL))


def photo(surface, spots=(), **light):
    table = FlatTable(surface=surface, size=SIZE)
    for spot in spots:
        table.lay_piece(table.spot(*spot))
    return table.photo(**light)


def with_hand(image, x, y, skin=0):
    return Hand(x, y, 15, skin).drawn_on(image, COW_PX)


def settled_gate(image):
    gate = Gate(Zone(AREA, SMALL))
    assert [gate.opens(time, glance(image)) for time in (0, 0.1, 0.2)] == [False, False, True]
    gate.let_through(glance(image))
    return gate


@pytest.mark.parametrize("surface", SURFACES)
def test_noise_exposure_flicker_and_fidgeting_elsewhere_are_not_movement(surface):
    still, chance = photo(surface, SPOTS, noise=0), np.random.default_rng(0)
    gate, grain = settled_gate(still), chance.normal(0, 6, (SIZE[1] + 8, SIZE[0], 1)).astype(np.float32)
    for step in range(8):
        bands = 1 + 0.05 * np.sin(np.arange(SIZE[1], dtype=np.float32) / 25 + 2 * step)[:, None, None]
        frame = (still * bands * (1 - 0.025 * step) + grain[step : step + SIZE[1]]).clip(0, 255).astype(np.uint8)
        assert not gate.opens(1 + step / 5, glance(with_hand(frame, 150 + 9 * step, 380)))
        assert not gate.moving


@pytest.mark.parametrize("surface", SURFACES)
def test_one_cow_shifting_opens_the_gate_but_is_no_hand(surface):
    gate = settled_gate(photo(surface, SPOTS))
    toppled = glance(photo(surface, [*SPOTS[:-1], (0.572, 0.63)]))
    assert [gate.opens(time, toppled) for time in (1, 1.1, 1.2)] == [False, False, True]
    assert not gate.touched


@pytest.mark.parametrize("surface", SURFACES)
def test_a_hand_is_noticed_passing_and_resting_whatever_its_colour(surface):
    empty, rolled = photo(surface), photo(surface, SPOTS)
    obstruction = Obstruction(Zone(AREA, SMALL))
    obstruction.remember(glance(empty))
    for skin in range(4):
        gate, covered = settled_gate(rolled), glance(with_hand(rolled, 580, 290, skin))
        gate.opens(1, covered)
        assert gate.touched, skin
        assert obstruction.blocks(covered, DISCS), skin


@pytest.mark.parametrize("surface", SURFACES)
def test_cows_a_lamp_and_a_hand_outside_obstruct_nothing(surface):
    obstruction = Obstruction(Zone(AREA, SMALL))
    obstruction.remember(glance(photo(surface)))
    relit = photo(surface, SPOTS, gain=(0.6, 0.72, 0.85), glare=((150, 0), 120, 0.1))
    for picture in (photo(surface, SPOTS), relit, with_hand(relit, 600, 440), np.roll(relit, 2, axis=1)):
        assert not obstruction.blocks(glance(picture), DISCS)


def test_sharpness_follows_the_focus_and_not_the_light():
    sharp = photo("wood", SPOTS)
    assert sharpness(sharp // 2) == pytest.approx(sharpness(sharp), rel=0.15)
    assert sharpness(cv2.GaussianBlur(sharp, (0, 0), 3)) < 0.7 * sharpness(sharp)
