"""The long-lived parts of a running Makiba, wired together."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from wsgiref.types import WSGIApplication

from calibration.profiles.learner import Learner
from calibration.profiles.library import Library
from companion.camera import Camera
from companion.camera.recording.recorder import Recorder
from companion.history.cafe import CafeKeeper
from companion.host.network import DEFAULT_PORT, EVERY_INTERFACE
from companion.host.server import Listener
from companion.store import Store
from companion.store.leftovers import sweep
from companion.table.door import Table

SOURCE_SETTING = "camera.source"
"""The setting that holds the camera chosen in the wizard."""

_log = logging.getLogger(__name__)


class Services:
    def __init__(self, data_dir: Path, host: str = EVERY_INTERFACE, names: tuple[str, ...] = ()) -> None:
        """Raises StoreError. `host` is the address listened on, and `names` are further names that it answers to."""
        self.data_dir = data_dir
        self.host = host
        self.port = DEFAULT_PORT
        self.names = names
        self.quit_asked = threading.Event()
        """Whoever runs the services stops them once it is set."""
        self.stopping = False
        self.store = Store(data_dir)
        sweep(self.store)
        self.table = Table(self.store)
        self.profiles = Library(data_dir / "profiles")
        self.table.pieces = lambda: profile.name if (profile := self.profiles.active) else None
        self.recorder = Recorder(data_dir / "recordings", self.table, self.store, self.profiles)
        learning = ThreadPoolExecutor(1, "learning")
        self.learner = Learner(self.profiles, data_dir / "drafts" / "play", learning, lambda: self.store.players.cafe)
        self.camera = Camera(self.table, self.learner)
        self.camera.recorder = self.recorder
        self._stoppers: list[Callable[[], object]] = [
            self.profiles.save,
            lambda: learning.shutdown(wait=False, cancel_futures=True),
            self.camera.stop,
        ]
        self.on_stop(lambda: self.recorder.stop("interrupted"))

    def listen(self, app: WSGIApplication, port: int) -> None:
        """Serve `app` until `stop`. Raises ListenError."""
        keeper = CafeKeeper(self.table, self.store)
        keeper.start()
        self.on_stop(keeper.stop)
        listener = Listener(app, self.host, port)
        listener.start()
        self.port = listener.port
        self.on_stop(listener.stop)

    def on_stop(self, stopper: Callable[[], object]) -> None:
        self._stoppers.append(stopper)

    def stop(self) -> None:
        """Stop everything, the latest started first and the store last."""
        self.stopping = True
        self.table.touch()  # open streams end first, or the server would wait for them
        while self._stoppers:
            try:
                self._stoppers.pop()()
            except Exception:
                _log.exception("Something failed to stop")
        self.store.close()
