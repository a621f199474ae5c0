"""A Wi-Fi router on loopback, between a test's browser and its server."""

import select
import socket
import socketserver
import threading
from contextlib import suppress


class Router:
    def __init__(self, server_port):
        self._era = 0
        router = self

        class Relay(socketserver.BaseRequestHandler):
            def handle(self):
                era, tablet = router._era, self.request
                with socket.create_connection(("127.0.0.1", server_port)) as server, suppress(OSError):
                    while era == router._era:
                        sender = select.select([tablet, server], [], [])[0][0]
                        if era == router._era:
                            if not (data := sender.recv(65536)):
                                return
                            (server if sender is tablet else tablet).sendall(data)
                    while tablet.recv(65536):
                        pass

        self._listener = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay)
        self._listener.daemon_threads = True
        self.port = self._listener.server_address[1]
        threading.Thread(target=self._listener.serve_forever, args=(0.02,), daemon=True).start()

    def forget_connections(self):
        """Those that are open stay open, and carry nothing more. New ones work."""
        self._era += 1

    def close(self):
        self._listener.shutdown()
        self._listener.server_close()
