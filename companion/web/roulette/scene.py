"""What every device shows between two moves. None of it affects a score, so it is not stored."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

from flask import current_app

from companion.match import Snapshot


@dataclass(frozen=True)
class Timer:
    """`ends` is on the monotonic clock."""

    turn: int
    ends: float


@dataclass(frozen=True)
class Scene:
    """`stage` is the one the players stepped on to, and `unmasked` is whether each player shown so far is a Shill.

    Those two last until the next move; `odds` and `timer` last for the game.
    """

    stage: str | None = None
    unmasked: tuple[bool, ...] = ()
    odds: bool = False
    timer: Timer | None = None


class Scenes:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._latest: tuple[Snapshot, Scene] | None = None

    def at(self, snapshot: Snapshot) -> Scene:
        if self._latest is None:
            return Scene()
        then, scene = self._latest
        if then.revision == snapshot.revision:
            return scene
        if (then.game_id, then.started) == (snapshot.game_id, snapshot.started):
            return Scene(odds=scene.odds, timer=scene.timer)
        return Scene()

    def change(self, snapshot: Snapshot, change: Callable[[Scene], Scene]) -> None:
        with self._lock:
            self._latest = snapshot, change(self.at(snapshot))


def scenes() -> Scenes:
    shared: Scenes = current_app.extensions.setdefault(__name__, Scenes())
    return shared
