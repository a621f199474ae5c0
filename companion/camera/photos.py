"""A roll's photo: cut down to the rolling area, and carried to and from the table as evidence."""

import cv2
import numpy as np

from calibration.zones import Polygon, bounding_box
from companion.evidence import Evidence, Mark
from companion.referee.looks import Photo
from companion.referee.verdicts import MarkedPhoto
from vision.detections import Image, Point
from vision.images import decode_image, encode_jpeg


def photograph(picture: Image, area: Polygon, margin: float) -> Photo:
    """Nothing further than `margin` from the area is kept, so neither the players nor the room are."""
    size = (picture.shape[1], picture.shape[0])
    left, top, right, bottom = bounding_box(area, size, margin)
    crop = picture[top:bottom, left:right]
    outline = [np.round(np.array(area) - (left, top)).astype(np.int32)]
    kept = np.zeros(crop.shape[:2], np.uint8)
    cv2.fillPoly(kept, outline, (1,))
    cv2.polylines(kept, outline, True, (1,), round(2 * margin))
    plain = np.zeros_like(crop)
    cv2.rectangle(plain, (0, 0), (right - left, bottom - top), cv2.mean(crop, kept), cv2.FILLED)
    cv2.copyTo(crop, kept, plain)
    return Photo(encode_jpeg(plain, 92), right - left, bottom - top, (left, top), size)


def as_evidence(marked: MarkedPhoto | None) -> Evidence | None:
    if marked is None:
        return None
    photo = marked.photo
    cows, reading = (
        tuple(Mark(c.x, c.y, c.size, c.standing, c.confidence, c.sure) for c in some)
        for some in (marked.cows, marked.reading)
    )
    return Evidence(photo.jpeg, photo.width, photo.height, cows, reading, photo.origin, photo.frame_size)


def in_whole_view(evidence: Evidence) -> tuple[Image, Point] | None:
    """The photo in its place on a grey picture of the taught view, and where its corner is.

    A profile reads cows at a size that is relative to the whole view. None if the photo has been deleted.
    """
    if not evidence.jpeg or evidence.origin is None or evidence.frame_size is None:
        return None
    (left, top), (width, height) = evidence.origin, evidence.frame_size
    whole = np.full((height, width, 3), 128, np.uint8)
    whole[top : top + evidence.height, left : left + evidence.width] = decode_image(evidence.jpeg, "the roll's photo")
    return whole, (left, top)
