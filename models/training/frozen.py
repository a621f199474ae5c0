"""Runs the frozen part of a network in onnxruntime, which takes half of torch's time without bfloat16."""

import io
import os

import torch
from torch import Tensor, nn


def compile_stem(stem: nn.Module) -> None:
    """Its weights stay where they are, and can no longer change."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    buffer = io.BytesIO()
    free = {"maps": {0: "batch", 2: "height", 3: "width"}}
    torch.onnx.export(stem, (torch.zeros(1, 3, 64, 64),), buffer, input_names=["maps"], dynamic_axes=free, dynamo=False)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(buffer.getvalue(), options)

    def forward(maps: Tensor) -> Tensor:
        [result] = session.run(None, {"maps": maps.contiguous().numpy()})
        return torch.from_numpy(result).contiguous(memory_format=torch.channels_last)

    stem.forward = forward
