"""Renders whole tables, each a teaching folder and its rolls, from cows and surfaces that training never sees."""

import argparse
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from models.training.scenes import borrowed, prints, props
from models.training.scenes.arrays import Array, Rng, chance, pick, vivid
from models.training.scenes.camera import Camera, Lighting
from models.training.scenes.pieces import Breed, Piece, die_showing, dyed, lying_flat
from models.training.scenes.render import TableTop, render
from models.training.scenes.sensor import dimmed, photograph
from models.training.scenes.throws import pile_on, throw
from models.training.scenes.unseen import SETS

_TEACHING_COWS = 12


@dataclass
class Table:
    rng: Rng
    breed: Breed
    top: TableTop
    camera: Camera
    lighting: Lighting
    mixed: bool = False
    """Each cow has a colour of its own."""
    play_lighting: Lighting | None = None
    """The lamp, if it has moved since teaching."""
    dim_share: float = 0.0
    """Of the rolls."""

    @staticmethod
    def numbered(name: str, number: int, cow_px: float | None = None, tilt: float | None = None) -> "Table":
        stream, families, surfaces = SETS[name]
        rng = np.random.default_rng([stream, number])
        breed = Breed(rng, list(families)[number % len(families)], families)
        surface = pick(rng, surfaces)(rng, 768)
        usual_px, usual_tilt = rng.uniform(40, 72), rng.uniform(0, 40)
        cow_px, tilt = cow_px or usual_px, usual_tilt if tilt is None else tilt
        camera = Camera(round(cow_px * 6) * 2, round(cow_px * 4) * 2, cow_px, rng.uniform(14, 30), tilt)
        table = Table(rng, breed, TableTop(surface, 56), camera, Lighting.random(rng))
        return table._varied() if name == "calibration" else table

    def _varied(self) -> "Table":
        """What homes do to a table. Confidence that was fitted without these would be misplaced with them."""
        rng, breed, surface = self.rng, self.breed, self.top.picture
        if chance(rng, 0.4) and (shapes := borrowed.shapes(rng, held_out=True)):
            breed = Breed(rng, pick(rng, list(shapes)), shapes)
        if chance(rng, 0.3) and borrowed.files("surfaces"):
            surface = borrowed.surface(rng, len(surface), held_out=True)
        if chance(rng, 0.15):
            prints.scatter_prints(rng, surface, self.top.pixels_per_unit, 6)
        return replace(
            self,
            breed=breed,
            top=replace(self.top, picture=surface),
            lighting=Lighting.hard(rng) if chance(rng, 0.2) else self.lighting,
            mixed=chance(rng, 0.15),
            play_lighting=pick(rng, (Lighting.random, Lighting.random, Lighting.hard))(rng)
            if chance(rng, 0.3)
            else None,
            dim_share=0.7 * chance(rng, 0.25),
        )

    def cow(self, standing: bool) -> Piece:
        cow = self.breed.cow(self.rng, standing)
        return dyed(self.rng, cow) if self.mixed else cow

    def picture(self, pieces: list[Piece], lighting: Lighting | None = None) -> Array:
        return photograph(self.rng, render(self.top, pieces, self.camera, lighting or self.lighting), harshness=0.4)

    def teaching_photos(self) -> Iterator[tuple[str, Array]]:
        yield "empty", self.picture([])
        for pose in ("standing", "fallen"):
            for number in (1, 2):
                cows = [self.cow(pose == "standing") for _ in range(_TEACHING_COWS)]
                yield f"{pose}-{number}", self.picture(throw(self.rng, cows, self.camera, 0, margin=0.1))

    def rolls(self, count: int) -> Iterator[tuple[Array, list[dict[str, Any]]]]:
        rng = self.rng
        die, tint, stone, tone = props.die(rng), props.die_tint(rng), props.stone(rng), vivid(rng)
        for _ in range(count):
            pieces = [self.cow(chance(rng, 0.35)) for _ in range(rng.integers(2, 10))]
            pieces += [die_showing(rng, die, int(rng.integers(1, 7)), 0.7, tint)] * chance(rng, 0.3)
            pieces += [lying_flat(rng, stone, "stone", 0.55, tone) for _ in range(pick(rng, (0, 0, 1, 2)))]
            pieces = throw(rng, pieces, self.camera, crowding=0.12, margin=0.1)
            if chance(rng, 0.03):
                pieces.append(pile_on(rng, self.breed.leaning_cow(rng), pieces[0], pieces))
            picture = self.picture(pieces, self.play_lighting)
            if self.dim_share and chance(rng, self.dim_share):
                picture = dimmed(rng, picture)
            yield picture, [self._label(piece) for piece in pieces if piece.kind == "cow"]

    def _label(self, cow: Piece) -> dict[str, Any]:
        x, y = self.camera.project(cow.position).round(1)
        return {"x": x, "y": y, "pose": "standing" if cow.value else "fallen"}

    def write(self, folder: Path, rolls: int) -> None:
        for part in ("teach", "rolls"):
            (folder / part).mkdir(parents=True, exist_ok=True)
        for name, picture in self.teaching_photos():
            _save(folder / "teach" / f"{name}.jpg", picture)
        lines = []
        for number, (picture, cows) in enumerate(self.rolls(rolls), 1):
            _save(folder / "rolls" / f"{number:02}.jpg", picture)
            lines.append({"file": f"{number:02}.jpg", "cows": cows, "cow_px": round(self.camera.pixels_per_unit)})
        (folder / "rolls" / "labels.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))


def _save(path: Path, picture: Array) -> None:
    path.write_bytes(cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 92])[1].tobytes())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("set", choices=SETS)
    parser.add_argument("--tables", type=int, default=60)
    parser.add_argument("--rolls", type=int, default=50)
    parser.add_argument("--cow-px", type=float, help="one cow length for every table, instead of 40 to 72 pixels")
    parser.add_argument("--tilt", type=float, help="one camera angle for every table, instead of 0 to 40 degrees")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    for index in range(arguments.tables):
        table = Table.numbered(arguments.set, index, arguments.cow_px, arguments.tilt)
        table.write(arguments.folder / f"{index:02}-{table.breed.style}", arguments.rolls)
