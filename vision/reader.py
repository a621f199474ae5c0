"""One reading of a picture: pieces and cards together."""

from dataclasses import dataclass, replace
from typing import TypeVar

from vision.cards import Deck
from vision.classifier import Classifier
from vision.detections import Box, Card, Cow, Detections, Die, Image, Stone
from vision.pieces import read_pieces

_Piece = TypeVar("_Piece", Cow, Die, Stone)


@dataclass(frozen=True)
class Reader:
    """Reads with whatever has been taught. Without a deck it sees no cards."""

    classifier: Classifier | None = None
    deck: Deck | None = None

    def read(self, image: Image, region: Box | None = None, counting: bool = False) -> Detections:
        """Everything whose centre is in `region`, or in the whole picture. `counting` spends no time on poses."""
        pieces = read_pieces(image, self.classifier, region, counting)
        if self.deck is None:
            return pieces
        # A card that only reaches into the region can still have a cow printed on that part.
        cards = self.deck.find_touching(image, region)
        return replace(
            pieces,
            cows=_real(pieces.cows, self.deck, image, cards),
            weak_cows=_real(pieces.weak_cows, self.deck, image, cards),
            dice=_real(pieces.dice, self.deck, image, cards),
            stones=_real(pieces.stones, self.deck, image, cards),
            cards=tuple(card for card in cards if card.is_in(region)),
        )


def _real(pieces: tuple[_Piece, ...], deck: Deck, image: Image, cards: tuple[Card, ...]) -> tuple[_Piece, ...]:
    return tuple(
        piece
        for piece in pieces
        if not any(deck.is_printed_on(card, image, (piece.x, piece.y), piece.size) for card in cards)
    )
