"""Whole games from made-up observations, with players who do not wait for the tablet."""

import math
import random

import pytest

from tests.camera.made_up import Sitting
from tests.camera.whole_table import random_game

pytestmark = pytest.mark.slow


def act_out(at, move, awaiting, chance):
    """With a herd counted first, an unsure cow or tidying now and then. Gives how many cows were unsure."""
    if move["type"] == "reveal":
        at.reveal(*move["cards"])
    if move["type"] != "roll":
        return 0
    poses = "S" * move["standing"] + "f" * (awaiting.cows - move["standing"])
    if unsure := chance.random() < 0.25:
        poses = poses[:-1] + {"S": "?", "f": "¿"}[poses[-1]]
    if chance.random() < 0.3:
        at.roll("S" * awaiting.cows, tumbled=False)
    at.roll(poses)
    return unsure


@pytest.mark.parametrize("players", [2, 3, 4])
def test_nobody_taps_and_no_move_is_wrong_in_silence(players):
    for seed in range(2):
        chance, at = random.Random(seed), Sitting(players, seed=seed)
        game = random_game(players, chance)
        unsure = sum(act_out(at, move, awaiting, chance) for move, awaiting in game)
        at.wait(math.inf)
        moves = [move for move, _ in game]
        thefts = [position for position, move in enumerate(moves) if move["type"] == "steal"]
        wrong = [position for position, move in enumerate(moves) if at.moves[position : position + 1] != [move]]
        assert not wrong or wrong[0] in at.doubts, f"seed {seed}"
        assert wrong or len(at.doubts) <= unsure + len(thefts), f"seed {seed}"


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("lateness", [0, 2], ids=["prompt", "moves behind"])
def test_cards_and_thefts_tapped_late_find_their_rolls(players, lateness):
    for seed in range(2):
        chance, at = random.Random(seed), Sitting(players, cards_taught=False, seed=seed)
        game = random_game(players, chance)
        moves = [move for move, _ in game]
        for played in range(1, len(game) + lateness + 1):
            if played <= len(game):
                move, awaiting = game[played - 1]
                # The cards are played out of the camera's view.
                at.wait(5) if move["type"] == "reveal" else act_out(at, move, awaiting, chance)
            if (due := played - lateness - 1) >= 0 and moves[due]["type"] != "roll":
                at.give(due, moves[due])
        # An unsure cow may be read the wrong way, but then that roll is in doubt.
        wrong = next((position for position, move in enumerate(moves) if at.moves[position:][:1] != [move]), None)
        assert wrong is None or wrong in at.doubts, f"seed {seed}"
