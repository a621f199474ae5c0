"""Decides where it is worth looking for cards, and where for one that has never been seen."""

import math
from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from vision.cards import Pictures
from vision.detections import Box, Card, Detections, Die, Image
from vision.reader import Reader
from vision.tracking.backs import Backs, mask_of
from vision.tracking.tracker import Track, Tracker
from vision.view.motion import Motion
from vision.view.thumbnails import COW, Difference, Mask, Thumbnail, grown

CARD_SIZED, _CARD_SIZED_GLIMPSE = 1.5 * COW**2, 4 * COW**2
"""The least that a card changes, in a thumbnail's pixels."""
_CHANGED, _COVERED = 0.12, 0.2
"""Of a new card, the share that must have changed, and that an arm or another card may take."""


class CardSpotter:
    """Masks are in the pixels of the thumbnails, to which `scale` leads from the view's."""

    def __init__(self, motion: Motion, tracker: Tracker, scale: float, bare: Thumbnail) -> None:
        self._motion, self._tracker, self._scale, self._bare = motion, tracker, scale, bare
        self.backs = Backs(bare, scale)

    def remember_the_table(self) -> None:
        """Before it is read anew."""
        self.backs.remember(self._motion.time, self._motion.table, (one.thing for one in self._tracker.lying(Card)))

    def unchanged(self) -> list[Track[Card]]:
        """The cards of which another reading would say nothing new."""
        return [one for one in self._tracker.lying(Card) if one.thing.sure and self._tracker.is_undisturbed(one)]

    def may_be_new(self, region: Box, unexplained: Mask, glimpse: bool) -> bool:
        """Whether a card may have come into `region`, or gone from it."""
        (left, top, right, bottom), unchanged = region, self.unchanged()
        for track in (one for one in self._tracker.lying(Card) if one not in unchanged):
            x, y = track.centre
            if math.hypot(max(left - x, 0, x - right), max(top - y, 0, y - bottom)) < 0.5 * track.thing.size:
                return True
        return cv2.countNonZero(unexplained) > (_CARD_SIZED_GLIMPSE if glimpse else CARD_SIZED)

    def add_to(self, found: Detections, reader: Reader, picture: Image, region: Box, free: Mask | None) -> Detections:
        """The cards in `region` but the `unchanged`. A new picture is looked for where no field or piece is: `free`."""
        dice, unchanged = [one.thing for one in self._tracker.lying(Die)], [one.thing for one in self.unchanged()]
        found = reader.with_cards(picture, region, found, dice, unchanged)
        if free is None or not isinstance(reader.deck, Pictures):
            return found
        taken = np.zeros_like(free)
        for card in (*found.cards, *unchanged):
            taken |= mask_of(card, 1.15, self._scale, free.shape)
        busy = grown(self._motion.arms, 1) | self._motion.restless
        strange = free & ~taken & ~busy & Difference(self._bare, self._motion.now).changed()

        def is_wanted(card: Card) -> bool:
            own = mask_of(card, 0.8, self._scale, free.shape)
            area, changed, covered = (cv2.countNonZero(own & mask) for mask in (own, strange, taken | busy))
            return card.is_in(region) and changed > _CHANGED * area and covered < _COVERED * area

        met: list[Card] = []
        for box in self._around_parts_of(strange, region):
            met += (cards := reader.deck.meet(picture, box, [*dice, *found.dice], is_wanted))
            for card in cards:
                taken |= mask_of(card, 1.15, self._scale, free.shape)
        return replace(reader.without_print(picture, met, found), cards=(*found.cards, *met))

    def _around_parts_of(self, mask: Mask, region: Box) -> Iterator[Box]:
        """Those that are large enough for a card, in the view's pixels and within `region`."""
        _, _, boxes, _ = cv2.connectedComponentsWithStats(grown(mask, COW))
        for left, top, across, down, _ in boxes[1:].tolist():
            corners = np.array([(left, top), (left + across, top + down)]) / self._scale
            (x0, y0), (x1, y1) = corners.clip(region[:2], region[2:]).astype(int).tolist()
            inside = mask[tuple(slice(round(a * self._scale), round(b * self._scale)) for a, b in ((y0, y1), (x0, x1)))]
            if np.count_nonzero(inside) > CARD_SIZED:
                yield x0, y0, x1, y1
