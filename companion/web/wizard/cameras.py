"""The first step: choosing a camera, or none."""

from flask import Response, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext

from companion.games.ushikoro import USHIKORO
from companion.services import SOURCE_SETTING
from companion.web import access
from companion.web.context import services
from companion.web.wizard.session import blueprint, go, returns_to, session
from vision import sources
from vision.images import encode_jpeg, shrink

_THUMBNAIL_PX = 480
_STREAMS_SETTING = "camera.recent_streams"
_KEPT_STREAMS = 3


@blueprint.get("/")
def start() -> ResponseReturnValue:
    if not access.may_manage():
        return render_template("wizard/not-allowed.html")
    in_use = services().camera.source
    others = [camera for camera in sources.list_cameras() if in_use is None or camera.spec != in_use.spec]
    return render_template(
        "wizard/camera.html",
        in_use=in_use,
        cameras=others,
        streams={
            key: stream for key, stream in _recent_streams().items() if in_use is None or stream.spec != in_use.spec
        },
        draft=session().teacher.draft,
    )


@blueprint.get("/thumbnail.jpg")
def thumbnail() -> ResponseReturnValue:
    """Of a listed camera only, so that this address cannot be used to fetch from the network."""
    listed = {camera.spec: camera for camera in sources.list_cameras()}
    camera = listed.get(request.args.get("camera", "")) or abort(404)
    image = sources.thumbnail(camera)
    if image is None:
        return Response(status=204)
    return Response(encode_jpeg(shrink(image, _THUMBNAIL_PX)), mimetype="image/jpeg")


@blueprint.post("/camera")
@returns_to("start")
def choose_camera() -> ResponseReturnValue:
    remembered = _recent_streams().get(request.form.get("recent", ""))
    switch_to(remembered or sources.parse_browser_source(request.form.get("source", "")))
    return go("teach")


@blueprint.post("/no-camera")
@returns_to("start")
def no_camera() -> ResponseReturnValue:
    switch_to(None)
    services().camera.release()
    if session().teacher.draft.pictures:
        flash(gettext("What you have taught so far is kept, for when you come back to the set-up."))
    return redirect(url_for("play.home"), 303)


@blueprint.post("/skip")
def on_to_the_game() -> ResponseReturnValue:
    services().camera.release()
    game = services().table.snapshot()
    is_under_way = game is not None and not game.state.finished
    return redirect(url_for("play.board") if is_under_way else url_for("play.new_game", game=USHIKORO.name), 303)


@blueprint.post("/leave")
def leave() -> ResponseReturnValue:
    """Gives the camera back to the game at once, rather than when its pause runs out."""
    services().camera.release()
    return redirect(url_for("play.board" if services().table.snapshot() else "play.home"), 303)


def switch_to(source: sources.Source | None) -> None:
    """What has been taught stays, and so do the addresses of the latest network cameras."""
    camera, settings = services().camera, services().store.settings
    spec = source.spec if source else "none"
    streams = [one.spec for one in (source, camera.source, *_recent_streams().values()) if one and one.kind == "stream"]
    settings.set(_STREAMS_SETTING, list(dict.fromkeys(streams))[:_KEPT_STREAMS])
    settings.set(SOURCE_SETTING, spec)
    if spec != (camera.source.spec if camera.source else "none"):
        camera.set_source(source)
        session().seen = None


def _recent_streams() -> dict[str, sources.Source]:
    """By a key that a page may hold, as it may not hold a password."""
    specs = services().store.settings.get(_STREAMS_SETTING) or []
    return {str(place): sources.parse_browser_source(spec) for place, spec in enumerate(specs)}
