"""Turns whatever the camera gives into the view that was taught, following it when it is bumped."""

import math
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from calibration.profile import Profile
from calibration.realign import Aligner, Alignment
from calibration.zones import Polygon, Size, Zones, contains
from vision.detections import Box, Image
from vision.images import resize
from vision.sources import Frame
from vision.stillness import COW, Glance, miniature

_GLANCE_WIDTHS = (160, 640)
_RETRY = 1.0
_GIVE_UP = 3.0
"""Seconds of failing before the players are asked for the corners; an arm can hide the table for a moment."""


class View:
    def __init__(self, profile: Profile) -> None:
        width, height = self.size = profile.size
        self.zones = profile.zones
        self.cow = profile.classifier.cow_px * math.hypot(width, height) / profile.classifier.diagonal
        across = int(np.clip(width * COW / self.cow, *_GLANCE_WIDTHS))
        self.glance_size = (across, max(1, round(height * across / width)))
        self.glance_scale = across / width
        taught = profile.lesson.poses[0].photo.image() if profile.view is None else profile.view
        self._aligner = Aligner(resize(taught, width, height))
        self._alignment: Alignment | None = None
        self._frame_size: Size | None = None
        self._to_frame: NDArray[np.float64] | None = None
        """From this view to the frame, with both scaled to a unit square. None while they are the same."""
        self._failing: tuple[float, float] | None = None
        self.realigned_at: float | None = None

    @property
    def lost(self) -> bool:
        return self._failing is not None and self._failing[1] - self._failing[0] >= _GIVE_UP

    def picture(self, frame: Frame) -> Image:
        if self._to_frame is None:
            return resize(frame.image, *self.size)
        image = frame.image if frame.image.shape[1] < 2 * self.size[0] else resize(frame.image, *self.size)
        return self._warped(image, self.size, cv2.INTER_CUBIC)

    def glance(self, frame: Frame) -> Glance:
        small = miniature(frame.image, self.glance_size)
        return Glance.of(small if self._to_frame is None else self._warped(small, self.glance_size, cv2.INTER_LINEAR))

    def in_glance(self, polygon: Polygon) -> Polygon:
        return tuple((x * self.glance_scale, y * self.glance_scale) for x, y in polygon)

    def from_glance(self, box: Box, margin: float) -> Box:
        left, top, right, bottom = (side / self.glance_scale for side in box)
        width, height = self.size
        return (
            max(0, round(left - margin)),
            max(0, round(top - margin)),
            min(width, round(right + margin)),
            min(height, round(bottom + margin)),
        )

    def zones_in(self, size: Size) -> Zones:
        """Where the zones now are in a frame of `size`."""
        to_frame = np.eye(3) if self._to_frame is None else self._to_frame
        return self.zones.moved(_scaling(size) @ to_frame @ np.linalg.inv(_scaling(self.size)))

    def doubts(self, frame: Frame) -> bool:
        """Whether `holds` has to be asked before anything else is done with this frame."""
        return self._failing is not None or frame.image.shape[1::-1] != self._frame_size

    def holds(self, frame: Frame) -> bool:
        """Whether the view is as it was. If not it tries to realign, and glances made before mean nothing."""
        if self._failing and frame.time - self._failing[1] < _RETRY:
            return False
        height, width = frame.image.shape[:2]
        resized, self._frame_size = self._frame_size not in (None, (width, height)), (width, height)
        reshaped = abs(width * self.size[1] / (height * self.size[0]) - 1) > 0.02 and self._alignment is None
        if not (resized or reshaped or self._aligner.has_moved(frame.image, self._alignment) or self._failing):
            return True
        alignment = self._aligner.align(frame.image)
        if alignment is not None and self._adopt(alignment, (width, height), reshaped):
            # It is news only if the camera had been in place.
            self.realigned_at = frame.time if alignment.moved or self._alignment else self.realigned_at
            self._alignment, self._failing = alignment, None
        elif resized and not reshaped and self._to_frame is None:
            self._alignment = None  # A bare table gives nothing to align by, but the same shape is the same view.
        else:
            self._failing = (self._failing[0] if self._failing else frame.time, frame.time)
        return False

    def _adopt(self, alignment: Alignment, frame_size: Size, reshaped: bool) -> bool:
        """Refuses a view that has lost part of the rolling area."""
        to_frame = np.linalg.inv(_scaling(frame_size)) @ alignment.homography @ _scaling(self.size)
        roll = self.zones.moved(_scaling(self.size) @ to_frame @ np.linalg.inv(_scaling(self.size))).roll or ()
        width, height = self.size
        whole = ((0.0, 0.0), (width, 0.0), (width, height), (0.0, height))
        if not all(contains(whole, corner, margin=1.5 * self.cow) for corner in roll):
            return False
        self._to_frame = None if alignment.shift < 0.002 and not reshaped else to_frame
        return True

    def _warped(self, image: Image, size: Size, interpolation: int) -> Image:
        assert self._to_frame is not None
        matrix = _scaling((image.shape[1], image.shape[0])) @ self._to_frame @ np.linalg.inv(_scaling(size))
        flags = interpolation | cv2.WARP_INVERSE_MAP
        return cast(Image, cv2.warpPerspective(image, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE))


def _scaling(size: Size) -> NDArray[np.float64]:
    """From the unit square to pixel centres."""
    return np.array([[size[0], 0, -0.5], [0, size[1], -0.5], [0, 0, 1]], np.float64)
