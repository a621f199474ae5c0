"""`makiba demo`: the real pipeline on a bundled recording."""

import tempfile
from pathlib import Path

import click

from companion.cli import _options, _serving
from companion.demo import PLAYERS, RECORDING, load_demo_profile
from companion.match import Seat
from vision.sources import parse_source


@click.command("demo")
@_options.listening_options
@_options.data_dir_option("a temporary folder, so that your own history is left alone")
def command(host: str, port: int | None, no_browser: bool, data_dir: Path | None) -> None:
    """Run the companion on a bundled recording of a first game, which plays itself to the end."""
    with (
        tempfile.TemporaryDirectory(prefix="makiba-demo-", ignore_cleanup_errors=True) as scratch,
        _serving.opened(data_dir or Path(scratch), host) as (running, console),
    ):
        running.profiles.borrow(load_demo_profile())
        running.camera.set_source(parse_source(str(RECORDING)))
        seats = [Seat(name, colour) for name, colour in PLAYERS]
        _serving.serve_until_stopped(
            running,
            console,
            port,
            browse=not no_browser,
            page="play",
            then=lambda: running.table.start("ushikoro", seats),
        )
