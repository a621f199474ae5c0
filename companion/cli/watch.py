"""`makiba watch`: follow a recorded game of Ushikoro and print its record."""

import json
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

import click

from calibration.errors import CalibrationError
from calibration.profiles.learner import Learner
from calibration.profiles.profile_file import load_profile
from companion.camera.log import SUFFIX, LogError, read_log, writing
from companion.camera.watching import Notebook, Remark, Viewing, Watched, logged, watch
from companion.cli._recordings import clock, report_damage
from companion.cli._remarks import why_in_doubt, why_unfinished, worded
from companion.games.errors import GameError
from companion.match import Seat, Snapshot
from companion.names import seat_names, split_list
from vision.networks import ModelError
from vision.sources import Recording, SourceError


@click.command("watch")
@click.argument("video", type=click.Path(path_type=Path, readable=False))
@click.option(
    "--profile",
    "profile_file",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Without one, all is learnt in play.",
)
@click.option("--log", "log_file", type=click.Path(path_type=Path), metavar="FILE", help="Write the observations here.")
@click.option("--players", required=True, metavar="A,B,C", help="The players' names, clockwise.")
@click.option("--sets", metavar="0,1,2", help="Each seat's colour set of cards. Default: seat n plays set n.")
@click.option("--first", default=0, metavar="SEAT", show_default=True, help="The seat that starts with the die.")
@click.option("--keep-going", is_flag=True, help="Go on past a doubt with the likeliest move, and list the doubts.")
@click.option("--json", "as_json", is_flag=True, help="Print the record as one line of JSON.")
def command(
    video: Path,
    profile_file: Path | None,
    log_file: Path | None,
    players: str,
    sets: str | None,
    first: int,
    keep_going: bool,
    as_json: bool,
) -> None:
    """Follow a recorded game of Ushikoro as fast as possible, and print its record.

    VIDEO may be a log of observations, as --log writes.

    At the first move that would need a person it stops, says why, and prints the record so far.
    """
    is_log = video.suffix.lower() == SUFFIX
    if log_file and (is_log or log_file.suffix.lower() != SUFFIX):
        raise click.ClickException(f"--log {log_file}: a video's log is written to a file whose name ends in {SUFFIX}")
    try:
        notebook = Notebook(_seats(players, sets), first)
        ending = _watch_log(video, notebook) if is_log else _watch_video(video, profile_file, log_file, notebook)
    except (CalibrationError, GameError, LogError, ModelError, SourceError) as error:
        raise click.ClickException(str(error)) from error
    game, time, stopped = ending.game, ending.time, why_unfinished(ending)
    if game.doubts and not keep_going:
        position = game.doubts[0]
        time, stopped = ending.entered_at(position), why_in_doubt(game, position)
        game = replace(game, steps=game.steps[:position])
    if as_json:
        extras = ({"unsure": list(game.doubts)} if keep_going else {}) | ({"stopped": stopped} if stopped else {})
        click.echo(json.dumps(game.record.to_json() | extras))
    else:
        click.echo(_summary(game))
    for position in game.doubts:
        click.echo(f"{clock(ending.entered_at(position))}: move {position}: {why_in_doubt(game, position)}", err=True)
    if stopped:
        click.echo(f"{video}: stopped at {clock(time)}, in turn {game.state.turn}: {stopped}", err=True)


def _seats(players: str, sets: str | None) -> list[Seat]:
    names = seat_names(split_list(players))
    chosen = [str(seat) for seat in range(len(names))] if sets is None else split_list(sets)
    numbers = [int(number) for number in chosen if number.isdecimal() and len(number) == 1]
    if sets is not None and not len(set(numbers)) == len(chosen) == len(names):
        raise click.ClickException(
            f"--sets {sets}: give a different set, from 0 to 3, for each of the {len(names)} players"
        )
    return [Seat(name, card_set=int(number)) for name, number in zip(names, chosen, strict=True)]


def _watch_log(file: Path, notebook: Notebook) -> Watched:
    header, lines = read_log(file)
    return watch(logged(lines), notebook, header.sets, _warn, header.habits)


def _watch_video(video: Path, profile_file: Path | None, log_file: Path | None, notebook: Notebook) -> Watched:
    with ExitStack() as files:
        recording = files.enter_context(closing(Recording(video)))
        profile = load_profile(profile_file) if profile_file else None
        log = files.enter_context(writing(log_file, profile)) if log_file else None
        viewing = Viewing(recording, Learner.of(profile), notebook.snapshot(), log)
        taught = (profile.card_sets, profile.lesson.habits) if profile else ((), None)
        ending = watch(viewing, notebook, taught[0], _warn, taught[1])
    report_damage(video, recording)
    return ending


def _warn(time: float, remark: Remark, game: Snapshot) -> None:
    click.echo(f"{clock(time)}: {worded(remark, game)}", err=True)


def _summary(game: Snapshot) -> str:
    lines, names = [], game.names
    for event in (event for step in game.steps for event in step.events):
        if event.kind == "reveal":
            cards = ", ".join(f"{name} {card}" for name, card in zip(names, event.values["cards"], strict=True))
            lines.append(f"Turn {event.turn}: {cards}")
        elif event.kind == "roll" and event.seat is not None:
            lines.append(
                "  {} rolls the {field}: {standing} of {cows} standing".format(names[event.seat], **event.values)
            )
    lines.append(
        "Scores: " + ", ".join(f"{name} {score}" for name, score in zip(names, game.state.scores, strict=True))
    )
    if game.state.finished:
        lines.append("Won by " + ", ".join(names[seat] for seat in game.state.winners))
    return "\n".join(lines)
