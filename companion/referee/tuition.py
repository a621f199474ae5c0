"""Asks the players about untaught cards, and keeps what they say. Nothing waits for an answer, and none is final."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from companion.games.protocol import Move
from companion.referee.events import Showing
from companion.referee.posterior import RISK
from companion.referee.stories import Story
from companion.referee.verdicts import PictureQuestion
from vision.detections import Point

BACK = 0
"""The answer that a picture is no role."""
_WORTH_ASKING = 0.1
"""The chance that a picture's role is another. One who has named three pictures is not asked about the fourth."""
_SETTLED, _WAS_PLAYED = 0.01, 0.9
"""The same chance for a picture that is learnt, and the least that it was a role card at all."""
_LEFT_LYING = 4.0
"""Seconds before cards that were not seen to turn are asked about."""


class Tuition:
    def __init__(self) -> None:
        self.answers: dict[str, PictureQuestion] = {}
        """By their ids."""
        self._roles: dict[int, int] = {}
        self._seat: tuple[Point, int] | None = None
        """Both as the reveals gave them that are now taken as read."""

    @property
    def roles(self) -> dict[int, int]:
        """By picture, `BACK` included."""
        said = (one for one in self.answers.values() if one.asks == "role" and one.said is not None)
        return self._roles | {one.card.card.number: one.said or BACK for one in said}

    def shift(self, homes: Sequence[Point | None]) -> int | None:
        said = [((one.card.card.x, one.card.card.y), one.said) for one in self.answers.values() if one.asks == "seat"]
        point, seat = next(iter(said), self._seat) or (None, None)
        places = [(math.dist(point, home), place) for place, home in enumerate(homes) if home and point]
        return (min(places)[1] - seat) % len(homes) if places and seat is not None else None

    def review(self, best: Story, moves: Mapping[int, Move | None]) -> None:
        """People have changed or, with None, undone these moves. What they said about a reveal's cards goes with it."""
        changed = [one for at, one in _reveals(best) if at in moves and moves[at] != best.line.steps[at].move]
        pictures = {picture for showing in changed for picture in showing.guesses}
        self.answers = {name: one for name, one in self.answers.items() if one.card.card.number not in pictures}

    def carry_over(self, stories: Sequence[Story], moves: Sequence[Move]) -> None:
        """The search starts again after `moves`, and would forget what their reveals had settled."""
        best, settled = stories[0], settled_roles(stories)
        self.review(best, {at: moves[at] if at < len(moves) else None for at, _ in _reveals(best)})
        kept = (one for at, one in _reveals(best) if at < len(moves) and moves[at] == best.line.steps[at].move)
        for showing in kept:
            self._roles |= {picture: role for picture, role in settled.items() if picture in showing.guesses}
            if _doubt(stories, lambda story: story.legend.shift) < RISK:
                seats = enumerate(best.legend.by_seat(showing.seats))
                self._seat = next((((one.card.x, one.card.y), seat) for seat, one in seats if one), None)

    def question(
        self, stories: Sequence[Story], entered: int, latest: Showing | None, now: float
    ) -> PictureQuestion | None:
        """About the reveals among the `entered` moves, and the `latest` cards if they have plainly been played."""
        showings = [one for at, one in _reveals(stories[0]) if at < entered]
        is_open = latest and (latest.cleared > now or latest == stories[0].last_cards)
        if latest and latest.complete and is_open and _is_played(latest, now):
            showings.append(latest)
        cards = [card for showing in showings for card in showing.seats if card and card.crop]
        cards.sort(key=lambda card: not card.certain)
        questions = [
            PictureQuestion("role", card)
            for card in cards
            if _doubt(stories, lambda story, card=card: story.legend.role(card.card.number)) > _WORTH_ASKING  # type: ignore[misc]
        ]
        if _doubt(stories, lambda story: story.legend.shift) > RISK:
            questions += (PictureQuestion("seat", card) for card in cards[:1])
        return next((one for one in questions if one.id not in self.answers), None)

    def answer(self, question: PictureQuestion, said: int | None) -> None:
        """None takes the answer back."""
        self.answers[question.id] = replace(question, said=said)
        if said is None:
            del self.answers[question.id]


def settled_roles(stories: Sequence[Story]) -> dict[int, int]:
    """By picture."""
    settled, total = {}, sum(story.weight for story in stories)
    for picture, role in stories[0].legend.roles or ():
        weights = _weights(stories, lambda story, picture=picture: story.legend.role(picture))  # type: ignore[misc]
        if weights[role] > max(_WAS_PLAYED * total, (1 - _SETTLED) * sum(weights.values())):
            settled[picture] = role
    return settled


def _reveals(story: Story) -> Iterable[tuple[int, Showing]]:
    return ((at, source) for at, source in enumerate(story.sources) if isinstance(source, Showing))


def _is_played(showing: Showing, now: float) -> bool:
    """Backs are put down too, but all look alike."""
    return showing.cue == "turned" or (len(set(showing.guesses)) > 1 and now - showing.latest >= _LEFT_LYING)


def _doubt(stories: Sequence[Story], view_of: Callable[[Story], int | None]) -> float:
    """The chance that the likeliest view is wrong, among the stories that have one."""
    weights = _weights(stories, view_of).values()
    return 1 - max(weights) / sum(weights) if weights else 0.0


def _weights(stories: Sequence[Story], view_of: Callable[[Story], int | None]) -> dict[int, float]:
    weights: dict[int, float] = defaultdict(float)
    for story in stories:
        if (view := view_of(story)) is not None:
            weights[view] += story.weight
    return weights
