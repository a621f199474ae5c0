"""One reading of a picture: pieces and cards together."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from vision.cards import Deck, Pictures
from vision.cards.likeness import is_printed_on
from vision.detections import Box, Card, Cow, Detections, Die, Image, Point, Stone
from vision.pieces.classifier import Classifier
from vision.pieces.examiner import Examiner, doubts_pose, doubts_presence
from vision.pieces.reading import read_pieces
from vision.view.light import restored

_Piece = TypeVar("_Piece", Cow, Die, Stone)


@dataclass(frozen=True)
class Reader:
    """Reads with whatever has been taught. Without a deck it sees no cards."""

    classifier: Classifier | None = None
    deck: Deck | Pictures | None = None
    examiner: Examiner | None = None
    doubted_faces: frozenset[int] = frozenset()
    """Die values that teaching saw read off another face, and that are never sure."""

    def read(self, image: Image, region: Box | None = None) -> Detections:
        """Everything whose centre is in `region`, or in the whole picture."""
        seen = self.with_cards(image, region, self.read_pieces(image, region))
        cows = self.second_opinion(image, seen.cows)
        refused = tuple(cow for cow in cows if cow.presence < 0.5)
        return replace(seen, cows=tuple(cow for cow in cows if cow not in refused), weak_cows=seen.weak_cows + refused)

    def read_pieces(
        self, image: Image, region: Box | None = None, wanted: Callable[[Point], bool] = lambda _: True
    ) -> Detections:
        """The first reading alone: no second opinion, and no cards."""
        pieces = read_pieces(image, self.classifier, region, wanted)
        dice = tuple(replace(die, sure=False) if die.value in self.doubted_faces else die for die in pieces.dice)
        return replace(pieces, dice=dice)

    def is_doubted(self, cow: Cow) -> bool:
        """Whether `second_opinion` would spend time on it."""
        doubtful = doubts_pose(cow.chance_standing) or doubts_presence(cow.presence)
        return doubtful and not cow.examined and self.examiner is not None

    def second_opinion(self, image: Image, cows: Sequence[Cow]) -> tuple[Cow, ...]:
        """The same cows in the same order, with the doubted ones weighed again. Any thread may call it."""
        if not (self.classifier and self.examiner and any(map(self.is_doubted, cows))):
            return tuple(cows)
        image = restored(image, self.classifier.light)
        return tuple(
            self.examiner.revised(image, cow, self.classifier.sizes) if self.is_doubted(cow) else cow for cow in cows
        )

    def with_cards(
        self, image: Image, region: Box | None, pieces: Detections, dice: Sequence[Die] = (), known: Sequence[Card] = ()
    ) -> Detections:
        """Adds the cards but the `known`, and drops the pieces that are only printed on them. `dice` lie there too."""
        if self.deck is None:
            return pieces
        # A card that only reaches into the region can still have a cow printed on that part.
        cards = self.deck.find_touching(image, region, known, [*dice, *pieces.dice])
        return replace(self.without_print(image, cards, pieces), cards=tuple(one for one in cards if one.is_in(region)))

    def without_print(self, image: Image, cards: Sequence[Card], pieces: Detections) -> Detections:
        faces = [(card, face) for card in cards if self.deck and (face := self.deck.face_of(card)) is not None]

        def real(found: tuple[_Piece, ...]) -> tuple[_Piece, ...]:
            return tuple(one for one in found if not any(is_printed_on(*face, image, one) for face in faces))

        # A picture may have been met with the turn die on it.
        dice = pieces.dice if isinstance(self.deck, Pictures) else real(pieces.dice)
        cows, weak_cows = real(pieces.cows), real(pieces.weak_cows)
        return replace(pieces, cows=cows, weak_cows=weak_cows, dice=dice, stones=real(pieces.stones))
