"""The camera fails and the game goes on: what the page says, that taps work, and that it recovers by itself."""

import threading

import cv2
import numpy as np
import pytest

from companion.camera import Camera
from companion.match import Seat
from models.training.film import Film
from tests.camera.fakes import QUICK, FakeCamera, write_video
from tests.support.waiting import wait_until
from vision.reader import Reader
from vision.sources import VideoFile

SEATS = [Seat(name) for name in ("Aki", "Ben", "Chie")]
REVEAL = {"type": "reveal", "cards": [1, 3, 4]}


@pytest.fixture(scope="module")
def pictures():
    """The empty table, and a roll of two on it."""
    film = Film()
    empty = film.still()
    film.table.put_cows("roll", standing=1, fallen=1)
    return empty, film.still()


@pytest.fixture
def webcam(pictures):
    return FakeCamera(pictures[0])


@pytest.fixture
def camera(running, webcam, film_profile):
    running.camera = camera = Camera(running.table, running.learner, QUICK)
    running.on_stop(camera.stop)
    running.profiles.borrow(film_profile)
    camera.set_source(webcam)
    camera.start()
    running.table.start("ushikoro", SEATS)
    return camera


def comes_to(camera, state, cause=None):
    wait_until(lambda: (camera.status().state, camera.status().cause) == (state, cause), f"{state} {cause}")


def sees_the_table(camera):
    wait_until(camera.at_rest, "the table at rest")


def reads_a_roll(running, webcam, picture):
    sees_the_table(running.camera)
    webcam.picture = picture
    return wait_until(lambda: running.table.snapshot().rolls or running.camera.status().question, "a verdict")


def tap(client, running, move):
    response = client.post("/api/moves", json={"revision": running.table.snapshot().revision, "move": move})
    assert response.status_code == 200


@pytest.mark.parametrize(
    ("fault", "cause"), [("unplugged", "not_found"), ("frozen", "frozen"), ("busy", "busy"), ("blocked", "stalled")]
)
def test_a_camera_fault(running, client, camera, webcam, pictures, fault, cause):
    comes_to(camera, "watching")
    assert client.get("/camera/preview.jpg?zones=1").mimetype == "image/jpeg"
    webcam.fault = fault
    comes_to(camera, "lost", cause)
    assert client.get("/camera/preview.jpg").status_code == 204
    assert 'data-state="lost"' in client.get("/play").text
    tap(client, running, REVEAL)
    webcam.fault = None
    comes_to(camera, "watching")
    assert reads_a_roll(running, webcam, pictures[1])


def test_a_camera_that_is_slow_to_open_holds_nothing_up(running, client, camera, pictures):
    slow = FakeCamera(pictures[0], "slow")
    camera.set_source(slow)
    comes_to(camera, "opening")
    tap(client, running, REVEAL)
    slow.fault = None
    assert reads_a_roll(running, slow, pictures[1])


def test_an_exception_in_the_vision_code(running, client, camera, webcam, pictures, monkeypatch, caplog):
    sees_the_table(camera)
    with monkeypatch.context() as broken:
        broken.setattr(Reader, "read_pieces", lambda *_: 1 / 0)
        tap(client, running, REVEAL)
        webcam.picture = pictures[1]
        comes_to(camera, "lost", "vision")
    assert wait_until(lambda: running.table.snapshot().rolls or camera.status().question)
    comes_to(camera, "watching")
    assert [record.exc_info[0] for record in caplog.records] == [ZeroDivisionError]


def test_a_changed_resolution_and_shape(running, client, camera, webcam, pictures, film_profile):
    sees_the_table(camera)
    empty, roll = (
        cv2.copyMakeBorder(cv2.resize(p, (1280, 720)), 120, 120, 0, 0, cv2.BORDER_CONSTANT) for p in pictures
    )
    webcam.picture = empty
    moved = np.array(Film().zones()["roll"]) * 4 / 3 + (0, 120)
    wait_until(
        lambda: (seen := camera.overview()) and np.allclose(film_profile.zones.moved(seen[1]).roll, moved, atol=5),
        "realigning",
    )
    tap(client, running, REVEAL)
    assert reads_a_roll(running, webcam, roll)


def test_a_view_that_cannot_be_found_again_asks_for_the_corners_and_keeps_the_game(
    running, client, camera, webcam, pictures
):
    tap(client, running, REVEAL)
    sees_the_table(camera)
    webcam.picture = cv2.resize(
        np.random.default_rng(0).integers(0, 255, (90, 160, 3), np.uint8), (960, 540), interpolation=cv2.INTER_NEAREST
    )
    comes_to(camera, "moved")
    assert "/wizard/corners" in client.get("/play").text
    webcam.picture = pictures[0]
    comes_to(camera, "watching")
    assert [step.move for step in running.table.snapshot().steps] == [REVEAL]


def test_a_roulette_turns_the_camera_off(running, client, camera, webcam):
    comes_to(camera, "watching")
    running.table.start("battleroulette", SEATS)
    assert client.get("/camera/preview.jpg").status_code == 204
    comes_to(camera, "off")
    wait_until(lambda: webcam.closings == webcam.openings)


def test_resuming_a_roulette_ends_the_wizards_preview(running, client, camera):
    roulette = running.table.start("battleroulette", SEATS).game_id
    tap(client, running, {"type": "bet", "chip": 0, "pocket": "red"})
    running.table.start("ushikoro", SEATS)
    camera.hold(600)
    comes_to(camera, "paused")
    assert "set up on another screen" in client.get("/play").text
    running.table.resume(roulette)
    assert client.get("/camera/preview.jpg").status_code == 204


@pytest.mark.parametrize(("level", "state"), [(3, "dark"), (120, "covered")])
def test_a_picture_that_shows_nothing_is_said_aloud_until_it_does(client, camera, webcam, pictures, level, state):
    sees_the_table(camera)
    webcam.picture = np.full_like(pictures[0], level)
    comes_to(camera, state)
    assert f'data-say="camera-{state}"' in client.get("/play").text
    webcam.picture = pictures[0]
    comes_to(camera, "watching")


def test_no_move_is_made_while_the_wizard_holds_the_camera(running, client, camera, webcam, pictures):
    tap(client, running, REVEAL)
    sees_the_table(camera)
    camera.hold(600)
    comes_to(camera, "paused")
    webcam.picture = pictures[1]
    wait_until(lambda: (steady := camera.at_rest()) and np.abs(steady[1].astype(int) - pictures[1])[1:].max() == 0)
    camera.release()
    comes_to(camera, "watching")
    sees_the_table(camera)
    assert (len(running.table.snapshot().steps), camera.status().question) == (1, None)


def test_stopping_does_not_wait_for_a_blocked_driver(camera, webcam):
    comes_to(camera, "watching")
    webcam.fault = "blocked"
    comes_to(camera, "lost", "stalled")
    camera.stop()
    wait_until(lambda: "camera" not in {thread.name for thread in threading.enumerate()})
    assert all(thread.daemon for thread in threading.enumerate() if thread.name == "camera-reader")
    webcam.fault = None


def test_a_video_is_not_played_again_into_a_resumed_game(running, client, camera, pictures, tmp_path):
    tap(client, running, REVEAL)
    video = VideoFile(write_video(tmp_path / "game.mp4", [pictures[0]] * 3))
    camera.set_source(video)
    wait_until(lambda: video.cue.take)
    assert not video.cue.playing
    running.table.start("ushikoro", SEATS)
    wait_until(lambda: video.cue.playing)
