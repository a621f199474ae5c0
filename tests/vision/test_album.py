"""Cards learnt one at a time, wherever and however they lie."""

from functools import cache

import pytest

from tests.support.decks import sure_cards
from tests.support.flat_table import FlatTable
from vision.cards import Album, find_loose_cards

pytestmark = pytest.mark.slow

PLACES = ((-240, -90), (-80, 100), (80, -100), (240, 90))


def laid(style, cards, angle=0):
    table = FlatTable(style, size=(960, 540), view_mm=660)
    for place, (colour_set, number) in zip(PLACES, cards, strict=False):
        table.lay(table.art.face(colour_set, number), place, angle + 9 * number)
    return table.photo()


@cache
def album_of(style):
    """All of set 0, and three cards of set 1, which is shown from the far side of the table."""
    album = Album({})
    for cards, angle in (([(0, 3), (0, 1), (0, 4), (0, 2)], 0), ([(1, 2), (1, 4), (1, 1)], 180)):
        for key, card in zip(cards, find_loose_cards(laid(style, cards, angle)), strict=True):
            album = album.with_card(key, card)
    return album


@pytest.mark.parametrize("style", ["framed", "pale"])
def test_known_art_is_recognised_in_any_colour_and_direction(style):
    seen = find_loose_cards(laid(style, [(2, 4), (1, 3), (0, 2), (3, 1)], 90))
    likely = [album_of(style).identify(card) for card in seen]
    assert [(one.colour_set, one.number) for one in likely] == [(None, 4), (1, 3), (0, 2), (None, 1)]


def test_unknown_art_gets_no_number():
    first, *others = find_loose_cards(laid("framed", [(0, 1), (0, 2), (1, 1), (1, 4)]))
    album = Album({}).with_card((0, 1), first)
    assert [album.identify(card).number for card in others] == [None, 1, None]
    assert album.deck() is None


def test_a_sets_unseen_fourth_card_is_read_by_its_art_in_another_colour():
    cards = [(1, 3), (0, 3), (1, 1), (0, 4)]
    assert sure_cards(album_of("framed").deck().find(laid("framed", cards, 40))) == cards


def test_a_wrong_number_is_put_right_in_every_colour():
    deck = album_of("framed").with_numbers_swapped(1, 2).deck()
    assert sure_cards(deck.find(laid("framed", [(0, 1), (1, 2)]))) == [(0, 2), (1, 1)]


def test_known_art_cannot_be_given_another_number():
    album, (card,) = album_of("framed"), find_loose_cards(laid("framed", [(2, 1)]))
    assert album.with_card((2, 3), card) is album
