"""`makiba replay`: check records against the rules and print where each ends."""

import json
from pathlib import Path

import click

from companion.games.protocol import State
from companion.games.registry import GAMES
from companion.records import Record, RecordError, load_records, outcome, replay


@click.command("replay")
@click.argument("files", metavar="RECORD...", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each record.")
def command(files: tuple[Path, ...], as_json: bool) -> None:
    """Check game records against the rules and print where each ends."""
    try:
        for file in files:
            for record in load_records(file):
                state = replay(record)[-1].state
                click.echo(json.dumps(outcome(state)) if as_json else _summary(record, state))
    except RecordError as error:
        raise click.ClickException(str(error)) from error


def _summary(record: Record, state: State) -> str:
    if awaiting := state.awaiting:
        by = "" if awaiting.seat is None else f" by {record.players[awaiting.seat]}"
        ending = f"unfinished in turn {state.turn}; next move: {awaiting.kind}{by}"
    else:
        ending = "won by " + ", ".join(record.players[seat] for seat in state.winners)
    details = state.details()
    lines = [f"{record.source}: {GAMES[record.game].title}, {ending}"]
    for seat, name in enumerate(record.players):
        held = ", ".join(f"{what} {counts[seat]}" for what, counts in details.items() if isinstance(counts, list))
        lines.append(f"  {state.scores[seat]:>3}  {name}" + (f" ({held})" if held else ""))
    if shared := ", ".join(f"{what} {count}" for what, count in details.items() if not isinstance(count, list)):
        lines.append(f"       {shared}")
    return "\n".join(lines)
