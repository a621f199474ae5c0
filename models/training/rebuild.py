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
    "herd": 4000,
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
_FEWEST_SCENES = 3


def _run(module: str, *arguments: object) -> None:
    subprocess.run([sys.executable, "-m", f"models.training.{module}", *map(str, arguments)], check=True)


def rebuild(work: Path, folder: Path, share: float, device: str, bfloat16: bool) -> None:
    options = ["--device", device, *["--bfloat16"] * bfloat16]

    def render(kind: str) -> None:
        _run("generate", work / "scenes", kind, max(_FEWEST_SCENES, round(_SCENES[kind] * share)))

    def train(name: str) -> None:
        for seed, (steps, rate) in enumerate(_ROUNDS[name], 1):
            if (name, seed) == ("die_judge", 3):
                _run("mine", work)  # Again, now that the die judge has mistakes of its own to show.
            _run("train", name, work, max(2, round(steps * share)), rate, seed, *options)

    with ThreadPoolExecutor(os.cpu_count()) as cores:
        list(cores.map(render, _SCENES))
    train("finder")
    _run("mine", work)
    train("cow_judge")
    train("die_judge")
    folder.mkdir(parents=True, exist_ok=True)
    _run("export", work, folder, *NETWORKS)
    _run("examiner", folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the scenes and checkpoints, about 2 GB")
    parser.add_argument("--folder", type=Path, default=Path(__file__).parents[1], help="where the ONNX files go")
    parser.add_argument("--share", type=float, default=1.0, help="of the scenes and steps; 0.001 tries the whole way")
    parser.add_argument("--device", default="cpu", help="to train on, as torch names it")
    parser.add_argument("--bfloat16", action="store_true", help="faster where the device has it")
    rebuild(**vars(parser.parse_args()))
