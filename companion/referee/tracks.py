"""Follows each face-up card from look to look, so that one left lying is not taken for a new one."""

import math
from dataclasses import dataclass

from companion.referee.looks import CardLook
from companion.referee.seating import card_length
from vision.detections import Card

_SAME_PLACE = 0.04
"""In card lengths."""
_HIDDEN_AT_MOST = 8.0
_BARE_TABLE = 1.0
"""Seconds with no card face up after which they have all gone, and were not just covered."""


@dataclass(frozen=True)
class Track:
    """`id` stays the same for as long as it is the same showing of the same card."""

    id: int
    card: Card
    born: float
    missing_since: float | None = None


def follow(tracks: tuple[Track, ...], look: CardLook, next_id: int) -> tuple[Track, ...]:
    """The tracks after `look`, including those lately missing. New ones are numbered from `next_id`."""
    missing = [track.missing_since for track in tracks if track.missing_since is not None]
    gone = len(missing) == len(tracks) and look.time - max(missing, default=-math.inf) >= _BARE_TABLE
    left = [] if gone else [track for track in tracks if _may_return(track, look.time)]
    followed = []
    for card in look.cards:
        old = next((t for t in left if _same_place(t.card, card)), None) or next(
            (t for t in left if t.missing_since is None and _same_face(t.card, card)), None
        )
        if old:
            left.remove(old)
            followed.append(Track(old.id, card, old.born))
        else:
            followed.append(Track(next_id, card, look.time))
            next_id += 1
    lost = (Track(t.id, t.card, t.born, look.time if t.missing_since is None else t.missing_since) for t in left)
    return (*followed, *lost)


def _may_return(track: Track, now: float) -> bool:
    return track.missing_since is None or now - track.missing_since < _HIDDEN_AT_MOST


def _same_face(card: Card, other: Card) -> bool:
    return (card.number, card.colour_set) == (other.number, other.colour_set)


def _same_place(card: Card, other: Card) -> bool:
    if card.number != other.number and all(one.sure or one.number_sure for one in (card, other)):
        return False
    reach = _SAME_PLACE * card_length(card)
    return all(any(math.dist(corner, near) <= reach for near in other.corners) for corner in card.corners)
