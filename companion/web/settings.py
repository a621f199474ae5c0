"""Settings: letting devices in, and what is kept."""

from importlib.metadata import version

from flask import Blueprint, abort, flash, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from flask_babel import gettext

from companion.history.restoring import StoredSettings
from companion.store.photos import CAPS_MB
from companion.web import access, joining
from companion.web.context import services

blueprint = Blueprint("settings", __name__, url_prefix="/settings")

_OFFERED = "backup_settings"


@blueprint.get("/")
def index() -> str:
    running = services()
    return render_template(
        "system/settings.html",
        joining=joining.invitation(),
        devices=running.store.devices.all(),
        this_device=access.device(),
        cafe=running.store.players.cafe,
        photos=running.store.photos,
        photo_caps=CAPS_MB,
        data_dir=running.data_dir.resolve(),
        version=version("makiba"),
    )


@blueprint.post("/code")
def renew() -> ResponseReturnValue:
    services().store.devices.renew(keep_managers=True)
    return _saved(gettext("The code is new. Devices that do not manage Makiba must scan it again."))


@blueprint.post("/devices/<id:device_id>")
def change_device(device_id: int) -> ResponseReturnValue:
    devices = services().store.devices
    match request.form["action"]:
        case "allow" | "restrict" as action:
            devices.allow(device_id, manages=action == "allow")
        case "remove":
            devices.remove(device_id)
        case _:
            abort(400)
    return _saved(gettext("Saved."))


@blueprint.post("/keeping")
def keeping() -> ResponseReturnValue:
    cap = request.form.get("photo_cap", type=int)
    if cap is None or cap not in CAPS_MB:
        abort(400)
    _apply(StoredSettings(cafe="cafe" in request.form, photo_cap=cap, card_counts={}))
    return _saved(gettext("Saved."))


@blueprint.get("/restore")
def review() -> ResponseReturnValue:
    store = services().store
    if (backup := offered()) is None:
        return redirect(url_for(".index"), 303)
    return render_template(
        "system/restore.html",
        backup=backup,
        photos=store.photos,
        photos_lost=store.photos.count_past(backup.photo_cap),
        new_card_counts=backup.new_card_counts(store),
    )


@blueprint.post("/restore")
def restore() -> ResponseReturnValue:
    """The form repeats what its page said would be erased, and is shown again if that has changed since."""
    if request.form["action"] == "keep":
        session.pop(_OFFERED, None)
        return redirect(url_for("history.index"), 303)
    if backup := offered():
        terms = backup.cafe, backup.photo_cap, services().store.photos.count_past(backup.photo_cap)
        if request.form["terms"] != "{} {} {}".format(*terms):
            return redirect(url_for(".review"), 303)
        _apply(backup)
        flash(gettext("The backup’s settings are restored."))
    session.pop(_OFFERED, None)
    return redirect(url_for(".index"), 303)


def offer(backup: StoredSettings | None) -> None:
    """To this device alone, until it chooses or imports again."""
    session[_OFFERED] = backup and backup.model_dump()


def offered() -> StoredSettings | None:
    backup = StoredSettings(**session[_OFFERED]) if session.get(_OFFERED) else None
    return backup if backup and backup.differ_from(services().store) else None


@blueprint.post("/forget-guests")
def forget_guests() -> ResponseReturnValue:
    services().recorder.delete_all()
    services().table.amend(services().store.players.forget_past_guests)
    services().learner.forget_draft(keep_cards=True)
    return _saved(gettext("Past games' photos and guests' names were forgotten."))


def _apply(settings: StoredSettings) -> None:
    store = services().store
    store.database.erase(lambda: settings.restore(store))
    if settings.cafe:
        services().recorder.stop()


def _saved(message: str) -> ResponseReturnValue:
    services().table.touch()  # a signed-out device's stream ends now, not at its next heartbeat
    flash(message)
    return redirect(url_for(".index"), 303)
