"""Role cards that are kept one by one, and the deck that they add up to."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import TypeAlias, cast

import numpy as np

from vision.cards.deck import Deck, face_size
from vision.cards.loose import LooseCard
from vision.cards.plane import fit_plane
from vision.cards.row import CARDS_IN_A_SET
from vision.detections import Image

CardId: TypeAlias = tuple[int | None, int]
"""Colour set, and number from 1. Play teaches a role's picture, in no set."""

NUMBERS = range(1, CARDS_IN_A_SET + 1)

_ANALOGY_REACH = 4


@dataclass(frozen=True, eq=False)
class Album:
    cards: Mapping[CardId, LooseCard]

    @property
    def sets(self) -> set[int]:
        """Those of which any card is known."""
        return {colour_set for colour_set, _ in self.cards if colour_set is not None}

    @property
    def pictures(self) -> dict[int, LooseCard]:
        """One card for each number that is known."""
        return {number: card for (_, number), card in sorted(self.cards.items(), key=lambda item: item[0][1])}

    def with_numbers_swapped(self, first: int, second: int) -> "Album":
        swap = {first: second, second: first}
        return Album({(one, swap.get(number, number)): card for (one, number), card in self.cards.items()})

    def without_set(self, colour_set: int | None) -> "Album":
        return Album({key: card for key, card in self.cards.items() if key[0] != colour_set})

    def deck(self) -> Deck | None:
        """Of the sets that are whole, or lack one card whose art another colour shows. A game may never show it."""
        sets = [one for one in sorted(self.sets) if sum((one, number) in self.cards for number in NUMBERS) >= 3]
        if not sets or len(self.pictures) < CARDS_IN_A_SET:
            return None
        plane = fit_plane([np.array([card.quad for card in self.cards.values()])])
        known = {key: card.picture(*face_size(plane)) for key, card in self.cards.items() if key[0] is not None}
        whole = {one: row for one in sets if (row := _completed(known, one)) is not None}
        if not whole:
            return None
        faces = np.array(list(whole.values()))
        table = np.median([card.table_colour for card in self.cards.values()], axis=0)
        return Deck(tuple(whole), faces, plane, table, faces[0, :0])


def _completed(known: Mapping[CardId, Image], colour_set: int) -> list[Image] | None:
    faces = []
    for number in NUMBERS:
        if (colour_set, number) in known:
            faces.append(known[colour_set, number])
            continue
        guesses = [
            _recoloured(known[other, number], before, known[colour_set, art])
            for (other, art), before in known.items()
            if (other, number) in known and (colour_set, art) in known
        ]
        if not guesses:
            return None
        faces.append(np.median(guesses, axis=0).astype(np.uint8))
    return faces


def _recoloured(face: Image, before: Image, after: Image) -> Image:
    """`face` in another colour, given one other card in both: each pixel changes as the likest one near it did."""
    seen, was, became = (picture.astype(np.float32) for picture in (face, before, after))
    was *= np.median(seen.mean(axis=2) / (was.mean(axis=2) + 1))
    became *= np.median(was.mean(axis=2) / (became.mean(axis=2) + 1))
    change = became - was
    weights, total = np.zeros((*face.shape[:2], 1), np.float32), np.zeros_like(seen)
    for shift in product(range(-_ANALOGY_REACH, _ANALOGY_REACH + 1), repeat=2):
        unlike = np.square(seen - np.roll(was, shift, (0, 1))).mean(axis=2, keepdims=True)
        weight = 1 / (30 + unlike + 40 * np.square(shift).sum()) ** 3
        weights += weight
        total += weight * np.roll(change, shift, (0, 1))
    return cast(Image, (seen + total / weights).clip(0, 255).astype(np.uint8))
