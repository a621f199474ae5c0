"""Network cameras: the source, and the streams that FFmpeg fetches itself (RTSP, HLS, MPEG-TS)."""

import hashlib
import socket
import ssl
import time
from urllib.parse import urlsplit

import av

from vision.detections import Image
from vision.sources.address import Address, without_secrets
from vision.sources.base import Source, SourceError, Stream
from vision.sources.decoding import Converter, decode, video_track

OPEN_SECONDS = 5.0
READ_SECONDS = 4.0
_TLS_PORTS = {"https": 443, "rtsps": 322}
_FFMPEG_OPTIONS = {
    "protocol_whitelist": "http,https,rtsp,rtsps,rtp,udp,tcp,tls,crypto",
    "rtsp_flags": "prefer_tcp",  # UDP loses packets on Wi-Fi
    "tls_verify": "0",  # FFmpeg cannot pin a certificate, so it has been checked just before
}


class UntrustedCamera(SourceError):
    def __init__(self, name: str, fingerprint: str) -> None:
        super().__init__(name, "untrusted", f"to trust it, end the address with #sha256={fingerprint}")
        self.fingerprint = fingerprint


class NetworkStream(Source):
    kind = "stream"
    frozen_after = 20.0  # A compressed stream of a still table repeats itself between key frames.

    def __init__(self, address: Address) -> None:
        self.address = address
        self.spec = address.spec
        self.name = without_secrets(address.url)

    def open(self) -> Stream:
        if self.address.scheme.startswith("http"):
            from vision.sources.http import open_http  # Slow to load, and seldom needed.

            return open_http(self.address, self.name)
        if self.address.scheme == "rtsps":
            _check_certificate(self.address, self.name)
        return FfmpegStream(self.address, self.name)


class FfmpegStream(Stream):
    def __init__(self, address: Address, name: str) -> None:
        self._name = name
        try:
            self._input = av.open(
                address.url_with_login,
                container_options=_FFMPEG_OPTIONS,
                timeout=(2 * OPEN_SECONDS, READ_SECONDS),  # opening includes waiting for a key frame
                metadata_errors="ignore",
            )
        except av.FFmpegError as error:
            # Not chained: its message quotes the address, password and all.
            raise SourceError(name, _cause(error, address)) from None
        if (track := video_track(self._input)) is None:
            self._input.close()
            raise SourceError(name, "no_stream")
        self._frames = decode(self._input, track)
        self._converter = Converter()

    def grab(self) -> float:
        frame = next((frame for frame in self._frames if not frame.is_corrupt), None)
        if frame is None:
            raise SourceError(self._name, "stalled")
        self._frame = frame
        return time.monotonic()  # The rate that a camera claims cannot be trusted.

    def retrieve(self) -> Image:
        return self._converter.picture(self._frame)

    def close(self) -> None:
        self._frames.close()
        self._input.close()


def password_fault(address: Address) -> str:
    return "wrong_password" if address.has_login else "needs_password"


def _cause(error: av.FFmpegError, address: Address) -> str:
    if isinstance(error, av.HTTPUnauthorizedError):
        return password_fault(address)
    if isinstance(error, av.HTTPNotFoundError | av.InvalidDataError):
        return "no_stream"
    return "refused" if isinstance(error, av.HTTPError) else "unreachable"


def _check_certificate(address: Address, name: str) -> None:
    shown = certificate_of(address.url, name)
    if shown != address.trusted:
        try:
            _shake_hands(address.url, ssl.create_default_context())
        except OSError:
            raise UntrustedCamera(name, shown) from None


def certificate_of(url: str, name: str) -> str:
    """The fingerprint of the certificate shown at `url`, whoever signed it. Nothing is sent but the handshake."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    try:
        return hashlib.sha256(_shake_hands(url, context)).hexdigest()
    except ssl.SSLError:
        raise SourceError(name, "not_https") from None
    except (OSError, UnicodeError):
        raise SourceError(name, "unreachable") from None


def _shake_hands(url: str, context: ssl.SSLContext) -> bytes:
    parts = urlsplit(url)
    with (
        socket.create_connection((parts.hostname, parts.port or _TLS_PORTS[parts.scheme]), OPEN_SECONDS) as plain,
        context.wrap_socket(plain, server_hostname=parts.hostname) as secured,
    ):
        return secured.getpeercert(binary_form=True) or b""
