"""A move's photo, pieced together from each cow's or card's best view. The rest of the frame is never in it."""

from collections.abc import Sequence

import cv2
import numpy as np

from companion.evidence import Evidence, Mark
from companion.referee.events import Herd, SeenCow, Showing
from vision.detections import Cow, Crop, Image, Point, Size
from vision.images import decode_image, encode_jpeg, resize

_QUALITY = 92
_OWN_PATCH = 0.6
"""In cow lengths: around each cow, its own view is laid over those of its neighbours."""
_CARD_HEIGHT = 200


def rolled(herd: Herd, thrown: int | None) -> list[SeenCow]:
    """The `thrown` likeliest cows, or all the likely ones, in the order that they were first seen."""
    likeliest = sorted(herd.cows, key=lambda seen: -seen.cow.presence)[:thrown] if thrown else herd.likely
    return sorted(likeliest, key=lambda seen: seen.id)


def of_a_roll(cows: Sequence[SeenCow], size: Size, standing: int | None = None) -> Evidence | None:
    """With `standing`, the marks are made to add up to it, by changing the least certain."""
    crops = [(seen, seen.crop) for seen in cows if seen.crop]
    if not crops:
        return None
    left, top = (min(crop.origin[axis] for _, crop in crops) for axis in (0, 1))
    right, bottom = (max(crop.origin[axis] + crop.image.shape[1 - axis] for _, crop in crops) for axis in (0, 1))
    picture = np.empty((bottom - top, right - left, 3), np.uint8)
    picture[:] = np.median(np.vstack([crop.image[::4, ::4].reshape(-1, 3) for _, crop in crops]), axis=0)
    for own_only in (False, True):
        for seen, crop in crops:
            radius = _OWN_PATCH * seen.cow.size if own_only else max(crop.image.shape) / 2
            _lay(
                picture,
                Crop(crop.image, (crop.origin[0] - left, crop.origin[1] - top)),
                (seen.cow.x - left, seen.cow.y - top),
                radius,
            )
    reading = [
        Mark(s.cow.x - left, s.cow.y - top, s.cow.size, s.cow.standing, s.cow.confidence, s.cow.sure) for s in cows
    ]
    upright = sorted(cows, key=lambda seen: -seen.cow.chance_standing)[:standing]
    marks = []
    for seen, read in zip(cows, reading, strict=True):
        stands = seen in upright if standing is not None else read.standing if seen.verdict is None else seen.verdict
        sure = seen.verdict is not None or (read.sure and stands == read.standing)
        marks.append(Mark(read.x, read.y, read.size, stands, read.confidence, sure))
    return Evidence(
        encode_jpeg(picture, _QUALITY), right - left, bottom - top, tuple(marks), tuple(reading), (left, top), size
    )


def of_cards(showing: Showing) -> Evidence | None:
    images = [one.crop.image for one in showing.seats if one and one.crop]
    if not images:
        return None
    row = np.hstack([resize(one, round(one.shape[1] * _CARD_HEIGHT / len(one)), _CARD_HEIGHT) for one in images])
    return Evidence(encode_jpeg(row, _QUALITY), row.shape[1], _CARD_HEIGHT)


def in_whole_view(evidence: Evidence) -> tuple[Image, Point] | None:
    """The photo in its place on a blank picture of the view, and where its corner is.

    A profile reads cows at a size that is relative to the whole view. None if the photo has been deleted.
    """
    if not evidence.jpeg or evidence.origin is None or evidence.frame_size is None:
        return None
    photo = Crop(decode_image(evidence.jpeg, "the roll's photo"), evidence.origin)
    return photo.on_blank(evidence.frame_size), evidence.origin


def labelled(evidence: Evidence) -> tuple[Image, list[Cow]] | None:
    """`in_whole_view`, with its marked cows."""
    if (placed := in_whole_view(evidence)) is None:
        return None
    image, (left, top) = placed
    return image, [Cow(cow.x + left, cow.y + top, cow.size, cow.standing, 1.0, True) for cow in evidence.cows]


def _lay(picture: Image, crop: Crop, centre: Point, radius: float) -> None:
    """A disc of the crop, with a soft rim."""
    (left, top), (height, width) = crop.origin, crop.image.shape[:2]
    rows, columns = np.ogrid[top : top + height, left : left + width]
    cover = np.clip((radius - np.hypot(columns - centre[0], rows - centre[1])) / (0.12 * radius), 0, 1).astype(
        np.float32
    )
    window = picture[top : top + height, left : left + width]
    window[:] = cv2.blendLinear(crop.image, np.ascontiguousarray(window), cover, 1 - cover)
