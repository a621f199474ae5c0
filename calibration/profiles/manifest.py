"""profile.json, the table of contents of a profile file. docs/profiles.md describes it."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from calibration.lesson import MAX_CORRECTIONS, MAX_COW_PHOTOS, MAX_COWS_IN_PHOTO, MAX_SIDE
from calibration.zones import MAX_CORNERS

FORMAT = 1

_Text = Annotated[str, Field(max_length=300)]
_Count = Annotated[int, Field(ge=0, le=1_000_000)]
_Side = Annotated[int, Field(ge=16, le=MAX_SIDE)]
_Inside = Annotated[float, Field(ge=0, le=MAX_SIDE, allow_inf_nan=False)]
_Near = Annotated[float, Field(ge=-10_000_000, le=10_000_000, allow_inf_nan=False)]
_InView = Annotated[float, Field(ge=-1, le=1, allow_inf_nan=False)]
_Outcomes = Annotated[dict[_Text, Annotated[float, Field(ge=0, le=1000)]], Field(max_length=20)]
_Polygon = Annotated[tuple[tuple[_Near, _Near], ...], Field(min_length=3, max_length=MAX_CORNERS)]


class PhotoEntry(BaseModel):
    name: _Text
    member: _Text


class PoseEntry(PhotoEntry):
    standing: bool
    centres: Annotated[tuple[tuple[_Inside, _Inside], ...], Field(max_length=MAX_COWS_IN_PHOTO)]


class CorrectionEntry(PhotoEntry):
    marks: Annotated[tuple[tuple[tuple[_Inside, _Inside], bool], ...], Field(max_length=MAX_COWS_IN_PHOTO)]


class CardEntry(PhotoEntry):
    colour_set: Annotated[int, Field(ge=0, le=3)] | None = None
    number: Annotated[int, Field(ge=1, le=4)]
    quad: Annotated[tuple[tuple[_InView, _InView], ...], Field(min_length=4, max_length=4)]


class FindingEntry(BaseModel):
    code: _Text
    values: Annotated[dict[_Text, int | _Text], Field(max_length=10)] = {}


class FitEntry(BaseModel):
    """How the arrays under fitted/ were made and how they did. They are a cache, good for one set of models."""

    models: _Text
    cows: _Count
    right: _Count
    sure: _Count
    wrong_and_sure: _Count
    findings: Annotated[list[FindingEntry], Field(max_length=1000)] = []


class Manifest(BaseModel):
    format: Literal[1]
    name: _Text
    size: tuple[_Side, _Side]
    zones: dict[Literal["roll", "ranch", "prairie"], _Polygon] = {}
    poses: Annotated[list[PoseEntry], Field(min_length=2, max_length=MAX_COW_PHOTOS)]
    empty: PhotoEntry | None = None
    view: PhotoEntry | None = None
    cards: dict[Annotated[int, Field(ge=0, le=3)], PhotoEntry] = {}
    single_cards: Annotated[list[CardEntry], Field(max_length=20)] = []
    die: dict[Annotated[int, Field(ge=1, le=6)], PhotoEntry] = {}
    corrections: Annotated[list[CorrectionEntry], Field(max_length=MAX_CORRECTIONS)] = []
    habits: Annotated[dict[_Text, _Outcomes], Field(max_length=200)] = {}
    fit: FitEntry | None = None
