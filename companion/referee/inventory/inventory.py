"""Keeps every sighting, and works out from them what happened and how the table lay at the time.

A hand hides what it does, so much is known only afterwards. Everything here is therefore worked out afresh from the
latest word on each piece, and an earlier event can change.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice, pairwise
from typing import Any

from calibration.zones import contains
from companion.referee.events import Happening, Showing, Tally
from companion.referee.inventory.herds import Herds
from companion.referee.inventory.pictures import by_place, faces_of
from companion.referee.inventory.piles import Piles
from companion.referee.inventory.places import Places
from companion.referee.inventory.showings import showings_of
from companion.referee.observations import Layout, Observation, Visibility
from vision.detections import Card, Cow, Die, Point, Stone
from vision.tracking.sightings import Sighting

_BRIEF = 1.5
"""Seconds of a spoilt picture in which no move can be made: an arm passed over the lens."""
_RECOVERING = 1.0
_STRAGGLING = 3.0
"""Seconds after a showing's first card up to which its tally waits for the others."""
_LULL = 2.0
_WITH_A_SEAT, _PLAINLY_NEARER, _DIE_RESTS = 1.6, 1.3, 1.5
"""The die lies at a place within so many card lengths, if the next is so much further, for so many seconds."""
_OF_CARDS = ("faces", "_showings", "_piles")


class Inventory:
    def __init__(self, seats: int, from_the_start: bool) -> None:
        """`from_the_start` says that no move had been made when it began to watch."""
        self._from_the_start = from_the_start
        self._sightings: dict[type, dict[int, Sighting[Any]]] = {Cow: {}, Die: {}, Stone: {}, Card: {}}
        self._places = Places()
        self._visibility: list[Visibility] = []
        self._seats, self._sets, self._backs = seats, tuple[int, ...](), frozenset[int]()
        self._throws: list[float] = []

    def __len__(self) -> int:
        return sum(map(len, self._sightings.values()))

    def see(self, observation: Observation) -> None:
        if isinstance(observation, Layout):
            self._places.add(observation)
            self._forget("_herds", *_OF_CARDS)
        elif isinstance(observation, Visibility):
            self._visibility.append(observation)
            self._forget("unseen")
        else:
            self._sightings[kind := type(observation.thing)][observation.id] = observation
            self._forget(*{Cow: ["_herds"], Die: [], Stone: ["_piles"], Card: _OF_CARDS}[kind])
        self._forget("events")

    def read_cards(self, sets: Sequence[int], backs: Collection[int] = ()) -> None:
        """By each seat's colour set. With no `sets`, by picture and place; some pictures may be known as `backs`."""
        if (tuple(sets), frozenset(backs)) != (self._sets, self._backs):
            self._sets, self._backs = tuple(sets), frozenset(backs)
            self._forget(*_OF_CARDS, "events")

    @property
    def by_picture(self) -> bool:
        return not self._sets or any(one.thing.colour_set is None for one in islice(self._sightings[Card].values(), 1))

    @property
    def sets(self) -> tuple[int, ...]:
        """What stands for a colour in `faces`, for each seat or place."""
        return tuple(range(self._seats)) if self.by_picture else self._sets

    def drop_before(self, time: float) -> None:
        """Forgets the pieces that had left by then."""
        for kind, known in self._sightings.items():
            self._sightings[kind] = {key: one for key, one in known.items() if one.left >= time}
        self._from_the_start = False
        self._forget("_herds", *_OF_CARDS, "events")

    @cached_property
    def events(self) -> list[Happening]:
        """In order of time."""
        throws = [herd.time for herd in self._herds.all if herd.may_be_thrown]
        if self.by_picture and throws != self._throws:
            self._throws = throws
            self._forget(*_OF_CARDS)
        herds = (replace(herd, tally=self.tally(herd.time)) for herd in self._herds.all)
        showings = (
            replace(one, tally=self.tally(min(one.latest, one.time + _STRAGGLING))) for one in self._showings[0]
        )
        return sorted([*herds, *showings], key=lambda event: event.time)

    @cached_property
    def faces(self) -> list[Sighting[Card]]:
        """The face-up role cards. An untaught one has its place, counted clockwise, for a colour set."""
        cards = list(self._sightings[Card].values())
        if not self.by_picture:
            return cards
        cards = [one for one in cards if not self._places.field_of(one, margin=False)]
        faces = faces_of(cards, self._seats, self._throws, self._backs)
        return by_place(faces, self._seats, self._throws, self._places.middles())

    @property
    def homes(self) -> tuple[Point | None, ...]:
        """Where each seat, or each place, lays its card."""
        return self._showings[1]

    def die_places(self) -> set[tuple[int, int]]:
        """Each face that the die has shown, with the place that it lay at."""
        homes, places = [home for home in self.homes if home], set()
        for one in self._sightings[Die].values() if len(homes) == self._seats else ():
            (nearest, place), (second, _), *_ = sorted((math.dist(one.centre, home), n) for n, home in enumerate(homes))
            is_near = nearest < min(_WITH_A_SEAT * self.faces[0].thing.size, second / _PLAINLY_NEARER)
            if is_near and one.thing.sure and one.left - one.arrived > _DIE_RESTS:
                places.add((one.thing.value, place))
        return places

    @cached_property
    def unseen(self) -> tuple[tuple[float, float], ...]:
        """The stretches of time in which the picture was spoilt."""
        changes = pairwise([*self._visibility, Visibility(math.inf)])
        stretches: list[tuple[float, float]] = []
        for start, end in ((one.time, following.time) for one, following in changes if one.fault):
            joins = stretches and start - stretches[-1][1] < _RECOVERING
            stretches.append((stretches.pop()[0] if joins else start, end))
        return tuple((start, end) for start, end in stretches if end - start > _BRIEF)

    def tally(self, time: float) -> Tally:
        if any(start <= time < end + _RECOVERING for start, end in self.unseen):
            return Tally()
        faces = {one.thing.value for one in self._sightings[Die].values() if one.thing.sure and one.lay_at(time)}
        ranch, prairie = self._herds.count("ranch", time), self._herds.count("prairie", time)
        die = faces.pop() if len(faces) == 1 else None
        return Tally(die, ranch, prairie, self._piles.count(time), self._piles.spare(time))

    def lulls(self, since: float, now: float) -> list[float]:
        """The times at which nothing had come or gone for a while."""
        sightings = [one for known in self._sightings.values() for one in known.values()]
        times = sorted({time for one in sightings for time in (one.arrived, one.left) if since < time < math.inf})
        return [time + _LULL for time, following in pairwise([*times, now]) if following - time > _LULL]

    @cached_property
    def _herds(self) -> Herds:
        return Herds(self._sightings[Cow].values(), self._places)

    @cached_property
    def _showings(self) -> tuple[list[Showing], tuple[Point | None, ...]]:
        return showings_of(self.faces, self.sets)

    @cached_property
    def _piles(self) -> Piles:
        showings, homes = self._showings
        first_cards = next((showing.time for showing in showings if showing.complete), -math.inf)
        cards = self._sightings[Card].values()
        stones = (one for one in self._sightings[Stone].values() if not self._places.field_of(one))
        stones = (one for one in stones if not any(_is_printed_on(card, one) for card in cards))
        return Piles(stones, homes, first_cards if self._from_the_start else None)

    def _forget(self, *names: str) -> None:
        for name in names:
            self.__dict__.pop(name, None)


def _is_printed_on(card: Sighting[Card], stone: Sighting[Stone]) -> bool:
    together = card.arrived - _STRAGGLING < stone.arrived < card.left
    return together and card.gap(stone) < 1 and contains(card.thing.corners, stone.centre)
