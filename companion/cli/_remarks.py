"""What `makiba watch` says about doubts, questions, notices and the picture."""

from companion.camera.watching import Remark, Watched
from companion.evidence import Reason
from companion.match import Snapshot
from companion.referee.verdicts import CardQuestion, Notice, RollQuestion
from vision.detections import Fault

_DOUBTS: dict[Reason, str] = {
    "pose": "it is not sure of every cow in {name}'s roll",
    "count": "it saw another number of cows than the {cows} of {name}'s roll",
    "again": "the herd of {name}'s roll was thrown twice",
    "set_down": "it did not see the cows of {name}'s roll tumble",
    "on_field": "cows of {name}'s roll landed on a field card",
    "whose": "it is not sure which throw was {name}'s roll",
    "unseen": "it did not see {move}",
    "toppled": "a cow of {name}'s roll moved after it had landed",
    "cards": "it is not sure of the cards",
    "not_turned": "it did not see the cards turned over",
    "choice": "it is not sure of {name}'s choice",
}
_QUESTIONS = {
    "unsure": _DOUBTS["pose"],
    "count": "it sees {seen} cows, and {name}'s roll is of {expected}",
    "doubt": _DOUBTS["whose"],
    "missed": "it did not see {name}'s roll",
}
_NOTICES = {
    "die": "{name}'s die shows {seen} in turn {expected}",
    "field": "at {name}'s move the {field} holds {seen} cows, and the rules expect {expected}",
    "stones": "{name}'s stones count {seen} on the table, and {expected} in the score",
    "ahead": "{seen} cows were thrown before any cards were seen",
    "spent": "{name} shows card {seen}, which the score has as set aside",
}
_FAULTS: dict[Fault, str] = {
    "dark": "it is too dark to see",
    "covered": "something covers the camera",
    "blurred": "the picture is out of focus",
    "noisy": "the picture is too grainy",
    "shake": "the camera shakes too much",
    "moved": "the camera has moved, and the taught table could not be found again",
}


def worded(remark: Remark, game: Snapshot) -> str:
    if isinstance(remark, Notice):
        return _NOTICES[remark.kind].format(name="" if remark.seat is None else game.names[remark.seat], **vars(remark))
    if isinstance(remark, RollQuestion):
        return _QUESTIONS[remark.reason].format(name=_awaited(game), seen=remark.seen, expected=remark.expected)
    if isinstance(remark, CardQuestion):
        unread = [player for player, card in zip(game.names, remark.cards, strict=True) if card is None]
        return (
            f"it could not read the card of {' or '.join(unread)}"
            if unread
            else "it is not sure that the cards were a reveal"
        )
    return _FAULTS[remark]


def why_in_doubt(game: Snapshot, position: int) -> str:
    doubt, awaiting = game.steps[position].doubt, game.state_before(position).awaiting
    assert doubt is not None and awaiting is not None
    name = "" if awaiting.seat is None else game.names[awaiting.seat]
    return _DOUBTS[doubt.reason].format(name=name, cows=awaiting.cows, move=f"{name}'s roll" if name else "the cards")


def why_unfinished(ending: Watched) -> str | None:
    game, awaiting = ending.game, ending.game.state.awaiting
    if awaiting is None:
        return None
    stall = next((notice for notice in ending.notices if notice.kind in ("spent", "ahead")), None)
    if cause := ending.fault or stall or ending.question:
        return worded(cause, game)
    if awaiting.kind == "steal":
        return f"whom {_awaited(game)} robs would need a tap"
    name = _awaited(game)
    return f"the recording ends before {name}'s roll" if name else "the recording ends before the cards are shown"


def _awaited(game: Snapshot) -> str:
    awaiting = game.state.awaiting
    return "" if awaiting is None or awaiting.seat is None else game.names[awaiting.seat]
