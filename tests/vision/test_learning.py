from dataclasses import replace

import numpy as np
import pytest

from calibration.profiles.learner import Learner
from calibration.profiles.library import Library
from calibration.profiles.profile_file import load_profile
from calibration.teaching import learnt_cows
from calibration.teaching.learnt_cows import LearntCows
from models.training.scenes.camera import Lighting
from models.training.scenes.render import render
from tests.support.lessons import made_up_profile
from vision.pieces.suppression import log_odds


@pytest.fixture(scope="module")
def profile(fitted):
    return replace(made_up_profile(), classifier=fitted.classifier)


@pytest.fixture(scope="module")
def evening(table, profile):
    """Four rolls under another lamp, each with its cows from the left as someone certain would give them."""
    rng, lamp, rolls = np.random.default_rng(8), Lighting.hard(np.random.default_rng(3)), []
    for _ in range(4):
        poses = rng.permutation([True, False] * 2).tolist()
        pieces = [table.breed.cow(rng, pose).moved_to(2 * place - 3, 0) for place, pose in enumerate(poses)]
        picture = render(table.top, pieces, table.camera, lamp)
        cows = zip(read(profile.reader(), picture), poses, strict=True)
        rolls.append((picture, [replace(cow, standing=pose, confidence=1.0) for cow, pose in cows]))
    return rolls


def read(reader, picture):
    return sorted(reader.read_pieces(picture).cows, key=lambda cow: cow.x)


def margins(reader, picture, cows):
    """Log odds of each cow's true pose."""
    pairs = zip(read(reader, picture), cows, strict=True)
    return np.array([log_odds(seen.chance_standing) * (1 if cow.standing else -1) for seen, cow in pairs])


def learn(learner, picture, cows):
    learner.see_cows(learner.library.tenure, picture, cows)


def learnt(learner, profile):
    return len(learner.library.active.reader().classifier.signs) - len(profile.classifier.signs)


def test_earlier_rolls_make_the_next_surer(profile, evening):
    learner = Learner.of(profile)
    for picture, cows in evening[:-1]:
        learn(learner, picture, cows)
    assert (
        margins(learner.library.active.reader(), *evening[-1]).mean() > margins(profile.reader(), *evening[-1]).mean()
    )


def test_doubted_cows_and_cows_seen_before_are_not_learnt(profile, evening):
    (picture, cows), learner = evening[0], Learner.of(profile)
    learn(learner, picture, [replace(cow, confidence=0.97) for cow in cows])
    assert learnt(learner, profile) == 0
    learn(learner, picture, cows)
    learn(learner, picture, cows)
    assert learnt(learner, profile) == 4


def test_a_label_that_the_teaching_contradicts_is_not_learnt(profile, evening):
    (picture, cows), learner = evening[0], Learner.of(profile)
    learn(learner, picture, [replace(cow, standing=not cow.standing) for cow in cows])
    assert learnt(learner, profile) == 0


def test_a_wrong_label_that_got_past_the_check_does_not_spread(profile, evening, monkeypatch):
    (picture, cows), learner = evening[0], Learner.of(profile)
    monkeypatch.setattr(LearntCows, "borne_out_by", lambda memory, _: memory)
    learn(learner, picture, [replace(cows[0], standing=not cows[0].standing)])
    assert learnt(learner, profile) == 1
    for picture, cows in evening[1:]:
        assert (margins(learner.library.active.reader(), picture, cows) > 0).all()
        learn(learner, picture, read(learner.library.active.reader(), picture))


def test_the_oldest_cows_make_room_and_one_pose_cannot_crowd_out_the_other(profile, evening, monkeypatch):
    monkeypatch.setattr(learnt_cows, "_MOST_OF_A_POSE", 5)
    learner = Learner.of(profile)
    for picture, cows in evening:
        learn(learner, picture, [cow for cow in cows if not cow.standing])
    assert learnt(learner, profile) == 4
    for picture, cows in evening:
        learn(learner, picture, cows)
    assert learnt(learner, profile) == 10


@pytest.fixture
def library(tmp_path, profile, evening):
    library = Library(tmp_path)
    library.add(profile)
    learn(Learner(library), *evening[0])
    library.save()
    return library


def test_what_was_learnt_outlasts_a_restart_and_can_be_forgotten(library, tmp_path, profile, monkeypatch):
    again = Library(tmp_path)
    again.resume()
    assert learnt(Learner(again), profile) == again.entries()[0].learnt_cows == 4
    monkeypatch.setattr("calibration.teaching.corrections.refitted", lambda profile, _: profile)
    Learner(again).forget_play(again.active_id)
    assert len(load_profile(again.path(again.active_id)).learnt) == 0


def test_an_exported_profile_carries_its_learnt_cows(library, tmp_path, profile, evening, monkeypatch):
    learn(Learner(library), *evening[1])
    monkeypatch.setattr("calibration.profiles.profile_file.teach", lambda *_: profile)
    with library.up_to_date(library.active_id).open("rb") as file:
        (elsewhere := Library(tmp_path / "elsewhere")).add_file(file, "table.profile")
    assert len(elsewhere.active.learnt) == len(library.active.learnt) > 4


def test_deleting_a_table_leaves_nothing_that_it_learnt(library, tmp_path, evening):
    learn(Learner(library), *evening[1])
    library.delete(library.active_id)
    assert [path.name for path in tmp_path.iterdir()] == ["active"]


def test_cows_that_are_damaged_or_from_other_networks_are_passed_over(library, monkeypatch):
    arrays = library.active.learnt.to_arrays()
    assert [len(LearntCows.from_arrays(one)) for one in (arrays, arrays | {"signs": arrays["signs"][:3]})] == [4, 0]
    monkeypatch.setattr("vision.networks.fingerprint", lambda: "newer")
    assert len(LearntCows.from_arrays(arrays)) == 0
