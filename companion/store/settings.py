"""Small JSON values remembered by name."""

import json
from collections.abc import Iterable
from typing import Any

from companion.store.database import Database
from companion.store.errors import StoreError

_PORTABLE = ("players.", "photos.", "shuffleroulette.")


class Settings:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, key: str, default: Any = None) -> Any:
        text = self._database.value("SELECT value FROM settings WHERE key = ?", key)
        try:
            return default if text is None else json.loads(text)
        except ValueError as error:
            raise StoreError("damaged", self._database.path) from error

    def set(self, key: str, value: object) -> None:
        self._database.run("INSERT OR REPLACE INTO settings VALUES (?, ?)", key, json.dumps(value))

    def portable(self) -> list[tuple[str, str]]:
        """The rows that make sense on another machine. The others hold addresses, codes and passwords."""
        rows = self._database.rows("SELECT key, value FROM settings")
        return [(key, value) for key, value in rows if key.startswith(_PORTABLE)]

    def adopt(self, rows: Iterable[tuple[str, str]]) -> None:
        """Take those of another's `portable` rows that have not been set here."""
        for row in rows:
            self._database.run("INSERT OR IGNORE INTO settings VALUES (?, ?)", *row)
