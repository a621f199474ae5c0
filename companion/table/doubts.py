"""The players' verdict on a move of Ushikoro: what would come of it, and whether it goes against the camera."""

from collections.abc import Iterator, Mapping
from itertools import islice, product

from companion.games.errors import GameError
from companion.games.protocol import Move
from companion.match import Entry, Snapshot, Version
from companion.table.mending import other_herds

__all__: list[str] = []

_MOST_VERSIONS = 200


def replayed(game: Snapshot, moves: Mapping[int, Move]) -> Snapshot | None:
    """With other moves at these positions. None if the later moves then no longer fit."""
    try:
        after = game.revised({at: Entry(move, "tap", game.steps[at].evidence) for at, move in moves.items()})
    except GameError:
        return None
    return None if other_herds(game, Version(after, tuple(range(len(game.steps))))) else after


def verdict(game: Snapshot, position: int, move: Move) -> Entry:
    """The players' word on that move, with what is left of its photo. Raises GameError."""
    step, move = game.steps[position], game.state_before(position).apply(move).move or move
    evidence = step.evidence if move["type"] == step.move["type"] else None
    if step.doubt and step.doubt.reason == "again" and move != step.move:
        evidence = None  # It shows the throw that was replaced.
    elif evidence and "standing" in move:
        evidence = evidence.agreeing_with(move["standing"])
    return Entry(move, "tap", evidence)


def goes_against_the_camera(game: Snapshot, position: int, move: Move) -> bool:
    """Whether it saw clearly that the move was not this one."""
    step, awaiting = game.steps[position], game.state_before(position).awaiting
    if move == step.move or awaiting is None:
        return False
    if move["type"] == "roll" and step.evidence:
        is_that_roll = step.doubt is None or step.doubt.reason in ("pose", "count", "toppled")
        return is_that_roll and move["standing"] not in step.evidence.clearly_standing(awaiting.cows)
    return move["type"] == "reveal" and step.by == "camera" and step.doubt is None


def could_change_the_winner(game: Snapshot) -> bool:
    """For a finished game. Where that cannot be worked out, they could."""
    choices = []
    for position in game.doubts:
        step = game.steps[position]
        # Another reading of untaught cards changes every later reveal too.
        is_untaught = step.move["type"] == "reveal" and any(seat.card_set is None for seat in game.seats)
        if is_untaught or not (others := list(_others(game, position))):
            return True
        choices.append([step.move, *others])
    versions = list(islice(product(*choices), _MOST_VERSIONS + 1))
    if len(versions) > _MOST_VERSIONS:
        return True
    for version in versions[1:]:
        after = replayed(game, dict(zip(game.doubts, version, strict=True)))
        if after is None or after.state.winners != game.state.winners:
            return True
    return False


def _others(game: Snapshot, position: int) -> Iterator[Move]:
    doubt, awaiting = game.steps[position].doubt, game.state_before(position).awaiting
    assert doubt is not None
    if awaiting and awaiting.kind == "roll" and doubt.reason not in ("pose", "toppled", "again"):
        # The cows that were seen may not be the roll at all, so any count is possible.
        yield from ({"type": "roll", "standing": count} for count in awaiting.choices)
    else:
        yield from doubt.others
