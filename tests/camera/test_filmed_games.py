"""Generated video through the real models: whatever happens at the table, no move is wrong or doubled."""

import math
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from companion.camera.eye import Eye
from companion.camera.follower import Follower
from companion.camera.watching import Notebook
from companion.match import Seat
from tests.support.filmed_game import FilmedGame
from vision.sources import Frame

ANSWER_AFTER = 4.0


def follow(game, profile, camera=lambda _time, image: image):
    """Follows the film beside players who answer late, and checks the record. Gives what they were asked and told."""
    game.film.hold(0.5)
    notebook = Notebook([Seat(f"P{seat}", card_set=seat) for seat in game.seats])
    eye, follower = Eye(profile), Follower(notebook, notebook.snapshot(), profile.card_sets)
    heard = SimpleNamespace(asked=[], answered=[], notices=set(), eye=eye)
    waiting_since, last_frame = math.inf, -math.inf

    def waiting_for():
        question, awaiting = follower.ruling.question, follower.state.awaiting
        return getattr(question, "reason", "cards") if question else awaiting and awaiting.kind == "steal" and "steal"

    def answer():
        heard.answered.append(waiting_for())
        notebook.submit(game.moves[len(follower.game.steps)], follower.game.revision)
        follower.hear()
        eye.refresh()

    for time, image in game.film.frames():
        if time - last_frame >= eye.interval:
            follower.now = last_frame = time
            follower.hear(eye.see(Frame(time, camera(time, image)), follower.needs), eye.survey)
        heard.notices |= {(notice.kind, notice.seen, notice.expected) for notice in follower.ruling.notices}
        heard.asked += [question] if (question := follower.ruling.question) and question not in heard.asked else []
        waiting_since = min(waiting_since, time) if waiting_for() else math.inf
        if time - waiting_since >= ANSWER_AFTER:
            answer()
            waiting_since = math.inf
    while waiting_for():
        answer()
    assert [dict(step.move) for step in follower.game.steps] == game.moves
    # The models may be unsure of a cow now and then. Any other tap is up to the test to expect.
    heard.taps = [reason for reason in heard.answered if reason != "unsure"]
    assert heard.answered.count("unsure") <= 1 + sum(move["type"] == "roll" for move in game.moves) // 3
    return heard


@pytest.fixture
def game():
    """Two players have shown their cards: five cows are to be rolled, and then six."""
    return FilmedGame(2).play([2, 4])


@pytest.mark.parametrize(
    ("players", "moves", "options"),
    [
        (2, [[4, 4], [2, 3], 3, 2, [3, 2], 3, 5, [3, 2], 3, 4, [1, 1], [4, 4]], {"face_up_discards": True}),
        (
            4,
            [
                [4, 4, 4, 2],
                2,
                [2, 1, 1, 4],
                2,
                7,
                [1, 3, 3, 1],
                [1, 4, 3, 4],
                0,
                1,
                [2, 3, 2, 1],
                2,
                [4, 2, 1, 2],
                2,
                4,
            ],
            {},
        ),
    ],
    ids=["two players", "four players"],
)
def test_a_whole_game_with_discards_owned_cows_and_a_turn_where_all_collide(film_profile, players, moves, options):
    game = FilmedGame(players, seed=players, **options).play(*moves)
    assert game.state.finished
    assert any(game.state.cows)
    assert follow(game, film_profile).taps == []


def test_a_whole_game_of_three_with_the_thefts_victim_tapped_after_the_roll(film_profile):
    game = FilmedGame(3, seed=3).play([1, 4, 3], 1, 2, 1, [2, 3, 4])
    game.note("steal", victim=2)
    game.play(2, 3, 1, [3, 1, 1], 2, [4, 4, 4], [1, 1, 3], 4, [3, 3, 1], 1)
    assert game.state.finished
    assert follow(game, film_profile).taps == ["steal"]


@pytest.mark.parametrize("cover", [0, -5.5], ids=["over the cows", "beside them"])
def test_a_hand_resting_over_the_roll(film_profile, game, cover):
    game.roll(3, rest=2.5, cover=cover)
    assert follow(game.play(1), film_profile).taps == []


def test_cows_set_down_by_a_resting_hand_and_then_thrown(film_profile, game):
    with game.film.hand("roll", seconds=0.2, rest=1.5, cover=-4):
        game.table.put_cows("roll", standing=5)
    with game.film.hand("roll"):
        game.table.put_cows("roll", standing=1, fallen=4)
    game.film.hold(1)
    game.note("roll", standing=1)
    assert follow(game, film_profile).taps == []


def test_cows_tidied_afterwards(film_profile, game):
    game.throw(2, 3)
    game.film.hold(1)
    game.note("roll", standing=2)
    for tidied in ({"standing": 5}, {"standing": 2}):
        with game.film.hand("roll"):
            game.table.put_cows("roll", **tidied)
        game.film.hold(0.7)
    game.pick_up()
    assert follow(game.play(4), film_profile).taps == []


def test_a_cow_toppling_late(film_profile, game):
    game.throw(3, 2)
    game.film.hold(1)
    game.table.topple()
    game.film.hold(1)
    game.note("roll", standing=2)
    game.pick_up()
    assert follow(game.play(4), film_profile).taps == []


@pytest.mark.parametrize(
    ("outside", "first", "second"), [(1, (2, 2), (0, 1)), (0, (1, 2), (1, 1))], ids=["bounce", "handfuls"]
)
def test_a_cow_bouncing_out_and_two_handfuls(film_profile, game, outside, first, second):
    game.throw(*first)
    game.table.put_cows("outside", standing=outside)
    game.film.hold(1.8)
    with game.film.hand("roll"):
        game.table.put_cows("outside")
        game.table.add_cows("roll", *second)
    game.film.hold(0.7)
    game.note("roll", standing=2)
    game.pick_up()
    assert follow(game.play(4), film_profile).taps == []


def test_one_cow_missing(film_profile, game):
    game.throw(3, 1)
    game.film.hold(2)
    game.note("roll", standing=3)
    game.pick_up()
    heard = follow(game.play(2), film_profile)
    assert heard.taps == ["count"]
    assert (heard.asked[0].seen, heard.asked[0].expected) == (4, 5)


def test_rolls_picked_up_within_a_second_while_somebody_fidgets(film_profile, game):
    for standing in (2, 5):
        game.throw(standing, game.state.awaiting.cows - standing)
        game.film.fidget(0.6)
        game.note("roll", standing=standing)
        game.pick_up()
        game.film.fidget(0.4)
    assert follow(game, film_profile).taps == []


def test_cards_turned_one_by_one(film_profile):
    game = FilmedGame(4)
    game.reveal([4, 2, 2, 2], one_by_one=True)
    heard = follow(game.play(2), film_profile)
    assert [question for question in heard.asked if question.kind == "cards"] == []


def test_cards_left_lying_when_all_come_back_into_the_hand(film_profile):
    game = FilmedGame(2).play([1, 1], [2, 2], [3, 3])
    for seat in game.seats:
        game.film.rest_hand(seat, 1)
        game.film.hold(1)
    assert follow(game.play([4, 4]), film_profile).taps == []


def test_a_card_out_of_view_is_the_only_one_asked_for(film_profile):
    game = FilmedGame(3)
    game.lay_cards([4, 2, 2])
    with game.film.hand(0):
        game.table.remove_card(1)
        game.table.turn_card(0)
        game.table.turn_card(2)
    game.film.hold(1)
    game.note("reveal", cards=[4, 2, 2])
    heard = follow(game.play(3), film_profile)
    assert (heard.taps, heard.asked[0].cards) == (["cards"], (4, None, 2))


def test_a_lamp_switched_on_and_off(film_profile, game):
    game.throw(3, 2)
    game.film.hold(0.7)
    game.film.lamp()
    game.film.hold(1)
    game.note("roll", standing=3)
    game.pick_up()
    game.play(2, [1, 1])
    game.film.lamp(on=False)
    assert follow(game.play([4, 3], 1), film_profile).taps == []


def test_the_camera_shifted_and_turned(film_profile, game):
    game.throw(3, 2)
    game.film.hold(0.7)
    game.film.bump(0.05, 3)
    game.film.hold(1)
    game.note("roll", standing=3)
    game.pick_up()
    heard = follow(game.play(2, [4, 3], 1), film_profile)
    assert heard.taps == []
    assert np.allclose(heard.eye.view.zones_in(film_profile.size).roll, game.film.zones()["roll"], atol=8)


def test_a_camera_that_changes_its_resolution_and_hunts_for_exposure(film_profile, game):
    changed_at = game.film.now

    def camera(time, image):
        resized = cv2.resize(image, (1280, 720)) if time > changed_at else image
        return cv2.convertScaleAbs(resized, alpha=0.85 + 0.15 * math.sin(5 * time))

    assert follow(game.play(3, 2), film_profile, camera).taps == []


def test_a_die_and_a_field_that_disagree_with_the_score_are_noticed(film_profile):
    game = FilmedGame(2)
    game.lay_cards([1, 1])
    with game.film.hand(0):
        game.table.set_die(5)
        game.table.set_herd("ranch", 1)
        for seat in game.seats:
            game.table.turn_card(seat)
    game.film.hold(1)
    game.note("reveal", cards=[1, 1])
    assert follow(game, film_profile).notices == {("die", 5, 1), ("field", 1, 3)}
