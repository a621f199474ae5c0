"""The variables of templates/roulette/board.html."""

from dataclasses import dataclass
from typing import Any

from flask_babel import lazy_gettext

from companion.games.roulette import POCKETS, Bet, BetLayout, Pocket
from companion.match import Snapshot
from companion.web.boards import HouseRule
from companion.web.roulette.animals import chips_for
from companion.web.roulette.fixes import round_start

STYLESHEETS = ("css/chips.css", "css/roulette.css", "css/roulette-results.css", "css/roulette-stages.css")
SCRIPTS = ("js/roulette/betting.js", "js/roulette/fixes.js")

BET_ORDER_RULE = HouseRule(
    lazy_gettext("Which chips count toward a chip’s place?"),
    {"pocket": lazy_gettext("Only those on the same pocket"), "table": lazy_gettext("All the chips on the table")},
)


@dataclass(frozen=True)
class Slot:
    """A place in a pocket's queue. It is `taken` without a `bet` when a chip on another pocket has that rank."""

    prize: int
    bet: Bet | None
    taken: bool
    next: bool


def table_view(snapshot: Snapshot, layout: BetLayout, each: int) -> dict[str, Any]:
    chips = chips_for(snapshot.seats, each)
    return {
        "POCKETS": POCKETS,
        "chips": chips,
        "each": each,
        "queues": {pocket: _slots(layout, pocket, len(chips)) for pocket in POCKETS},
        "round_steps": snapshot.steps[round_start(snapshot.moves) :],
        "undone": snapshot.redo[0].move if snapshot.redo else None,
    }


def shows_payout(snapshot: Snapshot) -> bool:
    """From the hit card until someone taps on. Coming back to that moment by undo does not spin the wheel again."""
    if snapshot.scene.stage or snapshot.last_step.move.get("type") != "result":
        return False
    return snapshot.change in ("move", "redo") or (snapshot.change == "resume" and not snapshot.state.finished)


def _slots(layout: BetLayout, pocket: Pocket, chips: int) -> list[Slot]:
    ranked = {layout.rank(bet): bet for bet in layout.queue(pocket)}
    free = layout.next_rank(pocket)
    return [Slot(layout.prize(rank), ranked.get(rank), rank < free, rank == free) for rank in range(1, chips + 1)]
