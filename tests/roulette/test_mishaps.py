"""Restarts, second tablets, double taps and undo in the roulettes, in Chromium."""

import time
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from companion.web.boards import shuffleroulette
from tests.roulette.test_playing import Player, listening, start
from tests.support.screens import double_tap, skip_guard
from tests.support.ushikoro import caught_up, open_board


def bet(chip, pocket="red"):
    return {"type": "bet", "chip": chip, "pocket": pocket}


ROUND = [bet(0), bet(1), bet(2, "black"), {"type": "result", "pocket": "red"}]


def restart(server, *pages):
    server.restart()
    for page in pages:
        page.evaluate("""() => new Promise((done) => {
            document.addEventListener("board", done, { once: true });
            dispatchEvent(new Event("online"));
        })""")


def test_the_narration_shows_on_every_device_and_outlasts_a_restart(tablets, server):
    start(server, "shuffleroulette")
    page, other = listening(tablets), open_board(tablets)
    for button in ("#next", "#sound-check", "#narrate"):
        page.click(button)
    expect(other.locator("#night")).to_contain_text("Another device is narrating", use_inner_text=True)
    revision = server.table.snapshot().revision
    assert server.http.post("/roulette/scene", revision=revision, stage="table")[1]["error"] == "narrating"

    restart(server, page, other)
    expect(page.locator("#night")).to_be_visible()
    page.clock.run_for(60_000)
    assert "Everyone, open your eyes." in page.evaluate("heard.lines")
    expect(other.locator("#roulette")).to_have_attribute("data-stage", "table")
    restart(server, other)
    expect(other.locator("#roulette")).to_have_attribute("data-stage", "table")


def test_a_narration_that_ran_out_while_makiba_was_down_is_over(running, client, monkeypatch):
    start(running, "shuffleroulette")
    client.post("/roulette/scene", json={"revision": running.table.snapshot().revision, "narration": 47})
    assert 'data-stage="scheme"' in client.get("/play").text
    monkeypatch.setattr(shuffleroulette, "time", SimpleNamespace(time=lambda: time.time() + 48))
    assert 'data-stage="table"' in client.get("/play").text


@pytest.mark.parametrize(
    ("name", "change", "shown"),
    [("shuffleroulette", {"timer": 600}, b"data-timer"), ("battleroulette", {"odds": True}, b"4/10")],
)
def test_the_timer_and_the_odds_outlast_a_restart(server, name, change, shown):
    start(server, name, [bet(0)])
    server.http.post("/roulette/scene", revision=server.table.snapshot().revision, **change)
    server.restart()
    assert shown in server.http.request("GET", "/play")[1]
    assert (server.http.get("/roulette/timer")[1]["seconds"] > 500) == ("timer" in change)


def test_undo_takes_back_one_answer_of_the_unmasking_even_after_a_restart(tablets, server):
    start(server, "shuffleroulette", ROUND * 4)
    page = open_board(tablets)
    for button in ("#next", "#is-shill-0", "#is-guest-1"):
        page.click(button)
    expect(page.locator("#is-guest-2")).to_be_visible()
    restart(server, page)
    player = Player(page, server)
    for button, asked in [("#undo", 1), ("#redo", 2), ("#is-guest-2", None), ("#undo", 2), ("#undo", 1)]:
        player.tap(button)
        expect(page.locator("#winners" if asked is None else f"#is-guest-{asked}")).to_be_visible()
        expect(page.locator("#team-shill li")).to_contain_text(["Aki"])
        assert len(server.table.snapshot().state.rounds) == 4
    page.click("#is-shill-1")
    expect(page.locator("#redo")).to_be_disabled()


def test_one_undo_reverses_a_visit_to_fix_bets(tablets, server):
    start(server, "shuffleroulette", ROUND[:3])
    page = open_board(tablets)
    player = Player(page, server)
    page.click("#open-fix")
    player.tap("#fix-bet-0 [data-suit=green]")
    player.tap("#fix-bet-1 .danger")
    page.keyboard.press("Escape")
    player.tap("#undo")
    assert list(server.table.snapshot().moves) == ROUND[:3]
    expect(page.locator("#latest")).to_contain_text("The fix is undone")
    player.tap("#redo")
    assert list(server.table.snapshot().moves) == [bet(0, "green"), ROUND[2]]


def test_a_double_tap_on_a_pocket_bets_one_chip_and_the_face_up_card_can_come_late(tablets, server):
    start(server, "battleroulette", [bet(0)], players=4)
    page = open_board(tablets)
    player = Player(page, server)
    player.tap("#shown-green")
    player.tap("#undo")
    for chip in (2, 4, 6):
        server.table.submit(bet(chip), server.table.snapshot().revision)
    caught_up(page, server.table)
    double_tap(page, "#bet-black")
    skip_guard(page)
    page.click("#open-fix")
    player.tap("#fix-face-up [data-suit=black]")
    bets = [bet(0), bet(2), bet(4), bet(6), bet(7, "black")]
    assert list(server.table.snapshot().moves) == [{"type": "face_up", "card": "black"}, *bets]
