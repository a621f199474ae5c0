"""What the wizard asks for next: another picture of cows, for as long as one would help."""

from collections.abc import Sequence
from math import dist

from calibration.lesson import Lesson
from calibration.verdict import ENOUGH_OF_A_POSE, Score
from vision.detections import Point

MOST_PICTURES = 6

_WORTHWHILE_GAIN = 0.02
_UNMOVED_SHARE = 0.8


def wanted_pose(lesson: Lesson, scores: Sequence[Score]) -> bool | None:
    """Whether to ask for standing cows or fallen ones, or None for neither. `scores` has one for each fit so far."""
    standing, fallen = (
        sum(len(pose.marks) for pose in lesson.poses if pose.standing == stands) for stands in (True, False)
    )
    # In a tie, fallen: there are more ways to fall than to stand.
    scarcer = standing < fallen
    if len(lesson.poses) >= MOST_PICTURES:
        return None
    if min(standing, fallen) < ENOUGH_OF_A_POSE or not scores:
        return scarcer
    latest = scores[-1]
    if latest.level == "good":
        return None
    # Two pictures back, so that each pose has had its chance to help.
    if len(scores) >= 3 and _merit(latest) < _merit(scores[-3]) + _WORTHWHILE_GAIN:
        return None
    return scarcer


def is_unmoved(centres: Sequence[Point], before: Sequence[Point], tolerance: float) -> bool:
    """Whether these are the cows of an earlier picture, untouched: they would teach nothing and flatter the score."""
    unmoved = sum(any(dist(centre, old) <= tolerance for old in before) for centre in centres)
    return bool(centres) and unmoved >= _UNMOVED_SHARE * max(len(centres), len(before))


def _merit(score: Score) -> float:
    return score.accuracy + score.sure_share
