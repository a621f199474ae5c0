"""Trains one network for one round on one core, from its checkpoint if there is one."""

import argparse
import time
from collections import Counter
from pathlib import Path

import cv2
import numpy as np
import torch

from models.training import batches, frozen, losses, winograd
from models.training.architectures import NETWORKS
from models.training.optimiser import Optimiser

TASKS = {
    "finder": (batches.finder_batch, losses.finder_loss),
    "cow_judge": (batches.cow_batch, losses.cow_loss),
    "die_judge": (batches.die_batch, losses.die_loss),
}
_REPORT_EVERY = 100


def train(name: str, work: Path, steps: int, rate: float, seed: int) -> None:
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(seed)
    network = NETWORKS[name]().to(memory_format=torch.channels_last)
    has_bfloat16 = torch.ops.mkldnn._is_mkldnn_bf16_supported()
    checkpoint, first_step = work / f"{name}.pt", 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        if saved["seed"] > seed:
            return
        network.load_state_dict(saved["weights"])
        first_step = saved["step"] if saved["seed"] == seed else 0
    if not has_bfloat16:
        if name != "finder":
            frozen.compile_stem(network.stem)
        winograd.speed_up(network)
    scenes = batches.Scenes(work / "scenes", np.random.default_rng([seed, first_step]))
    make_batch, loss_terms = TASKS[name]
    optimiser, totals, started = Optimiser(network), Counter[str](), time.monotonic()
    for step in range(first_step + 1, steps + 1):
        batch = {key: torch.from_numpy(value) for key, value in make_batch(scenes).items()}
        batch = {key: value.float() if value.is_floating_point() else value for key, value in batch.items()}
        with torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16):
            terms = loss_terms(network, batch)
        torch.stack(list(terms.values())).sum().backward()
        optimiser.step(rate * min(step / 40, 1, 1.5 * (steps - step) / steps + 0.01))
        totals.update({key: term.item() / _REPORT_EVERY for key, term in terms.items()})
        if step % _REPORT_EVERY == 0 or step == steps:
            figures = " ".join(f"{key} {total:.3f}" for key, total in totals.items())
            print(f"{name} {step}/{steps} {time.monotonic() - started:.0f}s {figures}", flush=True)
            totals.clear()
            scenes = batches.Scenes(work / "scenes", scenes.rng)  # More may have been rendered meanwhile.
            torch.save({"weights": network.state_dict(), "seed": seed, "step": step}, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=TASKS)
    parser.add_argument("work", type=Path, help="holds scenes/ and the checkpoints")
    parser.add_argument("steps", type=int)
    parser.add_argument("rate", type=float)
    parser.add_argument("seed", type=int, help="the round's number; a round that was interrupted resumes")
    train(**vars(parser.parse_args()))
