"""Renders arrangements one after another, redrawing only what has changed."""

from dataclasses import dataclass, fields
from functools import cache, cached_property

import cv2
import numpy as np

from models.training.film.tabletop import Arrangement, LaidCard
from models.training.scenes import surfaces
from models.training.scenes.arrays import Array
from models.training.scenes.camera import Camera, Lighting
from models.training.scenes.render import TableTop, render

_TABLE_PIXELS_PER_UNIT = 48
_TABLE_PIXELS = (1536, 960)
_OAK = (104, 150, 196)
_PIECE_REACH = 1.4
_TILE = 12


@dataclass(frozen=True)
class Scene:
    arrangement: Arrangement
    camera: Camera
    lighting: Lighting


@dataclass(frozen=True, eq=False)
class _Window(Camera):
    """A rectangle of another camera's picture."""

    whole_matrix: Array | None = None
    corner: tuple[int, int] = (0, 0)

    @cached_property
    def matrix(self) -> Array:
        return np.asarray(np.array([[1, 0, -self.corner[0]], [0, 1, -self.corner[1]], [0, 0, 1]]) @ self.whole_matrix)


class Stills:
    def __init__(self) -> None:
        self._last: tuple[Scene, Array] | None = None

    def of(self, scene: Scene) -> Array:
        """The clean picture, which must not be drawn on."""
        if self._last is not None and self._last[0] == scene:
            return self._last[1]
        camera, table = scene.camera, _table_with(scene.arrangement.cards)
        if self._last is None or (self._last[0].camera, self._last[0].lighting) != (camera, scene.lighting):
            picture = render(table, scene.arrangement.pieces, camera, scene.lighting)
        else:
            picture = self._last[1].copy()
            for box in _changed_boxes(self._last[0].arrangement, scene.arrangement, camera):
                left, top, right, bottom = box
                picture[top:bottom, left:right] = _render_box(table, scene, box)
        self._last = scene, picture
        return picture


def _changed_boxes(before: Arrangement, after: Arrangement, camera: Camera) -> list[tuple[int, int, int, int]]:
    spots = [(*piece.position[:2], _PIECE_REACH) for piece in set(before.pieces) ^ set(after.pieces)]
    spots += [(card.x, card.y, card.reach) for card in set(before.cards) ^ set(after.cards)]
    tiles = np.zeros((-(-camera.height // _TILE), -(-camera.width // _TILE)), np.uint8)
    for x, y, reach in spots:
        corners = camera.project(np.array([(x + dx, y + dy, 0) for dx in (-reach, reach) for dy in (-reach, reach)]))
        cv2.fillConvexPoly(tiles, cv2.convexHull((corners // _TILE).astype(np.int32)), 1)
    boxes = cv2.connectedComponentsWithStats(tiles)[2][1:, :4] * _TILE
    return [(x, y, min(x + w, camera.width), min(y + h, camera.height)) for x, y, w, h in boxes.tolist()]


def _render_box(table: TableTop, scene: Scene, box: tuple[int, int, int, int]) -> Array:
    camera, (left, top, right, bottom) = scene.camera, box
    settings = {field.name: getattr(camera, field.name) for field in fields(camera)}
    settings |= {"width": right - left, "height": bottom - top}
    window = _Window(**settings, whole_matrix=camera.matrix, corner=(left, top))
    reach = _PIECE_REACH * camera.pixels_per_unit
    half = np.array([window.width, window.height]) / 2
    near = [p for p in scene.arrangement.pieces if (abs(window.project(p.position) - half) < half + reach).all()]
    return render(table, near, window, scene.lighting)


def _table_with(cards: tuple[LaidCard, ...]) -> TableTop:
    table = TableTop(_oak().copy(), _TABLE_PIXELS_PER_UNIT)
    for card in cards:
        size = tuple(round(side * _TABLE_PIXELS_PER_UNIT) for side in card.size)
        reach = round(card.reach * _TABLE_PIXELS_PER_UNIT)
        column, row, _ = np.linalg.solve(table.to_table, (card.x, card.y, 1)).round().astype(int)
        turn = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), card.degrees, 1)
        turn[:, 2] += reach - np.array(size) / 2
        face = cv2.resize(card.picture, size, interpolation=cv2.INTER_AREA)
        colour = cv2.warpAffine(face, turn, (2 * reach, 2 * reach), borderMode=cv2.BORDER_REPLICATE)
        cover = cv2.warpAffine(np.ones(size[::-1], np.float32), turn, (2 * reach, 2 * reach))
        shadow = 0.25 * np.roll(cover, 1, axis=0)
        under = table.picture[row - reach : row + reach, column - reach : column + reach]
        shaded = cv2.blendLinear(under, np.zeros_like(under), 1 - shadow, shadow)
        under[:] = cv2.blendLinear(colour, shaded, cover, 1 - cover)
    return table


@cache
def _oak() -> Array:
    random, (width, height) = np.random.default_rng(0), _TABLE_PIXELS
    layers = ((90, 2.5, 0.035), (260, 9, 0.03), (500, 60, 0.03), (14, 2, 0.02))
    shade = 1 + sum(
        strength * surfaces.noise(random, width, across, down)[:height] for across, down, strength in layers
    )
    return np.asarray(np.clip(np.asarray(shade)[..., None] * np.array(_OAK, np.float32), 0, 255), np.uint8)
