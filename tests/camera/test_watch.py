"""`makiba watch`, `makiba read` on a video, and the demo's recording."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from companion import demo
from companion.cli import cli
from models.training.film import Film
from tests.support.filmed_game import DEMO_MOVES, FilmedGame
from tests.support.ushikoro import spelled_out

RESIN = Path(__file__).parents[3] / "shared" / "tables" / "resin"
THROWS = RESIN.parents[1] / "throws"
SHORTEST_FILMS = 3  # the others take most of a minute


def watch(video, profile, *options, players="Aki,Ben,Chie"):
    taught = ["--profile", str(profile)] if profile else []
    return CliRunner().invoke(cli, ["watch", str(video), *taught, "--players", players, *options])


@pytest.mark.slow
def test_with_nothing_taught_the_demo_is_followed_to_the_end_and_so_is_its_log(tmp_path):
    result = watch(demo.RECORDING, None, "--keep-going", "--json", "--log", str(tmp_path / "game.jsonl"))
    assert watch(tmp_path / "game.jsonl", None, "--keep-going", "--json").stdout == result.stdout
    record = json.loads(result.stdout)
    assert record["moves"] == [spelled_out(move) for move in DEMO_MOVES], result.stderr
    assert (record["players"], "stopped" in record) == (["Aki", "Ben", "Chie"], False)


@pytest.mark.slow
@pytest.mark.skipif(not RESIN.exists(), reason="needs ../shared")
def test_a_recording_from_another_generator_is_followed_to_the_end(tmp_path):
    record = json.loads((RESIN / "game.json").read_text(encoding="utf-8"))["record"]
    assert CliRunner().invoke(cli, ["teach", str(RESIN / "teach"), "--out", str(tmp_path / "p")]).exit_code == 0
    followed = json.loads(watch(RESIN / "game.mp4", tmp_path / "p", "--json", players="A,B,C,D").stdout)
    assert followed["moves"] == record["moves"]


def test_it_stops_where_a_tap_is_needed_and_says_why(film_profile_file, tmp_path):
    game = FilmedGame(2).play([1, 1], [2, 4])
    game.throw(1, 4)
    game.film.hold(1)
    game.note("roll", standing=1)
    game.pick_up()
    game.play(2)
    video = game.film.write_video(tmp_path / "うしコロ.mp4")
    result = watch(video, film_profile_file, "--sets", "1,0", "--first", "1", players="あき、べん")
    assert (result.exit_code, result.stdout.splitlines()[:2]) == (
        0,
        ["Turn 1: あき 1, べん 1", "Turn 2: あき 4, べん 2"],
    )
    assert result.stderr.endswith("in turn 2: it saw another number of cows than the 6 of べん's roll\n")

    record = json.loads(watch(video, film_profile_file, "--keep-going", "--json", players="A,B").stdout)
    assert (len(record["moves"]), record["unsure"]) == (4, [2])


def test_read_gives_one_reading_for_each_throw_and_none_for_cows_set_down(film_profile_file, tmp_path):
    film, landed = Film(), []
    for standing in (1, 3):
        with film.hand("roll"):
            film.table.put_cows("roll")
        with film.hand("far"):
            film.table.put_cows("far", standing=standing)
        film.hold(1.5)
        film.throw("roll", standing, fallen=2)
        landed.append(film.now)
        film.hold(0.8)
    video = film.write_video(tmp_path / "throws.MP4")
    result = CliRunner().invoke(cli, ["read", str(video), "--profile", str(film_profile_file), "--json"])
    readings = [json.loads(line) for line in result.stdout.splitlines()]
    assert [sorted(cow["pose"][0] for cow in one["cows"]) for one in readings] == [list("ffs"), list("ffsss")]
    assert [one["time"] for one in readings] == pytest.approx(landed, abs=0.3)


@pytest.mark.slow
@pytest.mark.skipif(not THROWS.exists(), reason="needs ../shared")
def test_each_throw_of_real_dice_is_read_once():
    labels = map(json.loads, (THROWS / "labels.jsonl").read_text(encoding="utf-8").splitlines())
    for label in sorted(labels, key=lambda one: (THROWS / one["file"]).stat().st_size)[:SHORTEST_FILMS]:
        lines = CliRunner().invoke(cli, ["read", str(THROWS / label["file"]), "--json"]).stdout.splitlines()
        throws = [sorted(die["value"] for die in json.loads(line)["dice"]) for line in lines]
        assert throws == [sorted(values) for values in label["throws"]], label["file"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"video": "missing.mp4"}, "missing.mp4: no such"),
        ({"video": __file__}, "test_watch.py: not a video"),
        ({"profile": __file__}, "test_watch.py"),
        ({"players": "Aki"}, "2 to 4 players"),
        ({"players": "Aki,,Ben"}, "name"),
        ({"players": "Aki､Ａｋｉ"}, "different name"),
        ({"options": ("--sets", "0,0,1")}, "a different set"),
        ({"options": ("--sets", "0,x")}, "a different set"),
        ({"options": ("--first", "3")}, "first player"),
    ],
)
def test_bad_input_gets_one_line(change, cause):
    given = {"video": demo.RECORDING, "profile": demo.PROFILE, "players": "A,B,C", "options": (), **change}
    result = watch(given["video"], given["profile"], *given["options"], players=given["players"])
    assert (result.exit_code, result.stdout, len(result.stderr.splitlines())) == (1, "", 1)
    assert cause in result.stderr
