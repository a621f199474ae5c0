"""Finds where taught faces lie on the table, at any angle.

The table is redrawn from above, where every card has about the same size. Thumbnails of the faces are tried at every
place and angle; the best guesses are then pulled into exact register (Lucas-Kanade) at twice and four times the size.
"""

from dataclasses import dataclass
from typing import Any, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from vision.cards.plane import Plane, to_view
from vision.cards.quads import UNIT_QUAD, area, axes, flatten, length, project, quad_of
from vision.cards.texture import detail, texture, unit_rows
from vision.detections import Box, Card, Floats, Image
from vision.images import resize
from vision.transforms import resizing, scaling

HALF_DIAGONAL = 0.9
"""A card's, in its widths."""
_FINE_CARD_PX = 48
_INSET = 0.9
_MARGIN = 0.5
_ANGLES = np.radians(np.arange(0, 360, 15))
_SIZES = (0.84, 1.0, 1.19)
_MOST_PLACES = 32
_BATCH = 512
_GUESSES_A_PLACE = 3
_LARGEST_VIEW = 1600
_LEAST_SCORES = (0.33, 0.4, 0.4)
"""Correlation needed to go on, at the coarse, middle and fine sizes."""
_NUDGES = np.eye(9)[[2, 5, 0, 1, 3, 4, 6, 7]]
"""The entry of a homography that each of `_Level`'s slopes belongs to."""


@dataclass(frozen=True)
class Placement:
    pose: Floats
    face: int
    score: float

    def is_of(self, card: Card) -> bool:
        """Whether the two lie so nearly on top of each other that they must be one card."""
        return bool(abs(project(np.linalg.inv(self.pose), np.array([card.x, card.y]))).max() < 0.35)


class CardSearch:
    """Looks for `faces`, which are upright grey pictures of cards."""

    def __init__(self, faces: NDArray[np.uint8], table_grey: float, plane: Plane) -> None:
        self._plane = plane
        fine = [_on_table(face, table_grey, plane.tallness) for face in faces]
        middle = [_halve(picture) for picture in fine]
        self._coarse = _Level([_halve(picture) for picture in middle], grain=0.37)
        self._middle = _Level(middle, grain=0.7)
        self._fine = _Level(fine, grain=1)
        self._unlike = _unlike_faces(self._fine.patterns)
        self._thumbnails = _Thumbnails(self._coarse, self._unlike, plane.tallness)

    def find(self, image: Image, region: Box | None = None, reach: float = 0.0) -> list[Placement]:
        """Likely cards, best first, centred in `region` or within `reach` card widths of it. They may overlap."""
        view = _overhead(image, self._plane, region, reach + 1.1)
        if view is None:
            return []
        fine, to_picture = view
        middle = _halve(fine)
        poses, faces, places = self._thumbnails.guess(self._coarse.texture(_halve(middle)))
        for level, picture, least, kept in ((self._middle, middle, 1, 2), (self._fine, fine, 2, 1)):
            if not len(poses):
                return []
            poses, scores = level.register(picture, scaling(2) @ poses, faces)
            chosen = _best_of_each(places, np.where(self._is_plausible(poses, level), scores, 0), least, kept)
            poses, faces, places, scores = poses[chosen], faces[chosen], places[chosen], scores[chosen]
        return [Placement(to_picture @ p, int(f), float(s)) for p, f, s in zip(poses, faces, scores, strict=True)]

    def best_fit(self, image: Image, pose: Floats) -> Placement:
        """The face, either way up, that best fits the card at about `pose`."""
        turns = [1] * len(self._unlike) + [-1] * len(self._unlike)
        return max(self._fit(image, pose, self._unlike * 2, turns), key=lambda fit: fit.score)

    def register(self, image: Image, pose: Floats, faces: list[int]) -> list[Placement]:
        """Each of `faces` in its best fit to the upright card at about `pose`."""
        return self._fit(image, pose, faces, [1] * len(faces))

    def _fit(self, image: Image, pose: Floats, faces: list[int], turns: list[int]) -> list[Placement]:
        grey = cv2.cvtColor(flatten(image, pose @ scaling(1 + 2 * _MARGIN), *self._fine.size), cv2.COLOR_BGR2GRAY)
        poses, which = np.array([self._middle.pose @ scaling(turn) for turn in turns]), np.array(faces)
        poses, _ = self._middle.register(_halve(grey), poses, which)
        poses, scores = self._fine.register(grey, scaling(2) @ poses, which)
        scores *= self._is_plausible(poses, self._fine)
        to_picture = pose @ np.linalg.inv(self._fine.pose)
        return [Placement(to_picture @ p, f, float(s)) for p, f, s in zip(poses, faces, scores, strict=True)]

    def _is_plausible(self, poses: Floats, level: "_Level") -> NDArray[np.bool_]:
        quads = np.array([quad_of(pose) for pose in poses])
        across, down = (length(axis) for axis in axes(quads))
        size = np.log(np.maximum(area(quads), 1e-6) / area(quad_of(level.pose))) / 2
        stretch = np.log(down / across / self._plane.tallness)
        return (abs(size) < 0.5) & (abs(stretch) < 0.4) & (area(quads) > 0.85 * across * down)


class _Level:
    """The faces at one size, with what it takes to pull a guess into register with them."""

    def __init__(self, pictures: list[NDArray[Any]], grain: float) -> None:
        self._grain = grain
        height, width = pictures[0].shape
        self.size = width, height
        card = np.array(self.size) / (1 + 2 * _MARGIN)
        # Halving keeps every other pixel from the first, so the centre moves less than half a pixel.
        halvings = np.log2(_FINE_CARD_PX / card[0])
        self.pose = scaling(card[0], card[1], (width / 2 - 0.5**halvings / 2, height / 2 - 0.5**halvings / 2))
        rows, columns = np.indices((height, width)).reshape(2, -1)
        u, v = project(np.linalg.inv(self.pose), np.column_stack([columns, rows]).astype(float)).T
        inside = np.maximum(abs(u), abs(v)) < _INSET / 2
        inside &= (rows + columns) % 2 == 0 if halvings < 2 else True
        u, v = u[inside], v[inside]
        self._points = np.array([u, v, np.ones_like(u)], np.float32)
        self._contrast = float(np.mean([detail(picture, grain).ravel()[inside].std() for picture in pictures]))
        self.textures = [self.texture(picture) for picture in pictures]
        self._weights = _inner_weight(np.column_stack([u, v]))
        self.patterns = unit_rows(np.array([picture.ravel()[inside] * self._weights for picture in self.textures]))
        # At the middle size a slant is too weak a signal to follow.
        stiffness = np.diag([1e-3] * 2 + [0.02] * 4 + [0.05 if halvings == 0 else 1e3] * 2)
        solvers = []
        for picture in self.textures:
            dv, du = (slope.ravel()[inside] for slope in np.gradient(picture, 1 / card[1], 1 / card[0]))
            outward = -(du * u + dv * v)
            slopes = np.array([du, dv, du * u, du * v, dv * u, dv * v, outward * u, outward * v])
            slopes *= self._weights / (np.linalg.norm(picture.ravel()[inside] * self._weights) + 1e-6)
            curvature = slopes @ slopes.T
            solvers.append(np.linalg.solve(curvature + stiffness * (curvature[0, 0] + 1) / 100, slopes))
        self._solvers = np.array(solvers, np.float32)

    def texture(self, grey: NDArray[Any]) -> Floats:
        return texture(grey, self._contrast, self._grain)

    def register(self, grey: NDArray[Any], poses: Floats, faces: NDArray[np.intp]) -> tuple[Floats, Floats]:
        """Refined poses, and how well each then correlates."""
        pattern, poses, scores = self.texture(grey), poses.copy(), np.zeros(len(poses))
        moving = np.arange(len(poses))
        for step in range(12):
            seen = poses[moving].astype(np.float32) @ self._points
            depth = np.maximum(seen[:, 2], np.float32(0.05))
            found = unit_rows(cv2.remap(pattern, seen[:, 0] / depth, seen[:, 1] / depth, 1) * self._weights)
            wanted = self.patterns[faces[moving]]
            scores[moving] = match = np.einsum("np,np->n", found, wanted)
            errors = found / np.maximum(match, np.float32(0.5))[:, None] - wanted
            change = np.array([self._solvers[face] @ error for face, error in zip(faces[moving], errors, strict=True)])
            change = 0.8 * change.clip(-0.12, 0.12)
            poses[moving] = poses[moving] @ (np.eye(3) - (change @ _NUDGES).reshape(-1, 3, 3))
            hopeful = match > (0 if step < 2 else 0.3 if step < 4 else 0.4)
            moving = moving[hopeful & (abs(change[:, :6]).max(axis=1) > 0.002)]
            if not len(moving):
                break
        return poses / poses[:, 2:, 2:], scores


class _Thumbnails:
    """Every face at every angle and a few sizes, as the rows of one matrix."""

    def __init__(self, level: _Level, faces: list[int], tallness: float) -> None:
        width = level.pose[0, 0]
        self._faces = np.array(faces)
        self._card_px = round(width)
        self._radius = round(0.46 * width * np.hypot(1, tallness))
        offsets = np.indices((2 * self._radius + 1,) * 2).reshape(2, -1).T[:, ::-1] - self._radius
        self._offsets = offsets[length(offsets) <= self._radius]
        turns = [np.array([[np.cos(a), -np.sin(a), 0], [np.sin(a), np.cos(a), 0], [0, 0, 1]]) for a in _ANGLES]
        self._poses = np.array([[turn @ scaling(s * width, s * width * tallness) for turn in turns] for s in _SIZES])
        on_card = np.array([project(np.linalg.inv(pose), self._offsets) for pose in self._poses.reshape(-1, 3, 3)])
        covered = _inner_weight(on_card)
        places = project(level.pose, on_card).astype(np.float32)
        thumbnails = [cv2.remap(level.textures[face], places[..., 0], places[..., 1], 1) * covered for face in faces]
        self._rows = np.concatenate([unit_rows(thumbnail) * covered for thumbnail in thumbnails])
        self._covered = float(np.square(covered).sum(axis=1).mean())
        middle = tuple(np.round(level.pose[1::-1, 2]).astype(int))
        self._least_bustle = 0.2 * min(float(self._bustle(level.textures[face])[middle]) for face in faces)

    def _bustle(self, pattern: Floats) -> Floats:
        """Detail that runs more than one way, which wood grain and bare edges lack."""
        return cast(Floats, cv2.cornerMinEigenVal(pattern, self._card_px - 1, ksize=1))

    def guess(self, pattern: Floats) -> tuple[Floats, NDArray[np.intp], NDArray[np.intp]]:
        """Poses, their faces, and a number shared by guesses at the same place."""
        radius, side = self._radius, self._card_px | 1
        energy = self._covered * cv2.blur(pattern * pattern, (side, side))
        busy = np.flatnonzero(self._bustle(pattern) > self._least_bustle)
        rows, columns = np.unravel_index(busy, pattern.shape)
        padded = np.pad(pattern, radius)
        steps = (self._offsets + radius) @ (1, padded.shape[1])
        starts = rows * padded.shape[1] + columns

        def patches(which: slice | NDArray[np.intp]) -> Floats:
            return cast(Floats, padded.ravel().take(starts[which, None] + steps))

        best = np.zeros_like(pattern)
        # In batches, which keeps a patterned tablecloth from filling the memory.
        for start in range(0, len(busy), _BATCH):
            batch = slice(start, start + _BATCH)
            best.ravel()[busy[batch]] = (self._rows @ patches(batch).T).max(axis=0)
        best /= np.sqrt(np.maximum(energy, 1e-6))
        is_peak = (best == cv2.dilate(best, np.ones((5, 5), np.uint8))) & (best > _LEAST_SCORES[0])
        peaks = np.flatnonzero(is_peak[rows, columns])
        peaks = peaks[np.argsort(-best[rows[peaks], columns[peaks]])[:_MOST_PLACES]]

        by_size = (patches(peaks) @ self._rows.T).reshape(len(peaks), len(self._faces), len(_SIZES), len(_ANGLES))
        by_angle = by_size.max(axis=2)
        by_angle *= (by_angle >= np.roll(by_angle, 1, axis=2)) & (by_angle >= np.roll(by_angle, -1, axis=2))
        ranked = np.argsort(-by_angle.reshape(len(peaks), len(self._faces) * len(_ANGLES)), axis=1)
        places = np.repeat(np.arange(len(peaks)), _GUESSES_A_PLACE)
        faces, angles = np.divmod(ranked[:, :_GUESSES_A_PLACE].ravel(), len(_ANGLES))
        poses = self._poses[by_size[places, faces, :, angles].argmax(axis=1), angles]
        poses[:, :2, 2] = np.column_stack([columns[peaks[places]], rows[peaks[places]]])
        return poses, self._faces[faces], places


def _on_table(face: NDArray[np.uint8], table_grey: float, tallness: float) -> NDArray[np.uint8]:
    """The face with table around it, since the table shapes the texture near a card's edge."""
    width, height = _FINE_CARD_PX, 4 * round(_FINE_CARD_PX * tallness / 4)
    card = cv2.resize(face, (width, height), interpolation=cv2.INTER_AREA)
    margins = [(round(_MARGIN * side),) * 2 for side in (height, width)]
    return cast(NDArray[np.uint8], np.pad(card, margins, constant_values=round(table_grey)))


def _inner_weight(on_card: Floats) -> Floats:
    """A card's rim says least: it looks the same on every card and either way up, and changes with what lies beside."""
    return np.asarray(np.interp(abs(on_card).max(axis=-1), (0.3, 0.46, 0.5), (1, 0.3, 0)), np.float32)


def _halve(picture: NDArray[Any]) -> NDArray[Any]:
    return cv2.pyrDown(picture)


def _unlike_faces(patterns: Floats) -> list[int]:
    """Enough faces to resemble them all. Sets that share their art need only one search."""
    chosen: list[int] = []
    for index in np.argsort(-(patterns @ patterns.T).sum(axis=1)).tolist():
        if not chosen or (patterns[chosen] @ patterns[index]).max() < 0.8:
            chosen.append(index)
    return chosen


def _best_of_each(places: NDArray[np.intp], scores: Floats, level: int, count: int) -> list[int]:
    chosen: list[int] = []
    for index in np.argsort(-scores).tolist():
        rivals = [other for other in chosen if places[other] == places[index]]
        is_close = not rivals or scores[index] > scores[rivals[0]] - 0.1
        if scores[index] > _LEAST_SCORES[level] and is_close and len(rivals) < count:
            chosen.append(index)
    return chosen


def _overhead(image: Image, plane: Plane, region: Box | None, margin: float) -> tuple[Image, Floats] | None:
    """The grey table around `region` from above, and the homography from its pixels to the picture's."""
    height, width = image.shape[:2]
    to_table = scaling(_FINE_CARD_PX) @ plane.to_table @ to_view(image.shape)
    whole = _extent(to_table, (0, 0, width, height))
    wanted = whole if region is None else _extent(to_table, region)
    if whole is None or wanted is None:
        return None
    low = np.maximum(wanted[0] - margin * _FINE_CARD_PX, whole[0])
    size = np.minimum(np.minimum(wanted[1] + margin * _FINE_CARD_PX, whole[1]) - low, _LARGEST_VIEW).astype(int)
    if size.min() < _FINE_CARD_PX:
        return None
    to_picture = np.linalg.inv(to_table) @ scaling(1, shift=tuple(low))
    corners = project(to_picture, (UNIT_QUAD + 0.5) * size)
    left, top = np.clip(corners.min(axis=0), 0, (width, height)).astype(int)
    right, bottom = np.clip(corners.max(axis=0) + 2, 0, (width, height)).astype(int)
    window = image[top:bottom, left:right]
    if min(window.shape[:2]) < 16:
        return None
    reduction = max(1.0, plane.card_width * max(width, height) / (1.25 * _FINE_CARD_PX))
    small = resize(window, *(max(1, round(side / reduction)) for side in window.shape[1::-1]))
    to_small = resizing(window.shape, small.shape) @ scaling(1, shift=(-left, -top)) @ to_picture
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    grey = cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)
    view = cv2.warpPerspective(grey, to_small, tuple(size), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return cast(Image, view), to_picture


def _extent(to_table: Floats, box: Box) -> tuple[Floats, Floats] | None:
    """The box's bounds on the table, leaving out what is so far off that no card could be read there."""
    grid = np.stack(np.meshgrid(np.linspace(box[0], box[2], 12), np.linspace(box[1], box[3], 12)), -1).reshape(-1, 2)
    depths = grid @ to_table[2, :2] + to_table[2, 2]
    card_px = _FINE_CARD_PX * np.sqrt(np.maximum(depths, 0) ** 3 / abs(np.linalg.det(to_table)))
    near = (card_px > 20) & (card_px > 0.3 * card_px.max())
    if not near.any():
        return None
    places = project(to_table, grid[near])
    return places.min(axis=0), places.max(axis=0)
