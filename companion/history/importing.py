"""Files into the history, in one transaction. An import only adds: it changes no setting and removes nothing."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from typing import IO, Literal, TypeAlias

from companion.history.identity import Catalogue, GameOutline
from companion.history.merging import Copy, merged, whole_log, with_log
from companion.history.regulars import Roster
from companion.history.restoring import StoredSettings
from companion.history.sources import ImportFile, Incoming, open_source
from companion.match import Snapshot, Step
from companion.store import Store
from companion.store.database import timestamp
from companion.store.errors import StoreError
from companion.store.games import GameLabel
from companion.table.door import Table

Outcome: TypeAlias = Literal["added", "updated", "already_stored"]


@dataclass
class ImportReport:
    """`settings` are the last backup's, which only a separate act restores."""

    games: Counter[Outcome] = field(default_factory=Counter)
    damaged: list[GameLabel] = field(default_factory=list)
    photos_left_out: int = 0
    settings: StoredSettings | None = None


def import_files(table: Table, store: Store, files: Sequence[tuple[str, IO[bytes]]]) -> ImportReport:
    """`files` are names and contents. Raises RecordError or StoreError, and then nothing has changed."""
    with ExitStack() as opened:
        sources = [open_source(name, file, store, opened) for name, file in files]
        return table.take_in(lambda: _Import(store).run(sources))


class _Import:
    def __init__(self, store: Store) -> None:
        self._games, self._photos = store.games, store.photos
        self._catalogue, self._roster = Catalogue(store.games), Roster(store.players)
        self._last_photo_here = store.photos.latest_id
        self._report = ImportReport()

    def run(self, sources: Sequence[ImportFile]) -> ImportReport:
        for source in sources:
            # Two alike in one file are two games; in two files they are one.
            taken: set[int] = set()
            for game in source.games():
                if isinstance(game, GameLabel):
                    self._report.damaged.append(game)
                else:
                    taken.add(self._take(game, taken))
            self._report.settings = source.settings or self._report.settings
        self._roster.finish(sources)
        return self._report

    def _take(self, incoming: Incoming, taken: set[int]) -> int:
        game_id = self._catalogue.find(_outline(incoming.copy.game), taken, exact_start=incoming.exact_start)
        stored = self._opened(game_id, incoming.copy.game) if game_id else None
        game = self._merge(stored, incoming.copy) if stored else self._add(incoming.copy)
        self._catalogue.note(game.game_id, _outline(game))
        return game.game_id

    def _add(self, copy: Copy) -> Snapshot:
        game = self._games.add(_with_photo_ids(copy.game, ()))
        self._games.set_identity(game, copy.stamps)
        self._roster.note_seats(game.seats)
        self._fit_photos()
        self._report.games["added"] += 1
        return game

    def _merge(self, stored: Copy, incoming: Copy) -> Snapshot:
        game_id = stored.game.game_id
        result = merged(stored, self._without_erased(incoming, stored), on_table=game_id == self._games.on_table()[0])
        self._roster.note_merge(stored, incoming, result)
        self._games.set_identity(result.game, result.stamps)
        game = _with_photo_ids(result.game, whole_log(stored.game))
        if game != stored.game:
            game = self._games.save(game, stored.game)
            self._roster.note_seats((*stored.game.seats, *game.seats))
            self._fit_photos()
            game = self._games.load(game_id) or game
        is_same = _content(game) == _content(stored.game)
        self._report.games["already_stored" if is_same else "updated"] += 1
        return game

    def _opened(self, game_id: int, spare: Snapshot) -> Copy | None:
        """A damaged game is given the moves of its copy. If it still does not open, the copy takes its place."""
        if copy := self._load(game_id):
            return copy
        self._games.mend(game_id, spare.moves)
        if copy := self._load(game_id):
            return copy
        self._games.delete(game_id)
        self._catalogue.drop(game_id)
        return None

    def _load(self, game_id: int) -> Copy | None:
        try:
            game = self._games.load(game_id, with_jpegs=True)
        except StoreError as error:
            if error.code != "damaged_game":
                raise
            return None
        return Copy(game, self._games.stamps(game_id)) if game else None

    def _without_erased(self, incoming: Copy, stored: Copy) -> Copy:
        """What was forgotten here on purpose stays forgotten."""
        game, (names, photos) = incoming.game, self._games.erased(stored.game.game_id)
        if names:
            pairs = zip(stored.game.seats, game.seats, strict=True)
            game = replace(game, seats=tuple(here if here.forgotten else there for here, there in pairs))
        if photos:
            game = with_log(game, list(map(_without_jpeg, whole_log(game))))
        return replace(incoming, game=game)

    def _fit_photos(self) -> None:
        """Imported photos get the room that is free, and push out none that were here."""
        self._report.photos_left_out += self._photos.trim(sparing_up_to=self._last_photo_here)


def _outline(game: Snapshot) -> GameOutline:
    return GameOutline.of(game.record, game.uid, timestamp(game.started))


def _with_photo_ids(game: Snapshot, stored: Sequence[Step]) -> Snapshot:
    """A photo that is already stored with its move keeps its id. Any other has none, and so is written."""
    ids = {(position, step.evidence.jpeg): step.photo for position, step in enumerate(stored) if step.evidence}
    log = [
        replace(step, photo=ids.get((position, step.evidence.jpeg)) if step.evidence else None)
        for position, step in enumerate(whole_log(game))
    ]
    return with_log(game, log)


def _without_jpeg(step: Step) -> Step:
    return replace(step, evidence=step.evidence and replace(step.evidence, jpeg=b""))


def _content(game: Snapshot) -> object:
    return game.seats, len(game.steps), [(_without_jpeg(step).entry, step.photo) for step in whole_log(game)]
