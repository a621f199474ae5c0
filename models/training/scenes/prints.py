"""Flat printed things that are not pieces, though some try hard to look like them: cards, tokens, boards, photos."""

import os
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from models.training.scenes import surfaces
from models.training.scenes.arrays import Array, Rng, any_colour, chance, dark, log_uniform, pale, pick, vivid

_FONT_FILES = ("NotoSansCJK-Bold.ttc", "NotoSerifCJK-Regular.ttc", "NotoSansCJK-Regular.ttc")
_PHOTOS = ("astronaut", "brick", "camera", "chelsea", "coffee", "coins", "grass", "gravel", "rocket", "text")
_LETTERS = "あいうえおかきくけこさしたちつなにのまみもりるロールカドスン牛馬山川草原牧場田口目回点数1234567890ABCDEGKQ"
_EMOJI = [
    chr(code)
    for codes in (range(0x1F330, 0x1F392), range(0x1F3E0, 0x1F3F0), range(0x1F400, 0x1F4FC), range(0x1F600, 0x1F640))
    for code in codes
] + [chr(code) for code in (*range(0x1F400, 0x1F43E), *range(0x1F980, 0x1F9AE))] * 2


@cache
def _font(name: str, size: int) -> ImageFont.FreeTypeFont:
    folder = Path(os.environ.get("MAKIBA_FONTS", "/usr/share/fonts"))
    for path in folder.rglob(name):
        return ImageFont.truetype(path, size)
    raise SystemExit(f"{name} is not under {folder}: install the Noto CJK and Color Emoji fonts, or set MAKIBA_FONTS")


@cache
def _emoji(character: str) -> Image.Image:
    picture = Image.new("RGBA", (136, 128))
    ImageDraw.Draw(picture).text((0, 0), character, font=_font("NotoColorEmoji.ttf", 109), embedded_color=True)
    return picture


@cache
def _photo(name: str) -> Array:
    import skimage.data  # Only training installs it, and the tests use this module too.

    return np.asarray(Image.fromarray(getattr(skimage.data, name)()).convert("RGB"))[..., ::-1]


def photo(rng: Rng, size: int) -> Array:
    """Part of a public-domain photograph, recoloured."""
    whole = _photo(pick(rng, _PHOTOS))
    side = int(min(whole.shape[:2]) * log_uniform(rng, 0.2, 1))
    top, left = (rng.integers(length - side + 1) for length in whole.shape[:2])
    part = cv2.resize(np.ascontiguousarray(whole[top : top + side, left : left + side]), (size, size))
    return np.asarray(cv2.transform(part, np.diag(rng.uniform(0.6, 1.1, 3))))


def collage(rng: Rng, size: int) -> Array:
    """Overlapping shapes of every size, which have the edges and corners of a cluttered room."""
    picture = surfaces.surface(rng, size)
    tones = [any_colour(rng) for _ in range(int(rng.integers(2, 9)))]
    for radius in np.sort(size * 0.008 / rng.uniform(0.02, 1, int(rng.integers(15, 160))))[::-1]:
        tone = (pick(rng, tones) * rng.uniform(170, 255)).tolist()
        x, y = (int(value) for value in rng.integers(size, size=2))
        stroke = pick(rng, (-1, -1, int(rng.integers(1, 9))))
        if chance(rng, 0.45):
            radii = (int(radius), int(radius * pick(rng, (1, rng.uniform(0.1, 1)))))
            cv2.ellipse(picture, (x, y), radii, rng.uniform(0, 180), 0, 360, tone, stroke, cv2.LINE_AA)
        else:
            box = cv2.boxPoints(((x, y), (radius * 2, radius * rng.uniform(0.1, 2)), rng.uniform(0, 180)))
            corners = box if chance(rng, 0.6) else rng.normal((x, y), radius, (5, 2))
            cv2.drawContours(picture, [corners.astype(np.int32)], 0, tone, stroke, cv2.LINE_AA)
    return picture


def ornament(rng: Rng, size: int) -> Array:
    """Outlined panels of dots, checks and stripes, as on a court card or a box lid."""
    tones = [(tone(rng) * 255).tolist() for tone in (pale, pale, dark, vivid, vivid, any_colour)]
    picture = np.full((size, size, 3), tones[0], np.uint8)
    scale = log_uniform(rng, 14, 45)
    for _ in range(round(2 * (size / scale) ** 2 / 3)):
        corners = rng.normal(rng.uniform(0, size, 2), scale, (pick(rng, (3, 4, 5)), 2)).astype(np.int32)
        panel = cv2.convexHull(corners)
        cv2.fillPoly(picture, [panel], pick(rng, tones), cv2.LINE_AA)
        cv2.polylines(picture, [panel], True, pick(rng, tones[2:4]), int(rng.integers(1, 4)), cv2.LINE_AA)
        pen, motif, radius = pick(rng, tones), int(rng.integers(4)), max(1, round(scale * rng.uniform(0.06, 0.2)))
        for x, y in np.linspace(corners.mean(0), corners[0], int(rng.integers(1, 6))).astype(int).tolist():
            if motif < 2:
                cv2.circle(picture, (x, y), radius, pen, -1 if motif else 1, cv2.LINE_AA)
            else:
                marker = cv2.MARKER_DIAMOND if motif == 2 else cv2.MARKER_TILTED_CROSS
                cv2.drawMarker(picture, (x, y), pen, marker, 3 * radius, int(rng.integers(1, 4)), cv2.LINE_AA)
    return picture


def game_board(rng: Rng, size: int) -> Array:
    """Textured tiles with a token on each, and small pictures between them."""
    board, pitch, sides = surfaces.surface(rng, size), rng.uniform(50, 190), pick(rng, (4, 6))
    faces = [pick(rng, (photo, collage, surfaces.marble, surfaces.carpet))(rng, 128) for _ in range(4)]
    angles = (np.arange(sides) + 0.5) * 2 * np.pi / sides
    outline = (64 + 62 * np.column_stack([np.cos(angles), np.sin(angles)])).astype(np.int32)
    mask, rim = np.zeros((128, 128), np.uint8), (any_colour(rng) * 255).tolist()
    cv2.fillPoly(mask, [outline], 255)
    tokens = [np.asarray(_token(rng)) for _ in range(8)]
    for row, y in enumerate(np.arange(pitch / 2, size, pitch * 0.85)):
        for x in np.arange(pitch * (0.3 + row % 2 / 2), size, pitch * 0.9):
            face = pick(rng, faces).copy()
            cv2.polylines(face, [outline], True, rim, 8)
            if chance(rng, 0.8):
                lay(board, np.dstack([face, mask]), (x, y), pitch / 128, 0)
            lay(board, pick(rng, tokens), (x, y), pitch / 128 * rng.uniform(0.3, 0.55), rng.uniform(0, 360))
    return board


def ink(tone: Array) -> tuple[int, ...]:
    return tuple(int(channel * 255) for channel in tone[::-1])


def write(rng: Rng, draw: ImageDraw.ImageDraw, at: tuple[float, float], size: int, text: str, tone: Array) -> None:
    draw.text(at, text, ink(tone), _font(pick(rng, _FONT_FILES), size), anchor="mm")


def _words(rng: Rng, length: int) -> str:
    return "".join(pick(rng, _LETTERS) for _ in range(length))


def _stamp(rng: Rng, sheet: Image.Image, x: int, y: int, size: int) -> None:
    art = _emoji(pick(rng, _EMOJI)).resize((size, size))
    sheet.alpha_composite(art, (x - size // 2, y - size // 2))


def _card(rng: Rng) -> Image.Image:
    sheet = Image.new("RGBA", (200, 280))
    draw = ImageDraw.Draw(sheet)
    kind = pick(rng, ("role", "role", "role", "back", "suit", "suit", "picture"))
    paper = vivid(rng) if kind == "back" else pale(rng) if kind == "suit" or chance(rng, 0.7) else any_colour(rng)
    border = 0 if kind == "suit" else pick(rng, (0, 6, 12))
    draw.rounded_rectangle((0, 0, 199, 279), pick(rng, (2, 12)), ink(paper), ink(any_colour(rng)), border)
    pen = dark(rng) if paper.mean() > 0.5 else pale(rng)
    if kind == "suit":
        suit = pick(rng, "♠♣♥♦")
        pen = pen if suit in "♠♣" else np.array([0.15, 0.1, 0.8])
        columns, rows = (
            pick(rng, ((100,), (62, 138), (62, 138))),
            pick(rng, ((140,), (65, 215), (65, 140, 215), (55, 112, 168, 225))),
        )
        for at in [(x, y) for x in columns for y in rows] + [(100, 102)] * int(rng.integers(2)):
            write(rng, draw, at, 56, suit, pen)
        for x, y in ((20, 24), (180, 230)):
            write(rng, draw, (x, y), 30, pick(rng, "A23456789JQK"), pen)
            write(rng, draw, (x, y + 28), 24, suit, pen)
    elif kind == "back":
        write(rng, draw, (100, 140), pick(rng, (36, 44)), _words(rng, 4), pen)
    else:
        if kind == "picture":
            sheet.paste(Image.fromarray(pick(rng, (photo, collage, ornament))(rng, 160)), (20, 56))
        else:
            _stamp(rng, sheet, 100, 130, int(rng.integers(70, 150)))
        write(rng, draw, (34, 36), 44, pick(rng, "1234"), vivid(rng))
        write(rng, draw, (120, 36), 30, _words(rng, int(rng.integers(1, 5))), pen)
        for line in range(int(rng.integers(4))):
            write(rng, draw, (100, 214 + 20 * line), 16, _words(rng, 9), pen)
    return sheet


def _token(rng: Rng) -> Image.Image:
    sheet = Image.new("RGBA", (120, 120))
    draw = ImageDraw.Draw(sheet)
    kind = pick(rng, ("emoji", "emoji", "letter", "disc", "disc", "tile"))
    if kind == "disc":
        draw.ellipse((8, 8, 112, 112), ink(pick(rng, (pale, any_colour))(rng)), ink(dark(rng)), pick(rng, (0, 4)))
    if kind == "tile":
        draw.regular_polygon((60, 60, 58), pick(rng, (4, 6)), fill=ink(any_colour(rng)), outline=ink(pale(rng)))
    if kind == "emoji" or chance(rng, 0.25):
        _stamp(rng, sheet, 60, 60, 116 if kind == "emoji" else 70)
    else:
        pen = pick(rng, (dark, dark, any_colour))(rng)
        write(rng, draw, (60, 56), 96 if kind == "letter" else 50, _words(rng, 1), pen)
    return sheet


def scatter_prints(rng: Rng, table: Array, pixels_per_cow: float, count: int) -> list[tuple[float, float, float]]:
    """Lays cards and tokens on the table's picture. Returns spots to mistake for pieces: x, y and size in pixels."""
    spots = []
    for _ in range(count):
        is_card = chance(rng, 0.5)
        sheet = np.asarray(_card(rng) if is_card else _token(rng))[..., [2, 1, 0, 3]]
        length = pixels_per_cow * (rng.uniform(1.3, 4.5) if is_card else rng.uniform(0.6, 1.8))
        x, y = rng.uniform(0.12, 0.88, 2) * table.shape[0]
        lay(table, sheet, (x, y), length / sheet.shape[0], rng.uniform(0, 360))
        spots.append((x, y, length * (pick(rng, (0.45, 0.7, 0.85)) if is_card else 0.9)))
    return spots


def lay(table: Array, sheet: Array, centre: tuple[float, float], scale: float, degrees: float) -> None:
    """Draws a BGRA sheet on the table's picture."""
    sheet = cv2.resize(sheet, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    middle = np.array(sheet.shape[1::-1]) / 2
    left, top = (max(0, int(value - np.linalg.norm(middle))) for value in centre)
    window = table[top : int(centre[1] + np.linalg.norm(middle)), left : int(centre[0] + np.linalg.norm(middle))]
    warp = cv2.getRotationMatrix2D(middle.tolist(), degrees, 1)
    warp[:, 2] += np.array(centre) - (left, top) - middle
    laid = cv2.warpAffine(sheet, warp, window.shape[1::-1])
    cover = laid[..., 3].astype(np.float32) / 255
    window[:] = cv2.blendLinear(np.ascontiguousarray(laid[..., :3]), np.ascontiguousarray(window), cover, 1 - cover)
