"""Does a profile still fit the table? And new corners for it, when the camera has moved too far to follow."""

from dataclasses import dataclass, replace
from statistics import median
from typing import Literal

from calibration.advice import Advice, advise
from calibration.lesson import Photo, scaled_to, size_of
from calibration.profile import Profile
from calibration.realign import Aligner
from calibration.zones import Zones, bounding_box, contains
from vision.detections import Cow, Image
from vision.images import resize

COWS_TO_CHECK = 3

_SURE_SHARE = 0.75
_SIZE_RATIO = 1.4


@dataclass(frozen=True)
class FitCheck:
    view: Literal["same", "realigned", "lost"]
    zones: Zones
    """Where the zones are now, in the checked picture's pixels."""
    cows: tuple[Cow, ...]
    advice: tuple[Advice, ...]
    size_ratio: float
    """How long the cows look, against when they were taught."""

    @property
    def outcome(self) -> Literal["fits", "needs_cows", "needs_corners", "needs_teaching"]:
        if self.view == "lost" or self.zones.roll is None:
            return "needs_corners"
        if len(self.cows) < COWS_TO_CHECK:
            return "needs_cows"
        sure = sum(cow.sure for cow in self.cows) >= _SURE_SHARE * len(self.cows)
        return "fits" if sure and 1 / _SIZE_RATIO < self.size_ratio < _SIZE_RATIO else "needs_teaching"


def check_fit(profile: Profile, image: Image) -> FitCheck:
    """From one picture with a few cows thrown into the rolling area."""
    view, zones = _find_zones(profile, image)
    cows = read_roll(profile, image, zones) if view != "lost" else ()
    taught_px = profile.classifier.cow_px * max(size_of(image)) / max(profile.size)
    size_ratio = median(cow.size for cow in cows) / taught_px if cows else 1.0
    return FitCheck(view, zones, cows, tuple(advise(image, cows)), size_ratio)


def read_roll(profile: Profile, image: Image, zones: Zones) -> tuple[Cow, ...]:
    if zones.roll is None:
        return ()
    sighting = profile.reader().read(image, bounding_box(zones.roll, size_of(image)))
    return tuple(cow for cow in sighting.cows if contains(zones.roll, (cow.x, cow.y)))


def with_new_corners(profile: Profile, image: Image, zones: Zones) -> Profile:
    """`zones` are in `image`'s pixels, and `image` becomes the view that later bumps are measured from."""
    width, height = size_of(image)
    size = scaled_to((width, height), max(profile.size))
    lesson = replace(
        profile.lesson,
        size=size,
        zones=zones.scaled(size[0] / width, size[1] / height),
        view=Photo.of("view", resize(image, *size)),
    )
    findings = tuple(found for found in profile.verdict.findings if found.code not in {"no_roll_zone", "roll_overlaps"})
    return replace(profile, lesson=lesson, verdict=replace(profile.verdict, findings=findings))


def _find_zones(profile: Profile, image: Image) -> tuple[Literal["same", "realigned", "lost"], Zones]:
    as_taught = profile.zones_for(size_of(image))
    if profile.view is None:
        return "same", as_taught
    aligner = Aligner(profile.view)
    alignment = aligner.align(image)
    if alignment is None:
        # A plain cloth gives nothing to align on, even to a camera that has not moved.
        return "lost" if aligner.has_moved(image) else "same", as_taught
    zones = profile.zones_for(size_of(profile.view)).moved(alignment.homography)
    return "realigned" if alignment.moved else "same", zones
