"""A script of what happens at the table, played as frames, a video file or a teaching folder."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path

import cv2
import numpy as np

from models.training.film.art import Style
from models.training.film.hand import Hand
from models.training.film.overlays import Mug, Tumble
from models.training.film.stills import Scene, Stills
from models.training.film.tabletop import ZONES, Place, Tabletop, centre_of
from models.training.scenes.arrays import Array, unit
from models.training.scenes.camera import Camera, Lighting

_VIEW_WIDTH = 26.7
_TILT = 15
_ARM_REACH = 6.0
"""How far beyond the picture's edge a palm starts, so that the fingers are out of view."""
_LAMP = (*unit((-0.55, 0.25, 0.8)), 0.14, 0.26, 0.42, 0.1)
_TUMBLING = 0.5


@dataclass(frozen=True)
class _Shot:
    scene: Scene
    mugs: tuple[Mug, ...]
    hand: Hand | None = None
    tumble: Tumble | None = None


class Film:
    """Change `table`, then let time pass with `hold` or a hand. Nothing is rendered until frames are asked for.

    >>> film = Film()
    >>> film.hold(1)
    >>> film.throw("roll", standing=2, fallen=3)
    >>> film.hold(1.5)
    """

    def __init__(
        self,
        size: tuple[int, int] = (960, 540),
        fps: int = 10,
        style: Style = "framed",
        seed: int = 0,
        noise: float = 1.5,
    ) -> None:
        self.table = Tabletop(style, seed)
        self.fps = fps
        self._style, self._seed, self._noise = style, seed, noise
        self._first_camera = self._camera = Camera(*size, size[0] / _VIEW_WIDTH, _VIEW_WIDTH, _TILT)
        self._first_lighting = self._lighting = Lighting.soft()
        self._shots: list[_Shot] = []
        self._mugs: tuple[Mug, ...] = ()

    @property
    def now(self) -> float:
        """The length so far, in seconds."""
        return len(self._shots) / self.fps

    def hold(self, seconds: float) -> None:
        self._shoot([None] * self._count(seconds))

    @contextmanager
    def hand(
        self, target: Place, seconds: float = 0.6, rest: float = 0.0, seat: int | None = None, cover: float = 0.0
    ) -> Iterator[None]:
        """A hand comes and goes in `seconds`; what the block changes happens when it is over `target`.

        It stays there, perfectly still, for `rest` seconds after the change. `cover` moves it further in, in cow
        lengths; a negative one leaves only the fingers over the target.
        """
        seat = seat if seat is not None else target if isinstance(target, int) else 0
        way_in = self._way_in(target, seat, cover, max(2, self._count(seconds / 2)))
        self._shoot(way_in)
        yield
        self._shoot([way_in[-1]] * self._count(rest) + way_in[::-1])

    def throw(self, place: Place, standing: int = 0, fallen: int = 0, seat: int = 0) -> None:
        """A hand lets the cows go short of `place` and leaves, and they tumble in beside any that lie there."""
        way_in = self._way_in(place, seat, -4.5, max(2, self._count(0.3)))
        self._shoot(way_in)
        lying = len(self.table.cows(place))
        self.table.add_cows(place, standing, fallen)
        ends = tuple((x, y) for x, y in self.cow_centres(place)[lying:])
        steps = self._count(_TUMBLING)
        for step, hand in zip_longest(range(1, steps), way_in[::-1]):
            tumble = Tumble((way_in[-1].x, way_in[-1].y), ends, step / steps)
            self._shots.append(_Shot(self._scene(), self._mugs, hand, tumble))

    def put_down_a_mug(self, place: Place, seat: int = 0) -> None:
        """It stays for the rest of the film."""
        x, y = self._camera.project((*centre_of(place), 0))
        with self.hand(place, seat=seat):
            self._mugs += (Mug(x, y),)

    def rest_hand(self, target: Place, seconds: float, seat: int | None = None) -> None:
        with self.hand(target, rest=seconds, seat=seat):
            pass

    def fidget(self, seconds: float, seat: int = 1) -> None:
        """Fingers move about at the seat's corner of the picture, clear of the zones and the played cards."""
        x, y = centre_of(seat)
        width, height, unit_px = self._camera.width, self._camera.height, self._camera.pixels_per_unit
        edge, upright = (height + 1.5 * unit_px, 0) if y < 0 else (-1.5 * unit_px, 180)
        middle = width * (0.5 + 0.39 * np.sign(x))
        beats = np.arange(self._count(seconds)) / self.fps * 7
        self._shoot([Hand(middle + 0.6 * unit_px * np.sin(t), edge, upright + 9 * np.cos(t), seat) for t in beats])

    def lamp(self, on: bool = True) -> None:
        """A warm lamp from the other side, which brightens the table and adds a second shadow."""
        first = self._first_lighting
        self._lighting = replace(first, lamps=np.vstack([first.lamps, _LAMP])) if on else first

    def bump(self, shift: float = 0.05, degrees: float = 3.0) -> None:
        """Moves the camera sideways by a share of the picture's width, and turns it."""
        x, y = self._camera.target
        self._camera = replace(self._camera, target=(x + shift * _VIEW_WIDTH, y), roll=self._camera.roll + degrees)

    def zones(self) -> dict[str, list[list[float]]]:
        """The zones in the pixels of the camera as it is now."""
        return _zones(self._camera)

    def cow_centres(self, place: Place) -> list[list[float]]:
        """In pixels, in the order of `table.cows`."""
        return [self._camera.project(cow.position).round(1).tolist() for cow in self.table.cows(place)]

    def card_centre(self, seat: int) -> tuple[float, float]:
        """In pixels."""
        card = self.table.card(seat)
        x, y = self._camera.project((card.x, card.y, 0))
        return float(x), float(y)

    def still(self) -> Array:
        """The table as it is now, without a hand or noise."""
        return Stills().of(self._scene())

    def frames(self) -> Iterator[tuple[float, Array]]:
        """Each frame, with its time in seconds."""
        stills, camera = Stills(), self._first_camera
        random = np.random.default_rng(self._seed)
        grain = np.zeros((camera.height + 64, camera.width, 3), np.int8)
        if self._noise:
            grain[:] = (self._noise * random.standard_normal((*grain.shape[:2], 1), np.float32)).round()
        before = None
        for index, shot in enumerate(self._shots):
            frame = stills.of(shot.scene)
            if shot.tumble and before is not None:
                frame = shot.tumble.drawn_between(before, frame, camera.pixels_per_unit)
            else:
                before = frame
            for mug in shot.mugs:
                frame = mug.drawn_on(frame, camera.pixels_per_unit)
            if shot.hand:
                frame = shot.hand.drawn_on(frame, camera.pixels_per_unit)
            top = index * 23 % 64
            yield index / self.fps, cv2.add(frame, grain[top : top + camera.height], dtype=cv2.CV_8U)

    def write_video(self, path: Path) -> Path:
        """MPEG-4, which every build of OpenCV writes and reads."""
        size = (self._first_camera.width, self._first_camera.height)
        writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), self.fps, size)
        if not writer.isOpened():
            raise OSError(f"{path}: the video cannot be written")
        try:
            for _, frame in self.frames():
                writer.write(frame)
        finally:
            writer.release()
        return path

    def write_teaching_folder(self, folder: Path, sets: int = 4, photos_a_pose: int = 2, marks: bool = False) -> Path:
        """The photos for `makiba teach`, as the camera was at the start. `marks` adds the true cow centres."""
        folder.mkdir(parents=True, exist_ok=True)
        table, stills, camera = Tabletop(self._style, self._seed + 1), Stills(), self._first_camera
        centres = {}

        def photograph(name: str) -> None:
            picture = stills.of(Scene(table.arrangement, camera, self._first_lighting))
            (folder / name).write_bytes(cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 90])[1].tobytes())
            if cows := table.cows("roll"):
                centres[name] = [camera.project(cow.position).round(1).tolist() for cow in cows]

        photograph("empty.jpg")
        for number in range(1, photos_a_pose + 1):
            for pose in ("standing", "fallen"):
                table.put_cows("roll", **{pose: 16})
                photograph(f"{pose}-{number}.jpg")
        table.put_cows("roll")
        for colour_set in range(sets):
            table.lay_row(colour_set)
            photograph(f"cards-{colour_set}.jpg")
        (folder / "zones.json").write_text(json.dumps(_zones(camera)), encoding="utf-8")
        if marks:
            (folder / "marks.json").write_text(json.dumps(centres), encoding="utf-8")
        return folder

    def _count(self, seconds: float) -> int:
        return round(seconds * self.fps)

    def _scene(self) -> Scene:
        return Scene(self.table.arrangement, self._camera, self._lighting)

    def _shoot(self, hands: Sequence[Hand | None]) -> None:
        scene = self._scene()
        self._shots += [_Shot(scene, self._mugs, hand) for hand in hands]

    def _way_in(self, target: Place, seat: int, cover: float, steps: int) -> list[Hand]:
        camera, unit_px = self._camera, self._camera.pixels_per_unit
        goal = camera.project((*centre_of(target), 0))
        side, end = np.sign(centre_of(seat))
        edge = camera.height + _ARM_REACH * unit_px if end < 0 else -_ARM_REACH * unit_px
        start = np.array([goal[0] + 2.5 * side * unit_px, edge])
        heading = unit(goal - start)
        goal = goal + cover * unit_px * heading
        degrees = float(np.degrees(np.arctan2(-heading[0], -heading[1])))
        path = start + np.sin(np.linspace(0, np.pi / 2, steps + 1)[1:, None]) * (goal - start)
        return [Hand(x, y, degrees, seat) for x, y in path.tolist()]


def _zones(camera: Camera) -> dict[str, list[list[float]]]:
    return {
        name: camera.project(np.array([(x0, y1, 0), (x1, y1, 0), (x1, y0, 0), (x0, y0, 0)])).round(1).tolist()
        for name, (x0, y0, x1, y1) in ZONES.items()
    }
