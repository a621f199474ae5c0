"""The first step: choosing a camera, or none."""

from flask import Response, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from companion.services import SOURCE_SETTING
from companion.web import access
from companion.web.context import services
from companion.web.wizard.session import blueprint, go, returns_to, session
from vision import sources
from vision.images import encode_jpeg, shrink

_THUMBNAIL_PX = 480


@blueprint.get("/")
def start() -> ResponseReturnValue:
    if not access.may_manage():
        return render_template("wizard/not-allowed.html")
    in_use = services().camera.source
    others = [camera for camera in sources.list_cameras() if in_use is None or camera.spec != in_use.spec]
    return render_template("wizard/camera.html", in_use=in_use, cameras=others, profile=services().profiles.active)


@blueprint.get("/thumbnail.jpg")
@access.host_only
def thumbnail() -> ResponseReturnValue:
    """Of a listed camera only, so that this address cannot be used to fetch from the network."""
    listed = {camera.spec: camera for camera in sources.list_cameras()}
    camera = listed.get(request.args.get("camera", "")) or abort(404)
    image = sources.thumbnail(camera)
    if image is None:
        return Response(status=204)
    return Response(encode_jpeg(shrink(image, _THUMBNAIL_PX)), mimetype="image/jpeg")


@blueprint.post("/camera")
@access.host_only
@returns_to("start")
def choose_camera() -> ResponseReturnValue:
    switch_to(sources.parse_browser_source(request.form.get("source", "")))
    return go("aim")


@blueprint.post("/no-camera")
@access.host_only
@returns_to("start")
def no_camera() -> ResponseReturnValue:
    switch_to(None)
    services().camera.release()
    return redirect(url_for("play.home"), 303)


@blueprint.post("/leave")
def leave() -> ResponseReturnValue:
    """Gives the camera back to the game at once, rather than when its pause runs out."""
    services().camera.release()
    return redirect(url_for("play.board" if services().table.snapshot() else "play.home"), 303)


def switch_to(source: sources.Source | None) -> None:
    camera = services().camera
    spec = source.spec if source else "none"
    services().store.settings.set(SOURCE_SETTING, spec)
    if spec != (camera.source.spec if camera.source else "none"):
        camera.set_source(source)
        session().start_afresh()
