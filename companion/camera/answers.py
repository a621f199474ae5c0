"""What the players can say back to the camera: flip a cow, give the count, roll again, mend a move, settle a notice."""

from companion.camera.follower import Follower
from companion.camera.lessons import Lessons
from companion.camera.photos import rolled
from companion.evidence import Evidence, count_standing
from companion.games.errors import N_
from companion.games.protocol import Move
from companion.games.ushikoro import CARDS
from companion.match import Snapshot
from companion.referee.tuition import BACK
from companion.referee.ushikoro.slips import adjustment
from companion.referee.verdicts import Notice, RollQuestion
from companion.table import doubts, mending
from companion.table.door import StaleRevision, Table, TableError


class Answers:
    """One tap's worth: made against `revision`, and used while nothing else touches `follower`."""

    def __init__(self, table: Table, follower: Follower | None, lessons: Lessons | None, revision: int) -> None:
        game = table.snapshot()
        if game is None or game.revision != revision:
            raise StaleRevision
        self._table, self._game, self._lessons = table, game, lessons
        self._follower = follower if follower and follower.game.game_id == game.game_id else None
        if self._follower and self._follower.game.revision != revision:
            self._follower.rule()

    def flip_in_question(self, question_id: int, cow: int) -> None:
        follower, question = self._question(question_id)
        if question.herd is None or question.photo is None or cow not in range(len(question.photo.cows)):
            raise StaleRevision
        pictured = [seen for seen in rolled(question.herd, None) if seen.crop]
        follower.referee.flip(pictured[cow].id, not question.photo.cows[cow].standing)

    def flip_in_last_roll(self, cow: int) -> None:
        step, rolls = self._game.last_step, self._game.rolls
        shown = step.shown if rolls and rolls[-1].step is step else None
        if shown is None or cow not in range(len(shown.cows)):
            raise TableError("nothing_to_flip", N_("only a cow in the latest roll can be flipped"))
        evidence = shown.flipped(cow)
        standing = min(rolls[-1].cows, max(0, rolls[-1].standing + (1 if evidence.cows[cow].standing else -1)))
        after = self._table.rewrite({"type": "roll", "standing": standing}, self._game.revision, evidence=evidence)
        self._learn(after, len(after.steps) - 1, evidence)

    def answer(self, question_id: int, standing: int | None) -> None:
        """Without `standing`, the question's own proposal is accepted."""
        follower, question = self._question(question_id)
        if standing is None and question.reason == "missed":
            raise StaleRevision
        standing, evidence = question.standing if standing is None else standing, question.photo
        is_plain = evidence and question.reason != "doubt" and follower.queried != question.id
        if evidence and is_plain and standing not in evidence.clearly_standing(question.expected):
            follower.queried = question.id
            reason = N_("that is not what I see: tap %(standing)s again if it is right")
            raise TableError("against_the_camera", reason, standing=standing)
        if evidence and question.seen == question.expected:
            evidence = evidence.agreeing_with(standing)
        after = self._table.submit({"type": "roll", "standing": standing}, self._game.revision, evidence)
        if evidence and question.seen == question.expected and count_standing(evidence.cows) == standing:
            self._learn(after, len(after.steps) - 1, evidence)

    def name_picture(self, name: str, answer: int | None) -> None:
        """A role, `BACK` or a seat; None takes an answer back. One that comes too late is dropped."""
        if (follower := self._follower) is None:
            return
        asked = follower.ruling.picture_question
        question = asked if asked and asked.id == name else follower.referee.tuition.answers.get(name)
        choices = range(len(self._game.seats)) if question and question.asks == "seat" else (BACK, *CARDS)
        if question and (answer is None or answer in choices):
            follower.referee.say(question, answer)

    def roll_again(self) -> None:
        follower = self._follower
        if follower and isinstance(follower.question, RollQuestion):
            follower.referee.dismiss(follower.question.id)
        elif self._game.last_step.move.get("type") == "roll":
            self._table.take_back(self._game.revision)

    def settle_doubt(self, position: int, move: Move | None) -> None:
        """Without a `move`, the one that was entered stands. An answer that needs a second look is refused."""
        if position not in self._game.doubts:
            raise StaleRevision
        move = doubts.verdict(self._game, position, move or self._game.steps[position].move).move
        if doubts.replayed(self._game, {position: move}) is None:
            raise TableError("later_moves", N_("the later moves would no longer fit"))
        if doubts.goes_against_the_camera(self._game, position, move):
            raise TableError("against_the_camera", N_("that is not what I saw"))
        self.mend(position, move)

    def mend(self, position: int, move: Move | None) -> None:
        """Changes any move, or with none removes it, and repairs the later ones if they then need it."""
        entry = doubts.verdict(self._game, position, move) if move else None
        after = self._table.mend(mending.mended(self._game, position, entry), self._game.revision)
        doubt, evidence = self._game.steps[position].doubt, entry and entry.evidence
        if move and evidence and doubt and doubt.reason == "pose" and count_standing(evidence.cows) == move["standing"]:
            self._learn(after, position, evidence)

    def settle_notice(self, notice_id: str, table_is_right: bool) -> None:
        follower = self._follower
        notice = next((one for one in follower.notices if one.id == notice_id), None) if follower else None
        if follower is None or notice is None:
            return
        settled = [notice]
        if table_is_right and notice.kind in ("field", "stones"):
            move, settled = adjustment(notice, follower.notices, follower.state)
            if move is None and notice.kind == "stones":
                raise TableError("no_spare_stone", N_("there is no stone to move: correct the counts one by one"))
            if move is None:
                raise TableError("no_spare_cow", N_("there is no cow to move: correct the counts one by one"))
            self._table.submit(move, self._game.revision)
        elif table_is_right and notice.kind == "die":
            self._go_back(notice)
        for one in settled:
            follower.referee.dismiss(one.id)

    def _go_back(self, notice: Notice) -> None:
        """To before the reveal of the earlier of the two turns. Redo brings it all back."""
        game, turn = self._game, min(notice.seen, notice.expected)
        reveals = [index for index, step in enumerate(game.steps) if step.move["type"] == "reveal"]
        while turn <= len(reveals) and len(game.steps) > reveals[turn - 1]:
            game = self._table.take_back(game.revision)

    def _question(self, question_id: int) -> tuple[Follower, RollQuestion]:
        question = self._follower.question if self._follower else None
        if self._follower is None or not isinstance(question, RollQuestion) or question.id != question_id:
            raise StaleRevision
        return self._follower, question

    def _learn(self, game: Snapshot, position: int, evidence: Evidence) -> None:
        if self._lessons:
            self._lessons.teach_roll(game, position, evidence)
