"""The pairing code, and the devices it has let in."""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import datetime

from companion.store.database import Database, timestamp
from companion.store.settings import Settings

CODE_DIGITS = 8
MAX_DEVICES = 200
_CODE = "pairing.code"
_FIRST_TAKEN = "pairing.first_taken"
_SELECT = "SELECT id, label, paired, manages FROM devices"


@dataclass(frozen=True)
class Device:
    id: int
    label: str
    paired: datetime
    manages: bool
    """Whether it may choose the camera, delete things and let other devices do so."""


def spaced(code: str) -> str:
    """The code as people read it out."""
    half = CODE_DIGITS // 2
    return f"{code[:half]} {code[half:]}"


class Devices:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._settings = settings

    def code(self) -> str:
        if self._settings.get(_CODE) is None:
            with self._database.transaction():
                self._settings.set(_CODE, self._settings.get(_CODE) or _new_code())
        return str(self._settings.get(_CODE))

    def renew(self, *, keep_managers: bool) -> None:
        """Change the code and sign devices out. With nobody kept, the next to pair counts as the first."""
        with self._database.transaction():
            self._settings.set(_CODE, _new_code())
            self._database.run("DELETE FROM devices WHERE NOT (manages AND ?)", keep_managers)
            if not keep_managers:
                self._settings.set(_FIRST_TAKEN, False)

    def add(self, label: str) -> str:
        """Pair a device, and return the token that it must show from now on."""
        token = secrets.token_urlsafe(32)
        with self._database.transaction():
            self._database.run(
                "INSERT INTO devices (token_hash, label, paired, manages) VALUES (?, ?, ?, ?)",
                *(_hash(token), label, timestamp(), not self._settings.get(_FIRST_TAKEN)),
            )
            self._settings.set(_FIRST_TAKEN, True)
            self._database.run(
                "DELETE FROM devices WHERE id NOT IN (SELECT id FROM devices ORDER BY manages DESC, id DESC LIMIT ?)",
                MAX_DEVICES,
            )
        return token

    def find(self, token: str) -> Device | None:
        return next(iter(self._select("WHERE token_hash = ?", _hash(token))), None)

    def all(self) -> list[Device]:
        return self._select("ORDER BY id")

    def allow(self, device_id: int, *, manages: bool) -> None:
        self._database.run("UPDATE devices SET manages = ? WHERE id = ?", manages, device_id)

    def remove(self, device_id: int) -> None:
        self._database.run("DELETE FROM devices WHERE id = ?", device_id)

    def _select(self, clause: str, *values: object) -> list[Device]:
        return [
            Device(number, label, datetime.fromisoformat(paired), bool(manages))
            for number, label, paired, manages in self._database.rows(f"{_SELECT} {clause}", *values)
        ]


def _new_code() -> str:
    return f"{secrets.randbelow(10**CODE_DIGITS):0{CODE_DIGITS}d}"


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
