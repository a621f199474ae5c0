"""Every screen, by day and by night: axe-core, the keyboard, touch targets and a phone's width."""

from types import SimpleNamespace

from playwright.sync_api import expect

from companion.camera.status import Status
from companion.games.registry import GAMES
from companion.referee.verdicts import CardQuestion, Notice, RollQuestion
from tests.support.browser import PHONE, TABLET
from tests.support.evening import play_through
from tests.support.lessons import made_up_profile
from tests.support.screens import pages_of, serious_violations, small_targets, unreachable_by_keyboard
from tests.support.ushikoro import NAMES, caught_up, open_board, play, random_game, start
from vision.detections import Cow
from vision.sources import Phone


def faults_of(page, screen):
    faults = [*serious_violations(page), *unreachable_by_keyboard(page), *small_targets(page)]
    page.emulate_media(color_scheme="dark")
    faults += serious_violations(page, "color-contrast")
    page.emulate_media(color_scheme="light")
    page.set_viewport_size(PHONE)
    if page.evaluate("document.documentElement.scrollWidth") > PHONE["width"]:
        faults.append("wider than a phone")
    page.set_viewport_size(TABLET)
    return [f"{screen}: {fault}" for fault in faults]


def test_the_pages(tablets, server):
    finished = play_through(server.table, photos=True)
    server.services.profiles.add(made_up_profile())
    server.camera.set_source(Phone())
    found = pages_of(server)
    assert {"/", "/history/", "/settings/", "/wizard/", "/wizard/corners"} <= set(found)
    named = [f"/history/games/{finished.game_id}", "/history/players/one?name=Aki", "/no-such-page"]
    for_games = [f"/{kind}/{game}" for kind in ("new", "rules") for game in GAMES]

    page = tablets.open()
    faults = faults_of(tablets.open(paired=False), "pairing")
    for path in [*found, *named, *for_games]:
        page.goto(path)
        page.locator("details").evaluate_all("all => all.forEach((details) => details.open = true)")
        faults += faults_of(page, path)
    assert not faults, "\n".join(faults)


def test_the_ushikoro_board(tablets, server, monkeypatch):
    status = Status()
    monkeypatch.setattr(server.camera, "status", lambda: status)
    start(server.table, names=NAMES, setup={"teach": True})
    page = open_board(tablets)
    faults = faults_of(page, "first game")
    page.click("#stop-pages")
    for dialog in ("menu", "adjust", "crib", "camera"):
        page.keyboard.press("Escape")
        page.locator(f"[data-open={dialog}]").first.press("Enter")
        expect(page.locator(f"dialog#{dialog}")).to_be_visible()
        faults += faults_of(page, dialog)
    page.keyboard.press("Escape")

    photo = SimpleNamespace(
        jpeg=b"", width=400, height=300, cows=[Cow(60 * n, 90, 40, n < 3, 0.9, n > 1) for n in range(1, 6)]
    )
    watching = {"state": "watching", "die": 1}
    for screen, moves, status in [  # noqa: B007
        ("unsure roll", [[2, 1, 1, 4]], Status(**watching, question=RollQuestion(1, "unsure", 5, 5, 2, photo))),
        ("notice", [2], Status(**watching, notices=(Notice("die", "n", 2, 1),))),
        ("unclear card", [3], Status(**watching, question=CardQuestion(2, (1, None, 3, 2), (1, 3, 3, 2)))),
        ("lost camera", [[1, 2, 2, 2]], Status("lost", "unplugged")),
    ]:
        play(server.table, *moves)
        caught_up(page, server.table)
        faults += faults_of(page, screen)

    start(server.table, *(step.move for step in random_game(1, 3)))
    caught_up(page, server.table)
    faults += faults_of(page, "winner")
    assert not faults, "\n".join(faults)


def test_the_roulette_boards(tablets):
    page = tablets.open()
    faults = []
    for game in ("shuffleroulette", "battleroulette"):
        page.goto(f"/new/{game}")
        page.click("#start")
        expect(page.locator("body[data-connected]")).to_be_attached()
        faults += faults_of(page, game)
    assert not faults, "\n".join(faults)
