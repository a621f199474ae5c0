"""Draws a sighting on its picture. Shape as well as colour tells the findings apart."""

import cv2
import numpy as np

from vision.detections import Card, Cow, Detections, Die, Image, Point

_Colour = tuple[int, int, int]
_STANDING: _Colour = (90, 220, 70)
_FALLEN: _Colour = (60, 140, 255)
_UNSURE: _Colour = (40, 230, 255)
_OTHER: _Colour = (255, 225, 150)
_SHADOW: _Colour = (25, 25, 25)


def draw_sighting(image: Image, sighting: Detections) -> Image:
    """A copy of `image` with standing cows ringed, fallen ones boxed, and a question mark on anything unsure."""
    pen = _Pen(image.copy())
    for card in sighting.cards:
        _draw_card(pen, card)
    for stone in sighting.stones:
        pen.outline(_regular_polygon((stone.x, stone.y), 0.65 * stone.size, 3, turn=-90), _OTHER)
    for die in sighting.dice:
        _draw_die(pen, die)
    for cow in sighting.cows:
        _draw_cow(pen, cow)
    return pen.canvas


class _Pen:
    """Strokes with a dark rim, so that they show on any table, at a weight that suits the picture's size."""

    def __init__(self, canvas: Image) -> None:
        self.canvas = canvas
        self._weight = max(1, round(max(canvas.shape) / 640))

    def outline(self, corners: tuple[Point, ...], colour: _Colour) -> None:
        points = [np.round(corners).astype(np.int32)]
        for ink, weight in ((_SHADOW, 2 * self._weight), (colour, self._weight)):
            cv2.polylines(self.canvas, points, True, ink, weight, cv2.LINE_AA)

    def label(self, text: str, above: Point, colour: _Colour) -> None:
        font, scale, pad = cv2.FONT_HERSHEY_SIMPLEX, 0.3 * self._weight, 2 * self._weight
        (width, height), _ = cv2.getTextSize(text, font, scale, self._weight)
        left = max(pad, min(round(above[0] - width / 2), self.canvas.shape[1] - width - pad))
        base = max(height + pad, round(above[1]) - 2 * pad)
        cv2.rectangle(self.canvas, (left - pad, base - height - pad), (left + width + pad, base + pad), _SHADOW, -1)
        cv2.putText(self.canvas, text, (left, base), font, scale, colour, self._weight, cv2.LINE_AA)


def _draw_cow(pen: _Pen, cow: Cow) -> None:
    colour = (_STANDING if cow.standing else _FALLEN) if cow.sure else _UNSURE
    sides, radius = (40, 0.62 * cow.size) if cow.standing else (4, 0.78 * cow.size)
    pen.outline(_regular_polygon((cow.x, cow.y), radius, sides, turn=45), colour)
    if not cow.sure:
        pen.label("?", (cow.x, cow.y - 0.62 * cow.size), colour)


def _draw_die(pen: _Pen, die: Die) -> None:
    colour = _OTHER if die.sure else _UNSURE
    pen.outline(_regular_polygon((die.x, die.y), 0.75 * die.size, 6, turn=0), colour)
    pen.label(f"{die.value}{'' if die.sure else '?'}", (die.x, die.y - 0.65 * die.size), colour)


def _draw_card(pen: _Pen, card: Card) -> None:
    colour = _OTHER if card.sure else _UNSURE
    pen.outline(card.corners, colour)
    top = min(y for _, y in card.corners)
    pen.label(f"set {card.colour_set} card {card.number}{'' if card.sure else '?'}", (card.x, top), colour)


def _regular_polygon(centre: Point, radius: float, sides: int, turn: float) -> tuple[Point, ...]:
    angles = np.radians(turn + 360 * np.arange(sides) / sides)
    return tuple((centre[0] + radius * np.cos(angle), centre[1] + radius * np.sin(angle)) for angle in angles)
