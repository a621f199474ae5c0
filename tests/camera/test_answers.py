"""The routes by which the players answer the camera, with a pipeline that sees what the test tells it to."""

import html
import io
import json
import queue
import re
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from calibration.profiles.profile_file import load_profile
from companion.camera import photos
from companion.camera.pipeline import Pipeline
from companion.camera.scene import Scene
from companion.match import Seat
from companion.referee.events import SeenCow
from companion.table.door import Table
from tests.camera.fakes import FakeCamera
from tests.camera.made_up import SECOND_THOUGHTS, Sitting
from tests.support.evening import roll
from tests.support.waiting import wait_until
from vision.detections import Crop
from vision.images import decode_image


class Live(Sitting):
    """A sitting whose observations go through the running camera, by its own clock."""

    def __init__(self, running, client, profile, monkeypatch):
        self.camera, self.client, self.taught = running.camera, client, []
        told = self._told = queue.Queue()
        super().__init__(door=running.table)

        def see(_pipeline, _frame):
            if self._heard:
                told.task_done()
            self._heard = told.qsize()
            return told.get() if self._heard else []

        self._heard, webcam = False, FakeCamera()
        grab = webcam.grab
        monkeypatch.setattr(webcam, "grab", lambda: grab() and self.now + next(self.ids) * 1e-6)
        monkeypatch.setattr(Pipeline, "see", see)
        monkeypatch.setattr(Scene, "interval", 0)
        running.table.start("ushikoro", [Seat(name, card_set=seat) for seat, name in enumerate(("Aki", "Ben"))])
        monkeypatch.setattr(running.learner, "label_cows", self._label)
        running.profiles.borrow(profile)
        self.camera.set_source(webcam)
        self.camera.start()
        self.see()

    def _label(self, _tenure, key, image, cows):
        self.taught.append((key, image.shape, [((cow.x, cow.y), cow.standing) for cow in cows]))

    def _follower(self, card_sets, habits):
        return None

    @property
    def question(self):
        return self.camera.status().question

    @property
    def notices(self):
        return self.camera.status().notices

    def see(self, *observations, after=0.1):
        for seconds, batches in ((after, (observations, ())), (SECOND_THOUGHTS, ((), ()))):
            self.now += seconds
            for batch in batches:  # The second makes sure of a frame with the new time.
                self._told.put(batch)
            wait_until(lambda: not self._told.unfinished_tasks)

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
    cow = rolling.herd[1].thing
    rolling.post("/camera/flip", cow=1)
    assert rolling.story == [[1, 4], 2]
    [(key, shape, [(centre, standing)])] = rolling.taught
    assert (shape, centre, standing) == ((540, 960, 3), pytest.approx((cow.x, cow.y)), True)
    rolling.look_again(0, "f")
    assert rolling.story == [[1, 4], 2], "the players' verdict beats the camera's"
    rolling.post("/camera/flip", cow=1)
    assert (rolling.story, rolling.taught[-1]) == ([[1, 4], 1], (key, shape, []))


def test_a_flip_follows_the_marks_that_plus_and_minus_left(rolling):
    rolling.roll("ff")
    rolling.throw("f¿ff")
    rolling.post("/api/rewrite", move={"type": "roll", "standing": 1})
    rolling.post("/camera/flip", cow=0)
    assert [cow.standing for cow in rolling.game.last_step.evidence.cows] == [True, True, False, False]
    rolling.post("/api/rewrite", move={"type": "roll", "standing": 4})
    rolling.post("/camera/flip", 409, cow=0)
    assert rolling.rolls == [0, 4]


def test_only_a_cow_of_the_last_move_can_be_flipped(rolling):
    rolling.roll("Sf")
    for cow in (2, -1):
        assert rolling.post("/camera/flip", 409, cow=cow)["error"] == "nothing_to_flip"
    rolling.post("/camera/flip", 400, cow="1")
    rolling.post("/camera/flip", 409, cow=0, revision=0)
    rolling.post("/api/moves", move={"type": "roll", "standing": 0})
    rolling.post("/camera/flip", 409, cow=0)
    assert (rolling.story, rolling.taught) == ([[1, 4], 1, 0], [])


def test_a_cow_flipped_in_a_short_roll_stays_flipped_when_the_rest_is_rolled_in(rolling):
    rolling.roll("ff")
    rolling.throw("Sff")
    rolling.wait(2)
    asked = rolling.question
    assert rolling.client.get(f"/camera/questions/{asked.id}.jpg").data == asked.photo.jpeg
    rolling.post("/camera/flip", cow=1, question=asked.id)
    assert [cow.standing for cow in rolling.question.photo.cows] == [True, True, False]
    rolling.throw_in("S")
    assert (rolling.rolls, rolling.doubts, rolling.question) == ([0, 3], {}, None)
    assert rolling.client.get(f"/camera/questions/{asked.id}.jpg").status_code == 404


def test_a_count_tapped_for_an_old_question_does_not_land_on_a_new_throw(rolling):
    rolling.roll("ff")
    rolling.throw("Sff")
    rolling.wait(2)
    old = rolling.question.id
    rolling.pick_up()
    rolling.throw("SSS")
    rolling.wait(2)
    rolling.post("/camera/answer", 409, question=old, standing=1)
    assert (rolling.rolls, rolling.doubts) == ([0, 3], {2: "count"})


@pytest.mark.parametrize(("poses", "count", "taught"), [("S¿", 2, [True]), ("?¿", 1, [])])
def test_a_settled_doubt_teaches_only_the_cows_that_it_settles(rolling, poses, count, taught):
    rolling.roll(poses)
    rolling.post("/camera/settle", position=1, move={"type": "roll", "standing": count})
    rolling.wait(1)
    assert (rolling.story, rolling.doubts) == ([[1, 4], count], {})
    assert rolling.game.last_step.photo is not None
    assert [[standing for _, standing in cows] for *_, cows in rolling.taught] == [taught]


def test_an_answer_against_a_clear_view_is_queried_once_and_then_obeyed(rolling):
    rolling.roll("S¿")
    assert rolling.post("/camera/settle", 409, position=1, move=roll(0))["error"] == "against_the_camera"
    timeline = f"/timeline/{rolling.game.game_id}"
    editor = rolling.client.get(f"{timeline}/1", query_string={"move": json.dumps(roll(0))}).text
    assert 'id="queried"' in editor and rolling.doubts
    rolling.post(f"{timeline}/mend", **json.loads(html.unescape(re.search('data-body="(.*?)"', editor)[1])))
    rolling.wait(1)
    assert (rolling.rolls, rolling.doubts, rolling.taught) == ([0], {}, [])

    rolling.throw("SSf")
    rolling.wait(2)
    for status in (409, 200):
        rolling.post("/camera/answer", status, question=rolling.question.id, standing=0)
    assert rolling.rolls == [0, 0]


def test_a_doubt_outlives_a_restart_and_is_settled_turns_later(rolling, running):
    rolling.roll("S¿")
    rolling.roll("ffff")
    rolling.reveal(2, 2)
    assert Table(running.store).snapshot().steps[1].doubt == rolling.game.steps[1].doubt
    rolling.camera.set_source(None)
    before = rolling.state.scores[0]
    rolling.post("/camera/settle", position=1, move={"type": "roll", "standing": 2})
    assert (rolling.story, rolling.doubts, rolling.state.scores[0]) == ([[1, 4], 2, 0, [2, 2]], {}, before + 1)


@pytest.mark.parametrize(
    ("verdict", "status", "error"),
    [
        ({"position": 0}, 409, "stale_revision"),
        ({"position": 9}, 409, "stale_revision"),
        ({"position": 2, "move": {"type": "roll", "standing": 3}}, 409, "later_moves"),
        ({"position": 2, "move": {"type": "roll", "standing": 9}}, 422, None),
    ],
)
def test_a_verdict_that_does_not_fit_changes_nothing(rolling, verdict, status, error):
    rolling.roll("ff")
    rolling.roll("SS¿f")
    rolling.reveal(3, 2)
    while rolling.state.awaiting.kind == "roll":  # With a third stone the roller would have bought one of these cows.
        rolling.post("/api/moves", move={"type": "roll", "standing": rolling.state.awaiting.cows})
    rolling.camera.set_source(None)
    before = rolling.story, rolling.doubts
    assert error in (None, rolling.post("/camera/settle", status, **verdict)["error"])
    assert (rolling.story, rolling.doubts) == before


def test_a_second_throw_replaces_the_first_with_one_tap(rolling):
    rolling.roll("ff")
    rolling.roll("SS")
    second = rolling.game.steps[1].doubt.others[0]
    rolling.post("/camera/settle", position=1, move=second)
    rolling.roll("Sfff")
    assert (rolling.rolls, rolling.doubts) == ([2, 1], {})


@pytest.mark.parametrize(("poses", "route"), [("SS", "/camera/again"), ("S", "/camera/again"), ("SS", "/api/undo")])
def test_after_roll_again_or_undo_the_cows_lying_there_are_not_taken(rolling, poses, route):
    rolling.throw(poses)
    rolling.wait(2)
    rolling.post(route)
    rolling.see(*rolling.herd, after=1)
    assert (rolling.story, rolling.question) == ([[1, 4]], None)
    rolling.pick_up()
    rolling.throw("ff")
    assert (rolling.story, rolling.doubts) == ([[1, 4], 0], {})


def test_after_undoing_a_reveal_the_cards_lying_there_are_not_taken(rolling):
    rolling.post("/api/undo")
    rolling.see(*rolling.showing)
    assert rolling.story == []
    rolling.reveal(2, 4)
    assert rolling.story == [[2, 4]]


@pytest.mark.parametrize(("short", "over", "right"), [(2, 0, "table"), (1, 1, "table"), (2, 0, "score")])
def test_one_tap_makes_either_side_of_a_field_right(at, short, over, right):
    for number, is_out in ((1, False), (2, False), (3, False), (1, True)):
        at.reveal(number, number, ranch=at.state.ranch - is_out * short, prairie=at.state.prairie + is_out * over)
    at.wait(3)
    before = at.state
    at.post("/camera/notice", notice=at.notices[0].id, right=right)
    moved = (before.ranch - at.state.ranch, at.state.prairie - before.prairie)
    assert (moved, at.notices) == ((short, over) if right == "table" else (0, 0), ())


@pytest.mark.parametrize("right", ["table", "score"])
def test_one_tap_makes_either_side_of_a_pile_right(rolling, right):
    rolling.lay_out(stones=[1, 0])
    rolling.roll("Sf")
    rolling.lay_out(stones=[3, 0])
    rolling.roll("ffff")
    rolling.wait(3)
    [notice] = rolling.notices
    rolling.post("/camera/notice", notice=notice.id, right=right)
    assert (rolling.state.scores[0], rolling.notices) == (3 if right == "table" else 2, ())


def test_trusting_the_die_goes_back_to_its_turn_and_redo_returns(at):
    at.reveal(1, 1)
    at.reveal(2, 2)
    at.reveal(3, 3, die=2)
    at.post("/camera/notice", notice=at.notices[0].id, right="table")
    assert (at.state.turn, at.story, len(at.game.redo)) == (2, [[1, 1]], 2)


def test_a_misread_report_has_the_photo_both_verdicts_and_the_profile_but_no_name(rolling, tmp_path):
    assert rolling.client.get("/camera/misread.zip").status_code == 404
    rolling.throw("Sf")
    rolling.post("/camera/flip", cow=0)
    with zipfile.ZipFile(io.BytesIO(rolling.client.get("/camera/misread.zip").data)) as archive:
        text, photo = archive.read("report.json"), decode_image(archive.read("photo.jpg"), "photo")
        profile = load_profile(tmp_path / archive.extract("table.profile", tmp_path))
    report = json.loads(text)
    assert [cow["pose"] for cow in report["reading"] + report["correction"]] == ["standing", *["fallen"] * 3]
    assert report["reading"][0]["x"] == pytest.approx(rolling.herd[0].thing.x, abs=0.1)
    assert photo.shape[1::-1] == profile.size
    assert b"Aki" not in text


def test_a_stored_photo_holds_the_cows_and_their_surroundings_and_nothing_between():
    room = np.full((540, 960, 3), 100, np.uint8)
    room[200:340, 380:580] = (0, 0, 255)
    cows = [
        SeenCow(
            seen.id, replace(seen.thing, x=x, y=y), crop=Crop(room[y - 80 : y + 80, x - 80 : x + 80], (x - 80, y - 80))
        )
        for seen, (x, y) in zip(Sitting().cows("Sf"), ((200, 150), (760, 400)), strict=True)
    ]
    photo = photos.of_a_roll(cows, (960, 540))
    assert (photo.origin, photo.width, photo.height) == ((120, 70), 720, 410)
    assert np.abs(decode_image(photo.jpeg, "photo").astype(int) - 100).max() < 5
