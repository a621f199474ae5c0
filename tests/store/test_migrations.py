import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from companion.store import DATABASE_NAME, Store, migrations
from companion.store.errors import StoreError

SAMPLE = Path(__file__).parents[1] / "samples" / "database-format-1.sqlite3"


def layout(folder):
    with closing(sqlite3.connect(folder / DATABASE_NAME)) as connection:
        tables = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        columns = {name: connection.execute(f"PRAGMA table_info({name})").fetchall() for (name,) in tables}
        return connection.execute("PRAGMA user_version").fetchone()[0], columns


@pytest.fixture
def old(tmp_path):
    (tmp_path / "old").mkdir()
    return Path(shutil.copy(SAMPLE, tmp_path / "old" / DATABASE_NAME)).parent


def test_an_upgraded_file_is_laid_out_like_a_new_one(old, tmp_path):
    for folder in (old, tmp_path / "new"):
        Store(folder).close()
    assert layout(old) == layout(tmp_path / "new")
    assert layout(old)[0] == migrations.FORMAT


def test_a_step_that_fails_leaves_the_file_as_it_was(old, monkeypatch):
    def fail(connection):
        connection.execute("SELECT * FROM nowhere")

    first, second = migrations._MIGRATIONS[:2]
    monkeypatch.setattr(migrations, "_MIGRATIONS", (first, migrations._Migration(second.script, fail)))
    before = layout(old)
    with pytest.raises(StoreError):
        Store(old)
    assert layout(old) == before


def test_looking_in_on_a_folder_does_not_upgrade_it_under_the_makiba_that_plays(old):
    Store(old, exclusive=False).close()
    assert layout(old)[0] == 1
