"""Stand-in card art. The real cards' look is unknown, so it comes in very different styles."""

from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

import cv2
import numpy as np

from models.training.scenes.arrays import Array

Style: TypeAlias = Literal["framed", "dark", "pale", "cows", "tinted", "numerals"]
STYLES: tuple[Style, ...] = get_args(Style)
WIDTH, HEIGHT = 252, 352

_Colour: TypeAlias = tuple[int, int, int]
_SET_COLOURS: tuple[_Colour, ...] = ((52, 56, 208), (196, 104, 40), (44, 190, 236), (84, 160, 58))
_PAPER: _Colour = (232, 241, 245)
_INK: _Colour = (44, 42, 48)
_BROWN: _Colour = (52, 92, 142)
_GRASS: _Colour = (88, 176, 112)
_VERMILION: _Colour = (48, 78, 222)
_SKIN: _Colour = (168, 200, 240)
_PINK: _Colour = (178, 168, 238)
_WHITE: _Colour = (250, 250, 250)


@dataclass(frozen=True)
class CardArt:
    """Faces, backs and field cards in one style.

    framed: a coloured border. dark: borderless night scenes with a coloured band. pale: white, with one small
    coloured dot. cows: a cow drawn on each. tinted: black ink on coloured paper. numerals: the same picture on all
    four, so that only the numeral differs.
    """

    style: Style = "framed"

    def face(self, colour_set: int, number: int) -> Array:
        colour = _SET_COLOURS[colour_set]
        card = self._blank(colour, seed=number)
        ink = _PAPER if self.style == "dark" else _INK
        if self.style == "cows":
            _cow(card, number)
        else:
            _EMBLEMS[0 if self.style == "numerals" else number - 1](card)
        wording = 0 if self.style == "numerals" else number
        cv2.putText(card.pixels, str(number), (26, 74), cv2.FONT_HERSHEY_DUPLEX, 1.9, ink, 5, cv2.LINE_AA)
        card.scribble((84, 36), 4, 30, ink, seed=wording)
        for line in range(2 + wording % 2):
            card.scribble((30, 266 + 21 * line), 12 - (wording + 2 * line) % 4, 13, ink, seed=10 * wording + line)
        if self.style == "tinted":
            grey = cv2.cvtColor(card.pixels, cv2.COLOR_BGR2GRAY)[..., None] / 255
            return np.asarray(grey * (0.7 * np.array(colour) + 75), np.uint8)
        return card.pixels

    def back(self, colour_set: int) -> Array:
        card = _Sheet(_SET_COLOURS[colour_set])
        cv2.rectangle(card.pixels, (18, 18), (WIDTH - 19, HEIGHT - 19), _PAPER, 3)
        card.oval((126, 176), (74, 74), _PAPER)
        card.scribble((72, 160), 3, 30, _SET_COLOURS[colour_set], seed=99)
        return card.pixels

    def field(self, name: Literal["ranch", "prairie"]) -> Array:
        card = self._blank(_BROWN if name == "ranch" else _GRASS, seed=7 + len(name))
        (_barn if name == "ranch" else _hills)(card)
        card.scribble((88, 36), 2, 32, _PAPER if self.style == "dark" else _INK, seed=50 + len(name))
        return card.pixels

    def _blank(self, colour: _Colour, seed: int) -> "_Sheet":
        if self.style == "dark":
            clouds = np.random.default_rng(seed).integers(18, 78, (5, 4, 3)).astype(np.uint8)
            card = _Sheet(_INK)
            card.pixels[:] = cv2.resize(clouds, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)
            card.pixels[234:256] = colour
            return card
        card = _Sheet(_PAPER)
        if self.style == "pale":
            card.oval((208, 104), (20, 20), colour)
        elif self.style == "cows":
            card.pixels[-22:] = card.pixels[:18] = colour
        elif self.style != "tinted":
            card.pixels[:] = colour
            card.pixels[14:-14, 14:-14] = _PAPER
        return card


class _Sheet:
    def __init__(self, colour: _Colour) -> None:
        self.pixels: Array = np.full((HEIGHT, WIDTH, 3), colour, np.uint8)

    def oval(self, centre: tuple[int, int], radii: tuple[int, int], colour: _Colour, rim: bool = False) -> None:
        cv2.ellipse(self.pixels, centre, radii, 0, 0, 360, colour, -1, cv2.LINE_AA)
        if rim:
            cv2.ellipse(self.pixels, centre, radii, 0, 0, 360, _INK, 3, cv2.LINE_AA)

    def shape(self, colour: _Colour, *corners: tuple[int, int]) -> None:
        cv2.fillPoly(self.pixels, [np.array(corners, np.int32)], colour, cv2.LINE_AA)

    def stroke(self, colour: _Colour, weight: int, *points: tuple[int, int]) -> None:
        cv2.polylines(self.pixels, [np.array(points, np.int32)], False, colour, weight, cv2.LINE_AA)

    def scribble(self, start: tuple[int, int], glyphs: int, size: int, colour: _Colour, seed: int) -> None:
        """Marks that pass for writing from a distance, and need no font."""
        random = np.random.default_rng(seed)
        for glyph in range(glyphs):
            for _ in range(3):
                points = random.integers(0, 4, (3, 2)) * size / 3.4 + (start[0] + 1.2 * size * glyph, start[1])
                self.stroke(colour, max(1, size // 10), *((round(x), round(y)) for x, y in points))


def _straw_hat(card: _Sheet) -> None:
    card.oval((126, 184), (44, 44), _SKIN, rim=True)
    card.oval((126, 128), (40, 34), (84, 178, 222), rim=True)
    card.oval((126, 152), (78, 16), (84, 178, 222), rim=True)
    card.stroke(_BROWN, 8, (90, 134), (162, 134))
    for x in (110, 142):
        card.oval((x, 186), (5, 6), _INK)
    card.stroke(_INK, 3, (110, 206), (126, 213), (142, 206))


def _masked_face(card: _Sheet) -> None:
    card.oval((126, 162), (62, 64), (150, 112, 96), rim=True)
    card.oval((126, 176), (46, 42), _SKIN)
    card.shape(_INK, (66, 146), (186, 146), (180, 178), (126, 170), (72, 178))
    for x in (104, 148):
        card.oval((x, 160), (11, 7), _WHITE)
    card.stroke(_INK, 3, (114, 200), (144, 195))


def _herding_dog(card: _Sheet) -> None:
    card.stroke(_BROWN, 8, (54, 226), (54, 112), (62, 98), (78, 98), (86, 114))
    card.shape(_BROWN, (96, 150), (100, 104), (132, 130))
    card.shape(_BROWN, (184, 150), (180, 104), (148, 130))
    card.oval((140, 172), (52, 48), (96, 160, 214), rim=True)
    card.oval((140, 194), (28, 23), _WHITE)
    for x, y in ((120, 162), (160, 162), (140, 184)):
        card.oval((x, y), (7, 7), _INK)


def _shrine_gate(card: _Sheet) -> None:
    for x in (88, 164):
        card.stroke(_VERMILION, 15, (x, 120), (x + (x - 126) // 8, 220))
    card.stroke(_VERMILION, 11, (64, 150), (188, 150))
    card.stroke(_VERMILION, 12, (58, 120), (194, 120))
    card.stroke((70, 70, 84), 10, (48, 102), (90, 109), (162, 109), (204, 102))


def _cow(card: _Sheet, number: int) -> None:
    facing = 1 if number % 2 else -1
    y = 146 + 7 * number
    for offset in (-40, -22, 20, 38):
        card.stroke(_INK, 10, (126 + offset, y), (126 + offset + 4 * (number - 2), y + 52))
    card.oval((126, y), (58, 34), _WHITE, rim=True)
    for dx, dy, radius in np.random.default_rng(number).integers((-36, -14, 9), (36, 14, 18), (3, 3)).tolist():
        card.oval((126 + dx, y + dy), (radius + 3, radius), _INK)
    head = (126 + 58 * facing, y - 44 + 14 * number)
    card.oval(head, (24, 26), _WHITE, rim=True)
    card.oval((head[0] + 6 * facing, head[1] + 14), (18, 12), _PINK)
    card.oval((head[0], head[1] - 8), (4, 4), _INK)


def _barn(card: _Sheet) -> None:
    card.oval((126, 256), (96, 20), _GRASS)
    card.shape((62, 70, 176), (62, 254), (62, 178), (126, 124), (190, 178), (190, 254))
    card.stroke(_INK, 9, (52, 184), (126, 120), (200, 184))
    card.stroke(_WHITE, 5, (102, 252), (102, 200), (150, 252), (150, 200), (102, 200), (150, 200), (102, 252))


def _hills(card: _Sheet) -> None:
    card.oval((78, 140), (22, 22), (70, 200, 245))
    card.oval((152, 226), (72, 46), (70, 140, 84))
    card.oval((104, 256), (76, 42), _GRASS)
    for x, y in ((76, 256), (112, 242), (134, 272)):
        card.stroke((50, 104, 56), 3, (x - 9, y - 12), (x, y), (x, y - 17), (x, y), (x + 9, y - 12))


_EMBLEMS = (_straw_hat, _masked_face, _herding_dog, _shrine_gate)
