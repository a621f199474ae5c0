"""An owner's first game, served live and followed in Chromium through the real networks."""

import subprocess
import sys

import pytest
from playwright.sync_api import expect

from companion import demo
from companion.games.ushikoro import USHIKORO
from companion.match import Seat
from tests.support.filmed_game import DEMO_MOVES
from tests.support.ushikoro import open_board, spelled_out
from tests.support.waiting import wait_until
from vision.sources import VideoFile

SEATS = [Seat(name, colour) for name, colour in demo.PLAYERS]


@pytest.fixture
def busy_core():
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as spinning:
        yield
        spinning.kill()


def test_players_who_never_wait_and_answer_nothing_get_their_winner(server, tablets, busy_core):
    truth = USHIKORO.start(len(SEATS)).state
    for move in DEMO_MOVES:
        truth = truth.apply(spelled_out(move)).state
    video, services = VideoFile(demo.RECORDING), server.services
    video.can_wait = False
    services.profiles.add(demo.load_demo_profile())
    server.camera.set_source(video)
    server.table.start("ushikoro", SEATS)

    page = open_board(tablets)
    expect(page.locator(".card-question")).to_be_visible()
    wait_until(lambda: server.table.snapshot().state.finished, "the end of the game", 180)
    expect(page.locator("#winners h2")).to_have_text(f"{SEATS[truth.winners[0]].name} wins!")
    assert {step.by for step in server.table.snapshot().steps} == {"camera"}

    wait_until(lambda: len(services.learner.album.pictures) == 4 and services.profiles.active.lesson.habits)
    server.restart()
    server.services.profiles.resume()
    server.camera.set_source(VideoFile(demo.RECORDING))
    server.table.start("ushikoro", SEATS)
    wait_until(lambda: server.camera.overview(), "the second game")
    assert not server.camera.status().learns_cards
    assert len(server.services.profiles.active.learnt) > 0
