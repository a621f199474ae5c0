"""Where the score chart's lines and ticks go, in the units of its SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

WIDTH, HEIGHT = 480, 290
_LEFT, _RIGHT, _TOP, _BOTTOM = 46, 22, 18, 38
_MOST_TICKS = 6
_TICK_STEPS = (1, 2, 5, 10, 20, 50)
_SPREAD = 3.0  # sideways, between seats, so that equal scores do not hide one another


@dataclass(frozen=True)
class Chart:
    """`lines` are each seat's points; ticks are a value and its place on the axis."""

    lines: list[list[tuple[float, float]]]
    turn_ticks: list[tuple[int, float]]
    score_ticks: list[tuple[int, float]]
    width: int = WIDTH
    height: int = HEIGHT
    left: int = _LEFT


def lay_out(scores: Sequence[Sequence[int]]) -> Chart:
    """`scores` are by turn, from the start, then by seat."""
    lowest, highest = min(map(min, scores)), max(map(max, scores))
    step = next((step for step in _TICK_STEPS if highest - lowest <= step * _MOST_TICKS), _TICK_STEPS[-1])
    bottom = math.floor(lowest / step) * step
    top = max(math.ceil(highest / step) * step, bottom + step)
    seats = len(scores[0])

    def x(turn: int, shift: float = 0.0) -> float:
        return round(_LEFT + (WIDTH - _LEFT - _RIGHT) * turn / max(len(scores) - 1, 1) + shift, 1)

    def y(score: int) -> float:
        return round(_TOP + (HEIGHT - _TOP - _BOTTOM) * (top - score) / (top - bottom), 1)

    return Chart(
        lines=[
            [(x(turn, (seat - (seats - 1) / 2) * _SPREAD), y(row[seat])) for turn, row in enumerate(scores)]
            for seat in range(seats)
        ],
        turn_ticks=[(turn, x(turn)) for turn in range(1, len(scores))],
        score_ticks=[(score, y(score)) for score in range(bottom, top + 1, step)],
    )
