"""Learning from play: cows that the players corrected join the lesson, unless they make it worse."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from calibration.lesson import MAX_CORRECTIONS, MAX_COWS, Correction, Mark, Photo, only_around, scaled_to, size_of
from calibration.profile import Profile
from calibration.teaching import fit_lesson, teaching_cows
from calibration.verdict import Score
from vision.detections import Image
from vision.images import resize

_KEPT_COW_LENGTHS = 2.0


def make_correction(profile: Profile, key: str, image: Image, marks: Iterable[Mark]) -> Correction:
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
    kept = only_around(image, (centre for centre, _ in inside), _KEPT_COW_LENGTHS * profile.classifier.cow_px)
    return Correction(Photo.of(name, kept), tuple(inside))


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
    verdict = replace(profile.verdict, score=Score.of(teaching_cows(lesson, fitted)))
    return replace(profile, lesson=lesson, classifier=fitted.classifier, verdict=verdict)
