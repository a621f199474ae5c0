"""The named profiles kept in a folder, and which of them is in use. Nothing else writes them."""

import re
import secrets
import threading
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

import numpy as np

from calibration.errors import ProfileError
from calibration.profile import Profile, clean_name
from calibration.profiles.archive import Archive
from calibration.profiles.profile_file import (
    import_profile,
    is_current,
    learnt_cows,
    load_profile,
    open_archive,
    save_profile,
    stored_verdict,
    write_whole,
)
from calibration.teaching.learnt_cows import LearntCows
from calibration.teaching.teach import Progress
from calibration.teaching.verdict import Verdict
from vision.cards.album import NUMBERS
from vision.detections import Image
from vision.images import ImageError

SUFFIX = ".profile"

_ID = re.compile(r"[\w-]{1,64}")


@dataclass(frozen=True)
class Listing:
    """A kept profile as a list shows it. `fault` says why it cannot be opened."""

    id: str
    name: str
    verdict: Verdict | None = None
    card_sets: int = 0
    corrected_cows: int = 0
    fault: ProfileError | None = None
    learnt_cows: int = 0
    pictures: int = 0
    """How many of the roles it knows by sight."""


class Library:
    """Thread-safe. Changes take turns, and each is on disk before it is in use, unless it says otherwise."""

    def __init__(self, folder: Path | None = None) -> None:
        """Without a folder it only borrows."""
        self._folder = folder
        self._lock = threading.RLock()
        self._unsaved = False
        self.active: Profile | None = None
        self.active_id: str | None = None
        """None while the active profile is a borrowed one."""
        self.tenure = 0
        """Grows whenever another profile is taken up, so that what one table teaches never goes to another."""

    def entries(self) -> list[Listing]:
        paths = self._folder.glob(f"*{SUFFIX}") if self._folder else ()
        ids = [path.stem for path in paths if _ID.fullmatch(path.stem)]
        return sorted(map(self._entry, ids), key=lambda entry: (entry.name.casefold(), entry.id))

    def path(self, profile_id: str) -> Path:
        path = self._file(f"{profile_id}{SUFFIX}")
        if not _ID.fullmatch(profile_id) or not path.is_file():
            raise ProfileError("profile_unreadable", f"{path}: no such profile", file=path.name)
        return path

    def up_to_date(self, profile_id: str) -> Path:
        """The profile's file, with all that play has taught in it."""
        with self._lock:
            self.save()
            if _learnt_path(path := self.path(profile_id)).exists():
                self._load(profile_id)
            return path

    def resume(self) -> None:
        """Takes up the profile that was last in use, if there was one."""
        try:
            profile_id = self._file("active").read_text(encoding="utf-8", errors="replace").strip()
        except OSError:
            return
        if profile_id:
            with self._lock:
                self._activate(self._load(profile_id), profile_id)

    def borrow(self, profile: Profile) -> None:
        """Uses `profile` until Makiba stops, writing nothing."""
        with self._lock:
            self._activate(profile, None)

    def use(self, profile_id: str) -> None:
        with self._lock:
            self._choose(self._load(profile_id), profile_id)

    def put_away(self) -> None:
        """Leaves no profile in use."""
        with self._lock:
            self._choose(None, None)

    def view(self, profile_id: str) -> Image | None:
        """A kept profile's picture of its table, without the cost of loading it."""
        with open_archive(self.path(profile_id)) as archive:
            manifest = archive.manifest()
            entry = manifest.view or manifest.empty
            try:
                return archive.photo(entry)[0].image() if entry else None
            except ImageError as error:
                raise archive.damaged(str(error)) from None

    def add(self, profile: Profile, succeeds: bool = False) -> str | None:
        """Keeps `profile` under a name that no other has, and uses it. One that `succeeds` goes on with the tenure."""
        with self._lock:
            if self._folder is None:
                self._activate(profile, None, succeeds)
                return None
            profile_id = secrets.token_hex(6)
            profile = replace(profile, name=self._free_name(profile.name, profile_id))
            save_profile(profile, self._file(f"{profile_id}{SUFFIX}"))
            self._choose(profile, profile_id, succeeds)
            return profile_id

    def add_file(self, file: BinaryIO, name: str, progress: Progress | None = None) -> str | None:
        return self.add(import_profile(Archive(file, name), progress))

    def rename(self, profile_id: str, name: str) -> None:
        self.change(profile_id, lambda profile: replace(profile, name=self._free_name(name, profile_id)))

    def change(self, profile_id: str | None, alter: Callable[[Profile], Profile], save: bool = True) -> None:
        """Replaces a profile by `alter` of it. None stands for a borrowed one."""
        with self._lock:
            is_active = profile_id == self.active_id
            before = self.active if is_active else self._load(profile_id or "")
            if before is None or (after := alter(before)) is before:
                return
            if profile_id is not None and save:
                save_profile(after, self.path(profile_id))
            if is_active:
                after.reader()  # Fitted now, rather than on the camera's thread.
                self.active, self._unsaved = after, not save

    @contextmanager
    def during(self, tenure: int) -> Iterator[bool]:
        """Whether it still is that tenure. No other begins inside the block."""
        with self._lock:
            yield tenure == self.tenure

    def save(self) -> None:
        """Writes the changes that were left unsaved, if the disk allows."""
        with self._lock, suppress(ProfileError):  # They are only cows that play will teach again.
            if self._unsaved and self.active and self.active_id:
                save_profile(self.active, self.path(self.active_id))
            self._unsaved = False

    def delete(self, profile_id: str) -> None:
        with self._lock:
            path = self.path(profile_id)
            try:
                path.unlink()
            except OSError as error:
                message = f"{path}: cannot be deleted ({error.strerror})"
                raise ProfileError("profile_unwritable", message, file=path.name) from None
            if profile_id == self.active_id or self.active is None:
                self._choose(None, None)
            _learnt_path(path).unlink(missing_ok=True)

    def _load(self, profile_id: str) -> Profile:
        self.save()
        path = self.path(profile_id)
        profile = load_profile(path)
        with open_archive(path) as archive:
            stale = not is_current(archive.manifest())
        if beside := _learnt_beside(path):
            profile = profile.with_learnt(beside)
        if stale or beside:
            # On a read-only disk it is simply done again next time.
            with suppress(ProfileError):
                save_profile(profile, path)
                _learnt_path(path).unlink(missing_ok=True)
        return profile

    def _entry(self, profile_id: str) -> Listing:
        try:
            with open_archive(self.path(profile_id)) as archive:
                manifest, learnt = archive.manifest(), learnt_cows(archive) or _learnt_beside(self.path(profile_id))
        except ProfileError as fault:
            return Listing(profile_id, f"{profile_id}{SUFFIX}", fault=fault)
        verdict = stored_verdict(manifest.fit) if manifest.fit else None
        unlearnt = sum(finding.code.startswith("cards_") for finding in verdict.findings) if verdict else 0
        rows = len(manifest.cards) - unlearnt
        return Listing(
            profile_id,
            clean_name(manifest.name),
            verdict,
            len({card.colour_set for card in manifest.single_cards} - {None}) or rows,
            sum(len(correction.marks) for correction in manifest.corrections),
            learnt_cows=len(self.active.learnt if self.active and profile_id == self.active_id else learnt),
            pictures=len({card.number for card in manifest.single_cards}) or len(NUMBERS) * (rows > 0),
        )

    def _free_name(self, wanted: str, profile_id: str) -> str:
        taken = {entry.name for entry in self.entries() if entry.id != profile_id}
        stem = name = clean_name(wanted) or "Makiba"
        number = 1
        while name in taken:
            number += 1
            name = f"{stem[:50]} ({number})"
        return name

    def _choose(self, profile: Profile | None, profile_id: str | None, succeeds: bool = False) -> None:
        write_whole(self._file("active"), (profile_id or "").encode())
        self._activate(profile, profile_id, succeeds)

    def _activate(self, profile: Profile | None, profile_id: str | None, succeeds: bool = False) -> None:
        self.save()
        self.active, self.active_id, self._unsaved = profile, profile_id, False
        self.tenure += not succeeds

    def _file(self, name: str) -> Path:
        assert self._folder is not None
        return self._folder / name


def _learnt_beside(profile_path: Path) -> LearntCows:
    """From the file in which earlier releases kept them."""
    try:
        with _learnt_path(profile_path).open("rb") as file, np.load(file, allow_pickle=False) as stored:
            return LearntCows.from_arrays(stored)
    except (OSError, EOFError, ValueError, zipfile.BadZipFile):
        return LearntCows()


def _learnt_path(profile_path: Path) -> Path:
    return profile_path.with_suffix(".learnt")
