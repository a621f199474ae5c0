"""What earlier releases stored opens whole. Each folder was written by the commit that it is named after."""

import io
import json
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from calibration.profiles import profile_file
from calibration.profiles.draft_file import load_draft
from calibration.teaching.learnt_cows import LearntCows
from companion.evidence import Doubt
from companion.services import Services
from tests.support.evening import REVEAL, roll, upload
from tests.support.lessons import made_up_profile

SAMPLES = Path(__file__).parents[1] / "samples"
both = pytest.mark.parametrize("release", ["9a7cd89", "b7bdb6f"])
since_b7bdb6f = pytest.mark.parametrize("release", ["b7bdb6f"])


@pytest.fixture
def sample(release):
    return SAMPLES / f"stored-by-{release}"


@pytest.fixture
def running(sample, tmp_path):
    services = Services(Path(shutil.copytree(sample, tmp_path / "data")))
    yield services
    services.stop()


@both
def test_the_database(running, release):
    store, game = running.store, running.table.snapshot()
    assert [[(seat.name, seat.score) for seat in past.results] for past in store.history.games(9)] == [
        [("Aki", None), ("Ben", None), ("千恵", None)],
        [("Aki", None), ("Player 2", None)],
        [("Aki", 12), ("Ben", 5), ("千恵", 9)],
    ]
    assert (game.moves, len(game.redo), game.record.options["exchange"]) == ((REVEAL, roll(1)), 1, "once")
    photo = game.last_step.evidence
    assert (photo.jpeg[:2], photo.origin, [cow.standing for cow in photo.cows]) == (b"\xff\xd8", (4, 6), [True, False])
    assert game.last_step.doubt == (Doubt("pose", (roll(2),)) if release == "b7bdb6f" else None)
    assert [(player.name, player.plays) for player in store.players.regulars()] == [("Aki", 1)]
    assert (store.photos.cap_mb, [device.label for device in store.devices.all()]) == (50, ["iPad"])
    assert len(running.table.redo(game.revision).steps) == 3


@both
def test_the_records(running, client, sample):
    def records():
        return [game.record for _, game in running.store.games.each(running.store.games.load)]

    stored, exported = records(), (sample / "games.json").read_bytes()
    assert "3 games were already here" in upload(client, exported)
    client.post("/history/delete")
    assert "3 games were imported" in upload(client, exported)
    assert records() == stored
    assert "0 games were imported" in upload(client, (sample / "makiba.sqlite3").read_bytes())
    assert (records(), running.store.photos.used_mb > 0) == (stored, True)


@both
def test_the_profile(running, monkeypatch):
    """Its cows are made up, so they are not fitted again. test_profile_file.py does that with a real one."""
    monkeypatch.setattr(profile_file, "teach", lambda lesson, name, _: replace(made_up_profile(name), lesson=lesson))
    running.profiles.resume()
    profile, written = running.profiles.active, made_up_profile().lesson
    lesson = profile.lesson
    assert (profile.name, profile.size, profile.zones) == ("台所", written.size, written.zones)
    assert [(pose.photo.name, pose.marks) for pose in lesson.poses] == [(p.photo.name, p.marks) for p in written.poses]
    assert [fix.marks for fix in lesson.corrections] == [fix.marks for fix in written.corrections]
    photos = [*(pose.photo for pose in lesson.poses), lesson.empty, lesson.die[3], lesson.corrections[0].photo]
    assert [round(photo.image().mean()) for photo in photos] == [100, 110, 120, 130, 140]


@since_b7bdb6f
def test_what_was_learnt_in_play_moves_into_the_profile(running, monkeypatch):
    monkeypatch.setattr(profile_file, "teach", lambda lesson, name, _: replace(made_up_profile(name), lesson=lesson))
    monkeypatch.setattr(LearntCows, "borne_out_by", lambda learnt, _: learnt)
    [entry] = running.profiles.entries()
    exported = profile_file.load_profile(running.profiles.up_to_date(entry.id))
    assert (entry.learnt_cows, len(exported.learnt), list(running.data_dir.rglob("*.learnt"))) == (2, 2, [])


@since_b7bdb6f
def test_the_drafts_of_which_only_the_whole_frame_leaves_the_disk(running, sample):
    wizard, play = (load_draft(running.data_dir / "drafts" / name) for name in ("wizard", "play"))
    assert (wizard.pictures[0].stood, wizard.fixtures, len(wizard.fields.ranch)) == (True, ((9, 9),), 3)
    assert [[cow.standing for cow in draft.pictures[0].cows] for draft in (wizard, play)] == [[True, False]] * 2
    assert (list(play.cards), play.view) == ([(0, 2)], None)
    frame = load_draft(sample / "drafts" / "play").view.photo.jpeg
    assert frame not in [path.read_bytes() for path in running.data_dir.rglob("*.jpg")]


@since_b7bdb6f
def test_the_recording(client, sample):
    (folder,) = (sample / "recordings").iterdir()
    assert f"/recordings/{folder.name}.zip" in client.get("/recordings/").text
    with zipfile.ZipFile(io.BytesIO(client.get(f"/recordings/{folder.name}.zip").data)) as download:
        described = json.loads(download.read("game.json"))
        for name in ("game.mp4", "table.profile", "teach/standing-1.jpg", "teach/marks.json"):
            assert download.read(name) == (folder / name).read_bytes()
    assert (described["record"]["moves"], described["video"]) == ([REVEAL, roll(1)], {"ending": "stopped", "moves": 2})
