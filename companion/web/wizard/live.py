"""What the pages with a live picture share: they poll for their changing part, and that borrows the camera."""

from collections.abc import Callable

from flask import jsonify, render_template, request
from flask.typing import ResponseReturnValue
from flask_babel import lazy_gettext

from companion.games.ushikoro import USHIKORO
from companion.web.context import services
from companion.web.wizard import wording
from companion.web.wizard.session import blueprint, go, session
from companion.wizard.job import Job
from vision.detections import Image

_ROULETTE = lazy_gettext("The camera rests during Animal Roulette.")
_PAGES = ("start", "teach", "corners", "invite_phone")
_NEW_GAME = lazy_gettext("A game has started, and has the camera now. Reload this page to take it back.")


@blueprint.post("/look/view")
def look_at_view() -> ResponseReturnValue:
    return polled("wizard/view-live.html", borrow_camera())


def polled(template: str, trouble: str, **view: object) -> ResponseReturnValue:
    html = render_template(template, trouble=trouble, **view)
    return jsonify(html=html, state="lost" if trouble else "same", message=trouble)


@blueprint.app_template_global()
def camera_kind() -> str:
    source = services().camera.source
    return source.kind if source else ""


@blueprint.app_template_global()
def game_on_table() -> int:
    game = services().table.snapshot()
    return game.game_id if game else 0


@blueprint.app_template_global()
def roulette_under_way() -> bool:
    game = services().table.snapshot()
    return game is not None and game.game != USHIKORO.name and not game.state.finished


@blueprint.post("/end-roulette")
def end_roulette() -> ResponseReturnValue:
    """Only the game that the page was told of, and not one that has been started since."""
    table = services().table
    game = table.snapshot()
    if game and roulette_under_way() and game.game_id == request.form.get("game", type=int):
        table.close(game.revision)
    page = request.form.get("page", "").removeprefix("wizard.")
    return go(page if page in _PAGES else "start")


def borrow_camera() -> str:
    """Keeps the game from taking teaching cows for a roll, for a little longer. Says why there is no picture."""
    game, camera = services().table.snapshot(), services().camera
    if roulette_under_way():
        return str(_ROULETTE)
    # A page forgotten on the laptop must not keep the camera from the evening's games.
    if game and request.args.get("game", game.game_id, int) != game.game_id:
        return str(_NEW_GAME)
    camera.hold()
    return wording.no_picture(camera.status()) if camera.picture() is None else ""


def keep_looking(see: Callable[[Image], object], first: Callable[[], object] | None = None) -> bool:
    """Has `see` look at each new still picture in the background, after doing `first`. Says if it is at work."""
    current = session()
    with current.lock:
        if (job := current.looking) is not None:
            if not job.is_done():
                return True
            current.looking = None
            job.raise_if_failed()
        at_rest = services().camera.at_rest()
        if first is not None:
            current.looking = Job(lambda _progress: first())
        elif at_rest is not None and current.seen != at_rest[0]:
            current.seen = at_rest[0]
            current.looking = Job(lambda _progress: see(at_rest[1]))
        return current.looking is not None
