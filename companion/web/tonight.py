"""The page that the host's browser opens on: how to join, the camera, who is connected, Start and Quit."""

import time
from dataclasses import dataclass
from typing import Any

from flask import Blueprint, Response, abort, current_app, jsonify, render_template
from flask_babel import gettext

from calibration.profiles.recognition import Recognition
from companion.games.ushikoro import USHIKORO
from companion.web import access, joining
from companion.web.context import services
from companion.web.wizard import wording

blueprint = Blueprint("tonight", __name__)

_LOOK_AGAIN_SECONDS = 5.0
_CONNECTED_SECONDS = 15.0
_LISTED_SECONDS = 30 * 60.0
_SEEING = ("opening", "watching", "hand")


@dataclass(frozen=True)
class _Sight:
    sentence: str
    is_fine: bool = False
    needs_set_up: bool = False


@blueprint.get("/tonight")
def index() -> str:
    return render_template("tonight/page.html", **_view())


@blueprint.get("/tonight/live")
def live() -> dict[str, str]:
    return {"html": render_template("tonight/live.html", **_view())}


@blueprint.get("/under-way")
def under_way() -> dict[str, str]:
    """For the home page, where a tablet waits while the game is started on another device."""
    return {"html": render_template("play/under-way.html", snapshot=services().table.snapshot())}


@blueprint.post("/quit")
def quit_makiba() -> Response:
    """Only where it can be started again."""
    if not access.on_host_machine():
        abort(403, gettext("Makiba can be closed only on the computer that runs it."))
    response = jsonify({})
    response.call_on_close(services().quit_asked.set)
    return response


def _view() -> dict[str, Any]:
    silences = access.seconds_since_seen()
    return {
        "joining": joining.invitation(),
        "sight": _sight(),
        "devices": [
            (device, silence < _CONNECTED_SECONDS)
            for device in services().store.devices.all()
            if (silence := silences.get(device.id, _LISTED_SECONDS)) < _LISTED_SECONDS
        ],
        "may_quit": access.on_host_machine(),
    }


def _sight() -> _Sight:
    camera, game = services().camera, services().table.snapshot()
    status = camera.status()
    if camera.source is None:
        return _Sight(gettext("No camera is set up. You can play by tapping."), needs_set_up=True)
    if status.state == "paused":
        return _Sight(gettext("The camera is being set up."))
    if game and game.game != USHIKORO.name:
        return _Sight(gettext("The camera rests during Animal Roulette."), is_fine=True)
    if camera.picture() is None:
        return _Sight(wording.no_picture(status), needs_set_up=status.state == "lost")
    if status.state not in _SEEING:
        return _Sight(gettext("The camera cannot see the table well. The game's screen says why."))
    recognition = status.recognition if game and not game.state.finished else _recognition()
    return _worded(recognition) if recognition else _Sight(gettext("The picture is coming through."), is_fine=True)


def _worded(recognition: Recognition) -> _Sight:
    if recognition.faults:
        return _Sight(wording.table_fault(recognition.faults[0]), needs_set_up="unreliable" in recognition.faults)
    if recognition.table == "known":
        return _Sight(gettext("The camera sees “%(name)s”.", name=recognition.name), is_fine=True)
    return _Sight(gettext("The camera works, but does not know this table yet."), needs_set_up=True)


def _recognition() -> Recognition | None:
    """Matching a picture to the taught tables is too slow to do at every poll."""
    latest: tuple[float, Recognition | None] | None = current_app.extensions.get(__name__)
    if latest is None or time.monotonic() - latest[0] > _LOOK_AGAIN_SECONDS:
        found = services().camera.recognise()
        latest = current_app.extensions[__name__] = time.monotonic(), found
    return latest[1]
