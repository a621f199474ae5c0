"""Chromium as a tablet, and what no page may ever do."""

import os
import shutil
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.support.server import NAME
from tests.support.waiting import PATIENCE_SECONDS

TABLET = {"width": 1180, "height": 820}
TABLET_UPRIGHT = {"width": 820, "height": 1180}
PHONE = {"width": 390, "height": 844}
SMALL_PHONE = {"width": 360, "height": 640}
TV = {"width": 1920, "height": 1080}

FLAGS = (
    f"--host-resolver-rules=MAP {NAME} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
)
_COMMANDS = (
    "chromium-headless-shell",  # first, since the full browser also draws a toolbar for every device that is opened
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
)
_INSTALLED = (
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "C:/Program Files/Google/Chrome/Application/chrome.exe",
    "C:/Program Files (x86)/Google/Chrome/Application/chrome.exe",
)


def find_chromium():
    """The browser that CHROMIUM names, or else one installed on this machine, or None."""
    on_path = filter(None, map(shutil.which, (os.environ.get("CHROMIUM", _COMMANDS[0]), *_COMMANDS)))
    return next(on_path, None) or next((path for path in _INSTALLED if Path(path).exists()), None)


def launch(playwright, *flags):
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    return playwright.chromium.launch(executable_path=find_chromium(), args=[*FLAGS, *flags])


class Tablets:
    """Opens devices, each with cookies of its own, and collects their `faults`."""

    def __init__(self, browser, server):
        self.browser = browser
        self.server = server
        self.faults = []
        self._contexts = []

    def open(self, path="/", *, size=TABLET, locale="en-US", paired=True, **options):
        """A page at `path`, reached as by the QR code. `options` go to Playwright's `new_context`."""
        options = {"reduced_motion": "reduce", "base_url": self.server.url, **options}
        context = self.browser.new_context(viewport=size, locale=locale, **options)
        self._contexts.append(context)
        context.set_default_timeout(PATIENCE_SECONDS * 1000)
        context.on("request", self._check_host)
        page = context.new_page()
        page.on("pageerror", lambda error: self.faults.append(f"script error: {error}"))
        page.on("console", self._check_console)
        code = f"{'&' if '?' in path else '?'}code={self.server.store.devices.code()}"
        page.goto(path + code if paired else path)
        return page

    def close(self):
        for context in self._contexts:
            context.close()

    def _check_host(self, request):
        url = urlsplit(request.url)
        if url.scheme not in ("data", "blob") and url.hostname not in (NAME, "127.0.0.1"):
            self.faults.append(f"request to another host: {request.url}")

    def _check_console(self, message):
        if "Content Security Policy" in message.text:
            self.faults.append(message.text)
