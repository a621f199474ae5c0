"""How far a picture can be believed, and what spoils it: darkness, a cover, blur, noise or shake."""

import math
from collections import deque
from statistics import median

import cv2
import numpy as np
from numpy.typing import NDArray

from vision.detections import POOR, Fault, Floats, Image
from vision.view.light import light_of, noise_of
from vision.view.stabiliser import Registered
from vision.view.thumbnails import Difference, Thumbnail, pattern

_DARK = 48
"""A thumbnail's mean, which is about 12 of 255 before the logarithm."""
_FLAT, _FLATTER = 2.5, 0.3
"""A cover leaves less contrast than this, and less than this share of what the table had."""
_BLOCKS, _TEXTURED, _MUCH = (6, 8), 1.5, 0.45
"""A part of the view is covered when this share of its textured blocks have gone flat. An arm hides fewer."""
_CLEARED, _SAME_LIGHT = 0.3, 8
"""The share of the picture that changes when cards are taken up, at most, and by how many steps its middle level."""
_BECOMES_THE_TABLE = 60.0
"""Seconds after which a cover over a part of the view is a cloth or a tray, to be played on."""
_SHAKING, _RESTLESS_GRAIN = 0.6, 0.03
"""The share of the picture's corners that move, and the noise from which they may only seem to."""
PERSISTS = 2.0
"""Seconds before the players are told. An arm passes over the lens in less."""
_COVER_SOUGHT_EVERY = 0.11
"""Seconds: less than anything must rest for before it is read."""
_MEASURED_EVERY, _MOST_WINDOWS = 0.6, 12
_SPOILS: dict[Fault, tuple[float, float]] = {"blurred": (0.02, 0.05), "noisy": (0.045, 0.13), "dark": (5.0, 10.0)}
"""Where readings begin to suffer, and where they mean nothing: blur in cow lengths beyond the taught picture's, noise
against the highlights, and how many times dimmer than taught. `benchmarks.clarity` measures them."""


class Quality:
    def __init__(self, cow: float, taught: Image | None = None) -> None:
        """`cow` is a cow's length in the pixels of the view, of which `taught` is a picture."""
        self.blind: Fault | None = None
        """Why this frame shows nothing of the table."""
        self.fault: Fault | None = None
        """What is wrong with this frame."""
        self.lasting: Fault | None = None
        self.clarity = 1.0
        self._cow = cow
        self._taught = None if taught is None else (blur_of(taught, cow), light_of(taught))
        self._contrast: Floats | None = None
        self._whole: Thumbnail | None = None
        self._measures: deque[dict[Fault, float]] = deque(maxlen=3)
        self._spoilt_by: Fault | None = None
        self._is_steady, self._hidden, self._sought_at = True, 0.0, -math.inf
        self._good_at = self._whole_at = self._shaken_at = self._measured_at = -math.inf
        self._shaken_since = math.inf

    def check(self, frame: Registered) -> None:
        time, dark = frame.time, max(cv2.mean(frame.thumbnail)) < _DARK
        if dark or self._hidden > _MUCH / 3 or not 0 <= time - self._sought_at < _COVER_SOUGHT_EVERY:
            self._hidden, self._sought_at = 0.0 if dark else self._hidden_share(time, frame.thumbnail), time
        hidden = self._hidden
        self.blind = "dark" if dark else "covered" if hidden == 1 else None
        if self.blind is None and time - self._measured_at >= (_MEASURED_EVERY if self._is_steady else 0):
            self._measured_at = time
            self._measure(frame)
        self.fault = self.blind or self._spoilt_by or ("covered" if hidden > _MUCH else None)
        if self.fault is None or self._good_at == -math.inf:
            self._good_at = time
        self.lasting = self.fault if time - self._good_at >= PERSISTS else None

    def check_shake(self, time: float, restless_corners: float) -> None:
        if restless_corners > _SHAKING:
            self._shaken_at, self._shaken_since = time, min(self._shaken_since, time)
        elif time - self._shaken_at > PERSISTS / 4:
            self._shaken_since = math.inf
        if time - self._shaken_since >= PERSISTS:
            is_grainy = any(one["noisy"] > _RESTLESS_GRAIN for one in self._measures)
            self.lasting = self.fault = "noisy" if is_grainy else "shake"

    def _hidden_share(self, time: float, thumbnail: Thumbnail) -> float:
        texture = cv2.absdiff(pattern(thumbnail), (128, 0, 0, 0))  # type: ignore[call-overload]
        rows, columns = (
            np.linspace(0, side, count + 1, dtype=int) for side, count in zip(texture.shape, _BLOCKS, strict=True)
        )
        sums = cv2.integral(texture)[np.ix_(rows, columns)]
        contrast = np.diff(np.diff(sums, axis=0)) * (math.prod(_BLOCKS) / texture.size)
        usual = contrast if self._contrast is None else self._contrast
        is_flat = contrast.mean() < min(_FLAT, _FLATTER * usual.mean())
        share = np.count_nonzero((usual > _TEXTURED) & (contrast < _FLATTER * usual)) / usual.size
        if (is_flat or share > _MUCH) and self._is_only_cleared(thumbnail):
            share = 0
        elif is_flat:
            return 1.0
        if share <= _MUCH:
            self._whole_at = time
        if share <= _MUCH / 3:
            self._whole = thumbnail
        if share <= _MUCH or time - self._whole_at > _BECOMES_THE_TABLE:
            self._contrast = usual + 0.15 * (contrast - usual)
        return min(float(share), 0.99)

    def _is_only_cleared(self, thumbnail: Thumbnail) -> bool:
        """A plain table goes flat too when its cards are taken up, but most of it looks as it did."""
        if self._whole is None or cv2.meanStdDev(pattern(thumbnail))[1].item() < _FLAT:
            return False
        change = Difference(self._whole, thumbnail)
        is_little = cv2.countNonZero(change.tinted) < _CLEARED * change.tinted.size
        return is_little and max(map(abs, change.gain)) < _SAME_LIGHT

    def _measure(self, frame: Registered) -> None:
        image, zoom = frame.image, math.sqrt(abs(np.linalg.det(frame.to_frame[:2, :2])))
        blur, light = blur_of(image, self._cow * zoom), light_of(image)
        taught_blur, taught_light = self._taught = self._taught or (blur, light)
        self._measures.append(
            {
                "blurred": math.sqrt(max(0.0, blur**2 - taught_blur**2)) if taught_blur else 0.0,
                "noisy": noise_of(image) / max(1.0, zoom) / float(light[1].max()),
                "dark": float(np.sqrt((taught_light.max(axis=1) / light.max(axis=1)).prod())),
            }
        )
        # The median, since one frame may hold little but an arm in a hurry.
        clarities = {
            fault: float(np.interp(median(one[fault] for one in self._measures), limits, (1, 0)))
            for fault, limits in _SPOILS.items()
        }
        # A change is looked at again in the next frame, so that no roll is read before it is noticed.
        latest = min(np.interp(self._measures[-1][fault], limits, (1, 0)) for fault, limits in _SPOILS.items())
        self._is_steady = abs(float(latest) - min(clarities.values())) < 0.2
        worst = min(clarities, key=clarities.__getitem__)
        self.clarity = clarities[worst]
        self._spoilt_by = None if self.clarity >= POOR else "dark" if clarities["dark"] < POOR else worst


def blur_of(image: Image, cow: float) -> float:
    """The width of the sharpest edges, in cow lengths; 0 in a picture that has none.

    A known blur flattens a sharp edge far more than a soft one, whatever the edge's contrast (Zhuo and Sim, 2011).
    """
    widths = sorted(filter(None, (_edge_width(window, 0.05 * cow) for window in _edgy_windows(image, round(cow)))))
    return widths[len(widths) // 4] / cow if widths else 0.0


def _edgy_windows(image: Image, side: int) -> list[NDArray[np.float32]]:
    step = max(1, side // 4)
    green = cv2.extractChannel(cv2.resize(image, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_NEAREST), 1)
    places = cv2.goodFeaturesToTrack(green, _MOST_WINDOWS, 0.05, 6)
    corners = [] if places is None else (places.reshape(-1, 2).astype(int) * step - side // 2).clip(0).tolist()
    return [image[top : top + side, left : left + side, 1].astype(np.float32) for left, top in corners]


def _edge_width(window: NDArray[np.float32], known: float) -> float:
    def steepest(sigma: float) -> float:
        smooth = cv2.GaussianBlur(window, (0, 0), sigma)
        return float(cv2.magnitude(cv2.Sobel(smooth, -1, 1, 0), cv2.Sobel(smooth, -1, 0, 1)).max())

    fine, coarse = steepest(known / 3), steepest(known)
    return known / math.sqrt(max((fine / coarse) ** 2 - 1, 0.02)) if coarse else 0.0
