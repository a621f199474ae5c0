"""Turns rendered scenes into augmented training batches."""

import json
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from models.inputs import (
    CHART_SIDE,
    COW_FRAMING,
    DIE_FRAMING,
    FINDER_SIZE,
    FINDER_STRIDE,
    KINDS,
    NOTHING,
    STONE,
    Framing,
)
from models.training.scenes.arrays import Array, Rng, chance, log_uniform, pick
from models.training.scenes.sensor import photograph, recolour

Label = dict[str, Any]
Batch = dict[str, Array]
_WINDOW = 160
_OTHER_COW_ROWS = 26
_HELD_OUT_EVERY = 25
_FINDER_SCENES: tuple[str, ...] = ("cows", "field", "herd") * 3 + ("lamplit",) * 3 + ("cup",)
_FINDER_SCENES += ("dice", "clutter", "bare", "ornate", "near", "board") * 2
_DIE_SCENES = (
    ("dice",) * 6 + ("board", "misleading", "ornate") * 2 + ("cup", "clutter", "bare", "cows", "near", "field")
)
EPISODES, EPISODE_COWS = 6, 10
"""A cow batch opens with this many tables of this many cows, so that the features can be trained for teaching."""


@dataclass
class Shot:
    picture: Array
    labels: list[Label]
    source: Path

    def of(self, *kinds: str) -> list[Label]:
        height, width = self.picture.shape[:2]
        return [
            label
            for label in self.labels
            if label["kind"] in kinds and 0 <= label["x"] < width and 0 <= label["y"] < height
        ]


class Scenes:
    """The scenes on disk, with the decoys that `mine` found in them."""

    def __init__(self, folder: Path, rng: Rng, held_out: bool = False) -> None:
        """The scenes to train on, or else those `held_out` to validate on."""
        self.rng = rng
        self._paths: dict[str, list[Path]] = {}
        for path in sorted([*folder.glob("*.json"), *folder.glob("*.misleading")]):
            kind, number = path.stem.split("-")
            if (int(number) % _HELD_OUT_EVERY == 0) == held_out:
                self._paths.setdefault(kind if path.suffix == ".json" else "misleading", []).append(path)
        self._paths.setdefault("misleading", self._paths["board"])

    def shot(self, kind: str, scale: float, window: int = 0, stretch: float = 0.1, harshest: float = 0.9) -> Shot:
        """A random scene of that kind, resized by about `scale`; `stretch` is the chance of a changed aspect."""
        rng, path = self.rng, pick(self.rng, self._paths[kind])
        notes = (path.with_suffix(suffix) for suffix in (".json", ".decoys", ".misleading"))
        labels = [label for file in notes if file.exists() for label in json.loads(file.read_text())]
        picture = np.asarray(cv2.imread(str(path.with_suffix(".jpg"))))
        aspect = np.exp(rng.uniform(-1, 1) * (0.12 + stretch / 2)) if chance(rng, stretch) else 1.0
        size = np.rint(len(picture) * scale * np.array([aspect, 1 / aspect])).astype(int)
        factors = size / len(picture)
        picture = cv2.resize(picture, size.tolist(), interpolation=cv2.INTER_AREA if scale < 0.8 else cv2.INTER_LINEAR)
        left, top = (int(rng.integers(max(1, length - window))) if window else 0 for length in size)
        if window:
            picture = picture[top : top + window, left : left + window]
        for label in labels:
            label["x"] = (label["x"] + 0.5) * factors[0] - 0.5 - left
            label["y"] = (label["y"] + 0.5) * factors[1] - 0.5 - top
            label["size"] *= scale
        harshness = rng.uniform(0.2, 1) * harshest * min(1, 0.3 + scale)
        return Shot(photograph(rng, recolour(rng, picture), harshness), labels, path)


def _stacked(rows: list[dict[str, Any]]) -> Batch:
    return {key: np.array([row[key] for row in rows]) for key in rows[0]}


def finder_batch(scenes: Scenes) -> Batch:
    return _stacked([_finder_row(scenes, kind) for kind in _FINDER_SCENES])


def _finder_row(scenes: Scenes, kind: str) -> dict[str, Array]:
    rng, cells = scenes.rng, _WINDOW // FINDER_STRIDE
    # Pieces far too large for this scale are to be passed over, or their legs and pips are taken for pieces.
    too_near = chance(rng, {"near": 0.45, "bare": 0.25, "ornate": 0.15}.get(kind, 0.04))
    scale = log_uniform(rng, 1.4, 2.6) if too_near else log_uniform(rng, 0.38, 0.85)
    shot = scenes.shot(kind, scale / 2 if kind == "near" else scale, _WINDOW)
    height, width = shot.picture.shape[:2]
    picture = cv2.copyMakeBorder(shot.picture, 0, _WINDOW - height, 0, _WINDOW - width, cv2.BORDER_REPLICATE)
    mirror, quarters = chance(rng, 0.5), int(rng.integers(4)) if chance(rng, 0.4) else 0
    heat = np.zeros((len(KINDS), cells, cells), np.float32)
    placement, weight = np.zeros((3, cells, cells), np.float32), np.zeros((cells, cells), np.float32)
    rows, columns = np.mgrid[:cells, :cells]
    for label in shot.of(*KINDS):
        if too_near and label["size"] > (0 if label["kind"] == "cow" else 44):
            continue
        x, y = _WINDOW - 1 - label["x"] if mirror else label["x"], label["y"]
        for _ in range(quarters):
            x, y = y, _WINDOW - 1 - x
        dx, dy = (x + 0.5) / FINDER_STRIDE - 0.5 - columns, (y + 0.5) / FINDER_STRIDE - 0.5 - rows
        spread = max(0.7, label["size"] / FINDER_STRIDE * (0.13 if label["kind"] == "cow" else 0.18))
        bump = np.exp(-(dx * dx + dy * dy) / (2 * spread * spread))
        bump /= bump.max()
        channel = heat[KINDS.index(label["kind"])]
        np.maximum(channel, bump, out=channel)
        owned = (bump > weight) & (bump > 0.3)
        weight[owned] = bump[owned]
        placement[:, owned] = dx[owned], dy[owned], np.full(owned.sum(), np.log(label["size"] / FINDER_SIZE))
    picture = np.rot90(picture[:, ::-1] if mirror else picture, quarters)
    return {"pictures": picture, "heat": heat, "placement": placement, "weight": weight}


def _view(rng: Rng, shot: Shot, steep: float, askew: float) -> tuple[float, bool]:
    """How the crops of one scene are turned and mirrored. Steep cameras are rarely mounted askew."""
    tilt = np.mean([label["tilt"] for label in shot.labels if "tilt" in label] or [0])
    return rng.uniform(0, 360) if tilt < steep or chance(rng, askew) else rng.normal(0, 7), chance(rng, 0.5)


def _crop(
    rng: Rng, framing: Framing, shot: Shot, label: Label, view: tuple[float, bool], aim: Label | None = None
) -> dict[str, Any]:
    """A crop cut as imprecisely as the finder would, and what would centre it on `aim`, or else on the label."""
    aim = aim or label
    degrees, mirror = view
    size = label["size"] * np.exp(np.clip(rng.normal(0, 0.09), -0.3, 0.3))
    x, y = (label["x"], label["y"]) + np.clip(rng.normal(0, 0.05, 2), -0.14, 0.14) * size
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    to_crop = np.diag([-1 if mirror else 1, 1, 1]) @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
    return {
        "cut": (x, y, size),
        "crops": framing.cut(shot.picture, x, y, size, *view),
        "placement": to_crop @ ((aim["x"] - x) / size, (aim["y"] - y) / size, np.log(aim["size"] / size)),
        "axes": np.concatenate([to_crop @ label.get(axis, (0, 0, 0)) for axis in ("up", "forward")]),
    }


def _decoy(rng: Rng, shot: Shot, *wanted: str) -> Label:
    """A place where none of the `wanted` kinds is centred at about the right size."""
    height, width = shot.picture.shape[:2]
    real, mined = shot.of(*wanted), shot.of(*(f"not {kind}" for kind in wanted))
    others = shot.of("print", "clutter", *(kind for kind in KINDS if kind not in wanted))
    while True:
        size = width * log_uniform(rng, 0.05, 0.25)
        x, y = rng.uniform(0, width), rng.uniform(0, height)
        if mined and chance(rng, 0.5):
            x, y, size = itemgetter("x", "y", "size")(pick(rng, mined))
        elif others and chance(rng, 0.25 if len(real) > 8 else 0.7):
            other = pick(rng, others)
            x, y = rng.normal((other["x"], other["y"]), other["size"] * pick(rng, (0.02, 0.02, 0.2)))
            size = min(other["size"] * log_uniform(rng, 0.6, 1.4), width * 0.4)
        elif real and chance(rng, 0.85):
            near = pick(rng, real)
            x, y = rng.normal((near["x"], near["y"]), near["size"] * 0.35)
            size = near["size"] * pick(rng, (0.3, 0.45, 0.6, 0.6, 0.8, 0.8, 1, 1, 2))
        if not any(is_match(label, x, y, size) for label in real):
            return {"x": x, "y": y, "size": size}


def is_match(label: Label, x: float, y: float, size: float) -> bool:
    close = np.hypot(label["x"] - x, label["y"] - y) < (0.28 if label["kind"] == "cow" else 0.45) * label["size"]
    return bool(close and 0.62 < size / label["size"] < 1.7)


def _some(rng: Rng, labels: list[Label], count: int) -> list[Label]:
    return [labels[index] for index in rng.permutation(len(labels))[:count]]


def _judge_scale(rng: Rng) -> float:
    return 1.0 if chance(rng, 0.45) else rng.uniform(0.5, 1)


def cow_batch(scenes: Scenes) -> Batch:
    rng = scenes.rng
    episodes: list[dict[str, Any]] = []
    others: list[dict[str, Any]] = []
    while len(episodes) < EPISODES * EPISODE_COWS:
        kind = pick(rng, ("cows", "herd", "herd", "lamplit", "field"))
        shot = scenes.shot(kind, min(1, rng.uniform(0.55, 1.3)), stretch=0.03, harshest=0.75)
        if len(shot.of("cow")) >= EPISODE_COWS:
            rows = _cow_rows(rng, shot, cows=EPISODE_COWS, decoys=2)
            episodes += rows[:EPISODE_COWS]
            others += rows[EPISODE_COWS:]
    for kind in ("near", "near", pick(rng, ("bare", "bare", "dice")), "clutter"):
        others += _cow_rows(rng, scenes.shot(kind, _judge_scale(rng), harshest=0.6), cows=2, decoys=2)
    # A batch of one fixed size lets torch reuse its compiled kernels.
    return _stacked(episodes + (others[::-1] * 2)[:_OTHER_COW_ROWS])


def _cow_rows(rng: Rng, shot: Shot, cows: int, decoys: int) -> list[dict[str, Any]]:
    view = _view(rng, shot, steep=24, askew=0.15)
    labels = _some(rng, shot.of("cow"), cows) + [_decoy(rng, shot, "cow") for _ in range(decoys)]
    rows, parts = [], _parts(shot)
    for label in labels:
        # A crop on a cow's head or shadow learns to point at the cow, so that a second look lands on it.
        owner = _owner(label, shot.of("cow"))
        row = _crop(rng, COW_FRAMING, shot, label, view, owner)
        row["chart"] = _chart(shot, parts, owner, row["cut"], view)
        rows.append(row | {"cow": float("value" in label), "standing": label.get("value", 0.0), "owned": bool(owner)})
    return rows


def _parts(shot: Shot) -> Array:
    """The scene's chart, at the size of the shot."""
    height, width = shot.picture.shape[:2]
    if not shot.of("cow"):
        return np.zeros((height, width, 4), np.uint8)
    parts = np.asarray(cv2.imread(str(shot.source.with_suffix(".png")), cv2.IMREAD_UNCHANGED))
    return np.asarray(cv2.resize(parts, (width, height), interpolation=cv2.INTER_NEAREST_EXACT))


def _chart(shot: Shot, parts: Array, owner: Label | None, cut: tuple[float, ...], view: tuple[float, bool]) -> Array:
    """For each cell of the crop: the shares of it that `owner` and other cows cover, and where on `owner` it lies."""
    if owner is None:
        return np.zeros((5, CHART_SIDE, CHART_SIDE), np.float32)
    (x, y, size), (degrees, mirror), side = cut, view, 3 * CHART_SIDE
    warp = Framing(side, COW_FRAMING.span).warp(x, y, side / (COW_FRAMING.span * size), degrees)
    fine = cv2.warpAffine(parts, warp, (side, side), flags=cv2.INTER_NEAREST)[:, :: -1 if mirror else 1]
    is_cow = np.zeros(256, bool)
    is_cow[[label["number"] for label in shot.labels if label["kind"] == "cow"]] = True
    own = fine[..., 3:] == owner["number"]
    places = (fine[..., :3] / 127.5 - 1) * (1, -1 if mirror else 1, 1)
    layers = np.dstack([own, is_cow[fine[..., 3:].astype(np.uint8)] & ~own, places * own]).astype(np.float32)
    cells = layers.reshape(CHART_SIDE, 3, CHART_SIDE, 3, 5).mean((1, 3)).transpose(2, 0, 1)
    cells[2:] /= np.maximum(cells[0], 0.01)
    return np.asarray(cells)


def _owner(label: Label, cows: list[Label]) -> Label | None:
    """The cow that the place plainly belongs to."""

    def gap(cow: Label) -> float:
        return float(np.hypot(cow["x"] - label["x"], cow["y"] - label["y"]))

    if "value" in label:
        return label
    near = sorted(cows, key=gap)[:2]
    if not near or gap(near[0]) > 0.7 * label["size"] or not 0.5 < label["size"] / near[0]["size"] < 2:
        return None
    return near[0] if len(near) == 1 or gap(near[1]) > 1.3 * gap(near[0]) else None


def _add_glints(rng: Rng, shot: Shot) -> None:
    """Ragged highlights, as lamps leave on worn plastic. They must not be counted as pips."""
    glare = np.zeros_like(shot.picture)
    for die in shot.of("die"):
        for _ in range(rng.integers(3)):
            start = rng.normal((die["x"], die["y"]), die["size"] * 0.28)
            heading = rng.uniform(0, 2 * np.pi) + np.cumsum(rng.normal(rng.normal(0, 0.45), 0.3, rng.integers(2, 8)))
            streak = start + np.cumsum(np.column_stack([np.cos(heading), np.sin(heading)]), 0) * die["size"] * 0.1
            tone, width = [rng.uniform(60, 255)] * 3, max(1, round(die["size"] * rng.uniform(0.02, 0.07)))
            cv2.polylines(glare, [streak.astype(np.int32)], False, tone, width, cv2.LINE_AA)
    shot.picture = cv2.add(shot.picture, cv2.GaussianBlur(glare, (0, 0), rng.uniform(0.5, 1.2)))


def die_batch(scenes: Scenes) -> Batch:
    rng, rows = scenes.rng, list[dict[str, Any]]()
    while len(rows) < 96:
        kind = pick(rng, _DIE_SCENES)
        shot = scenes.shot(kind, _judge_scale(rng) * pick(rng, (1, 1, 0.75)), stretch=0.35)
        view = _view(rng, shot, steep=32, askew=0)
        if chance(rng, 0.4):
            _add_glints(rng, shot)
        chosen = [(label, label["value"]) for label in _some(rng, shot.of("die"), 8)]
        chosen += [(label, STONE) for label in _some(rng, shot.of("stone"), 1)]
        chosen += [(label, NOTHING) for label in _some(rng, shot.of("false die"), 3)]
        chosen += [(_decoy(rng, shot, "die", "stone"), NOTHING) for _ in range(1 if kind in ("dice", "cup") else 2)]
        rows += [_crop(rng, DIE_FRAMING, shot, label, view) | {"classes": value} for label, value in chosen]
    return _stacked(rows[:96])
