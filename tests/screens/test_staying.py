"""The play page stays on and stays current."""

from playwright.sync_api import expect

from companion.camera.status import Status
from tests.support.ushikoro import caught_up, enter, open_board, play, start

SET_HIDDEN = """(hidden) => {
    Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
}"""


def test_the_page_comes_back_after_sleep_lost_wifi_and_a_restart(tablets, server):
    start(server.table)
    page = open_board(tablets)

    page.evaluate(SET_HIDDEN, True)
    play(server.table, [1, 4, 3])
    expect(page.locator("#offline")).to_be_visible()
    page.evaluate(SET_HIDDEN, False)
    caught_up(page, server.table)

    page.context.set_offline(True)
    expect(page.locator("#offline")).to_be_visible()
    expect(page.locator("#camera-state")).to_be_hidden()
    page.click("[data-standing='1']")
    expect(page.locator(".toast")).to_contain_text("not answering")
    play(server.table, 2)
    page.context.set_offline(False)
    caught_up(page, server.table)

    server.restart()
    play(server.table, 0)
    caught_up(page, server.table)
    expect(page.locator("#offline")).to_be_hidden()
    enter(page, 0)


def test_a_stream_that_dies_in_silence_is_replaced(tablets, server):
    start(server.table)
    page = tablets.open()
    page.clock.install()
    page.add_init_script(
        "window.EventSource = class extends EventSource { constructor(url) { window.stream = super(url); } }"
    )
    page.goto("/play")
    expect(page.locator("body[data-connected]")).to_be_attached()
    page.evaluate("stream.close()")
    play(server.table, [1, 4, 3])
    page.clock.run_for(12_000)
    caught_up(page, server.table)


def test_over_plain_http_a_tap_starts_the_video_that_keeps_the_screen_on(tablets, server):
    start(server.table)
    page = open_board(tablets)
    assert page.evaluate("[isSecureContext, 'wakeLock' in navigator]") == [False, False]
    page.click("#turn")
    video = page.locator("#awake")
    expect(video).to_have_js_property("readyState", 4)
    assert video.evaluate("video => [video.paused, video.muted, video.loop]") == [False, False, False]


def test_an_old_frame_is_not_shown_as_live(tablets, server, monkeypatch, photo_jpeg):
    monkeypatch.setattr(server.camera, "status", lambda: Status("watching", source="Webcam", die=1))
    start(server.table)
    page = open_board(tablets)
    page.route("**/preview.jpg*", lambda route: route.fulfill(body=photo_jpeg, content_type="image/jpeg"))
    page.click("#camera-state")
    expect(page.locator("#preview")).to_be_visible()
    page.unroute_all(behavior="wait")
    expect(page.locator("#preview")).to_be_hidden()
    expect(page.get_by_text("No live picture")).to_be_visible()
