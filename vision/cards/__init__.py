"""Role cards: taught from a photo of each colour's four, or grouped into pictures as they are played."""

from vision.cards.album import Album
from vision.cards.deck import Deck
from vision.cards.learning import DeckError, learn_deck
from vision.cards.loose import LooseCard, find_loose_cards
from vision.cards.pictures import Pictures

__all__ = ["Album", "Deck", "DeckError", "LooseCard", "Pictures", "find_loose_cards", "learn_deck"]
