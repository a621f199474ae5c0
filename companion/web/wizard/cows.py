"""The wizard's one step: stand the cows up, roll them, play."""

from dataclasses import replace
from typing import Annotated, Any

from flask import Response, abort, flash, render_template
from flask.typing import ResponseReturnValue
from flask_babel import gettext
from pydantic import BaseModel, Field

from calibration.lesson import MAX_COWS_IN_PHOTO
from calibration.profile import Profile
from calibration.profiles.matching import is_unmoved
from calibration.teaching.coaching import MOST_PICTURES, looks_swapped
from calibration.teaching.draft import Draft, Picture
from calibration.teaching.single_cards import with_album
from calibration.teaching.teach import Progress
from calibration.zones import Zones, bounding_box
from companion.web.api import read_json
from companion.web.context import services
from companion.web.wizard import wording
from companion.web.wizard.cameras import on_to_the_game
from companion.web.wizard.live import borrow_camera, keep_looking, polled
from companion.web.wizard.session import blueprint, go, returns_to, run, session

_Pixel = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class _Named(BaseModel):
    picture: str


class _Mark(_Named):
    x: _Pixel
    y: _Pixel
    standing: bool | None
    """None takes the ring away."""


class _Swap(_Named):
    standing: int
    """How many stood on the page, so that a double tap does not swap them back."""


class _Doubted(BaseModel):
    standing: bool


class _Ranch(BaseModel):
    corner: tuple[float, float]
    """The first corner of the field that is the Ranch."""


@blueprint.get("/teach")
def teach() -> ResponseReturnValue:
    return render_template("wizard/cows.html", **_view())


@blueprint.post("/look/cows")
def look_at_cows() -> ResponseReturnValue:
    teacher, trouble = session().teacher, borrow_camera()
    taught = teacher.taught
    is_worth_finishing = taught and taught.is_quick and teacher.wanted is None
    lagging = teacher.learn if taught is None else teacher.finish if is_worth_finishing else None
    busy = keep_looking(teacher.see, lagging) if lagging or not trouble else False
    return polled("wizard/cows-live.html", trouble, busy=busy, **_view())


@blueprint.get("/pictures/<name>.jpg")
def picture(name: str) -> ResponseReturnValue:
    found = session().teacher.draft.picture(name) or abort(404)
    return Response(found.photo.jpeg, mimetype="image/jpeg")


@blueprint.post("/pictures/mark")
def mark_cow() -> ResponseReturnValue:
    tap = read_json(_Mark)
    point = tap.x, tap.y

    def marked(draft: Draft) -> Draft:
        old = draft.picture(tap.picture)
        if old is None or tap.x >= old.size[0] or tap.y >= old.size[1] or len(old.cows) >= MAX_COWS_IN_PHOTO:
            return draft
        if tap.standing is not None:
            return draft.with_picture(old.marked(point, tap.standing))
        # What is no cow was not thrown with them, so the other pictures have it in the same place.
        pictures = tuple(one.marked(point, None) if one.size == old.size else one for one in draft.pictures)
        return replace(draft, pictures=pictures, fixtures=(*draft.fixtures, point))

    session().teacher.change(marked)
    return {}


@blueprint.post("/pictures/swap")
def swap_poses() -> ResponseReturnValue:
    tap = read_json(_Swap)

    def swapped(draft: Draft) -> Draft:
        old = draft.picture(tap.picture)
        return draft.with_picture(old.swapped()) if old and old.count(True) == tap.standing else draft

    session().teacher.change(swapped)
    return {}


@blueprint.post("/pictures/confirm")
def confirm_poses() -> ResponseReturnValue:
    name = read_json(_Named).picture
    session().teacher.change(
        lambda draft: draft.with_picture(old.confirmed()) if (old := draft.picture(name)) else draft
    )
    return {}


@blueprint.post("/pictures/remove")
def remove_picture() -> ResponseReturnValue:
    name = read_json(_Named).picture
    session().teacher.change(lambda draft: draft.without(name))
    return {}


@blueprint.post("/pictures/retake")
def retake_picture() -> ResponseReturnValue:
    session().teacher.retake(read_json(_Named).picture)
    session().seen = None
    return {}


@blueprint.post("/pictures/show")
def show_picture() -> ResponseReturnValue:
    session().teacher.shown = read_json(_Named).picture
    return {}


@blueprint.post("/pictures/doubted")
def take_doubted() -> ResponseReturnValue:
    session().teacher.take_doubted(read_json(_Doubted).standing)
    return {}


@blueprint.post("/pictures/another")
def another_roll() -> ResponseReturnValue:
    session().teacher.ask_for_another()
    return {}


@blueprint.post("/fields")
def choose_ranch() -> ResponseReturnValue:
    corner = read_json(_Ranch).corner

    def chosen(draft: Draft) -> Draft:
        ranch, prairie = draft.fields.ranch, draft.fields.prairie
        return replace(draft, fields=Zones(ranch=prairie, prairie=ranch)) if prairie and prairie[0] == corner else draft

    session().teacher.change(chosen)
    return {}


@blueprint.post("/cows/forget")
@returns_to("teach")
def forget_cows() -> ResponseReturnValue:
    session().teacher.start_afresh()
    session().seen = None
    return go("teach")


@blueprint.post("/teach")
@returns_to("teach")
def save() -> ResponseReturnValue:
    teacher, running, name = session().teacher, services(), gettext("Our table")
    if not teacher.draft.has_both_poses:
        # The second half of a double tap finds the teaching saved.
        return go("teach") if teacher.draft.pictures or running.profiles.active is None else on_to_the_game()

    def work(progress: Progress) -> None:
        taught = teacher.finish(progress)
        if taught.profile is None:
            assert taught.fault is not None
            raise taught.fault
        profile = taught.profile
        if not running.learner.album.sets or _cards_still_hold(running.profiles.active, profile):
            profile = with_album(profile, running.learner.album)
        running.profiles.add(replace(profile, name=name))
        running.learner.forget_draft()
        teacher.start_afresh()

    return run(work, lambda: "saved", otherwise="teach")


@blueprint.get("/saved")
def saved() -> ResponseReturnValue:
    if profile := services().profiles.active:
        flash(gettext("Saved as “%(name)s”.", name=profile.name))
    return on_to_the_game()


def _cards_still_hold(before: Profile | None, now: Profile) -> bool:
    """Colour sets are known at the size and slant at which they were seen."""
    return before is None or (before.view is not None and now.view is not None and is_unmoved(before.view, now.view))


def _view() -> dict[str, Any]:
    teacher = session().teacher
    draft, taught, glance = teacher.draft, teacher.taught, teacher.glance
    shown = draft.picture(teacher.shown or "") or next(reversed(draft.pictures), None)
    wanted = teacher.wanted
    return {
        "draft": draft,
        "wanted": wanted,
        "is_learning": taught is None,
        "profile": taught and taught.profile,
        "passed": glance and glance.passed,
        "advice": [wording.advice(item) for item in glance.advice] if glance else [],
        "remarks": wording.remarks(taught) if taught else [],
        # While cows are being stood up, the live picture matters more than an old one.
        "shown": shown if wanted != "stand" or teacher.shown else None,
        "herd": next((picture for picture in draft.in_use if picture.stood), None),
        "cows_now": teacher.cows_now,
        "swapped": [picture for picture in draft.in_use if looks_swapped(picture)],
        "around_cows": _around_cows,
        "has_room": len(draft.pictures) < MOST_PICTURES,
    }


def _around_cows(shown: Picture) -> tuple[int, int, int, int]:
    """An SVG view box."""
    centres = tuple((cow.x, cow.y) for cow in shown.cows) or ((0, 0), shown.size)
    left, top, right, bottom = bounding_box(centres, shown.size, 1.6 * shown.cow_px)
    return left, top, right - left, bottom - top
