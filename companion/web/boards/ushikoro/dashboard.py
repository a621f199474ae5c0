"""The variables of ushikoro/board.html."""

from collections.abc import Iterable
from dataclasses import astuple
from typing import Any, cast

from companion.games.protocol import State, Transfer
from companion.games.put_back import PutBack, put_back
from companion.games.ushikoro import COW_VALUE, TURNS, UshikoroState
from companion.match import Snapshot
from companion.web.boards.ushikoro import rulebook
from companion.web.boards.ushikoro.camera_view import camera_view
from companion.web.boards.ushikoro.checklist import Item, checklist


def dashboard(snapshot: Snapshot) -> dict[str, Any]:
    state = cast(UshikoroState, snapshot.state)
    rolls = snapshot.rolls

    def why(*rules: str, house_rules: Iterable[str] = ()) -> rulebook.Why:
        return rulebook.why(rules, house_rules, state.setup.options)

    def why_item(item: Item) -> rulebook.Why:
        rules = [rule for event in item.events for rule in rulebook.rules_behind(event)]
        return why(*rules, house_rules=[event.house_rule for event in item.events if event.house_rule])

    return {
        "book": rulebook,
        "TURNS": TURNS,
        "COW_VALUE": COW_VALUE,
        "why": why,
        "why_item": why_item,
        "items": [] if snapshot.change == "undo" else checklist(snapshot),
        "put_back": _to_put_back(snapshot),
        "travels": [astuple(transfer) for transfer in _travels(snapshot)],
        "taught_rules": _rules_met_before(snapshot) if snapshot.setup.get("teach") else None,
        "explains_awaited": snapshot.setup.get("teach") and _awaited_is_new(snapshot),
        "roll": rolls[-1] if rolls else None,
        "roll_is_last": bool(rolls) and rolls[-1].step is snapshot.last_step,
        **camera_view(snapshot),
    }


def _to_put_back(snapshot: Snapshot) -> PutBack | None:
    laid_out = snapshot.trail.laid_out
    return None if laid_out is None else _difference(snapshot.branched(0, laid_out).state, snapshot.state)


def _travels(snapshot: Snapshot) -> Iterable[Transfer]:
    if snapshot.before and (snapshot.change in ("undo", "rewrite") or snapshot.last_step.move.get("type") == "adjust"):
        return _difference(snapshot.before, snapshot.state).transfers
    return [transfer for event in snapshot.last_step.events for transfer in event.transfers]


def _difference(before: State, after: State) -> PutBack:
    return put_back(cast(UshikoroState, before), cast(UshikoroState, after))


def _rules_met_before(snapshot: Snapshot) -> set[str]:
    """A first game explains each rule the first time that it applies."""
    earlier = (snapshot.opening, *snapshot.steps)[:-1]
    return {event.rule for step in earlier for event in step.events}


def _awaited_is_new(snapshot: Snapshot) -> bool:
    awaiting = snapshot.state.awaiting
    earlier = (step.state.awaiting for step in (snapshot.opening, *snapshot.steps)[:-1])
    return awaiting is not None and all(past is None or past.rule != awaiting.rule for past in earlier)
