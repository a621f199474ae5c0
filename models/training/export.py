"""Writes checkpoints as the ONNX files that Makiba ships."""

import argparse
import io
from pathlib import Path

import numpy as np
import onnx
import torch

from models import manifest
from models.inputs import COW_FRAMING, DIE_FRAMING
from models.training.architectures import NETWORKS


def export(name: str, work: Path, folder: Path) -> None:
    network = NETWORKS[name]().eval()
    if name != "describer":
        network.load_state_dict(torch.load(work / f"{name}.pt", map_location="cpu")["weights"])
    side = DIE_FRAMING.side if name == "die_judge" else COW_FRAMING.side
    example = (torch.zeros(2, side, side, 3, dtype=torch.uint8),)
    if name == "describer":
        example = NETWORKS["cow_judge"]()(*example)[-2:]
    inputs, outputs = manifest.NETWORKS[name]["inputs"], manifest.NETWORKS[name]["outputs"]
    free = {0: "batch", 1: "height", 2: "width"} if name == "finder" else {0: "batch"}
    buffer = io.BytesIO()
    torch.onnx.export(
        network,
        example,
        buffer,
        input_names=inputs,
        output_names=outputs,
        dynamic_axes=dict.fromkeys(inputs, free),
        opset_version=17,
        dynamo=False,
    )
    model = onnx.load_from_string(buffer.getvalue())
    _store_as_half(model.graph)
    for node in model.graph.node:
        node.doc_string = ""
    part = folder / f"{name}.part"
    part.write_bytes(model.SerializeToString())
    part.replace(folder / f"{name}.onnx")


def _store_as_half(graph: onnx.GraphProto) -> None:
    """Halves the file. onnxruntime widens the weights once, as it loads them, and computes in float32."""
    for weight in graph.initializer:
        values, name = onnx.numpy_helper.to_array(weight), weight.name
        if values.dtype == np.float32 and values.size > 4096:
            weight.CopyFrom(onnx.numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
            graph.node.insert(0, onnx.helper.make_node("Cast", [weight.name], [name], to=onnx.TensorProto.FLOAT))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="+", choices=NETWORKS)
    arguments = parser.parse_args()
    for network_name in arguments.names:
        export(network_name, arguments.work, arguments.folder)
