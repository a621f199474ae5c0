"""Turns a scene into what the referee is told: sightings, where the fields are, and what spoils the picture."""

import math
from collections.abc import Iterable

from calibration.teaching.fields import FieldFollower, under_cows, with_fields
from calibration.zones import Zones, contains
from companion.camera.scene import Reading, Scene
from companion.referee.observations import FIELDS, Layout, Observation, Visibility
from vision.cards import Pictures
from vision.detections import Cow, Die
from vision.tracking.fusion import sighting_of
from vision.tracking.sightings import TUMBLED, Sighting, Thing
from vision.tracking.tracker import Track

_FIELDS_EVERY = 10.0
"""Seconds between searches for the field cards, which are slow, and seldom find that one has moved."""
_SEEK_AGAIN, _LESS_OFTEN = 2.0, 1.3
"""The same while none has been found, and how that grows with each failure: they may be out of view."""
_PUT_BACK_WITHIN = 4.0
_JOINS, _OLDER = 1.3, 3.0
"""A cow set down within this many lengths of one that is this many seconds older has only been added to a herd."""


class Observer:
    def __init__(self, scene: Scene, zones: Zones, seeks_fields: bool, pictures: Pictures | None) -> None:
        """The field cards, once they are found, tell `pictures` how large a card is."""
        self._scene, self._pictures = scene, pictures
        self._seek_at, self._seek_every = 0.0 if seeks_fields else math.inf, _SEEK_AGAIN
        self._told: dict[int, Sighting[Thing]] = {}
        self._layout: Zones | None = None
        self._visibility = Visibility(0.0)
        self._disturbed, self._followed_at = False, -math.inf
        self._field_follower: FieldFollower | None = None
        self.set_zones(zones)

    def set_zones(self, zones: Zones) -> None:
        """As they lie in the taught picture."""
        self._taught_zones, self._field_follower = zones, None
        self._move_zones(zones)
        if self._pictures and (taught := self._scene.viewpoint.table) is not None:
            self._know_fields(FieldFollower(taught, zones))

    @property
    def zones(self) -> Zones:
        return Zones() if self._scene.stabiliser.lost else self._zones

    @property
    def die(self) -> int | None:
        dice = [track.thing for track in self._scene.tracker.lying(Die)] if self._scene.started else []
        faces = [die.value for die in dice if die.sure]
        return faces[0] if len(faces) == 1 else None

    def observe(self, time: float, reading: Reading | None, revised: Iterable[Track[Thing]] = ()) -> list[Observation]:
        """What is new or different since the last frame. `revised` are tracks whose views were read again."""
        scene, news, time = self._scene, list[Observation](), round(time, 2)
        self._disturbed |= bool(reading and reading.fields_disturbed)
        if self._disturbed and time - self._followed_at >= _FIELDS_EVERY and not scene.motion.arms.any():
            self._disturbed, self._followed_at = False, time
            self._follow_fields()
        if not (self._zones.ranch and self._zones.prairie) and time >= self._seek_at and scene.started:
            self._seek_fields(time)
        if (fault := scene.quality.fault or scene.fault) != self._visibility.fault:
            self._visibility = Visibility(time, fault)
            news.append(self._visibility)
        if self.zones != self._layout:
            self._layout = self.zones
            news.append(Layout(time, self.zones.ranch, self.zones.prairie, self.zones.roll))
        for track in (*scene.tracker.take_changed(), *revised) if scene.started else ():
            if (sighting := sighting_of(track)) != self._told.get(track.id):
                self._told[track.id] = sighting
                news.append(sighting)
            if not track.lying:
                del self._told[track.id]
        return news

    def may_be_thrown(self, track: Track[Cow]) -> bool:
        """Whether its pose may matter. This only saves time: the referee decides what was thrown."""
        if track.tumbles >= TUMBLED or track.arrived == -math.inf:
            return track.tumbles >= TUMBLED
        tracker, reach = self._scene.tracker, _JOINS * track.thing.size
        older = (one for one in tracker.lying(Cow) if one.arrived < track.arrived - _OLDER and one.thing.presence > 0.5)
        if any(math.dist(one.centre, track.centre) < reach for one in older):
            return False
        lifted = [one for one in tracker.left_since(track.arrived - _PUT_BACK_WITHIN) if isinstance(one.thing, Cow)]
        put_back = any(one.tumbles >= TUMBLED and not self._on_a_field(one) for one in lifted)
        return not (put_back and self._on_a_field(track))

    def _on_a_field(self, track: Track[Cow] | Track[Thing]) -> bool:
        return any(contains(polygon, track.centre) for name, polygon in self.zones.items() if name != "roll")

    def _seek_fields(self, time: float) -> None:
        """A herd may hide its card's edge, until it is picked up."""
        tracker = self._scene.tracker
        cows = [one.centre for one in tracker.lying(Cow)]
        cows += (one.centre for one in tracker.left_since(-math.inf) if isinstance(one.thing, Cow))
        if len(cows) < len(FIELDS) or self._scene.motion.arms.any():
            return
        self._seek_at, self._seek_every = time + self._seek_every, self._seek_every * _LESS_OFTEN
        cards = under_cows(picture := self._scene.whole_picture(), cows)
        if (found := with_fields(self._zones, picture, cards)) != self._zones:
            self._move_zones(found)
            self._know_fields(FieldFollower(picture, found, cards))

    def _know_fields(self, follower: FieldFollower) -> None:
        self._field_follower = follower
        if self._pictures and follower.cards:
            self._pictures.size_by(follower.cards)

    def _follow_fields(self) -> None:
        if self._field_follower is None and (taught := self._scene.viewpoint.table) is not None:
            self._know_fields(FieldFollower(taught, self._taught_zones))
        follower = None if self._scene.stabiliser.lost else self._field_follower
        if follower and (moved := follower.follow(self._scene.whole_picture())):
            self._move_zones(moved)

    def _move_zones(self, zones: Zones) -> None:
        self._zones = zones
        self._scene.fields = self._scene.mask_of(*(polygon for name, polygon in zones.items() if name != "roll"))
