"""What the players can say back to the camera: flip a cow, give the count, roll again, settle a notice."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

from companion.camera.follower import Follower
from companion.camera.photos import as_evidence, in_whole_view
from companion.evidence import Evidence, count_standing
from companion.games.errors import N_
from companion.match import Snapshot
from companion.referee.rolls import rewrite_as
from companion.referee.verdicts import Notice, RollQuestion
from companion.table import StaleRevision, Table, TableError
from vision.detections import Image, Point

Teacher: TypeAlias = Callable[[str, Image, list[tuple[Point, bool]]], None]
"""Takes a key, a picture of the whole view, and cows in it with whether they stand. No cows withdraws the key."""


class Answers:
    """One tap's worth: made against `revision`, and used while nothing else touches `follower`."""

    def __init__(self, table: Table, follower: Follower | None, revision: int, teach: Teacher | None) -> None:
        game = table.snapshot()
        if game is None or game.revision != revision:
            raise StaleRevision
        self._table, self._game, self._teach = table, game, teach
        self._follower = follower if follower and follower.game.game_id == game.game_id else None
        if self._follower:
            self._follower.catch_up()

    def flip_in_question(self, question_id: int, cow: int) -> None:
        follower, question = self._question()
        if question.id != question_id or cow not in range(question.seen):
            raise StaleRevision
        follower.tell(follower.referee.flipped(follower.state, cow))

    def flip_in_last_roll(self, cow: int) -> None:
        step = self._game.last_step
        if step.evidence is None or cow not in range(len(step.evidence.cows)):
            raise TableError("nothing_to_flip", N_("only a cow in the latest roll can be flipped"))
        evidence = step.evidence.flipped(cow)
        standing = step.move["standing"] + (1 if evidence.cows[cow].standing else -1)
        standing = min(self._game.rolls[-1].cows, max(0, standing))
        after = self._table.rewrite_last({"type": "roll", "standing": standing}, self._game.revision, evidence)
        self._learn(after, evidence)

    def answer(self, question_id: int, standing: int | None) -> None:
        """Without `standing`, the question's own proposal is accepted."""
        _, question = self._question()
        if standing is None and (question.id != question_id or question.reason == "missed"):
            raise StaleRevision
        standing = question.standing if standing is None else standing
        evidence = as_evidence(question.photo)
        if evidence and question.seen == question.expected:
            evidence = evidence.agreeing_with(standing)
        after = self._table.submit({"type": "roll", "standing": standing}, self._game.revision, evidence)
        if evidence and question.reason == "unsure" and count_standing(evidence.cows) == standing:
            self._learn(after, evidence)

    def roll_again(self) -> None:
        follower = self._follower
        if follower and isinstance(follower.ruling.question, RollQuestion):
            follower.tell(follower.referee.rolling_again(follower.state, follower.now) or follower.referee)
        elif self._game.last_step.move.get("type") == "roll":
            self._table.undo(self._game.revision)
        elif follower:
            follower.tell(follower.referee.rolling_again(follower.state, follower.now) or follower.referee)

    def settle(self, notice_id: str, table_is_right: bool) -> None:
        follower = self._follower
        notice = next((one for one in follower.ruling.notices if one.id == notice_id), None) if follower else None
        if follower is None or notice is None:
            return
        referee = follower.referee
        checks = referee.checks.without(notice_id)
        if table_is_right and notice.kind == "field":
            move, checks = referee.checks.adjustment(notice, follower.state)
            if move is None:
                raise TableError("no_spare_cow", N_("there is no cow to move: correct the counts one by one"))
            self._table.submit(move, self._game.revision)
        elif table_is_right and notice.kind == "toppled" and (look := referee.rolls.toppled()):
            play = rewrite_as(look)
            self._table.rewrite_last(play.move, self._game.revision, as_evidence(play.photo))
        elif table_is_right and notice.kind == "die":
            self._go_back(notice)
        follower.tell(replace(referee.overruled() if notice.kind == "toppled" else referee, checks=checks))

    def _go_back(self, notice: Notice) -> None:
        """To before the reveal of the earlier of the two turns. Redo brings it all back."""
        game, turn = self._game, min(notice.seen, notice.expected)
        reveals = [index for index, step in enumerate(game.steps) if step.move["type"] == "reveal"]
        while turn <= len(reveals) and len(game.steps) > reveals[turn - 1]:
            game = self._table.undo(game.revision)

    def _question(self) -> tuple[Follower, RollQuestion]:
        if self._follower is None or not isinstance(self._follower.ruling.question, RollQuestion):
            raise StaleRevision
        return self._follower, self._follower.ruling.question

    def _learn(self, game: Snapshot, evidence: Evidence) -> None:
        """Teaches the cows that the players flipped or were asked about."""
        if self._teach is None or (placed := in_whole_view(evidence)) is None:
            return
        image, (left, top) = placed
        cows = [
            ((cow.x + left, cow.y + top), cow.standing)
            for cow, read in zip(evidence.cows, evidence.reading, strict=False)
            if cow.standing != read.standing or (cow.sure and not read.sure)
        ]
        self._teach(f"{game.started:%Y%m%d%H%M%S}:{len(game.steps)}", image, cows)
