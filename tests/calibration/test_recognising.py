"""Which taught table a picture shows, and what is amiss with it today."""

from dataclasses import replace

import pytest

from calibration.lesson import Photo
from calibration.profiles.library import Library
from calibration.profiles.recognition import Recognition, recognise
from calibration.teaching.verdict import Score, Verdict
from calibration.zones import Zones
from tests.support.flat_table import FlatTable
from tests.support.lessons import made_up_profile

SIZE = (640, 360)


def photo(surface="wood", gain=1.0, noise=2.5, **camera):
    return FlatTable(surface=surface, size=SIZE, **camera).lay_fields().photo((gain,) * 3, noise=noise)


def taught_at(surface):
    profile, zones = made_up_profile(surface), Zones(roll=((340, 60), (630, 60), (630, 300), (340, 300)))
    lesson = replace(profile.lesson, size=SIZE, zones=zones, empty=Photo.of("empty.jpg", photo(surface)))
    return replace(profile, lesson=lesson)


@pytest.fixture
def library(tmp_path):
    kept = Library(tmp_path)
    for surface in ("granite", "felt", "wood"):
        kept.add(taught_at(surface))
    return kept


def test_each_table_takes_up_its_own_profile_even_after_a_bump(library):
    for surface in ("felt", "granite", "wood"):
        assert recognise(library, photo(surface, turn=2, shift=(0.01, 0.02))) == Recognition("known", surface)
        assert library.active.name == surface


@pytest.mark.parametrize("surface", ["white", "gingham", "black"])
def test_another_table_is_new_though_the_same_field_cards_lie_on_it(library, surface):
    assert (recognise(library, photo(surface)).table, library.active.name) == ("new", "wood")


@pytest.mark.parametrize(
    ("today", "fault"),
    [
        ({"gain": 0.55}, "dimmer"),
        ({"noise": 14}, "dimmer"),
        ({"gain": 0.2}, "too_dark"),
        ({"shift": (0.15, 0)}, "out_of_view"),
    ],
)
def test_what_would_spoil_the_game_is_named(library, today, fault):
    found = recognise(library, photo(**today))
    assert (found.faults, found.is_settled) == ((fault,), False)


def test_an_unreliable_profile_is_never_just_recognised(library):
    library.change(library.active_id, lambda profile: replace(profile, verdict=Verdict(Score(20, 12, 5, 1))))
    assert recognise(library, photo()) == Recognition("known", "wood", ("unreliable",))


def test_a_profile_named_on_the_command_line_stays_in_use(library):
    library.borrow(taught_at("white"))
    assert (recognise(library, photo()).table, library.active.name) == ("new", "white")
