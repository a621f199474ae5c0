"""The kept profiles: choosing, naming, exporting, importing and deleting them."""

import re
import shutil
import tempfile
from typing import BinaryIO, cast

from flask import flash, render_template, request, send_file
from flask.typing import ResponseReturnValue
from flask_babel import gettext

from calibration.errors import ProfileError
from calibration.profile import clean_name
from calibration.profiles.archive import MAX_PROFILE_BYTES
from calibration.profiles.library import SUFFIX
from calibration.teaching.teach import Progress
from companion.web.context import services
from companion.web.wizard import wording
from companion.web.wizard.session import blueprint, go, returns_to, run

blueprint.add_app_template_global(wording.table_fault)

_FORM_BYTES = 10_000
_NOT_IN_FILE_NAMES = re.compile(r'[\\/:*?"<>|]')


@blueprint.get("/profiles")
def profiles() -> ResponseReturnValue:
    library, dropped = services().profiles, services().learner.dropped_corrections
    view = {"library": library, "entries": library.entries(), "dropped": dropped, "explain": wording.explain}
    return render_template("wizard/profiles.html", **view)


@blueprint.app_template_global()
def has_taught_tables() -> bool:
    return bool(services().profiles.active or services().profiles.entries())


@blueprint.post("/profiles/<profile_id>/use")
@returns_to("profiles")
def use_profile(profile_id: str) -> ResponseReturnValue:
    library = services().profiles
    return run(lambda _progress: library.use(profile_id), lambda: "profiles", otherwise="profiles")


@blueprint.post("/profiles/<profile_id>/name")
@returns_to("profiles")
def rename_profile(profile_id: str) -> ResponseReturnValue:
    if name := clean_name(request.form.get("name", "")):
        services().profiles.rename(profile_id, name)
    return go("profiles")


@blueprint.post("/profiles/<profile_id>/forget")
@returns_to("profiles")
def forget_corrections(profile_id: str) -> ResponseReturnValue:
    learner = services().learner

    def then() -> str:
        flash(gettext("What play taught is forgotten."))
        return "profiles"

    return run(lambda _progress: learner.forget_play(profile_id), then, otherwise="profiles")


@blueprint.post("/profiles/<profile_id>/delete")
@returns_to("profiles")
def delete_profile(profile_id: str) -> ResponseReturnValue:
    services().profiles.delete(profile_id)
    flash(gettext("The profile is deleted."))
    return go("profiles")


@blueprint.get("/profiles/<profile_id>")
@returns_to("profiles")
def export_profile(profile_id: str) -> ResponseReturnValue:
    library = services().profiles
    path = library.up_to_date(profile_id)
    name = next(entry.name for entry in library.entries() if entry.id == profile_id).removesuffix(SUFFIX)
    download_name = _NOT_IN_FILE_NAMES.sub("_", name) + SUFFIX
    return send_file(path.absolute(), "application/octet-stream", as_attachment=True, download_name=download_name)


@blueprint.post("/profiles")
def import_profile() -> ResponseReturnValue:
    request.max_content_length = MAX_PROFILE_BYTES + _FORM_BYTES  # before anything reads the form
    return _import_upload()


@returns_to("profiles")
def _import_upload() -> ResponseReturnValue:
    upload = request.files.get("profile")
    if upload is None or not upload.filename:
        raise ProfileError("no_file", "no file was chosen")
    library, name = services().profiles, clean_name(upload.filename)
    # The upload is closed with the request, and the work outlasts that.
    copy = tempfile.TemporaryFile()  # noqa: SIM115
    shutil.copyfileobj(upload.stream, copy)

    def work(progress: Progress) -> None:
        with copy:
            library.add_file(cast(BinaryIO, copy), name, progress)

    def then() -> str:
        flash(gettext("The profile is imported, and in use."))
        return "profiles"

    return run(work, then, otherwise="profiles")
