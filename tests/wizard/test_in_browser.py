"""The whole wizard in Chromium, through the real networks, on to a scored roll."""

from playwright.sync_api import expect

from calibration.zones import contains
from tests.support import ushikoro
from tests.support.browser import PHONE, Tablets, launch
from tests.support.cameras import FakeWebcam
from tests.support.screens import serious_violations, small_targets, unreachable_by_keyboard
from tests.support.waiting import wait_until
from tests.support.wizard import Parent


def assert_accessible(page):
    assert (serious_violations(page), small_targets(page), unreachable_by_keyboard(page)) == ([], [], [])


def test_from_an_empty_data_folder_to_a_scored_roll_in_six_taps(page, server, film, stream):
    parent = Parent(page, server, film, stream)
    parent.tap(".panel a[href='/wizard/']")
    parent.connect()
    parent.teach()
    assert_accessible(page)
    profile = parent.save()
    expect(page.locator("#recognised")).to_contain_text("This is “Our table”")
    parent.table.put_cows("roll")
    parent.table.set_herd("ranch", 3)
    parent.table.set_herd("prairie", 3)
    parent.arrangements += 1
    parent.wait_for_picture(parent.show())
    parent.tap("#start")
    assert parent.taps <= 6
    assert all(contains(profile.zones.ranch, cow) for cow in film.cow_centres("ranch"))

    # The Cowherd rolls the Ranch's two cows, and both stand: with the stone for processing, three points.
    expect(page.locator("body[data-connected]")).to_be_attached()
    ushikoro.enter(page, [1, 2, 2])
    parent.table.put_cows("ranch")
    parent.leave_alone()
    parent.throw(2, 0)
    roll = wait_until(lambda: server.table.snapshot().last_roll)
    assert (roll.by, roll.move["standing"], roll.state.scores[0]) == ("camera", 2, 3)
    assert parent.arrangements <= 4

    game = server.table.snapshot()
    page.goto("/wizard/corners")
    page.locator(".handle[data-zone=ranch]").first.press("Shift+ArrowDown")
    assert_accessible(page)
    parent.tap("#next")
    expect(page).to_have_url("/play")
    assert server.services.profiles.active.zones.ranch[0][1] > profile.zones.ranch[0][1] + 10
    assert server.table.snapshot().record == game.record


def test_a_phone_is_the_camera_in_japanese_and_can_be_invited_again(playwright, server, film, tmp_path):
    webcam = FakeWebcam(tmp_path / "camera.y4m", film.still())
    with launch(playwright, *webcam.flags) as browser:
        tablets = Tablets(browser, server)
        page = tablets.open("/wizard/", locale="ja-JP")
        parent = Parent(page, server, film, webcam)
        parent.tap("#use-phone")
        expect(page.locator("#status")).to_contain_text("スマホを待っています")
        assert serious_violations(page) == []

        address = page.get_attribute("#invitation", "href")
        phone = tablets.open(address, size=PHONE, paired=False, ignore_https_errors=True)
        expect(phone.locator("#status")).to_contain_text("Sending")
        assert (phone.url.startswith("https://"), page.url.startswith("http://")) == (True, True)
        assert serious_violations(phone) == []

        expect(page.locator("#status")).to_have_text("映像が届いています。")
        parent.tap("#next")
        parent.have_taken(8)
        expect(page.locator("#status")).to_contain_text("8頭が立っていて")
        phone.close()
        parent.tap("#show-qr")
        expect(page.locator("#invitation")).to_have_attribute("href", address)
        assert tablets.faults == []
