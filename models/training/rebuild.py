"""Rebuilds every shipped network from nothing. Run it again after an interruption and it carries on."""

import argparse
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from models.training.architectures import NETWORKS

_SCENES = {"cows": 4900, "dice": 3400, "clutter": 2000, "bare": 1900, "near": 800}
_ROUNDS = {
    "finder": ((600, 5e-3), (3200, 5e-3), (2600, 4e-3)),
    "cow_judge": ((300, 1.5e-3), (1700, 1.5e-3), (3600, 1e-3)),
    "die_judge": ((300, 1.5e-3), (1200, 1.3e-3), (1500, 1e-3)),
}
"""Steps and learning rate. A further round is one more entry."""


def _run(module: str, *arguments: object) -> None:
    subprocess.run([sys.executable, "-m", f"models.training.{module}", *map(str, arguments)], check=True)


def rebuild(work: Path, folder: Path, share: float) -> None:
    def render(kind: str) -> None:
        _run("generate", work / "scenes", kind, max(3, round(_SCENES[kind] * share)))

    def train(name: str) -> None:
        for seed, (steps, rate) in enumerate(_ROUNDS[name], 1):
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
    parser.add_argument("work", type=Path, help="a folder for the scenes and checkpoints, about 1 GB")
    parser.add_argument("--folder", type=Path, default=Path(__file__).parents[1], help="where the ONNX files go")
    parser.add_argument("--share", type=float, default=1.0, help="of the scenes and steps; 0.001 tries the whole way")
    rebuild(**vars(parser.parse_args()))
