"""Notes the finder's false spots in each scene, so that the judges learn to reject the mistakes they will meet."""

import argparse
import json
from pathlib import Path

import cv2
import numpy as np
import torch
from torch.nn import functional

from models.inputs import DIE_FRAMING, FINDER_SIZE, FINDER_STRIDE, KINDS, STONE
from models.training.architectures import DieJudge, Finder
from models.training.batches import Label, is_match
from models.training.scenes.arrays import Array, pick

_SIDES = (128, 224, 224, 224, 352, 480)
"""Wrong scales too, since a picture without a profile is searched at every scale."""
_LEAST_SCORE = 0.1
_MISLEADING = 0.1
"""The chance of a die, to the die judge, above which a false spot is shown to it more often."""


@torch.inference_mode()
def mine(work: Path) -> None:
    torch.set_num_threads(1)
    finder, rng = Finder().eval(), np.random.default_rng(0)
    finder.load_state_dict(torch.load(work / "finder.pt", map_location="cpu")["weights"])
    judge = DieJudge().eval() if (work / "die_judge.pt").exists() else None
    if judge:
        judge.load_state_dict(torch.load(work / "die_judge.pt", map_location="cpu")["weights"])
    trained_at = max((work / f"{name}.pt").stat().st_mtime for name in ("finder", "die_judge" if judge else "finder"))
    for path in sorted((work / "scenes").glob("*.json")):
        notes = path.with_suffix(".decoys")
        if notes.exists() and notes.stat().st_mtime > trained_at:
            continue
        picture, labels = np.asarray(cv2.imread(str(path.with_suffix(".jpg")))), json.loads(path.read_text())
        side = pick(rng, _SIDES)
        zoom = len(picture) / side
        maps = finder(torch.from_numpy(cv2.resize(picture, (side, side), interpolation=cv2.INTER_AREA))[None])[0]
        heat = maps[: len(KINDS)].sigmoid()
        decoys = []
        peaks = (heat == functional.max_pool2d(heat, 3, 1, 1)) & (heat > _LEAST_SCORE)
        for channel, row, column in peaks.nonzero().tolist():
            dx, dy, log_size = maps[len(KINDS) :, row, column].tolist()
            x, y = ((cell + 0.5) * FINDER_STRIDE * zoom - 0.5 for cell in (column + dx, row + dy))
            kind, size = KINDS[channel], float(FINDER_SIZE * np.exp(log_size) * zoom)
            if not any(label["kind"] == kind and is_match(label, x, y, size) for label in labels):
                decoys.append({"kind": f"not {kind}", "x": round(x, 1), "y": round(y, 1), "size": round(size, 1)})
        if judge and (false_dice := _false_dice(judge, picture, decoys)):
            _write(path.with_suffix(".misleading"), false_dice)
        _write(notes, decoys)


def _write(path: Path, labels: list[Label]) -> None:
    """In one step, since training may be reading the scenes."""
    path.with_suffix(".draft").write_text(json.dumps(labels))
    path.with_suffix(".draft").replace(path)


def _false_dice(judge: DieJudge, picture: Array, decoys: list[Label]) -> list[Label]:
    spots = [decoy for decoy in decoys if decoy["kind"] == "not die"]
    if not spots:
        return []
    crops = np.stack([DIE_FRAMING.cut(picture, spot["x"], spot["y"], spot["size"]) for spot in spots])
    chances = judge(torch.from_numpy(crops))[0].softmax(1)[:, 1:STONE].sum(1)
    return [spot | {"kind": "false die"} for spot, chance in zip(spots, chances, strict=True) if chance > _MISLEADING]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    mine(parser.parse_args().work)
