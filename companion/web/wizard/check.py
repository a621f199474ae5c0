"""The next day's ten-second check, and new corners after a bump. Any paired device may do both."""

from flask import flash, render_template
from flask.typing import ResponseReturnValue
from flask_babel import gettext

from calibration.fit_check import with_new_corners
from calibration.lesson import size_of
from calibration.verdict import Finding
from calibration.zones import Polygon, Zones
from companion.web.context import services
from companion.web.wizard import forms
from companion.web.wizard.cameras import leave
from companion.web.wizard.session import blueprint, go, returns_to

_MOST_CORNERS = 16


@blueprint.get("/check")
def check() -> ResponseReturnValue:
    return _page("check")


@blueprint.get("/corners")
def corners() -> ResponseReturnValue:
    return _page("corners")


@blueprint.post("/corners")
@returns_to("corners")
def move_corners() -> ResponseReturnValue:
    image, zones = forms.shot().image, forms.zones()
    if overlapped := zones.fields_under_roll():
        raise Finding("roll_overlaps", {"field": overlapped[0]}).as_error()
    library = services().profiles
    library.change(library.active_id, lambda profile: with_new_corners(profile, image, zones.scaled(*size_of(image))))
    flash(gettext("The new corners are saved."))
    return leave()


def _page(name: str) -> ResponseReturnValue:
    profile = services().profiles.active
    if profile is None or services().camera.source is None:
        return go("start")
    return render_template(f"wizard/{name}.html", profile=profile, zones=_draggable(profile.zones_for((1, 1))))


def _draggable(zones: Zones) -> dict[str, Polygon]:
    """A zones.json may have corners outside the picture, or more of them than anyone would drag."""
    return {
        name: tuple((min(max(x, 0), 1), min(max(y, 0), 1)) for x, y in polygon[:: len(polygon) // _MOST_CORNERS + 1])
        for name, polygon in zones.items()
    }
