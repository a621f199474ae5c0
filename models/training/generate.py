"""Renders the labelled scenes that the networks learn from. Scenes already on disk are kept."""

import argparse
import json
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from models.training.scenes import boards, borrowed, prints, props, surfaces
from models.training.scenes.arrays import Array, Rng, any_colour, chance, dark, log_uniform, pale, pick, unit, vivid
from models.training.scenes.camera import Camera, Lighting
from models.training.scenes.figures import BUILDS, LONG_NECKED
from models.training.scenes.pieces import FAMILIES, Breed, Piece, die_showing, dyed, lying_flat
from models.training.scenes.render import TableTop, chart, render
from models.training.scenes.solids import Solid
from models.training.scenes.throws import pile_on, throw

TRAINING_STREAM = 1
"""The first word of every training seed. Calibration and test tables use other streams."""
_SIDE = 384
_TEXTURE = 576


@cache
def _stock(kind: str, number: int) -> tuple[Solid, float]:
    """Props are reused between scenes, since sculpting one costs more than drawing it."""
    rng = np.random.default_rng([TRAINING_STREAM, ord(kind[0]), number])
    if kind == "clutter":
        return props.clutter(rng)
    if kind == "die":
        return props.die(rng, narrowest_six=0.55), 1.0
    return props.stone(rng) if kind == "stone" else props.hand(rng), 1.0


def _dice(rng: Rng, count: int, size: float) -> list[Piece]:
    makes = [(_stock("die", int(rng.integers(400)))[0], props.die_tint(rng)) for _ in range(1 + count // 3)]
    return [
        die_showing(rng, solid, int(rng.integers(1, 7)), size * rng.uniform(0.9, 1.1), tint)
        for solid, tint in (pick(rng, makes) for _ in range(count))
    ]


def _stones(rng: Rng, count: int) -> list[Piece]:
    solid, size = _stock("stone", int(rng.integers(150)))[0], rng.uniform(0.38, 0.75)
    tones = [pick(rng, (vivid, any_colour))(rng) for _ in range(pick(rng, (1, 3)))]
    return [lying_flat(rng, solid, "stone", size, pick(rng, tones)) for _ in range(count)]


def _clutter(rng: Rng, count: int) -> list[Piece]:
    things = [_stock("clutter", int(rng.integers(500))) for _ in range(count)]
    if count and chance(rng, 0.25):
        things[0] = _stock("hand", int(rng.integers(30)))[0], rng.uniform(4, 9)
    return [lying_flat(rng, solid, "clutter", size, rng.uniform(0.75, 1.1) * np.ones(3)) for solid, size in things]


def _camera(rng: Rng, pixels_per_unit: float, steepest: float) -> Camera:
    tilt = rng.uniform(0, 20) if chance(rng, 0.35) else rng.uniform(8, steepest)
    distance = _SIDE / pixels_per_unit * log_uniform(rng, 1.1 + tilt / 60, 4)
    return Camera(_SIDE, _SIDE, pixels_per_unit, distance, tilt, rng.normal(0, 6))


def _cow_scene(rng: Rng) -> tuple[Camera, list[Piece], int]:
    camera, breed = _camera(rng, rng.uniform(44, 62), 47), Breed(rng)
    cows = [breed.cow(rng, chance(rng, 0.45)) for _ in range(17)]
    if chance(rng, 0.1):
        cows = [replace(cow, tint=np.diag(rng.uniform(0.4, 1, 3))) for cow in cows]
    extras = _dice(rng, int(chance(rng, 0.5)), rng.uniform(0.5, 0.9)) + _stones(rng, pick(rng, (0, 1, 3)))
    pieces = throw(rng, _clutter(rng, int(chance(rng, 0.15))) + cows + extras, camera, rng.uniform(0, 0.45))
    if chance(rng, 0.4):
        pieces.append(pile_on(rng, breed.leaning_cow(rng), pieces[len(pieces) // 2], pieces))
    return camera, pieces, pick(rng, (0, 0, 1, 2, 4))


def _dice_scene(rng: Rng) -> tuple[Camera, list[Piece], int]:
    camera = _camera(rng, rng.uniform(42, 62), 60)
    pieces = _clutter(rng, pick(rng, (0, 0, 1, 2))) + _dice(rng, 16, 0.72) + _stones(rng, pick(rng, (0, 2, 4)))
    return camera, throw(rng, pieces, camera, rng.uniform(0, 0.4)), pick(rng, (0, 0, 1, 3, 6))


def _clutter_scene(rng: Rng) -> tuple[Camera, list[Piece], int]:
    camera, breed = _camera(rng, rng.uniform(36, 52), 50), Breed(rng)
    pieces = _clutter(rng, int(rng.integers(5))) + _dice(rng, int(rng.integers(4)), rng.uniform(0.5, 0.9))
    pieces += [breed.cow(rng, chance(rng, 0.45)) for _ in range(rng.integers(4))] + _stones(rng, pick(rng, (0, 1, 5)))
    return camera, throw(rng, pieces, camera, 0.15), int(rng.integers(12))


def _bare_scene(rng: Rng) -> tuple[Camera, list[Piece], int]:
    camera, dice = _camera(rng, rng.uniform(30, 60), 50), _dice(rng, pick(rng, (0, 1, 3)), rng.uniform(0.6, 0.9))
    return camera, throw(rng, dice, camera, 0.1), pick(rng, (0, 0, 0, 4))


def _near_scene(rng: Rng) -> tuple[Camera, list[Piece], int]:
    """Close-ups, lit hard: sharp legs, pips and shadows that must not pass for pieces."""
    camera, breed = _camera(rng, rng.uniform(95, 125), 42), Breed(rng)
    pieces = [breed.cow(rng, chance(rng, 0.45)) for _ in range(3)] + _dice(rng, int(chance(rng, 0.4)), 0.8)
    return camera, throw(rng, pieces, camera, 0.05, margin=0.15), 0


def _lamplit_scene(rng: Rng) -> tuple[Camera, list[Piece], int]:
    """Room for whole shadows under a hard lamp, and more of the makes whose heads mislead."""
    families = FAMILIES | LONG_NECKED
    breed = Breed(rng, pick(rng, (*families, *LONG_NECKED, "piglet")), families)
    camera = _camera(rng, rng.uniform(46, 60), 42)
    cows = [breed.cow(rng, chance(rng, 0.4)) if chance(rng, 0.92) else breed.leaning_cow(rng) for _ in range(12)]
    return camera, throw(rng, cows, camera, rng.uniform(0, 0.25), margin=0.06), 0


def _ornate_scene(rng: Rng) -> tuple[Camera, list[Piece], int]:
    """Fine print, and playing cards no larger than a die."""
    camera, dice = _camera(rng, rng.uniform(36, 60), 45), _dice(rng, pick(rng, (0, 1, 3)), rng.uniform(0.6, 0.9))
    return camera, throw(rng, dice, camera, 0.1), int(rng.integers(6, 22))


def _field_scene(rng: Rng) -> tuple[Camera, list[Piece], int]:
    """Patched cows on printed cards, as on the Ranch and the Prairie."""
    builds = {name: replace(build, holstein=chance(rng, 0.75)) for name, build in (BUILDS | LONG_NECKED).items()}
    families = FAMILIES | builds
    breed = Breed(rng, pick(rng, (*families, "perky", "perky", "chubby", "chubby", "meeple")), families)
    camera = _camera(rng, rng.uniform(42, 56), 40)
    cows = [breed.cow(rng, chance(rng, 0.55)) if chance(rng, 0.8) else breed.pitched_cow(rng) for _ in range(17)]
    return camera, throw(rng, cows, camera, rng.uniform(0, 0.3)), pick(rng, (0, 14, 22, 30))


def _herd_scene(rng: Rng) -> tuple[Camera, list[Piece], int]:
    """Other people's shapes as often as our own, if there are any, and some herds of mixed colours."""
    families = (chance(rng, 0.5) and borrowed.shapes(rng)) or FAMILIES | LONG_NECKED
    breed, camera = Breed(rng, pick(rng, list(families)), families), _camera(rng, rng.uniform(44, 64), 45)
    cows = [breed.cow(rng, chance(rng, 0.48)) if chance(rng, 0.93) else breed.pitched_cow(rng) for _ in range(16)]
    if chance(rng, 0.2):
        cows = [dyed(rng, cow) for cow in cows]
    extras = _dice(rng, int(chance(rng, 0.3)), rng.uniform(0.5, 0.9)) + _stones(rng, pick(rng, (0, 1, 2)))
    pieces = throw(rng, cows + extras, camera, rng.uniform(0, 0.35))
    if chance(rng, 0.25):
        pieces.append(pile_on(rng, breed.leaning_cow(rng), pieces[len(pieces) // 2], pieces))
    return camera, pieces, pick(rng, (0, 0, 0, 3, 14))


def _board_scene(rng: Rng) -> tuple[Camera, list[Piece], int]:
    camera = _camera(rng, rng.uniform(30, 48), 55)
    return camera, throw(rng, _dice(rng, 6, 0.72), camera, 0.15), 0


def _cup_scene(rng: Rng) -> tuple[Camera, list[Piece], int]:
    """Dice, mostly dark ones, each in a cup of its own colour."""
    camera, dice = _camera(rng, rng.uniform(42, 62), 30), _dice(rng, 7, 0.72)
    if chance(rng, 0.6):
        dice = [
            replace(die, tint=np.stack([dark(rng), *[pale(rng) * rng.uniform(0.5, 1)] * 2], axis=1)) for die in dice
        ]
    if chance(rng, 0.5):
        dice = [replace(die, solid=replace(die.solid, gloss=0.01)) for die in dice]
    return camera, throw(rng, dice, camera, 0), 0


SCENES = {
    "cows": _cow_scene,
    "dice": _dice_scene,
    "clutter": _clutter_scene,
    "bare": _bare_scene,
    "near": _near_scene,
    "lamplit": _lamplit_scene,
    "ornate": _ornate_scene,
    "field": _field_scene,
    "board": _board_scene,
    "cup": _cup_scene,
    "herd": _herd_scene,
}
_HARD_LIT = {"lamplit": 0.75, "herd": 0.3}
_BUSY = (prints.photo, prints.photo, prints.collage, prints.game_board, surfaces.carpet, surfaces.glitter)


def label(piece: Piece, camera: Camera) -> dict[str, Any]:
    """`up` and `forward` are the piece's own axes as seen along the line of sight to it."""
    x, y = camera.project(piece.position)
    sight = unit(piece.position - camera.position)
    right = unit(np.cross(camera.axes[1], sight))
    seen_axes = np.array([right, np.cross(sight, right), sight]) @ piece.rotation
    return {
        "kind": piece.kind,
        "x": round(x, 1),
        "y": round(y, 1),
        "size": round(piece.size * camera.pixels_per_unit_at(piece.position), 1),
        "value": piece.value,
        "up": seen_axes[:, 2].round(3).tolist(),
        "forward": seen_axes[:, 0].round(3).tolist(),
        "upright": round(piece.rotation[2, 2], 3),
        "tilt": round(float(np.degrees(np.arccos(-sight[2])))),
    }


def scene(kind: str, number: int) -> tuple[Array, list[dict[str, Any]], Array | None]:
    """The picture, its labels and, if it shows a cow, its chart."""
    rng = np.random.default_rng([TRAINING_STREAM, list(SCENES).index(kind), number])
    camera, pieces, print_count = SCENES[kind](rng)
    hard_lit = kind == "near" or (kind in _HARD_LIT and chance(rng, _HARD_LIT[kind]))
    picture = surfaces.plain(rng, _TEXTURE) if hard_lit and chance(rng, 0.5) else _table_top(rng, kind, pieces)
    fineness = log_uniform(rng, 0.5, 1.3) if kind == "bare" else 1.0
    table = TableTop(np.ascontiguousarray(np.rot90(picture, int(rng.integers(4)))), camera.pixels_per_unit * fineness)
    labels = [label(piece, camera) | {"number": index} for index, piece in enumerate(pieces, 1)]
    if kind in ("board", "cup"):
        _disguise_dice(rng, kind, table, pieces)
    print_scale = table.pixels_per_unit * {"ornate": 0.55, "field": 1.2}.get(kind, 1)
    for x, y, size in prints.scatter_prints(rng, table.picture, print_scale, print_count):
        x, y = camera.project((table.to_table @ (x, y, 1)) * (1, 1, 0))
        labels.append({"kind": "print", "x": round(x, 1), "y": round(y, 1), "size": round(size, 1)})
    lighting = Lighting.hard(rng) if hard_lit else Lighting.random(rng)
    if hard_lit:
        labels += [_shadow(piece, camera, lighting) for piece in pieces]
    charted = chart(pieces, camera, lighting) if any(piece.kind == "cow" for piece in pieces) else None
    return render(table, pieces, camera, lighting), labels, charted


def _table_top(rng: Rng, kind: str, pieces: list[Piece]) -> Array:
    if kind == "ornate" and chance(rng, 0.6):
        return pick(rng, (prints.ornament, prints.ornament, prints.game_board))(rng, _TEXTURE)
    if kind == "herd" and borrowed.files("surfaces") and chance(rng, 0.35):
        return borrowed.surface(rng, _TEXTURE)
    dice = [piece for piece in pieces if piece.kind == "die"]
    if kind == "dice" and dice and chance(rng, 0.2):
        # A die of the table's own colour is little more than its pips.
        shade = 1 + surfaces.noise(rng, _TEXTURE, rng.uniform(15, 90)) * np.float32(rng.uniform(0, 0.25))
        return surfaces.shaded(dice[0].tint[:, 0] * rng.uniform(0.8, 1.3), shade)
    busy = chance(rng, {"cows": 0.08, "dice": 0.2, "clutter": 0.55, "bare": 0.85}.get(kind, 0))
    picture = pick(rng, _BUSY)(rng, _TEXTURE) if busy else surfaces.surface(rng, _TEXTURE)
    if chance(rng, 0.3):
        prints.lay(picture, _mat(rng), tuple(rng.uniform(0, _TEXTURE, 2)), rng.uniform(1, 2), rng.uniform(0, 90))
    return picture


def _disguise_dice(rng: Rng, kind: str, table: TableTop, dice: list[Piece]) -> None:
    die_px = 0.72 * table.pixels_per_unit
    if kind == "board":
        table.picture[:] = boards.painted_board(rng, _TEXTURE, die_px)
        return
    for die in dice:
        centre = np.linalg.solve(table.to_table, (*die.position[:2], 1))[:2]
        boards.paint_cup(rng, table.picture, centre, die_px, die.tint[:, 0])


def _shadow(piece: Piece, camera: Camera, lighting: Lighting) -> dict[str, Any]:
    toward = lighting.lamps[0, :3]
    x, y = camera.project(piece.position * (1, 1, 0) - toward * (1, 1, 0) * 1.5 * piece.position[2] / toward[2])
    return {"kind": "not cow", "x": round(x, 1), "y": round(y, 1), "size": round(0.8 * camera.pixels_per_unit, 1)}


def _mat(rng: Rng) -> Array:
    return np.asarray(cv2.cvtColor(surfaces.surface(rng, 256), cv2.COLOR_BGR2BGRA))


def generate(folder: Path, kind: str, count: int, first: int = 0) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(first, first + count):
        path = folder / f"{kind}-{number:05}.json"
        if not path.exists():
            picture, labels, charted = scene(kind, number)
            if charted is not None:
                path.with_suffix(".png").write_bytes(cv2.imencode(".png", charted)[1].tobytes())
            options = [cv2.IMWRITE_JPEG_QUALITY, 95, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, 0x111111]
            path.with_suffix(".jpg").write_bytes(cv2.imencode(".jpg", picture, options)[1].tobytes())
            path.write_text(json.dumps(labels))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("kind", choices=SCENES)
    parser.add_argument("count", type=int)
    parser.add_argument("--first", type=int, default=0, help="the first scene's number, to get scenes not yet seen")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    generate(arguments.folder, arguments.kind, arguments.count, arguments.first)
