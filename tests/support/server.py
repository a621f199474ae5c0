"""A Makiba served from this process, on loopback."""

import socket

from companion.services import Services
from tests.support.app import make_app
from tests.support.http import Client

NAME = "makiba.test"
"""Tablets reach a real Makiba by a LAN address over plain HTTP; localhost would hide what browsers withhold there."""

ELSEWHERE = "192.0.2.10"
"""What the app is told a tablet's address is. Nothing is ever sent to it."""


class Server:
    def __init__(self, data_dir):
        self.data_dir = data_dir
        # Not port 0: a socket bound that way cannot be bound again at once, as `restart` does.
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.start()

    def start(self):
        self.services = Services(self.data_dir, "127.0.0.1", names=(NAME,))
        self.table, self.store, self.camera = self.services.table, self.services.store, self.services.camera
        self.app = make_app(self.services)
        self.services.listen(self._as_seen_from_the_lan, self.port)
        self.url = f"http://{NAME}:{self.port}"
        self.local_url = f"http://127.0.0.1:{self.port}"
        self.http = Client(self.port)
        self.camera.start()

    def stop(self):
        self.services.stop()

    def restart(self):
        """On the same port and data."""
        self.stop()
        self.start()

    def _as_seen_from_the_lan(self, environ, start_response):
        if environ.get("HTTP_HOST", "").startswith(NAME):
            environ["REMOTE_ADDR"] = ELSEWHERE
        return self.app(environ, start_response)
