"""Fits the weights of a cow's pose in vision/thresholds.py, and shows what each line for "sure" would then cost.

python -m models.training.tables /tmp/calibration calibration --tables 30 --rolls 20
python -m benchmarks.calibrate /tmp/calibration/*
"""

import argparse
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.accuracy import paired
from calibration.folder import read_folder
from calibration.teaching import teach
from vision import thresholds
from vision.images import load_image
from vision.networks import Floats
from vision.pieces import believed_claims

_CONFIDENCES = (0.8, 0.85, 0.9, 0.93, 0.95, 0.97, 0.98)
_SHRINKAGE = 0.02


@dataclass(frozen=True)
class Roll:
    """A row for each cow seen. `truth` is 1 for standing, 0 for fallen and NaN for an invented cow."""

    terms: Floats
    evidence: Floats
    truth: Floats
    cows: int
    standing: int


def rolls_of(table: Path) -> Iterator[Roll]:
    classifier = teach(read_folder(table / "teach"), table.name).classifier
    for line in (table / "rolls" / "labels.jsonl").read_text().splitlines():
        label = json.loads(line)
        stands = [cow["pose"] == "standing" for cow in label["cows"]]
        claims, terms = [], []
        for claim in believed_claims(load_image(table / "rolls" / label["file"]), classifier):
            if (judged := claim.judgement) and judged.features is not None:
                claims.append(claim)
                terms.append(
                    classifier.compare(judged.features)[0].pose_terms(judged.standing, judged.outline.crowding)
                )
        truth = np.full(len(claims), np.nan)
        for true, seen in paired(label, [(claim.spot.x, claim.spot.y) for claim in claims]).items():
            truth[seen] = stands[true]
        means = np.reshape([views.mean(0) for views in terms], (-1, len(thresholds.POSE_WEIGHTS)))
        yield Roll(means, np.array([claim.evidence for claim in claims]), truth, len(stands), sum(stands))


def _chances(log_odds: Floats) -> Floats:
    return np.asarray(0.5 + np.tanh(log_odds / 2) / 2)


def fitted_weights(rolls: list[Roll]) -> Floats:
    """Logistic regression, by Newton's method."""
    terms, truth = np.vstack([roll.terms for roll in rolls]), np.concatenate([roll.truth for roll in rolls])
    terms, truth, weights = terms[~np.isnan(truth)], truth[~np.isnan(truth)], np.zeros(terms.shape[1])
    for _ in range(25):
        chances = _chances(terms @ weights)
        curvature = (terms.T * chances * (1 - chances)) @ terms + _SHRINKAGE * np.eye(len(weights))
        weights -= np.linalg.solve(curvature, terms.T @ (chances - truth) + _SHRINKAGE * weights)
    return weights


def trade_off(rolls: list[Roll], weights: Floats) -> Iterator[str]:
    outcomes = []
    for roll in (roll for roll in rolls if len(roll.truth) == roll.cows):
        poses = roll.terms @ weights
        least = (_chances(abs(poses)) * _chances(roll.evidence)).min()
        outcomes.append((least, (poses > 0).sum() != roll.standing))
    for level in _CONFIDENCES:
        wrong = [is_wrong for least, is_wrong in outcomes if least > level]
        yield f"If sure meant above {level}: {len(wrong)} of {len(rolls)} rolls unasked, {sum(wrong)} wrong and sure"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", type=Path, nargs="+", metavar="TABLE")
    rolls = [roll for table in parser.parse_args().tables for roll in rolls_of(table)]
    weights = fitted_weights(rolls).round(2)
    print(f"POSE_WEIGHTS = {tuple(weights.tolist())}", *trade_off(rolls, weights), sep="\n")


if __name__ == "__main__":
    main()
