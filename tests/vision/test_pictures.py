"""Cards that were never taught, grouped by their art."""

import pytest

from tests.support.decks import sure_cards
from tests.support.flat_table import FlatTable
from vision.cards import Album, Pictures, find_loose_cards
from vision.detections import FIRST_PICTURE

pytestmark = pytest.mark.slow

PLACES = ((-240, -90), (-80, 100), (80, -100), (240, 90))
WHOLE = (0, 0, 960, 540)


def laid(style, cards, angle=0):
    table = FlatTable(style, size=WHOLE[2:], view_mm=660)
    for place, (colour_set, number) in zip(PLACES, cards, strict=False):
        table.lay(table.art.face(colour_set, number), place, angle + 9 * number)
    return table.photo()


def read(pictures, photo):
    found = pictures.find_touching(photo, None)
    met = pictures.meet(photo, WHOLE, (), lambda card: all(abs(card.x - one.x) > 50 for one in found))
    return sorted((*found, *met), key=lambda card: card.x)


@pytest.mark.parametrize("style", ["framed", "dark", "pale"])
def test_one_art_is_one_picture_in_any_colour_and_direction(style):
    pictures = Pictures({})
    one, two, three, again = (card.number for card in read(pictures, laid(style, [(0, 1), (1, 2), (2, 3), (3, 1)])))
    assert (len({one, two, three}), again) == (3, one)
    *known, four = (card.number for card in read(pictures, laid(style, [(3, 3), (0, 2), (1, 1), (2, 4)], 140)))
    assert (known, four in known) == ([three, two, one], False)


def test_known_pictures_are_numbered_by_their_roles():
    known = dict(enumerate(find_loose_cards(laid("framed", [(0, 1), (0, 2), (0, 3)])), 1))
    cards = read(Pictures(known), laid("framed", [(2, 3), (1, 4), (3, 1)], 70))
    assert [(card.colour_set, card.number) for card in cards] == [(None, 3), (None, FIRST_PICTURE), (None, 1)]


def test_cards_that_differ_only_in_a_numeral_are_never_surely_one_picture():
    first, second = read(Pictures({}), laid("numerals", [(0, 1), (0, 4)]))
    assert first.number != second.number or not second.sure


def test_cards_kept_one_by_one_are_read_by_colour_with_a_sets_unseen_fourth_and_can_be_renumbered():
    cards = {}
    for keys in ([(0, 3), (0, 1), (0, 4), (0, 2)], [(1, 2), (1, 4), (1, 1)]):
        found = find_loose_cards(laid("framed", keys))
        cards |= {
            key: one if one.quad[0, 1] < one.quad[3, 1] else one.turned() for key, one in zip(keys, found, strict=True)
        }
    shown = laid("framed", [(1, 3), (0, 3), (1, 1), (0, 2)], 40)
    assert sure_cards(Album(cards).with_numbers_swapped(1, 2).deck().find(shown)) == [(1, 3), (0, 3), (1, 2), (0, 1)]
