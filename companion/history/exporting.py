"""Past games as JSON records, and as CSV that Excel opens."""

import csv
import io
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from companion.store import Store
from companion.store.history import PastGame

_PAGE = 200
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n", "−")
_BYTE_ORDER_MARK = "\ufeff"  # without it, Excel reads Japanese as Shift JIS


def all_records(store: Store) -> Iterator[str]:
    """A JSON list with one record a line, oldest first. A damaged game is left out."""
    yield "["
    separator = "\n"
    for record in store.games.records():
        yield separator + record.dumps()
        separator = ",\n"
    yield "\n]\n"


def finished_games(store: Store) -> Iterator[PastGame]:
    """Newest first, a page at a time, so that play goes on during a long export."""
    page = store.history.games(_PAGE)
    while page:
        yield from (game for game in page if game.finished)
        page = store.history.games(_PAGE, before=page[-1].id)


def as_csv(rows: Iterable[Sequence[str | int]]) -> Iterator[str]:
    """Text is quoted and can never be taken for a formula; numbers are left alone."""
    yield _BYTE_ORDER_MARK
    for row in rows:
        line = io.StringIO()
        csv.writer(line, quoting=csv.QUOTE_NONNUMERIC).writerow(map(_inert, row))
        yield line.getvalue()


def _inert(cell: str | int) -> str | int:
    if isinstance(cell, str) and unicodedata.normalize("NFKC", cell).lstrip(" ").startswith(_FORMULA_STARTS):
        return f"'{cell}"
    return cell
