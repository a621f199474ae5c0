"""Cards shown before a game: one colour's four at a time, in any order and direction."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Literal

from calibration.lesson import CARD_SETS
from vision.cards import Album, LooseCard
from vision.cards.album import NUMBERS
from vision.cards.likeness import Gallery


@dataclass
class CardShow:
    """What is made of the cards in one picture."""

    outcome: Literal["not_four", "mixed", "full", "known", "asking", "learnt"]
    cards: Sequence[LooseCard] = ()
    numbers: list[int | None] = field(default_factory=list)
    colour_set: int = 0
    id: str = field(default_factory=lambda: secrets.token_hex(4))

    @staticmethod
    def of(cards: Sequence[LooseCard], album: Album) -> "CardShow":
        if len(cards) != len(NUMBERS):
            return CardShow("not_four", cards)
        likely = [album.identify(card) for card in cards]
        known = [one.number for one in likely if one.number]
        colours = {one.colour_set for one in likely if one.colour_set is not None}
        unknown = [one.card for one in likely if not one.number]
        has_twins = len(set(known)) < len(known) or any(Gallery([a]).same_art(b) for a, b in combinations(unknown, 2))
        if has_twins or len(colours) > 1:
            return CardShow("mixed", cards)
        colour_set = min(colours or set(CARD_SETS) - album.sets, default=None)
        if colour_set is None:
            return CardShow("full", cards)
        is_known = all((colour_set, number) in album.cards for number in NUMBERS)
        return CardShow("known" if is_known else "asking", cards, [one.number for one in likely], colour_set)

    @property
    def choices(self) -> list[int]:
        return [number for number in NUMBERS if number not in self.numbers]

    @property
    def asked(self) -> int | None:
        """The position of the card whose number is needed. The last one goes without saying."""
        return self.numbers.index(None) if self.outcome == "asking" and len(self.choices) > 1 else None

    def answer(self, position: int, number: int) -> None:
        if position == self.asked and number in self.choices:
            self.numbers[position] = number

    def learnt_into(self, album: Album) -> Album:
        """Adds nothing while a question is open."""
        if self.outcome != "asking" or self.asked is not None:
            return album
        for card, number in zip(self.cards, self.numbers, strict=True):
            album = album.with_card((self.colour_set, number or self.choices[0]), card)
        self.outcome = "learnt"
        return album
