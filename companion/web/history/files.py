"""Export and import."""

from collections.abc import Iterable, Iterator
from datetime import date

from flask import Blueprint, Response, abort, flash, redirect, request, stream_with_context, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext, ngettext

from companion.history import exporting
from companion.history.importing import import_records
from companion.records import MAX_FILE_BYTES, RecordError
from companion.web import refusals
from companion.web.access import host_only
from companion.web.context import services
from companion.web.history.wording import shown_name, title

blueprint = Blueprint("files", __name__)

_FORM_OVERHEAD_BYTES = 1_000_000


@blueprint.get("/games.json")
def all_json() -> Response:
    return _download(exporting.all_records(services().store), f"makiba-{date.today()}.json", "application/json")


@blueprint.get("/games.csv")
def all_csv() -> Response:
    return _download(stream_with_context(exporting.as_csv(_rows())), f"makiba-{date.today()}.csv", "text/csv")


@blueprint.get("/games/<id:game_id>.json")
def one_json(game_id: int) -> Response:
    record = services().store.games.record(game_id) or abort(404)
    return _download([record.dumps(), "\n"], f"makiba-game-{game_id}.json", "application/json")


@blueprint.post("/import")
@host_only
def upload() -> ResponseReturnValue:
    request.max_content_length = MAX_FILE_BYTES + _FORM_OVERHEAD_BYTES
    chosen = [(file.filename[:80], file.read()) for file in request.files.getlist("records") if file.filename]
    if not chosen:
        flash(gettext("Choose a file of records first."), "error")
    else:
        _import(chosen)
    return redirect(url_for("history.index"), 303)


def _import(chosen: list[tuple[str, bytes]]) -> None:
    try:
        result = import_records(services().store, chosen)
    except RecordError as error:
        flash(gettext("Nothing was imported. %(reason)s", reason=refusals.explain(error)), "error")
        return
    flash(ngettext("%(num)s game was imported.", "%(num)s games were imported.", result.added))
    if result.already_stored:
        flash(ngettext("%(num)s game was already here.", "%(num)s games were already here.", result.already_stored))


def _rows() -> Iterator[tuple[str | int, ...]]:
    yield (
        *(gettext("Game number"), gettext("Date"), gettext("Game"), gettext("Seat")),
        *(gettext("Player"), gettext("Score"), gettext("Won")),
    )
    for game in exporting.finished_games(services().store):
        started = f"{game.started.astimezone():%Y-%m-%d %H:%M}"
        for result in game.results:
            name = shown_name(result.name, result.forgotten, result.seat)
            yield game.id, started, title(game.game), result.seat + 1, name, result.score or 0, int(result.won)


def _download(text: Iterable[str], filename: str, mimetype: str) -> Response:
    return Response(text, mimetype=mimetype, headers={"Content-Disposition": f'attachment; filename="{filename}"'})
