"""Role cards: learnt from a photo of each colour's four, then found anywhere on the table."""

from vision.cards.deck import Deck
from vision.cards.learning import DeckError, learn_deck
from vision.cards.row import find_row

__all__ = ["Deck", "DeckError", "find_row", "learn_deck"]
