"""The taught role cards, and finding them in a picture."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from vision.cards.plane import Plane
from vision.cards.quads import as_points, flatten, quad_of
from vision.cards.row import CARDS_IN_A_SET
from vision.cards.search import HALF_DIAGONAL, CardSearch, Placement
from vision.cards.verdict import CELL, FACE_WIDTH, Identity, Judge, lamp_warmth
from vision.detections import Box, Card, Floats, Image
from vision.transforms import scaling

_FORMAT = 1
_MOST_SETS = 8
_MOST_DECOYS = 8
_BRIGHTNESS = (0.114, 0.587, 0.299)
_WORTH_A_SECOND_LOOK, _BEYOND_DOUBT = 0.5, 0.8


@dataclass(frozen=True, eq=False)
class Deck:
    sets: tuple[int, ...]
    faces: NDArray[np.uint8]
    """Sets × numbers × height × width × BGR, upright."""
    plane: Plane
    table_colour: Floats
    decoys: NDArray[np.uint8]
    """Things on the empty table, such as field cards, that resemble a role card."""

    def find(self, image: Image, region: Box | None = None) -> tuple[Card, ...]:
        """The face-up role cards centred in `region`, or in the whole picture, from left to right."""
        return tuple(card for card in self._cards(image, region, 0) if card.is_in(region))

    def find_touching(
        self, image: Image, region: Box | None, known: Sequence[Card] = (), _dice: object = ()
    ) -> tuple[Card, ...]:
        """As `find`, with the cards that may only reach into the region, and without the `known`."""
        return self._cards(image, region, HALF_DIAGONAL, known)

    def face_of(self, card: Card) -> Image:
        return self.picture(card.colour_set or 0, card.number)

    def picture(self, colour_set: int, number: int) -> Image:
        return cast(Image, self.faces[self.sets.index(colour_set), number - 1])

    def colour(self, colour_set: int) -> str:
        """The colour, as #rrggbb, of the parts where this set differs most from the others."""
        own = self.faces[self.sets.index(colour_set)]
        hues = self.faces - self.faces.mean(axis=-1, keepdims=True)
        # With no other set to compare, the best guess is what is colourful on all four cards.
        lone = np.broadcast_to(np.ptp(own, axis=-1).min(axis=0), own.shape[:-1])
        marks = hues.std(axis=0).sum(axis=-1) if len(self.sets) > 1 else lone
        blue, green, red = np.median(own[marks >= 0.7 * np.percentile(marks, 99.5)], axis=0).astype(int)
        return f"#{red:02x}{green:02x}{blue:02x}"

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {
            "format": np.array([_FORMAT]),
            "sets": np.array(self.sets),
            "faces": self.faces,
            "decoys": self.decoys,
            "to_table": self.plane.to_table,
            "measures": np.array([self.plane.tallness, self.plane.card_width, *self.table_colour]),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "Deck":
        """Raises ValueError for anything that `to_arrays` could not have made."""
        try:
            if arrays["format"].tolist() != [_FORMAT]:
                raise ValueError("another format")
            tallness, card_width, *table = (float(value) for value in arrays["measures"])
            plane = Plane(arrays["to_table"].astype(float), tallness, card_width)
            sets = tuple(int(colour_set) for colour_set in arrays["sets"])
            deck = cls(sets, arrays["faces"], plane, np.array(table), arrays["decoys"])
            deck._check()
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            raise ValueError(f"the stored cards are damaged: {error}") from error
        return deck

    def _check(self) -> None:
        plane = self.plane
        if not (0.3 < plane.tallness < 3 and 0.005 < plane.card_width < 1):
            raise ValueError("impossible measures")
        if self.table_colour.shape != (3,) or not all(0 <= level <= 255 for level in self.table_colour):
            raise ValueError("an impossible table colour")
        if plane.to_table.shape != (3, 3) or not np.isfinite(plane.to_table).all():
            raise ValueError("no table plane")
        if not 1 < abs(plane.to_table).max() < 1e4 or np.linalg.cond(plane.to_table) > 1e5:
            raise ValueError("an impossible table plane")
        if not 0 < len(set(self.sets)) == len(self.sets) <= _MOST_SETS or len(self.decoys) > _MOST_DECOYS:
            raise ValueError("wrong number of cards")
        face = (*face_size(plane)[::-1], 3)
        if self.faces.shape != (len(self.sets), CARDS_IN_A_SET, *face) or self.decoys.shape[1:] != face:
            raise ValueError("pictures of the wrong size")
        if self.faces.dtype != np.uint8 or self.decoys.dtype != np.uint8:
            raise ValueError("pictures of the wrong type")

    @cached_property
    def search(self) -> CardSearch:
        every_face = self.faces.reshape(-1, *self.faces.shape[2:])
        greys = np.array([cv2.cvtColor(face, cv2.COLOR_BGR2GRAY) for face in every_face])
        return CardSearch(greys, float(self.table_colour @ _BRIGHTNESS), self.plane)

    @cached_property
    def judge(self) -> Judge:
        return Judge(self.faces, self.decoys)

    def _cards(self, image: Image, region: Box | None, reach: float, known: Sequence[Card] = ()) -> tuple[Card, ...]:
        cards: list[Card] = []
        for placement in self.search.find(image, region, reach):
            if any(placement.is_of(card) for card in (*known, *cards)):
                continue
            pose, verdict = self.identify(image, placement)
            x, y = pose[:2, 2] / pose[2, 2]
            if verdict.is_a_card and 0 <= x < image.shape[1] and 0 <= y < image.shape[0]:
                cards.append(self._card(pose, verdict))
        return tuple(sorted(cards, key=lambda card: card.x))

    def identify(self, image: Image, placement: Placement) -> tuple[Floats, Identity]:
        """The exact pose of the card at about this place, and which one it is."""
        pose = placement.pose
        if _WORTH_A_SECOND_LOOK < placement.score < _BEYOND_DOUBT:
            # The search may have settled on a similar card, or on this one upside down.
            pose = max(placement, self.search.best_fit(image, pose), key=lambda fit: fit.score).pose
        verdict = self._weigh(image, pose)
        if verdict.is_a_card and not verdict.colour_sure:
            # A pale border and a dark one pull the fit a little differently, and a thin border feels that.
            pose = self.search.register(image, pose, [verdict.colour * CARDS_IN_A_SET + verdict.number])[0].pose
            verdict = self._weigh(image, pose)
        return pose, verdict

    def _weigh(self, image: Image, pose: Floats) -> Identity:
        warmth = lamp_warmth(table_around(image, pose), self.table_colour)
        return self.judge.weigh(flatten(image, pose, *face_size(self.plane)), warmth)

    def _card(self, pose: Floats, verdict: Identity) -> Card:
        x, y = pose[:2, 2] / pose[2, 2]
        return Card(
            x=float(x),
            y=float(y),
            corners=as_points(quad_of(pose)),
            colour_set=self.sets[verdict.colour],
            number=verdict.number + 1,
            confidence=verdict.confidence,
            sure=verdict.number_sure and verdict.colour_sure,
            number_sure=verdict.number_sure,
        )


def face_size(plane: Plane) -> tuple[int, int]:
    return FACE_WIDTH, CELL * round(FACE_WIDTH * plane.tallness / CELL)


def table_around(image: Image, pose: Floats) -> Floats:
    """The usual colour just beyond a card's top and bottom, where a row leaves the table bare."""
    strips = [flatten(image, pose @ scaling(1, 0.15, (0, side)), 8, 2) for side in (-0.62, 0.62)]
    return np.asarray(np.median(np.vstack(strips), axis=(0, 1)))
