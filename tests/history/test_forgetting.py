"""Forgotten names and photos are gone from the disk, not only from the pages."""

from companion.table import Table
from tests.support.evening import REVEAL, photo_of, play_through, roll, start, submit

GUESTS = ("Owner", "Yamada", "すずき")


def on_disk(running, data):
    data = data.encode() if isinstance(data, str) else data[-200:-100]
    return any(data in path.read_bytes() for path in running.data_dir.iterdir() if path.suffix != ".lock")


def open_cafe(client):
    assert client.post("/settings/keeping", data={"cafe": "on", "photo_cap": 200}).status_code == 303


def test_a_cafe_forgets_guests_with_the_last_move_and_keeps_regulars(running, client):
    start(running.table, ["Owner", "Yamada"])
    client.post("/history/players/regular", data={"name": "Owner", "regular": "on"})
    open_cafe(client)
    game = play_through(running.table, GUESTS, photos=True)

    assert [on_disk(running, name) for name in GUESTS] == [True, False, False]
    assert not any(on_disk(running, one.step.evidence.jpeg) for one in game.rolls)
    assert [name for name, _ in running.store.history.regulars()] == ["Owner"]

    page, photo = f"/history/games/{game.game_id}", f"/history/photos/{game.last_roll.photo}.jpg"
    assert "すずき" in client.get(page).text
    assert client.get(photo).data == game.last_roll.evidence.jpeg
    running.table.close(game.revision)
    assert "すずき" not in client.get(page).text
    assert "Guest 3" in client.get(page).text
    assert client.get(photo).status_code == 404
    assert [result.score for result in running.store.history.games(1)[0].results] == list(game.state.scores)


def test_in_a_cafe_the_last_move_can_still_be_undone(running, client):
    open_cafe(client)
    game = running.table.undo(play_through(running.table, GUESTS).revision)
    assert Table(running.store).snapshot().names == GUESTS
    running.table.redo(game.revision)
    assert not on_disk(running, "Yamada")


def test_a_cafe_forgets_an_abandoned_game_when_the_next_begins(running, client):
    open_cafe(client)
    start(running.table, GUESTS)
    submit(running.table, REVEAL)
    submit(running.table, roll(1), photo_of(1, 2))
    assert on_disk(running, "Yamada")
    assert on_disk(running, photo_of(1, 2).jpeg)
    start(running.table)
    assert not on_disk(running, "Yamada")
    assert not on_disk(running, photo_of(1, 2).jpeg)


def test_past_guests_can_be_forgotten_later(running, client):
    play_through(running.table, GUESTS, photos=True)
    start(running.table, ["Aki", "Ben"])
    client.post("/settings/forget-guests")
    assert not on_disk(running, "Yamada")
    assert running.store.photos.used_mb == 0
    assert Table(running.store).snapshot().names == ("Aki", "Ben")


def test_a_name_forgotten_in_mid_game_stays_forgotten(running, client):
    start(running.table, GUESTS)
    client.post("/history/players/forget", data={"name": "Yamada"})
    assert submit(running.table, REVEAL).names == ("Owner", "Guest 2", "すずき")
    assert not on_disk(running, "Yamada")


def test_deleting_a_game_leaves_the_one_on_the_table(running, client):
    old = play_through(running.table, GUESTS, photos=True)
    game = start(running.table)
    client.post(f"/history/games/{old.game_id}/delete")
    assert running.table.snapshot() is game
    assert not on_disk(running, "Yamada")
    assert not on_disk(running, old.last_roll.evidence.jpeg)
    assert running.store.history.totals() == {}


def test_deleting_everything_clears_the_table_too(running, client):
    play_through(running.table, GUESTS, photos=True)
    running.store.players.set_regular("Owner", True)
    client.post("/history/delete")
    assert running.table.snapshot() is None
    assert not any(on_disk(running, name) for name in GUESTS)
    assert "No games yet" in client.get("/history/").text
