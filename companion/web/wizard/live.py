"""What the pages with a live picture share: they poll for their changing part, and that borrows the camera."""

from collections.abc import Callable

from flask import jsonify, render_template, request
from flask.typing import ResponseReturnValue
from flask_babel import lazy_gettext

from companion.games.ushikoro import USHIKORO
from companion.web.context import services
from companion.web.wizard import wording
from companion.web.wizard.session import blueprint, session
from companion.wizard.job import Job
from vision.detections import Image

_ROULETTE = lazy_gettext(
    "The camera is off during Animal Roulette, so that it cannot give away a card. Finish that game first."
)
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


def borrow_camera() -> str:
    """Keeps the game from taking teaching cows for a roll, for a little longer. Says why there is no picture."""
    game, camera = services().table.snapshot(), services().camera
    if game and game.game != USHIKORO.name and not game.state.finished:
        return str(_ROULETTE)
    # A page forgotten on the laptop must not keep the camera from the evening's games.
    if game and request.args.get("game", game.game_id, int) != game.game_id:
        return str(_NEW_GAME)
    camera.hold()
    return wording.no_picture(camera.status()) if camera.picture() is None else ""


def keep_looking(subject: str, see: Callable[[Image], object], first: Callable[[], object] | None = None) -> bool:
    """Has `see` look at each new steady picture in the background, after doing `first`. Says if it is at work."""
    current = session()
    with current.lock:
        if (job := current.looking) is not None:
            if not job.is_done():
                return True
            current.looking = None
            job.raise_if_failed()
        steady = services().camera.steady()
        if first is not None:
            current.looking = Job(lambda _progress: first())
        elif steady is not None and current.seen.get(subject) != steady[0]:
            current.seen[subject] = steady[0]
            current.looking = Job(lambda _progress: see(steady[1]))
        return current.looking is not None
