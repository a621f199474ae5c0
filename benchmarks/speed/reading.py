"""One whole reading of a full table: against ResNet-18, and a large photo against 720p."""

import time
from collections.abc import Callable, Iterator
from statistics import median

import cv2
import numpy as np

from benchmarks.speed import Figure
from benchmarks.speed.resnet import resnet18
from calibration.profile import Profile
from models.training.film import Film
from vision.detections import Image
from vision.networks import open_session

SIZE = (1280, 720)
_12_MEGAPIXELS = (4608, 2592)


def full_table() -> Image:
    """All 16 cows, 15 stones, the die and four cards."""
    film = Film(SIZE, seed=7)
    film.table.put_cows("roll", standing=8, fallen=8)
    film.table.set_die(3)
    for seat, stones in enumerate((4, 4, 4, 3)):
        film.table.lay_card(seat, seat + 1)
        film.table.set_stones(seat, stones)
    return film.still()


def against_resnet(profile: Profile, repeats: int) -> Iterator[Figure]:
    picture, reader, yardstick = full_table(), profile.reader(), open_session(resnet18(*SIZE))
    planes = {"picture": np.ascontiguousarray(picture.transpose(2, 0, 1)[None], np.float32) / 255}
    ours, theirs = _turn_about(lambda: reader.read(picture), lambda: yardstick.run(None, planes), repeats)
    seen = reader.read(picture)
    found = f"{len(seen.cows)} cows, {len(seen.stones)} stones, {len(seen.dice)} die, {len(seen.cards)} cards"
    detail = f"{ours:.0f} ms ({found}) against {theirs:.0f} ms"
    yield Figure("One whole reading, against ResNet-18", ours / theirs, 0.5, "×", detail)


def large_photo(profile: Profile, repeats: int) -> Figure:
    picture, reader = full_table(), profile.reader()
    photo = np.asarray(cv2.resize(picture, _12_MEGAPIXELS, interpolation=cv2.INTER_CUBIC), np.uint8)
    large, small = _turn_about(lambda: reader.read(photo), lambda: reader.read(picture), repeats)
    return Figure("A 12-megapixel photo, against 720p", large / small, 2, "×", f"{large:.0f} ms against {small:.0f} ms")


def _turn_about(first: Callable[[], object], second: Callable[[], object], repeats: int) -> tuple[float, float]:
    """The median milliseconds of each, after one run to warm up."""
    times: tuple[list[float], list[float]] = ([], [])
    for _ in range(repeats + 1):
        for work, taken in zip((first, second), times, strict=True):
            began = time.perf_counter()
            work()
            taken.append(1000 * (time.perf_counter() - began))
    return median(times[0][1:]), median(times[1][1:])
