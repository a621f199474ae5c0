"""A camera that has moved too far to follow, and corners drawn by hand."""

from typing import Annotated, Literal

from flask import abort, flash, render_template, request
from flask.typing import ResponseReturnValue
from flask_babel import gettext
from pydantic import Field, TypeAdapter, ValidationError

from calibration.errors import TeachingError
from calibration.lesson import size_of
from calibration.profile import Profile
from calibration.profiles.matching import is_at_its_distance, is_unmoved, locate, with_view
from calibration.teaching.fields import with_fields
from calibration.teaching.verdict import Finding
from calibration.zones import Polygon, Zones, area, untangled
from companion.web.context import services
from companion.web.wizard.cameras import leave
from companion.web.wizard.session import blueprint, go, returns_to
from vision.detections import Image

_MOST_CORNERS = 16
_SMALLEST_ZONE = 0.002

_Share = Annotated[float, Field(ge=0, le=1, allow_inf_nan=False)]
_Corners = Annotated[tuple[tuple[_Share, _Share], ...], Field(min_length=3, max_length=_MOST_CORNERS)]
_ZONES = TypeAdapter(dict[Literal["roll", "ranch", "prairie"], _Corners])


@blueprint.get("/corners")
def corners() -> ResponseReturnValue:
    profile, image = services().profiles.active, services().camera.picture()
    if profile is None or services().camera.source is None:
        return go("start")
    zones = profile.zones_for((1, 1)) if image is None else _zones_now(profile, image).in_shares(size_of(image))
    return render_template("wizard/corners.html", zones=_draggable(zones))


@blueprint.post("/corners")
@returns_to("corners")
def move_corners() -> ResponseReturnValue:
    zones = _drawn_zones()
    profile, image = _profile_and_picture()
    _adopt_view(profile, image, zones.scaled(*size_of(image)))
    return leave()


@blueprint.post("/same-pieces")
@returns_to("start")
def same_pieces() -> ResponseReturnValue:
    """Goes on from where the camera is now, with what is known of the cows and the cards."""
    profile, image = _profile_and_picture()
    if profile.view is None or not is_unmoved(profile.view, image):
        _adopt_view(profile, image, _zones_now(profile, image))
    return leave()


@blueprint.post("/untaught")
@returns_to("start")
def play_untaught() -> ResponseReturnValue:
    """The profile is kept, and is taken up again at its own table."""
    services().profiles.put_away()
    return leave()


def _profile_and_picture() -> tuple[Profile, Image]:
    profile, image = services().profiles.active, services().camera.picture()
    if profile is None or image is None:
        raise TeachingError("no_picture", "there is no picture, or no profile")
    return profile, image


def _zones_now(profile: Profile, image: Image) -> Zones:
    view = profile.view
    if view is not None and (homography := locate(view, image)) is not None:
        return profile.zones_for(size_of(view)).moved(homography)
    return with_fields(Zones(), image)


def _adopt_view(profile: Profile, image: Image, zones: Zones) -> None:
    """At what may be another table, the profile stays as it is and a copy is made."""
    library = services().profiles
    is_same_table = (
        is_at_its_distance(profile, image) if profile.view is None else locate(profile.view, image) is not None
    )
    if not is_same_table and not is_at_its_distance(profile, image):
        raise TeachingError("other_size", "the cows look larger or smaller than when they were taught")
    if is_same_table or library.active_id is None:
        library.change(library.active_id, lambda latest: with_view(latest, image, zones))
        flash(gettext("The new view is saved."))
    else:
        library.add(with_view(profile, image, zones))
        assert library.active is not None
        flash(gettext("Saved as “%(name)s”. “%(old)s” is kept as it was.", name=library.active.name, old=profile.name))


def _drawn_zones() -> Zones:
    """In shares of the picture's width and height."""
    try:
        drawn = {
            str(name): untangled(corners)
            for name, corners in _ZONES.validate_json(request.form.get("zones", "")).items()
        }
    except ValidationError:
        abort(400)
    if any(area(corners) < _SMALLEST_ZONE for corners in drawn.values()):
        raise TeachingError("zone_too_small", "an area encloses almost nothing")
    zones = Zones(**drawn)
    if overlapped := zones.fields_under_roll():
        raise Finding("roll_overlaps", {"field": overlapped[0]}).as_error()
    return zones


def _draggable(zones: Zones) -> dict[str, Polygon]:
    """A zones.json may have corners outside the picture, or more of them than anyone would drag."""
    return {
        name: tuple((min(max(x, 0), 1), min(max(y, 0), 1)) for x, y in polygon[:: len(polygon) // _MOST_CORNERS + 1])
        for name, polygon in zones.items()
    }
