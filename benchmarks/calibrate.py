"""Fits the weights that turn what the networks find into chances, and writes them to models/manifest.json.

python -m models.training.tables /tmp/calibration calibration --tables 24 --rolls 16
python -m benchmarks.calibrate /tmp/calibration/*
"""

import argparse
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.accuracy import labelled_rolls, paired
from calibration.teaching.folder import read_folder
from calibration.teaching.teach import teach
from models import manifest
from vision.detections import Cow, Floats
from vision.pieces import thresholds
from vision.pieces.examiner import Opinion, doubts_pose, doubts_presence, second_terms
from vision.pieces.reading import cow_candidates
from vision.pieces.suppression import chance
from vision.view.light import restored

_SHRINKAGE = 0.05


@dataclass(frozen=True)
class Candidate:
    pose_terms: Floats
    presence: float
    opinion: Opinion
    standing: bool | None
    """The truth, which is None where there is no cow."""


@dataclass(frozen=True)
class Roll:
    thrown: int
    candidates: list[Candidate]


def rolls_of(table: Path) -> Iterator[Roll]:
    profile = teach(read_folder(table / "teach"), table.name)
    classifier, examiner = profile.classifier, profile.examiner
    assert examiner is not None
    for label, picture in labelled_rolls(table):
        claims, lit, candidates = cow_candidates(picture, classifier), restored(picture, classifier.light), []
        truths = {seen: label["cows"][true] for true, seen in paired(label, [claim.spot for claim in claims]).items()}
        for index, claim in enumerate(claims):
            assert isinstance(claim.piece, Cow) and claim.judgement and claim.judgement.features is not None
            terms = classifier.compare(claim.judgement.features)[0].pose_terms.mean(0)
            standing = truths[index]["pose"] == "standing" if index in truths else None
            opinion = examiner.opinion_of(lit, claim.piece, classifier.sizes)
            candidates.append(Candidate(terms, claim.piece.presence, opinion, standing))
        yield Roll(len(label["cows"]), candidates)


def logistic_weights(cases: Iterable[tuple[Sequence[float] | Floats, bool | None]]) -> Floats:
    """By Newton's method. A case is its terms and its outcome."""
    terms, outcomes = (np.array(column, float) for column in zip(*cases, strict=True))
    weights = np.zeros(terms.shape[1])
    for _ in range(25):
        chances = 0.5 + np.tanh(terms @ weights / 2) / 2
        curvature = (terms.T * chances * (1 - chances)) @ terms + _SHRINKAGE * np.eye(len(weights))
        weights -= np.linalg.solve(curvature, terms.T @ (chances - outcomes) + _SHRINKAGE * weights)
    return weights.round(2)


def fitted(rolls: Sequence[Roll]) -> dict[str, Any]:
    """Each second opinion is fitted only on the cows that it would be asked about."""
    candidates = [one for roll in rolls for one in roll.candidates]
    cows = [one for one in candidates if one.standing is not None]
    pose = logistic_weights((cow.pose_terms, cow.standing) for cow in cows)
    first_opinions = [(chance(float(cow.pose_terms @ pose)), cow) for cow in cows]
    second_pose = logistic_weights(
        (second_terms(first, cow.opinion.vote), cow.standing) for first, cow in first_opinions if doubts_pose(first)
    )
    second_presence = logistic_weights(
        (second_terms(one.presence, one.opinion.strangeness), one.standing is not None)
        for one in candidates
        if doubts_presence(one.presence)
    )
    short = [sum(one.standing is not None for one in roll.candidates) < roll.thrown for roll in rolls]
    return {
        "pose": dict(zip(thresholds.POSE_TERMS, pose.tolist(), strict=True)),
        "second_pose": dict(zip(thresholds.SECOND_POSE_TERMS, second_pose.tolist(), strict=True)),
        "second_presence": dict(zip(thresholds.SECOND_PRESENCE_TERMS, second_presence.tolist(), strict=True)),
        "missed": round((sum(short) + 1) / (len(short) + 2), 3),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", type=Path, nargs="+", metavar="TABLE")
    parser.add_argument("--risk", type=float, default=manifest.LIMITS["risk"], help="above which a move is in doubt")
    parser.add_argument("--sure-cow", type=float, default=manifest.LIMITS["sure_cow"], help="above which a cow is sure")
    arguments = parser.parse_args()
    changes = {
        "fitted": fitted([roll for table in arguments.tables for roll in rolls_of(table)]),
        "limits": {"sure_cow": arguments.sure_cow, "risk": arguments.risk},
    }
    manifest.PATH.write_text(json.dumps(manifest.CONTENT | changes, indent=2) + "\n")
    print(json.dumps(changes))


if __name__ == "__main__":
    main()
