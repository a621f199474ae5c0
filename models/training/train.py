"""Trains one network for one round. An interrupted round carries on from its checkpoint."""

import argparse
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from models.training import batches, losses
from models.training.architectures import NETWORKS
from models.training.batches import Batch, Scenes

TASKS = {
    "finder": (batches.finder_batch, losses.finder_loss),
    "cow_judge": (batches.cow_batch, losses.cow_loss),
    "die_judge": (batches.die_batch, losses.die_loss),
}
_CHECKPOINT_EVERY = 100
_VALIDATION_BATCHES = 8
_WARM_UP = 40


def train(name: str, work: Path, steps: int, rate: float, seed: int, device: str, bfloat16: bool) -> None:
    torch.manual_seed(seed)
    network = NETWORKS[name]().to(device, memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW([weight for weight in network.parameters() if weight.requires_grad], rate)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / _WARM_UP, 1, 1.5 * (steps - step) / steps)
    )
    scenes, step = Scenes(work / "scenes", np.random.default_rng(seed)), 0

    path = work / f"{name}.pt"
    if path.exists():
        checkpoint = torch.load(path, map_location=device)
        if checkpoint["seed"] > seed:
            return
        network.load_state_dict(checkpoint["weights"])
        if checkpoint["seed"] == seed:
            optimiser.load_state_dict(checkpoint["optimiser"])
            schedule.load_state_dict(checkpoint["schedule"])
            scenes.rng.bit_generator.state, step = checkpoint["random"], checkpoint["step"]

    make_batch, loss_terms = TASKS[name]

    def losses_on(batch: Batch) -> losses.Terms:
        tensors = {key: torch.from_numpy(value) for key, value in batch.items()}
        tensors = {key: (one.float() if one.is_floating_point() else one).to(device) for key, one in tensors.items()}
        with torch.autocast(torch.device(device).type, torch.bfloat16, enabled=bfloat16):
            return loss_terms(network, tensors)

    held_out = Scenes(work / "scenes", np.random.default_rng(0), held_out=True)
    validation, started = [make_batch(held_out) for _ in range(_VALIDATION_BATCHES)], time.monotonic()
    print(f"{name} {step}/{steps} validation: {_validated(network, losses_on, validation)}", flush=True)
    while step < steps:
        step += 1
        torch.stack(list(losses_on(make_batch(scenes)).values())).sum().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 5.0)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        if step % _CHECKPOINT_EVERY == 0 or step == steps:
            figures = _validated(network, losses_on, validation)
            print(f"{name} {step}/{steps} {time.monotonic() - started:.0f} s validation: {figures}", flush=True)
            parts = {"weights": network, "optimiser": optimiser, "schedule": schedule}
            progress = {"seed": seed, "step": step, "random": scenes.rng.bit_generator.state}
            _save(path, {key: part.state_dict() for key, part in parts.items()} | progress)


def _validated(network: nn.Module, losses_on: Callable[[Batch], losses.Terms], validation: list[Batch]) -> str:
    """Each term's mean loss. Leaves the network ready to train."""
    totals: Counter[str] = Counter()
    network.eval()
    with torch.no_grad():
        for batch in validation:
            totals.update({key: term.item() / len(validation) for key, term in losses_on(batch).items()})
    network.train()
    return " ".join(f"{key} {total:.3f}" for key, total in totals.items())


def _save(path: Path, checkpoint: dict[str, Any]) -> None:
    torch.save(checkpoint, path.with_suffix(".part"))
    path.with_suffix(".part").replace(path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=TASKS)
    parser.add_argument("work", type=Path, help="holds scenes/ and the checkpoints")
    parser.add_argument("steps", type=int)
    parser.add_argument("rate", type=float)
    parser.add_argument("seed", type=int, help="the round's number; a new round starts from the last one's weights")
    parser.add_argument("--device", default="cpu", help="as torch names it, such as cuda")
    parser.add_argument("--bfloat16", action="store_true", help="faster where the device has it, and slower where not")
    train(**vars(parser.parse_args()))
