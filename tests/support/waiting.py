"""Waiting on a condition, since a busy machine makes any fixed pause too short."""

import time

PATIENCE_SECONDS = 60


def wait_until(condition, what="the condition", timeout=PATIENCE_SECONDS):
    """Return the first true value of `condition()`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return value
