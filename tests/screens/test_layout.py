"""The board fits a tablet without scrolling, at its fullest."""

from types import SimpleNamespace

import pytest

from companion.camera.status import Status
from companion.referee.verdicts import Notice, RollQuestion
from tests.support.browser import PHONE, TABLET, TV
from tests.support.screens import small_targets
from tests.support.ushikoro import caught_up, doubted, fullest_moments, open_board, play, start
from vision.detections import Cow

# What is left of an iPad and of a small Android tablet under the browser's own bars.
SCREENS = [TABLET, TV, *({"width": w, "height": h} for w, h in [(1024, 690), (768, 950), (960, 540), (600, 880)])]
LONG_NAMES = ("Bartholomew-Alexander", "まつもとさくらこ", "Chie", "だいすけ")

SCROLLING = """() => {
    dispatchEvent(new Event("resize"));
    const boxes = [document.documentElement, ...document.querySelectorAll(".bar, .panel")];
    return boxes
        .filter((box) => box.scrollHeight > box.clientHeight + 2 || box.scrollWidth > box.clientWidth + 2)
        .map((box) => box.id || box.tagName);
}"""


def assert_fits(page):
    for size in SCREENS:
        page.set_viewport_size(size)
        assert (page.evaluate(SCROLLING), small_targets(page)) == ([], []), size
    page.set_viewport_size(PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    assert small_targets(page) == []


@pytest.mark.parametrize(("locale", "kana"), [("en-US", "off"), ("ja-JP", "on")])
def test_the_fullest_boards_fit(tablets, server, monkeypatch, locale, kana):
    status = Status("hand", die=2, notices=(Notice("field", "n", 2, 3, "prairie"),))
    monkeypatch.setattr(server.camera, "status", lambda: status)
    start(server.table, names=LONG_NAMES)
    page = open_board(tablets, locale=locale)
    page.context.add_cookies([{"name": "kana", "value": kana, "url": server.url}])
    page.reload()
    assert_fits(page)
    for moves in fullest_moments():
        start(server.table, *moves, names=LONG_NAMES)
        caught_up(page, server.table)
        assert_fits(page)

    start(server.table, [2, 4], names=LONG_NAMES[:2])
    doubted(server.table, {"type": "roll", "standing": 1}, "pose", {"type": "roll", "standing": 0})
    play(server.table, 0, [1, 1], [3, 3], [1, 1], [2, 2], [3, 3])
    caught_up(page, server.table)
    assert_fits(page)

    photo = SimpleNamespace(
        jpeg=b"", width=400, height=300, cows=[Cow(60 * n, 90, 40, True, 0.9, True) for n in range(1, 5)]
    )
    status = Status("watching", question=RollQuestion(1, "count", 4, 5, 4, photo))
    start(server.table, [2, 1, 1, 4], names=LONG_NAMES)
    caught_up(page, server.table)
    assert_fits(page)


def test_a_large_roll_is_still_drawn_where_its_buttons_have_no_room(tablets, server, monkeypatch):
    monkeypatch.setattr(server.camera, "status", lambda: Status("dark"))
    game = start(server.table, *fullest_moments()[1], names=LONG_NAMES)
    play(server.table, 3)
    page = open_board(tablets, size=SCREENS[-1])
    assert page.locator(".drawn-roll .sprite:visible").count() == game.state.awaiting.cows
