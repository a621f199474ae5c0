"""An honest judgement of a teaching, from how its cows were read when they were held out of it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from calibration.errors import TeachingError
from calibration.teaching.fitting import HeldOut

Level: TypeAlias = Literal["good", "fair", "poor"]

ENOUGH_OF_A_POSE = 10
GOOD_ACCURACY = 0.95
GOOD_SURE_SHARE = 0.75 ** (1 / 8)
"""One unsure cow puts its whole roll in doubt. At this share, three rolls of eight cows in four have none."""
FAIR_ACCURACY = 0.85
CHANCE_ACCURACY = 0.62

_CONVINCED, _CERTAIN = 0.8, 0.995
_MIXED_SHARE = 0.25
_MIXED_COWS = 3
_SWAPPED_SHARE = 0.85

_ENGLISH = {
    "no_cows": "{file}: no cows found; move the camera closer, add light, or give their centres in marks.json",
    "mixed": "{file}: the poses are mixed: {count} of its {total} cows look {other}; each photo must show one pose",
    "alike": "the standing and fallen photos look alike, or are mixed ({right} of {total} cows told apart); "
    "check that each shows only its own pose, or move the camera closer",
    "swapped": "the standing and fallen photos seem to be swapped; check their names",
    "few_cows": "only {count} {pose} cows were shown; {wanted} or more make readings surer",
    "hard_cows": "{count} of {total} cows were misread when held out; "
    "unless some photo has the poses mixed, more photos or a closer camera would help",
    "often_unsure": "{count} of {total} cows were unsure when held out, so expect questions; more photos would help",
    "small_cows": "the cows are only {pixels} pixels long; move the camera closer",
    "roll_overlaps": "the rolling area overlaps the {field}, whose cows would be taken for a roll; redraw it",
    "cards_no_row": "{file}: four cards in a row were not found; this colour is left out",
    "cards_too_small": "{file}: the cards are too small to read; this colour is left out",
    "cards_same_cards": "{file}: two of the cards look the same (face down?); this colour is left out",
    "cards_sets_alike": "{file}: this colour looks the same as another; it is left out",
    "cards_order": "{file}: the cards are not in the same order as another colour's; this one is left out",
    "die_unseen": "{file}: no die found",
    "die_misread": "{file}: the die was read as {seen}, so readings of {seen} will not be trusted",
}
FINDING_CODES = tuple(_ENGLISH)
_POSE_CODES = ("swapped", "few_cows", "hard_cows", "often_unsure")


@dataclass(frozen=True)
class Finding:
    """Something to tell the user. `code` is stable and `values` fill its translation."""

    code: str
    values: dict[str, str | int] = field(default_factory=dict)

    def __str__(self) -> str:
        return _ENGLISH[self.code].format_map(defaultdict(lambda: "?", self.values))

    def as_error(self) -> TeachingError:
        return TeachingError(self.code, str(self), **self.values)


@dataclass(frozen=True)
class Score:
    """How cows were read by a fit that had not seen them."""

    cows: int
    right: int
    sure: int
    wrong_and_sure: int

    @staticmethod
    def of(cows: Sequence[HeldOut]) -> "Score":
        return Score(
            cows=len(cows),
            right=sum(_is_right(cow) for cow in cows),
            sure=sum(bool(cow.sure) for cow in cows),
            wrong_and_sure=sum(bool(cow.sure) and not _is_right(cow) for cow in cows),
        )

    def __add__(self, other: "Score") -> "Score":
        return Score(
            self.cows + other.cows,
            self.right + other.right,
            self.sure + other.sure,
            self.wrong_and_sure + other.wrong_and_sure,
        )

    @property
    def accuracy(self) -> float:
        return self.right / max(1, self.cows)

    @property
    def sure_share(self) -> float:
        return self.sure / max(1, self.cows)

    @property
    def level(self) -> Level:
        if self.accuracy >= GOOD_ACCURACY and self.sure_share >= GOOD_SURE_SHARE and not self.wrong_and_sure:
            return "good"
        return "fair" if self.accuracy >= FAIR_ACCURACY else "poor"

    def is_worse_than(self, other: "Score") -> bool:
        return self.right < other.right or self.wrong_and_sure > other.wrong_and_sure


@dataclass(frozen=True)
class Verdict:
    score: Score
    findings: tuple[Finding, ...] = ()

    @property
    def level(self) -> Level:
        """Good, fair (it will ask often, or something should change), or poor (better to use taps)."""
        codes = {finding.code for finding in self.findings}
        if "swapped" in codes:
            return "poor"
        return "fair" if "few_cows" in codes and self.score.level == "good" else self.score.level

    def rescored(self, cows: Sequence[HeldOut]) -> "Verdict":
        """With the score, and the findings that follow from it, from a new reading of the same cows."""
        others = (finding for finding in self.findings if finding.code not in _POSE_CODES)
        return Verdict(Score.of(cows), (*pose_findings(cows), *others))

    @property
    def doubted_faces(self) -> frozenset[int]:
        """Die values that were read off some other face."""
        return frozenset(
            seen
            for finding in self.findings
            if finding.code == "die_misread" and isinstance(seen := finding.values.get("seen"), int)
        )


def is_chance(cows: Sequence[HeldOut]) -> bool:
    """Whether the poses were told apart no better than by guessing, with enough cows to say so."""
    by_pose = [Score.of([cow for cow in cows if cow.standing == standing]) for standing in (True, False)]
    enough = min(score.cows for score in by_pose) >= 4
    return enough and sum(score.accuracy for score in by_pose) / 2 < CHANCE_ACCURACY


def strays(cows: Sequence[HeldOut]) -> list[HeldOut]:
    """Cows in the wrong pose for their photo: both the fit and the untaught network say so, of several in it.

    One or two such cows are only hard ones, which are the most useful to learn from.
    """
    found = []
    for in_photo in _by_photo(cows).values():
        odd = [cow for cow in in_photo if _is_out_of_place(cow)]
        if len(odd) >= max(_MIXED_COWS, _MIXED_SHARE * len(in_photo)):
            found += odd
    return found


def mixed_photos(cows: Sequence[HeldOut]) -> list[Finding]:
    totals = _by_photo(cows)
    return [
        Finding(
            "mixed", {"file": name, "count": len(odd), "total": len(totals[name]), "other": _pose(not odd[0].standing)}
        )
        for name, odd in _by_photo(strays(cows)).items()
    ]


def why_chance(cows: Sequence[HeldOut]) -> Finding:
    """Mixed, if each pose was shown in both kinds of photo; otherwise the two kinds are simply alike."""
    objected = {cow.standing for cow in strays(cows)}
    if len(objected) == 2:
        return max(mixed_photos(cows), key=lambda finding: int(finding.values["count"]))
    score = Score.of(cows)
    return Finding("alike", {"right": score.right, "total": score.cows})


def pose_findings(cows: Sequence[HeldOut]) -> list[Finding]:
    findings = []
    score = Score.of(cows)
    if sum(_untaught_objects(cow) for cow in cows) >= _SWAPPED_SHARE * len(cows):
        findings.append(Finding("swapped"))
    for standing in (True, False):
        count = sum(cow.standing == standing for cow in cows)
        if count < ENOUGH_OF_A_POSE:
            findings.append(Finding("few_cows", {"pose": _pose(standing), "count": count, "wanted": ENOUGH_OF_A_POSE}))
    if score.accuracy < GOOD_ACCURACY or score.wrong_and_sure:
        findings.append(Finding("hard_cows", {"count": score.cows - score.right, "total": score.cows}))
    elif score.sure_share < GOOD_SURE_SHARE:
        findings.append(Finding("often_unsure", {"count": score.cows - score.sure, "total": score.cows}))
    return findings


def _by_photo(cows: Sequence[HeldOut]) -> dict[str, list[HeldOut]]:
    grouped = defaultdict(list)
    for cow in cows:
        grouped[cow.photo].append(cow)
    return grouped


def _belief(cow: HeldOut, p_standing: float) -> float:
    """The probability given to the pose that the cow was shown as."""
    return p_standing if cow.standing else 1 - p_standing


def _is_right(cow: HeldOut) -> bool:
    return bool(_belief(cow, cow.p_standing) > 0.5)


def _untaught_objects(cow: HeldOut) -> bool:
    return bool(_belief(cow, cow.untaught_p_standing) < 1 - _CONVINCED)


def _is_out_of_place(cow: HeldOut) -> bool:
    """Strays vouch for each other in the fit, so an untaught network that is certain may outvote it."""
    fit, untaught = _belief(cow, cow.p_standing), _belief(cow, cow.untaught_p_standing)
    return fit < (1 - untaught if untaught < 1 - _CERTAIN else 0.5) and _untaught_objects(cow)


def _pose(standing: bool) -> str:
    return "standing" if standing else "fallen"
