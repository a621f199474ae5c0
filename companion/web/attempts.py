"""A limit on wrong guesses at the pairing code."""

import threading
import time
from collections import deque
from collections.abc import Callable

WINDOW_SECONDS = 60
PER_ADDRESS = 5
IN_ALL = 30
"""A guesser can change address, so the whole room has a limit too."""


class TooManyAttempts(Exception):
    pass


class Attempts:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._failures: deque[tuple[float, str]] = deque()
        self._lock = threading.Lock()

    def judge(self, address: str, right: bool) -> bool:
        """Pass on `right`, unless there were too many wrong guesses lately: then a right one is refused alike."""
        with self._lock:
            now = self._clock()
            while self._failures and self._failures[0][0] <= now - WINDOW_SECONDS:
                self._failures.popleft()
            if len(self._failures) >= IN_ALL or sum(who == address for _, who in self._failures) >= PER_ADDRESS:
                raise TooManyAttempts
            if not right:
                self._failures.append((now, address))
            return right
