"""What the pages are told about the camera."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from companion.referee.verdicts import Notice, Question

CameraState: TypeAlias = Literal["off", "opening", "untaught", "paused", "watching", "hand", "lost", "moved"]


@dataclass(frozen=True)
class Status:
    state: CameraState = "off"
    cause: str | None = None
    """Why it is lost: a `SourceError` code, or "vision" for a fault in reading or entering what it sees."""
    source: str | None = None
    die: int | None = None
    reads_cards: bool = False
    question: Question | None = None
    notices: tuple[Notice, ...] = ()
