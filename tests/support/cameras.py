"""Cameras whose picture a test chooses: a video stream on loopback, and the file behind Chromium's fake camera."""

import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle

import cv2

from vision.images import encode_jpeg

FPS = 8


class VideoStream:
    """Motion JPEG, as a network camera sends it."""

    def __init__(self, picture):
        self.show(picture)
        self._open = True
        stream = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(200)
                self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
                self.end_headers()
                with suppress(OSError):
                    stream._send(self.wfile)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/video"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def show(self, picture):
        # Identical frames would be taken for a frozen camera.
        self._frames = cycle([encode_jpeg(picture, quality) for quality in (92, 93)])

    def close(self):
        self._open = False
        self._server.shutdown()
        self._server.server_close()

    def _send(self, client):
        while self._open:
            jpeg = next(self._frames)
            client.write(b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n" % (len(jpeg), jpeg))
            time.sleep(1 / FPS)


class FakeWebcam:
    """A video of one frame, which Chromium reads from disk over and over; so it is changed in place."""

    def __init__(self, path, picture):
        self._path = path
        self.flags = (
            "--use-fake-device-for-media-stream",
            "--use-fake-ui-for-media-stream",
            f"--use-file-for-fake-video-capture={path}",
        )
        path.touch()
        self.show(picture)

    def show(self, picture):
        height, width = picture.shape[:2]
        header = f"YUV4MPEG2 W{width} H{height} F{FPS}:1 Ip A1:1 C420\nFRAME\n".encode()
        with self._path.open("r+b") as file:
            file.write(header + cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_I420).tobytes())
