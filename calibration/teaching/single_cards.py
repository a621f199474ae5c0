"""Role cards one by one, as a lesson keeps them."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

import numpy as np

from calibration.errors import TeachingError
from calibration.lesson import CardPhoto, Lesson, Photo
from calibration.profile import Profile
from vision.cards import Album, Deck, LooseCard
from vision.cards.album import CardId
from vision.cards.learning import with_decoys
from vision.cards.loose import CUT_SIZE
from vision.cards.quads import area, as_points
from vision.images import resize

_SMALLEST_CARD = 1e-4
"""An area in view coordinates."""


def photos_of(album: Album) -> dict[CardId, CardPhoto]:
    return {
        key: CardPhoto(Photo.of(f"card-{key[1]}.jpg", card.cut), as_points(card.quad))
        for key, card in album.cards.items()
    }


def album_from(photos: Mapping[CardId, CardPhoto]) -> Album:
    return Album({key: LooseCard(np.array(c.quad), resize(c.photo.image(), *CUT_SIZE)) for key, c in photos.items()})


def album_of(lesson: Lesson, deck: Deck | None) -> Album:
    """Cards that were taught in rows, as `deck`, are cut out of their photos."""
    if lesson.single_cards or deck is None:
        return album_from(lesson.single_cards)
    cards: dict[CardId, LooseCard] = {}
    for colour_set in deck.sets:
        image = lesson.cards[colour_set].image()
        for card in replace(deck, sets=(colour_set,), faces=deck.faces[[deck.sets.index(colour_set)]]).find(image):
            if card.number_sure:
                cards[colour_set, card.number] = LooseCard.at(image, np.array(card.corners))
    return Album(cards)


def deck_of(lesson: Lesson) -> Deck | None:
    return _deck_of(tuple(lesson.single_cards.items()), lesson.empty)


@lru_cache(maxsize=1)
def _deck_of(photos: tuple[tuple[CardId, CardPhoto], ...], empty: Photo | None) -> Deck | None:
    if any(area(np.array(card.quad)) < _SMALLEST_CARD for _, card in photos):
        raise TeachingError("cards_too_small", "a card has no size")
    deck = album_from(dict(photos)).deck()
    return with_decoys(deck, empty.image()) if deck and empty else deck


def with_album(profile: Profile, album: Album) -> Profile:
    lesson = replace(profile.lesson, cards={}, single_cards=photos_of(album))
    findings = tuple(found for found in profile.verdict.findings if not found.code.startswith("cards_"))
    return replace(profile, lesson=lesson, deck=deck_of(lesson), verdict=replace(profile.verdict, findings=findings))
