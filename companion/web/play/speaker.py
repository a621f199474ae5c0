"""Which one of the open devices speaks."""

import threading
import time
from collections.abc import Callable

from flask import current_app

_LEASE_SECONDS = 25.0


class Speaker:
    """A device holds the voice while it keeps offering, so a tablet that is switched off gives it up by itself."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.device = ""
        self._clock = clock
        self._expires = 0.0
        self._lock = threading.Lock()

    def claim(self, device: str, claim: str) -> bool:
        """Apply "take", "offer" or "release", and say whether the speaker changed."""
        with self._lock:
            before = self.device
            if claim == "release":
                if device == self.device:
                    self.device = ""
            elif claim == "take" or self.device in ("", device) or self._clock() > self._expires:
                self.device, self._expires = device, self._clock() + _LEASE_SECONDS
            return self.device != before


def speaker() -> Speaker:
    shared: Speaker = current_app.extensions.setdefault(__name__, Speaker())
    return shared
