"""The variables of the board's camera parts."""

from typing import Any

from companion.games.protocol import State
from companion.match import Snapshot
from companion.referee.verdicts import Question
from companion.web.boards.ushikoro.framing import frame
from companion.web.context import services


def camera_view(snapshot: Snapshot) -> dict[str, Any]:
    camera = services().camera.status()
    return {"camera": camera, "question": _open_question(camera.question, snapshot.state), "frame": frame}


def _open_question(question: Question | None, state: State) -> Question | None:
    """The camera hears of a move a moment after the pages do, and its old question must not show meanwhile."""
    if question is None or state.awaiting is None:
        return None
    return question if {"roll": "roll", "cards": "reveal"}[question.kind] == state.awaiting.kind else None
