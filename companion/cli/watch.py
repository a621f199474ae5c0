"""`makiba watch`: follow a recorded game of Ushikoro and print its record."""

import json
from contextlib import closing
from pathlib import Path

import click

from calibration.errors import CalibrationError
from calibration.profile import Profile
from calibration.profile_file import load_profile
from companion.camera.watching import Ending, Notebook, watch
from companion.games.errors import GameError
from companion.match import Seat, Snapshot
from companion.records import clean_name
from companion.referee.verdicts import CardQuestion, Notice, RollQuestion
from vision.networks import ModelError
from vision.sources import Recording, SourceError

_DOUBTS = {
    "unsure": "it is not sure of every cow in {name}'s roll",
    "hand": "a hand lay over {name}'s roll",
    "count": "it sees {seen} of the {expected} cows in {name}'s roll",
    "doubt": "it is not sure which throw was {name}'s roll",
    "missed": "it did not see {name}'s roll",
}
_NOTICES = {
    "die": "the die shows {seen} in turn {expected}",
    "field": "the {field} seems to hold {seen} cows, and the rules expect {expected}",
    "toppled": "a cow moved after the roll: {seen} now stand, and {expected} were recorded",
    "clear_area": "a roll is due, but cows still lie in the rolling area",
}


@click.command("watch")
@click.argument("video", type=click.Path(path_type=Path, readable=False))
@click.option("--profile", "profile_file", required=True, type=click.Path(path_type=Path), metavar="FILE")
@click.option("--players", required=True, metavar="A,B,C", help="The players' names, clockwise.")
@click.option("--sets", metavar="0,1,2", help="Each seat's colour set of cards. Default: seat n plays set n.")
@click.option("--first", default=0, metavar="SEAT", show_default=True, help="The seat that starts with the die.")
@click.option("--json", "as_json", is_flag=True, help="Print the record as one line of JSON.")
def command(video: Path, profile_file: Path, players: str, sets: str | None, first: int, as_json: bool) -> None:
    """Follow a recorded game of Ushikoro as fast as possible, and print its record.

    Where a live game would need a tap it stops, says why, and prints the record so far.
    """
    try:
        seats = _seats(players, sets)
        notebook = Notebook(seats, first)
        with closing(Recording(video)) as recording:
            profile = load_profile(profile_file)
            _check_taught(profile, profile_file, seats)
            ending = watch(recording, profile, notebook, _warn)
    except (CalibrationError, GameError, ModelError, SourceError) as error:
        raise click.ClickException(str(error)) from error
    stopped = _why_stopped(ending)
    if as_json:
        click.echo(json.dumps(ending.game.record.to_json() | ({"stopped": stopped} if stopped else {})))
    else:
        click.echo(_summary(ending.game))
    if stopped:
        click.echo(f"{video}: stopped at {_clock(ending.time)}, in turn {ending.game.state.turn}: {stopped}", err=True)


def _seats(players: str, sets: str | None) -> list[Seat]:
    names = [clean_name(name) for name in _listed(players)]
    chosen = [str(seat) for seat in range(len(names))] if sets is None else _listed(sets)
    numbers = [int(number) for number in chosen if number.isdecimal() and len(number) == 1]
    if sets is not None and not len(set(numbers)) == len(chosen) == len(names):
        raise click.ClickException(
            f"--sets {sets}: give a different set, from 0 to 3, for each of the {len(names)} players"
        )
    return [Seat(name, card_set=int(number)) for name, number in zip(names, chosen, strict=True)]


def _listed(text: str) -> list[str]:
    return [item.strip() for item in text.replace("、", ",").replace("，", ",").split(",")]


def _check_taught(profile: Profile, file: Path, seats: list[Seat]) -> None:
    if profile.zones.roll is None:
        raise click.ClickException(f'{file}: it has no rolling area; teach it with a "roll" in zones.json')
    for seat in seats:
        if seat.card_set not in profile.card_sets:
            raise click.ClickException(f"{file}: {seat.name}'s cards were not taught; add cards-{seat.card_set}.jpg")


def _warn(time: float, notice: Notice) -> None:
    click.echo(f"{_clock(time)}: {_NOTICES[notice.kind].format_map(vars(notice))}", err=True)


def _clock(seconds: float) -> str:
    return f"{int(seconds) // 60}:{int(seconds) % 60:02}"


def _why_stopped(ending: Ending) -> str | None:
    names, awaiting, question = ending.game.names, ending.game.state.awaiting, ending.question
    if awaiting is None:
        return None
    name = "" if awaiting.seat is None else names[awaiting.seat]
    if awaiting.kind == "steal":
        return f"whom {name} robs would need a tap"
    if ending.view_lost:
        return "the camera has moved, and the taught table could not be found again"
    if isinstance(question, RollQuestion):
        return _DOUBTS[question.reason].format(name=name, seen=question.seen, expected=question.expected)
    if isinstance(question, CardQuestion):
        unread = (player for player, card in zip(names, question.cards, strict=True) if card is None)
        return f"it could not read the card of {' or '.join(unread)}"
    return f"the recording ends before {name}'s roll" if name else "the recording ends before the cards are shown"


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
