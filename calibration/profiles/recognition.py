"""Picks the taught table that the camera is looking at."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from calibration.errors import ProfileError
from calibration.profiles.library import Library
from calibration.profiles.matching import Mismatch, faults, is_at_its_distance, locate
from calibration.teaching.advice import Advice, exposure_advice
from vision.detections import Image


@dataclass(frozen=True)
class Recognition:
    table: Literal["known", "new", "untaught", "unseen"]
    """"new" is for another table than the profile in use knows, and "unseen" for light too poor to tell."""
    name: str = ""
    faults: tuple[Mismatch | Advice, ...] = ()

    @property
    def is_settled(self) -> bool:
        """Otherwise a lamp or a nudge of the camera may yet change it."""
        return self.table in ("known", "untaught") and set(self.faults) <= {"unreliable"}


def recognise(profiles: Library, image: Image) -> Recognition:
    """Takes up the matching profile, unless the one in use was named on the command line."""
    light = exposure_advice(image)
    if known := _as_active(profiles, image):
        return Recognition("known", known.name, light or known.faults)
    if profiles.active is None or profiles.active_id is not None:
        # A table that was taught again has two profiles, and the later one is meant.
        for entry in sorted(profiles.entries(), key=lambda entry: -profiles.path(entry.id).stat().st_mtime):
            with suppress(ProfileError):
                view = None if entry.fault or entry.id == profiles.active_id else profiles.view(entry.id)
                if view is not None and locate(view, image) is not None:
                    profiles.use(entry.id)
                    return _as_active(profiles, image) or Recognition("known", entry.name)
    if light:
        return Recognition("unseen", faults=light)
    return Recognition("new", profiles.active.name) if profiles.active else Recognition("untaught")


def _as_active(profiles: Library, image: Image) -> Recognition | None:
    profile = profiles.active
    if profile is None:
        return None
    if profile.view is None:  # Its photos had no table in common, so any with cows of their size may be the one.
        if not is_at_its_distance(profile, image):
            return None
        return Recognition("known", profile.name, ("unreliable",) if profile.verdict.level == "poor" else ())
    homography = locate(profile.view, image)
    return (
        None
        if homography is None
        else Recognition("known", profile.name, faults(profile, profile.view, image, homography))
    )
