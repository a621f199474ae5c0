"""Frames in, looks out. The models run only where something has changed, and only for what the game needs."""

import math
from dataclasses import dataclass

import cv2

from calibration.profile import Profile
from companion.camera.area_eye import AreaEye
from companion.camera.table_eye import CardEye, Surveyor
from companion.camera.view import View
from companion.referee.looks import AreaLook, CardLook, Survey
from vision.detections import Box, Card, Image
from vision.sources import Frame
from vision.stillness import Glance, Mask, Motion

_BUSY_INTERVAL = 0.03
_IDLE_INTERVAL = 0.19
_RECHECK_VIEW = 2.0
_LONGEST_THROW = 3.0


@dataclass(frozen=True)
class Needs:
    """`cows` is the size of the awaited roll, or 0. `cards` is whether cards are read at all.

    `reveal` is whether the next thing seen may be a reveal: it is awaited, or the players are ahead of the tablet.
    """

    cows: int = 0
    cards: bool = False
    reveal: bool = False
    survey_every: float = math.inf


class Eye:
    def __init__(self, profile: Profile) -> None:
        # OpenCV's worker threads spin after each call, which on pictures this small costs more than the work.
        cv2.setNumThreads(1)
        self.view = View(profile)
        self._area = AreaEye(self.view, profile) if profile.zones.roll else None
        self._cards = CardEye(self.view, profile.deck) if profile.deck else None
        self._surveyor = Surveyor(self.view, profile)
        self._motion = Motion()
        self._seeing: tuple[Frame, Glance] | None = None
        self._picture: Image | None = None
        self._stirred_at: float | None = None
        self._surveyed_at = self._area_still_at = -math.inf

    @property
    def interval(self) -> float:
        """Frames need come no closer together than this many seconds."""
        return _BUSY_INTERVAL if self._area and self._area.moving else _IDLE_INTERVAL

    @property
    def hand(self) -> bool:
        return self._area is not None and self._area.hand

    @property
    def die(self) -> int | None:
        return self._surveyor.die

    def learn(self, profile: Profile) -> None:
        """Reads with a better profile of the same table from now on."""
        self._surveyor.profile = profile
        if self._area:
            self._area.profile = profile

    def refresh(self, cards_too: bool = False) -> None:
        """Makes it look again at the next still moment, whether or not anything has changed."""
        if self._area:
            self._area.refresh()
        if cards_too:
            self._surveyor.changes.forget()
            if self._cards:
                self._cards.changes.forget()

    def see(self, frame: Frame, needs: Needs) -> list[AreaLook | CardLook | Survey]:
        self._seeing = self._picture = None
        if self.view.doubts(frame) and not self._view_holds(frame):
            return []
        time, glance = frame.time, self.view.glance(frame)
        area_due = self._area is not None and self._area.due(time, glance)
        fresh = self._motion.update(time, glance)
        moving = self._motion.mask
        if self._area is None or not self._area.moving:
            self._area_still_at = time
        # Nothing else is read while a roll may be about to land, since that would hold up its verdict.
        rolling = 0 < time - self._area_still_at < _LONGEST_THROW
        herd_is_out = self._area is not None and bool(self._area.cows)
        cards, pieces = [], []
        if moving is not None:
            # The cards come first, so that a roll is never thought to have come before its reveal.
            if self._cards and needs.cards and area_due and needs.reveal:
                cards = self._cards.changes.settled(glance, moving)
            elif self._cards and needs.cards and fresh and not rolling:
                cards = self._cards.changes.ready(time, glance, moving)
            if fresh and time - self._surveyed_at >= needs.survey_every and not (rolling or herd_is_out):
                pieces = self._surveyor.changes.ready(time, glance, moving)
            if fresh and self._stirred_at is None and moving.any():
                self._stirred_at = time
        overdue = self._stirred_at is not None and time - self._stirred_at >= _RECHECK_VIEW
        if (area_due or cards or pieces or overdue) and not self._view_holds(frame):
            return []
        self._seeing = (frame, glance)
        looks: list[AreaLook | CardLook | Survey] = []
        if self._cards and cards and moving is not None:
            looks.append(self._cards.look(time, glance, moving, self._whole(frame), cards))
        if pieces and moving is not None:
            looks.append(self._survey(frame, glance, moving, pieces))
        if self._area and area_due:
            before = self._area.cows
            looks.append(self._area.look(time, glance, self._whole(frame), needs.cows, self._face_up))
            if self._cards:
                centres = self.view.in_glance(tuple((cow.x, cow.y) for cow in before + self._area.cows))
                self._cards.changes.explain(glance, centres)
        return looks

    def survey(self) -> Survey | None:
        """The die and the fields in the frame last seen."""
        if self._seeing is None or (moving := self._motion.mask) is None:
            return None
        frame, glance = self._seeing
        return self._survey(frame, glance, moving, self._surveyor.changes.settled(glance, moving))

    @property
    def _face_up(self) -> tuple[Card, ...]:
        return self._cards.cards if self._cards else ()

    def _survey(self, frame: Frame, glance: Glance, moving: Mask, boxes: list[Box]) -> Survey:
        self._surveyed_at = frame.time
        return self._surveyor.survey(frame.time, glance, moving, self._whole(frame), boxes, self._face_up)

    def _whole(self, frame: Frame) -> Image:
        if self._picture is None:
            self._picture = self.view.picture(frame)
        return self._picture

    def _view_holds(self, frame: Frame) -> bool:
        self._stirred_at = None
        if self.view.holds(frame):
            return True
        self.refresh(cards_too=True)
        if self._area:
            self._area.realigned()
        return False
