"""What a hurried person does to the wizard, in Chromium and through the real networks. Each ends well."""

import cv2
from playwright.sync_api import expect

from tests.support.flat_table import FlatTable
from tests.support.wizard import Parent


def poses_read(profile, film):
    """Of a fresh roll of three standing and two fallen."""
    film.table.put_cows("roll", 3, 2)
    return sorted(cow.standing for cow in profile.reader().read(film.still()).cows)


def test_teaching_survives_mixed_up_poses_reloads_restarts_other_cameras_and_double_taps(tablets, server, film, stream):
    page = tablets.open("/wizard/")
    parent = Parent(page, server, film, stream)
    page.click("#other summary")
    page.fill("input[name=source]", mistyped := stream.url.replace("video", "vidoe"))
    page.click(".address button")
    expect(page.locator("#fault")).to_be_visible()
    expect(page.locator("input[name=source]")).to_have_value(mistyped)
    page.click("#back")
    parent.connect()

    # Knocked over when they should stand, and the wrong answer is given too.
    parent.arrange(0, 14)
    parent.tap("#as-standing")
    expect(page.locator(".swapped")).to_contain_text("In picture 1, standing and fallen look the wrong way round")
    parent.tap(".swapped button")
    expect(page.locator(".swapped")).to_have_count(0)
    assert parent.reach("stand", "roll") == "stand"
    parent.have_taken(14)
    parent.teach()

    parent.tap(".taken .mark >> nth=0")
    expect(page.locator(".taken .mark.fallen")).to_have_count(1)
    page.reload()
    expect(page.locator(".taken .mark.fallen")).to_have_count(1)
    parent.tap("#back")
    parent.tap("#no-camera")
    expect(page.locator("main")).to_contain_text("What you have taught so far is kept")
    server.restart()
    page.goto("/wizard/")
    parent.tap("#use-phone")
    page.goto("/wizard/teach")
    expect(page.locator(".taken .mark.fallen")).to_have_count(1)
    parent.tap("#back")
    parent.tap("#other summary")
    parent.tap("[name=recent]")
    parent.tap(".taken .mark.fallen")
    expect(page.locator(".taken .mark.fallen")).to_have_count(0)

    parent.save()
    second_tap = page.request.post(f"{server.local_url}/wizard/teach")
    assert second_tap.url.endswith("/new/ushikoro")
    library = server.services.profiles
    assert [entry.verdict.level for entry in library.entries()] == ["good"]
    assert poses_read(library.active, film) == [False, False, True, True, True]

    try_another_light_and_another_table(parent)


def try_another_light_and_another_table(parent):
    page, library = parent.page, parent.server.services.profiles
    taught = library.path(library.active_id)
    before = taught.read_bytes()

    def new_game_form(picture):
        parent.camera.show(picture)
        parent.wait_for_picture(picture)
        page.goto("/new/ushikoro")
        return page.locator("#recognised")

    expect(new_game_form(cv2.convertScaleAbs(parent.film.still(), alpha=0.55))).to_contain_text("It is darker")
    elsewhere = FlatTable(surface="felt", size=(960, 540)).lay_fields().photo()
    expect(new_game_form(elsewhere)).to_contain_text("This table is new to me")
    parent.tap("#start")
    parent.tap("#same-pieces")
    expect(page.locator("body")).to_contain_text("is kept as it was")
    assert (len(library.entries()), taught.read_bytes()) == (2, before)
