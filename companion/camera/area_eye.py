"""Watches the rolling area, and reads it each time it comes to rest."""

import math
from dataclasses import replace

from calibration.profile import Profile
from calibration.zones import bounding_box, contains
from companion.camera.photos import photograph
from companion.camera.view import View
from companion.referee.looks import AreaLook
from vision.detections import Box, Card, Cow, Detections, Die, Image, Point, Stone
from vision.stillness import Gate, Glance, Obstruction, Zone, miniature, sharpness

_ON_THE_LINE = 0.3
"""In cow lengths: a cow whose centre is this far out still lies in the area."""
_SECOND_LOOK = 0.4
_FURNITURE = 5.0
"""Seconds after which something that lies quite still in an area without cows is taken to belong there."""
_BLURRED = 0.7
_BLINK = 0.7
_GAP = 3.0
"""Seconds between frames in which a hand could come and go, and in which a whole roll could."""


class AreaEye:
    def __init__(self, view: View, profile: Profile) -> None:
        assert view.zones.roll is not None
        self._view, self.profile, self._area = view, profile, view.zones.roll
        self._zone = Zone(view.in_glance(self._area), view.glance_size)
        self._gate, self._obstruction = Gate(self._zone), Obstruction(self._zone)
        self._when_empty: Glance | None = None
        if (empty := profile.view) is not None:
            self._obstruction.remember(Glance.of(miniature(empty, view.glance_size)))
        self._trust_next = True
        """The table may have been changed while nobody watched, so whatever lies there belongs to it."""
        self._last: AreaLook | None = None
        self._again_at = math.inf
        self._frame_time: float | None = None
        self._after_gap = False
        self._sharpness = 0.0

    @property
    def moving(self) -> bool:
        return self._gate.moving

    @property
    def hand(self) -> bool:
        return (self._gate.moving and self._gate.touched) or not (self._last is None or self._last.clear)

    @property
    def cows(self) -> tuple[Cow, ...]:
        return self._last.cows if self._last else ()

    def refresh(self) -> None:
        self._gate.ask_again()

    def realigned(self) -> None:
        self._gate.ask_again()
        self._gate.touched = self._trust_next = True
        self._sharpness = 0.0

    def due(self, time: float, glance: Glance) -> bool:
        away = 0.0 if self._frame_time is None else time - self._frame_time
        self._frame_time = time
        if away > _BLINK:
            self._gate.touched = True
        if away > _GAP:
            self._after_gap = True
            self._gate.ask_again()
        return self._gate.opens(time, glance) or (time >= self._again_at and not self._gate.moving)

    def look(self, time: float, glance: Glance, picture: Image, wanted: int, cards: tuple[Card, ...]) -> AreaLook:
        """`wanted` is the size of the awaited roll, or 0."""
        first_look = self._gate.moving
        view = self._view
        left, top, right, bottom = region = bounding_box(self._area, view.size, view.cow)
        empty_again = self._when_empty is not None and not self._zone.differs(self._when_empty, glance)
        sighting = Detections() if empty_again else read_around(self.profile, picture, region, cards)
        cows = tuple(cow for cow in sighting.cows if self._in_area(cow))
        pieces = discs(replace(sighting, cards=cards), view.glance_scale)
        furniture = not first_look and self._last is not None and not self._last.clear
        trusted = empty_again or ((self._trust_next or furniture) and not cows)
        clear = trusted or not self._obstruction.blocks(glance, pieces)
        if clear and not empty_again:
            self._obstruction.remember(glance, pieces)
            self._when_empty = self._when_empty if cows else glance
        if cows and clear and self._out_of_focus(picture[top:bottom, left:right]):
            cows = tuple(replace(cow, sure=False) for cow in cows)
        photo = photograph(picture, self._area, view.cow) if cows else None
        self._last = AreaLook(time, cows, clear, self._gate.touched, self._after_gap, photo)
        self._gate.let_through(glance)
        self._trust_next, self._after_gap = False, self._after_gap and not clear
        self._again_at = time + self._wait_before_rereading(self._last, wanted) if first_look else math.inf
        return self._last

    def _wait_before_rereading(self, look: AreaLook, wanted: int) -> float:
        if not look.clear:
            return math.inf if look.cows else _FURNITURE
        doubtful = not all(cow.sure for cow in look.cows) or (wanted and len(look.cows) not in (0, wanted))
        return _SECOND_LOOK if doubtful else math.inf

    def _in_area(self, cow: Cow) -> bool:
        zones, centre = self._view.zones, (cow.x, cow.y)
        on_field = any(contains(field, centre) for field in (zones.ranch, zones.prairie) if field)
        return contains(self._area, centre, 0 if on_field else _ON_THE_LINE * self._view.cow)

    def _out_of_focus(self, crop: Image) -> bool:
        usual, now = self._sharpness, sharpness(crop)
        self._sharpness = 0.8 * usual + 0.2 * now if usual else now
        return now < _BLURRED * usual


def read_around(
    profile: Profile, picture: Image, region: Box, cards: tuple[Card, ...], counting: bool = False
) -> Detections:
    """The pieces in `region`, less the art on `cards`. Those are known already, so no time goes on finding them."""
    seen = replace(profile, deck=None).reader().read(picture, region, counting)
    if (deck := profile.deck) is None:
        return seen

    def real(piece: Cow | Die | Stone) -> bool:
        return not any(deck.is_printed_on(card, picture, (piece.x, piece.y), piece.size) for card in cards)

    return Detections(tuple(filter(real, seen.cows)), tuple(filter(real, seen.dice)), tuple(filter(real, seen.stones)))


def discs(sighting: Detections, scale: float) -> list[tuple[Point, float]]:
    """Circles that cover everything recognised, shadows included, at `scale`."""
    pieces: list[Cow | Die | Stone] = [*sighting.cows, *sighting.dice, *sighting.stones]
    circles = [(piece.x, piece.y, 0.85 * piece.size) for piece in pieces]
    circles += [(card.x, card.y, 1.1 * math.dist((card.x, card.y), card.corners[0])) for card in sighting.cards]
    return [((x * scale, y * scale), radius * scale) for x, y, radius in circles]
