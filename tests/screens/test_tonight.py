"""The page that the host's browser opens on."""

import pytest
from playwright.sync_api import expect

from calibration.profiles.recognition import Recognition
from companion.camera.status import Status
from tests.support.lessons import plain_picture
from tests.support.ushikoro import start
from vision.sources import Phone


def test_the_host_sees_a_tablet_join_starts_a_game_for_it_and_quits(tablets, server):
    host = tablets.open("/tonight", base_url=server.local_url)
    expect(host.locator("#nobody")).to_be_visible()
    tablet = tablets.open(user_agent="Mozilla/5.0 (Linux; Android 14)")
    expect(host.locator("#connected .good")).to_have_text("Android")

    host.click("#start")
    host.click("[data-game=ushikoro] .primary")
    host.click("#start")
    tablet.click(".resume .primary")
    expect(tablet.locator("#board")).to_be_visible()

    host.goto("/tonight")
    expect(host.locator("#start")).to_have_text("Back to the game")
    host.click("#open-quit")
    assert not server.services.quit_asked.is_set()
    host.dblclick("#quit-now")
    expect(host.locator("#stopped")).to_be_visible()
    assert server.services.quit_asked.wait(10)


def test_only_the_host_can_quit(new_device, running):
    manager, guest = new_device(), new_device()
    assert "open-quit" not in manager.get("/tonight").text
    assert [device.post("/quit", buffered=True).status_code for device in (manager, guest)] == [403, 403]
    assert not running.quit_asked.is_set()


def test_a_tablet_that_has_gone_quiet_is_not_shown_as_connected(client, new_device, monkeypatch):
    new_device()
    for silence, shown in [(3, 'class="badge good"'), (60, "a while ago"), (4000, "No tablet yet")]:
        monkeypatch.setattr("companion.web.access.seconds_since_seen", {1: silence}.copy)
        assert shown in client.get("/tonight").text


@pytest.mark.parametrize(
    ("status", "recognition", "said"),
    [
        (Status("watching"), Recognition("known", "Kitchen"), "sees “Kitchen”"),
        (Status("watching"), Recognition("known", "Kitchen", ("out_of_view",)), "out of view"),
        (Status("watching"), Recognition("new", "Kitchen"), "does not know this table"),
        (Status("watching"), Recognition("unseen", faults=("too_dark",)), "Too dark"),
        (Status("lost", "unplugged"), None, "has been disconnected"),
        (Status("paused"), None, "being set up"),
    ],
)
def test_it_says_whether_the_camera_sees_the_table(client, running, monkeypatch, status, recognition, said):
    assert "No camera is set up" in client.get("/tonight").text
    running.camera.set_source(Phone())
    monkeypatch.setattr(running.camera, "status", lambda: status)
    monkeypatch.setattr(running.camera, "picture", lambda: None if status.cause else plain_picture())
    monkeypatch.setattr(running.camera, "recognise", lambda: recognition)
    assert said in client.get("/tonight/live").json["html"]


def test_a_page_left_open_does_not_change_the_table_of_a_game(client, running, monkeypatch):
    running.camera.set_source(Phone())
    monkeypatch.setattr(running.camera, "status", lambda: Status("watching"))
    monkeypatch.setattr(running.camera, "picture", plain_picture)
    monkeypatch.setattr(running.camera, "recognise", pytest.fail)
    start(running.table)
    assert "The picture is coming through" in client.get("/tonight").text
