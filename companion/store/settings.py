"""Small JSON values remembered by name."""

import json
from typing import Any

from companion.store.database import Database
from companion.store.errors import StoreError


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
