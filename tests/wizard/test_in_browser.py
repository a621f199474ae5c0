"""The whole wizard in Chromium, through the real networks, on to a scored roll."""

import re
import time
from math import dist

import pytest
from playwright.sync_api import expect

from models.training.film import Film
from tests.support import ushikoro
from tests.support.browser import PHONE, Tablets, launch
from tests.support.cameras import FakeWebcam, VideoStream
from tests.support.screens import serious_violations, small_targets, unreachable_by_keyboard
from tests.support.waiting import wait_until
from tests.support.wizard import Parent


@pytest.fixture
def film():
    return Film(seed=2)


@pytest.fixture
def stream(film):
    opened = VideoStream(film.still())
    yield opened
    opened.close()


def checker(page):
    checked = set()

    def check(step):
        if step not in checked:
            checked.add(step)
            assert serious_violations(page) == [], step
            # A cow's mark is as large as the cow.
            assert [target for target in small_targets(page) if 'class="mark' not in target] == [], step
            assert unreachable_by_keyboard(page) == [], step

    return check


def score_a_roll(parent, server):
    """The Cowherd rolls the Ranch's two cows, and both stand: with the stone for processing, three points."""
    parent.table.put_cows("roll")
    parent.show()
    ushikoro.start(server.table, [1, 2, 2])
    parent.page.goto("/play")
    wait_until(lambda: server.camera.status().state == "watching" and not server.camera.status().notices)
    parent.film.hold(1.5)
    with parent.film.hand("roll"):
        parent.table.put_cows("roll", standing=2)
    parent.film.hold(0.1)
    for _, frame in parent.film.frames():
        parent.camera.show(frame)
        time.sleep(1 / parent.film.fps)
    wait_until(lambda: server.table.snapshot().last_roll or server.camera.status().question)
    if server.table.snapshot().last_roll is None:
        parent.page.click("#numbers .primary")
    roll = wait_until(lambda: server.table.snapshot().last_roll)
    assert (roll.move["standing"], roll.state.scores[0]) == (2, 3)
    expect(parent.page.locator(".photo .mark.standing")).to_have_count(2)


def test_from_a_video_stream_through_every_step_to_a_scored_roll(tablets, server, film, stream):
    page = tablets.open("/wizard/")
    check = checker(page)
    parent = Parent(page, film, stream, check)
    page.fill("input[name=source]", stream.url)
    parent.press("input[name=source]")
    parent.aim()
    parent.mark_areas()

    parent.arrive("standing")
    parent.place_cows()
    rings = parent.rings()
    page.mouse.click(*parent.on_screen(rings[0]))
    assert parent.rings() == rings[1:]
    page.mouse.click(*parent.on_screen(rings[0]))
    assert dist(parent.rings()[-1], rings[0]) < 2
    page.press("#add-ring", "Enter")
    added = parent.rings()[-1]
    page.keyboard.press("ArrowRight")
    assert parent.rings()[-1][0] > added[0]
    page.keyboard.press("Enter")
    expect(page.locator("[data-count]")).to_have_text(str(len(rings)))
    parent.press()

    parent.arrive("fallen")
    expect(page.locator("#status")).to_contain_text("cows of the last picture")
    expect(page.locator("#next")).to_be_disabled()
    parent.teach_cows()
    parent.show_die()
    parent.show_cards(1)
    parent.arrive("cards")
    parent.press("#skip")

    parent.arrive("test")
    parent.roll(standing=3, fallen=2)
    parent.press()
    parent.roll(standing=0, fallen=1)
    page.press(".marks .mark", "Enter")
    parent.press()
    parent.arrive("test")
    expect(page.locator("main > .notice")).to_contain_text(re.compile("It has learnt|not kept"))
    parent.press("#skip")

    parent.arrive("verdict")
    expect(page.locator("#verdict")).to_contain_text("In the test rolls it read 5 of 6 cows right")
    page.fill("[name=name]", "<b>台所</b>")
    parent.press("#save")
    profile = server.services.profiles.active
    assert (profile.name, profile.card_sets, list(profile.lesson.die)) == ("<b>台所</b>", (0,), [5])
    for name, corners in film.zones().items():
        assert max(map(dist, getattr(profile.zones, name), corners)) < 3

    page.goto("/wizard/profiles")
    expect(page.locator(".profile > h2")).to_have_text("<b>台所</b>")
    parent.press("text=Ten-second check")
    parent.roll(standing=2, fallen=3)
    expect(page.locator("#status")).to_contain_text("It still fits")
    parent.press()
    score_a_roll(parent, server)

    game = server.table.snapshot()
    page.goto("/wizard/corners")
    expect(page.locator(".handle").first).to_be_visible()
    page.locator(".handle[data-zone=roll]").first.press("Shift+ArrowDown")
    parent.press()
    expect(page).to_have_url("/play")
    assert server.services.profiles.active.zones.roll[0][1] > profile.zones.roll[0][1] + 10
    assert server.table.snapshot().record == game.record


def test_from_a_phones_camera_in_japanese_skipping_what_can_be_to_a_scored_roll(playwright, server, film, tmp_path):
    webcam = FakeWebcam(tmp_path / "camera.y4m", film.still())
    with launch(playwright, *webcam.flags) as browser:
        tablets = Tablets(browser, server)
        page = tablets.open("/wizard/", locale="ja-JP")
        parent = Parent(page, film, webcam)
        parent.press("#use-phone")
        expect(page.locator("#status")).to_contain_text("スマホを待っています")
        assert serious_violations(page) == []

        address = page.get_attribute("#invitation", "href")
        phone = tablets.open(address, size=PHONE, paired=False, ignore_https_errors=True)
        expect(phone.locator("#status")).to_contain_text("Sending")
        assert (phone.url.startswith("https://"), page.url.startswith("http://")) == (True, True)
        assert serious_violations(phone) == []

        expect(page.locator("#status")).to_have_text("映像が届いています。")
        parent.press()
        parent.press("#skip")
        parent.mark_areas()
        parent.teach_cows()
        for step in ("die", "cards", "test"):
            parent.arrive(step)
            parent.press("#skip")
        parent.arrive("verdict")
        expect(page.locator(".changes")).to_contain_text("カードを覚えていない")
        parent.press("#save")
        assert server.services.profiles.active.name == "いつものテーブル"
        score_a_roll(parent, server)
        assert tablets.faults == []
