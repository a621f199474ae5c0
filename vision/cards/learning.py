"""Learns a deck from one photo of each colour's four cards in a row."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations

import numpy as np

from vision.cards.deck import Deck, face_size, table_around
from vision.cards.plane import Plane, fit_plane, to_view
from vision.cards.quads import area, axes, flatten, length, pose_of, project, quad_of
from vision.cards.row import CARDS_IN_A_SET, READING_DIRECTION, Row, best_row
from vision.cards.search import Placement
from vision.detections import Floats, Image
from vision.images import shrink

SMALLEST_CARD_PX = 40
_WORKING_SIDE = 1920
_SAME_ART = 0.68
_CAUSES = {
    "no_row": "four face-up cards in a row were not found; lay them side by side on a clear part of the table",
    "too_small": f"the cards are under {SMALLEST_CARD_PX} pixels wide; bring the camera closer",
    "same_cards": "two of the four cards look the same; lay cards 1 to 4 of one colour face up",
    "sets_alike": "these cards cannot be told from those of set {other}; show another colour, or use whiter light",
    "order": "the cards are in another order than those of set {other}; lay both 1 to 4 from left to right",
}

_Poses = list[Floats]


class DeckError(ValueError):
    """Why one set's photo cannot be learnt. `code` is stable, so that pages can translate it."""

    def __init__(self, code: str, colour_set: int, other_set: int | None = None) -> None:
        super().__init__(_CAUSES[code].format(other=other_set))
        self.code = code
        self.colour_set = colour_set
        self.other_set = other_set


def learn_deck(photos: Mapping[int, Image], empty: Image | None = None) -> Deck:
    """`photos` are by colour set, from the camera's place in play. `empty` helps, but is not needed."""
    if not photos:
        raise ValueError("there are no photos of cards")
    photos = {colour_set: shrink(photos[colour_set], _WORKING_SIDE) for colour_set in sorted(photos)}
    empty = None if empty is None else shrink(empty, _WORKING_SIDE)
    rows = {}
    for colour_set, photo in photos.items():
        others = [other for key, other in photos.items() if key != colour_set]
        if row := best_row(photo, empty, others):
            rows[colour_set] = row
    if not rows:
        raise DeckError("no_row", next(iter(photos)))
    plane, poses = _agreed_poses(photos, rows)
    deck = _deck_of(photos, poses, plane)
    _check_numbers(deck)
    _check_colours(deck)
    return deck if empty is None else with_decoys(deck, empty)


def _agreed_poses(photos: dict[int, Image], rows: dict[int, Row]) -> tuple[Plane, dict[int, _Poses]]:
    """One row is looked for in the other photos, which finds faint cards and frames every set alike.

    The clearest row guides first. If the photos disagree, the guide that most of them follow says which is at fault.
    """
    disputes: list[list[DeckError]] = []
    for leader in sorted(rows, key=lambda colour_set: -rows[colour_set].score):
        plane = _plane_of(photos, rows, leader)
        if plane.card_width * max(photos[leader].shape) * min(1, plane.tallness) < SMALLEST_CARD_PX:
            disputes.append([DeckError("too_small", leader)] * len(photos))
            continue
        poses = {leader: _framed_alike(photos[leader], rows[leader], plane)}
        guide = _deck_of(photos, poses, plane)
        _check_numbers(guide)
        errors = []
        for colour_set in sorted(photos.keys() - {leader}):
            try:
                poses[colour_set] = _follow(guide, colour_set, photos[colour_set], rows.get(colour_set))
            except DeckError as error:
                errors.append(error)
        if not errors:
            return plane, dict(sorted(poses.items()))
        disputes.append(errors)
    # Of two sets in different orders nothing says which is right, so the later one is blamed.
    raise min(disputes, key=lambda errors: (len(errors), -errors[0].colour_set * (errors[0].code == "order")))[0]


def _plane_of(photos: dict[int, Image], rows: dict[int, Row], leader: int) -> Plane:
    good = [leader, *(key for key in rows if key != leader and rows[key].score > rows[leader].score - 0.1)]
    return fit_plane([project(to_view(photos[colour_set].shape), rows[colour_set].quads) for colour_set in good])


def _deck_of(photos: dict[int, Image], poses: dict[int, _Poses], plane: Plane) -> Deck:
    size = face_size(plane)
    faces = np.array([[flatten(photos[key], pose, *size) for pose in row] for key, row in poses.items()])
    table = np.median([table_around(photos[key], pose) for key, row in poses.items() for pose in row], axis=0)
    return Deck(tuple(poses), faces, plane, table, faces[0, :0])


def _framed_alike(photo: Image, row: Row, plane: Plane) -> _Poses:
    """Where cards share most of their art, a difference in framing would pass for what tells them apart."""
    poses = [pose_of(plane.squared(quad, photo.shape)) for quad in row.quads]
    search = _deck_of({0: photo}, {0: poses}, plane).search
    fits = [search.register(photo, pose, list(range(CARDS_IN_A_SET))) for pose in poses]
    model = int(np.argmax([sum(fit[face].score for fit in fits) for face in range(CARDS_IN_A_SET)]))
    return [fit[model].pose if fit[model].score > _SAME_ART else pose for fit, pose in zip(fits, poses, strict=True)]


def _follow(guide: Deck, colour_set: int, photo: Image, row: Row | None) -> _Poses:
    """The poses of the guide's cards in another colour's photo; or that photo's own row, if its art is its own."""
    guesses = [place.pose for place in guide.search.find(photo)[: 2 * CARDS_IN_A_SET]]
    guesses += [] if row is None else [pose_of(quad) for quad in row.quads]
    places = sorted((guide.search.best_fit(photo, pose) for pose in guesses), key=lambda place: -place.score)
    places = _distinct([place for place in places if place.score > _SAME_ART])[:CARDS_IN_A_SET]
    places.sort(key=lambda place: quad_of(place.pose).mean(axis=0) @ READING_DIRECTION)
    verdicts = [guide.identify(photo, place)[1] for place in places]
    known = [verdict.number for verdict in verdicts if verdict.number_sure]
    if len(set(known)) < len(known) and len(set(known)) > 1:
        raise DeckError("same_cards", colour_set)
    if len(places) == CARDS_IN_A_SET and all(verdict.is_a_card for verdict in verdicts):
        if all(verdict.number == place or not verdict.number_sure for place, verdict in enumerate(verdicts)):
            return [guide.search.register(photo, place.pose, [face])[0].pose for face, place in enumerate(places)]
        if len(set(known)) == len(known):
            raise DeckError("order", colour_set, guide.sets[0])
    if row is None or known or not _is_sized_like(guide.plane, photo, row):
        raise DeckError("no_row", colour_set)
    return _framed_alike(photo, row, guide.plane)


def _distinct(places: list[Placement]) -> list[Placement]:
    kept: list[Placement] = []
    for place in places:
        quad = quad_of(place.pose)
        nearest = min((length(quad_of(other.pose).mean(axis=0) - quad.mean(axis=0)) for other in kept), default=np.inf)
        if nearest > 0.6 * length(axes(quad)[0]):
            kept.append(place)
    return kept


def _is_sized_like(plane: Plane, photo: Image, row: Row) -> bool:
    areas = area(project(plane.to_table @ to_view(photo.shape), row.quads)) / plane.tallness
    return bool(0.6 < areas.mean() < 1.6)


def _check_numbers(deck: Deck) -> None:
    for colour_set, faces in zip(deck.sets, deck.faces, strict=True):
        if not all(deck.judge.tells_apart(first, second) for first, second in combinations(faces, 2)):
            raise DeckError("same_cards", colour_set)


def _check_colours(deck: Deck) -> None:
    for first, second in combinations(range(len(deck.sets)), 2):
        pair = replace(deck, sets=(0, 1), faces=deck.faces[[first, second]])
        if sum(pair.judge.weigh(face).colour_lead > 0.55 for face in deck.faces[second]) < CARDS_IN_A_SET / 2:
            raise DeckError("sets_alike", deck.sets[second], deck.sets[first])


def with_decoys(deck: Deck, empty: Image) -> Deck:
    """Remembers the field cards if they come near to passing for role cards. A stray role card is no decoy."""
    pictures = [flatten(empty, place.pose, *face_size(deck.plane)) for place in deck.search.find(empty)]
    verdicts = [deck.judge.weigh(picture) for picture in pictures]
    decoys = [
        p for p, verdict in zip(pictures, verdicts, strict=True) if verdict.share_seen > 0.3 and not verdict.number_sure
    ]
    return replace(deck, decoys=np.array(decoys[:4])) if decoys else deck
