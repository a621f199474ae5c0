"""A draft on disk: draft.json, beside JPEGs that are named after their contents and so written only once."""

import hashlib
import logging
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from calibration.lesson import CardPhoto, Photo
from calibration.profiles.profile_file import write_whole
from calibration.teaching.draft import Draft, Picture
from calibration.zones import Polygon, Zones
from vision.detections import Cow, Point, Size

_log = logging.getLogger(__name__)
_INDEX = "draft.json"


class _Photo(BaseModel):
    name: str
    file: Annotated[str, Field(pattern=r"^[0-9a-f]{16}\.jpg$")]


class _Picture(_Photo):
    size: Size
    stood: bool
    cows: list[tuple[float, float, float, bool, bool]]
    """x, y, length, standing, sure."""


class _Card(_Photo):
    key: tuple[int | None, int]
    quad: Polygon


class _Index(BaseModel):
    format: Literal[1]
    pictures: list[_Picture]
    view: _Picture | None
    fields: dict[Literal["ranch", "prairie"], Polygon]
    fixtures: tuple[Point, ...]
    cards: list[_Card]


def save_draft(draft: Draft, folder: Path) -> None:
    """Raises ProfileError."""
    files = set()

    def stored(photo: Photo) -> dict[str, object]:
        path = folder / f"{hashlib.sha256(photo.jpeg).hexdigest()[:16]}.jpg"
        if not path.exists():
            write_whole(path, photo.jpeg)
        files.add(path)
        return {"name": photo.name, "file": path.name}

    def described(picture: Picture) -> dict[str, object]:
        cows = [(cow.x, cow.y, cow.size, bool(cow.standing), bool(cow.sure)) for cow in picture.cows]
        return {**stored(picture.photo), "size": picture.size, "stood": picture.stood, "cows": cows}

    index = {
        "format": 1,
        "pictures": [described(picture) for picture in draft.pictures],
        "view": draft.view and described(draft.view),
        "fields": dict(draft.fields.items()),
        "fixtures": draft.fixtures,
        "cards": [{**stored(card.photo), "key": key, "quad": card.quad} for key, card in draft.cards.items()],
    }
    write_whole(folder / _INDEX, _Index.model_validate(index).model_dump_json().encode())
    for unused in set(folder.glob("*.jpg")) - files:
        unused.unlink(missing_ok=True)


def load_draft(folder: Path) -> Draft:
    """An empty one if there is none, or if it is damaged."""

    def photo(entry: _Photo) -> Photo:
        found = Photo(entry.name, (folder / entry.file).read_bytes())
        if not hashlib.sha256(found.jpeg).hexdigest().startswith(Path(entry.file).stem):
            raise ValueError(f"{entry.file} has changed")
        return found

    def picture(entry: _Picture) -> Picture:
        cows = tuple(Cow(x, y, length, standing, 1.0, sure) for x, y, length, standing, sure in entry.cows)
        return Picture(photo(entry), entry.size, cows, entry.stood)

    if not (folder / _INDEX).exists():
        return Draft()
    try:
        index = _Index.model_validate_json((folder / _INDEX).read_bytes())
        return Draft(
            tuple(map(picture, index.pictures)),
            picture(index.view) if index.view else None,
            Zones(**{str(name): polygon for name, polygon in index.fields.items()}),
            index.fixtures,
            {entry.key: CardPhoto(photo(entry), entry.quad) for entry in index.cards},
        )
    except (OSError, ValueError) as error:
        _log.warning("%s: the unfinished teaching cannot be read, and starts again (%s)", folder, type(error).__name__)
        return Draft()
