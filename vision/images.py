"""Picture files in and out: any common format, upright, within stated limits."""

import io
import warnings
from pathlib import Path
from typing import cast

import cv2
import numpy as np
import PIL.Image
from PIL import ImageCms, ImageOps

from vision.detections import Image

MAX_BYTES = 100_000_000
MAX_PIXELS = 70_000_000
MAX_SIDE = 20_000
SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".heic", ".heif", ".avif", ".bmp", ".tif", ".tiff", ".gif"}
)
"""Lower-case endings that suggest a picture. The content alone decides how a file is read."""

# Naming the decoders keeps uploads away from Pillow's exotic ones, one of which starts Ghostscript.
_FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "TIFF", "GIF")
_DECODING_BYTES_A_PIXEL = 12
_CAUSES = {
    "missing": "no such file",
    "folder": "this is a folder, not a picture",
    "unreadable": "the file cannot be read",
    "empty": "the file is empty",
    "not_a_picture": "not a JPEG, PNG, WebP or HEIC picture",
    "damaged": "the picture is damaged or cut short",
    "file_too_large": f"the file is over the limit of {MAX_BYTES // 1_000_000} MB",
    "too_many_pixels": f"the picture is over the limit of {MAX_PIXELS // 1_000_000} megapixels "
    f"or {MAX_SIDE} pixels a side",
}


class ImageError(ValueError):
    """A picture that cannot be used. `code` is stable, so that pages can translate it."""

    def __init__(self, name: str, code: str, detail: str | None = None) -> None:
        super().__init__(f"{name}: {_CAUSES[code]}" + (f" ({detail})" if detail else ""))
        self.name = name
        self.code = code


class NoMemory(MemoryError):
    """Not an ImageError, so that nothing takes the picture, or the profile that holds it, for damaged."""

    def __init__(self, name: str) -> None:
        super().__init__(f"{name}: there is not enough memory to open it. Close other programs, or use a smaller one")


def load_image(path: Path | str) -> Image:
    """Reads a picture file as `decode_image` does."""
    path = Path(path)
    try:
        if path.is_dir():
            raise ImageError(str(path), "folder")
        if (size := path.stat().st_size) > MAX_BYTES:
            raise ImageError(str(path), "file_too_large")
        with path.open("rb") as file:
            data = file.read(size or MAX_BYTES + 1)  # A pipe has no size.
    except MemoryError:
        raise NoMemory(str(path)) from None
    except FileNotFoundError:
        raise ImageError(str(path), "missing") from None
    except OSError as error:
        raise ImageError(str(path), "unreadable", error.strerror) from None
    return decode_image(data, str(path))


def decode_image(data: bytes, name: str) -> Image:
    """Gives the upright sRGB picture in `data`, on white where it is transparent. `name` is for messages."""
    if not data:
        raise ImageError(name, "empty")
    if len(data) > MAX_BYTES:
        raise ImageError(name, "file_too_large")
    with warnings.catch_warnings():
        # Pillow warns of odd metadata, and of sizes that are refused below.
        warnings.filterwarnings("ignore", module=r"PIL\.")
        pixels = MAX_PIXELS
        try:
            with PIL.Image.open(io.BytesIO(data), formats=_formats_for(data)) as picture:
                if (pixels := picture.width * picture.height) > MAX_PIXELS or max(picture.size) > MAX_SIDE:
                    raise PIL.Image.DecompressionBombError
                picture.load()
                return _as_bgr(_upright(picture))
        except PIL.Image.DecompressionBombError:
            raise ImageError(name, "too_many_pixels") from None
        except PIL.UnidentifiedImageError:
            known_start = data.startswith((b"\xff\xd8\xff", b"\x89PNG")) or data[8:12] in (b"WEBP", b"heic")
            raise ImageError(name, "damaged" if known_start else "not_a_picture") from None
        except Exception as error:  # Each decoder has its own ways to fail on broken bytes.
            if isinstance(error, MemoryError) or not _has_room_for(pixels):
                raise NoMemory(name) from None
            raise ImageError(name, "damaged") from error


def encode_jpeg(image: Image, quality: int = 85) -> bytes:
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def resize(image: Image, width: int, height: int) -> Image:
    """Resizes without aliasing, at a cost that follows the new size rather than the old."""
    if image.shape[:2] == (height, width):
        return image
    if image.shape[1] <= 2 * width:
        return cast(Image, cv2.resize(image, (width, height), interpolation=cv2.INTER_LINEAR))
    # OpenCV's area filter is quick only when halving exactly.
    halvings = 2 if image.shape[1] >= 4 * width else 1
    smaller = cv2.resize(image, (width << halvings, height << halvings), interpolation=cv2.INTER_LINEAR)
    for remaining in reversed(range(halvings)):
        smaller = cv2.resize(smaller, (width << remaining, height << remaining), interpolation=cv2.INTER_AREA)
    return cast(Image, smaller)


def shrink(image: Image, longest_side: int) -> Image:
    """The picture at no more than `longest_side` pixels either way."""
    height, width = image.shape[:2]
    scale = min(1.0, longest_side / max(height, width))
    return resize(image, max(1, round(width * scale)), max(1, round(height * scale)))


def _has_room_for(pixels: int) -> bool:
    """libjpeg and libwebp report a lack of memory in the same words as broken data. This reserves it, and uses none."""
    try:
        np.empty(pixels * _DECODING_BYTES_A_PIXEL, np.uint8)
    except MemoryError:
        return False
    return True


def _formats_for(data: bytes) -> tuple[str, ...]:
    if data[4:8] != b"ftyp":
        return _FORMATS
    if data[8:12] in (b"avif", b"avis"):
        PIL.Image.init()
        return ("AVIF",) if "AVIF" in PIL.Image.OPEN else ()
    import pillow_heif  # Slow to load, and seldom needed.

    pillow_heif.register_heif_opener()
    return ("HEIF",)


def _upright(picture: PIL.Image.Image) -> PIL.Image.Image:
    try:
        ImageOps.exif_transpose(picture, in_place=True)
    except (SyntaxError, ValueError, TypeError, OSError):
        return picture  # Broken metadata does not spoil the pixels.
    return picture


def _as_bgr(picture: PIL.Image.Image) -> Image:
    profile = picture.info.get("icc_profile")
    if picture.mode.startswith("I"):
        picture = PIL.Image.fromarray((np.asarray(picture).clip(0, 65535) >> 8).astype(np.uint8))
    if picture.has_transparency_data:
        paper = PIL.Image.new("RGBA", picture.size, "white")
        picture = PIL.Image.alpha_composite(paper, picture.convert("RGBA")).convert("RGB")
    if profile:
        picture = _in_srgb(picture, profile)
    if picture.mode != "RGB":
        picture = picture.convert("RGB")
    return cast(Image, cv2.cvtColor(np.asarray(picture), cv2.COLOR_RGB2BGR))


def _in_srgb(picture: PIL.Image.Image, profile: bytes) -> PIL.Image.Image:
    """Phones shoot in wider colour spaces, which would shift the colours that tell card sets apart."""
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if "sRGB" in ImageCms.getProfileDescription(source):
            return picture
        return ImageCms.profileToProfile(picture, source, ImageCms.createProfile("sRGB"), outputMode="RGB") or picture
    except (ImageCms.PyCMSError, OSError):
        return picture
