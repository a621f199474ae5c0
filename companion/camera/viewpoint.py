"""The view in which a table is followed: the taught one, or without a profile the camera's own."""

import math
from dataclasses import dataclass

import numpy as np

from calibration.profile import Profile
from calibration.profiles.realign import Aligner, Alignment
from calibration.zones import Zones
from vision.detections import Image, Size
from vision.images import resize
from vision.transforms import Matrix
from vision.view.stabiliser import Locator, Stabiliser
from vision.view.thumbnails import COW, Thumbnail

_THUMBNAIL_SIDES = (160, 480)
_UNTAUGHT_SIDE, _UNTAUGHT_COWS = 1280, 30
"""Without a profile: the view's longer side at most, and how many cows are presumed to span it."""


@dataclass(frozen=True, eq=False)
class Viewpoint:
    """`cow` is a cow's length in the view's pixels."""

    size: Size
    cow: float
    taught: Image | None = None
    table: Image | None = None
    """The taught picture, if it shows the whole table and is no mere photo of cows."""

    @classmethod
    def of(cls, profile: Profile) -> "Viewpoint":
        picture = profile.lesson.poses[0].photo.image() if profile.view is None else profile.view
        cow = profile.classifier.cow_px * math.hypot(*profile.size) / profile.classifier.diagonal
        # The photos that play has taught from show only their cows, and nothing to find the table by.
        taught = resize(picture, *profile.size) if profile.view is not None or profile.zones != Zones() else None
        return cls(profile.size, cow, taught, None if profile.view is None else taught)

    @classmethod
    def untaught(cls, frame: Image) -> "Viewpoint":
        height, width = frame.shape[:2]
        scale = min(1.0, _UNTAUGHT_SIDE / max(height, width))
        return cls((round(width * scale), round(height * scale)), max(height, width) * scale / _UNTAUGHT_COWS)

    @property
    def scale(self) -> float:
        """From the view's pixels to a thumbnail's."""
        side = max(self.size)
        return float(np.clip(side * COW / self.cow, *_THUMBNAIL_SIDES)) / side

    def stabiliser(self) -> Stabiliser:
        return Stabiliser(self.size, self.thumbnail_size, None if self.taught is None else _locator(self.taught))

    def picture_of(self, frame: Image) -> Image:
        return resize(frame, *self.size)

    def thumbnail_of(self, picture: Image) -> Thumbnail:
        return Stabiliser(self.size, self.thumbnail_size).register(0, picture).thumbnail

    @property
    def thumbnail_size(self) -> Size:
        return max(16, round(self.size[0] * self.scale)), max(16, round(self.size[1] * self.scale))


def _locator(taught: Image) -> Locator:
    aligner, recognised = Aligner(taught), False

    def locate(frame: Image, guess: Matrix, slipped: bool) -> Matrix | None:
        nonlocal recognised
        if found := aligner.align(frame):
            recognised = True
            return np.asarray(found.homography, np.float64)
        # A plain table gives nothing to align by, and then the guess stands.
        return None if (slipped and recognised) or aligner.has_moved(frame, Alignment(guess, 0.0)) else guess

    return locate
