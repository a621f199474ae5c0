from dataclasses import replace

import numpy as np
import pytest

from tests.support.decks import sure_cards, taught_deck
from tests.support.flat_table import FlatTable
from vision.detections import Card, Cow, Detections, Die, Stone
from vision.drawing import draw_sighting
from vision.reader import Reader

pytestmark = pytest.mark.slow

COW_DECK = ("cows", "gingham", 25, 15, True)


@pytest.fixture
def detector_finds(monkeypatch):
    return lambda sighting: monkeypatch.setattr("vision.reader.read_pieces", lambda *_: sighting)


def cow_at(table, place, size=42):
    return Cow(*table.pixel(place), size, True, 0.99, True)


def test_cows_drawn_on_a_card_are_dropped_and_real_ones_lying_on_it_kept(detector_finds):
    table = FlatTable(*COW_DECK[:3])
    for x, number in ((-150, 1), (0, 2), (150, 3)):
        table.lay(table.art.face(0, number), (x, 0))
    real = [(0, -3), (160, 28), (-60, 100)]
    for place in real:
        table.lay_piece(place)
    lying = tuple(cow_at(table, place) for place in real)
    printed = (cow_at(table, (-150, -4), 60), cow_at(table, (150, -2)))
    detector_finds(Detections(cows=printed + lying, stones=(Stone(*table.pixel((-136, -8)), 18),)))
    sighting = Reader(deck=taught_deck(*COW_DECK)).read(table.photo())
    assert (sighting.cows, sighting.stones) == (lying, ())
    assert sure_cards(sighting.cards) == [(0, 1), (0, 2), (0, 3)]


def test_a_card_that_only_reaches_into_the_region_still_explains_its_art(detector_finds):
    table = FlatTable(*COW_DECK[:3])
    detector_finds(Detections(cows=(cow_at(table, (0, -6), 50),)))
    picture = table.lay(table.art.face(2, 1), (0, 0)).photo()
    assert Reader(deck=taught_deck(*COW_DECK)).read(picture, (400, 100, 900, 348)) == Detections()


def test_poses_and_doubt_are_drawn_in_different_shapes_on_a_copy():
    blank, cow = np.zeros((200, 300, 3), np.uint8), Cow(150, 100, 60, True, 0.99, True)
    cows = (cow, replace(cow, standing=False), replace(cow, sure=False))
    standing, fallen, unsure = (draw_sighting(blank, Detections(cows=(one,))).max(axis=2) > 100 for one in cows)
    assert (standing != fallen).sum() > 100 and (standing != unsure).sum() > 5
    card = Card(0, 0, ((-20, -30), (20, -30), (20, 30), (-20, 30)), 1, 2, 0.5, False)
    for sighting in (Detections(cards=(card,)), Detections(dice=(Die(299, 0, 30, 6, 1, True),))):
        assert draw_sighting(blank, sighting).any()
    assert not blank.any()
