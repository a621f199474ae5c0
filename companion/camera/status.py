"""What the pages are told about the camera."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from calibration.profiles.recognition import Recognition
from companion.camera.follower import Follower
from companion.camera.pipeline import Pipeline
from companion.games.ushikoro import CARDS
from companion.referee.verdicts import Notice, PictureQuestion, Question
from vision.detections import Fault
from vision.sources import Feed

CameraState: TypeAlias = Literal["off", "opening", "paused", "watching", "hand", "lost"] | Fault

_REALIGNED_NOTICE = 8.0


@dataclass(frozen=True)
class Status:
    state: CameraState = "off"
    cause: str | None = None
    """Why it is lost: a `SourceError` code, or "vision" for a fault in reading or entering what it sees."""
    source: str | None = None
    die: int | None = None
    question: Question | None = None
    notices: tuple[Notice, ...] = ()
    learns_cards: bool = False
    """The game began with some role's picture unknown."""
    picture_question: PictureQuestion | None = None
    picture_answers: tuple[PictureQuestion, ...] = ()
    recognition: Recognition | None = None


def status_of(
    feed: Feed,
    cause: str | None,
    held: bool,
    pipeline: Pipeline | None,
    follower: Follower | None,
    recognition: Recognition | None,
) -> Status:
    state: CameraState = "watching"
    if cause or not feed.started or held:
        state = "lost" if cause else "paused" if feed.started else "opening"
    elif pipeline and pipeline.scene.fault:
        state = pipeline.scene.fault
    elif pipeline and pipeline.scene.started and pipeline.scene.motion.arms.any():
        state = "hand"
    if pipeline is None or follower is None:
        return Status(state, cause, feed.source.name)
    notices = follower.notices
    if follower.now - pipeline.scene.stabiliser.bumped_at < _REALIGNED_NOTICE:
        notices += (Notice("realigned", "realigned"),)
    die = pipeline.observer.die if state in ("watching", "hand") else None
    learns_cards = pipeline.pictures is not None and pipeline.pictures.known < len(CARDS)
    asked, answers = follower.ruling.picture_question, tuple(follower.referee.tuition.answers.values())
    return Status(
        state, cause, feed.source.name, die, follower.question, notices, learns_cards, asked, answers, recognition
    )
