"""macOS asks for the camera, and hears of cameras being plugged in, only through the main thread's run loop."""

import importlib
import threading
import time
from typing import Any

_NOT_YET_ASKED, _ALLOWED = 0, 3  # AVAuthorizationStatus
_ANSWER_SECONDS = 30.0
_POLL_SECONDS = 0.1

_wanted = threading.Event()


def _framework() -> Any:
    return importlib.import_module("AVFoundation")  # cv2-enumerate-cameras brings it, on macOS only


def _status() -> int:
    framework = _framework()
    return int(framework.AVCaptureDevice.authorizationStatusForMediaType_(framework.AVMediaTypeVideo))


def ask_for_camera() -> None:
    """Shows the system's question, unless it has been answered before. For the main thread."""
    if _status() == _NOT_YET_ASKED:
        framework = _framework()
        framework.AVCaptureDevice.requestAccessForMediaType_completionHandler_(
            framework.AVMediaTypeVideo, lambda _granted: None
        )


def may_use_camera() -> bool:
    """From any thread. The first time, it has the main thread ask, and waits a while for the answer."""
    if _status() == _NOT_YET_ASKED:
        _wanted.set()
    pause = run_loop if threading.current_thread() is threading.main_thread() else time.sleep
    deadline = time.monotonic() + _ANSWER_SECONDS
    while _status() == _NOT_YET_ASKED and time.monotonic() < deadline:
        pause(_POLL_SECONDS)
    return _status() == _ALLOWED


def run_loop(seconds: float) -> None:
    """What the main thread does in place of sleeping."""
    until = time.monotonic() + seconds
    if _wanted.is_set():
        _wanted.clear()
        ask_for_camera()
    framework = _framework()
    framework.NSRunLoop.currentRunLoop().runUntilDate_(framework.NSDate.dateWithTimeIntervalSinceNow_(seconds))
    time.sleep(max(0.0, until - time.monotonic()))  # With nothing to listen to, the loop returns at once.
