"""Decides where it is worth looking for cards, and where for one that has never been seen."""

import math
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
_CHANGED, _COVERED = 0.1, 0.3
"""Of a new card, the share that must have changed, and that another card may take."""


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

    def add_to(self, found: Detections, reader: Reader, picture: Image, region: Box, new: Mask | None) -> Detections:
        """The cards in `region` but the `unchanged`. Something `new` that is no known picture may be another."""
        dice, unchanged = [one.thing for one in self._tracker.lying(Die)], [one.thing for one in self.unchanged()]
        found = reader.with_cards(picture, region, found, dice, unchanged)
        if new is None or not isinstance(reader.deck, Pictures):
            return found
        taken = np.zeros_like(new)
        for card in (*found.cards, *unchanged):
            taken |= mask_of(card, 1.15, self._scale, new.shape)
        new = new & ~taken & Difference(self._bare, self._motion.now).changed()
        if cv2.countNonZero(new) < CARD_SIZED:
            return found
        busy = grown(self._motion.arms, 1) | self._motion.restless

        def is_wanted(card: Card) -> bool:
            own = mask_of(card, 0.9, self._scale, new.shape)
            area, changed, covered = (cv2.countNonZero(own & mask) for mask in (own, new, taken))
            return changed > _CHANGED * area and covered < _COVERED * area and not (own & busy).any()

        met = reader.deck.meet(picture, region, [*dice, *found.dice], is_wanted)
        return replace(reader.without_print(picture, met, found), cards=(*found.cards, *met))
