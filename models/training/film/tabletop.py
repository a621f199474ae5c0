"""What lies where on the filmed table. One unit is a cow's length, and y runs away from the camera."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal, TypeAlias

import numpy as np

from models.training.film.art import CardArt, Style
from models.training.film.cow import toy_cow
from models.training.scenes import props
from models.training.scenes.arrays import Array
from models.training.scenes.pieces import Piece, die_showing, is_clear, lying_flat
from models.training.scenes.solids import Solid

Place: TypeAlias = Literal["roll", "ranch", "prairie", "outside", "far", "spare cows", "spare stones"] | int
"""A zone, the gap beside the rolling area, the far side (free if two play), a heap (free if three
do), or a seat.
Seats run clockwise from the bottom right."""
Area: TypeAlias = tuple[float, float, float, float]
"""Least x, least y, greatest x, greatest y."""

CARD_SIZE = (2.5, 3.5)
ZONES: dict[str, Area] = {
    "roll": (1.4, -2.6, 11.6, 2.9),
    "ranch": (-12.4, -2.6, -7.1, 2.9),
    "prairie": (-6.7, -2.6, -1.4, 2.9),
}
_ELSEWHERE: dict[str, Area] = {"outside": (-0.9, -2.4, 0.9, 2.6), "far": (-5.0, 3.4, 6.0, 7.2)}
_ELSEWHERE |= {"spare cows": (1.6, 3.9, 8.6, 7.9), "spare stones": (8.6, 4.2, 12.6, 7.9)}
_LID_SIZE = (11.0, 6.2)
_SEAT_SIDES = ((1, -1), (-1, -1), (-1, 1), (1, 1))
_CLEAR_OF_EDGES = 0.7
_DIE_PAINT = np.array([(0.93, 0.94, 0.95), (0.08, 0.08, 0.08), (0.1, 0.1, 0.8)]).T
_STONE_PAINT = (0.85, 0.6, 0.2)


@dataclass(frozen=True, eq=False)
class LaidCard:
    picture: Array
    x: float
    y: float
    degrees: float
    size: tuple[float, float] = CARD_SIZE

    @property
    def reach(self) -> float:
        """From its centre to beyond its shadow."""
        return float(np.hypot(*self.size)) / 2 + 0.25


@dataclass(frozen=True)
class Arrangement:
    """The table at one moment. Later cards lie on earlier ones."""

    cards: tuple[LaidCard, ...] = ()
    pieces: tuple[Piece, ...] = ()


class Tabletop:
    """Starts with the two field cards. Everything stays where it is until it is changed."""

    def __init__(self, style: Style = "framed", seed: int = 0) -> None:
        self._art = CardArt(style)
        self._random = np.random.default_rng(seed)
        self._fields = tuple(LaidCard(self._art.field(name), *centre_of(name), 0) for name in ("ranch", "prairie"))
        self._fans: dict[int, list[LaidCard]] = {}
        self._row: list[LaidCard] = []
        self._played: dict[int, tuple[int, int, LaidCard]] = {}
        self._discards: dict[int, list[LaidCard]] = {}
        self._cows: dict[Place, list[Piece]] = {}
        self._stones: dict[Place, list[Piece]] = {}
        self._dice: list[Piece] = []

    @property
    def arrangement(self) -> Arrangement:
        discards = (card for pile in self._discards.values() for card in pile)
        played = (card for _, _, card in self._played.values())
        fans = (card for fan in self._fans.values() for card in fan)
        return Arrangement((*self._fields, *self._row, *discards, *played, *fans), tuple(self._pieces()))

    def cows(self, place: Place) -> tuple[Piece, ...]:
        """A cow's `value` is 1 if it stands."""
        return tuple(self._cows.get(place, ()))

    def card(self, seat: int) -> LaidCard:
        return self._played[seat][2]

    def put_cows(self, place: Place, standing: int = 0, fallen: int = 0) -> None:
        """Replaces the cows there. With no counts, it clears the place."""
        self._cows[place] = []
        self.add_cows(place, standing, fallen)

    def add_cows(self, place: Place, standing: int = 0, fallen: int = 0) -> None:
        for stands in self._random.permutation([True] * standing + [False] * fallen):
            self._cows.setdefault(place, []).append(self._drop(toy_cow(self._random, bool(stands)), place))

    def set_herd(self, place: Place, count: int) -> None:
        """Adds cows in any pose, or takes some away, leaving the rest untouched."""
        self._cows[place] = list(self.cows(place)[:count])
        missing = count - len(self._cows[place])
        standing = int(self._random.binomial(missing, 0.6))
        self.add_cows(place, standing, missing - standing)

    def topple(self, place: Place = "roll") -> None:
        """One standing cow falls where it is."""
        herd = self._cows[place]
        index = next(index for index, cow in enumerate(herd) if cow.value)
        x, y, _ = herd.pop(index).position
        tries = [toy_cow(self._random, False).moved_to(x, y) for _ in range(8)]
        herd.insert(index, next((cow for cow in tries if is_clear(cow, herd)), tries[0]))

    def set_stones(self, place: Place, count: int) -> None:
        stones = self._stones[place] = self._stones.get(place, [])[:count]
        while len(stones) < count:
            stones.append(self._drop(lying_flat(self._random, _stone(), "stone", 0.5, _STONE_PAINT), place))

    def set_die(self, value: int | None, place: Place = 0) -> None:
        """None takes the die out of view."""
        self._dice = []
        if value is not None:
            die = die_showing(self._random, _die(), value, 0.72, _DIE_PAINT)
            self._dice = [die.moved_to(*_at_seat(place, 0.8)) if isinstance(place, int) else self._drop(die, place)]

    def lay_card(self, seat: int, number: int, face_up: bool = True, colour_set: int | None = None) -> None:
        """At a fresh place and angle in front of the seat, whose own set it is unless `colour_set` says otherwise."""
        colour_set = seat if colour_set is None else colour_set
        picture = self._art.face(colour_set, number) if face_up else self._art.back(colour_set)
        self._played[seat] = colour_set, number, self._laid_at_seat(picture, seat, 3.7, slack=25)

    def turn_card(self, seat: int, like: LaidCard | None = None) -> None:
        """Turns the seat's card face up, exactly as `like` lay if that is given."""
        colour_set, number, _ = self._played[seat]
        self.lay_card(seat, number, True, colour_set)
        if like:
            self._played[seat] = colour_set, number, like

    def remove_card(self, seat: int) -> None:
        self._played.pop(seat, None)

    def discard(self, seat: int, face_up: bool = False) -> None:
        """Moves the seat's card onto its pile of used cards."""
        colour_set, number, _ = self._played.pop(seat)
        picture = self._art.face(colour_set, number) if face_up else self._art.back(colour_set)
        self._discards.setdefault(seat, []).append(self._laid_at_seat(picture, seat, 7.4, slack=8))

    def take_back_discards(self, seat: int) -> None:
        self._discards.pop(seat, None)

    def lay_row(self, colour_set: int | None) -> None:
        """A set's four cards across the rolling area, as for teaching. None clears them away."""
        x, y = centre_of("roll")
        self._row = [
            LaidCard(
                self._art.face(colour_set, number),
                x - 0.3 + 2.8 * (number - 2.5) + self._random.uniform(-0.07, 0.07),
                y + self._random.uniform(-0.25, 0.25),
                self._random.uniform(-3, 3),
            )
            for number in (1, 2, 3, 4)
            if colour_set is not None
        ]

    def lay_lid(self) -> None:
        """A box lid, upside down over the rolling area, to roll in."""
        picture = np.full((248, 440, 3), (70, 120, 60), np.uint8)
        picture[8:-8, 8:-8] = (150, 165, 172)
        picture[14:-8, 16:-8] = (176, 196, 208)
        self._fields += (LaidCard(picture, *centre_of("roll"), 2, _LID_SIZE),)

    def fan_cards(self, seat: int, numbers: Sequence[int]) -> None:
        """A hand of cards, face up and overlapping, beside the seat's place. With no numbers it is gone."""
        x, y = _at_seat(seat, 6.5)
        self._fans[seat] = [
            LaidCard(self._art.face(seat, number), x + 0.9 * index, y, 20 - 14 * index)
            for index, number in enumerate(numbers)
        ]

    def _pieces(self) -> list[Piece]:
        return [piece for group in (*self._cows.values(), *self._stones.values(), self._dice) for piece in group]

    def _laid_at_seat(self, picture: Array, seat: int, from_middle: float, slack: float) -> LaidCard:
        x, y = _at_seat(seat, from_middle) + self._random.uniform(-1, 1, 2) * (0.25, 0.1)
        return LaidCard(picture, x, y, (180 if y > 0 else 0) + self._random.uniform(-slack, slack))

    def _drop(self, piece: Piece, place: Place) -> Piece:
        """Somewhere in the place, apart from the other pieces while there is room for that."""
        area, others = np.array(_area_of(place)), self._pieces()
        taken = np.array([other.position[:2] for other in others]).reshape(-1, 2)
        for room in np.linspace(0.45 + 0.85 * piece.size, 0.5 * piece.size, 400):
            spot = self._random.uniform(area[:2] + _CLEAR_OF_EDGES, area[2:] - _CLEAR_OF_EDGES)
            if np.linalg.norm(taken - spot, axis=1).min(initial=np.inf) > room:
                dropped = piece.moved_to(*spot)
                if is_clear(dropped, others):
                    return dropped
        raise ValueError(f"there is no room for another {piece.kind} at {place}")


def centre_of(place: Place) -> tuple[float, float]:
    """The middle of a zone, or where a seat lays its card."""
    if isinstance(place, int):
        return _at_seat(place, 3.7)
    left, bottom, right, top = _area_of(place)
    return (left + right) / 2, (bottom + top) / 2


def _at_seat(seat: int, from_middle: float) -> tuple[float, float]:
    side, end = _SEAT_SIDES[seat]
    return side * from_middle, 0.3 + 5.2 * end


def _area_of(place: Place) -> Area:
    """For a seat, the corner where it keeps its cows and stones."""
    if isinstance(place, int):
        x, y = _at_seat(place, 10.8)
        return x - 1.9, y - 2.2, x + 1.9, y + 2.2
    return (ZONES | _ELSEWHERE)[place]


@cache
def _die() -> Solid:
    return props.die(np.random.default_rng(1))


@cache
def _stone() -> Solid:
    return props.stone(np.random.default_rng(0), "bead")
