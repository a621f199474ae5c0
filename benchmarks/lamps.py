"""Writes models/lamps.npz: the directions in which the examiner's features move when only the light changes."""

import numpy as np

from calibration.teaching.fitting import balancing_gains
from models import manifest
from models.training.generate import TRAINING_STREAM
from models.training.scenes import surfaces
from models.training.scenes.arrays import chance, pick
from models.training.scenes.camera import Camera, Lighting
from models.training.scenes.pieces import FAMILIES, Breed
from models.training.scenes.render import TableTop, render
from models.training.scenes.sensor import dimmed, photograph
from models.training.scenes.throws import throw
from vision.detections import Floats, Image
from vision.pieces.detector import Spot
from vision.pieces.embedder import PLAIN
from vision.pieces.examiner import FEATURE_BLOCKS, pooled_tokens
from vision.view.light import light_of, restored

_HERDS = 150
_DIRECTIONS = 128
_TOLERATED = 0.00025
"""A direction's variance under changing light, where all the variance between the cows of one herd is a half."""


def _under_three_lamps(number: int) -> tuple[list[Image], list[Spot]]:
    """One herd under three lamps, the last of them sometimes dim, and where its cows are."""
    rng = np.random.default_rng([TRAINING_STREAM, 100, number])
    breed, cow_px = Breed(rng, pick(rng, list(FAMILIES))), rng.uniform(40, 64)
    camera = Camera(round(cow_px * 3) * 2, round(cow_px * 2.5) * 2, cow_px, rng.uniform(14, 30), rng.uniform(0, 40))
    top = TableTop(surfaces.surface(rng, 512), 56)
    cows = throw(rng, [breed.cow(rng, chance(rng, 0.55)) for _ in range(6)], camera, 0, margin=0.12)
    lamps = (Lighting.random(rng), Lighting.random(rng), pick(rng, (Lighting.random, Lighting.hard))(rng))
    pictures = [photograph(rng, render(top, cows, camera, lamp), harshness=0.4) for lamp in lamps]
    if chance(rng, 0.5):
        pictures[-1] = restored(dimmed(rng, pictures[-1]), light_of(pictures[0]))
    return pictures, [Spot("cow", x, y, cow_px, 1.0) for x, y in (camera.project(cow.position) for cow in cows)]


def main() -> None:
    by_lamp: list[Floats] = []
    by_cow: list[Floats] = []
    for number in range(_HERDS):
        pictures, spots = _under_three_lamps(number)
        features = np.array([[pooled_tokens(picture, spot, PLAIN)[0] for spot in spots] for picture in pictures])
        by_lamp.extend(np.concatenate(features - features.mean(0)))
        by_cow.extend(features.mean(0) - features.mean((0, 1)))
    gains = balancing_gains(np.array(by_cow), FEATURE_BLOCKS)
    _, spreads, directions = np.linalg.svd(np.array(by_lamp) * gains, full_matrices=False)
    variances = spreads[:_DIRECTIONS] ** 2 / len(by_lamp)
    shares = 1 - (1 + variances / _TOLERATED) ** -0.5
    strongest = directions[:_DIRECTIONS].astype(np.float16)
    np.savez(manifest.PATH.with_name(manifest.LAMPS), gains=gains, directions=strongest, shares=shares)


if __name__ == "__main__":
    main()
