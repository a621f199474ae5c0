"""A backup is a copy of the database without its secrets, so the migrations open every older one."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from companion.store import DATABASE_NAME, Store
from companion.store.errors import StoreError

SIGNATURE = b"SQLite format 3\0"


def make_backup(store: Store) -> IO[bytes]:
    """An open file that is deleted when it is closed. Raises StoreError."""
    with _scratch() as folder:
        store.database.copy_to(folder / DATABASE_NAME)
        with Store(folder) as copy, copy.database.transaction():
            portable = copy.settings.portable()
            copy.database.run("DELETE FROM devices")
            copy.database.run("DELETE FROM settings")
            copy.settings.adopt(portable)
        backup = tempfile.TemporaryFile()  # noqa: SIM115
        with (folder / DATABASE_NAME).open("rb") as cleaned:
            shutil.copyfileobj(cleaned, backup)
    backup.seek(0)
    return backup


@contextmanager
def open_backup(file: IO[bytes]) -> Iterator[Store]:
    """Raises StoreError."""
    with _scratch() as folder:
        with (folder / DATABASE_NAME).open("wb") as copy:
            shutil.copyfileobj(file, copy)
        with Store(folder) as store:
            yield store


@contextmanager
def _scratch() -> Iterator[Path]:
    try:
        with tempfile.TemporaryDirectory(prefix="makiba-") as folder:
            yield Path(folder)
    except OSError as error:
        raise StoreError.from_os(error, Path(tempfile.gettempdir())) from error
