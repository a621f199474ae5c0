"""Generated video through the real models: whatever the players' habits, no move is wrong or doubled."""

import itertools
import math
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from calibration.profiles.learner import Learner
from companion.camera.watching import Notebook, Viewing, watch
from companion.match import Seat
from tests.support.filmed_game import FilmedGame, FilmStream
from vision.view.motion import Motion


def follow(game, profile, camera=None, wrong=()):
    """Follows the film with nobody to tap, and checks all moves but those expected to be `wrong`."""
    game.film.hold(0.5)
    heard, notebook = [], Notebook([Seat(f"P{seat}", card_set=seat) for seat in game.seats])
    moments = Viewing(FilmStream(game.film, camera), Learner.of(profile), notebook.snapshot())
    ending = watch(moments, notebook, profile.card_sets, lambda time, what, _: heard.append((time, what)))
    made = [game.moves[at] if at in wrong else dict(move) for at, move in enumerate(ending.game.moves)]
    assert made == game.moves
    reasons = {at: ending.game.steps[at].doubt.reason for at in ending.game.doubts}
    # The models may be unsure of a cow now and then. Any other doubt is up to the test to expect.
    assert list(reasons.values()).count("pose") <= 1
    doubts = {at: reason for at, reason in reasons.items() if reason != "pose"}
    return SimpleNamespace(doubts=doubts, heard=heard, game=ending.game)


@pytest.fixture
def game():
    """Two players have shown their cards: five cows are to be rolled, and then six."""
    return FilmedGame(2).play([2, 4])


def test_a_whole_game_with_face_up_discards_owned_cows_and_turns_where_all_collide(film_profile):
    game = FilmedGame(2, seed=2, face_up_discards=True)
    game.play([4, 4], [2, 3], 3, 2, [3, 2], 3, 5, [3, 2], 3, 4, [1, 1], [4, 4])
    assert game.state.finished
    assert any(game.state.cows)
    followed = follow(game, film_profile)
    assert (followed.doubts, followed.heard) == ({}, [])


@pytest.mark.parametrize("victim", [0, 2])
def test_a_thefts_victim_is_told_by_the_stones(film_profile, victim):
    game = FilmedGame(3, seed=3).play([1, 4, 3], 1, 2, 1, [2, 3, 4])
    assert game.state.awaiting.kind == "steal"
    victim = game.state.awaiting.choices[victim // 2]
    game.note("steal", victim=victim)
    assert set(follow(game.play(2, 3), film_profile).doubts.values()) <= {"choice"}


def test_rolls_anywhere_snatched_up_at_once_while_somebody_fidgets(film_profile, game):
    for standing, place in ((2, "far"), (5, "roll")):
        game.throw(standing, game.state.awaiting.cows - standing, place)
        game.film.fidget(0.5)
        game.note("roll", standing=standing)
        game.pick_up(place)
    assert follow(game, film_profile).doubts == {}


def test_a_hand_that_points_at_the_cows_and_tidies_them(film_profile, game):
    game.throw(3, 2)
    game.film.hold(0.3)
    with game.film.hand("roll", rest=1.5, cover=-4):
        pass
    game.note("roll", standing=3)
    with game.film.hand("roll"):
        game.table.put_cows("roll", standing=5)
    game.film.hold(0.7)
    assert follow(game.play(1), film_profile).doubts == {}


def test_a_herd_counted_first_and_a_spare_cow_standing_by(film_profile, game):
    game.take_up_the_herd()
    with game.film.hand("roll"):
        game.table.put_cows("roll", standing=5)
        game.table.put_cows("outside", standing=1)
    game.film.hold(1.5)
    assert follow(game.play(1, 4), film_profile).doubts == {}


def test_cards_sorted_face_up_and_fanned_over_the_table(film_profile):
    game = FilmedGame(2)
    game.sort_cards([4, 3])
    game.look_at_cards(0)
    game.play([1, 1], [2, 2], [3, 3])
    game.sort_cards([1, 2])
    game.reveal([4, 4], one_by_one=True)
    assert follow(game, film_profile).doubts == {}


def test_the_same_cards_played_again_in_the_very_same_places(film_profile):
    game = FilmedGame(2).play([1, 1], [2, 2], [3, 3])
    third_turn = [game.table.card(seat) for seat in game.seats]
    game.lay_cards([3, 3])
    with game.film.hand(0):
        for seat, card in enumerate(third_turn):
            game.table.turn_card(seat, like=card)
    game.film.hold(1)
    game.note("reveal", cards=[3, 3])
    assert follow(game.play([1, 1]), film_profile).doubts == {}


def test_a_cow_that_bounces_off_the_table_is_thrown_in_again(film_profile, game):
    game.throw(2, 2)
    game.film.hold(1.8)
    game.film.throw("roll", standing=1)
    game.film.hold(0.7)
    game.note("roll", standing=3)
    game.pick_up()
    assert follow(game.play(4), film_profile).doubts == {}


def test_a_cow_that_is_never_seen_leaves_a_doubt_and_play_goes_on(film_profile, game):
    game.throw(3, 1)
    game.film.hold(2)
    game.note("roll", standing=3)
    game.pick_up()
    assert follow(game.play(2), film_profile, wrong=[1]).doubts == {1: "count"}


def test_a_rethrow_is_offered_and_not_given_to_the_next_player(film_profile):
    game = FilmedGame(2, stones_in_view=False).play([2, 4])
    game.roll(1)
    game.film.throw("roll", standing=4, fallen=1)
    game.film.hold(0.7)
    game.pick_up()
    followed = follow(game.play(2), film_profile)
    assert followed.doubts == {1: "again"}
    assert followed.game.steps[1].doubt.others[0] == {"type": "roll", "standing": 4}


def test_a_box_lid_to_roll_in_and_a_mug_put_down_mid_game(film_profile, game):
    with game.film.hand("roll"):
        game.table.lay_lid()
    game.play(3)
    game.film.put_down_a_mug("far", seat=1)
    assert follow(game.play(2, [1, 1]), film_profile).doubts == {}


def test_a_cow_toppling_late_counts_as_fallen_and_is_pointed_out(film_profile, game):
    game.throw(3, 2)
    game.film.hold(1)
    game.table.topple()
    game.film.hold(1)
    game.note("roll", standing=2)
    game.pick_up()
    assert follow(game, film_profile).doubts == {1: "toppled"}


def test_a_lamp_and_a_bump_while_the_cows_lie_there(film_profile, game):
    for standing, mishap in ((3, game.film.lamp), (2, game.film.bump)):
        game.throw(standing, game.state.awaiting.cows - standing)
        game.film.hold(0.7)
        mishap()
        game.film.hold(2)
        game.note("roll", standing=standing)
        game.pick_up()
    assert follow(game.play([4, 3], 1), film_profile).doubts == {}


def test_cards_slapped_down_face_up_and_herds_dropped_on_their_own_cards(film_profile):
    game = FilmedGame(2)
    with game.film.hand(0):
        for seat, card in enumerate((2, 4)):
            game.table.lay_card(seat, card)
    game.film.hold(1)
    game.note("reveal", cards=[2, 4])
    for standing in (2, 1):
        game.take_up_the_herd()
        with game.film.hand(game.state.awaiting.field):
            game.table.put_cows(game.state.awaiting.field, standing, game.state.awaiting.cows - standing)
        game.film.hold(1)
        game.note("roll", standing=standing)
    game.clear_up()
    assert set(follow(game, film_profile).doubts.values()) <= {"on_field"}


def test_rolls_out_of_focus_are_in_doubt_and_the_cause_is_named_within_five_seconds(film_profile, game):
    began = game.film.now
    game.play(3, 3).film.hold(0.5)
    stream = FilmStream(game.film, lambda time, image: cv2.GaussianBlur(image, (0, 0), 2.6) if time > began else image)
    heard, notebook = [], Notebook([Seat(f"P{seat}", card_set=seat) for seat in game.seats])
    viewing = Viewing(stream, Learner.of(film_profile), notebook.snapshot())
    ending = watch(viewing, notebook, (0, 1), lambda time, what, _: heard.append((time, what)))
    assert set(ending.game.doubts) == set(range(1, len(ending.game.moves)))
    assert next(time for time, what in heard if what == "blurred") - began < 5
    assert ending.fault == "blurred"


def test_an_error_in_one_frame_costs_that_frame_only(film_profile, game, monkeypatch, caplog):
    update, frames = Motion.update, itertools.count()
    monkeypatch.setattr(Motion, "update", lambda *given: update(*given) if next(frames) % 25 else [][0])
    assert follow(game.play(3), film_profile).doubts == {}
    assert [record.exc_info[0] for record in caplog.records] == [IndexError]


def trembling(time, image):
    shift = np.array([[1, 0, 1.5 * math.sin(23 * time) + 4 * math.sin(time)], [0, 1, 1.5 * math.cos(17 * time)]])
    return cv2.warpAffine(image, shift, image.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


def dusk(time, image):
    dimmed = image * np.array([0.9, 0.93, 0.96]) ** min(time, 10)
    return np.clip(dimmed + np.random.default_rng(round(time * 100)).normal(0, 3, image.shape), 0, 255).astype(np.uint8)


def hunting(time, image):
    resized = cv2.resize(image, (1280, 720)) if time > 4 else image
    return cv2.convertScaleAbs(resized, alpha=0.85 + 0.15 * math.sin(5 * time))


@pytest.mark.parametrize("camera", [trembling, dusk, hunting])
def test_a_camera_that_trembles_grows_dim_or_hunts_for_exposure(film_profile, game, camera):
    followed = follow(game.play(3, 2), film_profile, camera)
    assert (followed.doubts, followed.heard) == ({}, [])


def test_a_camera_that_shakes_beyond_following_says_so_within_five_seconds(film_profile, game):
    began, chance = game.film.now, np.random.default_rng(0)
    game.film.hold(5)

    def shaken(time, image):
        skew = np.eye(2, 3) + chance.normal(0, 1, (2, 3)) * (0.06, 0.06, 25) * (time > began)
        return cv2.warpAffine(image, skew, image.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)

    (time, fault), *_ = follow(game, film_profile, shaken).heard
    assert fault in ("shake", "moved")
    assert time - began < 5
