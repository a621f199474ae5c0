"""What each network is trained to minimise. Each function returns its terms by name."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from models.inputs import KINDS, NOTHING
from models.training.batches import EPISODE_COWS, EPISODES

Terms = dict[str, Tensor]


def finder_loss(network: nn.Module, batch: Terms) -> Terms:
    maps = network(batch["pictures"])
    logits, wanted = maps[:, : len(KINDS)], batch["heat"]
    heat, centres = logits.sigmoid(), wanted == 1
    found = -((1 - heat) ** 2) * functional.logsigmoid(logits)
    invented = -((1 - wanted) ** 4) * heat**2 * functional.logsigmoid(-logits)
    slips = (maps[:, len(KINDS) :] - batch["placement"]).abs() * maps.new_tensor([0.4, 0.4, 2.5])[:, None, None]
    return {
        "heat": torch.where(centres, found, invented).sum() / centres.sum().clamp(min=1),
        "placement": (slips.sum(1) * batch["weight"]).sum() / batch["weight"].sum().clamp(min=1),
    }


def cow_loss(network: nn.Module, batch: Terms) -> Terms:
    is_cow, standing, axes, placement, features, chart, _ = network(batch["crops"])
    cows, episodes = batch["cow"] == 1, slice(EPISODES * EPISODE_COWS)
    stands, owned = batch["standing"][cows], batch["owned"]
    return {
        "cow": functional.binary_cross_entropy_with_logits(is_cow, batch["cow"]),
        "standing": functional.binary_cross_entropy_with_logits(standing[cows], stands) * 1.5,
        "axes": functional.smooth_l1_loss(axes[cows], batch["axes"][cows], beta=0.15) * 2,
        "placement": functional.l1_loss(placement[owned], batch["placement"][owned]) * 3,
        "taught": _taught_loss(features[episodes], stands[episodes]),
        **_chart_loss(chart[owned], batch["chart"][owned]),
    }


def _chart_loss(chart: Tensor, wanted: Tensor) -> Terms:
    """Naming the part of the cow under every cell teaches its shape far sooner than one label a crop does."""
    own = wanted[:, :1]
    slips = functional.smooth_l1_loss(chart[:, 2:], wanted[:, 2:], beta=0.1, reduction="none")
    return {
        "outline": functional.binary_cross_entropy_with_logits(chart[:, :2], wanted[:, :2]) * 3,
        "parts": (slips * own).sum() / own.sum(),
    }


def _taught_loss(features: Tensor, stands: Tensor) -> Tensor:
    """Each cow's pose as told by ridge regression on the other cows of its table, which has a closed form."""
    with torch.autocast(features.device.type, enabled=False):
        unit = functional.normalize(features, dim=1).view(EPISODES, EPISODE_COWS, -1)
        signs = (stands * 2 - 1).view(EPISODES, EPISODE_COWS)
        inverse = torch.linalg.inv(unit @ unit.mT + 0.2 * torch.eye(EPISODE_COWS, device=unit.device))
        held_out = signs - (inverse @ signs[..., None])[..., 0] / inverse.diagonal(dim1=1, dim2=2)
        return functional.softplus(-5 * held_out * signs).mean()


def die_loss(network: nn.Module, batch: Terms) -> Terms:
    classes, placement = network(batch["crops"])
    real = batch["classes"] != NOTHING
    return {
        "classes": functional.cross_entropy(classes, batch["classes"], label_smoothing=0.01),
        "placement": functional.l1_loss(placement[real], batch["placement"][real]) * 3,
    }
