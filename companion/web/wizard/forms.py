"""What the wizard's forms send. Places are shares of the picture's width and height."""

from typing import Annotated, Literal, TypeVar

from flask import abort, request
from pydantic import Field, TypeAdapter, ValidationError

from calibration.errors import TeachingError
from calibration.lesson import MAX_COWS_IN_PHOTO
from calibration.zones import Zones, area, untangled
from companion.web.wizard.session import session
from companion.wizard.lookout import Shot
from vision.detections import Point

_T = TypeVar("_T")

_SMALLEST_ZONE = 0.002

_Share = Annotated[float, Field(ge=0, le=1, allow_inf_nan=False)]
_Corners = Annotated[tuple[tuple[_Share, _Share], ...], Field(min_length=3, max_length=16)]
_ZONES = TypeAdapter(dict[Literal["roll", "ranch", "prairie"], _Corners])
_CENTRES: TypeAdapter[list[Point]] = TypeAdapter(
    Annotated[list[tuple[_Share, _Share]], Field(max_length=MAX_COWS_IN_PHOTO)]
)
_INDICES: TypeAdapter[set[int]] = TypeAdapter(set[int])


def shot() -> Shot:
    """The picture that the page was showing."""
    found = session().lookout.shot(request.form.get("shot"))
    if found is None:
        raise TeachingError("no_picture", "the picture is no longer kept")
    return found


def zones() -> Zones:
    drawn = {str(name): untangled(corners) for name, corners in _field("zones", _ZONES).items()}
    if "roll" not in drawn or any(area(corners) < _SMALLEST_ZONE for corners in drawn.values()):
        raise TeachingError("zone_too_small", "an area encloses almost nothing")
    return Zones(**drawn)


def centres() -> list[Point]:
    return _field("centres", _CENTRES)


def flipped() -> set[int]:
    return _field("flipped", _INDICES)


def _field(name: str, shape: TypeAdapter[_T]) -> _T:
    try:
        return shape.validate_json(request.form.get(name, ""))
    except ValidationError:
        abort(400)
