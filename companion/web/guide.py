"""The rules page of each game."""

from flask import Blueprint, abort, render_template

from companion.games.registry import GAMES
from companion.web.boards import screens_for
from companion.web.context import services

__all__: list[str] = []

blueprint = Blueprint("guide", __name__)


@blueprint.get("/rules/<game>")
def rules(game: str) -> str:
    if game not in GAMES:
        abort(404)
    snapshot = services().table.snapshot()
    in_force = snapshot.state.setup.options if snapshot and snapshot.game == game else None
    screens = screens_for(game)
    return render_template(
        f"{game}/rules.html", game=GAMES[game], screens=screens, in_force=in_force, **screens.rules_view()
    )
