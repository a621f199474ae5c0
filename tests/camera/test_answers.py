"""The routes by which the players answer the camera, with an eye that sees what the test tells it to."""

import io
import json
import queue
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from calibration.profile_file import load_profile
from companion.camera import service
from companion.camera.eye import Eye
from companion.camera.photos import photograph
from companion.match import Seat
from companion.referee.looks import AreaLook, CardLook, Survey
from tests.camera.fakes import FakeCamera
from tests.camera.made_up import Sitting
from tests.support.waiting import wait_until
from vision.images import decode_image

AREA = ((40.0, 40.0), (700.0, 40.0), (700.0, 470.0), (40.0, 470.0))
PHOTO = photograph(np.full((540, 960, 3), 200, np.uint8), AREA, 20)


class Live(Sitting):
    """A sitting whose looks go through the running camera."""

    def __init__(self, running, client, profile, monkeypatch):
        self.camera, self.client, self.taught = running.camera, client, []
        looks = self._looks = queue.Queue()

        class ToldEye(Eye):
            surveyed = None

            def see(self, frame, needs):
                if self.surveyed is not None:
                    looks.task_done()
                told, self.surveyed = looks.get() if looks.qsize() else ((), None)
                self.time = frame.time
                return [replace(look, time=frame.time) for look in told]

            def survey(self):
                return replace(self.surveyed, time=self.time)

        monkeypatch.setattr(service, "Eye", ToldEye)
        running.table.start("ushikoro", [Seat(name, card_set=seat) for seat, name in enumerate(("Aki", "Ben"))])
        self.camera.on_correction = lambda key, image, cows: self.taught.append((key, image.shape, cows))
        self.camera.set_profile(profile)
        self.camera.set_source(FakeCamera())
        self.camera.start()
        super().__init__(door=running.table)

    @property
    def question(self):
        return self.camera.status().question

    @property
    def notices(self):
        return self.camera.status().notices

    def see(self, *looks, after=0, survey=None):
        looks = [replace(look, photo=PHOTO) if isinstance(look, AreaLook) else look for look in looks]
        self._looks.put((looks, survey or Survey(0)))
        wait_until(lambda: not self._looks.unfinished_tasks)

    def post(self, route, expect=200, **fields):
        response = self.client.post(route, json={"revision": self.door.snapshot().revision, **fields})
        assert response.status_code == expect, response.json
        return response.json


@pytest.fixture
def at(running, client, film_profile, monkeypatch):
    return Live(running, client, film_profile, monkeypatch)


@pytest.fixture
def rolling(at):
    """Two cows are to be rolled, and then four."""
    at.reveal(1, 4)
    return at


def test_flipping_a_cow_rewrites_the_roll_and_teaches_the_profile(rolling):
    rolling.throw("Sf")
    cow = rolling.lying[1]
    rolling.post("/camera/flip", cow=1)
    assert rolling.story == [[1, 4], 2]
    [(key, shape, [(centre, standing)])] = rolling.taught
    assert (shape, centre, standing) == ((540, 960, 3), pytest.approx((cow.x, cow.y)), True)
    rolling.change(0, standing=False)
    assert rolling.story == [[1, 4], 2], "the players' verdict beats the camera's"
    rolling.post("/camera/flip", cow=1)
    assert (rolling.story, rolling.taught[-1]) == ([[1, 4], 1], (key, shape, []))


def test_only_a_cow_of_the_last_move_can_be_flipped(rolling):
    rolling.roll("Sf")
    for cow in (2, -1):
        assert rolling.post("/camera/flip", 409, cow=cow)["error"] == "nothing_to_flip"
    rolling.post("/camera/flip", 400, cow="1")
    rolling.post("/camera/flip", 409, cow=0, revision=0)
    rolling.post("/api/moves", move={"type": "roll", "standing": 0})
    rolling.post("/camera/flip", 409, cow=0)
    assert (rolling.story, rolling.taught) == ([[1, 4], 1, 0], [])


def test_a_question_is_answered_by_flipping_and_confirming(rolling):
    rolling.roll("f?")
    asked = rolling.question.id
    assert rolling.client.get(f"/camera/questions/{asked}.jpg").data == PHOTO.jpeg
    rolling.post("/camera/flip", cow=1, question=asked)
    assert (rolling.story, rolling.question.standing) == ([[1, 4]], 0)
    rolling.post("/camera/answer", question=asked)
    assert (rolling.story, rolling.question) == ([[1, 4], 0], None)
    assert [standing for _, standing in rolling.taught[0][2]] == [False]
    assert rolling.client.get(f"/camera/questions/{asked}.jpg").status_code == 404
    rolling.post("/camera/answer", 409, question=asked)


@pytest.mark.parametrize(("poses", "count", "taught"), [("S¿", 2, [True]), ("?¿", 1, []), ("S¿", 0, None)])
def test_a_count_teaches_only_the_cows_that_it_settles(rolling, poses, count, taught):
    rolling.roll(poses)
    rolling.post("/camera/answer", question=rolling.question.id, standing=count)
    assert rolling.story == [[1, 4], count]
    assert rolling.door.snapshot().last_step.photo is not None
    assert [[standing for _, standing in cows] for *_, cows in rolling.taught] == ([] if taught is None else [taught])


@pytest.mark.parametrize(("poses", "route"), [("SS", "/camera/again"), ("S?", "/camera/again"), ("SS", "/api/undo")])
def test_after_roll_again_or_undo_the_cows_lying_there_are_not_taken(rolling, poses, route):
    rolling.throw(poses)
    rolling.post(route)
    rolling.lay(rolling.lying)
    assert (rolling.story, rolling.question) == ([[1, 4]], None)
    rolling.clear()
    rolling.throw("ff")
    assert rolling.story == [[1, 4], 0]


def test_after_undoing_a_reveal_the_cards_lying_there_are_not_taken(rolling):
    rolling.post("/api/undo")
    rolling.see(CardLook(0, rolling.face_up))
    assert rolling.story == []
    rolling.reveal(2, 4)
    assert rolling.story == [[2, 4]]


@pytest.mark.parametrize(
    ("seen", "right", "fields"),
    [
        ({"ranch": 2}, "table", (3, 4)),
        ({"prairie": 5}, "table", (4, 6)),
        ({"ranch": 2, "prairie": 4}, "table", (3, 5)),
        ({"ranch": 2}, "score", (4, 4)),
    ],
)
def test_one_tap_makes_either_side_of_a_field_right(at, seen, right, fields):
    at.reveal(1, 1, **seen)
    at.post("/camera/notice", notice=at.notices[0].id, right=right)
    assert ((at.state.ranch, at.state.prairie), at.notices) == (fields, ())


def test_trusting_the_die_goes_back_to_its_turn_and_redo_returns(at):
    at.reveal(1, 1)
    at.reveal(2, 2)
    at.reveal(3, 3, die=2)
    at.post("/camera/notice", notice=at.notices[0].id, right="table")
    assert (at.state.turn, at.story, len(at.door.snapshot().redo)) == (2, [[1, 1]], 2)


def test_an_unclear_topple_is_accepted_with_one_tap(rolling):
    rolling.throw("SS")
    rolling.change(0, standing=False, sure=False)
    rolling.post("/camera/notice", notice=rolling.notices[0].id, right="table")
    assert (rolling.story, rolling.notices) == ([[1, 4], 1], ())


def test_a_misread_report_has_the_photo_both_verdicts_and_the_profile_but_no_name(rolling, tmp_path):
    assert rolling.client.get("/camera/misread.zip").status_code == 404
    rolling.throw("Sf")
    rolling.post("/camera/flip", cow=0)
    with zipfile.ZipFile(io.BytesIO(rolling.client.get("/camera/misread.zip").data)) as archive:
        text, photo = archive.read("report.json"), decode_image(archive.read("photo.jpg"), "photo")
        profile = load_profile(tmp_path / archive.extract("table.profile", tmp_path))
    report = json.loads(text)
    assert [cow["pose"] for cow in report["reading"] + report["correction"]] == ["standing", *["fallen"] * 3]
    assert report["reading"][0]["x"] == pytest.approx(rolling.lying[0].x, abs=0.1)
    assert photo.shape[1::-1] == profile.size
    assert b"Aki" not in text


def test_a_stored_photo_holds_the_rolling_area_and_nothing_beyond():
    room = np.full((400, 400, 3), (0, 0, 255), np.uint8)
    down, across = np.indices((400, 400))
    room[abs(down - 200) + abs(across - 200) < 140] = 100
    photo = photograph(room, ((200, 100), (300, 200), (200, 300), (100, 200)), 20)
    assert (photo.origin, photo.width, photo.height) == ((80, 80), 240, 240)
    assert np.abs(decode_image(photo.jpeg, "photo").astype(int) - 100).max() < 5
