"""Remakes every picture in docs/images from the running product: `uv run python -m docs.screenshots`.

The rolls in them are read by the models from the demo recording, as in `makiba demo`.
"""

import io
import random
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from companion.demo import PLAYERS, RECORDING, load_demo_profile
from companion.match import Seat
from models.training.film import Film
from tests.games.playouts import play_out
from tests.support.browser import Tablets, launch
from tests.support.cameras import VideoStream
from tests.support.evening import play_through
from tests.support.server import Server
from tests.support.ushikoro import caught_up, open_board, play
from tests.support.waiting import wait_until
from tests.support.wizard import Parent
from vision.sources import parse_source

IMAGES = Path(__file__).parent / "images"
SIZE = {"width": 1080, "height": 750}
JAPANESE_NAMES = ("あき", "ベン", "ちえ", "だいすけ")
DEMO_SECONDS = 300


def save(picture, name):
    """As a palette PNG, which is about a quarter of the size."""
    colours = Image.open(io.BytesIO(picture)).convert("RGB")
    colours.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1, dither=Image.Dither.NONE).save(
        IMAGES / f"{name}.png", optimize=True
    )
    print(f"docs/images/{name}.png")


def start_demo(server, names):
    server.services.profiles.borrow(load_demo_profile())
    server.camera.set_source(parse_source(str(RECORDING)))
    seats = [Seat(names[number], colour) for number, (_, colour) in enumerate(PLAYERS)]
    server.table.start("ushikoro", seats)


def is_a_good_moment(game):
    """The camera has just scored a roll with cows in both poses, and another player is up."""
    last, awaiting = game.last_step, game.state.awaiting
    poses = {cow.standing for cow in last.evidence.cows} if last.evidence else set()
    return (
        last.by == "camera" and not game.doubts and len(poses) == 2 and awaiting is not None and awaiting.kind == "roll"
    )


def photograph_play(server, page, name):
    """The recording does not wait, so a picture that the game moved on under is taken again later."""
    page.click("#turn")

    def attempt():
        game = server.table.snapshot()
        assert not game.state.finished, "the demo ended without a roll to photograph"
        shown = page.locator(f"#board[data-revision='{game.revision}'] [data-state=watching]")
        if not is_a_good_moment(game) or not shown.count():
            return None
        page.locator(".photo image").evaluate("image => image.decode()")
        picture = page.screenshot()
        return picture if shown.count() else None

    save(wait_until(attempt, "a roll read by the camera", DEMO_SECONDS), name)


def ushikoro(server, tablets):
    page = tablets.open(size=SIZE)
    save(page.screenshot(), "home")
    start_demo(server, [name for name, _ in PLAYERS])
    board = open_board(tablets, size=SIZE)
    board.click("#turn")
    board.wait_for_selector(".card-question img")
    save(board.screenshot(), "first-card")
    photograph_play(server, board, "play")
    wait_until(lambda: server.table.snapshot().state.finished, "the end of the demo", DEMO_SECONDS)
    board.click("#open-timeline")
    board.wait_for_selector("#turn-1")
    board.locator("#timeline").evaluate("dialog => dialog.scrollTop = 0")
    board.locator("#turns image").evaluate_all("images => Promise.all(images.map((image) => image.decode()))")
    save(board.screenshot(), "timeline")
    board.close()
    page.goto(f"/history/games/{server.table.snapshot().game_id}")
    save(page.screenshot(), "history")
    page.goto("/new/ushikoro")
    save(page.screenshot(), "new-game")


def ushikoro_in_japanese(server, tablets):
    start_demo(server, JAPANESE_NAMES)
    photograph_play(server, open_board(tablets, size=SIZE, locale="ja-JP"), "play-ja")


def insights(server, tablets):
    for seed in range(25):
        play_through(server.table, seed=seed)
    save(tablets.open("/history/insights", size=SIZE).screenshot(), "insights")


def roulette(server, tablets):
    page = tablets.open("/new/battleroulette", size=SIZE, color_scheme="dark")
    for number, (name, _) in enumerate(PLAYERS[:3]):
        page.fill(f"[name=name-{number}]", name)
    page.click("#start")
    page.click("#bar")
    record, _ = play_out("battleroulette", 3, 0, {}, random.Random(2))
    second_round = 1 + next(index for index, move in enumerate(record.moves) if move["type"] == "result")
    play(server.table, *record.moves[: second_round + 5])
    caught_up(page, server.table)
    save(page.screenshot(), "roulette")


def wizard(server, tablets):
    film = Film((1280, 720))
    page, stream = tablets.open("/wizard/", size=SIZE), VideoStream(film.still())
    save(page.screenshot(), "wizard-camera")
    parent = Parent(page, server, film, stream)
    parent.connect()
    parent.teach()
    save(page.screenshot(), "wizard-roll")
    stream.close()


SCENES = (ushikoro, ushikoro_in_japanese, insights, roulette, wizard)


def main(scenes=SCENES):
    with sync_playwright() as playwright:
        browser = launch(playwright)
        for scene in scenes:
            with tempfile.TemporaryDirectory() as folder:
                server = Server(Path(folder))
                tablets = Tablets(browser, server)
                try:
                    scene(server, tablets)
                finally:
                    tablets.close()
                    server.stop()
        browser.close()


if __name__ == "__main__":
    main()
