"""From what somebody typed or picked to a source."""

import re
from contextlib import closing
from pathlib import Path

from vision.detections import Image
from vision.sources.address import parse_address, without_secrets
from vision.sources.base import Source, SourceError, whole_frame
from vision.sources.capture import Webcam, list_devices
from vision.sources.network import NetworkStream
from vision.sources.phone import Phone
from vision.sources.pi import PiCamera, list_pi_cameras
from vision.sources.video import Recording, VideoFile

_PI = re.compile(r"pi(?::([0-9]))?", re.IGNORECASE)


def list_cameras() -> list[Source]:
    return [*(Webcam(device.name) for device in list_devices()), *list_pi_cameras()]


def parse_source(text: str, must_exist: bool = True) -> Source | None:
    """A camera's name or number, "pi", "phone", a stream's address, a video file, or "none".

    Without `must_exist`, an unknown name is taken for a camera that has yet to be plugged in.
    """
    text = text.strip()
    if text.lower() == "none":
        return None
    if text.lower() == "phone":
        return Phone()
    if "://" in text:
        return parse_browser_source(text)
    if match := _PI.fullmatch(text):
        camera = PiCamera(int(match[1] or 0))
        if must_exist and camera.spec not in {found.spec for found in list_pi_cameras()}:
            raise SourceError(camera.name, "not_found")
        return camera
    if name := _webcam_called(text):
        return Webcam(name)
    if _is_file(Path(text)):
        with closing(Recording(Path(text))) as recording:
            recording.grab()
        return VideoFile(Path(text))
    if address := parse_address(text):
        return NetworkStream(address)
    if must_exist:
        raise SourceError(f"camera {text}" if text.isdecimal() else text, "not_found")
    return Webcam(text)


def parse_browser_source(text: str) -> Source:
    """A listed camera or a stream's address, and nothing else: a page must not open the host's files."""
    text = text.strip()
    if address := parse_address(text):
        return NetworkStream(address)
    if "://" in text:
        raise SourceError(without_secrets(text), "not_allowed")
    for camera in list_cameras():
        if camera.spec == text:
            return camera
    # An address typed without its scheme may still hold a password.
    raise SourceError(without_secrets(f"://{text}").removeprefix("://")[:80], "not_allowed")


def thumbnail(source: Source) -> Image | None:
    """One picture from a source that is not in use."""
    try:
        return first_picture(source)
    except SourceError:
        return None


def first_picture(source: Source) -> Image:
    """Raises SourceError."""
    with closing(source.open()) as stream:
        return whole_frame(stream, stream.grab()).image


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except (OSError, ValueError):
        return False


def _webcam_called(text: str) -> str | None:
    """By number, by name, or by a part of the name that only one camera has."""
    devices = list_devices()
    if (number := text.removeprefix("/dev/video")).isdecimal():
        return next((device.name for device in devices if str(device.number) == number), None)
    names = [device.name for device in devices if text and text.casefold() in device.name.casefold()]
    exact = [name for name in names if name.casefold() == text.casefold()]
    return exact[0] if exact else names[0] if len(names) == 1 else None
