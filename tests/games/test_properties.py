"""What holds in every game, whatever the players do."""

import json
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from companion.games.battleroulette import DECK
from companion.games.errors import GameError
from companion.games.put_back import put_back
from companion.games.registry import GAMES
from companion.games.roulette import POCKETS
from companion.records import outcome, parse_records, record_from_json, replay
from tests.games.playouts import SEEDED, games

REFERENCE_GAMES = Path(__file__).parents[3] / "shared" / "games.jsonl"


def pieces(state):
    places = [*range(state.setup.players), "supply", "ranch", "prairie"]
    return Counter({(what, place): state.count(what, place) for what in ("cows", "stones") for place in places})


def carried_out(table, transfers):
    table = table.copy()
    for transfer in transfers:
        table[transfer.what, transfer.source] -= transfer.count
        table[transfer.what, transfer.target] += transfer.count
        assert transfer.count > 0
        assert table[transfer.what, transfer.source] >= 0
    return table


@pytest.mark.parametrize("name", GAMES)
@SEEDED
@given(data=st.data())
def test_every_game_ends_with_winners_and_its_record_replays_to_the_same_states(name, data):
    record, steps = data.draw(games(name))
    assert steps[-1].state.winners
    assert steps[-1].state.awaiting is None
    assert steps[-1].events[-1].kind == "game_over"
    assert not any(step.state.winners for step in steps[:-1])
    (reread,) = parse_records(record.dumps().encode(), "game.json")
    assert replay(reread) == tuple(steps)


@SEEDED
@given(games("ushikoro"))
def test_the_events_account_for_all_16_cows_and_15_stones(game):
    table = Counter({("cows", "supply"): 12, ("cows", "ranch"): 2, ("cows", "prairie"): 2, ("stones", "supply"): 15})
    for step in game[1]:
        for event in step.events:
            table = carried_out(table, event.transfers)
            assert (event.values["ranch"], event.values["prairie"]) == (
                table["cows", "ranch"],
                table["cows", "prairie"],
            )
        state = step.state
        assert table == pieces(state)
        assert state.supply_cows + state.ranch + state.prairie + sum(state.cows) == 16
        assert state.supply_stones + sum(state.stones) == 15
        assert min(pieces(state).values()) >= 0


@SEEDED
@given(games("ushikoro"), st.data())
def test_putting_back_restores_any_other_moment(game, data):
    now, wanted = (data.draw(st.sampled_from(game[1])).state for _ in range(2))
    assert carried_out(pieces(now), put_back(now, wanted).transfers) == pieces(wanted)


@SEEDED
@given(games("shuffleroulette"))
def test_shuffleroulette_settles_every_chip_and_the_better_team_wins(game):
    state = game[1][-1].state
    assert len(state.rounds) == 4
    for played in state.rounds:
        assert sorted(payout.bet.chip for payout in played.payouts) == list(range(state.setup.players))
        assert all((payout.points > 0) == (payout.bet.pocket == played.hit) for payout in played.payouts)
    assert sum(state.scores) == sum(payout.points for played in state.rounds for payout in played.payouts)
    if losers := [seat for seat in range(state.setup.players) if seat not in state.winners]:
        assert state.winners in (state.guests, state.shills)
        assert state.team_total(state.winners) > state.team_total(losers)
    else:
        assert state.team_total(state.guests) == state.team_total(state.shills)


@SEEDED
@given(games("battleroulette"))
def test_battleroulette_keeps_to_its_deck_and_everyone_leads_once(game):
    record, steps = game
    for step in steps:
        assert sum(map(step.state.odds, POCKETS)) == 1
        assert all(0 <= step.state.unseen(colour) <= DECK[colour] for colour in POCKETS)
    state = steps[-1].state
    assert [*dict.fromkeys(step.state.lead for step in steps)] == [*state.setup.clockwise_from(record.first)]
    assert {"highest", "lowest"} <= {award.place for award in state.awards}
    assert sum(state.scores) == sum(state.totals) + sum(award.points for award in state.awards)


VALUES = st.sampled_from(
    [-1, 0, 1, 2, 3, 9, 10**30, 1.5, True, None, "red", "cows", "ranch", "", [], [0], [1, 2, 3], {}]
)
FIELDS = [
    "cards",
    "standing",
    "victim",
    "accept",
    "what",
    "count",
    "from",
    "to",
    "chip",
    "pocket",
    "by",
    "shills",
    "shown",
]


@pytest.mark.parametrize("name", GAMES)
@SEEDED
@given(data=st.data())
def test_a_damaged_or_misplaced_move_is_played_or_refused_in_one_line(name, data):
    record, steps = data.draw(games(name))
    damage = data.draw(st.dictionaries(st.sampled_from(FIELDS), VALUES, max_size=3))
    move = {**data.draw(st.sampled_from(record.moves)), **damage}
    for step in steps:
        try:
            played = step.state.apply(move)
        except GameError as error:
            assert len(error.describe(record.players).splitlines()) == 1
        else:
            assert step.state.apply(json.loads(json.dumps(played.move))) == played


@pytest.mark.slow
@pytest.mark.skipif(not REFERENCE_GAMES.exists(), reason="the reference games in ../shared are not here")
def test_the_reference_games_end_as_they_should():
    cases = [json.loads(line) for line in REFERENCE_GAMES.read_text(encoding="utf-8").splitlines()]
    assert cases
    for case in cases:
        assert outcome(replay(record_from_json(case["record"]))[-1].state) == case["result"]
