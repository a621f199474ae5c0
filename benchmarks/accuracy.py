"""Teaches each table and reads its rolls, as `makiba teach` and `makiba read` would.

python -m models.training.tables /tmp/test-tables test
python -m benchmarks.accuracy /tmp/test-tables/*
"""

import argparse
import json
from collections import Counter
from collections.abc import Sequence
from math import dist
from pathlib import Path
from typing import Any

from calibration.errors import CalibrationError
from calibration.folder import read_folder
from calibration.teaching import teach
from vision.classifier import Classifier
from vision.detections import Cow, Point
from vision.images import load_image
from vision.pieces import read_pieces


def paired(label: dict[str, Any], seen: Sequence[Point]) -> dict[int, int]:
    """From true cows to those seen, nearest first, within half a length."""
    gaps = [(dist((cow["x"], cow["y"]), at), i, j) for i, cow in enumerate(label["cows"]) for j, at in enumerate(seen)]
    pairs: dict[int, int] = {}
    for gap, i, j in sorted(gaps):
        if gap <= label["cow_px"] / 2 and i not in pairs and j not in pairs.values():
            pairs[i] = j
    return pairs


def tally_roll(label: dict[str, Any], seen: tuple[Cow, ...]) -> Counter[str]:
    """A missed or invented cow counts as a wrong one."""
    truth, pairs = label["cows"], paired(label, [(cow.x, cow.y) for cow in seen])
    exact = sorted(cow["pose"] == "standing" for cow in truth) == sorted(cow.standing for cow in seen)
    unasked = len(seen) == len(truth) and all(cow.sure for cow in seen)
    return Counter(
        rolls=1,
        cows=len(truth) + len(seen) - len(pairs),
        right=sum((truth[i]["pose"] == "standing") == seen[j].standing for i, j in pairs.items()),
        missed=len(truth) - len(pairs),
        invented=len(seen) - len(pairs),
        unasked=unasked,
        silent=unasked and not exact,
    )


def tally_table(table: Path, untaught: bool) -> Counter[str]:
    labels = [json.loads(line) for line in (table / "rolls" / "labels.jsonl").read_text().splitlines()]
    try:
        classifier: Classifier | None = None if untaught else teach(read_folder(table / "teach"), table.name).classifier
    except CalibrationError:
        return sum((tally_roll(label, ()) for label in labels), Counter(refused=1))
    rolls = (
        tally_roll(label, read_pieces(load_image(table / "rolls" / label["file"]), classifier).cows) for label in labels
    )
    return sum(rolls, Counter())


def figures(count: Counter[str]) -> str:
    shares = {
        "cows_pct": round(100 * count["right"] / count["cows"], 2),
        "unasked_pct": round(100 * count["unasked"] / count["rolls"], 2),
    }
    return json.dumps(
        shares | {key: count[key] for key in ("silent", "missed", "invented", "refused", "cows", "rolls")}
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", type=Path, nargs="+", metavar="TABLE")
    parser.add_argument("--untaught", action="store_true")
    arguments = parser.parse_args()
    total: Counter[str] = Counter()
    for table in arguments.tables:
        count = tally_table(table, arguments.untaught)
        print(table.name, figures(count), flush=True)
        total += count
    print(figures(total))


if __name__ == "__main__":
    main()
