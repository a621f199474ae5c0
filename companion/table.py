"""The game being played. Taps and the camera change it through this one door, and each change is stored first."""

import logging
import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from companion.evidence import Evidence
from companion.games.errors import N_, GameError
from companion.games.protocol import Move
from companion.match import Change, Entry, MadeBy, Seat, Snapshot, next_step, opening_step, with_colours
from companion.records import MAX_MOVES, clean_name
from companion.store import Store
from companion.store.errors import StoreError

_log = logging.getLogger(__name__)


class TableError(GameError):
    """The table cannot do that now. The game is unchanged."""


class StaleRevision(TableError):
    """The change was made against a game that has since moved on: a double tap, or a second tablet."""

    def __init__(self) -> None:
        super().__init__("stale_revision", N_("the game has moved on, so that was not entered"))


class Table:
    def __init__(self, store: Store) -> None:
        """Resumes the stored game. If that one game is damaged, the table starts empty and `problem` says why."""
        self._store = store
        self._lock = threading.RLock()
        self._changed = threading.Condition()
        self._listeners: list[Callable[[Snapshot | None], None]] = []
        self.version = 0
        """Grows with every change and every `touch`."""
        self.problem: StoreError | None = None
        game_id, self._revision = store.games.on_table()
        self._snapshot: Snapshot | None = None
        try:
            if game_id is not None and (stored := store.games.load(game_id, with_jpegs=True)):
                self._snapshot = replace(stored, revision=self._revision)
        except StoreError as error:
            self.problem = error

    def snapshot(self) -> Snapshot | None:
        return self._snapshot

    def start(
        self,
        game: str,
        seats: Sequence[Seat],
        first: int = 0,
        options: Mapping[str, object] | None = None,
        setup: Mapping[str, Any] | None = None,
    ) -> Snapshot:
        """Begin a game. The one on the table goes to the history, finished or not."""
        opening = opening_step(game, len(seats), first, options)
        seats = with_colours([replace(seat, name=clean_name(seat.name)) for seat in seats])
        if len({seat.name for seat in seats}) < len(seats):
            raise TableError("same_name", N_("two players have the same name"))
        fresh = Snapshot(0, game, seats, dict(setup or {}), datetime.now(UTC).replace(microsecond=0), opening)
        return self._commit("start", lambda: self._store.games.add(fresh))

    def resume(self, game_id: int) -> Snapshot:
        """Bring a stored game back to the table."""
        with self._lock:
            if self._snapshot and self._snapshot.game_id == game_id:
                return self._snapshot
            stored = self._store.games.load(game_id, with_jpegs=True)
            if stored is None:
                raise TableError("no_such_game", N_("that game is no longer stored"))
            return self._commit("resume", lambda: stored)

    def submit(self, move: Move, revision: int, evidence: Evidence | None = None, by: MadeBy = "tap") -> Snapshot:
        return self.enter(Entry(move, by, evidence), revision)

    def enter(self, entry: Entry, revision: int) -> Snapshot:
        with self._lock:
            now = self._at(revision)
            _check_length(len(now.steps) + 1)
            return self._commit_steps("move", now.extended(entry), [len(now.steps)])

    def rewrite_last(self, move: Move, revision: int, evidence: Evidence | None = None, by: MadeBy = "tap") -> Snapshot:
        """Replace the latest move. Without new evidence, a move of the same type keeps the old one's."""
        with self._lock:
            now = self._at(revision)
            if not now.steps:
                raise TableError("nothing_to_rewrite", N_("there is no move to change yet"))
            old, position = now.last_step, len(now.steps) - 1
            kept = old.evidence if move.get("type") == old.move["type"] else None
            return self._commit_steps("rewrite", now.revised({position: Entry(move, by, evidence or kept)}), [position])

    def revise(self, entries: Mapping[int, Entry], revision: int) -> Snapshot:
        """Replace the moves at these positions, and replay the rest.

        Where only doubts and photos change, the revision stays, so that a tap on its way still counts.
        """
        with self._lock:
            now = self._at(revision)
            after = now.revised(entries)
            return self._commit_steps(None if after.record == now.record else "rewrite", after, entries)

    def rewrite_from(self, keep: int, moves: Sequence[Move], revision: int) -> Snapshot:
        """Replace all but the first `keep` moves at once, or else nothing."""
        with self._lock:
            now = self._at(revision)
            _check_length(keep + len(moves))
            after = replace(now, steps=now.steps[:keep], redo=())
            for move in moves:
                after = replace(after, steps=(*after.steps, next_step(after.state, move)))

            def write() -> Snapshot:
                self._store.games.write_steps(after, keep)
                return after

            return self._commit("rewrite", write)

    def undo(self, revision: int) -> Snapshot:
        with self._lock:
            now = self._at(revision)
            if not now.steps:
                raise TableError("nothing_to_undo", N_("there is nothing to undo"))
            return self._commit_position("undo", replace(now, steps=now.steps[:-1], redo=(now.last_step, *now.redo)))

    def redo(self, revision: int) -> Snapshot:
        with self._lock:
            now = self._at(revision)
            if not now.redo:
                raise TableError("nothing_to_redo", N_("there is nothing to redo"))
            return self._commit_position("redo", replace(now, steps=(*now.steps, now.redo[0]), redo=now.redo[1:]))

    def close(self, revision: int) -> None:
        """Put the game away."""
        with self._lock:
            self._at(revision)
            with self._store.database.transaction():
                self._store_switch(None)
            self._show(None)

    def amend(self, change_history: Callable[[], None]) -> None:
        """Delete games or forget names in the store, then follow suit if that touched the game on the table."""
        with self._lock:
            now, games = self._snapshot, self._store.games
            before = now and games.seats(now.game_id)
            with self._store.database.transaction():
                change_history()
                if now is None or games.seats(now.game_id) == before:
                    return
                after = games.load(now.game_id, with_jpegs=True)
                games.put_on_table(after.game_id if after else None, self._revision + 1)
            self._show(after and replace(after, revision=self._revision + 1))

    def listen(self, listener: Callable[[Snapshot | None], None]) -> Callable[[], None]:
        """Call `listener` after each change to the game, in order and with the table locked. Returns its remover."""
        self._listeners.append(listener)
        return lambda: self._listeners.remove(listener)

    def touch(self) -> None:
        """Wake whoever waits for a change: something that pages show is different."""
        with self._changed:
            self.version += 1
            self._changed.notify_all()

    def wait_for_change(self, version: int | None, timeout: float) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: self.version != version, timeout)

    def _at(self, revision: int) -> Snapshot:
        if self._snapshot is None:
            raise TableError("no_game", N_("no game is being played"))
        if revision != self._revision:
            raise StaleRevision
        return self._snapshot

    def _commit_steps(self, change: Change | None, after: Snapshot, positions: Collection[int]) -> Snapshot:
        def commit(keep_photo: bool) -> Snapshot:
            def write() -> Snapshot:
                stored = replace(after, redo=()) if change else after
                if change:
                    self._store.games.drop_undone(stored)
                for position in positions:
                    stored = self._store.games.write_step(stored, position, keep_photo=keep_photo)
                self._store.games.update(stored)
                return stored

            return self._commit(change, write) if change else self._annotate(write)

        try:
            return commit(keep_photo=True)
        except StoreError as error:
            if error.code != "disk_full" or not any(after.steps[position].evidence for position in positions):
                raise
            return commit(keep_photo=False)  # the move matters more than its photo

    def _annotate(self, write: Callable[[], Snapshot]) -> Snapshot:
        with self._store.database.transaction():
            snapshot = write()
        self._tell(snapshot)
        return snapshot

    def _commit_position(self, change: Change, after: Snapshot) -> Snapshot:
        def write() -> Snapshot:
            self._store.games.update(after)
            return after

        return self._commit(change, write)

    def _commit(self, change: Change, write: Callable[[], Snapshot]) -> Snapshot:
        with self._lock:
            before = self._snapshot.state if self._snapshot and change not in ("start", "resume") else None
            with self._store.database.transaction():
                snapshot = replace(write(), revision=self._revision + 1, change=change, before=before)
                self._store_switch(snapshot.game_id)
            self._show(snapshot)
            return snapshot

    def _store_switch(self, game_id: int | None) -> None:
        if self._snapshot and self._snapshot.game_id != game_id:
            self._store.games.put_away(self._snapshot.game_id)
        self._store.games.put_on_table(game_id, self._revision + 1)

    def _show(self, snapshot: Snapshot | None) -> None:
        self._revision += 1
        self._tell(snapshot)

    def _tell(self, snapshot: Snapshot | None) -> None:
        self._snapshot = snapshot
        for listener in self._listeners.copy():
            try:
                listener(snapshot)
            except Exception:
                _log.exception("A listener failed; the move is kept")
        self.touch()


def _check_length(moves: int) -> None:
    if moves > MAX_MOVES:
        raise TableError("too_many_moves", N_("a game holds at most %(most)s moves"), most=MAX_MOVES)
