"""Battleroulette's screens."""

from functools import partial
from typing import Any

from flask_babel import lazy_gettext

from companion.games.battleroulette import AWARDS, BattleState
from companion.games.bet_review import review
from companion.match import Snapshot
from companion.web.boards import GameScreens, HouseRule
from companion.web.roulette.animals import animal_choices, chips_for, read_animals
from companion.web.roulette.view import BET_ORDER_RULE, SCRIPTS, STYLESHEETS, shows_payout, table_view


def _view(snapshot: Snapshot) -> dict[str, Any]:
    state = snapshot.state
    assert isinstance(state, BattleState)
    stage = _stage(snapshot)
    return table_view(snapshot, state.layout, each=2) | {
        **(_outcome_view(snapshot) if stage == "end" else {}),
        "rounds": state.setup.players,
        "stage": stage,
        "has_face_up": state.setup.players == 4,
        "face_up": next((card.colour for card in state.public if card.seat is None), None),
        "show_odds": snapshot.scene.odds,
    }


def _outcome_view(snapshot: Snapshot) -> dict[str, Any]:
    states = (step.state for step in (snapshot.opening, *snapshot.steps) if isinstance(step.state, BattleState))
    return {"AWARDS": AWARDS, "chips": chips_for(snapshot.seats, each=2), "reviewed": review(states)}


def _stage(snapshot: Snapshot) -> str:
    if shows_payout(snapshot):
        return "payout"
    if snapshot.state.finished:
        return "end"
    just_begun = not (snapshot.steps or snapshot.redo or snapshot.scene.stage)
    return "prepare" if just_begun and snapshot.setup.get("teach") else "table"


SCREENS = GameScreens(
    title=lazy_gettext("Battleroulette"),
    tagline=lazy_gettext("Two animals each. Read the cards that are shown, and bet before the others do."),
    sprite="wheel",
    first_question=lazy_gettext("First lead"),
    house_rules={
        "bet_order": BET_ORDER_RULE,
        "moved_chip": HouseRule(
            lazy_gettext("Where does a moved chip go in the order?"),
            {"last": lazy_gettext("To the back"), "keeps_rank": lazy_gettext("Where it was first placed in the order")},
        ),
        "bonus_ties": HouseRule(
            lazy_gettext("When animals tie for an award, what happens to the next one?"),
            {
                "competition": lazy_gettext("The tie uses it up: two firsts, no second"),
                "dense": lazy_gettext("The next total still gets it"),
            },
        ),
    },
    view=_view,
    setup_view=partial(animal_choices, each=2),
    read_setup=partial(read_animals, each=2),
    outcome_view=_outcome_view,
    stylesheets=STYLESHEETS,
    scripts=SCRIPTS,
)
