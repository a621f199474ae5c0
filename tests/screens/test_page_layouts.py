"""Every page but the boards and History, on four screens and in both languages.

Nothing is clipped or overlapping, and the main button is in view. SCREENSHOTS=folder keeps a picture of each.
"""

import os
from dataclasses import replace
from types import SimpleNamespace

import pytest

from calibration.teaching.draft import Draft, Picture
from calibration.teaching.verdict import Finding, Score, Verdict
from companion.demo import load_demo_profile
from companion.games.registry import GAMES
from companion.match import Seat
from companion.web.wizard.session import session
from companion.wizard.teacher import Taught
from tests.support.screens import clipped, covered, overlapping, pages_of, skip_guard
from vision.detections import Cow
from vision.sources import Phone
from vision.sources.capture import Webcam

SIZES = ((360, 640), (390, 844), (768, 1024), (1024, 768))
NAMES = ("Bartholomew-Alexande", "まつもとさくらこちゃんのおかあさん", "Chie", "長谷川だいすけ")
MAIN_BUTTONS = {
    "/": ".game .primary",
    "/tonight": "#start",
    "/settings/": ".qr",
    "/wizard/": "#next",
    "/wizard/teach": "#skip",
    "/wizard/cards": "#next",
    "/wizard/corners": "#next",
    "/wizard/phone": "#next",
    "/wizard/network-camera": "#connect",
    "/wizard/profiles": "main .primary",
    "/recordings/": "h1",
    "/no-such-page": "main .primary",
    **{f"/new/{game}": "#start" for game in GAMES},
    **{f"/rules/{game}": "main .primary" for game in GAMES},
}


@pytest.fixture(scope="module")
def profile():
    return replace(load_demo_profile(), name="リビングの大きいテーブル")


class Inspector:
    def __init__(self, locale):
        self.locale, self.faults = locale, []

    def check(self, page, screen, main_button):
        page.evaluate("document.fonts.ready")
        skip_guard(page)
        # The handles lie where the fields' corners do, and those of two neighbouring fields may touch.
        page.locator(".handles").evaluate_all("all => all.forEach((handles) => handles.hidden = true)")
        for width, height in SIZES:
            page.set_viewport_size({"width": width, "height": height})
            faults = [*clipped(page), *overlapping(page), *covered(page, main_button)]
            self.faults += [f"{screen} at {width}: {fault}" for fault in faults]
            if folder := os.environ.get("SCREENSHOTS"):
                page.screenshot(path=f"{folder}/{self.locale}-{width}-{screen.strip('/').replace('/', '-')}.png")

    def visit(self, page, path, main_button, screen=None):
        page.goto(path)
        self.check(page, screen or path, main_button)


def teach(server, profile, *, rolled):
    """As if the demo's photos had just been taken, and had taught rather badly."""
    pictures = []
    for number, pose in enumerate(next(one for one in profile.lesson.poses if one.standing == up) for up in (1, 0)):
        cows = tuple(Cow(x, y, 44, pose.standing, 1, sure=at > 0) for at, (x, y) in enumerate(pose.centres[number:]))
        pictures.append(Picture(replace(pose.photo, name=str(number + 1)), profile.size, cows, stood=pose.standing))
    teacher = session(server.app).teacher
    teacher.draft = Draft(tuple(pictures[: 1 + rolled]), fields=profile.zones)
    verdict = Verdict(Score(30, 27, 25, 0), (Finding("hard_cows", {"count": 3, "total": 30}),))
    teacher._taught = Taught(teacher.draft, SimpleNamespace(verdict=verdict, examiner=True))
    return teacher


@pytest.mark.parametrize("locale", ["en-US", "ja-JP"])
def test_every_page_on_every_screen(tablets, server, profile, monkeypatch, locale):
    monkeypatch.setattr("vision.sources.list_cameras", list)
    monkeypatch.setattr("companion.host.network.tablet_urls", lambda *_: [f"{server.url}/", f"{server.local_url}/"])
    monkeypatch.setattr("companion.web.wizard.cows.looks_swapped", lambda _: False)
    inspector, page = Inspector(locale), tablets.open(locale=locale)
    host = tablets.open(locale=locale, base_url=server.local_url)
    inspector.check(tablets.open(paired=False, locale=locale), "pairing", "main .primary")
    inspector.visit(host, "/tonight", "#start", "first-tonight")
    host.evaluate("document.getElementById('quit').showModal()")
    inspector.check(host, "quit", "#quit-now")
    host.close()
    inspector.visit(page, "/wizard/", "#use-phone", "first-wizard")
    page.locator("#other").evaluate("other => other.open = true")
    inspector.check(page, "other-cameras", "#use-phone")
    guest = tablets.open("/wizard/", locale=locale)
    inspector.check(guest, "not-allowed", "main .primary")
    guest.close()

    monkeypatch.setattr("vision.sources.list_cameras", lambda: [Webcam("HD Pro Webcam C920 (046d:082d)")])
    monkeypatch.setattr("vision.sources.thumbnail", lambda _: profile.view)
    monkeypatch.setattr(server.camera, "picture", lambda: profile.view)
    monkeypatch.setattr(server.services.profiles, "active", profile)
    monkeypatch.setattr(server.camera, "recognise", lambda: None)
    server.camera.set_source(Phone())
    assert {path for path in pages_of(server) if not path.startswith("/history")} <= set(MAIN_BUTTONS)
    for path, main_button in MAIN_BUTTONS.items():
        inspector.visit(page, path, main_button)

    teach(server, profile, rolled=False).cows_now = 12
    inspector.visit(page, "/wizard/teach", "#skip", "stood")
    teach(server, profile, rolled=True).cows_now = None
    inspector.visit(page, "/wizard/teach", "#save", "rolled")
    page.click("#more")
    inspector.check(page, "more", "#swap-poses")

    page.goto("about:blank")
    server.table.start("battleroulette", [Seat(name) for name in NAMES])
    inspector.visit(page, "/", ".resume .primary", "under-way")
    inspector.visit(page, "/wizard/", "#end-roulette", "roulette-in-the-way")
    inspector.visit(page, "/new/ushikoro", "#start", "long-names")
    assert not inspector.faults, "\n".join(inspector.faults)
