"""How a move's evidence and doubt are spelt in the database. A change here needs a new `format`."""

from typing import Any, Literal

from pydantic import BaseModel

from companion.evidence import Doubt, Evidence, Mark, Reason


class _Cow(BaseModel):
    x: float
    y: float
    size: float
    standing: bool
    confidence: float
    sure: bool


class _Place(BaseModel):
    origin: tuple[int, int] | None = None
    frame_size: tuple[int, int] | None = None


class _Evidence(BaseModel):
    format: Literal[1] = 1
    width: int
    height: int
    cows: list[_Cow]
    reading: list[_Cow]
    notes: _Place


class _Doubt(BaseModel):
    format: Literal[1] = 1
    reason: Reason
    others: list[dict[str, Any]]


def dump_evidence(evidence: Evidence) -> str:
    cows, reading = (
        [_Cow.model_validate(cow, from_attributes=True) for cow in marks] for marks in (evidence.cows, evidence.reading)
    )
    place = _Place(origin=evidence.origin, frame_size=evidence.frame_size)
    stored = _Evidence(width=evidence.width, height=evidence.height, cows=cows, reading=reading, notes=place)
    return stored.model_dump_json()


def load_evidence(text: str, jpeg: bytes) -> Evidence:
    """Raises ValueError."""
    stored = _Evidence.model_validate_json(text)
    cows, reading = (
        tuple(Mark(cow.x, cow.y, cow.size, cow.standing, cow.confidence, cow.sure) for cow in marks)
        for marks in (stored.cows, stored.reading)
    )
    return Evidence(jpeg, stored.width, stored.height, cows, reading, stored.notes.origin, stored.notes.frame_size)


def dump_doubt(doubt: Doubt) -> str:
    return _Doubt(reason=doubt.reason, others=[dict(move) for move in doubt.others]).model_dump_json()


def load_doubt(text: str) -> Doubt:
    """Raises ValueError."""
    stored = _Doubt.model_validate_json(text)
    return Doubt(stored.reason, tuple(stored.others))
