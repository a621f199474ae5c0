"""After “Delete everything”, and after a café's guests leave, nothing of them is in the data folder or on a page."""

from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
from playwright.sync_api import Error, expect

from calibration.lesson import Photo
from calibration.profiles import learner
from calibration.teaching.draft import Picture
from companion.history.cafe import CafeKeeper
from companion.web.wizard.session import session
from tests.history.test_forgetting import files_of
from tests.support.evening import REVEAL, photo_of, play_through, roll, start, submit
from tests.support.lessons import made_up_profile
from tests.support.waiting import wait_until
from vision.detections import Cow

GUESTS = ("Yamada", "すずき", "Tanaka")
FRAME = np.random.default_rng(0).integers(0, 255, (90, 160, 3), dtype=np.uint8)
JPEG_START = b"\xff\xd8\xff"


@pytest.fixture(autouse=True)
def no_networks(monkeypatch):
    monkeypatch.setattr(learner, "teach", lambda lesson, _name: replace(made_up_profile(), lesson=lesson))


def learn(running, standing, fallen):
    """As at a table that has not been taught."""
    cows = [Cow(20.0 + 4 * number, 30.0, 12, number < standing, 1.0, True) for number in range(standing + fallen)]
    running.learner.label_cows(running.profiles.tenure, "1", np.full_like(FRAME, 90), cows)
    wait_until(lambda: running.learner.draft.pictures or running.profiles.active)
    running.learner.change_album(lambda album: album)  # waits for the lesson to end


def traces(running):
    wanted = [JPEG_START, *(name.encode() for name in GUESTS)]
    return [(path.name, trace) for path in files_of(running) for trace in wanted if trace in path.read_bytes()]


def test_a_profile_that_play_makes_has_no_picture_of_the_whole_table(running):
    learn(running, 12, 12)
    profile = running.profiles.active
    assert (profile.view, profile.lesson.marked_cows, list(running.data_dir.rglob("*.jpg"))) == (None, 24, [])


@pytest.mark.parametrize("how", ["delete everything", "forget past guests", "guests leave"])
def test_the_data_folder(running, app, client, how):
    running.store.players.set_cafe(how == "guests leave")
    start(running.table, GUESTS)
    submit(running.table, REVEAL)
    submit(running.table, roll(1), photo_of(1, 2))
    learn(running, 1, 1)
    assert {trace for _, trace in traces(running)} >= {JPEG_START, b"Yamada"}
    if how == "delete everything":
        taken = Picture(Photo.of("1", FRAME), (160, 90), ())
        session(app).teacher.change(lambda draft: draft.with_picture(taken))
        client.post("/history/delete")
    elif how == "forget past guests":
        client.post("/settings/forget-guests")
    else:
        CafeKeeper(running.table, running.store).tidy(running.table.played_at + timedelta(minutes=30))
    assert traces(running) == []


def shown(page):
    """With what is hidden, and what the browser keeps for the page."""
    try:
        kept = page.content() + page.evaluate("JSON.stringify([{...sessionStorage}, {...localStorage}])")
    except Error:
        return ["it is reloading"]
    return [name for name in GUESTS if name in kept]


def test_the_open_pages(server, tablets):
    start(server.table, GUESTS, setup={"teach": True})
    board = tablets.open("/play")
    others = [board.context.new_page() for _ in range(3)]
    submit(server.table, {"type": "reveal", "cards": [1, 3, 4]})
    expect(board.locator("#announcements")).to_contain_text("Yamada")
    for page, path in zip(others, ("/", "/history/games/1", "/new/ushikoro"), strict=True):
        page.goto(path)
    assert all(map(shown, (board, *others)))
    server.table.amend(server.store.players.forget_past_guests)
    wait_until(lambda: not any(map(shown, (board, *others))))

    server.store.players.set_cafe(True)
    game = play_through(server.table, GUESTS)
    expect(board.locator("#announcements")).to_contain_text(GUESTS[game.state.winners[0]])
    CafeKeeper(server.table, server.store).tidy(server.table.played_at + timedelta(minutes=3))
    wait_until(lambda: not shown(board))

    start(server.table, GUESTS)
    others[0].goto("/history/")
    wait_until(lambda: shown(board) and shown(others[0]))
    server.app.test_client().post("/history/delete")
    others[0].evaluate("document.dispatchEvent(new Event('visibilitychange'))")  # or it would ask within seconds
    wait_until(lambda: not any(map(shown, (board, *others))))
