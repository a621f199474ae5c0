"""Rebuilds every shipped network from nothing. Run it again after an interruption and it carries on."""

import argparse
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from models.training.architectures import NETWORKS

_SCENES = {
    "cows": 6000,
    "dice": 3550,
    "field": 2600,
    "lamplit": 1900,
    "bare": 1500,
    "clutter": 1400,
    "ornate": 1000,
    "near": 800,
    "board": 550,
    "cup": 250,
}
_ROUNDS = {
    "finder": ((2000, 5e-3), (3200, 4e-3), (400, 8e-4), (2600, 2.2e-3)),
    "cow_judge": ((1500, 1.5e-3), (4200, 1.2e-3), (7200, 1e-3)),
    "die_judge": ((1200, 1.5e-3), (1700, 1.1e-3), (2400, 8e-4), (1000, 5e-4)),
}
"""Steps and learning rate. A further round is one more entry."""
_ONE_CORE = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MALLOC_MMAP_THRESHOLD_": "4000000000"}
_ONE_CORE["MALLOC_TRIM_THRESHOLD_"] = "4000000000"  # or glibc hands every large tensor's memory back after each step


def _run(module: str, *arguments: object) -> None:
    command = [sys.executable, "-m", f"models.training.{module}", *map(str, arguments)]
    subprocess.run(command, check=True, env=_ONE_CORE | os.environ)


def rebuild(work: Path, folder: Path, share: float) -> None:
    def render(kind: str) -> None:
        _run("generate", work / "scenes", kind, max(3, round(_SCENES[kind] * share)))

    def train(name: str) -> None:
        for seed, (steps, rate) in enumerate(_ROUNDS[name], 1):
            if (name, seed) == ("die_judge", 3):
                _run("mine", work)  # Again, now that the die judge has mistakes of its own to show.
            _run("train", name, work, max(2, round(steps * share)), rate, seed)

    with ThreadPoolExecutor(2) as cores:
        list(cores.map(render, _SCENES))
        train("finder")
        _run("mine", work)
        list(cores.map(train, ("cow_judge", "die_judge")))
    folder.mkdir(parents=True, exist_ok=True)
    _run("export", work, folder, *NETWORKS)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the scenes and checkpoints, about 2 GB")
    parser.add_argument("--folder", type=Path, default=Path(__file__).parents[1], help="where the ONNX files go")
    parser.add_argument("--share", type=float, default=1.0, help="of the scenes and steps; 0.001 tries the whole way")
    rebuild(**vars(parser.parse_args()))
