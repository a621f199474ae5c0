"""Roll photos, kept under a cap on their total size; the oldest go first."""

from companion.store.database import Database
from companion.store.settings import Settings

DEFAULT_CAP_MB = 200
_CAP = "photos.cap_mb"
_MB = 1_000_000


class Photos:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._settings = settings

    @property
    def cap_mb(self) -> float:
        return float(self._settings.get(_CAP, DEFAULT_CAP_MB))

    @property
    def used_mb(self) -> float:
        return float(self._database.value("SELECT total(size) FROM photos")) / _MB

    def set_cap(self, megabytes: float) -> None:
        with self._database.transaction():
            self._settings.set(_CAP, megabytes)
            self._trim()

    def get(self, photo_id: int) -> bytes | None:
        jpeg: bytes | None = self._database.value("SELECT jpeg FROM photos WHERE id = ?", photo_id)
        return jpeg

    def add(self, game_id: int, number: int, jpeg: bytes) -> int:
        with self._database.transaction():
            photo_id = self._database.run(
                "INSERT INTO photos (game_id, number, size, jpeg) VALUES (?, ?, ?, ?)", game_id, number, len(jpeg), jpeg
            )
            self._trim()
        return photo_id

    def _trim(self) -> None:
        self._database.run(
            "DELETE FROM photos WHERE id IN "
            "(SELECT id FROM (SELECT id, sum(size) OVER (ORDER BY id DESC) AS newer FROM photos) WHERE newer > ?)",
            self.cap_mb * _MB,
        )
