"""What each page is told about the live picture, whenever the table has changed and come to rest."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from flask import Response, abort, jsonify, request
from flask.typing import ResponseReturnValue
from flask_babel import gettext, lazy_gettext

from calibration.advice import advise, suggest_zones
from calibration.errors import TeachingError
from calibration.fit_check import check_fit, read_roll
from calibration.lesson import size_of
from calibration.zones import Polygon, Zones, contains
from companion.games.ushikoro import USHIKORO
from companion.web import access
from companion.web.context import services
from companion.web.wizard import wording
from companion.web.wizard.session import blueprint, session
from companion.wizard.lookout import Shot
from vision.cards import find_row
from vision.detections import Cow, Point
from vision.images import encode_jpeg
from vision.pieces import read_pieces

_FOR_ANY_DEVICE = ("view", "check")
_ROULETTE = lazy_gettext(
    "The camera is off during Animal Roulette, so that it cannot give away a card. Finish that game first."
)
_NEW_GAME = lazy_gettext("A game has started, and has the camera now. Reload this page to take it back.")
_SQUARE = ((-0.8, -0.8), (0.8, -0.8), (0.8, 0.8), (-0.8, 0.8))


@dataclass
class _Report:
    """Places are shares of the picture's width and height."""

    message: str = ""
    ready: bool = True
    """Whether the page may go on with this picture."""
    outcome: str = ""
    advice: list[str] = field(default_factory=list)
    marks: list[dict[str, Any]] = field(default_factory=list)
    outlines: list[Polygon] = field(default_factory=list)
    zones: dict[str, Polygon] | None = None


@blueprint.post("/look/<subject>")
def look(subject: str) -> ResponseReturnValue:
    """Pages poll this, naming the shot that they show. It keeps the game from taking their cows for a roll."""
    describe = _SUBJECTS.get(subject) or abort(404)
    if subject not in _FOR_ANY_DEVICE and not access.may_manage():
        abort(403)
    if refusal := _hold_camera():
        return jsonify(state="lost", message=refusal)
    camera = services().camera
    image = camera.picture()
    if image is None:
        return jsonify(state="lost", message=wording.no_picture(camera.status()))
    shown = request.args.get("shot")
    within = session().draft.zones.roll if subject in ("cows", "test") else None
    shot = session().lookout.watch(image, time.monotonic(), within, shown)
    if shot is None:
        return jsonify(state="moving", message=gettext("Waiting for the table to be still…"))
    if shot.id == shown:
        return jsonify(state="same")
    try:
        report = describe(shot)
    except TeachingError as error:
        report = _Report(wording.explain(error) or "", ready=False)
    return jsonify(state="new", shot=shot.id, **vars(report))


@blueprint.post("/hold")
def hold() -> ResponseReturnValue:
    _hold_camera()
    return jsonify(state="held")


@blueprint.app_template_global()
def game_on_table() -> int:
    game = services().table.snapshot()
    return game.game_id if game else 0


def _hold_camera() -> str:
    """Borrows the camera from the game for a little longer, or says why not."""
    game = services().table.snapshot()
    if game and game.game != USHIKORO.name and not game.state.finished:
        return str(_ROULETTE)
    # A page forgotten on the laptop must not keep the camera from the evening's games.
    if game and request.args.get("game", game.game_id, int) != game.game_id:
        return str(_NEW_GAME)
    services().camera.hold()
    return ""


@blueprint.get("/shot.jpg")
@access.host_only
def shot_picture() -> ResponseReturnValue:
    shot = session().lookout.shot(request.args.get("shot")) or abort(404)
    return Response(encode_jpeg(shot.image), mimetype="image/jpeg")


def _view(_shot: Shot) -> _Report:
    return _Report(gettext("The picture is coming through."))


def _aim(shot: Shot) -> _Report:
    cows = read_pieces(shot.image).cows
    advice = [wording.advice(item) for item in advise(shot.image, cows)]
    if advice:
        return _Report(outcome="warn", advice=advice)
    if not cows:
        return _Report(gettext("The picture is good. Put a few cows on the table, so that their size can be checked."))
    return _Report(gettext("That is a good view."), outcome="good")


def _areas(shot: Shot) -> _Report:
    suggested = suggest_zones(shot.image)
    zones = dict(Zones(**suggested).in_shares(size_of(shot.image)).items())
    if any(cow.sure and contains(suggested["roll"], (cow.x, cow.y)) for cow in read_pieces(shot.image).cows):
        message = gettext("There still seem to be cows on the table. Take them off first.")
        return _Report(message, outcome="warn", zones=zones)
    return _Report(gettext("Ready when the table is empty."), zones=zones)


def _cows(shot: Shot) -> _Report:
    centres = session().draft.find_cows(shot.image)
    session().draft.check_moved(centres)
    marks = [{"x": x, "y": y} for x, y in centres]
    if not marks:
        return _Report(gettext("No cows in the rolling area yet. If they are there, tap each one."), ready=False)
    return _Report(gettext("Is every cow ringed? Tap to add or remove a ring."), marks=marks)


def _die(shot: Shot) -> _Report:
    profile = session().draft.profile
    dice = read_pieces(shot.image, profile.classifier if profile else None).dice
    if not dice:
        return _Report(gettext("No die in view yet."), ready=False)
    shot.die = die = max(dice, key=lambda die: die.confidence)
    corners = [(die.x + across * die.size, die.y + down * die.size) for across, down in _SQUARE]
    message = gettext("I see a %(face)s.", face=die.value)
    return _Report(message, outcome="good", outlines=[_in_shares(corners, shot)])


def _cards(shot: Shot) -> _Report:
    lesson = session().draft.lesson
    row = find_row(shot.image, lesson.empty.image() if lesson and lesson.empty else None)
    if not row:
        return _Report(gettext("No row of four cards yet. Leave a finger's width between them."), ready=False)
    return _Report(gettext("I see four cards."), outcome="good", outlines=[_in_shares(card, shot) for card in row])


def _test(shot: Shot) -> _Report:
    profile = session().draft.profile
    shot.cows = read_roll(profile, shot.image, profile.zones_for(size_of(shot.image))) if profile else ()
    if not shot.cows:
        return _Report(gettext("Roll a handful of cows into the rolling area."), ready=False)
    session().draft.check_moved(_in_shares([(cow.x, cow.y) for cow in shot.cows], shot))
    return _Report(gettext("Is that right? Tap any cow that is read wrongly."), marks=_marks(shot.cows, shot))


def _check(shot: Shot) -> _Report:
    profile = services().profiles.active or abort(404)
    check = check_fit(profile, shot.image)
    return _Report(
        wording.fit(check),
        outcome=check.outcome,
        advice=[wording.advice(item) for item in check.advice],
        marks=_marks(check.cows, shot),
        zones=dict(check.zones.in_shares(size_of(shot.image)).items()),
    )


def _marks(cows: Sequence[Cow], shot: Shot) -> list[dict[str, Any]]:
    width, height = size_of(shot.image)
    return [
        {"x": cow.x / width, "y": cow.y / height, "size": cow.size / width, "standing": cow.standing, "sure": cow.sure}
        for cow in cows
    ]


def _in_shares(corners: Sequence[Point], shot: Shot) -> Polygon:
    width, height = size_of(shot.image)
    return tuple((float(x) / width, float(y) / height) for x, y in corners)


_SUBJECTS: dict[str, Callable[[Shot], _Report]] = {
    "view": _view,
    "aim": _aim,
    "areas": _areas,
    "cows": _cows,
    "die": _die,
    "cards": _cards,
    "test": _test,
    "check": _check,
}
