"""The roulettes' forms, corrections and boards, without a browser."""

import random
import re
from html import unescape

import pytest

from companion.match import Seat
from tests.games.playouts import play_out

NAMES = ["Aki", "Ben", "Chie", "Dan", "Emi", "Fumi", "Gen", "Hana"]
COUNTS = {"guests": "2", "shills": "1", "red": "3", "black": "３", "green": "1", "dealt": "2"}
FORM = {"players": "3", "animal-0": "frog", "animal-1": "dog", "animal-2": "lion", **COUNTS}
PASS = {"type": "pass"}


def bet(chip, pocket, **more):
    return {"type": "bet", "chip": chip, "pocket": pocket, **more}


LAP_1 = [bet(0, "black"), bet(2, "red"), bet(4, "red")]
LAP_2 = [bet(5, "red", shown="red"), bet(3, "red", shown="red"), bet(1, "green", shown="red")]


class Game:
    def __init__(self, running, client):
        self.table, self.client = running.table, client

    def start(self, name, moves=(), players=3, **options):
        self.table.start(name, [Seat(player) for player in NAMES[:players]], 0, options)
        for move in moves:
            self.table.submit(move, self.table.snapshot().revision)

    def post(self, path, **body):
        return self.client.post(path, json={"revision": self.table.snapshot().revision, **body})

    def moves(self):
        return list(self.table.snapshot().record.moves)

    def text(self, language="en"):
        page = self.client.get("/play", headers={"Accept-Language": language})
        assert page.status_code == 200
        return " ".join(unescape(re.sub(r"<[^>]*>", "", page.text)).split())

    def stage(self):
        return re.search(r'data-stage="(\w+)"', self.client.get("/play").text)[1]


@pytest.fixture
def game(running, client):
    return Game(running, client)


def test_home_offers_all_three_games(client):
    assert set(re.findall(r'href="/new/(\w+)"', client.get("/").text)) == {
        "ushikoro",
        "shuffleroulette",
        "battleroulette",
    }


def test_setup_keeps_the_animals_and_the_card_counts(game):
    assert game.client.post("/new/shuffleroulette", data=FORM).status_code == 303
    assert [seat.animals for seat in game.table.snapshot().seats] == [("frog",), ("dog",), ("lion",)]
    assert "Make the hit deck: 3 red, 3 black and 1 green." in game.text()


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"players": "2"}, "for 3 to 8 players"),
        ({"players": "9"}, "for 3 to 8 players"),
        ({"animal-1": "frog"}, "a different animal"),
        ({"animal-1": "dragon"}, "a different animal"),
        ({"shills": "0"}, "from 1 to 20"),
        ({"red": "many"}, "from 1 to 20"),
        ({"guests": "1"}, "a faction card for every player"),
        ({"guests": "3"}, "neither team is empty"),
        ({"red": "2"}, "too few hit cards"),
    ],
)
def test_a_setup_that_cannot_be_played_is_refused_with_the_reason(game, change, reason):
    response = game.client.post("/new/shuffleroulette", data=FORM | change)
    assert (response.status_code, game.table.snapshot()) == (400, None)
    assert reason in response.text


@pytest.mark.parametrize(
    ("moves", "refused", "reason"),
    [
        ([], bet(2, "red"), "It is Aki's turn, and that chip is another player's."),
        (LAP_1, bet(4, "black"), "That chip has already been bet this round."),
        (
            [*LAP_1, *LAP_2, {"type": "move", "chip": 0, "pocket": "red", "shown": "red"}],
            {"type": "move", "chip": 2, "pocket": "green", "shown": "red"},
            "The deck has only 4 red cards, and they have all been shown.",
        ),
    ],
)
def test_an_illegal_move_is_refused_with_the_reason_and_changes_nothing(game, moves, refused, reason):
    game.start("battleroulette", moves)
    before = game.table.snapshot()
    response = game.post("/api/moves", move=refused)
    assert (response.status_code, response.json["message"]) == (422, reason)
    assert game.table.snapshot() is before


def test_refusals_are_in_the_language_of_the_device(game):
    game.start("battleroulette")
    game.client.set_cookie("language", "ja")
    assert game.post("/api/moves", move=PASS).json["message"] == "先にAkiがチップを賭けます。"
    refused = game.client.post("/api/games", json={"game": "battleroulette", "players": NAMES[:5]})
    assert refused.json["message"] == "バトルーレットは3〜4人用です。5人では遊べません。"
    assert game.table.snapshot().names == tuple(NAMES[:3])


BETS = [bet(0, "red", by=1), bet(1, "red", by=2)]


@pytest.mark.parametrize(
    ("fix", "fixed"),
    [
        ({"index": 1, "action": "earlier"}, BETS[::-1]),
        ({"index": 0, "action": "remove"}, BETS[1:]),
        ({"index": 0, "action": "pocket", "value": "green"}, [bet(0, "green", by=1), BETS[1]]),
        ({"index": 0, "action": "by", "value": 2}, [bet(0, "red", by=2), bet(1, "red", by=1)]),
    ],
)
def test_a_fix_changes_this_round_only_and_is_stored(game, running, fix, fixed):
    first_round = [*BETS, bet(2, "red", by=0), {"type": "result", "pocket": "red"}]
    game.start("shuffleroulette", [*first_round, *BETS], miss_penalty="bettor")
    assert game.post("/roulette/fix", **fix).status_code == 200
    assert game.moves() == [*first_round, *fixed]
    assert list(running.store.games.load(game.table.snapshot().game_id).record.moves) == game.moves()


def test_a_players_two_chips_can_be_swapped(game):
    game.start("battleroulette", [*LAP_1, *LAP_2])
    game.post("/roulette/fix", index=1, action="other_chip")
    assert [move["chip"] for move in game.moves()] == [0, 3, 4, 5, 2, 1]


@pytest.mark.parametrize(
    ("fix", "status"),
    [
        ({"index": 1, "action": "earlier"}, 422),
        ({"index": 0, "action": "shown", "value": "red"}, 422),
        ({"index": 0, "action": "pocket", "value": "blue"}, 400),
        ({"index": 3, "action": "remove"}, 400),
        ({"index": 0, "action": "type", "value": "pass"}, 400),
        ({"index": 0, "action": "remove", "revision": 0}, 409),
    ],
)
def test_a_fix_that_breaks_the_rules_changes_nothing(game, fix, status):
    game.start("battleroulette", LAP_1)
    assert game.post("/roulette/fix", **fix).status_code == status
    assert game.moves() == LAP_1


def test_the_roulette_routes_leave_ushikoro_alone(game):
    game.start("ushikoro", [{"type": "reveal", "cards": [1, 1, 1]}])
    assert game.post("/roulette/fix", index=0, action="remove").status_code == 400
    assert len(game.moves()) == 1


def test_the_payout_stays_until_someone_moves_on_and_explains_each_chip(game):
    moves = [*BETS, bet(2, "black", by=0), {"type": "result", "pocket": "red"}]
    game.start("shuffleroulette", moves, miss_penalty="bettor")
    text = game.text()
    assert "Aki’s Dog : number 1 on Red +3" in text
    assert "Aki’s Dog : put Chie’s Rabbit on Black: a miss −1" in text
    game.post("/roulette/scene", stage="scheme")
    assert game.stage() == "scheme"
    game.post("/api/undo")
    assert game.stage() == "table"
    game.post("/api/undo")
    assert "Take Chie’s Rabbit back off Black." in game.text()


def test_odds_are_off_until_asked_for_and_then_follow_the_public_cards(game):
    game.start("battleroulette", [*LAP_1, *LAP_2[:2]])
    assert "%" not in game.text()
    game.post("/roulette/scene", odds=True)
    game.post("/api/moves", move=LAP_2[2])
    assert re.findall(r"\d/\d · \d+%", game.text()) == ["1/7 · 14%", "4/7 · 57%", "2/7 · 29%"]
    game.start("battleroulette")
    assert "%" not in game.text()


def test_factions_that_do_not_match_the_setup_are_pointed_out(game):
    game.client.post("/new/shuffleroulette", data=FORM)
    for move in [bet(0, "red"), bet(1, "red"), bet(2, "red"), {"type": "result", "pocket": "red"}] * 4:
        assert "show your faction card" not in game.text()
        game.post("/api/moves", move=move)
    game.post("/api/moves", move={"type": "unmask", "shills": [0, 1]})
    assert "does not match the faction cards" in game.text()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["shuffleroulette", "battleroulette"])
def test_every_moment_of_an_odd_game_draws_and_names_stay_text(game, name):
    """An imported game may have any names, animals and set-up."""
    seats = [Seat(f'<i>"{number}', animals=("dog", "<i>")) for number in range(4)]
    record, _ = play_out(name, 4, 2, {"bet_order": "table"}, random.Random(3))
    game.table.start(name, seats, 2, record.options, {"teach": True, "cards": "<i>"})
    for number, move in enumerate(record.moves):
        game.post("/api/moves", move=move)
        if move["type"] == "result" and number % 2:
            game.post("/roulette/scene", stage="table")
        page = game.client.get("/play", headers={"Accept-Language": ("en", "ja")[number % 2]})
        assert page.status_code == 200
        assert "<i>" not in page.text
        assert '&gt;"' not in page.text
        assert "/camera/" not in page.text
    assert game.table.snapshot().state.finished
