"""Gives each thing on the table an identity: when and how it came, how it has looked, and when it went."""

import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeAlias, TypeVar

import cv2

from vision.detections import POOR, Card, Cow, Crop, Die, Image, Point
from vision.tracking.sightings import Thing
from vision.view.motion import REST, Motion
from vision.view.thumbnails import COW, Mask, around

ThingT = TypeVar("ThingT", bound=Thing)
Area: TypeAlias = Callable[[Point], bool]

_SAME_PIECE, _UNMOVED = 0.3, 0.1
"""In the thing's own lengths."""
_UNCHANGED, _ALIKE = 0.92, 0.62
"""Likenesses of two pictures of one place: the very same thing, and the same under a shadow or a fingertip."""
_SLACK = 2
"""Pixels by which two frames may be out of register."""
_RETURNS_WITHIN = 90.0
"""Seconds for which a track that seemed to go may turn out to have lain under something."""
_TUMBLED_WITHIN, _HANDLED_WITHIN = 1.6, 1.0
_SWEPT_AFTER = 2.0
_MOST_VIEWS = 4


@dataclass(eq=False)
class View(Generic[ThingT]):
    """One look at a thing. It is `clear` if no arm was beside it."""

    time: float
    thing: ThingT
    clear: bool
    clarity: float = 1.0
    crop: Crop | None = None


@dataclass(eq=False)
class Track(Generic[ThingT]):
    """The fields mean what a `Sighting`'s do. `patch` is how its middle looked in the latest view."""

    id: int
    arrived: float
    tumbles: int
    by_hand: bool
    views: list[View[ThingT]]
    patch: Crop | None = None
    left: float = math.inf
    picked_up: bool = True
    covered: bool = False
    turned: bool = False
    best_views: list[View[ThingT]] = field(init=False)

    def __post_init__(self) -> None:
        self.rank_views()

    def rank_views(self) -> None:
        best = max((round(view.clarity, 1), view.clear) for view in self.views)
        self.best_views = [view for view in self.views if (round(view.clarity, 1), view.clear) == best]

    @property
    def lying(self) -> bool:
        return self.left == math.inf

    @property
    def thing(self) -> ThingT:
        return self.best_views[-1].thing

    @property
    def centre(self) -> Point:
        return self.thing.x, self.thing.y


class Tracker:
    """A thing under an arm is hidden, not gone: a track ends only where the table is still and looks different."""

    def __init__(self, motion: Motion, scale: float) -> None:
        """`scale` is from the view's pixels to those of `motion`."""
        self._motion, self._scale, self._ids = motion, scale, itertools.count()
        self._tracks: list[Track[Thing]] = []
        self._changed: dict[int, Track[Thing]] = {}

    def lying(self, kind: type[ThingT]) -> list[Track[ThingT]]:
        return [track for track in self._tracks if track.lying and isinstance(track.thing, kind)]  # type: ignore[misc]

    def left_since(self, time: float) -> list[Track[Thing]]:
        return [track for track in self._tracks if time < track.left < math.inf]

    def take_changed(self) -> list[Track[Thing]]:
        """The tracks of which more has become known since the last call."""
        changed, self._changed = list(self._changed.values()), {}
        return changed

    def recognise(self, picture: Image, area: Area, clarity: float = 1.0) -> list[Track[Thing]]:
        """The pieces in `area` that look just as they did, and of which another reading would say nothing new."""
        known = []
        for track in self._tracks:
            if not (track.lying or track.covered) or not area(track.centre) or _likeness(track, picture) < _UNCHANGED:
                continue
            last, clear = track.views[-1], self._motion.is_clear(self._small(track.centre))
            improves = clear > last.clear and not getattr(last.thing, "sure", False)
            if not improves and clarity < last.clarity + 0.1:
                if clear > last.clear or not track.lying:
                    last.clear |= clear
                    self._keep(track)
                known.append(track)
        return known

    def is_undisturbed(self, track: Track[Any]) -> bool:
        """Whether it was last seen clearly, and its place has not changed since."""
        last = track.views[-1]
        return last.clear and last.clarity >= POOR and self._arrival(track.thing) <= last.time

    def update(
        self,
        picture: Image | None,
        area: Area,
        things: Iterable[Thing],
        kinds: Sequence[type[Thing]],
        recognised: Sequence[Track[Any]] = (),
        clarity: float = 1.0,
    ) -> list[Track[Thing]]:
        """`things` and `recognised` are all of these `kinds` in `area`. Returns the tracks that were given a view.

        Without a `picture` the area is known to be bare.
        """
        now = self._motion.time
        self._tracks = [track for track in self._tracks if now - track.left < _RETURNS_WITHIN]
        known = [one for one in self._tracks if isinstance(one.thing, tuple(kinds)) and one not in recognised]
        viewed = []
        for thing in things:
            place = self._small((thing.x, thing.y))
            if not self._motion.is_still(place) or any(_coincide(one.thing, thing) for one in recognised):
                continue
            view = View(now, thing, self._motion.is_clear(place), clarity)
            rivals = [track for track in known if _is_same(track, view, picture)]
            if track := min(rivals, key=lambda one: (not one.lying, _gap(one.thing, thing)), default=None):
                known.remove(track)
                # The first view is kept: it is how the piece lay before anybody could touch it.
                track.views = [track.views[0], *track.views[1:][2 - _MOST_VIEWS :], view]
            else:
                track = self._begin(view)
            track.patch = None if picture is None or isinstance(thing, Card) else _patch(picture, thing)
            if not view.clear:
                self._motion.read_again(place)
            self._keep(track)
            viewed.append(track)
        for track in (one for one in known if area(one.centre)):
            if track.lying and self._has_gone(track, viewed, picture):
                self._end(track)
            elif track.covered and self._motion.shows_the_table(self._small(track.centre)):
                track.covered, self._changed[track.id] = False, track
        return viewed

    def sweep(self, occupied: Mask) -> None:
        """Ends any cow at whose place the bare table shows, though its going was not seen."""
        for track in self.lying(Cow):
            place = self._small(track.centre)
            overdue = self._motion.time - track.views[-1].time > _SWEPT_AFTER
            if overdue and not occupied[around(place, COW // 2)].any() and self._motion.is_clear(place):
                self._end(track)  # type: ignore[arg-type]

    def _begin(self, view: View[Thing]) -> Track[Thing]:
        place, arrived = self._small((view.thing.x, view.thing.y)), self._arrival(view.thing)
        # A hand that sets a piece down is still on its way out when the piece shows.
        withdrawing = self._motion.last_arm_at >= arrived - REST
        by_hand = withdrawing and self._motion.armed_at(place) >= arrived - _HANDLED_WITHIN
        tumbles = self._motion.tumbles(place, arrived - _TUMBLED_WITHIN)
        self._tracks.append(track := Track(next(self._ids), arrived, tumbles, by_hand, [view]))
        return track

    def _keep(self, track: Track[Thing]) -> None:
        track.left, track.picked_up, track.covered = math.inf, True, False
        track.rank_views()
        self._changed[track.id] = track

    def _end(self, track: Track[Thing]) -> None:
        place, last = self._small(track.centre), track.views[-1].time
        changed = self._arrival(track.thing)
        track.left = changed if changed > last else self._motion.time
        track.picked_up = self._motion.armed_at(place) >= max(last, track.left - _HANDLED_WITHIN)
        track.covered = self._motion.is_overlaid(place)
        self._changed[track.id] = track

    def _has_gone(self, track: Track[Thing], viewed: list[Track[Thing]], picture: Image | None) -> bool:
        if any(_coincide(track.thing, other.thing) for other in viewed if other.views[-1].clear):
            return True
        if not all(self._motion.is_clear(place) for place in self._places(track.thing)):
            return False
        last = track.views[-1]
        if picture is None or track.patch is None:
            return not last.clear or self._arrival(track.thing) > last.time
        # The networks may miss a piece that they found before, but the picture does not change for that.
        disturbed = not last.clear or self._arrival(track.thing) > last.time
        return _likeness(track, picture) < (_UNCHANGED if disturbed else _ALIKE)

    def _arrival(self, thing: Thing) -> float:
        return max(self._motion.arrival(place) for place in self._places(thing))

    def _places(self, thing: Thing) -> list[Point]:
        """Where to look for a change. Two cards can be alike in the middle."""
        corners = thing.corners if isinstance(thing, Card) else ()
        inner = [((2 * x + thing.x) / 3, (2 * y + thing.y) / 3) for x, y in corners]
        return [self._small(point) for point in ((thing.x, thing.y), *inner)]

    def _small(self, point: Point) -> Point:
        return (point[0] + 0.5) * self._scale - 0.5, (point[1] + 0.5) * self._scale - 0.5


def _is_same(track: Track[Thing], view: View[Thing], picture: Image | None) -> bool:
    old, thing = track.thing, view.thing
    if type(old) is not type(thing) or not (track.lying or track.covered):
        return False
    if isinstance(old, Card) and isinstance(thing, Card):
        may_be_misread = old.colour_set is not None and not (old.sure and thing.sure)
        alike = (old.colour_set, old.number) == (thing.colour_set, thing.number) or may_be_misread
        # The same card is often played again in the same place, so one that has gone does not come back.
        return track.lying and alike and max(map(math.dist, old.corners, thing.corners)) < _UNMOVED * thing.size / 2
    if not _coincide(old, thing) or picture is None:
        return False
    if isinstance(old, Die) and isinstance(thing, Die):
        return old.value == thing.value or not (old.sure and thing.sure)
    # A herd thrown over its own card puts new cows where old ones lay. Only their looks tell them apart.
    return not isinstance(thing, Cow) or _likeness(track, picture) > _ALIKE


def _patch(picture: Image, thing: Thing) -> Crop | None:
    """A cow's middle, which has little of its neighbours in it; all of anything plainer."""
    reach = max(4, round(thing.size * (0.36 if isinstance(thing, Cow) else 0.62)))
    left, top = max(_SLACK, round(thing.x) - reach), max(_SLACK, round(thing.y) - reach)
    image = picture[:-_SLACK, :-_SLACK][top : round(thing.y) + reach, left : round(thing.x) + reach]
    return Crop(image.copy(), (left, top)) if min(image.shape[:2]) > _SLACK else None


def _likeness(track: Track[Thing], picture: Image) -> float:
    if (patch := track.patch) is None:
        return 0.0
    (left, top), (height, width) = patch.origin, patch.image.shape[:2]
    window = picture[top - _SLACK : top + height + _SLACK, left - _SLACK : left + width + _SLACK]
    return float(cv2.matchTemplate(window, patch.image, cv2.TM_CCOEFF_NORMED).max())


def _coincide(first: Thing, second: Thing) -> bool:
    return _gap(first, second) < _SAME_PIECE * min(first.size, second.size)


def _gap(first: Thing, second: Thing) -> float:
    return math.hypot(first.x - second.x, first.y - second.y)
