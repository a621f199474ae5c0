"""Hypothesis strategies that play whole games with legal moves."""

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from companion.games.registry import GAMES
from companion.games.roulette import POCKETS
from companion.records import Record

SEEDED = settings(
    derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)


def ushikoro_move(state, dice):
    awaiting = state.awaiting
    if dice.random() < 0.1:
        what = dice.choice(["cows", "stones"])
        places = [*range(state.setup.players), "supply", *(["ranch", "prairie"] if what == "cows" else [])]
        source = dice.choice([place for place in places if state.count(what, place)])
        target = dice.choice([place for place in places if place != source])
        count = dice.randint(1, state.count(what, source))
        return {"type": "adjust", "what": what, "count": count, "from": source, "to": target}
    if awaiting.kind == "reveal":
        return {"type": "reveal", "cards": [dice.choice(hand) for hand in awaiting.choices]}
    field = {"roll": "standing", "steal": "victim", "exchange": "accept"}[awaiting.kind]
    return {"type": awaiting.kind, field: dice.choice(awaiting.choices)}


def shuffle_move(state, dice):
    choices = state.awaiting.choices
    if state.awaiting.kind == "bet":
        by = dice.choice(state.free_bettors)
        return {"type": "bet", "chip": dice.choice(choices), "pocket": dice.choice(POCKETS), "by": by}
    if state.awaiting.kind == "result":
        return {"type": "result", "pocket": dice.choice(choices)}
    return {"type": "unmask", "shills": dice.sample(choices, dice.randint(1, len(choices) - 1))}


def battle_move(state, dice):
    awaiting = state.awaiting
    unseen = dice.choice([colour for colour in POCKETS if state.unseen(colour)])
    if state.takes_face_up and dice.random() < 0.5:
        return {"type": "face_up", "card": unseen}
    if awaiting.kind == "result":
        return {"type": "result", "pocket": unseen}
    if awaiting.kind == "move" and dice.random() < 0.4:
        return {"type": "pass"}
    chip = dice.choice(awaiting.choices)
    placed = state.layout.find(chip)
    pocket = dice.choice([pocket for pocket in POCKETS if not placed or pocket != placed.pocket])
    shown = {"shown": unseen} if state.lap > 1 and dice.random() < 0.8 else {}
    return {"type": awaiting.kind, "chip": chip, "pocket": pocket, **shown}


NEXT_MOVE = {"ushikoro": ushikoro_move, "shuffleroulette": shuffle_move, "battleroulette": battle_move}


def play_out(name, players, first, options, dice):
    """A finished game's record and its steps."""
    steps = [GAMES[name].start(players, first, options)]
    while not steps[-1].state.finished:
        assert len(steps) < 200, "the game does not end"
        steps.append(steps[-1].state.apply(NEXT_MOVE[name](steps[-1].state, dice)))
    names = tuple(f"Player {seat}" for seat in range(players))
    return Record(name, names, first, options, tuple(step.move for step in steps[1:])), steps


@st.composite
def games(draw, name):
    game = GAMES[name]
    players = draw(st.sampled_from(game.player_counts))
    options = {option: draw(st.sampled_from(values)) for option, values in game.house_rules.items()}
    return play_out(name, players, draw(st.integers(0, players - 1)), options, draw(st.randoms(use_true_random=True)))


def after(game, moves, players=3, **options):
    """The last step of a game that starts with these moves."""
    step = game.start(players, 0, options)
    for move in moves:
        step = step.state.apply(move)
    return step
