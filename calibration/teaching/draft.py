"""A profile in the making: pictures whose cows can still be corrected, and the lesson that they add up to."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from math import dist
from statistics import median
from typing import cast

import cv2
import numpy as np

from calibration.lesson import CardPhoto, Lesson, Photo, PosePhoto
from calibration.zones import Zones
from vision.cards.album import CardId
from vision.detections import Cow, Image, Point, Size

_SAME_DISTANCE = 1.35
"""How much larger or smaller the cows may look before a picture counts as taken from somewhere else."""
_PAINTED_OVER = 0.75
"""In cow lengths, to take in the shadow."""


@dataclass(frozen=True)
class Picture:
    photo: Photo
    size: Size
    cows: tuple[Cow, ...]
    """As they are ringed. One that a person has tapped is `sure`."""
    stood: bool = False
    """The cows were stood up by hand, and not thrown."""

    @property
    def name(self) -> str:
        return self.photo.name

    @property
    def cow_px(self) -> float:
        return median(cow.size for cow in self.cows) if self.cows else max(self.size) / 24

    def count(self, standing: bool) -> int:
        return sum(cow.standing == standing for cow in self.cows)

    def centres_to_teach(self, standing: bool) -> tuple[Point, ...]:
        """A guess about a thrown cow waits for a person's word: a wrong one would be repeated in every game."""
        return tuple((cow.x, cow.y) for cow in self.cows if cow.standing == standing and (cow.sure or self.stood))

    def cow_at(self, point: Point, reach: float) -> Cow | None:
        """The nearest within `reach` cow lengths."""
        near = [cow for cow in self.cows if dist(point, (cow.x, cow.y)) <= reach * cow.size]
        return min(near, key=lambda cow: dist(point, (cow.x, cow.y)), default=None)

    def marked(self, point: Point, standing: bool | None) -> "Picture":
        """With the cow at `point` in this pose, added if there was none. None says that it is no cow."""
        old = self.cow_at(point, 0.2)
        if standing is None:
            return replace(self, cows=tuple(cow for cow in self.cows if cow is not old))
        if old is None:
            return replace(self, cows=(*self.cows, Cow(*point, self.cow_px, standing, 1.0, True)))
        return replace(self, cows=tuple(posed(cow, standing) if cow is old else cow for cow in self.cows))

    def confirmed(self) -> "Picture":
        return replace(self, cows=tuple(posed(cow, cow.standing) for cow in self.cows))

    def swapped(self) -> "Picture":
        return replace(self, cows=tuple(posed(cow, not cow.standing) for cow in self.cows), stood=False)

    def without_cows(self) -> Image:
        """What the table would look like bare, near enough to realign on and to tell fixtures by."""
        image = self.photo.image()
        mask = np.zeros(image.shape[:2], np.uint8)
        for cow in self.cows:
            cv2.circle(mask, (round(cow.x), round(cow.y)), round(_PAINTED_OVER * cow.size), (255,), -1)
        return cast(Image, cv2.inpaint(image, mask, 2, cv2.INPAINT_TELEA))


@dataclass(frozen=True)
class Draft:
    pictures: tuple[Picture, ...] = ()
    view: Picture | None = None
    """Of the whole table, where the pictures show only their cows."""
    fields: Zones = field(default_factory=Zones)
    fixtures: tuple[Point, ...] = ()
    """Places where something that is no cow was taken for one."""
    cards: Mapping[CardId, CardPhoto] = field(default_factory=dict)

    @property
    def in_use(self) -> tuple[Picture, ...]:
        """Those taken from where the camera last was. The others are kept, in case it goes back."""
        latest = next((picture for picture in reversed(self.pictures) if picture.cows), None)
        return tuple(
            picture
            for picture in self.pictures
            if latest
            and picture.size == latest.size
            and (not picture.cows or 1 / _SAME_DISTANCE < picture.cow_px / latest.cow_px < _SAME_DISTANCE)
        )

    def count(self, standing: bool) -> int:
        return sum(len(picture.centres_to_teach(standing)) for picture in self.in_use)

    @property
    def has_both_poses(self) -> bool:
        return bool(self.count(True) and self.count(False))

    def picture(self, name: str) -> Picture | None:
        return next((picture for picture in self.pictures if picture.name == name), None)

    def with_picture(self, new: Picture) -> "Draft":
        """In place of the one of its name, or else last."""
        if self.picture(new.name) is None:
            return replace(self, pictures=(*self.pictures, new))
        return replace(self, pictures=tuple(new if old.name == new.name else old for old in self.pictures))

    def without(self, name: str) -> "Draft":
        return replace(self, pictures=tuple(picture for picture in self.pictures if picture.name != name))

    def lesson(self) -> Lesson:
        """Needs a picture. A throw is two of a lesson's photos: its standing cows, and its fallen ones."""
        view = self.view or self.in_use[-1]
        poses = (
            PosePhoto(picture.photo, standing, centres)
            for picture in self.in_use
            for standing in (True, False)
            if (centres := picture.centres_to_teach(standing))
        )
        empty = Photo.of("empty.jpg", view.without_cows())
        return Lesson(view.size, tuple(poses), self.fields, empty, single_cards=self.cards)


def posed(cow: Cow, standing: bool, sure: bool = True) -> Cow:
    return Cow(cow.x, cow.y, cow.size, standing, 1.0, sure)
