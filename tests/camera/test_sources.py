"""Each kind of source, and each way that one fails, on fake devices and servers that the tests start."""

import os
import shutil
import struct
import sys
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from tests.camera.fakes import QUICK, FakeCamera, noise, write_video
from tests.support.waiting import wait_until
from vision.images import encode_jpeg
from vision.sources import (
    Feed,
    Phone,
    Recording,
    SourceError,
    capture,
    list_cameras,
    parse_browser_source,
    parse_source,
    thumbnail,
)


@pytest.fixture
def feed_of():
    feeds = []

    def start(source):
        feeds.append(Feed(source, lambda: None, QUICK))
        return feeds[-1]

    yield start
    for feed in feeds:
        feed.close()


def is_live(feed):
    return feed.check() is None and feed.newest() is not None


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        ("unplugged", "not_found"),
        ("busy", "busy"),
        ("frozen", "frozen"),
        ("blocked", "stalled"),
        ("buggy", "no_frames"),
    ],
)
def test_a_fault_is_named_hides_the_old_frame_and_mends_itself(feed_of, fault, code):
    camera = FakeCamera()
    feed = feed_of(camera)
    wait_until(lambda: is_live(feed))
    camera.fault = fault
    wait_until(lambda: feed.check() == code and feed.newest() is None, code)
    camera.fault = None
    wait_until(lambda: is_live(feed), "recovery")


def test_a_reader_that_never_returns_is_replaced(feed_of):
    camera = FakeCamera()
    feed = feed_of(camera)
    wait_until(lambda: is_live(feed))
    camera.hang_once()
    wait_until(lambda: feed.check() is None and camera.openings > 1 and feed.newest(), "a second reader")
    camera.wake.set()


def test_a_slow_reader_gets_the_newest_frame_and_gets_it_once(feed_of):
    phone = Phone()
    feed = feed_of(phone)
    for shade in range(5):
        phone.push(np.full((4, 4, 3), shade, np.uint8))
    wait_until(lambda: feed.started and feed._newest[0].image.max() == 4)
    phone.push(np.full((4, 4, 3), 9, np.uint8))
    assert wait_until(lambda: (frame := feed.take()) and frame.image.max() == 9)
    assert feed.take() is None


class FakeCapture:
    """A webcam whose first frames are dark."""

    def __init__(self, number, backend):
        self.number, self.backend, self.settings, self.frames = number, backend, [], 0

    def set(self, name, value):
        self.settings.append(name)

    def grab(self):
        self.frames += 1
        return True

    def retrieve(self):
        return True, np.full((48, 64, 3), min(120, 3 * self.frames), np.uint8)

    def release(self):
        pass


@pytest.fixture
def webcams(monkeypatch):
    """Two cameras of one make and a built-in one, on a machine with no Raspberry Pi tools."""
    rig = SimpleNamespace(names=["Built-in", "C920", "bcm2835-isp", "C920"], refused=set(), opened=[])

    def open_capture(number, backend):
        if backend in rig.refused:
            return None
        rig.opened.append(FakeCapture(number, backend))
        return rig.opened[-1]

    def enumerate_cameras(_):
        return [SimpleNamespace(index=index, name=name) for index, name in enumerate(rig.names)]

    monkeypatch.setattr("cv2_enumerate_cameras.enumerate_cameras", enumerate_cameras)
    monkeypatch.setattr(capture, "open_capture", open_capture)
    monkeypatch.setattr(shutil, "which", lambda _: None)
    return rig


def test_cameras_are_listed_and_chosen_by_name_or_number(webcams):
    assert [camera.name for camera in list_cameras()] == ["Built-in", "C920", "C920 (2)"]
    assert [parse_source(text).name for text in ("3", "/dev/video1", "c920", "built")] == [
        "C920 (2)",
        "C920",
        "C920",
        "Built-in",
    ]
    assert parse_source("none") is None
    with pytest.raises(SourceError, match="camera 7: no such camera"):
        parse_source("7")
    assert parse_source("Brio", must_exist=False).name == "Brio"


def test_a_camera_is_found_again_when_its_number_shifts_and_dark_frames_are_skipped(webcams):
    camera = parse_source("Built-in")
    webcams.names.reverse()
    assert thumbnail(camera).min() == 120
    assert webcams.opened[0].number == 3


def test_windows_falls_back_to_directshow_and_asks_it_for_mjpg_last(webcams, monkeypatch):
    camera = parse_source("Built-in")
    monkeypatch.setattr(capture, "sys", SimpleNamespace(platform="win32"))
    webcams.refused = {cv2.CAP_MSMF}
    camera.open()
    assert (webcams.opened[0].backend, webcams.opened[0].settings[-1]) == (cv2.CAP_DSHOW, cv2.CAP_PROP_FOURCC)
    webcams.refused.add(cv2.CAP_DSHOW)
    with pytest.raises(SourceError, match="another program"):
        camera.open()


def test_macos_is_asked_for_permission_on_the_calling_thread(webcams, monkeypatch):
    monkeypatch.setattr(capture, "sys", SimpleNamespace(platform="darwin"))
    parse_source("Built-in").prepare()
    assert [opened.backend for opened in webcams.opened] == [cv2.CAP_AVFOUNDATION]


def test_a_page_cannot_name_a_file(webcams, tmp_path):
    video = write_video(tmp_path / "private.mp4", [noise()] * 2)
    assert parse_browser_source("C920").kind == "webcam"
    for text in (str(video), f"file://{video}", f"concat:{video}", "phone", "0", "", "http://", "http:///etc"):
        with pytest.raises(SourceError) as refusal:
            parse_browser_source(text)
        assert refusal.value.code == "not_allowed"


@pytest.mark.parametrize(
    "url",
    [
        "rtsp://admin:hunter2@127.0.0.1:554/live",
        "rtsp://admin:hunter2/#@x@127.0.0.1/live",
        "http://127.0.0.1/video?pwd=hunter2",
        "RTSP://127.0.0.1/user=admin_password=hunter2_channel=1",
        "ftp://admin:hunter2@127.0.0.1/",
        "admin:hunter2@127.0.0.1/live",
    ],
)
def test_a_password_is_never_in_a_name_or_a_message(webcams, url):
    try:
        source = parse_browser_source(url)
        shown = source.name + repr(source)
    except SourceError as error:
        shown = str(error)
    assert "hunter2" not in shown


@pytest.fixture
def stream_server():
    """Motion JPEG on loopback, which can be told to stall or to refuse."""
    control = SimpleNamespace(mode="send", done=threading.Event())

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401 if control.mode == "refuse" else 200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            while control.mode != "refuse" and not control.done.wait(0.02):
                jpeg = encode_jpeg(noise())
                head = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(jpeg)
                try:
                    self.wfile.write(head + jpeg + b"\r\n" if control.mode == "send" else b"")
                except OSError:
                    return

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        control.url = f"http://admin:hunter2@127.0.0.1:{server.server_port}/video?key=hunter2"
        yield control
        control.done.set()
        server.shutdown()


def test_a_stream_stalls_is_refused_and_comes_back_without_logging_its_password(
    stream_server, feed_of, capfd, caplog, monkeypatch
):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    caplog.set_level("DEBUG")
    feed = feed_of(parse_source(stream_server.url))
    assert wait_until(feed.newest).image.shape == noise().shape
    for mode, code in (("stall", "stalled"), ("refuse", "unreachable"), ("send", None)):
        stream_server.mode = mode
        wait_until(lambda code=code: feed.check() == code and bool(feed.newest()) == (code is None), mode)
    assert "hunter2" not in "".join(capfd.readouterr()) + caplog.text


@pytest.mark.skipif(os.name == "nt", reason="the fake rpicam-vid is a script")
def test_a_raspberry_pi_camera_is_read_through_rpicam_vid(tmp_path, monkeypatch):
    (tmp_path / "frames").write_bytes(b"".join(encode_jpeg(np.full((48, 64, 3), v, np.uint8)) for v in (50, 150)))
    program = tmp_path / "rpicam-vid"
    program.write_text(
        f"#!{sys.executable}\nimport sys\n"
        "if '--list-cameras' in sys.argv: print('Available cameras\\n0 : imx708 [4608x2592]')\n"
        f"else: sys.stdout.buffer.write(open({str(tmp_path / 'frames')!r}, 'rb').read())\n"
    )
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with closing(parse_source("pi").open()) as stream:
        assert [stream.grab() and int(stream.retrieve().mean()) for _ in range(2)] == [50, 150]
        with pytest.raises(SourceError, match="disconnected"):
            stream.grab()
    with pytest.raises(SourceError, match="Raspberry Pi camera 2: no such camera"):
        parse_source("pi:1")


@pytest.mark.parametrize(
    ("stored", "matrix"),
    [(1, (0, 1, -1, 0)), (2, (-1, 0, 0, -1)), (3, (0, -1, 1, 0))],
    ids=["90", "180", "270"],
)
def test_a_rotated_phone_video_is_read_upright(tmp_path, stored, matrix):
    upright = np.zeros((64, 96, 3), np.uint8)
    upright[:32, :48] = 255
    video = write_video(tmp_path / "横向き.MP4", [np.ascontiguousarray(np.rot90(upright, stored))] * 3)
    data = bytearray(video.read_bytes())
    a, b, c, d = (entry << 16 for entry in matrix)
    start = data.index(b"tkhd") + 44
    data[start : start + 20] = struct.pack(">5i", a, b, 0, c, d)
    video.write_bytes(data)
    with closing(Recording(video)) as recording:
        recording.grab()
        assert cv2.absdiff(recording.retrieve(), upright).mean() < 8


def test_a_video_waits_on_its_first_frame_plays_every_frame_at_its_own_times_and_keeps_its_last(tmp_path, feed_of):
    shades = range(20, 220, 20)
    video = parse_source(str(write_video(tmp_path / "game.mp4", [np.full((48, 64, 3), v, np.uint8) for v in shades])))
    feed = feed_of(video)
    assert [round(wait_until(feed.take).image.mean() / 20) for _ in range(3)] == [1, 1, 1]
    video.rewind(playing=True)
    first_times = {}
    while 10 not in first_times:
        frame = wait_until(feed.take)
        first_times.setdefault(round(frame.image.mean() / 20), frame.time)
    assert list(first_times)[-9:] == list(range(2, 11))
    assert first_times[10] - first_times[2] == pytest.approx(0.8)
    assert round(wait_until(feed.take).image.mean() / 20) == 10


@pytest.mark.parametrize("content", [b"", b"not a video at all"])
def test_a_file_that_is_no_video_is_refused_in_one_line(tmp_path, content, capfd):
    (tmp_path / "game.mp4").write_bytes(content)
    with pytest.raises(SourceError, match=r"game\.mp4: not a video"):
        parse_source(str(tmp_path / "game.mp4"))
    assert capfd.readouterr().err == ""
