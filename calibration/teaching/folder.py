"""Reads a teaching folder, as people have them: any picture format and size, among stray files."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from calibration.errors import TeachingError
from calibration.lesson import (
    CARD_SETS,
    DIE_FACES,
    MAX_COW_PHOTOS,
    MAX_COWS_IN_PHOTO,
    MAX_SIDE,
    Lesson,
    Photo,
    PosePhoto,
    same_shape,
    scaled_to,
    size_of,
    working_size,
)
from calibration.teaching.fields import with_fields
from calibration.teaching.point_files import bad_file, quoted, read_object, read_points
from calibration.zones import ZONE_NAMES, Zones, area, bounding_box, untangled
from vision.detections import Point, Size
from vision.images import SUFFIXES, ImageError, load_image, resize, shrink

Warn = Callable[[str], None]

_NAMES = re.compile(r"(?P<pose>standing|fallen)(?![a-z]).*|empty|(?P<kind>cards?|die|dice)[-_ ]*(?P<number>\d{1,3})")
_SMALLEST_SIDE = 32
_SMALLEST_ZONE_PX = 100


@dataclass(frozen=True)
class _File:
    path: Path
    size: Size
    """Of the upright picture, in which zones.json and marks.json count their pixels."""
    photo: Photo


def read_folder(folder: Path, warn: Warn = lambda _text: None) -> Lesson:
    """Raises TeachingError, naming the file. `warn` is told of whatever is passed over and may have been meant."""
    paths = _list(folder)
    files = dict(_load_pictures(paths, warn))
    poses = {stem: file for stem, file in files.items() if stem.startswith(("standing", "fallen"))}
    for pose in ("standing", "fallen"):
        if not any(stem.startswith(pose) for stem in poses):
            raise TeachingError("no_photos", f"{folder}: there is no {pose}-*.jpg photo of {pose} cows", pose=pose)

    by_name = {_plain(path.name): path for path in paths}
    zones = _read_zones(by_name["zones.json"], warn) if "zones.json" in by_name else Zones()
    marks = _read_marks(by_name["marks.json"], poses, warn) if "marks.json" in by_name else {}
    drawn_at = _usual_size(files, zones)
    _check_zones_in_view(by_name.get("zones.json", folder), zones, drawn_at)

    size = working_size(drawn_at)
    photos = {stem: _at_scale(file, size) for stem, file in files.items()}
    in_view = next(stem for stem in ["empty", *files] if stem in files and same_shape(files[stem].size, drawn_at))
    zones = with_fields(zones.scaled(size[0] / drawn_at[0], size[1] / drawn_at[1]), photos[in_view].image())
    return Lesson(
        size=size,
        poses=tuple(
            PosePhoto(photos[stem], stem.startswith("standing"), _scaled(marks.get(stem), max(size) / max(file.size)))
            for stem, file in poses.items()
        ),
        zones=zones,
        empty=photos.get("empty"),
        view=photos[in_view] if in_view != "empty" and any(zones.items()) else None,
        cards={number: photos[f"cards-{number}"] for number in CARD_SETS if f"cards-{number}" in photos},
        die={face: photos[f"die-{face}"] for face in DIE_FACES if f"die-{face}" in photos},
    )


def _list(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "~")) and not path.is_dir())
    except FileNotFoundError:
        raise bad_file(folder, "no such folder") from None
    except NotADirectoryError:
        raise bad_file(folder, "this is a file; give the folder that holds the teaching photos") from None
    except OSError as error:
        raise bad_file(folder, f"cannot be read ({error.strerror})") from None


def _load_pictures(paths: list[Path], warn: Warn) -> Iterator[tuple[str, _File]]:
    """Each teaching picture under its usual name without the ending, such as "cards-2"."""
    taken: dict[str, Path] = {}
    cow_photos = 0
    for path in paths:
        stem = _usual_stem(path)
        named_as_picture = _plain(path.suffix) in SUFFIXES
        if stem is None:
            if named_as_picture or _plain(path.name).startswith(("zones.json.", "marks.json.")):
                warn(f"{path}: passed over; it has none of the names that teaching files have")
            continue
        try:
            image = load_image(path)
        except ImageError as error:
            if named_as_picture:
                raise TeachingError("bad_file", str(error), file=path.name) from None
            continue  # A sidecar, such as an iPhone's .AAE or .MOV.
        if stem in taken:
            warn(f"{path}: passed over in favour of {taken[stem].name}")
            continue
        if min(scaled_to(size_of(image), min(MAX_SIDE, max(size_of(image))))) < _SMALLEST_SIDE:
            raise bad_file(path, "the picture is too small to show a cow")
        cow_photos += stem.startswith(("standing", "fallen"))
        if cow_photos > MAX_COW_PHOTOS:
            raise bad_file(path.parent, f"has more than the limit of {MAX_COW_PHOTOS} photos of cows")
        taken[stem] = path
        name = path.name.encode(errors="replace").decode()
        yield stem, _File(path, size_of(image), Photo.of(name, shrink(image, MAX_SIDE)))


def _usual_stem(path: Path) -> str | None:
    stem = _stem(path.name)
    match = _NAMES.fullmatch(stem)
    if match is None or not match["kind"]:
        return stem if match else None
    kind, numbers = ("cards", CARD_SETS) if match["kind"].startswith("card") else ("die", DIE_FACES)
    if int(match["number"]) not in numbers:
        raise bad_file(path, f"these photos are numbered {kind}-{numbers[0]} to {kind}-{numbers[-1]}")
    return f"{kind}-{int(match['number'])}"


def _plain(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().strip()


def _stem(name: str) -> str:
    """Without its ending, or its two: Windows hides the first, so people type another."""
    stem = _plain(name)
    stem = re.sub(r"\.(?!\d+$)\w{1,5}$", "", stem)
    return Path(stem).stem if Path(stem).suffix in SUFFIXES else stem


def _read_zones(path: Path, warn: Warn) -> Zones:
    polygons = {}
    for key, value in read_object(path).items():
        name = _plain(key)
        if name not in ZONE_NAMES:
            warn(f"{path}: {quoted(key)} is passed over; the zones are roll, ranch and prairie")
        elif name in polygons:
            raise bad_file(path, f"gives {quoted(name)} twice")
        elif value is not None and (corners := read_points(path, key, value)):
            corners = untangled(corners[:-1] if len(corners) > 3 and corners[0] == corners[-1] else corners)
            if len(corners) < 3 or area(corners) < _SMALLEST_ZONE_PX:
                raise bad_file(path, f"{quoted(key)} encloses nothing; give three or more corners, in pixels")
            polygons[name] = corners
    return Zones(**polygons)


def _check_zones_in_view(path: Path, zones: Zones, size: Size) -> None:
    for name, polygon in zones.items():
        left, top, right, bottom = bounding_box(polygon, size)
        if (right - left) * (bottom - top) < area(polygon) / 4:
            raise bad_file(path, f"{quoted(name)} lies outside the photos, which are {size[0]} × {size[1]} pixels")


def _read_marks(path: Path, poses: dict[str, _File], warn: Warn) -> dict[str, tuple[Point, ...]]:
    marks = {}
    for key, value in read_object(path).items():
        stem = _stem(re.split(r"[/\\]", key)[-1])
        if stem not in poses:
            warn(f"{path}: {quoted(key)} is passed over; there is no such photo of cows")
        elif value is not None:
            centres = tuple(dict.fromkeys(read_points(path, key, value)))
            width, height = poses[stem].size
            if len(centres) > MAX_COWS_IN_PHOTO:
                raise bad_file(path, f"{quoted(key)} has more than the limit of {MAX_COWS_IN_PHOTO} cows")
            for x, y in centres:
                if not (0 <= x <= width and 0 <= y <= height):
                    raise bad_file(path, f"[{x:g}, {y:g}] is outside {quoted(key)}, which is {width} × {height} pixels")
            marks[stem] = centres
    return marks


def _usual_size(files: dict[str, _File], zones: Zones) -> Size:
    """The size that zones.json was drawn at: the commonest that holds its zones, and empty.jpg's in a tie."""
    counts = Counter(file.size for file in files.values())
    corners = [corner for _, polygon in zones.items() for corner in polygon]
    empty = files["empty"].size if "empty" in files else None

    def rank(size: Size) -> tuple[bool, int, bool]:
        holds = all(x <= size[0] * 1.05 and y <= size[1] * 1.05 for x, y in corners)
        return holds, counts[size], size == empty

    return max(counts, key=rank)


def _at_scale(file: _File, size: Size) -> Photo:
    """The photo with its long side as long as the lesson's, so that cows are one size throughout."""
    wanted = size if same_shape(file.size, size) else scaled_to(file.size, max(size))
    if wanted == working_size(file.size):
        return file.photo
    return replace(file.photo, jpeg=Photo.of("", resize(file.photo.image(), *wanted)).jpeg)


def _scaled(centres: tuple[Point, ...] | None, scale: float) -> tuple[Point, ...] | None:
    return None if centres is None else tuple((x * scale, y * scale) for x, y in centres)
