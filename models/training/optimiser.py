"""Muon for the convolutions, which learn in far fewer steps with it, and AdamW for the rest.

torch's own Muon always works in bfloat16, which takes longer than the rest of a step on a processor without it.
"""

import numpy as np
import torch
from torch import Tensor, nn

_MOMENTUM, _DECAY = 0.9, 0.05
_QUINTIC = (3.4445, -4.775, 2.0315)


def _orthogonalised(matrix: Tensor) -> Tensor:
    """Five Newton-Schulz steps, taken on the small square of a wide matrix."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-7)
    square, total = matrix @ matrix.T, torch.eye(len(matrix))
    for _ in range(5):
        factor = torch.addmm(square, square, square, beta=_QUINTIC[1], alpha=_QUINTIC[2])
        factor.diagonal().add_(_QUINTIC[0])
        square, total = factor @ square @ factor, factor @ total
    return total @ matrix


class Optimiser:
    def __init__(self, network: nn.Module) -> None:
        trained = [weight for weight in network.parameters() if weight.requires_grad]
        kernels = [weight for weight in trained if weight.ndim == 4 and min(weight.shape[:2]) > 8]
        self._network = network
        self._momenta = {kernel: torch.zeros_like(kernel) for kernel in kernels}
        # The pretrained kernels are far larger than fresh ones, and a step should change either by the same share.
        self._kernel_scale = float(np.mean([kernel.detach().std() for kernel in kernels])) / 0.04
        others = [weight for weight in trained if weight not in self._momenta]
        self._adam = torch.optim.AdamW(others, weight_decay=0.01)

    @torch.no_grad()
    def step(self, rate: float) -> None:
        nn.utils.clip_grad_norm_(self._network.parameters(), 5.0)
        kernel_rate = rate * self._kernel_scale
        for kernel, momentum in self._momenta.items():
            assert kernel.grad is not None
            momentum.lerp_(kernel.grad, 1 - _MOMENTUM)
            ahead = kernel.grad.lerp(momentum, _MOMENTUM).permute(0, 2, 3, 1)
            update = _orthogonalised(ahead.flatten(1))
            kernel.mul_(1 - kernel_rate * _DECAY)
            kernel.sub_(
                update.reshape(ahead.shape).permute(0, 3, 1, 2), alpha=kernel_rate * 0.2 * max(update.shape) ** 0.5
            )
        self._adam.param_groups[0]["lr"] = rate
        self._adam.step()
        self._network.zero_grad()
