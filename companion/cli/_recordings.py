"""What the commands that read a recording say about it."""

from pathlib import Path

import click

from vision.sources import Recording


def clock(seconds: float) -> str:
    return f"{int(seconds) // 60}:{int(seconds) % 60:02}"


def report_damage(path: Path, recording: Recording) -> None:
    if recording.damage:
        times = ", ".join(map(clock, recording.damage))
        click.echo(f"{path}: the recording is damaged at {times}, and was read on past that", err=True)
