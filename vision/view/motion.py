"""The cheap gate before any network: where things move, where arms are, and what has come to rest unread.

Everything here is in thumbnail pixels.
"""

import math
from collections import deque
from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from vision.detections import Box, Point
from vision.view.thumbnails import COW, Difference, Mask, Thumbnail, around, grown, solid, where

REST = 0.12
"""Seconds without movement after which a piece is at rest."""

_ARM_PAUSE = 0.45
"""Something that reaches in from the edge is an arm until it has been still for this long."""
_ARM_AREA = 3 * COW**2
_FURNITURE = 2.5
"""Seconds after which anything still belongs to the table, even if an arm touches it."""
_PARKED = 20.0
_STRAGGLERS = 0.5
"""How long pieces at rest wait for those that still tumble, so that a throw is read in one go."""
_UNCOVERING, _BESIDE_AN_ARM = 0.42, 0.9
_TUMBLE_MEMORY, _TUMBLE = 4.0, 1.0
_LEAST_CHANGE = 6
_RIM = 2
_OVERLAID = 0.7
"""The share of the surroundings that an arm or a card takes up, and pieces that touch do not."""


@dataclass(frozen=True, eq=False)
class Settled:
    """What has changed and come to rest. A `glimpse` lies so near an arm that it may be part of it."""

    box: Box
    mask: Mask
    glimpse: bool


class Motion:
    def __init__(self, time: float, first: Thumbnail, bare: Thumbnail | None = None) -> None:
        """`bare` is the table with nothing on it, if that is known."""
        self._bare = first if bare is None else bare
        self.time = time
        self.table = first.copy()
        """The table as it was last read, without arms."""
        self.now = first
        self._off_table: Mask | None = None
        self._nothing: Mask = np.zeros(first.shape[:2], np.uint8)
        self.arms = self._intruders = self.restless = self._changed = self._tinted = self._nothing
        self._moved_at = np.full(first.shape[:2], time, float)
        self._arrived_at = np.full(first.shape[:2], -math.inf)
        self._changed_at = np.full(first.shape[:2], -math.inf)
        """A piece that fades in from under a shadow changes the table without ever seeming to move."""
        self._armed_at = np.full(first.shape[:2], -math.inf)
        self._parked = self._nothing
        """Arms that lay still for so long that they are part of `table`. They still join a hand to the edge."""
        self._owed, self._glimpsed = ~self._nothing, self._nothing.copy()
        self._tumbles: deque[tuple[float, Mask]] = deque()
        self.stirred_at, self.last_arm_at = time, -math.inf

    @property
    def idle(self) -> bool:
        """Nothing moves, and nothing waits to be read."""
        waiting = cv2.countNonZero(self._changed | self._owed) >= _LEAST_CHANGE
        return self.time - self.stirred_at > REST and not waiting and not self.arms.any()

    @property
    def tumbling(self) -> bool:
        return bool(self._tumbles) and self.time - self._tumbles[-1][0] < REST

    def update(self, time: float, now: Thumbnail) -> None:
        moving = _inside_rim(Difference(self.now, now).changed())
        self.time, self.now, self._off_table = time, now, None
        if stirred := cv2.countNonZero(moving):
            self._moved_at[moving > 0] = self.stirred_at = time
            self._glimpsed &= ~moving
        self.restless = grown(self._moved_since(time - REST), COW // 2)
        against_table = Difference(self.table, now)
        if any(against_table.gain):
            self.table = cast(Thumbnail, cv2.add(self.table, (*against_table.gain, 0)))
        known_changes = self._changed
        self._tinted, self._changed = solid(against_table.tinted), _inside_rim(against_table.changed())
        if cv2.countNonZero(fresh := self._changed & ~known_changes):
            self._changed_at[fresh > 0] = time
        intruders = self._intruders
        self._find_arms()
        unaided = moving & ~grown(intruders | self._intruders, 2) if stirred else moving
        if cv2.countNonZero(unaided) >= _LEAST_CHANGE:
            self._tumbles.append((time, unaided))
        while self._tumbles and time - self._tumbles[0][0] > _TUMBLE_MEMORY:
            self._tumbles.popleft()

    def settled(self) -> list[Settled]:
        """The parts to read now. Call `absorb` when they have been."""
        unread = (self._changed | self._owed) & ~self.restless
        if cv2.countNonZero(unread) < _LEAST_CHANGE:
            return []
        if self.tumbling:
            unread &= ~(grown(self._tumbles[-1][1], 5 * COW) & self._moved_since(self.time - _STRAGGLERS))
        beside_arms = unread & self.arms & ~self._glimpsed & self._changed
        if beside_arms.any():
            beside_arms &= grown(self.throws(), COW) | ~grown(self._moved_since(self.time - _BESIDE_AN_ARM), COW // 2)
        parts = _parts(unread & ~self.arms, False, _LEAST_CHANGE) + _parts(beside_arms, True, 3 * _LEAST_CHANGE)
        return [part for part in parts if not self._is_being_uncovered(part)]

    def absorb(self, read: list[Settled]) -> None:
        """Takes what was read, and any change of light, for the table's new look."""
        for part in read:
            if part.glimpse:
                self._glimpsed |= grown(part.mask, 2)
        if not read and not self._tinted.any():
            return
        done = self._nothing.copy()
        for part in read:
            if not part.glimpse:
                done |= part.mask
        np.copyto(self._arrived_at, np.maximum(self._moved_at, self._changed_at), where=(done & self._changed) > 0)
        waiting = grown(solid(self._changed & ~done), 2) & self._moved_since(self.time - _FURNITURE)
        taken = (grown(done | self._tinted, 2) & ~(self.restless | self.arms | waiting)) | done
        cv2.copyTo(self.now, taken, self.table)
        if read:
            was_arm = taken & where(self._armed_at > self.time - _FURNITURE)
            on_table = grown(Difference(self._bare, self.now).changed(), 2)
            self._parked = (self._parked | was_arm) & on_table & where(self._armed_at > self.time - _PARKED)
        self._owed &= ~taken
        self._changed = self._changed & ~taken

    def read_again(self, centre: Point | None = None) -> None:
        """Has a piece's place, or the whole table, read when it is next still and clear."""
        self._owed[around(centre, COW // 3) if centre else np.s_[:, :]] = 255

    def is_still(self, centre: Point) -> bool:
        return bool(self.time - self._moved_at[around(centre, COW // 2)].max(initial=-math.inf) >= REST)

    def is_clear(self, centre: Point) -> bool:
        """Whether the place is still and no arm is at it, so that what is not seen there is not there."""
        return self.is_still(centre) and not self.arms[around(centre, COW // 3)].any()

    def arrival(self, centre: Point) -> float:
        """When the thing at this place came to look as it does; minus infinity if it always has."""
        window = around(self._inside(centre), COW // 3)
        latest = np.maximum(self._moved_at[window], self._changed_at[window])
        times = np.where(self._changed[window] > 0, latest, self._arrived_at[window])
        return float(np.sort(times, axis=None)[-1 - times.size // 6])

    def armed_at(self, centre: Point) -> float:
        """When an arm, or its shadow, was last at this place."""
        return float(self._armed_at[around(self._inside(centre), 1)].max())

    def is_overlaid(self, centre: Point) -> bool:
        """Whether something much larger than a piece has just come to lie here."""
        return _fills(self._tinted, centre) and not self.shows_the_table(centre)

    def shows_the_table(self, centre: Point) -> bool:
        """Whether the bare table shows around this place, whatever pieces lie on it."""
        if self._off_table is None:
            self._off_table = Difference(self._bare, self.now).tinted
        return not _fills(self._off_table, centre)

    def tumbles(self, centre: Point, since: float = -math.inf) -> int:
        """In how many frames, within a second or so, something moved here with no arm near."""
        window = around(centre, COW)
        times = [at for at, mask in self._tumbles if at > since and np.count_nonzero(mask[window]) >= _LEAST_CHANGE]
        return sum(times[-1] - time <= _TUMBLE for time in times)

    def restless_share(self, points: NDArray[np.float32]) -> float:
        """How many of these places are moving."""
        columns, rows = points.astype(int).T
        return np.count_nonzero(self.restless[rows, columns]) / max(1, len(points))

    def _is_being_uncovered(self, part: Settled) -> bool:
        """A hand that leaves shows a little more in each frame. Only a throw is too urgent to wait for the rest."""
        left, top, right, bottom = part.box
        window = np.s_[max(0, top - COW) : bottom + COW, max(0, left - COW) : right + COW]
        mask = part.mask[window]
        waited = self.time - np.median(self._moved_at[window][mask > 0])
        unsettled = self.restless[window] & grown(mask, COW // 2)
        return bool(waited < _UNCOVERING and unsettled.any() and not (self.throws() & part.mask).any())

    def _inside(self, centre: Point) -> Point:
        """A card's corner, or the middle of a piece that is half in view, may lie beyond the picture."""
        height, width = self._nothing.shape
        return min(max(centre[0], 0), width - 1), min(max(centre[1], 0), height - 1)

    def _moved_since(self, time: float) -> Mask:
        return where(self._moved_at > time) if self.stirred_at > time else self._nothing

    def throws(self) -> Mask:
        """Where things have lately moved by themselves in more than one frame."""
        once, twice = self._nothing.copy(), self._nothing.copy()
        for _, mask in self._tumbles:
            twice |= once & (near := grown(mask, COW // 2))
            once |= near
        return twice

    def _stirring(self) -> Mask:
        """The parked arms that have moved again. A card at the picture's edge may be parked too, but lies still."""
        if cv2.countNonZero(stirred := self._parked & self._changed) < _ARM_AREA / 6:
            return self._nothing
        count, labels = cv2.connectedComponents(self._parked)
        owners = np.asarray(labels, np.intp)
        return where((np.bincount(owners[stirred > 0], minlength=count) >= _ARM_AREA / 6)[owners])

    def _find_arms(self) -> None:
        self.arms = self._intruders = self._nothing
        if self.time - self.stirred_at > _ARM_PAUSE or not self._tinted.any():
            return
        lively = self._moved_since(self.time - _ARM_PAUSE)
        recent = grown(self._moved_since(self.time - _FURNITURE), 2 * COW)
        stirring = self._stirring()
        outlines, _ = cv2.findContours(grown(self._tinted, 2) | stirring, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        entering = self._changed | stirring
        entering[3 * COW : -3 * COW, 3 * COW : -3 * COW] = 0
        self.arms, self._intruders = self._nothing.copy(), self._nothing.copy()
        height, width = lively.shape
        for outline in outlines:
            left, top, across, down = cv2.boundingRect(outline)
            if min(left, top, width - left - across, height - top - down) > _RIM:
                continue
            part = cast(Mask, cv2.drawContours(self._nothing.copy(), [outline], 0, (255,), cv2.FILLED))
            # A dim camera's drifting colour reaches in from the edge too, but has no outline there.
            if cv2.countNonZero(part & entering) < _LEAST_CHANGE:
                continue
            part &= recent
            self._intruders |= part
            if cv2.countNonZero(part) > _ARM_AREA and cv2.countNonZero(part & lively) >= _LEAST_CHANGE:
                self.arms |= part
        if cv2.countNonZero(self.arms):
            self._armed_at[self.arms > 0] = self.last_arm_at = self.time


def _parts(mask: Mask, glimpse: bool, least: int) -> list[Settled]:
    """Changes that lie near each other are one part, since a network reads one large window faster than several."""
    if cv2.countNonZero(mask) < least:
        return []
    count, labels = cv2.connectedComponents(grown(mask, COW))
    parts = [mask & where(labels == label) for label in range(1, count)]
    boxes = [(cv2.boundingRect(part), part) for part in parts if cv2.countNonZero(part) >= least]
    return [Settled((x, y, x + across, y + down), part, glimpse) for (x, y, across, down), part in boxes]


def _fills(mask: Mask, centre: Point) -> bool:
    window = mask[around(centre, COW)]
    return bool(np.count_nonzero(window) > _OVERLAID * window.size)


def _inside_rim(mask: Mask) -> Mask:
    """The picture's very edge is made up when the camera sways."""
    mask[:_RIM] = mask[-_RIM:] = mask[:, :_RIM] = mask[:, -_RIM:] = 0
    return mask
