"""The throws in a recording, whatever the game: the pieces that came to rest together, and that no hand set down."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from calibration.profile import Profile
from calibration.profiles.learner import Learner
from companion.camera.pipeline import play
from vision.detections import Cow, Detections, Die, Image
from vision.sources import Stream
from vision.tracking.landings import Landing, landings_of
from vision.tracking.sightings import TUMBLED, Sighting
from vision.view.stabiliser import Registered

_PieceT = TypeVar("_PieceT", Cow, Die)

_ONE_THROW = 3.0
"""Seconds within which a piece that is thrown in beside others belongs with them."""
_FINAL_AFTER = 15.0
"""Seconds after which no more is learnt about a throw, and its frame need not be kept."""


@dataclass(frozen=True, eq=False)
class Throw:
    """`pieces` are in the pixels of `picture`, the frame in which the last of them was found."""

    time: float
    pieces: Detections
    picture: Image


def find_throws(recording: Stream, profile: Profile | None) -> Iterator[Throw]:
    pieces: dict[int, Sighting[Any]] = {}
    frames: dict[int, Registered] = {}
    for pipeline, time, observations in play(recording, Learner.of(profile)):
        for one in observations:
            if isinstance(one, Sighting) and isinstance(one.thing, Cow | Die) and (one.lying or one.id in pieces):
                pieces[one.id] = one
                if one.id not in frames and one.arrived > time - _FINAL_AFTER:
                    frames[one.id] = pipeline.scene.latest
        if frames and time - min(frame.time for frame in frames.values()) > 2 * _FINAL_AFTER:
            yield from _throws(pieces, frames, time - _FINAL_AFTER)
    yield from _throws(pieces, frames, math.inf)


def _throws(pieces: dict[int, Sighting[Any]], frames: dict[int, Registered], until: float) -> Iterator[Throw]:
    """Those that began before `until`. Their pieces are forgotten."""
    handfuls: list[list[Landing[Any]]] = []
    for landing in landings_of(pieces[key] for key in frames)[0]:
        if (
            handfuls
            and landing.beside in handfuls[-1]
            and landing.time - handfuls[-1][-1].time < _ONE_THROW
            and _is_thrown(landing)
        ):
            handfuls[-1].append(landing)
        else:
            handfuls.append([landing])
    later = {one.id for parts in handfuls if parts[0].time >= until for part in parts for one in part.members}
    for parts in (parts for parts in handfuls if parts[0].time < until and _is_thrown(parts[0])):
        members = [one for part in parts for one in part.members]
        frame = frames[max(one.id for one in members)]
        cows = tuple(
            _in_frame(one.thing, frame) for one in members if isinstance(one.thing, Cow) and one.thing.presence > 0.5
        )
        dice = tuple(_in_frame(one.thing, frame) for one in members if isinstance(one.thing, Die))
        if cows or dice:
            yield Throw(max(one.arrived for one in members), Detections(cows, dice), frame.image)
    for key in frames.keys() - later:
        del frames[key], pieces[key]


def _is_thrown(landing: Landing[Any]) -> bool:
    """A tumble can be too quick to see, but nothing else brings a piece to where no hand has been."""
    return landing.tumbles >= TUMBLED or not any(landing.was.get(one.id, one).by_hand for one in landing.members)


def _in_frame(piece: _PieceT, frame: Registered) -> _PieceT:
    x, y, depth = frame.to_frame @ (piece.x, piece.y, 1)
    zoom = abs(np.linalg.det(frame.to_frame[:2, :2])) ** 0.5 / depth
    return replace(piece, x=x / depth, y=y / depth, size=piece.size * zoom)
