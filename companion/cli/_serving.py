"""What `serve` and `demo` share: opening the data folder, and serving until Ctrl-C or Quit."""

import atexit
import itertools
import os
import signal
import sys
import threading
import time
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import click

from calibration.errors import CalibrationError
from companion.cli._console import Console, console_for
from companion.cli._faults import describe
from companion.cli._invitation import invitation
from companion.host import memory, network
from companion.host.awake import SleepGuard
from companion.host.language import gettext
from companion.host.server import ListenError
from companion.services import Services
from companion.store.errors import StoreError
from companion.web.app import create_app
from companion.web.wizard import phone
from vision.networks import ModelError
from vision.sources import Phone, SourceError, macos

TONIGHT = "tonight"

_STOP_SECONDS = 1.4
_POLL_SECONDS, _POLLS_A_TRIM = 0.1, 50
_SWITCH_SECONDS = 0.001  # a tap passes through many threads, and by default each may wait 5 ms for the camera's


@contextmanager
def opened(data_dir: Path, host: str) -> Iterator[tuple[Services, Console]]:
    running = None
    memory.share_heaps()
    with console_for(data_dir) as console:
        try:
            running = Services(data_dir, host)
            if running.table.problem:
                console.warn(describe(running.table.problem))
            yield running, console
        except (StoreError, ListenError, SourceError, CalibrationError, ModelError) as error:
            raise click.ClickException(describe(error)) from error
        finally:
            if running:
                _stop_soon(running)


def serve_until_stopped(
    running: Services,
    console: Console,
    port: int | None,
    *,
    browse: bool,
    page: str = "",
    then: Callable[[], object] = lambda: None,
) -> None:
    """Every address that is given out leads to `page`, if there is one. `then` runs once the port is ours."""
    sys.setswitchinterval(_SWITCH_SECONDS)
    app = create_app(running)
    running.listen(app, network.first_free_port(running.host) if port is None else port)
    running.store.settings.set(network.ADDRESS_SETTING, [running.host, running.port])
    running.camera.start()
    if isinstance(running.camera.source, Phone):
        try:
            phone.resume(app)
        except CalibrationError as error:
            console.warn(describe(error))
    then()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: running.quit_asked.set())
    here = network.local_url(running.host, running.port)
    if browse:
        threading.Thread(target=open_browser, args=(here + (page or TONIGHT),), daemon=True).start()
    console.say(gettext("Makiba is running at %(url)s", url=here + page))
    console.say(invitation(running.store, page))
    console.say(gettext("Leave this window open while you play. Press Ctrl-C to stop."))
    _stand_by(running, console)
    # A thread still inside OpenCV or onnxruntime can abort the interpreter as it winds down.
    atexit.register(os._exit, 0)


def open_browser(url: str) -> None:
    if _has_screen():
        webbrowser.open(url)


def _stand_by(running: Services, console: Console) -> None:
    """The main thread's work. Its waits are short, since Windows delivers no signal during an endless one."""

    def warn_of_sleep() -> None:
        if _has_screen():  # A machine with no desktop does not sleep by itself.
            console.warn(gettext("this computer could not be kept awake. Turn its automatic sleep off while you play."))

    pause = macos.run_loop if sys.platform == "darwin" else time.sleep
    with closing(SleepGuard(warn_of_sleep)) as guard:
        for poll in itertools.count():
            if running.quit_asked.is_set():
                return
            if poll % _POLLS_A_TRIM == 0:
                memory.give_back()
            guard.follow(running.table.snapshot())
            pause(_POLL_SECONDS)


def _has_screen() -> bool:
    """With no desktop, Python would start a text browser in this terminal."""
    return sys.platform in ("win32", "darwin") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))


def _stop_soon(running: Services) -> None:
    """A camera driver can block for many seconds. Every move is on disk already, so it is not waited for."""
    stopper = threading.Thread(target=running.stop, daemon=True)
    stopper.start()
    stopper.join(_STOP_SECONDS)
    if stopper.is_alive() and sys.exc_info()[0] is None:
        os._exit(0)
