"""Export, import, and names that look like code."""

import csv
import io
import re
from pathlib import Path

import pytest

from companion import records
from companion.history import sources
from tests.support.evening import REVEAL, play_through, roll, start, submit, upload

SAMPLES = (Path(__file__).parents[1] / "samples" / "records-format-1.jsonl").read_bytes()
SHORT = {"game": "ushikoro", "players": ["Aki", "Ben", "Chie"], "moves": [REVEAL]}
AWKWARD = ("<script>alert(1)</script>", "=1+1", "'; --", '＠あ,"き"')


def without_numbers(table):
    return re.sub(r"(?m)^\d+,", "", table)


def test_an_export_replays_and_imports_to_the_same_history(running, client):
    upload(client, SAMPLES)
    played = play_through(running.table)
    running.store.players.forget("Ben")
    start(running.table, ["Dai", "Emi", "Fumi"], options={"exchange": "once"})
    running.table.undo(submit(running.table, REVEAL).revision)
    exported, scores = client.get("/history/games.json").data, client.get("/history/games.csv").text

    last_finished = list(records.parse_records(exported, "export"))[-2]
    assert records.replay(last_finished)[-1].state == played.state
    assert "already here" in upload(client, exported)
    assert client.get("/history/games.json").data == exported

    client.post("/history/delete")
    upload(client, exported)
    assert client.get("/history/games.json").data == exported

    assert without_numbers(client.get("/history/games.csv").text) == without_numbers(scores)


def test_every_kind_of_imported_game_has_its_page_and_its_record(running, client):
    upload(client, SAMPLES)
    games = running.store.history.games(100)
    assert {game.game for game in games} == {"ushikoro", "shuffleroulette", "battleroulette"}
    for game in games:
        assert client.get(f"/history/games/{game.id}").status_code == 200
        assert client.get(f"/history/games/{game.id}.json").json["game"] == game.game
        assert client.post(f"/history/games/{game.id}/resume", follow_redirects=True).status_code == 200


def test_an_undated_record_is_not_imported_twice(running, client):
    upload(client, SHORT)
    assert "1 game was already here" in upload(client, SHORT, SHORT | {"players": ["Dai", "Emi", "Fumi"]})
    assert len(running.store.history.games(10)) == 2


def test_one_bad_record_stops_the_whole_import_and_is_named(running, client):
    page = upload(client, SAMPLES, [SHORT, SHORT | {"moves": [REVEAL, roll(9)]}])
    assert "Nothing was imported. 夜.json, record 2: Move 2:" in page
    assert "何も読み込んでいません" in upload(client, b"\x00\xff junk", language="ja")
    assert running.store.history.games(10) == []


def test_too_many_games_at_once(client, monkeypatch):
    monkeypatch.setattr(sources, "MAX_GAMES", 2)
    assert "at most 2 games" in upload(client, [SHORT] * 3)


@pytest.mark.parametrize(
    "extras",
    [
        {"started": "0001-01-01T00:00:00+23:00"},
        {"started": ["soon"]},
        {"started": "2026-01-31"},
        {"seats": "none"},
        {"seats": [{"colour": '"><b>', "animals": ["../x"]}] * 3},
        {"seats": [{}]},
    ],
)
def test_odd_extra_fields_are_passed_over(running, client, extras):
    assert "1 game was imported" in upload(client, SHORT | extras)
    assert [result.colour for result in running.store.history.games(1)[0].results] == ["red", "blue", "yellow"]


def test_the_csv_opens_in_japanese_excel_with_names_as_text(running, client):
    game = play_through(running.table, AWKWARD)
    data = client.get("/history/games.csv", headers={"Accept-Language": "ja"}).data
    assert data.startswith(b"\xef\xbb\xbf")
    assert data.endswith(b"\r\n")
    header, *rows = csv.reader(io.StringIO(data.decode("utf-8-sig")), quoting=csv.QUOTE_NONNUMERIC)
    assert header[4:6] == ["プレイヤー", "得点"]
    assert [row[4] for row in rows] == [AWKWARD[0], "'=1+1", "'; --", "'" + AWKWARD[3]]
    assert [row[5] for row in rows] == list(game.state.scores)


def test_awkward_names_stay_text_on_every_page(running, client):
    game = play_through(running.table, AWKWARD)
    pages = [client.get(path) for path in ("/history/", f"/history/games/{game.game_id}", "/history/players/")]
    pages += [client.get("/history/players/one", query_string={"name": name}) for name in AWKWARD]
    for page in pages:
        assert "&lt;script&gt;alert(1)" in page.text
        assert "<script>alert" not in page.text


def test_paging_reaches_every_game_once(running, client):
    upload(client, [SHORT | {"started": f"2026-01-{1 + number % 3:02}T10:00:00Z"} for number in range(35)])
    seen, path = [], "/history/"
    while path:
        page = client.get(path).text
        seen += re.findall(r'href="/history/games/(\d+)"', page)
        path = next(iter(re.findall(r'href="(/history/\?before=\d+)"', page)), None)
    assert sorted(map(int, seen)) == list(range(1, 36))
