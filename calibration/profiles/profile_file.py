"""The profile file: a zip of the lesson's photos, with what was fitted from them as a cache."""

import io
import os
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from calibration.errors import ProfileError, TeachingError
from calibration.lesson import MAX_COWS, CardPhoto, Correction, Lesson, Photo, PosePhoto
from calibration.profile import Profile, clean_name
from calibration.profiles.archive import MANIFEST, MAX_PROFILE_BYTES, Archive
from calibration.profiles.manifest import (
    CardEntry,
    CorrectionEntry,
    FindingEntry,
    FitEntry,
    Manifest,
    PhotoEntry,
    PoseEntry,
)
from calibration.profiles.recipe import recipe
from calibration.teaching.learnt_cows import LearntCows
from calibration.teaching.teach import Progress, teach
from calibration.teaching.verdict import FINDING_CODES, Finding, Score, Verdict
from calibration.zones import Zones
from vision.cards import Deck
from vision.detections import Point
from vision.images import ImageError
from vision.pieces.classifier import Classifier
from vision.pieces.examiner import Examiner

_LOOK, _EXAMINER, _DECK = "fitted/look/", "fitted/examiner/", "fitted/deck/"
_LEARNT = "learnt/"


def load_profile(path: Path | str, progress: Progress | None = None) -> Profile:
    """Raises ProfileError. A profile fitted with other models is fitted again from its photos, in memory."""
    with open_archive(Path(path)) as archive:
        manifest = archive.manifest()
        lesson = _lesson(archive, manifest)
        profile = _cached(archive, manifest, lesson) or _refitted(archive, manifest, lesson, progress)
        return profile.with_learnt(learnt_cows(archive))


def import_profile(archive: Archive, progress: Progress | None = None) -> Profile:
    """Takes nothing fitted from someone else's file: its photos are fitted here, and must bear its learnt cows out."""
    manifest = archive.manifest()
    return _refitted(archive, manifest, _lesson(archive, manifest), progress).with_learnt(learnt_cows(archive))


def learnt_cows(archive: Archive) -> LearntCows:
    try:
        return LearntCows.from_arrays(archive.arrays(_LEARNT))
    except ProfileError:
        return LearntCows()  # The photos are what matters.


def is_current(manifest: Manifest) -> bool:
    """Whether the file's fitted data was made as this installation would make it."""
    return manifest.fit is not None and manifest.fit.models == recipe()


def stored_verdict(fit: FitEntry) -> Verdict:
    findings = (Finding(entry.code, dict(entry.values)) for entry in fit.findings if entry.code in FINDING_CODES)
    return Verdict(Score(fit.cows, fit.right, fit.sure, fit.wrong_and_sure), tuple(findings))


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    if path.is_dir():
        cause = "this is a folder, not a profile; `makiba teach` makes a profile from a folder"
        raise ProfileError("not_a_profile", f"{path}: {cause}", file=path.name)
    try:
        file = path.open("rb")
    except OSError as error:
        cause = "no such profile" if isinstance(error, FileNotFoundError) else f"cannot be read ({error.strerror})"
        raise ProfileError("profile_unreadable", f"{path}: {cause}", file=path.name) from None
    with file:
        yield Archive(file, str(path))


def save_profile(profile: Profile, path: Path) -> None:
    write_whole(path, dump_profile(profile))


def write_whole(path: Path, data: bytes) -> None:
    """Replaces `path` all at once or not at all, so that a full disk or a power cut leaves the old file."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        message = f"{path}: cannot be written ({error.strerror})"
        raise ProfileError("profile_unwritable", message, file=path.name) from None


def dump_profile(profile: Profile) -> bytes:
    members: dict[str, bytes] = {}
    manifest = _manifest(profile, members)
    members |= _packed(_LOOK, profile.classifier.to_arrays())
    members |= _packed(_EXAMINER, profile.examiner.to_arrays() if profile.examiner else {})
    members |= _packed(_DECK, profile.deck.to_arrays() if profile.deck else {})
    members |= _packed(_LEARNT, profile.learnt.to_arrays())
    if sum(map(len, members.values())) > MAX_PROFILE_BYTES * 0.98:
        megabytes = MAX_PROFILE_BYTES // 1_000_000
        message = f"{profile.name}: the profile would be over the limit of {megabytes} MB; use fewer photos"
        raise ProfileError("profile_too_large", message, file=profile.name, megabytes=megabytes)
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, data in {MANIFEST: manifest.model_dump_json(exclude_none=True).encode(), **members}.items():
            # A ZipInfo has a fixed date, so the same profile always gives the same bytes.
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def _manifest(profile: Profile, members: dict[str, bytes]) -> Manifest:
    """Describes `profile`, putting its photos into `members`."""

    def stored(photo: Photo) -> dict[str, Any]:
        member = f"photos/{len(members) + 1}.jpg"
        members[member] = photo.jpeg
        return {"name": photo.name, "member": member}

    lesson, verdict = profile.lesson, profile.verdict
    return Manifest.model_validate(
        {
            "format": 1,
            "name": profile.name,
            "size": lesson.size,
            "zones": dict(lesson.zones.items()),
            "poses": [
                PoseEntry(**stored(pose.photo), standing=pose.standing, centres=pose.centres or ())
                for pose in lesson.poses
            ],
            "empty": stored(lesson.empty) if lesson.empty else None,
            "view": stored(lesson.view) if lesson.view else None,
            "cards": {number: stored(photo) for number, photo in lesson.cards.items()},
            "single_cards": [
                CardEntry(**stored(card.photo), colour_set=colour_set, number=number, quad=card.quad)
                for (colour_set, number), card in lesson.single_cards.items()
            ],
            "die": {face: stored(photo) for face, photo in lesson.die.items()},
            "corrections": [CorrectionEntry(**stored(fix.photo), marks=fix.marks) for fix in lesson.corrections],
            "habits": lesson.habits,
            "fit": FitEntry(
                models=recipe(),
                findings=[FindingEntry(code=finding.code, values=finding.values) for finding in verdict.findings],
                **asdict(verdict.score),
            ),
        }
    )


def _packed(folder: str, arrays: Mapping[str, NDArray[Any]]) -> dict[str, bytes]:
    members = {}
    for key, array in arrays.items():
        stream = io.BytesIO()
        np.save(stream, array, allow_pickle=False)
        members[f"{folder}{key}.npy"] = stream.getvalue()
    return members


def _lesson(archive: Archive, manifest: Manifest) -> Lesson:
    def photo(entry: PhotoEntry, centres: tuple[Point, ...] = ()) -> Photo:
        found, (width, height) = archive.photo(entry)
        if min(width, height) < 16 or any(x > width or y > height for x, y in centres):
            raise archive.damaged(f"{entry.member!a} does not match its marks")
        return found

    lesson = Lesson(
        size=manifest.size,
        poses=tuple(PosePhoto(photo(pose, pose.centres), pose.standing, pose.centres) for pose in manifest.poses),
        zones=Zones(**{str(name): polygon for name, polygon in manifest.zones.items()}),
        empty=photo(manifest.empty) if manifest.empty else None,
        view=photo(manifest.view) if manifest.view else None,
        cards={number: photo(entry) for number, entry in manifest.cards.items()},
        single_cards={
            (card.colour_set, card.number): CardPhoto(photo(card), card.quad) for card in manifest.single_cards
        },
        die={face: photo(entry) for face, entry in manifest.die.items()},
        corrections=tuple(
            Correction(photo(fix, tuple(centre for centre, _ in fix.marks)), fix.marks) for fix in manifest.corrections
        ),
        habits=manifest.habits,
    )
    # Fitting takes memory with the square of their number.
    if lesson.marked_cows > MAX_COWS:
        raise archive.too_large()
    return lesson


def _cached(archive: Archive, manifest: Manifest, lesson: Lesson) -> Profile | None:
    if manifest.fit is None or not is_current(manifest):
        return None
    try:
        classifier = Classifier.from_arrays(archive.arrays(_LOOK))
        examiner = Examiner.from_arrays(arrays) if (arrays := archive.arrays(_EXAMINER)) else None
        deck = Deck.from_arrays(arrays) if (arrays := archive.arrays(_DECK)) else None
    except (ProfileError, ValueError, KeyError, TypeError, IndexError):
        return None  # The photos are what matters, and they can be fitted again.
    profile = Profile(clean_name(manifest.name), lesson, classifier, deck, stored_verdict(manifest.fit), examiner)
    try:
        _ = profile.empty, profile.view  # Decoded now, rather than failing in the middle of a game.
    except ImageError as error:
        raise archive.damaged(str(error)) from None
    return profile


def _refitted(archive: Archive, manifest: Manifest, lesson: Lesson, progress: Progress | None) -> Profile:
    try:
        return teach(lesson, manifest.name, progress)
    except (ImageError, TeachingError) as error:
        raise archive.damaged(f"its photos cannot be taught ({error})") from None
