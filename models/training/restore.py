"""Turns the shipped ONNX files back into checkpoints, so that training can go on without starting again.

Export folds each batch norm into its convolution. They are parted here by measuring the norm's input on the scenes.
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from models.training.architectures import NETWORKS
from models.training.batches import Scenes
from models.training.train import TASKS


def restore(name: str, work: Path, folder: Path) -> None:
    graph = onnx.load(folder / f"{name}.onnx").graph
    stored = {
        weight.name.removesuffix(".half"): torch.tensor(onnx.numpy_helper.to_array(weight)).float()
        for weight in graph.initializer
    }
    network = NETWORKS[name]().eval()
    network.load_state_dict(stored, strict=False)
    # Layers that work cell by cell lose their names, and are known by their order.
    by_cell = [layer for key, layer in network.named_modules() if key in ("attention", "charting.1", "charting.3")]
    unnamed = [stored[node.input[1]] for node in graph.node if node.op_type == "MatMul" and node.input[1] in stored]
    for layer, weight in zip(by_cell, unnamed, strict=True):
        layer.weight.data = weight.T.contiguous()
    # The graph lists its convolutions in the order in which the network runs them.
    folded = iter([[stored[key] for key in node.input[1:]] for node in graph.node if node.op_type == "Conv"])
    pending: list[Tensor] = []

    def set_kernel(layer: nn.Module, _inputs: object) -> None:
        kernel, bias = next(folded)
        if layer.bias is None:
            # Back to the size of the untrained kernel, which the learning rates assume.
            gain = kernel.flatten(1).norm(dim=1).clamp(min=1e-8) / layer.weight.flatten(1).norm(dim=1).clamp(min=1e-8)
            layer.weight.data = kernel / gain[:, None, None, None]
            pending[:] = gain, bias

    for layer in network.modules():
        if isinstance(layer, nn.Conv2d):
            layer.register_forward_pre_hook(set_kernel)
        elif isinstance(layer, nn.BatchNorm2d):
            layer.register_forward_pre_hook(partial(_set_norm, pending))
    scenes = Scenes(work / "scenes", np.random.default_rng(0))
    batches = [TASKS[name][0](scenes) for _ in range(4)]
    with torch.no_grad():
        network(torch.from_numpy(np.concatenate([batch.get("crops", batch.get("pictures")) for batch in batches])))
    torch.save({"weights": network.state_dict(), "seed": 0}, work / f"{name}.pt")


def _set_norm(pending: list[Tensor], norm: nn.Module, inputs: tuple[Tensor]) -> None:
    gain, bias = pending
    norm.running_var, norm.running_mean = torch.var_mean(inputs[0], (0, 2, 3))
    norm.weight.data = gain * (norm.running_var + norm.eps).sqrt()
    norm.bias.data = gain * norm.running_mean + bias


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="holds scenes/, and receives the checkpoints")
    parser.add_argument("--folder", type=Path, default=Path(__file__).parents[1], help="where the ONNX files are")
    arguments = parser.parse_args()
    for network_name in TASKS:
        if (arguments.work / f"{network_name}.pt").exists():
            raise SystemExit(f"{arguments.work / network_name}.pt exists already; move it away first")
        restore(network_name, arguments.work, arguments.folder)
