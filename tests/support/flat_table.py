"""Quick pictures of cards on a table, through a tilted camera. Table units are millimetres from the view's centre."""

from dataclasses import dataclass, field
from functools import cache

import cv2
import numpy as np

from models.training.film.art import HEIGHT, WIDTH, CardArt

SURFACES = ("wood", "white", "felt", "black", "gingham", "granite")
CARD_MM = np.array([63.0, 88.0])
_SPAN_MM = np.array([1500, 1100])


@cache
def _surface(kind):
    random = np.random.default_rng(SURFACES.index(kind))
    width, height = _SPAN_MM

    def clouds(across, down):
        return cv2.resize(random.normal(size=(down, across)).astype(np.float32), (width, height), interpolation=2)

    if kind == "gingham":
        x, y = np.meshgrid(np.arange(width) // 28 % 2, np.arange(height) // 28 % 2)
        return (np.array([228, 230, 232]) - (x + y)[..., None] * np.array([75, 70, 22])).astype(np.uint8)
    colour, shade = {
        "wood": lambda: ((84, 128, 176), 0.06 * clouds(14, 260) + 0.04 * clouds(60, 600) + 0.04 * clouds(4, 12)),
        "white": lambda: ((226, 231, 233), 0.006 * clouds(30, 20) + 0.006 * clouds(500, 400)),
        "felt": lambda: ((62, 112, 44), 0.04 * clouds(700, 500) + 0.02 * clouds(20, 15)),
        "black": lambda: ((34, 32, 32), 0.06 * clouds(30, 300)),
        "granite": lambda: ((140, 142, 150), 0.13 * clouds(260, 200) + 0.08 * clouds(60, 45)),
    }[kind]()
    return (np.array(colour, np.float32) * (1 + shade[..., None])).clip(0, 255).astype(np.uint8)


@dataclass
class FlatTable:
    style: str = "framed"
    surface: str = "wood"
    tilt: float = 20
    view_mm: float = 700
    size: tuple = (1280, 720)
    turn: float = 0
    shift: tuple = (0, 0)
    seed: int = 0
    _laid: list = field(default_factory=list, init=False)

    def __post_init__(self):
        self.art = CardArt(self.style)
        self.random = np.random.default_rng(self.seed)

    @property
    def to_picture(self):
        """Table to pixels, with `turn` (degrees) and `shift` (shares of the width) as a bump of the camera."""
        width, height = self.size
        distance, tilt = 0.95 * self.view_mm, np.radians(self.tilt)
        lens = np.array([[0.95 * width, 0, width / 2], [0, 0.95 * width, height / 2], [0, 0, 1]])
        bump = np.vstack([cv2.getRotationMatrix2D((width / 2, height / 2), self.turn, 1), [0, 0, 1]])
        bump[:2, 2] += np.multiply(self.shift, width)
        return bump @ lens @ np.array([[1, 0, 0], [0, np.cos(tilt), 0], [0, -np.sin(tilt), distance]])

    def pixel(self, at):
        return tuple(cv2.perspectiveTransform(np.array([[at]], float), self.to_picture)[0, 0])

    def spot(self, x, y):
        """The place on the table that is seen at these shares of the picture's width and height."""
        seen = np.array([[[x * self.size[0], y * self.size[1]]]])
        return cv2.perspectiveTransform(seen, np.linalg.inv(self.to_picture))[0, 0]

    def lay(self, picture, at, angle=0.0, size_mm=CARD_MM):
        self._laid.append((picture, np.array(at, float), angle, np.array(size_mm, float)))
        return self

    def lay_fields(self):
        return self.lay(self.art.field("ranch"), (-235, 0)).lay(self.art.field("prairie"), (-125, 0), 2)

    def lay_row(self, colour_set, gap=9.0, numbers=(1, 2, 3, 4), angle=0.0, centre=(120, 0)):
        along = np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
        start = np.array(centre) + self.random.uniform(-8, 8, 2)
        for place, number in enumerate(numbers):
            at = start + along * (place - 1.5) * (CARD_MM[0] + gap) + along[::-1] * self.random.uniform(-4, 4)
            self.lay(self.art.face(colour_set, number), at, angle + self.random.uniform(-1, 1) * min(4, 1 + gap / 2))
        return self

    def lay_piece(self, at, size_mm=22):
        """A patched lump, standing in for a cow."""
        patches = cv2.resize(self.random.random((4, 5)), (60, 40), interpolation=cv2.INTER_CUBIC) > 0.6
        lump = np.zeros((40, 60, 4), np.uint8)
        lump[..., :3] = np.where(patches[..., None], 35, 225) * np.linspace(1, 0.6, 40)[:, None, None]
        lump[..., 3] = cv2.ellipse(np.zeros((40, 60), np.uint8), (30, 20), (29, 19), 0, 0, 360, 255, -1)
        return self.lay(lump, at, self.random.uniform(0, 360), (size_mm, 0.66 * size_mm))

    def photo(self, gain=(1, 1, 1), glare=None, shadow=None, blur=0.7, noise=2.5):
        """Takes the picture and clears the table. `glare` is (place, radius, strength); `shadow` is on its edge."""
        from_surface = np.array([[1, 0, -_SPAN_MM[0] / 2], [0, 1, -_SPAN_MM[1] / 2], [0, 0, 1]])
        image = cv2.warpPerspective(
            _surface(self.surface), self.to_picture @ from_surface, self.size, borderMode=cv2.BORDER_REFLECT
        )
        for laid in self._laid:
            self._paste(image, *laid)
        self._laid.clear()
        x, y = np.meshgrid(np.linspace(0, self.size[0], 96), np.linspace(0, self.size[1], 54))
        light = 0.95 - 0.25 * ((x / self.size[0] - 0.6) ** 2 + (y / self.size[1] - 0.4) ** 2)
        if shadow is not None:
            edge = self.pixel(shadow)
            light *= 0.8 + 0.2 * np.tanh((x - edge[0] + 0.5 * (y - edge[1])) / 14)
        veil = np.zeros_like(light)
        if glare is not None:
            centre, radius = self.pixel(glare[0]), glare[1] * self.size[0] / self.view_mm
            veil = glare[2] * np.exp(-((x - centre[0]) ** 2 + (y - centre[1]) ** 2) / (2 * radius**2))
        factor = cv2.resize((light * (1 - veil))[..., None].astype(np.float32) * np.float32(gain), self.size)
        extra = cv2.resize(veil[..., None].astype(np.float32) * np.float32([255, 255, 255]), self.size)
        lit = cv2.GaussianBlur(image * factor + extra, (0, 0), blur)
        lit += noise * np.roll(_grain(self.size), self.random.integers(1, 500), axis=0)
        jpeg = cv2.imencode(".jpg", lit.clip(0, 255).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 80])[1]
        return cv2.imdecode(jpeg, cv2.IMREAD_COLOR)

    def _paste(self, image, picture, at, angle, size_mm):
        if picture.shape[2] == 3:
            picture = np.dstack([picture, _rounded_card()])
        pixels = np.maximum(4, np.round(1.3 * size_mm * self.size[0] / self.view_mm)).astype(int)
        picture = cv2.resize(picture, tuple(pixels), interpolation=cv2.INTER_AREA)
        cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
        to_mm = np.diag([*(size_mm / pixels), 1])
        to_mm[:2, 2] = (size_mm / pixels - size_mm) / 2
        onto = self.to_picture @ np.array([[cos, -sin, at[0]], [sin, cos, at[1]], [0, 0, 1]]) @ to_mm
        outline = cv2.perspectiveTransform(np.array([[(0, 0), (1, 0), (1, 1), (0, 1)]], float) * pixels, onto)[0]
        left, top = np.maximum(outline.min(0).astype(int) - 4, 0)
        right, bottom = np.maximum(outline.max(0).astype(int) + 4, 0)
        window = image[top:bottom, left:right]
        if window.size:
            onto = np.array([[1, 0, -left], [0, 1, -top], [0, 0, 1]]) @ onto
            colour = cv2.warpPerspective(picture[..., :3], onto, window.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
            alpha = cv2.warpPerspective(picture[..., 3], onto, window.shape[1::-1]) / np.float32(255)
            contact_shadow = 1 - 0.2 * np.roll(cv2.GaussianBlur(alpha, (0, 0), 0.8), 1, axis=0)
            window[:] = window * (contact_shadow * (1 - alpha))[..., None] + colour * alpha[..., None]


@cache
def _rounded_card():
    alpha = np.zeros((HEIGHT, WIDTH), np.uint8)
    alpha[12:-12, 12:-12] = 255
    return cv2.dilate(alpha, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (25, 25)))


@cache
def _grain(size):
    return np.random.default_rng(0).standard_normal((size[1], size[0], 3), np.float32)
