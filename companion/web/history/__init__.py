"""Past games, players and records."""

from flask import Blueprint, Response, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext

from companion.games.registry import GAMES
from companion.games.ushikoro import USHIKORO
from companion.history import figures
from companion.history.story import story
from companion.match import Snapshot
from companion.store.errors import StoreError
from companion.store.history import GameTotals
from companion.web import settings
from companion.web.boards import screens_for
from companion.web.context import services
from companion.web.history import chart, files, insights, players, wording
from companion.web.history.keepsake import keepsake
from companion.web.seats import as_shown
from companion.web.timeline import render_timeline
from companion.web.wizard.session import session as wizard_session

__all__: list[str] = []

blueprint = Blueprint("history", __name__, url_prefix="/history")
blueprint.register_blueprint(files.blueprint)
blueprint.register_blueprint(players.blueprint)
blueprint.register_blueprint(insights.blueprint)
blueprint.add_app_template_global(keepsake)
blueprint.add_app_template_global(story, "story_of")
blueprint.add_app_template_global(wording.title, "game_title")
blueprint.add_app_template_global(wording.when)

_GAMES_A_PAGE = 15
_RANKED_A_PAGE = 30


@blueprint.get("/")
def index() -> str:
    history = services().store.history
    before = wording.count_in(request.args.get("before"))
    games = history.games(_GAMES_A_PAGE + 1, before)
    summaries = [
        {
            "totals": totals,
            "leaders": history.leaders(name, _RANKED_A_PAGE + 1),
            "best_score": history.best(name, "score"),
            "best_roll": history.best(name, "best_roll"),
        }
        for name, totals in history.totals().items()
        if name in GAMES and not before
    ]
    return render_template(
        "history/index.html",
        summaries=summaries,
        games=games[:_GAMES_A_PAGE],
        older=games[_GAMES_A_PAGE - 1].id if len(games) > _GAMES_A_PAGE else None,
        paging=bool(before),
        page_size=_RANKED_A_PAGE,
        backup_settings=settings.offered(),
    )


@blueprint.get("/ranking/<game>")
def ranking(game: str) -> str:
    start = wording.count_in(request.args.get("from"))
    leaders = services().store.history.leaders(game, _RANKED_A_PAGE + 1, start) if game in GAMES else abort(404)
    return render_template("history/ranking.html", game=game, leaders=leaders, start=start, page_size=_RANKED_A_PAGE)


@blueprint.get("/games/<id:game_id>")
def game(game_id: int) -> ResponseReturnValue:
    try:
        snapshot = as_shown(services().store.games.load(game_id) or abort(404))
    except StoreError as error:
        if error.code != "damaged_game":
            raise
        return render_template("history/damaged.html", game_id=game_id), 503
    scores = figures.scores_by_turn(snapshot)
    cows = _all_rolls(snapshot)
    luck = figures.luck(snapshot, cows.stood / cows.rolled) if cows.rolled else []
    return render_template(
        "history/game.html",
        snapshot=snapshot,
        on_table=game_id == services().store.games.on_table()[0],
        outcome=_outcome(snapshot),
        timeline=render_timeline(snapshot, in_history=True) if snapshot.game == USHIKORO.name else "",
        scores=scores,
        awarded=figures.ends_with_awards(snapshot),
        chart=chart.lay_out(scores),
        cows=cows,
        luck=luck,
        luckiest=figures.luckiest(luck),
    )


@blueprint.get("/photos/<id:photo_id>.jpg")
def photo(photo_id: int) -> Response:
    jpeg = _photo_on_table(photo_id) or services().store.photos.get(photo_id) or abort(404)
    return Response(jpeg, mimetype="image/jpeg")


@blueprint.post("/games/<id:game_id>/resume")
def resume(game_id: int) -> ResponseReturnValue:
    services().table.resume(game_id)
    return redirect(url_for("play.board"), 303)


@blueprint.post("/games/<id:game_id>/delete")
def delete(game_id: int) -> ResponseReturnValue:
    services().recorder.delete_clip_of(services().store.games.uid(game_id))
    services().table.amend(lambda: services().store.games.delete(game_id))
    flash(gettext("The game was deleted."))
    return redirect(url_for(".index"), 303)


@blueprint.post("/delete")
def delete_all() -> ResponseReturnValue:
    services().recorder.delete_all()
    services().table.amend(services().store.games.delete_all)
    services().learner.forget_draft()
    wizard_session().teacher.start_afresh()
    flash(gettext("Every game, photo and name was deleted."))
    return redirect(url_for(".index"), 303)


def _outcome(snapshot: Snapshot) -> str:
    screens, state = screens_for(snapshot.game), snapshot.state
    if screens.outcome_view is None or not state.finished:
        return ""
    shared = {"state": state, "seats": snapshot.seats, "screens": screens}
    return render_template(f"{snapshot.game}/outcome.html", **shared, **screens.outcome_view(snapshot))


def _photo_on_table(photo_id: int) -> bytes | None:
    """In a café, the winner's screen has a game's photos for a little longer than the disk does."""
    snapshot = services().table.snapshot()
    steps = snapshot.steps if snapshot else ()
    return next((step.evidence.jpeg for step in steps if step.photo == photo_id and step.evidence), None)


def _all_rolls(snapshot: Snapshot) -> GameTotals:
    """Over every finished game of this kind, and this one."""
    totals = services().store.history.totals().get(snapshot.game, GameTotals(snapshot.game, 0, 0, 0))
    if snapshot.state.finished:
        return totals
    rolled, stood = sum(roll.cows for roll in snapshot.rolls), sum(roll.standing for roll in snapshot.rolls)
    return GameTotals(snapshot.game, totals.plays + 1, totals.rolled + rolled, totals.stood + stood)
