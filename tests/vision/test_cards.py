import json
import math
from pathlib import Path

import numpy as np
import pytest

from tests.support.decks import sure_cards, taught_deck
from tests.support.flat_table import FlatTable
from vision.cards import Deck, learn_deck
from vision.images import load_image, resize

pytestmark = pytest.mark.slow

RESIN = Path(__file__).parents[3] / "shared" / "tables" / "resin"
SPOTS = ((0.14, 0.22), (0.4, 0.76), (0.62, 0.22), (0.86, 0.74))
HAND = [(3, 1), (0, 4), (2, 2), (1, 3)]
FINGER = np.full((352, 252, 3), (120, 155, 210), np.uint8)
TABLES = {
    "framed on wood": ("framed", "wood", 20, 9, True),
    "dark and borderless, steeply": ("dark", "felt", 42, 9, False),
    "white on white, touching, with one coloured dot": ("pale", "white", 10, 0, False),
    "cows on a checked cloth": ("cows", "gingham", 25, 15, True),
    "coloured paper on stone": ("tinted", "granite", 0, 5, False),
    "only the numeral differs": ("numerals", "black", 30, 0, True),
}
LIGHTS = {"as taught": {}, "warm, dim and blurred": {"gain": (0.54, 0.6, 0.66), "blur": 1.1, "shadow": (0, 0)}}


def deal(table, hand=HAND):
    for spot, card in zip(SPOTS, hand, strict=False):
        table.lay(table.art.face(*card), table.spot(*spot), table.random.uniform(0, 360))
    return table


def with_backs_and_fields(table):
    table.lay(table.art.field("ranch"), table.spot(0.14, 0.72), 170).lay_piece(table.spot(0.14, 0.7))
    table.lay(table.art.field("prairie"), table.spot(0.38, 0.24), 40)
    return table.lay(table.art.back(0), table.spot(0.63, 0.72), 15).lay(table.art.back(3), table.spot(0.86, 0.24))


@pytest.mark.parametrize("light", LIGHTS)
@pytest.mark.parametrize("name", TABLES)
def test_cards_are_read_at_any_angle_and_nothing_else_is(name, light):
    table = FlatTable(*TABLES[name][:3], seed=len(light))
    cards = taught_deck(*TABLES[name]).find(deal(with_backs_and_fields(table)).photo(**LIGHTS[light]))
    assert sure_cards(cards) == HAND
    assert len(cards) == len(HAND)
    for card, spot in zip(cards, SPOTS, strict=True):
        assert math.dist((card.x, card.y), np.multiply(spot, table.size)) < 8
        assert card.confidence > 0.9


def test_a_moved_camera_and_another_resolution_make_no_difference():
    picture = deal(FlatTable(view_mm=800, turn=3, shift=(0.05, 0))).photo()
    for size in ((640, 360), (3840, 2160)):
        assert sure_cards(taught_deck().find(resize(picture, *size))) == HAND


def test_glare_a_piece_a_finger_and_an_overlap_are_seen_past():
    table = deal(FlatTable())
    first, second, third, fourth = (table.spot(*spot) for spot in SPOTS)
    table.lay_piece(second).lay(FINGER, np.add(third, (0, 52)), 0, (20, 60))
    table.lay(table.art.back(2), np.add(fourth, (62, 20)), 10)
    assert sure_cards(taught_deck().find(table.photo(glare=(first, 40, 0.5)))) == HAND


@pytest.mark.parametrize("gain", [(0.45, 0.6, 0.72), (0.6, 0.9, 1.15), (1.15, 0.9, 0.65)])
def test_a_coloured_lamp_never_turns_one_paper_into_another(gain):
    picture = deal(FlatTable("tinted", "granite", 0)).photo(gain=gain)
    cards = taught_deck(*TABLES["coloured paper on stone"]).find(picture)
    assert [card.number for card in cards if card.number_sure] == [number for _, number in HAND]
    assert set(sure_cards(cards)) <= set(HAND)


def test_a_hidden_colour_mark_leaves_only_the_set_in_doubt():
    table = FlatTable("pale", "white", 10)
    table.lay(table.art.face(1, 2), (0, 0)).lay(FINGER, (35, -18), 90, (18, 50))
    [card] = taught_deck(*TABLES["white on white, touching, with one coloured dot"]).find(table.photo())
    assert (card.number, card.number_sure, card.sure) == (2, True, False)
    assert card.confidence < 0.9


@pytest.mark.parametrize("overlap", [27, 29, 31, 33])
def test_another_sets_back_over_the_colour_mark_is_not_taken_for_it(overlap):
    table = FlatTable("dark", "felt", 42)
    table.lay(table.art.face(3, 4), (0, 0)).lay(table.art.back(0), (0, 44 + 31.5 - overlap), 90)
    cards = taught_deck(*TABLES["dark and borderless, steeply"]).find(table.photo(gain=(0.7, 0.6, 0.5)))
    assert [card.number for card in cards] == [4]
    assert sure_cards(cards) in ([], [(3, 4)])


@pytest.mark.parametrize("number", [1, 2, 3, 4])
def test_a_hidden_numeral_is_not_guessed(number):
    table = FlatTable("numerals", "black", 30)
    table.lay(table.art.face(0, number), (0, 0)).lay(FINGER, (-38, -30), 90, (20, 50))
    [card] = taught_deck(*TABLES["only the numeral differs"]).find(table.photo())
    assert not card.sure and not card.number_sure


def test_a_colour_that_was_not_taught_is_never_sure():
    cards = taught_deck(sets=(0, 1)).find(deal(FlatTable()).photo())
    assert sure_cards(cards) == [(0, 4), (1, 3)]


def test_a_region_holds_the_cards_centred_in_it():
    picture = deal(FlatTable()).photo()
    assert sure_cards(taught_deck().find(picture, (500, 535, 530, 560))) == [HAND[1]]
    assert taught_deck().find(picture, (530, 500, 700, 600)) == ()
    assert taught_deck().find(picture, (5000, 5000, 6000, 6000)) == ()


@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (900, 2), (40, 40), (720, 1280), (1280, 720)])
def test_blank_pictures_of_any_shape_hold_no_cards(shape):
    assert taught_deck().find(np.zeros((*shape, 3), np.uint8)) == ()


def test_a_stored_deck_reads_the_same():
    picture = deal(FlatTable()).photo()
    assert Deck.from_arrays(taught_deck().to_arrays()).find(picture) == taught_deck().find(picture)


@pytest.mark.parametrize("key", ["format", "sets", "faces", "decoys", "to_table", "measures"])
@pytest.mark.parametrize("junk", [None, np.array(7), np.full(3, np.nan), np.zeros((3, 3)), np.array(["x"])], ids=str)
def test_a_damaged_deck_is_refused(key, junk):
    arrays = {name: array for name, array in (taught_deck().to_arrays() | {key: junk}).items() if array is not None}
    with pytest.raises(ValueError, match="damaged"):
        Deck.from_arrays(arrays)


@pytest.mark.parametrize("name", ["framed on wood", "white on white, touching, with one coloured dot"])
def test_each_set_knows_its_colour(name):
    deck = taught_deck(*TABLES[name])
    red, blue, yellow, green = (np.array(list(bytes.fromhex(deck.colour(number)[1:]))) for number in deck.sets)
    assert (red.argmax(), green.argmax(), blue.argmax(), yellow.argmin()) == (0, 1, 2, 2)
    assert red[1] < 100 < yellow[1]


@pytest.mark.skipif(not RESIN.is_dir(), reason="needs ../shared")
def test_the_shared_game_is_read_without_an_empty_table():
    deck = learn_deck({number: load_image(RESIN / "teach" / f"cards-{number}.jpg") for number in range(4)})
    for label in map(json.loads, (RESIN / "game" / "labels.jsonl").read_text(encoding="utf-8").splitlines()):
        wanted = [(card["set"], card["card"]) for card in sorted(label["cards"], key=lambda card: card["x"])]
        assert sure_cards(deck.find(load_image(RESIN / "game" / label["file"]))) == wanted
