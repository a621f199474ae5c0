"""Whole games from made-up sightings, with players who do not wait for the tablet."""

import random

import pytest

from companion.games.ushikoro import USHIKORO
from tests.camera.made_up import Sitting


def random_game(players, chance):
    """Each move, with what was awaited when it was made."""
    state, game = USHIKORO.start(players).state, []
    while awaiting := state.awaiting:
        if awaiting.kind == "reveal":
            move = {"type": "reveal", "cards": [chance.choice(hand) for hand in awaiting.choices]}
        else:
            key = "standing" if awaiting.kind == "roll" else "victim"
            move = {"type": awaiting.kind, key: chance.choice(awaiting.choices)}
        game.append((move, awaiting))
        state = state.apply(move).state
    return game


def catch_up_by_tapping(at, moves, played, cards_taught):
    """Answers whatever the tablet asks about moves that have been played; gives how many taps that took."""
    taps = 0
    while len(at.moves) < played:
        move = moves[len(at.moves)]
        assert at.question or move["type"] == "steal" or (move["type"] == "reveal" and not cards_taught)
        at.tap(move["type"], **{key: value for key, value in move.items() if key != "type"})
        taps += 1
    return taps


@pytest.mark.parametrize("cards_taught", [True, False], ids=["cards read", "cards tapped"])
@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("lateness", [0, 3], ids=["prompt", "moves behind"])
def test_late_answers_end_in_the_right_record(players, cards_taught, lateness):
    for seed in range(12):
        chance = random.Random(seed)
        game = random_game(players, chance)
        moves, at = [move for move, _ in game], Sitting(players, cards_taught, seed)
        taps = unclear = 0
        for played, (move, awaiting) in enumerate(game, 1):
            if move["type"] == "reveal":
                hidden = chance.randrange(players) if cards_taught and chance.random() < 0.2 else None
                at.reveal(*(None if seat == hidden else card for seat, card in enumerate(move["cards"])))
                at.wait(4.5)
                unclear += hidden is not None or not cards_taught
            elif move["type"] == "roll":
                poses = "S" * move["standing"] + "f" * (awaiting.cows - move["standing"])
                unsure = chance.random() < 0.25
                at.throw(poses[:-1] + "?" if unsure else poses)
                if chance.random() < 0.3:
                    at.throw("S" * awaiting.cows)
                at.clear()
                unclear += unsure
            taps += catch_up_by_tapping(at, moves, played - lateness, cards_taught)
            assert at.moves == moves[: len(at.moves)], f"seed {seed}"
        taps += catch_up_by_tapping(at, moves, len(moves), cards_taught)
        assert at.moves == moves, f"seed {seed}"
        assert taps <= unclear + sum(move["type"] == "steal" for move in moves), f"seed {seed}"
