import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from companion.cli.read import command
from models.training.film import Film
from vision.detections import Card, Cow, Detections, Die, Stone
from vision.images import encode_jpeg, load_image

SEEN = Detections(
    cows=(Cow(np.float32(41.6), 30.2, 40, True, 0.99449, True), Cow(90, 30, 40, False, np.float32(0.5), np.False_)),
    dice=(Die(20, 80, 25, 3, 0.98, True),),
    stones=(Stone(120, 80, 15),),
    cards=(Card(70, 70, ((50, 50), (90, 50), (90, 90), (50, 90)), 0, 2, 0.6, False),),
)


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("うし.jpg").write_bytes(encode_jpeg(np.zeros((100, 140, 3), np.uint8)))
    return lambda *words: CliRunner().invoke(command, words, catch_exceptions=False)


@pytest.fixture
def made_up_reading(monkeypatch):
    monkeypatch.setattr("vision.reader.read_pieces", lambda *_: SEEN)


def test_json_is_one_line_a_picture(read, made_up_reading):
    result = read("うし.jpg", "./うし.jpg", "--json", "--save", "out")
    first, second = map(json.loads, result.stdout.splitlines())
    assert first == {
        "file": "うし.jpg",
        "cows": [
            {"x": 42, "y": 30, "pose": "standing", "confidence": 0.994, "sure": True},
            {"x": 90, "y": 30, "pose": "fallen", "confidence": 0.5, "sure": False},
        ],
        "dice": [{"x": 20, "y": 80, "value": 3, "confidence": 0.98, "sure": True}],
        "stones": [{"x": 120, "y": 80}],
        "cards": [{"x": 70, "y": 70, "set": 0, "card": 2, "confidence": 0.6, "sure": False}],
    }
    assert second["file"] == "./うし.jpg"


def test_the_summary_says_what_is_unsure(read, made_up_reading):
    assert read("うし.jpg").stdout.splitlines() == [
        "うし.jpg",
        "  Cows    2 (1 standing, 1 fallen; 1 unsure)",
        "  Dice    showing 3",
        "  Stones  1",
        "  Cards   card 2 of set 0 (unsure)",
    ]


def test_saved_pictures_show_the_findings_and_never_replace_an_input(read, made_up_reading):
    original = Path("うし.jpg").read_bytes()
    Path("うし-read.jpg").write_bytes(original)
    read("うし.jpg", "うし-read.jpg", "--save", ".")
    assert Path("うし-read.jpg").read_bytes() == original
    assert load_image("うし-read-2.jpg").max() > 200


@pytest.mark.parametrize("words", [("absent.png",), ("notes.txt",), ("うし.jpg", "--profile", "notes.txt")])
def test_bad_input_gets_one_line_naming_the_file(read, words):
    Path("notes.txt").write_text("hello")
    result = read(*words)
    [line] = result.output.splitlines()
    assert result.exit_code == 1 and f"{words[-1]}: " in line


@pytest.mark.parametrize("shape", [(1, 1), (3, 4000), (200, 300)])
def test_a_blank_picture_of_any_shape_is_read_without_a_profile(read, shape):
    Path("blank.jpg").write_bytes(encode_jpeg(np.full((*shape, 3), 128, np.uint8)))
    assert read("blank.jpg").stdout == "blank.jpg\n  Nothing found\n"


@pytest.mark.slow
def test_a_taught_profile_reads_cards(read):
    from companion.cli.teach import command as teach

    film = Film()
    film.write_teaching_folder(Path("teach"), sets=2, photos_a_pose=1, marks=True)
    assert CliRunner().invoke(teach, ["teach", "--out", "table.profile"]).exit_code == 0
    film.table.lay_card(1, 3)
    Path("reveal.jpg").write_bytes(encode_jpeg(film.still()))
    [card] = json.loads(read("reveal.jpg", "--profile", "table.profile", "--json").stdout)["cards"]
    assert (card["set"], card["card"], card["sure"]) == (1, 3, True)
    assert (card["x"], card["y"]) == pytest.approx(film.card_centre(1), abs=3)
