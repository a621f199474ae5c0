"""How well a showing of cards serves as a reveal, and how easily it is explained as something else."""

import heapq
import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import product

from companion.games.protocol import Move
from companion.games.ushikoro import CARDS
from companion.referee.events import SeatCard, Showing
from companion.referee.habits import Deed
from companion.referee.legend import Hints, Legend
from companion.referee.stories import Story

_MISREAD = {"certain": 0.0003, "blemished": 0.003, "colour unclear": 0.03, "unclear": 0.12}
"""The weight of each other number, against the one that was read. `benchmarks.cards` has too few misreadings to count
these from, so they are cautious: a certain card can still be overruled by the rules, and an unclear one by a roll."""
_PLAINLY_ITS_PICTURE = 0.8
"""The confidence above which an untaught card that is not just like its picture has only a finger or glare on it."""
_ALSO_MISSING = 0.25
"""That a reveal with a card unseen has another."""
_IDLE_CARDS = 0.3
"""Showings that are no reveal, for each one that is. Their own habits say what they look like."""
_MOST_READINGS = 64
_AT_ITS_PLACE = 1.0
"""In card lengths."""


def as_reveal(showing: Showing, story: Story, hints: Hints | None) -> list[tuple[Move, float, Legend]]:
    """Each reveal that it may be, with its weight and what that makes of any new pictures."""
    state = story.line.state
    if state.awaiting is None or state.awaiting.kind != "reveal":
        return []
    manner = story.habits.likelihood(*reveal_deeds(showing, story))
    manner *= _ALSO_MISSING ** max(0, showing.seats.count(None) - 1)
    readings = _readings(showing.seats, state.hands, story.legend, tuple(hints.roles.items()) if hints else ())
    return [(move, manner * weight, legend) for move, weight, legend in readings]


def reveal_deeds(showing: Showing, story: Story) -> list[Deed]:
    seen = Deed("reveal.seen", "all" if showing.complete else "short")
    return [Deed("reveal.cue", showing.cue), seen, *_place("reveal.place", showing, story)]


def as_tapped(showing: Showing, story: Story, hints: Hints | None) -> Legend | None:
    """The legend by which it shows the cards that were entered just before, if there is one."""
    if story.sources[-1:] != (None,) or not showing.complete or "cards" not in story.line.move:
        return None
    pictures = [one.card.number for one in showing.seats if one] if showing.cue == "turned" else []
    ways = sorted(story.legend.extensions(pictures, hints.roles if hints else {}), key=lambda way: -way[1])
    return next(
        (legend for legend, _ in ways if list(legend.showing(showing).guesses) == story.line.move["cards"]), None
    )


def as_no_reveal(showing: Showing, story: Story) -> tuple[float, list[Deed]]:
    """Cards are sorted, set aside face up and taken back. One that a cow lands on is read anew."""
    if not showing.complete:
        deeds = [Deed("idle cards.kind", "a few"), Deed("idle cards.cue of a few", showing.cue)]
    else:
        deeds = [Deed("idle cards.kind", "played" if _were_played(showing, story) else showing.cue)]
    deeds += _place("idle cards.place", showing, story)
    return _IDLE_CARDS * story.habits.likelihood(*deeds), deeds


def _were_played(showing: Showing, story: Story) -> bool:
    hands = zip(story.legend.showing(showing).numbers, story.line.state.hands, strict=True)
    return any(card is not None and card not in hand for card, hand in hands)


def _place(habit: str, showing: Showing, story: Story) -> list[Deed]:
    last = cards.seats if (cards := story.last_cards) else ()
    pairs = [(now.card, then.card) for now, then in zip(showing.seats, last, strict=False) if now and then]
    usual = sum(math.dist((now.x, now.y), (then.x, then.y)) < _AT_ITS_PLACE * now.size for now, then in pairs)
    return [Deed(habit, "usual" if 2 * usual >= len(pairs) else "other")] if pairs else []


@lru_cache(maxsize=512)
def _readings(
    places: tuple[SeatCard | None, ...],
    hands: tuple[tuple[int, ...], ...],
    known: Legend,
    said: tuple[tuple[int, int], ...],
) -> list[tuple[Move, float, Legend]]:
    seats, readings = known.by_seat(places), []
    for legend, chance in known.extensions([one.card.number for one in seats if one], dict(said)):
        choices = [_choices(one, hand, known, legend) for one, hand in zip(seats, hands, strict=True)]
        readings += [(chance * math.prod(weight for _, weight in cards), cards, legend) for cards in product(*choices)]
    likeliest = heapq.nlargest(_MOST_READINGS, readings, key=lambda reading: reading[0])
    return [
        ({"type": "reveal", "cards": [card for card, _ in cards]}, weight, legend)
        for weight, cards, legend in likeliest
    ]


def _choices(shown: SeatCard | None, hand: Sequence[int], known: Legend, legend: Legend) -> list[tuple[int, float]]:
    """Each card that it may be, against one that is any of the four. A new picture cannot be misread."""
    if shown is None:
        return [(card, 1 / len(hand)) for card in hand]
    role, card = legend.role(shown.card.number), shown.card
    is_blemished = card.sure and card.confidence > _PLAINLY_ITS_PICTURE
    how = (
        "certain"
        if shown.certain
        else "colour unclear"
        if card.number_sure
        else "blemished"
        if is_blemished
        else "unclear"
    )
    misread = _MISREAD[how] if known.role(card.number) else 0
    usual = (1 + misread * (len(CARDS) - 1)) * len(hand) / len(CARDS)
    return [(one, (1 if one == role else misread) / usual) for one in hand if one == role or misread]
