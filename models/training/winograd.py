"""3 × 3 convolutions by Winograd's method, which train up to twice as fast on a processor without bfloat16.

Training's maps are only a few tiles wide, so each transform is one small matrix applied to the whole map.
"""

from functools import cache

import numpy as np
import torch
from torch import Tensor, nn

_POINTS = (0, 1, -1, 0.5, -2, 2)
"""Where the polynomials are evaluated, besides infinity."""


def _evaluation(points: int, terms: int) -> Tensor:
    finite = np.vander(_POINTS[: points - 1], terms, increasing=True)
    return torch.from_numpy(np.vstack([finite, np.eye(terms)[-1]]))


@cache
def _transforms(side: int, tile: int) -> tuple[Tensor, Tensor, Tensor]:
    """For the map, the kernel and the result. Transformed rows are ordered by point, then by tile."""
    points, tiles = tile + 2, side // tile
    into, back = torch.zeros(points, tiles, side + 2), torch.zeros(side, points, tiles)
    for index in range(tiles):
        into[:, index, index * tile : index * tile + points] = torch.linalg.inv(_evaluation(points, points)).T
        back[index * tile : (index + 1) * tile, :, index] = _evaluation(points, tile).T
    kernel = _evaluation(points, 3).float()
    return into[..., 1:-1].flatten(0, 1), torch.kron(kernel, kernel), back.flatten(1)


class _Winograd(nn.Conv2d):
    def forward(self, maps: Tensor) -> Tensor:
        if not self.training:
            return super().forward(maps)
        count, channels, side, _ = maps.shape
        tile = 5 if side % 5 == 0 else 4
        points, tiles = tile + 2, side // tile
        into, for_kernel, back = _transforms(side, tile)
        kernels = (for_kernel @ self.weight.permute(2, 3, 0, 1).reshape(9, -1)).view(points**2, -1, channels)
        rows = into @ maps.permute(2, 3, 0, 1).reshape(side, -1)
        spectrum = torch.bmm(into.expand(len(rows), -1, -1), rows.view(len(rows), side, -1))
        spectrum = spectrum.view(points, tiles, points, -1).transpose(1, 2).reshape(points**2, -1, channels)
        mixed = torch.bmm(spectrum, kernels.mT).view(points, points, tiles, -1).transpose(1, 2)
        rows = torch.bmm(back.expand(len(rows), -1, -1), mixed.reshape(len(rows), len(rows), -1))
        result = (back @ rows.flatten(1)).view(side, side, count, -1).permute(2, 3, 0, 1)
        return result.contiguous(memory_format=torch.channels_last)


def speed_up(network: nn.Module) -> None:
    """Changes how the wide convolutions are computed in training, and neither their weights nor their results."""
    for layer in network.modules():
        if (
            type(layer) is nn.Conv2d
            and (layer.kernel_size, layer.stride) == ((3, 3), (1, 1))
            and layer.in_channels >= 64
        ):
            layer.__class__ = _Winograd
