"""Ushikoro and the new-game form, tapped by people in a hurry."""

from playwright.sync_api import expect

from tests.support.screens import double_tap, skip_guard
from tests.support.ushikoro import NAMES, caught_up, enter, open_board, play, start


def stone_for(seat):
    return {"type": "adjust", "what": "stones", "count": 1, "from": "supply", "to": seat}


def tap(page, table, *selectors):
    """Controls that each change the game."""
    for selector in selectors:
        revision = table.snapshot().revision
        skip_guard(page)
        page.click(selector)
        expect(page.locator("#board")).to_have_attribute("data-revision", str(revision + 1))


def test_a_double_tap_on_the_last_card_picks_none_for_the_next_turn(tablets, server):
    start(server.table, setup={"open_hands": True})
    page = open_board(tablets)
    page.click("#card-0-1")
    page.click("#card-1-1")
    double_tap(page, "#card-2-1")
    expect(page.locator("#turn")).to_have_text("Turn 2 of 6")
    expect(page.locator(".role-card[aria-pressed=true]")).to_have_count(0)


def test_the_game_waits_while_the_counts_are_corrected(tablets, server):
    game = start(server.table, stone_for(1), stone_for(2), [2, 4, 4])
    page = open_board(tablets)
    for button in ("#open-adjust", "#fewer-stones-1", "#more-stones-1"):
        page.click(button)
    expect(page.locator("#apply-counts")).to_be_disabled()
    for button in ("#more-stones-1", "#more-stones-1", "#fewer-cows-ranch"):
        page.click(button)
    expect(page.locator("#count-stones-supply")).to_have_text("11")
    assert server.table.snapshot() is game

    tap(page, server.table, "#apply-counts")
    expect(page.locator("#adjust")).to_be_hidden()
    state = server.table.snapshot().state
    assert (state.awaiting.kind, state.stones, state.ranch) == ("steal", (0, 3, 1), 2)

    for button in ("#open-adjust", "#more-cows-0"):
        page.click(button)
    play(server.table, {"type": "steal", "victim": 1})
    expect(page.locator(".toast")).to_contain_text("Check the counts again")
    expect(page.locator("#count-cows-0")).to_have_text("0")


def test_the_put_back_list_counts_one_run_of_undos_and_outlasts_a_restart(tablets, server):
    start(server.table, [1, 4, 3], 2, 1, 1)
    page = open_board(tablets)
    tap(page, server.table, "#undo", "#undo", "#undo")
    expect(page.locator("#put-back")).to_contain_text("3 moves undone")
    listed = page.inner_text("#put-back")
    server.restart()
    page.reload()
    assert page.inner_text("#put-back") == listed
    tap(page, server.table, "#redo", "#undo")
    expect(page.locator("#put-back b").first).to_have_text("Undone.")
    expect(page.locator("#put-back")).not_to_contain_text("die")

    enter(page, 0)
    tap(page, server.table, "#more", "#more")
    expect(page.locator("#put-back")).to_contain_text("Move 2 stones from the supply to Aki.")


def test_a_game_is_ended_from_the_menu_on_every_device(tablets, server):
    game = start(server.table, [1, 4, 3])
    page, onlooker = open_board(tablets), open_board(tablets)
    caught_up(onlooker, server.table)
    for button in ("#open-menu", "#open-end-game", "#close-game"):
        page.click(button)
    for device in (page, onlooker):
        device.wait_for_url(f"{server.url}/")
    assert [past.id for past in server.store.history.games(9)] == [game.game_id]


def test_the_form_shows_carried_house_rules_and_keeps_what_is_typed(tablets, server):
    server.store.players.add_regular("Emi")
    start(server.table, names=NAMES, options={"exchange": "once"})
    page = tablets.open("/new/ushikoro")
    expect(page.get_by_label("One lap only")).to_be_visible()
    page.click("[data-regular=Emi]")
    expect(page.locator(".toast")).to_contain_text("Every seat is taken")

    page.fill("[name=name-1]", "Fumi")
    page.get_by_role("link", name="Rules").click()
    page.get_by_role("link", name="Back to the new game").click()
    expect(page.locator("[name=name-1]")).to_have_value("Fumi")
    page.locator(".top [data-prefer]").click()
    expect(page.locator("html[lang=ja] [name=name-1]")).to_have_value("Fumi")
    page.click("#start")
    expect(page.locator(".seat-name h3")).to_have_text(["Aki", "Fumi", "Chie", "Daisuke"])
