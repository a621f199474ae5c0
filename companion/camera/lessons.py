"""Passes what the referee has settled in one game on to the learner."""

from dataclasses import replace

from companion.camera.follower import Follower
from companion.camera.photos import labelled
from companion.camera.pipeline import Pipeline
from companion.evidence import Evidence, Mark
from companion.match import Snapshot
from vision.cards import LooseCard

_PLAIN = (0.85, 0.95)
"""The confidence from which a cow is learnt, in a settled roll and in one in doubt."""


class Lessons:
    """A lesson is given again, or withdrawn, when the move that it came from changes."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline, self._learner, self._tenure = pipeline, pipeline.learner, pipeline.tenure
        self._known = self._pictures = self._learner.album.pictures
        self._rolls: dict[int, tuple[Mark, ...]] = {}
        self._is_over = False
        self._given_at: object = None

    def take_from(self, follower: Follower) -> None:
        game = follower.game
        if self._given_at == (given_at := (game.revision, follower.ruling.roles)):
            return
        self._given_at = given_at
        self._teach_pictures(follower)
        if self._learner.library.active is None:
            self._teach_rolls(game)
        if game.state.finished and not self._is_over:
            self._learner.keep_habits(self._tenure, follower.ruling.habits.carried_over())
        self._is_over = game.state.finished

    def teach_roll(self, game: Snapshot, position: int, evidence: Evidence) -> None:
        """As the players corrected or answered it. A taught camera learns only what it had wrong or doubted."""
        is_taught = self._learner.library.active is not None
        marks = zip(evidence.cows, evidence.reading, strict=False)
        news = (
            cow for cow, read in marks if cow.standing != read.standing or (cow.sure and not read.sure) or not is_taught
        )
        self._teach(game, position, replace(evidence, cows=tuple(news)))

    def _teach_pictures(self, follower: Follower) -> None:
        seen, roles = self._pipeline.pictures, follower.ruling.roles
        if seen is None:
            return
        pictures: dict[int, LooseCard] = {role: card for role, card in self._known.items() if role not in roles}
        for role in set(roles.values()):
            if card := seen.best_of([picture for picture in roles if roles[picture] == role]):
                pictures[role] = card
        if pictures != self._pictures:
            self._pictures = pictures
            self._learner.label_pictures(self._tenure, pictures)

    def _teach_rolls(self, game: Snapshot) -> None:
        """A roll in doubt has its plain cows too, and the sooner there is a profile the more rolls it reads."""
        for position, step in enumerate(game.steps):
            if step.by == "camera" and step.move["type"] == "roll" and step.evidence:
                pairs, least = zip(step.evidence.cows, step.evidence.reading, strict=False), _PLAIN[bool(step.doubt)]
                cows = tuple(cow for cow, read in pairs if read.confidence > least and cow.standing == read.standing)
                if cows != self._rolls.get(position, ()):
                    self._rolls[position] = cows
                    self._teach(game, position, replace(step.evidence, cows=cows))

    def _teach(self, game: Snapshot, position: int, evidence: Evidence) -> None:
        if placed := labelled(evidence):
            self._learner.label_cows(self._tenure, f"{game.started:%Y%m%d%H%M%S}:{position + 1}", *placed)
