"""Writes examiner.onnx: DINOv2-small, unchanged but for its 8-bit weights and a fixed input size."""

import argparse
import tempfile
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn
from transformers import Dinov2Model

from models.inputs import EXAMINER_FRAMING

PRETRAINED = "facebook/dinov2-small"
_BLOCKS = (8, 10, 12)
_MEAN, _DEVIATION = (123.7, 116.3, 103.5), (58.4, 57.1, 57.4)


class Examiner(nn.Module):
    """Gives batch × block × token × feature. The class token comes first, then the patches row by row."""

    def __init__(self) -> None:
        super().__init__()
        dino = Dinov2Model.from_pretrained(PRETRAINED, attn_implementation="eager")
        side, embeddings = EXAMINER_FRAMING.side, dino.embeddings
        self.patches, self.blocks, self.norm = embeddings.patch_embeddings, dino.encoder.layer, dino.layernorm
        tokens = torch.zeros(1, 1 + (side // dino.config.patch_size) ** 2, dino.config.hidden_size)
        tokens[:, :1] = embeddings.cls_token
        self.places = (tokens + embeddings.interpolate_pos_encoding(tokens, side, side)).detach()

    def forward(self, crops: Tensor) -> Tensor:
        pixels = (crops.flip(3).float() - torch.tensor(_MEAN)) / torch.tensor(_DEVIATION)
        tokens = nn.functional.pad(self.patches(pixels.permute(0, 3, 1, 2)), (0, 0, 1, 0)) + self.places
        kept = []
        for number, block in enumerate(self.blocks[: _BLOCKS[-1]], 1):
            tokens = block(tokens)
            if number in _BLOCKS:
                kept.append(self.norm(tokens))
        return torch.stack(kept, 1)


def export(folder: Path) -> None:
    # One crop at a time: activations are quantised over a whole batch, whose crops would affect each other.
    example = torch.zeros(1, EXAMINER_FRAMING.side, EXAMINER_FRAMING.side, 3, dtype=torch.uint8)
    with tempfile.TemporaryDirectory() as scratch:
        full = Path(scratch, "examiner.onnx")
        names = {"input_names": ["pictures"], "output_names": ["tokens"]}
        torch.onnx.export(Examiner().eval(), (example,), full, **names, opset_version=17, dynamo=False)
        model = onnx.load(full)
    for node in model.graph.node:
        node.doc_string = ""
    # Full-range weights overflow on processors that have AVX2 but no VNNI.
    quantize_dynamic(model, folder / "examiner.onnx", ["MatMul"], per_channel=True, reduce_range=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    export(parser.parse_args().folder)
