"""What the wizard's pages share: the one set-up in progress, its slow work, and how a refusal comes back."""

import functools
import hashlib
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from io import BufferedIOBase
from typing import ParamSpec, cast

from flask import Blueprint, Flask, current_app, flash, g, jsonify, redirect, render_template, request, url_for
from flask.blueprints import BlueprintSetupState
from flask.typing import ResponseReturnValue

from calibration.errors import CalibrationError
from calibration.teaching.teach import Progress
from companion.web import errors
from companion.web.context import services
from companion.web.wizard import wording
from companion.wizard.https import SecureListener
from companion.wizard.job import Job
from companion.wizard.teacher import Teacher
from vision.sources import SourceError

_P = ParamSpec("_P")

_PROGRESS_WAIT_S = 0.25

blueprint = Blueprint("wizard", __name__, url_prefix="/wizard")


@dataclass(frozen=True)
class _Work:
    job: Job
    then: Callable[[], str]
    """Called in the request that collects the finished job; gives the endpoint to go on to."""
    otherwise: str
    asked: object
    """The request that began it."""


@dataclass
class Session:
    """There is one camera, so every device sees the same set-up, and a reload loses nothing."""

    secure: SecureListener
    teacher: Teacher
    looking: Job | None = None
    seen: object = None
    """Which picture of the table at rest was last looked at."""
    work: _Work | None = None
    then: str = "profiles"
    """Where the latest work led, for a second page that was waiting for it."""
    lock: threading.RLock = field(default_factory=threading.RLock)


@blueprint.record_once
def _attach(state: BlueprintSetupState) -> None:
    running = services(cast(Flask, state.app))
    secure = SecureListener(running.data_dir / "phone-camera.pem")
    running.on_stop(secure.stop)
    state.app.extensions[__name__] = Session(secure, Teacher(running.data_dir / "drafts" / "wizard"))


errors.register(wording.explain)


def session(app: Flask | None = None) -> Session:
    found: Session = (app or current_app).extensions[__name__]
    return found


def go(endpoint: str) -> ResponseReturnValue:
    return redirect(url_for(f"wizard.{endpoint}"), 303)


def returns_to(endpoint: str) -> Callable[[Callable[_P, ResponseReturnValue]], Callable[_P, ResponseReturnValue]]:
    """For a view that changes things: it runs alone, and a refusal is shown on the page `endpoint`.

    It waits for slow work to end, unless it is a second tap on the button that began that work.
    """

    def decorate(view: Callable[_P, ResponseReturnValue]) -> Callable[_P, ResponseReturnValue]:
        @functools.wraps(view)
        def guarded(*args: _P.args, **kwargs: _P.kwargs) -> ResponseReturnValue:
            g.asked = _asked()
            while True:
                with session().lock:
                    work = session().work
                    if work and work.asked == g.asked:
                        return go("working")
                    if work is None or work.job.is_done():
                        _collect()
                        try:
                            return view(*args, **kwargs)
                        except (CalibrationError, SourceError) as error:
                            _report(error)
                            return go(endpoint)
                work.job.is_done(_PROGRESS_WAIT_S)

        return guarded

    return decorate


def run(work: Callable[[Progress], object], then: Callable[[], str], otherwise: str) -> ResponseReturnValue:
    """Does `work` behind a progress bar."""
    session().work = _Work(Job(work), then, otherwise, g.asked)
    return go("working")


@blueprint.get("/working")
def working() -> ResponseReturnValue:
    with session().lock:
        work = session().work
        if work and not work.job.is_done():
            return render_template("wizard/working.html", progress=work.job.progress)
        _collect()
        return go(session().then)


@blueprint.get("/progress")
def progress() -> ResponseReturnValue:
    work = session().work
    done = work is None or work.job.is_done(_PROGRESS_WAIT_S)
    return jsonify(done=done, progress=work.job.progress if work else 1.0)


def _asked() -> object:
    digests = []
    for upload in request.files.values():
        digests.append(hashlib.file_digest(cast(BufferedIOBase, upload.stream), "sha256").digest())
        upload.stream.seek(0)
    return request.method, request.path, digests


def _collect() -> None:
    """Says what became of the work that has ended, if there is any."""
    work, session().work = session().work, None
    if work is None:
        return
    try:
        work.job.raise_if_failed()
    except CalibrationError as error:
        session().then = work.otherwise
        _report(error)
    else:
        session().then = work.then()


def _report(error: CalibrationError | SourceError) -> None:
    flash(wording.explain(error) or str(error), "error")
