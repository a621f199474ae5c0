"""Frames in, tracks out. The networks run only where something has changed and come to rest."""

import math
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from calibration.zones import Polygon
from companion.camera.viewpoint import Viewpoint
from vision.detections import POOR, Box, Card, Cow, Crop, Detections, Die, Fault, Floats, Image, Point, Stone, is_in
from vision.pieces.detector import Spot
from vision.pieces.stones import Clumps
from vision.pieces.unexplained import unexplained_cows
from vision.reader import Reader
from vision.sources import Frame
from vision.tracking.card_spotter import CARD_SIZED, CardSpotter
from vision.tracking.sightings import Thing
from vision.tracking.tracker import Area, Track, Tracker
from vision.view.flicker import Flicker
from vision.view.light import restored
from vision.view.motion import REST, Motion, Settled
from vision.view.quality import Quality
from vision.view.stabiliser import Registered, mean_window
from vision.view.thumbnails import COW, Difference, Mask, around, grown

BUSY_INTERVAL, _IDLE_INTERVAL = 0.06, 0.19
"""Seconds between the frames that are looked at."""

_STAYS_BUSY = 0.6
_AVERAGED = 3
_PIECE_MARGIN, _CARD_MARGIN, _WINDOW_MARGIN = 0.6, 1.5, 5.0
"""In cow lengths."""
_AROUND_A_COW, _AROUND_A_CARD = 2.0, 0.6
"""How far a kept crop reaches, in the thing's own lengths."""
_LEAST_OCCUPIED = 4
_GREY = (160, 160, 160)
_ITS_OWN = 0.3
"""In a piece's lengths: a spot this near to a piece that is already known is that piece."""
_LATELY, _OFTEN = 5.0, 2.3
"""Seconds, and readings in them."""
_SURVEY_AFTER = 0.8
"""Seconds after the last new card at which the whole table is read, for what a search of its own part missed."""


@dataclass
class Reading:
    """What one frame added: the tracks that were given a view, and the picture they were seen in."""

    picture: Image
    viewed: list[Track[Thing]] = field(default_factory=list)
    fields_disturbed: bool = False
    """More has changed on a field than its cows explain."""


class Scene:
    def __init__(self, viewpoint: Viewpoint, bare: Image | None = None) -> None:
        """`bare` is the view with no pieces or cards."""
        # OpenCV's worker threads spin after each call, which on pictures this small costs more than the work.
        cv2.setNumThreads(1)
        self.viewpoint, self._flicker = viewpoint, Flicker()
        self.stabiliser, self.quality = viewpoint.stabiliser(), Quality(viewpoint.cow, viewpoint.table)
        self.bare = None if bare is None else viewpoint.thumbnail_of(bare)
        self._light: Floats | None = None
        self._survey_at, self._clumps = math.inf, Clumps()
        self.fields = self.mask_of()
        """Where no cards are played."""
        self.changes = 0
        """Grows whenever the table comes to rest looking different."""
        self._frames: deque[Registered] = deque(maxlen=_AVERAGED)
        self.motion: Motion
        self.tracker: Tracker
        self.cards: CardSpotter

    @property
    def started(self) -> bool:
        return bool(self._frames)

    @property
    def interval(self) -> float:
        return (
            _IDLE_INTERVAL
            if self.is_still(_STAYS_BUSY) or self.quality.blind or self.quality.lasting in ("shake", "noisy")
            else BUSY_INTERVAL
        )

    @property
    def fault(self) -> Fault | None:
        return self.quality.lasting or ("moved" if self.stabiliser.lost else None)

    @property
    def latest(self) -> Registered:
        return self._frames[-1]

    def goes_on_with(self, frame: Frame) -> bool:
        """False for a frame of another clock, or of another shape where no taught view says how it lies."""
        if not self.started:
            return True
        same_shape = frame.image.shape == self.latest.image.shape
        return frame.time >= self.motion.time and (same_shape or self.viewpoint.taught is not None)

    def is_still(self, seconds: float) -> bool:
        moving = not self.started or not self.motion.idle or self.motion.time - self.motion.stirred_at < seconds
        return not moving and not self.quality.blind

    def mask_of(self, *polygons: Polygon) -> Mask:
        """In a thumbnail's pixels."""
        mask = np.zeros(self.viewpoint.thumbnail_size[::-1], np.uint8)
        for polygon in polygons:
            cv2.fillPoly(mask, [np.round(np.array(polygon) * self.viewpoint.scale).astype(np.int32)], (255,))
        return mask

    def see(self, frame: Frame, reader: Reader | None) -> Reading | None:
        """Without a `reader` it only learns when the table is still."""
        self._light = reader.classifier.light if reader and reader.classifier else None
        was_poor = self.quality.clarity < POOR
        registered = self.stabiliser.register(frame.time, self._flicker.steadied(frame.time, frame.image))
        self.quality.check(registered)
        if self.quality.blind:
            return None
        if not self.started:
            self.motion = Motion(frame.time, registered.thumbnail, self.bare)
            self.tracker = Tracker(self.motion, self.viewpoint.scale)
            first = registered.thumbnail if self.bare is None else self.bare
            self.cards = CardSpotter(self.motion, self.tracker, self.viewpoint.scale, first)
            self._read_lately = np.zeros(registered.thumbnail.shape[:2], np.float32)
            self._cooled_at = frame.time
        self._frames.append(registered)
        self.motion.update(frame.time, registered.thumbnail)
        self.quality.check_shake(frame.time, self.motion.restless_share(self.stabiliser.corners))
        if was_poor and self.quality.clarity >= POOR:
            self._survey_at = frame.time + _SURVEY_AFTER
        settled, reading = self._due(self.motion.settled()), None
        try:
            if reader and settled:
                reading = self._read(reader, settled)
            elif reader and frame.time >= self._survey_at and not self.motion.tumbling:
                reading = self._survey(reader)
        except Exception:
            self._survey_at = frame.time + _SURVEY_AFTER
            raise
        finally:  # Or a place that cannot be read would be tried in every frame.
            self.changes += any(not part.glimpse for part in settled)
            self.motion.absorb(settled)
        return reading

    def whole_picture(self) -> Image:
        return self._picture((0, 0, *self.viewpoint.size))

    def _due(self, settled: list[Settled]) -> list[Settled]:
        """A place that keeps changing, as around a fidgeting hand, is read less often. A throw never waits."""
        if not settled:
            return settled
        self._read_lately *= math.exp((self._cooled_at - self.motion.time) / _LATELY)
        self._cooled_at, urgent, due = self.motion.time, self.fields | self.motion.throws(), []
        for part in settled:
            if (part.mask & urgent).any() or np.quantile(self._read_lately[part.mask > 0], 0.25) < _OFTEN:
                due.append(part)
        for part in due:
            self._read_lately[grown(part.mask, COW // 2) > 0] += 1
        return due

    def _survey(self, reader: Reader) -> Reading:
        self._survey_at, whole = math.inf, (0, 0, *self.viewpoint.size)
        reading, clear = Reading(self.whole_picture()), self._area(~(self.motion.arms | self.motion.restless))
        known = self.tracker.recognise(reading.picture, clear, self.quality.clarity)
        found = reader.read_pieces(reading.picture, whole, _without(clear, known))
        found = reader.without_print(reading.picture, [one.thing for one in self.cards.unchanged()], found)
        found = self.cards.add_to(found, reader, reading.picture, whole, self._free(found) & ~self.fields)
        self._track_cards(reading, whole, found.cards)
        pieces: list[Thing] = [*found.cows, *found.dice, *found.stones]
        stones = self._clumped_stones(reader, reading.picture, whole, clear, pieces, known)
        self._track_pieces(reading, clear, pieces + stones, known)
        return reading

    def _read(self, reader: Reader, settled: list[Settled]) -> Reading:
        reading, occupied = Reading(self.latest.image), self._occupied()
        self.cards.remember_the_table()
        parts = [part for part in settled if cv2.countNonZero(grown(part.mask, 2) & occupied) >= _LEAST_OCCUPIED]
        for part in settled:
            if part not in parts and not part.glimpse:
                self.tracker.update(None, self._area(grown(part.mask, COW // 2)), (), [Cow, Die, Stone, Card])
        if parts:
            lefts, tops, rights, bottoms = zip(*(part.box for part in parts), strict=True)
            box = min(lefts), min(tops), max(rights), max(bottoms)
            reading.picture = self._picture(self._region(box, _WINDOW_MARGIN))
        for part in parts:
            self._read_part(reader, reading, part, occupied)
        self.tracker.sweep(occupied)
        return reading

    def _read_part(self, reader: Reader, reading: Reading, part: Settled, occupied: Mask) -> None:
        picture, region = reading.picture, self._region(part.box, _PIECE_MARGIN)
        area = self._area(grown(part.mask, COW // 2) & ~self.motion.restless)
        known = self.tracker.recognise(picture, area, self.quality.clarity)
        found = reader.read_pieces(picture, region, _without(area, known))
        found = reader.without_print(picture, [one.thing for one in self.cards.unchanged()], found)
        rest = part.mask & (free := self._free(found))
        reading.fields_disturbed |= not part.glimpse and cv2.countNonZero(rest & self.fields) > CARD_SIZED
        if reader.deck and self.cards.may_be_new(region, rest & ~self.fields, part.glimpse):
            nearby = self._region(part.box, _CARD_MARGIN)
            found = self.cards.add_to(found, reader, picture, nearby, None if part.glimpse else free & ~self.fields)
            self._track_cards(reading, nearby, found.cards)
        pieces: list[Thing] = [*found.cows, *found.dice, *found.stones]
        landed = part.mask & occupied & (self.motion.throws() | self.fields)
        if landed.any() and reader.classifier and not (part.glimpse or found.cards):
            others = [*pieces, *(track.thing for track in known)]
            pieces += unexplained_cows(picture, landed, self.viewpoint.scale, others, reader.classifier)
        if not part.glimpse:
            pieces += self._clumped_stones(reader, picture, self._region(part.box, _CARD_MARGIN), area, pieces, known)
        pieces += [weak for weak in found.weak_cows if all(_apart(weak, piece, 2) for piece in pieces)]
        self._track_pieces(reading, area, pieces, known)

    def _clumped_stones(
        self, reader: Reader, picture: Image, region: Box, area: Area, found: list[Thing], known: list[Track[Thing]]
    ) -> list[Thing]:
        classifier = reader.classifier
        if classifier is None or classifier.light is None:
            return []
        kept = [one.thing for one in self.tracker.lying(Stone) if one in known or not area(one.centre)]
        seen = [one for one in found if isinstance(one, Stone)]
        kept = [one for one in kept if all(_apart(one, other, 1) for other in seen)]

        def cow_at(point: Point) -> float:
            return classifier.sizes.expected(Spot("cow", *point, self.viewpoint.cow, 1), picture)

        dice = [one for one in (*found, *(track.thing for track in self.tracker.lying(Die))) if isinstance(one, Die)]
        cards = (track.thing.corners for track in self.tracker.lying(Card))
        is_printed = self._area(self.fields | self.mask_of(*cards) | self.motion.arms)
        return [
            stone
            for stone in self._clumps.missed(picture, region, seen, kept, classifier.light[0], cow_at)
            if not is_printed((stone.x, stone.y)) and all(_apart(stone, die, 2) for die in dice if die.sure)
        ]

    def _occupied(self) -> Mask:
        """Elsewhere the bare table shows, and no network is needed to say that things have gone."""
        return ~self.mask_of() if self.bare is None else Difference(self.bare, self.latest.thumbnail).changed()

    def _track_pieces(self, reading: Reading, area: Area, pieces: list[Thing], known: list[Track[Thing]]) -> None:
        for track in self.tracker.update(reading.picture, area, pieces, [Cow, Die, Stone], known, self.quality.clarity):
            if isinstance(track.thing, Cow):
                track.views[-1].crop = _cut(reading.picture, track.views[-1].thing, _AROUND_A_COW)
            reading.viewed.append(track)

    def _track_cards(self, reading: Reading, region: Box, cards: Iterable[Card]) -> None:
        picture, clarity, known = reading.picture, self.quality.clarity, self.cards.unchanged()
        for track in self.tracker.update(picture, lambda point: is_in(point, region), cards, [Card], known, clarity):
            view = track.views[-1]
            view.crop = _cut(picture, view.thing, _AROUND_A_CARD)
            if len(track.views) == 1 and isinstance(view.thing, Card):
                came = min(track.arrived, view.time)
                if _face(view.thing) not in (_face(one.thing) for one in self.tracker.left_since(came - _LATELY)):
                    self._survey_at = view.time + _SURVEY_AFTER
                track.turned = self.cards.backs.lay_under(view.thing, came, self.latest.thumbnail)
            reading.viewed.append(track)

    def _free(self, found: Detections) -> Mask:
        """Where no piece explains a change."""
        rest, scale = ~self.mask_of(), self.viewpoint.scale
        pieces: list[Cow | Stone] = [*found.cows, *found.stones, *(track.thing for track in self.tracker.lying(Cow))]
        for piece in pieces:
            cv2.circle(rest, (round(piece.x * scale), round(piece.y * scale)), round(piece.size * scale), (0,), -1)
        return rest

    def _area(self, mask: Mask) -> Area:
        scale = self.viewpoint.scale
        return lambda point: bool(mask[around((point[0] * scale, point[1] * scale), 1)].any())

    def _region(self, box: Box, margin: float) -> Box:
        """From a thumbnail's pixels to the view's."""
        left, top, right, bottom = (side / self.viewpoint.scale for side in box)
        (width, height), more = self.viewpoint.size, margin * self.viewpoint.cow
        return (
            max(0, round(left - more)),
            max(0, round(top - more)),
            min(width, round(right + more)),
            min(height, round(bottom + more)),
        )

    def _picture(self, box: Box) -> Image:
        """The view in the taught light, blank outside `box`. The last moment's frames are averaged, against noise."""
        frames = [frame for frame in self._frames if self.motion.time - frame.time < REST + BUSY_INTERVAL / 2]
        light, picture = self._light, np.empty((*self.viewpoint.size[::-1], 3), np.uint8)
        # Blank in the taught table's colour, or the reader would take it for another light.
        cv2.rectangle(picture, (0, 0), self.viewpoint.size, _GREY if light is None else light[0].tolist(), cv2.FILLED)
        picture[box[1] : box[3], box[0] : box[2]] = restored(mean_window(frames, box), light, self.latest.image)
        return picture


def _without(area: Area, known: Sequence[Track[Thing]]) -> Area:
    def wanted(point: Point) -> bool:
        return area(point) and all(math.dist(point, one.centre) > _ITS_OWN * one.thing.size for one in known)

    return wanted


def _face(thing: Thing) -> tuple[int | None, int] | None:
    return (thing.colour_set, thing.number) if isinstance(thing, Card) else None


def _apart(one: Thing, piece: Thing, times: float) -> bool:
    return math.dist((one.x, one.y), (piece.x, piece.y)) > times * _ITS_OWN * piece.size


def _cut(picture: Image, thing: Thing, lengths: float) -> Crop:
    x, y, reach = round(thing.x), round(thing.y), round(lengths * thing.size)
    left, top = max(0, x - reach), max(0, y - reach)
    return Crop(picture[top : y + reach, left : x + reach].copy(), (left, top))
