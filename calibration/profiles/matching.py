"""Whether a picture shows a taught table, what is amiss with it today, and a profile moved to another view."""

from dataclasses import replace
from statistics import median
from typing import Literal, TypeAlias

import cv2
import numpy as np

from calibration.lesson import Photo, same_shape, scaled_to, size_of
from calibration.profile import Profile
from calibration.profiles.realign import Aligner
from calibration.teaching.marks import cows_in
from calibration.zones import Polygon, Zones, area, bounding_box, whole_view
from vision.cards.quads import length, project
from vision.detections import Floats, Image
from vision.images import resize, shrink
from vision.transforms import resizing

Mismatch: TypeAlias = Literal["dimmer", "brighter", "out_of_view", "unreliable"]

_OTHER_LAMP, _OTHER_CLOTH = 0.14, 0.07
"""In shares of the three colours' sum: how far a table's colour may drift with its pattern to go by, and without."""
_PATTERN_SIDE, _PART, _SAME_PATTERN = 320, (20, 20), 0.4
_PLAIN, _OTHER_SHADE = 0.009, 3.0
_DIMMER, _BRIGHTER, _GRAINIER = 0.66, 1.7, 2.5
_VISIBLE_GRAIN = 0.015
_IN_VIEW = 0.85
_SAME_DISTANCE = 1.25
_NUDGED = 0.08


def locate(view: Image, image: Image) -> Floats | None:
    """The homography from the pixels of a taught `view` to those of `image`, or None if that is another table."""
    drift = float(abs(_hue(view) - _hue(image)).max())
    if drift > _OTHER_LAMP:
        return None
    aligner = Aligner(view)
    alignment = aligner.align(image)
    # The field cards align on any table, so the surface around them must agree too.
    if alignment and _share_agreeing(view, image, alignment.homography) > _SAME_PATTERN:
        return alignment.homography
    # A plain cloth has no pattern to go by, so its colour must do.
    is_plain, light = max(_roughness(view), _roughness(image)) < _PLAIN, _brightness(image) / _brightness(view)
    if drift > _OTHER_CLOTH or not is_plain or not 1 / _OTHER_SHADE < light < _OTHER_SHADE:
        return None
    if alignment:
        return alignment.homography
    is_in_place = same_shape(size_of(view), size_of(image)) and not aligner.has_moved(image)
    return resizing(view.shape, image.shape) if is_in_place else None


def is_unmoved(view: Image, image: Image) -> bool:
    """Whether `image` shows the table of `view`, from near enough the same place."""
    homography = locate(view, image)
    if homography is None:
        return False
    corners = np.array(whole_view(size_of(view)), float)
    drift = project(homography, corners) - project(resizing(view.shape, image.shape), corners)
    return bool(length(drift).max() < _NUDGED * max(image.shape))


def faults(profile: Profile, view: Image, image: Image, homography: Floats) -> tuple[Mismatch, ...]:
    """Why the profile may read worse today than its verdict says, or is not to be trusted at all."""
    light = _brightness(image) / _brightness(view)
    # A camera answers a dim room with more gain, which shows only as grain.
    grainy = _grain(image) > max(_VISIBLE_GRAIN, _GRAINIER * _grain(view))
    zones = profile.zones_for(size_of(view)).moved(homography)
    found: dict[Mismatch, bool] = {
        "dimmer": light < _DIMMER or grainy,
        "brighter": light > _BRIGHTER,
        "out_of_view": any(
            _share_in_view(zone, image) < _IN_VIEW * _share_in_view(taught, view)
            for (_, zone), (_, taught) in zip(zones.items(), profile.zones_for(size_of(view)).items(), strict=True)
        ),
        "unreliable": profile.verdict.level == "poor",
    }
    return tuple(fault for fault, applies in found.items() if applies)


def is_at_its_distance(profile: Profile, image: Image) -> bool:
    """Whether the cows in view, if there are any, are of the size that was taught."""
    lengths = [cow.size for cow in cows_in(image) if cow.sure]
    ratio = median(lengths) / profile.classifier.cow_px_in(image) if lengths else 1.0
    return 1 / _SAME_DISTANCE < ratio < _SAME_DISTANCE


def with_view(profile: Profile, image: Image, zones: Zones) -> Profile:
    """`zones` are in `image`'s pixels, and `image` becomes the view that later bumps are measured from."""
    width, height = size_of(image)
    size = scaled_to((width, height), max(profile.size))
    lesson = replace(
        profile.lesson,
        size=size,
        zones=zones.scaled(size[0] / width, size[1] / height),
        view=Photo.of("view", resize(image, *size)),
    )
    findings = tuple(found for found in profile.verdict.findings if found.code != "roll_overlaps")
    return replace(profile, lesson=lesson, verdict=replace(profile.verdict, findings=findings))


def _colour(image: Image) -> Floats:
    return np.asarray(np.median(shrink(image, 64), axis=(0, 1)) + 8)


def _hue(image: Image) -> Floats:
    return np.asarray(_colour(image) / _colour(image).sum())


def _brightness(image: Image) -> float:
    return float(_colour(image).mean())


def _grain(image: Image) -> float:
    """The usual difference between neighbouring pixels that no pattern explains, against the brightness."""
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY).astype(np.float32)
    second = np.array([1, -2, 1], np.float32)
    return float(np.median(abs(cv2.sepFilter2D(grey, -1, second, second))[::3, ::3])) / 4 / _brightness(image)


def _pattern(image: Image) -> Floats:
    grey = cv2.cvtColor(shrink(image, _PATTERN_SIDE), cv2.COLOR_BGR2GRAY).astype(np.float32)
    return np.asarray(cv2.GaussianBlur(grey, (0, 0), 1) - cv2.GaussianBlur(grey, (0, 0), 3))


def _roughness(image: Image) -> float:
    return float(np.median(abs(_pattern(image)))) / _brightness(image)


def _share_agreeing(view: Image, image: Image, homography: Floats) -> float:
    """Of the parts of `view` that `image` shows too, how many have the same pattern in both."""
    taught, now = _pattern(view), _pattern(image)
    to_now = resizing(image.shape, now.shape) @ homography @ resizing(taught.shape, view.shape)
    now = np.asarray(cv2.warpPerspective(now, np.linalg.inv(to_now), taught.shape[::-1]), np.float32)
    shared, energy, energy_now = (cv2.blur(a * b, _PART) for a, b in ((taught, now), (taught, taught), (now, now)))
    return float((shared > 0.6 * np.sqrt(abs(energy * energy_now)))[now != 0].sum() / max(1, (now != 0).sum()))


def _share_in_view(zone: Polygon, image: Image) -> float:
    left, top, right, bottom = bounding_box(zone, size_of(image))
    clipped = tuple((min(max(x, left), right), min(max(y, top), bottom)) for x, y in zone)
    return area(clipped) / max(1.0, area(zone))
