"""What the screens of both Animal Roulette games share, and the routes that their boards call."""

import time
from dataclasses import replace
from typing import Annotated, Literal

from flask import Blueprint, abort
from pydantic import BaseModel, Field, StrictBool, StrictInt

from companion.match import Snapshot
from companion.table import StaleRevision
from companion.web.api import read_json
from companion.web.context import services
from companion.web.roulette.fixes import Fix, fixed_round, round_start
from companion.web.roulette.scene import Scene, Timer, scenes

__all__: list[str] = []

blueprint = Blueprint("roulette", __name__, url_prefix="/roulette")


class _SceneChange(BaseModel):
    """`timer` starts that many seconds of talk; 0 stops it."""

    revision: StrictInt
    stage: Literal["scheme", "table"] | None = None
    unmasked: Annotated[tuple[StrictBool, ...], Field(max_length=7)] | None = None
    odds: StrictBool | None = None
    timer: Annotated[StrictInt, Field(ge=0, le=3600)] | None = None

    def applied_to(self, scene: Scene, turn: int) -> Scene:
        scene = replace(scene, **self.model_dump(include={"stage", "unmasked", "odds"}, exclude_none=True))
        if self.timer is None:
            return scene
        return replace(scene, timer=Timer(turn, time.monotonic() + self.timer) if self.timer else None)


@blueprint.post("/scene")
def scene() -> dict[str, int]:
    change = read_json(_SceneChange)
    snapshot = _game_at(change.revision)
    scenes().change(snapshot, lambda now: change.applied_to(now, snapshot.state.turn))
    services().table.touch()
    return {"revision": snapshot.revision}


@blueprint.get("/timer")
def timer() -> dict[str, float]:
    """Devices' clocks differ, so each asks how long is left."""
    snapshot = services().table.snapshot()
    running = scenes().at(snapshot).timer if snapshot else None
    return {"seconds": max(running.ends - time.monotonic(), 0) if running else 0}


@blueprint.post("/fix")
def fix() -> dict[str, int]:
    change = read_json(Fix)
    moves = _game_at(change.revision).record.moves
    start = round_start(moves)
    if change.index >= len(moves) - start:
        abort(400)
    fixed = fixed_round(moves[start:], change)
    return {"revision": services().table.rewrite_from(start, fixed, change.revision).revision}


def _game_at(revision: int) -> Snapshot:
    snapshot = services().table.snapshot()
    if snapshot is None or snapshot.revision != revision:
        raise StaleRevision
    if not hasattr(snapshot.state, "layout"):
        abort(400)
    return snapshot
