"""Throws pieces into a camera's view: apart, touching, and now and then on top of each other."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from models.training.scenes.arrays import Rng, chance, pick
from models.training.scenes.camera import Camera
from models.training.scenes.pieces import Piece, is_clear, pushed_against


def throw(rng: Rng, pieces: Iterable[Piece], camera: Camera, crowding: float, margin: float = 0.06) -> list[Piece]:
    """`crowding` is the share of pieces that end up against another. A piece that finds no room is left out."""
    placed: list[Piece] = []
    size = np.array([camera.width, camera.height])
    for piece in pieces:
        for _ in range(10):
            if placed and piece.kind != "clutter" and chance(rng, crowding):
                tried = pushed_against(rng, piece, pick(rng, placed))
            else:
                tried = piece.moved_to(*camera.on_table(*rng.uniform(margin, 1 - margin, 2) * size))
            in_view = np.abs(camera.project(tried.position) / size - 0.5).max() < 0.5 - margin
            if in_view and is_clear(tried, placed) and not any(_hides(camera, tried, other) for other in placed):
                placed.append(tried)
                break
    return placed


def _hides(camera: Camera, first: Piece, second: Piece) -> bool:
    gap = np.linalg.norm(camera.project(first.position) - camera.project(second.position))
    reach = max(0.4 * min(first.size, second.size), 0.3 * max(first.size, second.size))
    return bool(gap < reach * camera.pixels_per_unit_at(first.position))


def pile_on(rng: Rng, piece: Piece, under: Piece, others: list[Piece]) -> Piece:
    """Lowers `piece` onto the edge of `under`."""
    angle = rng.uniform(0, 2 * np.pi)
    piled = piece.moved_to(*under.position[:2] + rng.uniform(0.5, 0.65) * np.array([np.cos(angle), np.sin(angle)]))
    while not is_clear(piled, others):
        piled = replace(piled, position=piled.position + np.array([0, 0, 0.06]))
    return piled
