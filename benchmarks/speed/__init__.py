"""The camera's speed and memory. Run it as `python -m benchmarks.speed`."""

from typing import NamedTuple


class Figure(NamedTuple):
    measure: str
    value: float
    target: float
    """The most that is allowed."""
    unit: str
    detail: str
