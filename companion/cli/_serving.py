"""What `serve`, `demo`, `pair` and `doctor` share: their options, the invitation and running until Ctrl-C."""

import io
import logging
import os
import signal
import sys
import threading
import time
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
import segno

from calibration.errors import CalibrationError
from companion import network
from companion.server import ListenError
from companion.services import Services
from companion.store.devices import spaced
from companion.store.errors import StoreError
from companion.web.app import create_app
from vision.sources import SourceError

ADDRESS_SETTING = "server.address"
_STOP_SECONDS = 1.4
_POLL_SECONDS = 0.1

_Command = Callable[..., Any]


def data_dir_option(default: str = "your user's data folder") -> Callable[[_Command], _Command]:
    return click.option(
        "--data-dir",
        type=click.Path(path_type=Path),
        metavar="FOLDER",
        help=f"Where games, photos and profiles are kept. Default: {default}.",
    )


def listening_options(command: _Command) -> _Command:
    options = (
        click.option("--host", default=network.EVERY_INTERFACE, help="The address to listen on. Default: all."),
        click.option(
            "--port",
            type=click.IntRange(0, 65535),
            metavar="N",
            default=network.DEFAULT_PORT,
            help=f"The port to listen on; 0 picks a free one. Default: {network.DEFAULT_PORT}.",
        ),
        click.option("--no-browser", is_flag=True, help="Do not open this machine's browser."),
    )
    for option in reversed(options):
        command = option(command)
    return command


@contextmanager
def one_line_errors() -> Iterator[None]:
    try:
        yield
    except (StoreError, ListenError, SourceError, CalibrationError) as error:
        raise click.ClickException(str(error)) from error


def warn(problem: object) -> None:
    click.echo(f"Warning: {problem}", err=True)


@contextmanager
def opened(data_dir: Path, host: str) -> Iterator[Services]:
    logging.basicConfig(format="%(levelname)s: %(message)s")
    with one_line_errors():
        running = Services(data_dir, host)
        try:
            if running.table.problem:
                warn(running.table.problem)
            yield running
        finally:
            _stop_soon(running)


def serve_until_stopped(
    running: Services, port: int, *, browse: str | None, then: Callable[[], object] = lambda: None
) -> None:
    """`browse` is the page to open in this machine's browser; `then` runs once the port is ours."""
    running.listen(create_app(running), port)
    running.store.settings.set(ADDRESS_SETTING, [running.host, running.port])
    running.camera.start()
    then()

    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    here = network.local_url(running.host, running.port)
    click.echo(f"Makiba is running at {here}")
    invite(running.host, running.port, running.store.devices.code())
    click.echo("Press Ctrl-C to stop.")
    if browse is not None and _has_screen():
        threading.Thread(target=webbrowser.open, args=(here + browse,), daemon=True).start()
    while not stopping.is_set():
        time.sleep(_POLL_SECONDS)  # Windows delivers no signal during an endless wait


def invite(host: str, port: int, code: str) -> None:
    """Print how a tablet joins."""
    urls = network.tablet_urls(host, port)
    best = urls[0] if urls else network.local_url(host, port)
    click.echo(f"\n{_qr(f'{best}?code={code}')}")
    if urls:
        click.echo(f"On a tablet on the same Wi-Fi, scan the QR code, or open {best}")
    else:
        click.echo(f"No other device can reach {best}: join a network, and leave out --host.")
    click.echo(f"Pairing code: {spaced(code)}")
    if urls[1:]:
        click.echo(f"If that address does not answer, try {' or '.join(urls[1:])}")


def _qr(text: str) -> str:
    drawn = io.StringIO()
    try:
        "▀▄█".encode(sys.stdout.encoding or "ascii")
        compact = True
    except UnicodeEncodeError:
        compact = False
    segno.make_qr(text).terminal(drawn, border=2, compact=compact)
    return drawn.getvalue()


def _has_screen() -> bool:
    """With no desktop, Python would start a text browser in this terminal."""
    return sys.platform in ("win32", "darwin") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))


def _stop_soon(running: Services) -> None:
    """A camera driver can block for many seconds. Every move is on disk already, so it is not waited for."""
    stopper = threading.Thread(target=running.stop, daemon=True)
    stopper.start()
    stopper.join(_STOP_SECONDS)
    if stopper.is_alive() and sys.exc_info()[0] is None:
        sys.stdout.flush()
        os._exit(0)
