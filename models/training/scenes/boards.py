"""Table tops on which dice are hard to tell: painted boards full of counters, and the insides of cups."""

import cv2
import numpy as np
from PIL import Image, ImageDraw

from models.training.scenes import prints, surfaces
from models.training.scenes.arrays import Array, Rng, any_colour, chance, dark, log_uniform, pale, pick, vivid


def painted_board(rng: Rng, size: int, die_px: float) -> Array:
    """Landscapes in patches, under small pictures and numbered counters about as large as a die."""
    board = prints.game_board(rng, size) if chance(rng, 0.4) else surfaces.surface(rng, size)
    for _ in range(int(rng.integers(8, 40))):
        prints.lay(board, _terrain(rng), tuple(rng.uniform(0, size, 2)), die_px / 128 * log_uniform(rng, 1.2, 5), 0)
    for _ in range(int(rng.integers(25, 60))):
        sheet = _counter(rng) if chance(rng, 0.5) else _vignette(rng)
        scale = die_px / len(sheet) * rng.uniform(1, 2)
        prints.lay(board, sheet, tuple(rng.uniform(0, size, 2)), scale, rng.uniform(0, 360))
    return board


def _terrain(rng: Rng) -> Array:
    """Blotches of a few tones, which shrunk and blurred have spots like pips."""
    picture = prints.photo(rng, 128)
    for tone in [pick(rng, (pale, dark, vivid, any_colour))(rng) for _ in range(3)]:
        blotches = surfaces.noise(rng, 128, log_uniform(rng, 4, 40), log_uniform(rng, 4, 40)) * rng.uniform(0.4, 2)
        cover = np.clip(blotches, 0, 1)[..., None]
        picture = picture * (1 - cover) + tone * 255 * cover
    return np.dstack([picture.astype(np.uint8), _polygon(rng, 0.03)])


def _polygon(rng: Rng, raggedness: float) -> Array:
    corners = int(rng.integers(4, 8))
    angles = (np.arange(corners) + rng.uniform()) * 2 * np.pi / corners
    outline = 64 + 60 * (np.column_stack([np.cos(angles), np.sin(angles)]) + rng.normal(0, raggedness, (corners, 2)))
    return np.asarray(cv2.fillPoly(np.zeros((128, 128), np.uint8), [outline.astype(np.int32)], 255, cv2.LINE_AA))


def _vignette(rng: Rng) -> Array:
    """A pale shape with marks on it, as a sail or a signpost has."""
    detail = pick(rng, (prints.photo, prints.collage, prints.ornament))(rng, 128)
    share = rng.uniform(0.3, 0.9)
    paper = pick(rng, (pale, pale, any_colour))(rng) * 255
    return np.dstack([(detail * share + paper * (1 - share)).astype(np.uint8), _polygon(rng, 0.15)])


def _counter(rng: Rng) -> Array:
    sheet = Image.new("RGBA", (120, 120))
    draw = ImageDraw.Draw(sheet)
    paper = prints.ink(pick(rng, (pale, pale, any_colour))(rng))
    draw.rounded_rectangle((6, 6, 114, 114), pick(rng, (54, 54, 54, 20)), paper)
    text = pick(rng, (str(rng.integers(13)), str(rng.integers(13)), pick(rng, "ABDOQR★♠♥+×")))
    prints.write(rng, draw, (60, 56), int(rng.integers(26, 70)), text, pick(rng, (dark, dark, vivid))(rng))
    return np.asarray(sheet)[..., [2, 1, 0, 3]]


def paint_cup(rng: Rng, table: Array, centre: Array, die_px: float, tone: Array) -> None:
    """Rings of light and shade around a die, the innermost of about its own `tone`."""
    y, x = np.mgrid[-1:1:128j, -1:1:128j]
    radius = np.hypot(x, y)
    rims = np.sort(rng.uniform(0.5, 0.95, 5))
    lifts = np.append(rng.uniform(-0.04, 0.1), rng.uniform(-0.05, 0.35, 4))
    lift = np.interp(radius, rims, lifts) + surfaces.noise(rng, 128, 30) * rng.uniform(0, 0.03)
    cup = np.clip((tone + lift[..., None]) * 255, 0, 255).astype(np.uint8)
    sheet = np.dstack([cup, (radius < 0.98).astype(np.uint8) * 255])
    prints.lay(table, sheet, tuple(rng.normal(centre, 0.12 * die_px)), die_px / 128 * rng.uniform(2.4, 3.6), 0)
