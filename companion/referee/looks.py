"""What the referee is told. Times are seconds, and places are in the pixels of the taught view."""

from dataclasses import dataclass, field

from vision.detections import Card, Cow


@dataclass(frozen=True)
class Photo:
    """The rolling area, cut out of a picture of `frame_size` with its top left corner at `origin`."""

    jpeg: bytes = field(repr=False)
    width: int
    height: int
    origin: tuple[int, int]
    frame_size: tuple[int, int]


@dataclass(frozen=True)
class AreaLook:
    """The rolling area at a still moment."""

    time: float
    cows: tuple[Cow, ...] = ()
    clear: bool = True
    """No hand lies in it."""
    touched: bool = True
    """A hand may have been there since the look before."""
    after_gap: bool = False
    """The camera was away since the look before, so anything may have happened."""
    photo: Photo | None = None


@dataclass(frozen=True)
class CardLook:
    """Every face-up card in view."""

    time: float
    cards: tuple[Card, ...] = ()


@dataclass(frozen=True)
class Survey:
    """The die's face and the cows on each field; None for what is out of view or hidden."""

    time: float
    die: int | None = None
    ranch: int | None = None
    prairie: int | None = None
