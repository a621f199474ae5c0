"""The wizard from aiming to the verdict. Each step is a page and a form, so Back and reloading just work."""

from dataclasses import replace
from typing import Any

from flask import Response, abort, flash, render_template, request
from flask.typing import ResponseReturnValue
from flask_babel import gettext

from calibration.advice import advise, suggest_zones
from calibration.lesson import CARD_SETS, DIE_FACES, size_of
from calibration.teaching import Progress
from calibration.zones import Zones
from companion.web import access
from companion.web.context import services
from companion.web.wizard import forms, wording
from companion.web.wizard.cameras import leave
from companion.web.wizard.session import blueprint, go, returns_to, run, session
from companion.wizard.draft import TEST_ROLLS
from vision.images import encode_jpeg


@blueprint.get("/aim")
@access.host_only
def aim() -> ResponseReturnValue:
    return _page("aim", profile=services().profiles.active)


@blueprint.get("/areas")
@access.host_only
def areas() -> ResponseReturnValue:
    return _page("areas")


@blueprint.post("/areas")
@access.host_only
@returns_to("areas")
def show_table() -> ResponseReturnValue:
    session().draft.set_table(forms.shot().image, forms.zones(), is_empty=True)
    return go("standing")


@blueprint.get("/standing")
@access.host_only
def standing() -> ResponseReturnValue:
    return _page("cows", standing=True)


@blueprint.post("/standing")
@access.host_only
@returns_to("standing")
def show_standing() -> ResponseReturnValue:
    return _show_cows(True)


@blueprint.get("/fallen")
@access.host_only
def fallen() -> ResponseReturnValue:
    return _page("cows", standing=False)


@blueprint.post("/fallen")
@access.host_only
@returns_to("fallen")
def show_fallen() -> ResponseReturnValue:
    return _show_cows(False)


@blueprint.post("/cows/forget")
@access.host_only
@returns_to("standing")
def forget_cows() -> ResponseReturnValue:
    session().draft.forget_cows()
    return go("standing")


@blueprint.get("/die")
@access.host_only
def die() -> ResponseReturnValue:
    return _page("die", faces=DIE_FACES)


@blueprint.post("/die")
@access.host_only
@returns_to("die")
def show_die() -> ResponseReturnValue:
    """Without a `face`, the player agrees with what was read."""
    shot = forms.shot()
    told = request.form.get("face", type=int)
    face = told or (shot.die.value if shot.die else 0)
    if face not in DIE_FACES:
        abort(400)
    finding = session().draft.add_die(shot.image, face)
    if finding is not None:
        flash(wording.finding(finding), "warn")
    return go("cards" if finding is None else "die")


@blueprint.get("/cards")
@access.host_only
def cards() -> ResponseReturnValue:
    return _page("cards", most_sets=len(CARD_SETS))


@blueprint.post("/cards")
@access.host_only
@returns_to("cards")
def show_cards() -> ResponseReturnValue:
    draft, image = session().draft, forms.shot().image

    def then() -> str:
        return "cards" if draft.card_sets < len(CARD_SETS) else "test"

    if draft.card_sets >= len(CARD_SETS):
        return go(then())
    return run(lambda _progress: draft.add_cards(image), then, otherwise="cards")


@blueprint.post("/cards/forget")
@access.host_only
@returns_to("cards")
def forget_cards() -> ResponseReturnValue:
    session().draft.forget_cards()
    return go("cards")


@blueprint.get("/cards/<int:colour_set>/<int(min=1, max=4):number>.jpg")
@access.host_only
def card_picture(colour_set: int, number: int) -> ResponseReturnValue:
    deck = session().draft.deck
    if deck is None or colour_set not in deck.sets:
        abort(404)
    return Response(encode_jpeg(deck.picture(colour_set, number)), mimetype="image/jpeg")


@blueprint.get("/test")
@access.host_only
@returns_to("standing")
def test() -> ResponseReturnValue:
    return _learn_first("test") or _page("test", wanted_rolls=TEST_ROLLS)


@blueprint.post("/test")
@access.host_only
@returns_to("test")
def show_test_roll() -> ResponseReturnValue:
    draft, shot, flipped = session().draft, forms.shot(), forms.flipped()
    if "miscounted" in request.form:
        draft.miscounted_rolls += 1
        return go(_after_test_roll())
    correction = draft.add_test_roll(shot.image, shot.cows, flipped)
    if correction is None:
        return go(_after_test_roll())
    kept = []

    def learn(_progress: Progress) -> None:
        kept.append(draft.learn_correction(correction))

    def then() -> str:
        if all(kept):
            flash(gettext("Thank you. It has learnt from that."))
        else:
            flash(gettext("That correction made the other cows harder to read, so it was not kept."), "warn")
        return _after_test_roll()

    return run(learn, then, otherwise="test")


@blueprint.get("/verdict")
@access.host_only
@returns_to("standing")
def verdict() -> ResponseReturnValue:
    draft = session().draft
    return _learn_first("verdict") or render_template(
        "wizard/verdict.html", draft=draft, changes=wording.changes(draft)
    )


@blueprint.post("/verdict")
@access.host_only
@returns_to("verdict")
def save() -> ResponseReturnValue:
    draft = session().draft
    if draft.profile is None or not draft.is_taught:
        return go("verdict")
    services().profiles.add(replace(draft.profile, name=request.form.get("name", "").strip() or gettext("Our table")))
    session().start_afresh()
    return leave()


def _page(name: str, **values: Any) -> ResponseReturnValue:
    draft = session().draft
    if name not in ("aim", "areas") and draft.lesson is None:
        _assume_table()
    return render_template(f"wizard/{name}.html", draft=draft, zones=dict(draft.zones.items()), **values)


def _assume_table() -> None:
    """The areas were skipped, so the suggested ones stand, with no picture of the empty table."""
    image = services().camera.picture()
    if image is not None:
        session().draft.set_table(image, Zones(**suggest_zones(image)).in_shares(size_of(image)), is_empty=False)


def _show_cows(are_standing: bool) -> ResponseReturnValue:
    draft, image = session().draft, forms.shot().image
    draft.add_cows(image, are_standing, forms.centres())
    draft.advice = advise(image)
    if not draft.has_both_poses:
        return go(_pose_page(not are_standing))
    return run(draft.learn, _after_learning, otherwise=_pose_page(are_standing or draft.profile is None))


def _after_learning() -> str:
    draft = session().draft
    for finding in draft.profile.verdict.findings if draft.profile else ():
        if finding.code == "mixed":
            flash(wording.finding(finding), "warn")
    wanted = draft.wanted_pose()
    return "die" if wanted is None else _pose_page(wanted)


def _after_test_roll() -> str:
    return "test" if session().draft.test_rolls < TEST_ROLLS else "verdict"


def _learn_first(endpoint: str) -> ResponseReturnValue | None:
    draft = session().draft
    if draft.is_taught or not draft.has_both_poses:
        return None
    return run(draft.learn, lambda: endpoint, otherwise="standing")


def _pose_page(are_standing: bool) -> str:
    return "standing" if are_standing else "fallen"
