"""Learning from play: cows that the players corrected join the lesson, unless they make it worse."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import cv2
import numpy as np

from calibration.lesson import MAX_CORRECTIONS, MAX_COWS, Correction, CowLabel, Photo, scaled_to, size_of
from calibration.profile import Profile
from calibration.teaching.teach import examine_lesson, fit_lesson, teaching_cows
from calibration.teaching.verdict import Score
from vision.detections import Image
from vision.images import resize
from vision.view.light import restored

_KEPT_COW_LENGTHS = 1.0
"""The radius kept around each cow: enough for every turned crop, and nothing of the players."""
_BLANK = np.uint8(128)


def make_correction(profile: Profile, key: str, image: Image, marks: Iterable[CowLabel]) -> Correction:
    """From a whole frame of any resolution. `key` names the roll; with no marks, this withdraws it."""
    width, height = size_of(image)
    scale = max(profile.size) / max(width, height)
    inside = [
        ((x * scale, y * scale), standing) for (x, y), standing in marks if 0 <= x < width - 1 and 0 <= y < height - 1
    ]
    name = f"correction {key}"
    if not inside:
        return Correction(Photo(name, b""), ())
    image = resize(image, *scaled_to((width, height), max(profile.size)))
    image, mask = restored(image, profile.classifier.light), np.zeros(image.shape[:2], np.uint8)
    for (x, y), _ in inside:
        cv2.circle(mask, (round(x), round(y)), round(_KEPT_COW_LENGTHS * profile.classifier.cow_px), 1, cv2.FILLED)
    return Correction(Photo.of(name, np.where(mask[..., None], image, _BLANK)), tuple(inside))


def with_corrections(profile: Profile, new: Sequence[Correction]) -> tuple[Profile, int]:
    """The improved profile, and how many of `new` were dropped for making it worse on its teaching photos."""
    replaced = {correction.photo.name for correction in new}
    kept = tuple(old for old in profile.lesson.corrections if old.photo.name not in replaced)
    added = [correction for correction in new if correction.marks]
    if len(kept) < len(profile.lesson.corrections):
        profile = refitted(profile, kept)
    dropped = 0
    for correction in added:
        trial = refitted(profile, (*profile.lesson.corrections, correction)[-MAX_CORRECTIONS:])
        if trial.verdict.score.is_worse_than(profile.verdict.score) or trial.lesson.marked_cows > MAX_COWS:
            dropped += 1
        else:
            profile = trial
    return profile, dropped


def refitted(profile: Profile, corrections: tuple[Correction, ...]) -> Profile:
    """`profile` with these corrections and no others."""
    lesson = replace(profile.lesson, corrections=corrections)
    fitted = fit_lesson(lesson)
    examiner, cows = examine_lesson(lesson, fitted) if profile.examiner else (None, teaching_cows(lesson, fitted))
    verdict = replace(profile.verdict, score=Score.of(cows))
    refit = replace(profile, lesson=lesson, classifier=fitted.classifier, examiner=examiner, verdict=verdict)
    return refit.with_learnt(profile.learnt)
