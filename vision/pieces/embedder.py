"""The second stage: a close look at each spot, to say what is there and how it lies."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf

import numpy as np

from models.inputs import CHART_SIDE, COW_FRAMING, DIE_FRAMING
from vision import networks
from vision.detections import Floats, Image
from vision.pieces.detector import Spot
from vision.pieces.outline import Outline

CropView = tuple[float, bool]
"""A crop's turn in degrees, and whether it is mirrored."""
PLAIN: tuple[CropView, ...] = ((0.0, False),)
SECOND_VIEWS: tuple[CropView, ...] = ((0.0, True), (9.0, False), (-9.0, True))
THIRD_VIEWS: tuple[CropView, ...] = ((0.0, False), (18.0, True), (-18.0, False), (5.0, True), (-5.0, False))


@dataclass(frozen=True, eq=False)
class CowJudgement:
    spot: Spot
    """Centred and sized by the judge."""
    cow: float
    """Log odds that a cow is there."""
    standing: Floats
    """Untaught log odds of standing, for each view."""
    features: Floats | None
    """For each view, the judge's features and then the describer's; None unless they were asked for."""
    outline: Outline
    """From the first view, which is taken to be unturned."""

    def joined(self, more: "CowJudgement") -> "CowJudgement":
        """With the poses seen in more views of the same cow."""
        assert self.features is not None
        assert more.features is not None
        standing, features = np.append(self.standing, more.standing), np.vstack([self.features, more.features])
        return replace(self, standing=standing, features=features)


@dataclass(frozen=True, eq=False)
class DieJudgement:
    spot: Spot
    chances: Floats
    """Of nothing, the faces 1 to 6, and a stone."""


def judge_cows(
    image: Image, spots: Sequence[Spot], views: Sequence[CropView] = PLAIN, describe_above: float = inf
) -> list[CowJudgement]:
    """Features cost a second network, so only spots with log odds of a cow above `describe_above` get them."""
    step = max(1, networks.BATCH // len(views))
    batches = (spots[start : start + step] for start in range(0, len(spots), step))
    return [judgement for batch in batches for judgement in _judge_batch(image, batch, views, describe_above)]


def _judge_batch(
    image: Image, spots: Sequence[Spot], views: Sequence[CropView], describe_above: float
) -> list[CowJudgement]:
    crops = [COW_FRAMING.cut(image, spot.x, spot.y, spot.size, *view) for spot in spots for view in views]
    outputs = (_by_spot(output, views) for output in networks.run("cow_judge", pictures=crops))
    cow, standing, _, placement, judged, chart, stem = outputs
    features: dict[int, Floats] = {}
    if wanted := [i for i in range(len(spots)) if cow[i].mean() > describe_above]:
        described = networks.run("describer", chart=np.concatenate(chart[wanted]), stem=np.concatenate(stem[wanted]))
        joined = np.concatenate([judged[wanted], *(_by_spot(output, views) for output in described)], axis=2)
        features = dict(zip(wanted, joined, strict=True))
    return [
        CowJudgement(
            _placed(spot, placement[i], views),
            float(cow[i].mean()),
            standing[i],
            features.get(i),
            _outline(spot, chart[i, 0], views[0]),
        )
        for i, spot in enumerate(spots)
    ]


def _outline(spot: Spot, chart: Floats, view: CropView) -> Outline:
    _, mirror = view
    own, others = chart[:2, :, :: -1 if mirror else 1] > 0
    return Outline(spot.x, spot.y, spot.size * COW_FRAMING.span / CHART_SIDE, own, others)


def judge_dice(image: Image, spots: Sequence[Spot], views: Sequence[CropView] = PLAIN) -> list[DieJudgement]:
    if not spots:
        return []
    crops = [DIE_FRAMING.cut(image, spot.x, spot.y, spot.size, *view) for spot in spots for view in views]
    logits, placement = (_by_spot(output, views) for output in networks.run("die_judge", pictures=crops))
    odds = np.exp(logits - logits.max(2, keepdims=True))
    chances = (odds / odds.sum(2, keepdims=True)).mean(1)
    return [DieJudgement(_placed(spot, placement[i], views), chances[i]) for i, spot in enumerate(spots)]


def _by_spot(output: Floats, views: Sequence[CropView]) -> Floats:
    return output.reshape(-1, len(views), *output.shape[1:])


def _placed(spot: Spot, placements: Floats, views: Sequence[CropView]) -> Spot:
    """The spot, moved and resized as the judge says on average."""
    shifts = [
        complex(-dx if mirror else dx, dy) * np.exp(1j * np.radians(degrees))
        for (dx, dy, _), (degrees, mirror) in zip(placements, views, strict=True)
    ]
    shift = complex(np.mean(shifts)) * spot.size
    growth = float(np.exp(np.clip(placements[:, 2].mean(), -0.4, 0.4)))
    return replace(spot, x=spot.x + shift.real, y=spot.y + shift.imag, size=spot.size * growth)
