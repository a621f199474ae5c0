"""Cameras that speak HTTP: Motion JPEG, one JPEG a request, or a web page with a stream behind it."""

import logging
import re
import time
from contextlib import ExitStack, suppress
from dataclasses import replace
from html.parser import HTMLParser
from typing import Any
from urllib.parse import urljoin, urlsplit

import requests
import urllib3
from requests.adapters import HTTPAdapter
from requests.auth import HTTPBasicAuth, HTTPDigestAuth

from vision.sources.address import Address, parse_address
from vision.sources.base import SourceError, Stream
from vision.sources.decoding import JpegStream
from vision.sources.network import (
    OPEN_SECONDS,
    READ_SECONDS,
    FfmpegStream,
    UntrustedCamera,
    certificate_of,
    password_fault,
)

logging.getLogger("urllib3").setLevel(logging.CRITICAL)  # Its messages quote the address, which may hold a password.

_USUAL_PATHS = ("/video", "/stream", "/stream.mjpg", "/?action=stream", "/video_feed")
_STREAM_LIKE = re.compile(r"video|stream|mjpe?g|feed|live", re.IGNORECASE)
_MOST_LINKS = 4
_PAGE_BYTES = 256_000
_CHUNK_BYTES = 1 << 18
_POLL_SECONDS = 0.1
_BROKEN = (OSError, ValueError, urllib3.exceptions.HTTPError)


def open_http(address: Address, name: str) -> Stream:
    with ExitStack() as on_failure:
        camera = on_failure.enter_context(_Camera(address, name))
        response = camera.find_stream()
        if _media_type(response).startswith(("multipart/", "image/jp")):
            on_failure.pop_all()
            return _HttpJpegs(camera, response, name)
        response.close()
    found = parse_address(response.url) or address
    login = address if _same_host(found.url, address.url) else found
    return FfmpegStream(replace(found, user=login.user, password=login.password), name)


class _Camera(requests.Session):
    def __init__(self, address: Address, name: str) -> None:
        super().__init__()
        self.trust_env = False  # No proxy stands between two machines in one room.
        self._address, self._name = address, name
        if address.trusted:
            self.verify = False
            self.mount("https://", _Pinned(address.trusted))

    def find_stream(self) -> requests.Response:
        """The answer at the address or, where that is the camera's front page, at the stream on the same host."""
        url, links = self._address.url, []
        try:
            response = self.fetch(url)
        except SourceError as error:
            if error.code != "no_stream" or self._address.path.strip("/"):
                raise
            failure = error
        else:
            if _media_type(response) not in ("text/html", "application/xhtml+xml"):
                return response
            failure, links = SourceError(self._name, "web_page"), _links_in(response)
        guesses = [link for link in links if _same_host(link, url)][:_MOST_LINKS]
        for guess in dict.fromkeys([*guesses, *(urljoin(url, path) for path in _USUAL_PATHS)]):
            try:
                response = self.fetch(guess)
            except SourceError as error:
                if error.code.endswith("_password"):
                    raise
                continue
            if _media_type(response).startswith(("multipart/", "video/")):
                return response
            response.close()
        raise failure

    def fetch(self, url: str) -> requests.Response:
        response = self._ask(url)
        if response.status_code == 401 and self._address.has_login and self.auth is None:
            # The password is sent only when asked for, and in the clear only if the camera knows no better.
            user, password = self._address.user, self._address.password
            digest = "digest" in response.headers.get("WWW-Authenticate", "").lower()
            self.auth = HTTPDigestAuth(user, password) if digest else HTTPBasicAuth(user.encode(), password.encode())
            response.close()
            response = self._ask(url)
        if not response.ok:
            response.close()
            causes = {401: password_fault(self._address), 404: "no_stream"}
            raise SourceError(self._name, causes.get(response.status_code, "refused"))
        return response

    def _ask(self, url: str) -> requests.Response:
        # No error is chained: their messages quote the address.
        try:
            return self.get(url, stream=True, timeout=(OPEN_SECONDS, READ_SECONDS))
        except requests.exceptions.SSLError as error:
            asked = (error.request and error.request.url) or url
        except requests.exceptions.ReadTimeout:
            raise SourceError(self._name, "no_frames") from None
        except requests.exceptions.TooManyRedirects:
            raise SourceError(self._name, "no_stream") from None
        except _BROKEN as error:
            answered = bool(error.args) and isinstance(error.args[0], urllib3.exceptions.ProtocolError)
            raise SourceError(self._name, "refused" if answered else "unreachable") from None
        raise UntrustedCamera(self._name, certificate_of(asked, self._name))


class _Pinned(HTTPAdapter):
    """Accepts one certificate, and no other."""

    def __init__(self, fingerprint: str) -> None:
        self._fingerprint = fingerprint
        super().__init__()

    def init_poolmanager(self, *args: Any, **kwargs: Any) -> None:
        super().init_poolmanager(*args, **kwargs, assert_fingerprint=self._fingerprint)


class _HttpJpegs(JpegStream):
    """Asks again whenever an answer that was one picture has ended."""

    def __init__(self, camera: _Camera, response: requests.Response, name: str) -> None:
        super().__init__(name)
        self._camera, self._response = camera, response
        self._url = (*response.history, response)[0].url  # A redirect may lead to this one picture only.
        self._asked_at, self._answered = time.monotonic(), False

    def _read(self) -> bytes:
        try:
            chunk = self._response.raw.read1(_CHUNK_BYTES, decode_content=True)
        except _BROKEN:
            if self._polled:
                return b""  # A picture cut short is one torn frame.
            raise SourceError(self._name, "stalled" if self._answered else "no_frames") from None
        self._answered |= bool(chunk)
        return chunk

    def _after_the_end(self) -> None:
        if not (self._polled and self._answered):
            raise SourceError(self._name, "stalled" if self._answered else "no_frames")
        self._response.close()
        time.sleep(max(0.0, self._asked_at + _POLL_SECONDS - time.monotonic()))
        self._asked_at, self._answered = time.monotonic(), False
        self._response = self._camera.fetch(self._url)

    @property
    def _polled(self) -> bool:
        return _media_type(self._response).startswith("image/")

    def interrupt(self) -> None:
        with suppress(*_BROKEN, RuntimeError):
            self._response.raw.shutdown()

    def close(self) -> None:
        self._response.close()
        self._camera.close()


class _Links(HTMLParser):
    """Only what a browser would fetch by itself to show the page: an ordinary link might restart the camera."""

    def __init__(self) -> None:
        super().__init__()
        self.found: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in ("img", "video", "source", "iframe") and (link := dict(attrs).get("src")):
            self.found.append(link)


def _links_in(page: requests.Response) -> list[str]:
    """The likeliest to be a stream first."""
    parser, links = _Links(), []
    with page, suppress(*_BROKEN):
        parser.feed(page.raw.read(_PAGE_BYTES, decode_content=True).decode(errors="replace"))
        links = [urljoin(page.url, link) for link in parser.found]
    return sorted(links, key=lambda link: not _STREAM_LIKE.search(link))


def _media_type(response: requests.Response) -> str:
    return response.headers.get("Content-Type", "").partition(";")[0].strip().lower()


def _same_host(url: str, other: str) -> bool:
    return urlsplit(url).hostname == urlsplit(other).hostname
