"""Role cards learnt one at a time, in any order, and the deck that they add up to."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import TypeAlias, cast

import numpy as np

from vision.cards.deck import Deck, face_size
from vision.cards.likeness import Gallery, colour_gaps
from vision.cards.loose import LooseCard
from vision.cards.plane import fit_plane
from vision.cards.row import CARDS_IN_A_SET
from vision.cards.verdict import Judge
from vision.detections import Image

CardId: TypeAlias = tuple[int, int]
"""Colour set, and number from 1."""

NUMBERS = range(1, CARDS_IN_A_SET + 1)

_OTHER_HUE = 0.3
_SMALLEST_MARK = 25
_ANALOGY_REACH = 4


@dataclass(frozen=True)
class Likely:
    """What an album makes of a card. None is for new or unclear."""

    card: LooseCard
    """Framed and turned like the album's cards."""
    number: int | None = None
    colour_set: int | None = None


@dataclass(frozen=True, eq=False)
class Album:
    cards: Mapping[CardId, LooseCard]
    """In the order in which they were learnt."""

    @property
    def sets(self) -> set[int]:
        """Those of which any card is known."""
        return {colour_set for colour_set, _ in self.cards}

    @property
    def numbers(self) -> set[int]:
        """Those whose art is known, in any colour."""
        return {number for _, number in self.cards}

    def identify(self, card: LooseCard) -> Likely:
        if not self.cards:
            return Likely(card)
        found = self._gallery.same_art(card) or self._despite_blemishes(card)
        if found is None:
            return Likely(self._gallery.turned_alike(card))
        (_, number), framed = self._models[found[0]], found[1]
        return Likely(framed, number, self._colour_of(framed, number))

    def with_card(self, key: CardId, card: LooseCard) -> "Album":
        """Two arts cannot share a number, so a new art replaces the cards that had its number.

        With all four arts known there is no new one: the picture is at fault, and is not kept.
        """
        likely = self.identify(card)
        if likely.number == key[1]:
            return Album({**self.cards, key: likely.card})
        if likely.number is not None or len(self.numbers) == CARDS_IN_A_SET:
            return self
        return Album({**{other: known for other, known in self.cards.items() if other[1] != key[1]}, key: likely.card})

    def with_numbers_swapped(self, first: int, second: int) -> "Album":
        swap = {first: second, second: first}
        return Album({(one, swap.get(number, number)): card for (one, number), card in self.cards.items()})

    def without_set(self, colour_set: int) -> "Album":
        return Album({key: card for key, card in self.cards.items() if key[0] != colour_set})

    def deck(self) -> Deck | None:
        """Of the sets that are whole, or lack one card whose art another colour shows. A game may never show it."""
        sets = [one for one in sorted(self.sets) if sum((one, number) in self.cards for number in NUMBERS) >= 3]
        if not sets or len(self.numbers) < CARDS_IN_A_SET:
            return None
        plane = fit_plane([np.array([card.quad for card in self.cards.values()])])
        known = {key: card.picture(*face_size(plane)) for key, card in self.cards.items()}
        whole = {one: row for one in sets if (row := _completed(known, one)) is not None}
        if not whole:
            return None
        faces = np.array(list(whole.values()))
        table = np.median([card.table_colour for card in self.cards.values()], axis=0)
        return Deck(tuple(whole), faces, plane, table, faces[0, :0])

    @cached_property
    def _models(self) -> list[CardId]:
        """The first card learnt of each number, in order of number."""
        first = {number: (colour_set, number) for colour_set, number in reversed(list(self.cards))}
        return [first[number] for number in sorted(first)]

    @cached_property
    def _gallery(self) -> Gallery:
        return Gallery([self.cards[key] for key in self._models])

    def _despite_blemishes(self, card: LooseCard) -> tuple[int, LooseCard] | None:
        """With all four arts known, it is enough to rule out three."""
        found = self._gallery.closest(card) if len(self._models) == CARDS_IN_A_SET else None
        if found is None:
            return None
        faces = np.array([[self.cards[key].face for key in self._models]])
        verdict = Judge(faces, faces[0, :0]).weigh(found[1].face)
        return found if verdict.number_sure and verdict.number == found[0] else None

    def _colour_of(self, card: LooseCard, number: int) -> int | None:
        """Where a card differs from one of the same art is its colour mark, and its own set agrees with it there."""
        gaps = {key: colour_gaps(card, known) for key, known in self.cards.items()}
        marks = {colour_set: gap > _OTHER_HUE for (colour_set, art), gap in gaps.items() if art == number}
        alike = [colour_set for colour_set, mark in marks.items() if mark.sum() < _SMALLEST_MARK]
        if not alike:
            mark = np.mean(list(marks.values()), axis=0) > 0.5
            if mark.sum() < _SMALLEST_MARK:
                return None
            agreeing = {one for (one, _), gap in gaps.items() if np.median(gap[mark]) < 0.75 * _OTHER_HUE}
            alike = list(agreeing - marks.keys())
        return alike[0] if len(alike) == 1 else None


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
