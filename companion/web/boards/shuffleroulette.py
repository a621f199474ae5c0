"""Shuffleroulette's screens."""

import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from flask_babel import lazy_gettext

from companion.games.shuffleroulette import ROUNDS, SHUFFLEROULETTE, ShuffleState
from companion.match import Snapshot
from companion.web.boards import GameScreens, HouseRule, NewGame
from companion.web.roulette.animals import animal_choices, chips_for, read_animals
from companion.web.roulette.card_counts import answers_for, read_counts, remember_answers, stored_counts
from companion.web.roulette.view import BET_ORDER_RULE, SCRIPTS, STYLESHEETS, shows_payout, table_view


def _view(snapshot: Snapshot) -> dict[str, Any]:
    state, scene = snapshot.state, snapshot.scene
    assert isinstance(state, ShuffleState)
    seats = range(state.setup.players)
    return table_view(snapshot, state.layout, each=1) | {
        "rounds": ROUNDS,
        "stage": _stage(snapshot, state),
        "counts": stored_counts(snapshot.setup.get("cards")),
        "timer": scene.timer if scene.timer_round == state.turn else None,
        "unmasked": [seat in state.shills for seat in seats] if state.finished else [*scene.unmasked[: seats[-1]]],
    }


def _stage(snapshot: Snapshot, state: ShuffleState) -> str:
    scene = snapshot.scene
    if shows_payout(snapshot):
        return "payout"
    if len(state.rounds) == ROUNDS:
        return "end" if state.finished else "unmask"
    if state.layout.bets:
        return "table"
    if scene.narration:
        return "scheme" if scene.narrating(time.time()) else "table"
    if scene.stage:
        return scene.stage
    return "scheme" if state.rounds else "table" if snapshot.redo else "prepare"


def _setup_view() -> dict[str, Any]:
    return animal_choices(each=1) | {"answers": {count: answers_for(count) for count in SHUFFLEROULETTE.player_counts}}


def _read_setup(form: Mapping[str, str], game: NewGame) -> NewGame:
    game = read_animals(form, game, each=1)
    counts = read_counts(form, len(game.seats))
    remember_answers(len(game.seats), counts, game.options["miss_penalty"])
    return replace(game, setup={**game.setup, "cards": counts.model_dump()})


SCREENS = GameScreens(
    title=lazy_gettext("Shuffleroulette"),
    tagline=lazy_gettext("Bet with someone else’s chip, while hidden Shills talk you into losing."),
    sprite="shill",
    first_question=lazy_gettext("Dealer"),
    house_rules={
        "miss_penalty": HouseRule(
            lazy_gettext("Who loses a point for a miss?"),
            {"owner": lazy_gettext("The animal on the chip"), "bettor": lazy_gettext("The player who placed the chip")},
            asked=True,
        ),
        "bet_order": BET_ORDER_RULE,
    },
    view=_view,
    setup_view=_setup_view,
    read_setup=_read_setup,
    outcome_view=lambda snapshot: {"chips": chips_for(snapshot.seats, each=1)},
    stylesheets=STYLESHEETS,
    scripts=(*SCRIPTS, "js/roulette/narrator.js", "js/roulette/timer.js"),
)
