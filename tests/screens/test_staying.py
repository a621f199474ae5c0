"""The play page stays on and stays current."""

from contextlib import closing

from playwright.sync_api import expect

from companion.camera.status import Status
from tests.support.router import Router
from tests.support.server import NAME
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


def test_the_menu_switches_that_video_and_its_sound_track_off(tablets, server):
    start(server.table)
    page = open_board(tablets)
    page.click("#open-menu")
    with page.expect_navigation():
        page.click("[data-prefer='awake=off']")
    expect(page.locator("body[data-connected]")).to_be_attached()
    page.click("#open-menu")
    expect(page.locator("[data-prefer='awake=off']")).to_have_attribute("aria-pressed", "true")
    assert page.locator("#awake").evaluate("video => [video.paused, video.played.length]") == [True, 0]


def test_only_an_old_browser_is_told_so(page):
    expect(page.locator("#old-browser")).to_be_hidden()
    page.add_init_script("CSS.supports = (test) => !test.includes('container-type')")
    page.reload()
    expect(page.locator("#old-browser")).to_contain_text("Safari 16", use_inner_text=True)
    page.click("#old-browser button")
    expect(page.locator("#old-browser")).to_be_hidden()


def test_when_every_connection_dies_in_silence_the_first_new_stream_gets_through(tablets, server):
    start(server.table)
    with closing(Router(server.port)) as router:
        page = open_board(tablets, base_url=f"http://{NAME}:{router.port}")
        streams = []
        page.on("request", lambda request: request.url.endswith("/events") and streams.append(request))
        router.forget_connections()
        play(server.table, [1, 4, 3])
        expect(page.locator("#offline")).to_be_visible()
        caught_up(page, server.table)
        assert len(streams) == 1
