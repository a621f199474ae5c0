"""The networks. All but the describer take BGR bytes as batch × height × width × 3.

manifest.json names their inputs and outputs, in order.
"""

from typing import Self

import timm
import torch
from torch import Tensor, nn

from models.inputs import CHART_SIDE, KINDS, STONE

PRETRAINED = "resnet18.a1_in1k"


def _conv(inputs: int, outputs: int, stride: int = 1, kernel: int = 3) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class _Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.body = nn.Sequential(_conv(width, width), _conv(width, width)[:2])

    def forward(self, features: Tensor) -> Tensor:
        return torch.relu(features + self.body(features))


class Finder(nn.Module):
    """A centre-point detector, a fifth of the cost of ResNet-18 to its third stage."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(_conv(3, 16, 2), _conv(16, 32, 2), _conv(32, 32))
        self.middle = nn.Sequential(_conv(32, 64, 2), _Residual(64))
        self.coarse = nn.Sequential(_conv(64, 96, 2), _Residual(96), _Residual(96), _conv(96, 64, kernel=1))
        self.merge = nn.Sequential(_conv(64, 64), _conv(64, 32, kernel=1))
        self.blend = _conv(32, 32)
        self.head = nn.Conv2d(32, len(KINDS) + 3, 1)
        self.head.bias = nn.Parameter(torch.tensor([-4.0] * len(KINDS) + [0.0] * 3))
        self.double_size = nn.Upsample(scale_factor=2)

    def forward(self, pictures: Tensor) -> Tensor:
        fine = self.fine(pictures.permute(0, 3, 1, 2).float() / 64 - 2)
        middle = self.middle(fine)
        merged = self.merge(middle + self.double_size(self.coarse(middle)))
        maps: Tensor = self.head(self.blend(fine + self.double_size(merged)))
        return maps.float()


def _levelled(crops: Tensor) -> Tensor:
    """RGB of about zero mean and unit deviation, whatever the exposure."""
    pixels = crops.flip(3).permute(0, 3, 1, 2).float()
    centred = pixels - pixels.mean((1, 2, 3), keepdim=True)
    return centred / ((centred * centred).mean((1, 2, 3), keepdim=True).sqrt() + 12)


def _centre_distances(cells: int) -> Tensor:
    steps = torch.linspace(-1, 1, cells) ** 2
    return (steps[:, None] + steps[None]).flatten()


class _Judge(nn.Module):
    """ResNet-18 to its third stage, pooled by learned attention so that neighbours in the crop are ignored."""

    def __init__(self, cells: int, outputs: int) -> None:
        super().__init__()
        resnet = timm.create_model(PRETRAINED, pretrained=True)
        # The stem keeps ImageNet's weights: they have seen real photographs, and freezing saves a third of the time.
        self.stem = nn.Sequential(resnet.conv1, resnet.bn1, resnet.maxpool, resnet.act1, resnet.layer1)
        self.stem.requires_grad_(False)
        self.stages = nn.Sequential(resnet.layer2, resnet.layer3)
        self.centre_bias = nn.Parameter(-1.5 * _centre_distances(cells))
        self.attention = nn.Linear(256, 1)
        nn.init.zeros_(self.attention.weight)
        self.norm = nn.BatchNorm1d(256)
        self.head = nn.Sequential(nn.Linear(256, 256), nn.ReLU(), nn.Linear(256, outputs))
        self.placement = nn.Linear(256 * cells * cells, 3)
        nn.init.zeros_(self.placement.weight)

    def train(self, mode: bool = True) -> Self:
        """The stem's batch norms stay frozen with its weights."""
        super().train(mode)
        self.stem.eval()
        return self

    def judge(self, stem: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The head's outputs, the true placement (dx, dy in sizes; log size), and the features, pooled and not."""
        cells = self.stages(stem).flatten(2).transpose(1, 2).float()
        with torch.autocast(cells.device.type, enabled=False):
            weights = torch.softmax(self.attention(cells)[..., 0] + self.centre_bias, 1)
            features = self.norm((cells * weights[..., None]).sum(1))
            return self.head(features), self.placement(cells.flatten(1)) * 0.01, features, cells


class CowJudge(_Judge):
    def __init__(self) -> None:
        super().__init__(cells=5, outputs=8)
        self.charting = nn.Sequential(nn.LayerNorm(256), nn.Linear(256, 256), nn.ReLU(), nn.Linear(256, 5 * 3 * 3))

    def forward(self, crops: Tensor) -> tuple[Tensor, ...]:
        stem = self.stem(_levelled(crops))
        outputs, placement, features, cells = self.judge(stem)
        patches = self.charting(cells).float().transpose(1, 2).reshape(-1, 5 * 3 * 3, CHART_SIDE // 3, CHART_SIDE // 3)
        chart = nn.functional.pixel_shuffle(patches, 3)
        return outputs[:, 0], outputs[:, 1], outputs[:, 2:], placement, features, chart, stem


class DieJudge(_Judge):
    def __init__(self) -> None:
        super().__init__(cells=4, outputs=STONE + 1)

    def forward(self, crops: Tensor) -> tuple[Tensor, ...]:
        return self.judge(self.stem(_levelled(crops)))[:2]


class Describer(nn.Module):
    """ResNet-18 as ImageNet left it. It keeps what the cow judge learns to ignore: this set's paint and texture.

    It starts from the judge's stem, and describes the cow's front and rear apart, as the judge charts them.
    """

    def __init__(self) -> None:
        super().__init__()
        resnet = timm.create_model(PRETRAINED, pretrained=True)
        self.textures, self.shapes = resnet.layer2, resnet.layer3

    def forward(self, chart: Tensor, stem: Tensor) -> tuple[Tensor, ...]:
        own, front = chart[:, :1].sigmoid(), (5 * chart[:, 2:3]).sigmoid()
        halves = torch.cat([own * front, own * (1 - front)], 1)
        textures = self.textures(stem)
        return tuple(
            _pooled(cells, nn.functional.avg_pool2d(nn.functional.interpolate(halves, scale_factor=2), step))
            for cells, step in ((self.shapes(textures), 6), (textures, 3))
        )


def _pooled(cells: Tensor, weights: Tensor) -> Tensor:
    """The root of each weighted mean, so that a few strong features do not decide every distance."""
    weights = weights.flatten(2)
    return (weights @ cells.flatten(2).transpose(1, 2) / (weights.sum(2, keepdim=True) + 1e-3)).flatten(1).sqrt()


NETWORKS: dict[str, type[nn.Module]] = {
    "finder": Finder,
    "cow_judge": CowJudge,
    "die_judge": DieJudge,
    "describer": Describer,
}
