"""The wizard's routes without a browser: who may use them, and what they refuse."""

import io
import json
import re
import threading

import pytest

from calibration.profiles import profile_file
from calibration.profiles.profile_file import dump_profile
from companion.match import Seat
from companion.services import SOURCE_SETTING
from companion.wizard.job import Job
from tests.support.lessons import made_up_profile, plain_picture, with_manifest
from tests.support.waiting import PATIENCE_SECONDS, wait_until
from vision import sources
from vision.cards import Album
from vision.cards.loose import CUT_SIZE, LooseCard
from vision.cards.quads import UNIT_QUAD
from vision.sources.capture import Webcam

PAGE = {"Accept": "text/html"}
BOX = [[0.5, 0.1], [0.9, 0.1], [0.9, 0.9], [0.5, 0.9]]


@pytest.fixture
def webcams(monkeypatch):
    cameras = [Webcam("HD <Pro> Webcam"), sources.parse_source("pi", must_exist=False)]
    monkeypatch.setattr(sources, "list_cameras", lambda: cameras)
    monkeypatch.setattr("vision.sources.choosing.list_cameras", lambda: cameras)
    monkeypatch.setattr(sources, "thumbnail", lambda _camera: plain_picture())


def submit(client, path, **form):
    """The page that a form leads to, once any slow work is done."""
    response = client.post(f"/wizard/{path}", data=form, headers=PAGE)
    if response.location == "/wizard/working":
        wait_until(lambda: client.get("/wizard/progress").json["done"])
    return client.get(response.location, headers=PAGE, follow_redirects=True) if response.location else response


def test_cameras_are_offered_by_name_with_thumbnails_and_the_choice_is_remembered(client, running, webcams):
    page = client.get("/wizard/").text
    assert all(text in page for text in ("HD &lt;Pro&gt; Webcam", "Raspberry Pi camera", "Play without a camera"))
    assert client.get("/wizard/thumbnail.jpg?camera=pi").data.startswith(b"\xff\xd8")
    assert submit(client, "camera", source="pi").request.path == "/wizard/teach"
    assert (running.camera.source.kind, running.store.settings.get(SOURCE_SETTING)) == ("pi", "pi")
    assert submit(client, "no-camera").request.path == "/"
    assert (running.camera.source, running.store.settings.get(SOURCE_SETTING)) == (None, "none")


def test_a_file_on_the_host_is_never_a_source(client, running, webcams, tmp_path):
    video = tmp_path / "private.mp4"
    video.write_bytes(b"private")
    for text in (str(video), video.as_uri(), f"concat:{video}", "0", "none", ""):
        assert "Choose a camera from the list" in submit(client, "camera", source=text).text
        assert client.get("/wizard/thumbnail.jpg", query_string={"camera": text}).status_code == 404
    assert running.camera.source is None


def test_a_streams_password_is_on_no_page(client, running, server):
    address = f"http://owner:secret@127.0.0.1:{server.port}/video?key=secret"
    pages = [submit(client, "camera", source=address), client.get("/wizard/"), client.post("/wizard/look/view")]
    assert running.camera.source.spec == address
    assert not any("secret" in page.text for page in pages)


def test_only_an_allowed_device_changes_the_camera_or_the_profiles(app, running, new_device):
    new_device()
    guest, stranger = new_device(), new_device(paired=False)
    profile_id = running.profiles.add(made_up_profile())
    for rule in app.url_map.iter_rules():
        area, _, name = rule.endpoint.partition(".")
        if area == "wizard" and "POST" in rule.methods:
            values = {"profile_id": profile_id, "_subject": "aim", "_step": "die", "key": "guess"}
            path = rule.build(values, append_unknown=False)[1]
            assert stranger.post(path).status_code == 401, path
            assert name == "answer_card" or guest.post(path).status_code == 403, path
    assert "first device paired" in guest.get("/wizard/").text
    assert "Delete" not in guest.get("/wizard/profiles").text
    assert guest.get(f"/wizard/profiles/{profile_id}").status_code == 403
    assert [entry.id for entry in running.profiles.entries()] == [profile_id]


def test_with_no_picture_each_page_says_why_and_leads_on(client):
    for subject in ("cows", "view"):
        assert "No camera is chosen" in client.post(f"/wizard/look/{subject}").json["html"]
    assert "Save and play" not in submit(client, "teach").text
    assert submit(client, "skip").request.path == "/new/ushikoro"


def test_a_page_borrows_the_camera_but_not_from_a_newer_game_nor_during_a_roulette(client, running, monkeypatch):
    holds = []
    monkeypatch.setattr(running.camera, "hold", lambda: holds.append(True))

    def opened_page():
        return client.get("/wizard/teach").text.split('data-look="')[1].split('"')[0]

    forgotten = opened_page()
    client.post(forgotten)
    running.table.start("ushikoro", [Seat(name) for name in "ABC"])
    assert "A game has started" in client.post(forgotten).json["html"]
    client.post(opened_page())
    running.table.start("battleroulette", [Seat(name) for name in "ABC"])
    assert "off during Animal Roulette" in client.post(opened_page()).json["html"]
    assert len(holds) == 2


def test_an_unfinished_roulette_can_be_ended_from_the_wizard_but_no_later_game(client, running):
    seats = [Seat(name) for name in "ABC"]
    running.table.start("battleroulette", seats)
    old = running.table.submit({"type": "bet", "chip": 0, "pocket": "red"}, running.table.snapshot().revision)
    assert 'id="end-roulette"' in client.get("/wizard/").text
    new = running.table.start("battleroulette", seats)
    submit(client, "end-roulette", game=old.game_id)
    assert running.table.snapshot() == new
    for _tap in range(2):
        assert submit(client, "end-roulette", game=new.game_id, page="wizard.teach").request.path == "/wizard/teach"
    assert running.table.snapshot() is None


@pytest.mark.parametrize(
    ("zones", "said"),
    [
        ({"roll": BOX, "ranch": [[0.1, 0.2], [0.7, 0.2], [0.7, 0.8], [0.1, 0.8]]}, "overlaps a field"),
        ({"roll": [[0.5, 0.5]] * 4}, "too small"),
        ({"roll": [[2, 0], [0, 0], [0, 1]]}, "did not understand"),
    ],
)
def test_areas_that_could_not_work_are_refused(client, running, webcams, zones, said):
    running.profiles.add(made_up_profile())
    submit(client, "camera", source="pi")
    assert said in submit(client, "corners", zones=json.dumps(zones)).text
    assert running.profiles.active.zones == made_up_profile().zones


def test_deleting_the_profile_in_use_leaves_the_way_to_the_others(client, running):
    running.profiles.add(made_up_profile("Porch"))
    submit(client, f"profiles/{running.profiles.add(made_up_profile())}/delete")
    assert "Taught tables" in client.get("/").text


def test_a_profile_is_renamed_exported_deleted_and_imported(client, running, monkeypatch):
    monkeypatch.setattr(profile_file, "teach", lambda _lesson, name, _progress: made_up_profile(name))
    profile_id = running.profiles.add(made_up_profile())
    assert "&lt;script&gt;居間" in submit(client, f"profiles/{profile_id}/name", name="<script>居間").text
    with client.get(f"/wizard/profiles/{profile_id}") as export:
        assert "_script_%E5%B1%85%E9%96%93.profile" in export.headers["Content-Disposition"]
        exported = export.data
    assert "No table has been taught" in submit(client, f"profiles/{profile_id}/delete").text
    assert running.profiles.active is None
    assert "is imported" in submit(client, "profiles", profile=(io.BytesIO(exported), "居間.profile")).text
    assert running.profiles.active.name == "<script>居間"


def test_a_bad_import_says_why_and_changes_nothing(client, running, monkeypatch):
    sound = dump_profile(made_up_profile())
    for data, said in [
        (b"hello", "&lt;i&gt;.txt is not a Makiba profile"),
        (sound[:-30], "is damaged"),
        (with_manifest(sound, format=2), "made by a newer Makiba"),
    ]:
        assert said in submit(client, "profiles", profile=(io.BytesIO(data), "<i>.txt")).text
    assert "Choose a profile file" in submit(client, "profiles").text
    monkeypatch.setattr("companion.web.wizard.profiles.MAX_PROFILE_BYTES", 0)
    assert submit(client, "profiles", profile=(io.BytesIO(bytes(20_000)), "big.profile")).status_code == 413
    assert running.profiles.entries() == []


def test_a_second_profile_upload_waits_its_turn_and_a_double_tap_counts_once(client, running, monkeypatch):
    is_waited_for, is_done = threading.Event(), Job.is_done

    def slow_teach(_lesson, name, _progress):
        assert is_waited_for.wait(PATIENCE_SECONDS)
        return made_up_profile(name)

    def noting_the_wait(job, wait_s=0.0):
        if wait_s:
            is_waited_for.set()
        return is_done(job, wait_s)

    monkeypatch.setattr(profile_file, "teach", slow_teach)
    monkeypatch.setattr(Job, "is_done", noting_the_wait)
    first, second = (dump_profile(made_up_profile(name)) for name in ("Porch", "Attic"))
    for _tap in range(2):
        client.post("/wizard/profiles", data={"profile": (io.BytesIO(first), "a.profile")})
    assert submit(client, "profiles", profile=(io.BytesIO(second), "a.profile")).text.count("is imported") == 2
    assert [entry.name for entry in running.profiles.entries()] == ["Attic", "Porch"]


def test_a_learnt_picture_is_renumbered_once_by_a_double_tap_and_can_be_learnt_again(running, client):
    cards = {role: LooseCard(UNIT_QUAD / (9 + role), plain_picture(50 * role, CUT_SIZE)) for role in (1, 2)}
    running.learner.change_album(lambda _: Album({(None, role): card for role, card in cards.items()}))

    def shown():
        return {"album": re.search(r'name="album" value="(.*?)"', client.get("/wizard/cards").text)[1]}

    form = shown()
    for _ in range(2):
        assert client.post("/wizard/cards/renumber?old=1&new=2", data=form).status_code == 303
    assert {role: round(card.face.mean()) for role, card in running.learner.album.pictures.items()} == {1: 100, 2: 50}
    assert client.post("/wizard/cards/renumber?old=1&new=9", data=shown()).status_code == 400
    client.post("/wizard/cards/remove", data=shown())
    assert running.learner.album.cards == {}
