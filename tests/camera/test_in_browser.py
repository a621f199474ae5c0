"""A whole game on a tablet, with its rolls coming from video through the models."""

from playwright.sync_api import expect

from companion.match import Seat
from tests.support.filmed_game import FilmedGame
from tests.support.ushikoro import caught_up, enter, open_board
from tests.support.waiting import wait_until
from vision.sources import VideoFile


def test_cards_are_tapped_late_and_the_rolls_come_from_video(server, tablets, film_profile, tmp_path):
    game = FilmedGame(2, seed=5).play([4, 4], [2, 3], 3, 2, [3, 2], 3, 5, [1, 1], [2, 2], [3, 4], 4, 1)
    video = VideoFile(game.film.write_video(tmp_path / "game.mp4"))
    video.speed = 2.5
    server.services.profiles.borrow(film_profile)
    server.camera.set_source(video)
    server.table.start("ushikoro", [Seat("Aki", "red"), Seat("Ben", "blue")])
    page = open_board(tablets)
    expect(page.locator("#camera-state")).not_to_have_attribute("data-state", "off")

    for made, move in enumerate(game.moves):
        if move["type"] == "reveal":
            caught_up(page, server.table)
            enter(page, move)
            continue
        wait_until(lambda made=made: len(server.table.snapshot().steps) > made or server.camera.status().question)
        if len(server.table.snapshot().steps) == made:
            expect(page.locator("#question")).to_be_visible()
            caught_up(page, server.table)
            enter(page, move)

    ended = server.table.snapshot()
    assert [dict(step.move) for step in ended.steps] == game.moves
    assert all(roll.step.photo for roll in ended.rolls)
    assert sum(roll.step.by == "camera" for roll in ended.rolls) >= len(ended.rolls) / 2
    [winner] = game.state.winners
    expect(page.locator("#winners")).to_contain_text(ended.names[winner])
    expect(page.locator("#winners")).not_to_contain_text(ended.names[1 - winner])
