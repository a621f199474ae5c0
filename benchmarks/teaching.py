"""Times the wizard's waits, and `makiba teach` on generated teaching folders with every optional photo.

python -m benchmarks.teaching
python -m benchmarks.teaching --folder FOLDER
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from calibration.profiles.library import Library
from companion.wizard.teacher import Teacher
from models.training.film import Film
from vision.detections import Image
from vision.images import encode_jpeg, load_image, resize

_12_MEGAPIXELS = (4608, 2592)


def write_folder(folder: Path) -> Path:
    """720p: the empty table, two photos of 16 cows in each pose, four card sets and the die's six faces."""
    film = Film(size=(1280, 720))
    film.write_teaching_folder(folder)
    for face in range(1, 7):
        film.table.set_die(face, "roll")
        (folder / f"die-{face}.jpg").write_bytes(encode_jpeg(film.still(), 90))
    return folder


def enlarged(folder: Path, copy: Path) -> Path:
    copy.mkdir()
    for photo in folder.glob("*.jpg"):
        (copy / photo.name).write_bytes(encode_jpeg(resize(load_image(photo), *_12_MEGAPIXELS), 90))
    return copy


def wizard_stills() -> Iterator[Image]:
    """The herd stood up, and two throws."""
    film = Film(size=(1280, 720))
    for standing in (16, 7, 6):
        film.table.put_cows("roll", standing, 16 - standing)
        yield film.still()


def wizard_waits(folder: Path) -> dict[str, object]:
    """All its work from the first picture to a saved profile, though most is done while the cows are being handled."""
    stills = list(wizard_stills())
    teacher, began, cpu_began = Teacher(folder / "draft"), time.perf_counter(), time.process_time()
    for still in stills:
        teacher.see(still)
        teacher.learn()
    profile = teacher.finish().profile
    assert profile is not None
    Library(folder).add(profile)
    seconds, cpu_seconds = time.perf_counter() - began, time.process_time() - cpu_began
    return {"pictures": len(teacher.draft.pictures), "seconds": round(seconds, 1), "cpu_seconds": round(cpu_seconds, 1)}


def seconds_to_teach(folder: Path, out: Path) -> float:
    began = time.perf_counter()
    command = [sys.executable, "-m", "companion", "teach", str(folder), "--out", str(out)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--folder", type=Path, help="time this teaching folder instead")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if arguments.folder:
            folders = {str(arguments.folder): arguments.folder}
        else:
            print(json.dumps({"photos": "wizard", **wizard_waits(scratch / "wizard")}))
            folders = {"720p": write_folder(scratch / "720p")}
            folders["12 megapixels"] = enlarged(folders["720p"], scratch / "large")
        for label, folder in folders.items():
            seconds = median(seconds_to_teach(folder, scratch / "out.profile") for _ in range(arguments.runs))
            print(json.dumps({"photos": label, "seconds": round(seconds, 1)}))


if __name__ == "__main__":
    main()
