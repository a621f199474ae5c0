"""Card recognition on filmed tables, in every stand-in style: how often it is right, and what it costs.

Run with `uv run python -m benchmarks.cards`.
"""

import json
import math
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import TypeVar

import click
import cv2
import numpy as np

from models.training.film import Film
from models.training.film.art import STYLES, Style
from models.training.scenes.sensor import photograph
from vision.cards import Deck, learn_deck
from vision.detections import Card, Point
from vision.images import load_image, resize

_SEATS = 4
_ORDINARY_WEBCAM = 0.5
_Result = TypeVar("_Result")


class _Costs:
    def __init__(self) -> None:
        self.seconds: defaultdict[str, list[float]] = defaultdict(list)

    def of(self, name: str, work: Callable[..., _Result], *arguments: object) -> _Result:
        start = time.process_time()
        result = work(*arguments)
        self.seconds[name].append(time.process_time() - start)
        return result


@click.command()
@click.option("--reveals", default=25, help="Four-card reveals for each style.")
def main(reveals: int) -> None:
    cv2.setNumThreads(1)
    costs = _Costs()
    for style in STYLES:
        click.echo(json.dumps({"style": style, **_outcomes(style, reveals, costs)}))
    medians = {name: median(seconds) for name, seconds in costs.seconds.items()}
    figures = {f"{name}_cpu_ms": round(1000 * seconds, 1) for name, seconds in medians.items()}
    ratios = {f"{name}_over_720p": round(medians[name] / medians["720p"], 2) for name in ("region", "4k")}
    click.echo(json.dumps(figures | ratios))


def _outcomes(style: Style, reveals: int, costs: _Costs) -> Counter[str]:
    film, random = Film((1280, 720), style=style), np.random.default_rng(0)
    deck = _taught(film, costs)
    counts = Counter({"sure_and_right": 0, "unsure": 0, "missed": 0, "sure_and_wrong": 0, "invented": 0})
    for reveal in range(reveals):
        numbers = random.integers(1, 5, _SEATS).tolist()
        for field in ("ranch", "prairie"):
            film.table.set_herd(field, int(random.integers(7)))
        for seat, number in enumerate(numbers):
            film.table.take_back_discards(seat)
            film.table.lay_card(seat, number)
            film.table.discard(seat)
            film.table.lay_card(seat, number, colour_set=(seat + reveal) % _SEATS)
        film.lamp(on=bool(reveal % 2))
        picture = photograph(random, film.still(), _ORDINARY_WEBCAM)
        cards = set(costs.of("720p", deck.find, picture))
        for seat, number in enumerate(numbers):
            card = _card_at(film.card_centre(seat), cards)
            cards -= {card}
            counts[_outcome(card, (seat + reveal) % _SEATS, number)] += 1
        counts["invented"] += len(cards)
        x, y = (round(value) for value in film.card_centre(0))
        costs.of("region", deck.find, picture, (x - 80, y - 80, x + 80, y + 80))
        costs.of("4k", deck.find, resize(picture, 3840, 2160))
    return counts


def _taught(film: Film, costs: _Costs) -> Deck:
    with TemporaryDirectory() as scratch:
        folder = film.write_teaching_folder(Path(scratch), photos_a_pose=0)
        photos = {number: load_image(folder / f"cards-{number}.jpg") for number in range(_SEATS)}
        return costs.of("learning", learn_deck, photos, load_image(folder / "empty.jpg"))


def _card_at(place: Point, cards: set[Card]) -> Card | None:
    return next((card for card in cards if math.dist(place, (card.x, card.y)) < 40), None)


def _outcome(card: Card | None, colour_set: int, number: int) -> str:
    if card is None or not card.sure:
        return "missed" if card is None else "unsure"
    return "sure_and_right" if (card.colour_set, card.number) == (colour_set, number) else "sure_and_wrong"


if __name__ == "__main__":
    main()
