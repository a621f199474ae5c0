import pytest

from companion.games.errors import IllegalMoveError, MalformedMoveError, SetupError
from companion.games.protocol import Transfer
from companion.games.put_back import put_back
from companion.games.ushikoro import USHIKORO
from tests.games.playouts import after


def reveal(*cards):
    return {"type": "reveal", "cards": list(cards)}


def roll(standing):
    return {"type": "roll", "standing": standing}


def adjust(what, count, source, target):
    return {"type": "adjust", "what": what, "count": count, "from": source, "to": target}


def give(seat, stones):
    return adjust("stones", stones, "supply", seat)


def play(*moves, **setup):
    return after(USHIKORO, moves, **setup)


def kinds(step):
    return [event.kind for event in step.events]


def test_turn_one_starts_with_three_cows_a_field():
    state = play().state
    assert (state.turn, state.ranch, state.prairie, state.supply_cows, state.awaiting.kind) == (1, 3, 3, 10, "reveal")


def test_the_events_between_two_inputs_run_through_the_phases_in_order():
    step = play(reveal(1, 2, 2), roll(2))
    assert [(event.turn, event.phase, event.kind) for event in step.events] == [
        (1, "act", "roll"),
        (1, "set_aside", "set_aside"),
        (1, "exchange", "exchange"),
        (1, "pass_die", "pass_die"),
        (2, "refill", "refill"),
    ]
    assert (step.state.cows, step.state.holder, step.state.ranch) == ((1, 0, 0), 1, 2)


def test_the_last_cow_in_the_supply_goes_to_the_ranch():
    state = play(adjust("cows", 9, "supply", 0), reveal(1, 1, 1)).state
    assert (state.ranch, state.prairie, state.supply_cows) == (4, 3, 0)


def test_an_empty_ranch_gives_no_stone_and_no_roll():
    step = play(adjust("cows", 3, "ranch", "supply"), reveal(1, 2, 2))
    assert "no_roll" in kinds(step)
    assert (step.state.stones, step.state.turn) == ((0, 0, 0), 2)


def test_a_gain_stops_when_the_stones_run_out():
    event = play(give(1, 14), reveal(4, 2, 2), roll(4)).events[0]
    assert (event.values["standing"], event.values["gained"]) == (4, 1)


@pytest.mark.parametrize(("guards", "stones"), [(True, (2, 0, 0)), (False, (1, 0, 1))])
def test_collided_cowherds_guard_unless_the_house_rule_says_not(guards, stones):
    step = play(give(0, 2), reveal(1, 1, 2), resting_cowherd_guards=guards)
    assert step.state.stones == stones
    assert [event.house_rule for event in step.events if event.rule == "theft"] == ["resting_cowherd_guards"]


def test_the_victim_is_asked_for_only_when_there_is_a_choice():
    state = play(give(1, 1), give(2, 1), reveal(2, 3, 3)).state
    assert (state.awaiting.kind, state.awaiting.choices) == ("steal", (1, 2))
    assert state.apply({"type": "steal", "victim": 2}).state.stones == (1, 1, 0)
    assert state.apply(adjust("stones", 1, 2, "supply")).state.stones == (1, 0, 0)


def test_collided_drovers_pay_a_lone_shrine_maiden_what_they_have():
    step = play(give(0, 1), reveal(3, 3, 4))
    assert step.state.stones == (0, 0, 1)
    assert [event.values["count"] for event in step.events if event.rule == "resting_tribute"] == [1, 0]


@pytest.mark.parametrize(
    ("options", "cows"),
    [
        ({}, (0, 0, 0)),
        ({"exchange_after_all_collide": True}, (2, 1, 0)),
        ({"exchange_after_all_collide": True, "exchange": "once"}, (1, 1, 0)),
    ],
)
def test_exchange_after_everyone_collides(options, cows):
    assert play(give(0, 9), give(1, 6), reveal(1, 1, 1), **options).state.cows == cows


def test_a_player_who_declines_the_exchange_is_out_for_that_turn_only():
    yes, no = ({"type": "exchange", "accept": accept} for accept in (True, False))
    start = [give(0, 3), give(1, 6), reveal(4, 2, 2), roll(0)]
    asked = [play(*start, *answers, exchange="optional").state.awaiting for answers in ([], [no], [no, yes])]
    assert [(awaiting.kind, awaiting.seat) for awaiting in asked] == [("exchange", 0), ("exchange", 1), ("exchange", 1)]
    state = play(*start, no, yes, yes, exchange="optional").state
    assert (state.cows, state.stones, state.turn) == ((0, 2, 0), (3, 0, 0), 2)
    assert state.apply(reveal(2, 4, 4)).state.apply(roll(0)).state.turn == 3  # The Rustler emptied the Ranch.


def test_cards_come_back_after_turn_three_and_a_tie_is_shared():
    lap = [reveal(card, card) for card in (1, 2, 3)]
    assert play(*lap[:2], players=2).state.hands == ((3, 4), (3, 4))
    assert "take_back" in kinds(play(*lap, players=2))
    end = play(*lap, *lap, players=2)
    assert (end.state.winners, end.state.turn) == ((0, 1), 6)
    assert end.state.apply(give(1, 1)).state.winners == (1,)


def test_an_adjustment_changes_the_roll_that_is_due():
    state = play(reveal(4, 2, 2)).state
    assert state.awaiting.cows == 4
    assert state.apply(adjust("cows", 1, "prairie", "supply")).state.awaiting.cows == 3
    assert state.apply(adjust("cows", 4, "prairie", "supply")).state.awaiting.kind == "reveal"


def test_undoing_across_a_turn_says_what_to_put_back():
    before, now = play(reveal(4, 2, 2)).state, play(reveal(4, 2, 2), roll(2)).state
    back = put_back(now, before)
    assert set(back.transfers) == {
        Transfer("cows", 1, "ranch", "supply"),
        Transfer("cows", 1, "prairie", "supply"),
        Transfer("stones", 2, 0, "supply"),
    }
    assert (back.die, back.face_up, back.to_hand) == ((0, 1), (4, 2, 2), False)
    assert put_back(before, play().state).to_hand


@pytest.mark.parametrize(
    ("moves", "code"),
    [
        ([roll(0)], "out_of_order"),
        ([reveal(1, 2)], "card_count"),
        ([reveal(1, 2, 5)], "no_such_card"),
        ([reveal(1, 1, 1), reveal(1, 2, 2)], "card_spent"),
        ([reveal(4, 2, 2), roll(5)], "standing_count"),
        ([reveal(4, 2, 2), roll(-1)], "standing_count"),
        ([give(1, 1), give(2, 1), reveal(2, 3, 3), {"type": "steal", "victim": 0}], "bad_victim"),
        ([give(0, 16)], "not_enough"),
        ([give(0, -1)], "nothing_moved"),
        ([give(-1, 1)], "no_such_seat"),
        ([give("ranch", 1)], "stones_on_field"),
        ([reveal(card, card, card) for card in (1, 2, 3, 1, 2, 3, 4)], "game_over"),
    ],
)
def test_illegal_moves_are_refused(moves, code):
    state = play(*moves[:-1]).state
    with pytest.raises(IllegalMoveError) as refusal:
        state.apply(moves[-1])
    assert refusal.value.code == code


@pytest.mark.parametrize("move", [None, {}, {"type": "bet"}, {"type": "roll"}, roll(True), roll(1.5), roll("2")])
def test_malformed_moves_are_told_apart_from_illegal_ones(move):
    with pytest.raises(MalformedMoveError):
        play().state.apply(move)


@pytest.mark.parametrize(
    "setup", [(1, 0, {}), (5, 0, {}), (3, 3, {}), (3, 0, {"bet_order": "table"}), (3, 0, {"resting_cowherd_guards": 1})]
)
def test_bad_setups_are_refused(setup):
    with pytest.raises(SetupError):
        USHIKORO.start(*setup)
