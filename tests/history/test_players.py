"""Who is who: spellings, blank seats, regulars and renaming."""

from dataclasses import replace
from datetime import timedelta

import pytest

from tests.support.evening import REVEAL, play_through, start, submit


def figures(running):
    return {row.name: row.plays for row in running.store.history.leaders("ushikoro", 20)}


def rename(client, name, new_name):
    return client.post("/history/players/rename", data={"name": name, "new_name": new_name}, follow_redirects=True).text


def test_a_known_player_keeps_their_spelling_and_a_blank_seat_is_nobody(running, client):
    for names in (["Aki", "アキ", "Player 3"], ["ＡＫＩ", "ｱｷ", "プレイヤー3"], ["a\u200bki", "Player 2"]):
        play_through(running.table, names)
    assert figures(running) == {"Aki": 3, "アキ": 2}
    assert [name for name, _ in running.store.history.regulars()] == ["Aki", "アキ"]
    form = client.get("/new/ushikoro").text
    assert ('value="Aki"' in form, 'value="Player 2"' in form) == (True, False)


def test_renaming_reaches_every_game_and_the_table(running, client):
    old = play_through(running.table, ["Akk", "Ben"])
    running.store.players.add_regular("Akk")
    start(running.table, ["Ben", "Akk"])
    assert "The name was changed" in rename(client, "Akk", "aki")
    assert "The name was changed" in rename(client, "aki", "Aki")
    assert submit(running.table, {"type": "reveal", "cards": [1, 2]}).names == ("Ben", "Aki")
    assert running.store.games.load(old.game_id).names == ("Aki", "Ben")
    assert [(one.name, one.regular, one.plays) for one in running.store.players.known(9)] == [
        ("Aki", True, 1),
        ("Ben", False, 1),
    ]


def test_renaming_to_a_known_name_merges_the_two(running, client):
    play_through(running.table, ["Aki", "Ben"])
    play_through(running.table, ["Akk", "Ben"])
    running.store.players.add_regular("Akk")
    assert "now one player" in rename(client, "Akk", "ＡＫＩ")
    assert figures(running) == {"Aki": 2, "Ben": 2}
    assert [(player.name, player.plays) for player in running.store.players.regulars()] == [("Aki", 2)]


@pytest.mark.parametrize(
    ("new_name", "reason"),
    [("ben", "played in the same game"), ("\u3164", "can be seen"), (" ", "1 to 64"), ("Player 2", "without a name")],
)
def test_a_refused_rename_changes_nothing(running, client, new_name, reason):
    game = play_through(running.table)
    assert reason in rename(client, "Aki", new_name)
    assert running.table.snapshot() is game
    assert running.store.games.load(game.game_id).names == game.names


def test_a_regular_added_beforehand_keeps_their_name_in_a_cafe(running, client):
    running.store.players.set_cafe(True)
    for name in ("Owner", "owner", "\u200b"):
        client.post("/history/players/regular", data={"name": name, "regular": "on"})
    assert [name for name, _ in running.store.history.regulars()] == ["Owner"]
    play_through(running.table, ["OWNER", "Yamada"])
    assert figures(running) == {"Owner": 1}


def test_latest_games_and_records_go_by_date(running):
    game = play_through(running.table)
    earlier = [running.store.games.add(replace(game, started=game.started - timedelta(days))) for days in (2, 1, 3)]
    history = running.store.history
    assert [past.id for past in history.games_of("Aki", 2)] == [game.game_id, earlier[1].game_id]
    assert history.best("ushikoro", "score").game_id == earlier[2].game_id


def test_only_a_managing_device_renames_or_takes_a_backup(running, new_device):
    start(running.table)
    submit(running.table, REVEAL)
    _, guest = new_device(), new_device()
    assert guest.post("/history/players/rename", data={"name": "Aki", "new_name": "X"}).status_code == 403
    assert guest.get("/history/backup").status_code == 403


def test_the_api_refuses_namesakes_with_the_same_code_however_they_are_spelt(client):
    for players in (["Aki", "Aki"], ["アキ", "ｱｷ"]):
        answer = client.post("/api/games", json={"game": "ushikoro", "players": players})
        assert (answer.status_code, answer.json["error"]) == (409, "same_name")
