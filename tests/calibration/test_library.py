import pytest

from calibration.errors import ProfileError
from calibration.lesson import MAX_CORRECTIONS
from calibration.profiles.learner import Learner
from calibration.profiles.library import Library
from calibration.profiles.profile_file import load_profile
from calibration.teaching import corrections
from calibration.teaching.fitting import FittedClassifier, HeldOut
from tests.support.lessons import made_up_profile, plain_picture
from vision.cards.loose import CUT_SIZE, LooseCard
from vision.cards.quads import UNIT_QUAD
from vision.detections import Cow

FRAME = plain_picture(200, (320, 180))


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path)


def correct(library, key, *labels):
    learner = Learner(library)
    learner.label_cows(
        library.tenure, key, FRAME, [Cow(*centre, 24, standing, 1.0, True) for centre, standing in labels]
    )
    return learner


@pytest.fixture
def fits(monkeypatch):
    """Stands in for fitting: a correction whose key says "harmful" makes a teaching cow read wrongly."""
    lessons = []

    def fit_lesson(lesson):
        lessons.append(lesson)
        harmed = any("harmful" in correction.photo.name for correction in lesson.corrections)
        cows = [HeldOut("standing-1.jpg", (0, 0), True, p, True, 0.5) for p in (0.9, 0.9, 0.1 if harmed else 0.9)]
        return FittedClassifier(made_up_profile().classifier, tuple(cows))

    monkeypatch.setattr(corrections, "fit_lesson", fit_lesson)
    return lessons


def reopened(folder):
    library = Library(folder)
    library.resume()
    return library


def corrected(profile):
    return [(fix.photo.name.removeprefix("correction "), fix.marks) for fix in profile.lesson.corrections[1:]]


def test_what_one_table_teaches_is_kept_with_it_and_never_goes_to_another(library, tmp_path):
    habits = {"roll.motion": {"none": 6.0}, "roll.motion@1": {"none": 2.0}}
    card = LooseCard(UNIT_QUAD / 10, plain_picture(200, CUT_SIZE))
    learner, kitchen = Learner(library), library.add(made_up_profile("Kitchen"))
    tenure = library.tenure
    learner.keep_habits(tenure, habits)
    learner.label_pictures(tenure, {2: card})
    library.add(made_up_profile("Café"))
    learner.keep_habits(tenure, {"roll.motion": {"tumbled": 6.0}})
    learner.label_pictures(tenure, {3: card})

    cafe, kitchen = reopened(tmp_path).active.lesson, load_profile(library.path(kitchen)).lesson
    assert (cafe.habits, cafe.single_cards) == ({}, {})
    assert (kitchen.habits, list(kitchen.single_cards)) == (habits, [(None, 2)])


def test_the_profile_last_used_is_in_use_after_a_restart(library, tmp_path):
    kitchen = library.add(made_up_profile("Kitchen"))
    library.add(made_up_profile("居間"))
    assert reopened(tmp_path).active.name == "居間"
    library.use(kitchen)
    assert reopened(tmp_path).active.name == "Kitchen"
    library.delete(kitchen)
    assert reopened(tmp_path).active is None


def test_names_are_kept_apart_and_never_become_paths(library, tmp_path):
    first = library.add(made_up_profile("../<b>\n=1"))
    library.add(made_up_profile("../<b> =1"))
    assert [entry.name for entry in library.entries()] == ["../<b> =1", "../<b> =1 (2)"]
    library.rename(first, "x" * 500)
    assert reopened(tmp_path).entries()[1].name == "x" * 60
    with pytest.raises(ProfileError):
        library.path(f"../{tmp_path.name}/{first}")


def test_a_damaged_profile_is_reported_and_left_alone(library, tmp_path):
    path = library.path(library.add(made_up_profile()))
    path.write_bytes(half := path.read_bytes()[:900])
    with pytest.raises(ProfileError, match="damaged"):
        reopened(tmp_path)
    assert [entry.fault.code for entry in library.entries()] == ["profile_damaged"]
    assert path.read_bytes() == half


def test_a_correction_is_learnt_and_kept(tmp_path, fits):
    library = Library(tmp_path)
    library.add(made_up_profile())
    correct(library, "7:3", ((200, 100), False))
    kept = reopened(tmp_path).active
    assert corrected(kept) == [("7:3", (((100, 50), False),))]
    picture = kept.lesson.corrections[-1].photo.image()
    assert (picture[50, 100, 0], picture[5, 5, 0]) == (200, 128), "only the cow's surroundings are kept"


def test_flipping_again_replaces_a_correction_and_flipping_back_withdraws_it(library, fits):
    library.add(made_up_profile())
    correct(library, "7:3", ((200, 100), False))
    correct(library, "7:3", ((100, 100), True))
    assert corrected(library.active) == [("7:3", (((50, 50), True),))]
    correct(library, "7:3")
    assert corrected(library.active) == []


def test_a_correction_that_makes_the_teaching_photos_read_worse_is_dropped(library, fits):
    library.add(made_up_profile())
    learner = correct(library, "harmful", ((200, 100), False))
    correct(library, "helpful", ((200, 100), True))
    assert [key for key, _ in corrected(library.active)] == ["helpful"]
    assert (learner.dropped_corrections, library.active.verdict.score.right) == (1, 3)


def test_corrections_can_be_forgotten_and_the_oldest_make_room(library, tmp_path, fits):
    profile_id = library.add(made_up_profile())
    for roll in range(MAX_CORRECTIONS + 2):
        correct(library, str(roll), ((200, 100), True))
    assert library.active.lesson.corrections[0].photo.name == "correction 2"
    assert library.entries()[0].corrected_cows == MAX_CORRECTIONS
    Learner(library).forget_play(profile_id)
    assert reopened(tmp_path).active.lesson.corrections == fits[-1].corrections == ()


def test_a_borrowed_profile_learns_but_writes_nothing(library, tmp_path, fits):
    library.borrow(made_up_profile())
    correct(library, "7:3", ((200, 100), False))
    assert len(corrected(library.active)) == 1
    assert list(tmp_path.iterdir()) == []
