"""Teaches each table and reads its rolls, then judges each roll by the rule that the referee plays by.

python -m models.training.tables /tmp/test-tables test
python -m benchmarks.accuracy /tmp/test-tables/*
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import dist
from pathlib import Path
from typing import Any

import numpy as np

from calibration.errors import CalibrationError
from calibration.profile import Profile
from calibration.profiles.learner import Learner
from calibration.teaching.folder import read_folder
from calibration.teaching.teach import teach
from companion.referee.posterior import RISK, standing_weights
from vision.detections import Cow, Detections, Image
from vision.images import load_image
from vision.pieces.detector import Spot
from vision.reader import Reader

Label = dict[str, Any]
_OTHER_RISKS = (0.01, 0.05, 0.1)
_DIM_GAINS, _DIM_NOISE = (0.33, 0.43, 0.52), 5


def labelled_rolls(table: Path) -> Iterator[tuple[Label, Image]]:
    for line in (table / "rolls" / "labels.jsonl").read_text().splitlines():
        label = json.loads(line)
        yield label, load_image(table / "rolls" / label["file"])


def paired(label: Label, seen: Sequence[Cow | Spot]) -> dict[int, int]:
    """From true cows to those seen, nearest first, within half a length."""
    truth = [(cow["x"], cow["y"]) for cow in label["cows"]]
    gaps = [(dist(at, (cow.x, cow.y)), i, j) for i, at in enumerate(truth) for j, cow in enumerate(seen)]
    pairs: dict[int, int] = {}
    for gap, i, j in sorted(gaps):
        if gap <= label["cow_px"] / 2 and i not in pairs and j not in pairs.values():
            pairs[i] = j
    return pairs


def tally_roll(label: Label, seen: Detections) -> Counter[str]:
    """A missed or invented cow counts as a wrong one."""
    truth, pairs = [cow["pose"] == "standing" for cow in label["cows"]], paired(label, seen.cows)
    weights = standing_weights(seen.cows + seen.weak_cows, len(truth))
    risk, is_wrong = 1 - max(weights) / (sum(weights) or 1), weights.index(max(weights)) != sum(truth)
    all_sure = len(seen.cows) == len(truth) and all(cow.sure for cow in seen.cows)
    count = Counter(
        rolls=1,
        cows=len(truth) + len(seen.cows) - len(pairs),
        right=sum(truth[i] == seen.cows[j].standing for i, j in pairs.items()),
        missed=len(truth) - len(pairs),
        invented=len(seen.cows) - len(pairs),
        wrong_rolls=is_wrong,
    )
    rules = {"all_sure": all_sure} | {f"risk_{limit}": risk <= limit for limit in (RISK, *_OTHER_RISKS)}
    for rule, unasked in rules.items():
        count.update({f"unasked {rule}": unasked, f"silent {rule}": unasked and is_wrong})
    return count


def _dimmed(picture: Image) -> Image:
    noise = np.random.default_rng(picture[0, 0]).normal(0, _DIM_NOISE, picture.shape)
    return np.asarray(np.clip(picture * _DIM_GAINS + noise, 0, 255).round(), np.uint8)


def tally_table(table: Path, profile: Profile | None, dim: bool, learning: bool) -> Counter[str]:
    learner, count = Learner.of(profile), Counter[str]()
    for label, picture in labelled_rolls(table):
        picture = _dimmed(picture) if dim else picture
        seen = (learner.library.active.reader() if learner.library.active else Reader()).read(picture)
        count.update(tally_roll(label, seen))
        if profile and learning:
            learner.see_cows(learner.library.tenure, picture, seen.cows)
    return count


def figures(count: Counter[str]) -> str:
    """For each rule, the percentage of rolls that it takes unasked, and how many of those are wrong."""
    rules = [key.removeprefix("unasked ") for key in count if key.startswith("unasked ")]
    return json.dumps(
        {"cows_pct": round(100 * count["right"] / count["cows"], 2)}
        | {key: count[key] for key in ("missed", "invented", "cows", "wrong_rolls", "rolls")}
        | {rule: [round(100 * count[f"unasked {rule}"] / count["rolls"], 1), count[f"silent {rule}"]] for rule in rules}
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", type=Path, nargs="+", metavar="TABLE")
    parser.add_argument("--untaught", action="store_true")
    parser.add_argument("--dim", action="store_true", help="darken, warm and add noise to the rolls, after teaching")
    parser.add_argument("--learning", action="store_true", help="learn from each roll for the next, as in play")
    arguments = parser.parse_args()
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for table in arguments.tables:
        try:
            profile = None if arguments.untaught else teach(read_folder(table / "teach"), table.name)
        except CalibrationError:
            verdict, count = "refused", Counter[str]()
            for label, _ in labelled_rolls(table):
                count.update(tally_roll(label, Detections()))
        else:
            verdict = profile.verdict.level if profile else "untaught"
            count = tally_table(table, profile, arguments.dim, arguments.learning)
        print(table.name, verdict, figures(count), flush=True)
        totals[verdict].update(count)
        totals["all"].update(count)
    for verdict, count in sorted(totals.items(), reverse=True):
        print(verdict, figures(count))


if __name__ == "__main__":
    main()
