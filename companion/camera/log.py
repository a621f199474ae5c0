"""Observations as JSON lines, so that a game can be refereed again without its pictures. See docs/observations.md."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, TextIO

from pydantic import BaseModel, Field, ValidationError

from calibration.profile import Profile
from companion.referee.observations import Layout, Observation, Visibility
from vision.detections import Card, Cow, Die, Fault, Stone
from vision.tracking.sightings import Sighting, Thing

FORMAT = 1
SUFFIX = ".jsonl"
MAX_MEGABYTES = 20
"""A game takes about one."""

_Number = Annotated[float, Field(allow_inf_nan=False, ge=-1e9, le=1e9)]
_Share = Annotated[float, Field(ge=0, le=1)]
_Size = Annotated[float, Field(gt=0, le=1e5)]
_Points = Annotated[tuple[tuple[_Number, _Number], ...], Field(min_length=3, max_length=1000)]


class LogError(Exception):
    """The message names the file and the cause."""


class Header(BaseModel):
    """`sets` are the colour sets whose cards the camera could read, and `habits` are the profile's."""

    makiba: Literal["observations"] = "observations"
    format: int = FORMAT
    sets: tuple[int, ...] = ()
    habits: dict[str, dict[str, Annotated[float, Field(ge=0, le=1000)]]] = {}


class _Placed(BaseModel):
    x: _Number
    y: _Number


class _Stone(_Placed):
    size: _Size


class _Die(_Stone):
    value: Annotated[int, Field(ge=1, le=6)]
    confidence: _Share
    sure: bool


class _Cow(_Stone):
    standing: bool
    confidence: _Share
    sure: bool
    presence: _Share
    chance_standing: _Share


class _Card(_Placed):
    corners: _Points
    colour_set: int | None = None
    number: Annotated[int, Field(ge=1)]
    confidence: _Share
    sure: bool
    number_sure: bool


class _Sighting(BaseModel):
    id: int
    cow: _Cow | None = None
    die: _Die | None = None
    stone: _Stone | None = None
    card: _Card | None = None
    arrived: _Number | None = None
    left: _Number | None = None
    tumbles: int = 0
    by_hand: bool = True
    clear: bool = True
    picked_up: bool = True
    covered: bool = False
    turned: bool = False
    clarity: _Share = 1.0


class _Layout(BaseModel):
    ranch: _Points | None = None
    prairie: _Points | None = None
    roll: _Points | None = None


class _Visibility(BaseModel):
    fault: Fault | None = None


class _Line(BaseModel):
    time: _Number
    visibility: _Visibility | None = None
    layout: _Layout | None = None
    seen: list[_Sighting] = []


_KINDS: dict[str, type[Thing]] = {"cow": Cow, "die": Die, "stone": Stone, "card": Card}


class LogWriter:
    """Each line is flushed, so a log that is cut short is whole up to there."""

    def __init__(self, file: TextIO, profile: Profile | None) -> None:
        taught = {"sets": profile.card_sets, "habits": profile.lesson.habits} if profile else {}
        self._file = file
        self._file.write(Header.model_validate(taught).model_dump_json() + "\n")

    def add(self, time: float, observations: Sequence[Observation]) -> None:
        line: dict[str, Any] = {"time": round(time, 2), "seen": []}
        for one in observations:
            if isinstance(one, Sighting):
                line["seen"].append(_spelt(one))
            else:
                line["layout" if isinstance(one, Layout) else "visibility"] = vars(one)
        self._file.write(_Line.model_validate(line).model_dump_json(exclude_defaults=True) + "\n")
        self._file.flush()


@contextmanager
def writing(path: Path, profile: Profile | None) -> Iterator[LogWriter]:
    """Raises LogError."""
    try:
        with path.open("w", encoding="utf-8") as file:
            yield LogWriter(file, profile)
    except OSError as error:
        raise LogError(f"{path}: cannot be written ({error.strerror})") from None


def read_log(path: Path) -> tuple[Header, list[tuple[float, list[Observation]]]]:
    """Raises LogError."""
    try:
        if path.stat().st_size > MAX_MEGABYTES * 1_000_000:
            raise LogError(f"{path}: a log of observations holds at most {MAX_MEGABYTES} MB")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise LogError(f"{path}: cannot be read ({error.strerror})") from None
    except UnicodeDecodeError:
        raise LogError(f"{path}: not a log of observations in UTF-8") from None
    lines = [(number, line) for number, line in enumerate(text.splitlines(), 1) if line.strip()]
    header, frames = _header(path, lines[0][1] if lines else ""), []
    for number, line in lines[1:]:
        try:
            parsed = _Line.model_validate_json(line)
        except ValidationError as error:
            first = error.errors()[0]
            if first["type"] == "json_invalid" and number == lines[-1][0] and not text.endswith("\n"):
                break  # The power went while it was being written.
            raise LogError(f"{path}: line {number}: {'.'.join(map(str, first['loc']))} {first['msg']}") from None
        frames.append((parsed.time, list(_observations(parsed))))
    return header, frames


def _header(path: Path, line: str) -> Header:
    try:
        header = Header.model_validate_json(line)
    except ValidationError:
        header = Header()
    if not {"makiba", "format"} <= header.model_fields_set:
        raise LogError(f"{path}: not a log of observations; `makiba watch --log` writes one")
    if header.format != FORMAT:
        raise LogError(f"{path}: a log of format {header.format} needs a newer Makiba")
    return header


def _spelt(sighting: Sighting[Thing]) -> dict[str, Any]:
    kind = next(name for name, kind in _KINDS.items() if isinstance(sighting.thing, kind))
    times = {name: time if math.isfinite(time := getattr(sighting, name)) else None for name in ("arrived", "left")}
    return vars(sighting) | times | {kind: vars(sighting.thing)}


def _observations(line: _Line) -> Iterator[Observation]:
    if line.visibility:
        yield Visibility(line.time, line.visibility.fault)
    if line.layout:
        yield Layout(line.time, **dict(line.layout))
    for seen in line.seen:
        values = {name: value for name, value in seen if value is not None}
        things = [kind(**dict(values.pop(name))) for name, kind in _KINDS.items() if name in values]
        yield from (replace(Sighting(seen.id, thing, -math.inf), **values) for thing in things[:1])
