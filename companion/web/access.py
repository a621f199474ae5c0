"""Who may do what: the host machine and paired devices see and play; some of them also manage."""

import hmac
import re
import time
import unicodedata
from urllib.parse import urlencode

from flask import Blueprint, Flask, abort, current_app, make_response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext

from companion.host import network
from companion.store.devices import Device
from companion.web.attempts import Attempts, TooManyAttempts
from companion.web.context import services
from companion.web.errors import wants_page

COOKIE = "makiba_device"
_COOKIE_SECONDS = 400 * 24 * 3600  # the longest that browsers keep one
_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Real-IP")
_PLATFORMS = ("iPad", "iPhone", "Android", "CrOS", "Windows", "Macintosh", "Linux")
_LAST_SEEN = f"{__name__}.last_seen"
_OPEN_ENDPOINTS = {"static", "access.pair"}
# Every other route needs the managing right, so a new one is closed to guests until it is listed here.
_PLAY = {
    "api": ("game", "start", "move", "rewrite", "undo", "redo", "close"),
    "play": ("home", "new_game", "board", "events", "rematch", "voice", "erasures"),
    "guide": ("rules",),
    "counts": ("propose", "correct"),
    "timeline": ("turns", "editor", "mend", "undo"),
    "live_view": ("labels", "counts"),
    "roulette": ("scene", "timer", "fix"),
    "camera": (
        "preview",
        "question_photo",
        "notice_photo",
        "flip",
        "answer",
        "name_picture",
        "again",
        "settle",
        "notice",
    ),
    # A phone's two routes check a key of their own.
    "wizard": ("start", "profiles", "phone_camera", "phone_frame"),
    "history": ("index", "ranking", "game", "photo", "resume"),
    "history.insights": ("page", "turns_csv"),
    "history.files": ("all_json", "all_csv", "one_json"),
    "history.players": ("index", "one"),
    "footage": ("index", "stop"),
    "settings": ("index",),
    "tonight": ("under_way",),
}
PLAY_ENDPOINTS = {f"{area}.{view}" for area, views in _PLAY.items() for view in views} | _OPEN_ENDPOINTS

blueprint = Blueprint("access", __name__)


def init_app(app: Flask) -> None:
    app.extensions[__name__] = Attempts()
    app.extensions[_LAST_SEEN] = {}
    app.before_request(_require_pairing)
    app.before_request(_require_managing)
    app.jinja_env.globals.update(paired=paired, may_manage=may_manage)
    app.register_blueprint(blueprint)


def on_host_machine() -> bool:
    """A proxy on this machine connects from it too, but speaks for someone else."""
    proxied = any(header in request.headers for header in _PROXY_HEADERS)
    return not proxied and network.is_this_machine(request.remote_addr or "")


def device() -> Device | None:
    token = request.cookies.get(COOKIE)
    found = services().store.devices.find(token) if token else None
    if found:
        current_app.extensions[_LAST_SEEN][found.id] = time.monotonic()
    return found


def seconds_since_seen() -> dict[int, float]:
    """By device id, for those that have asked for anything, or held a stream open, since Makiba started."""
    return {number: time.monotonic() - then for number, then in current_app.extensions[_LAST_SEEN].copy().items()}


def paired() -> bool:
    return on_host_machine() or device() is not None


def may_manage() -> bool:
    return on_host_machine() or ((found := device()) is not None and found.manages)


def with_code(url: str) -> str:
    """`url`, made to pair whichever device opens it."""
    return f"{url}{'&' if '?' in url else '?'}code={services().store.devices.code()}"


@blueprint.route("/pair", methods=["GET", "POST"])
def pair() -> ResponseReturnValue:
    if paired():
        return redirect("/", 303)
    if request.method == "POST":
        return _try_code(request.form.get("code", ""), then="/")
    return render_template("system/pair.html")


def _require_pairing() -> ResponseReturnValue | None:
    if request.method == "GET" and "code" in request.args:
        # Leave the code out of the address bar, bookmarks and history.
        rest = urlencode([(key, value) for key, value in request.args.items(multi=True) if key != "code"])
        then = (request.path if request.url_rule else "/") + (f"?{rest}" if rest else "")
        return redirect(then, 303) if paired() else _try_code(request.args["code"], then)
    if request.endpoint in _OPEN_ENDPOINTS or paired():
        return None
    if request.method != "GET" or not wants_page():
        abort(401, gettext("This device is not paired. Scan the QR code again."))
    return redirect(url_for("access.pair"), 303)


def _require_managing() -> None:
    if request.endpoint and request.endpoint not in PLAY_ENDPOINTS and not may_manage():
        abort(403, gettext("This device may not change that. The host can allow it under Settings."))


def _try_code(typed: str, then: str) -> ResponseReturnValue:
    devices = services().store.devices
    digits = re.sub(r"[^0-9]", "", unicodedata.normalize("NFKC", typed))
    attempts: Attempts = current_app.extensions[__name__]
    try:
        right = attempts.judge(request.remote_addr or "", hmac.compare_digest(digits, devices.code()))
    except TooManyAttempts:
        problem = gettext("Too many wrong codes. Wait a minute, then try again.")
        return render_template("system/pair.html", problem=problem), 429
    if not right:
        problem = gettext("That is not the code. It may have been renewed.")
        return render_template("system/pair.html", problem=problem), 403
    label = next((platform for platform in _PLATFORMS if platform in request.user_agent.string), "")
    response = make_response(redirect(then, 303))
    response.set_cookie(COOKIE, devices.add(label), max_age=_COOKIE_SECONDS, httponly=True, samesite="Lax")
    return response
