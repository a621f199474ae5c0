"""Decks learnt from flat tables, shared between tests because learning one takes a second or two."""

from functools import cache

from tests.support.flat_table import FlatTable
from vision.cards import learn_deck


@cache
def taught_deck(style="framed", surface="wood", tilt=20, gap=9, with_empty=True, sets=(0, 1, 2, 3)):
    table = FlatTable(style, surface, tilt)
    photos = {colour_set: table.lay_fields().lay_row(colour_set, gap).photo() for colour_set in sets}
    return learn_deck(photos, table.lay_fields().photo() if with_empty else None)


def sure_cards(cards):
    return [(card.colour_set, card.number) for card in cards if card.sure]
