"""When the cards count: every seat shows exactly one new card that is still in its hand."""

import math
import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from companion.referee.looks import CardLook
from companion.referee.seating import Shown, seat_cards
from companion.referee.tracks import Track, follow
from companion.referee.verdicts import CardQuestion, Play
from vision.detections import Point

Hands: TypeAlias = Sequence[Sequence[int]]

_UNCLEAR_PATIENCE = 1.0
_MISSING_PATIENCE = 4.0
"""Seconds before asking. Cards are often turned one by one."""
_MOST_LOOKS = 120


@dataclass(frozen=True)
class _Seen:
    time: float
    tracks: tuple[Track, ...]


@dataclass(frozen=True)
class Show:
    """One turning-up of cards, as it was at its fullest."""

    start: float
    time: float
    seats: tuple[Shown | None, ...]
    end: float = math.inf

    @property
    def numbers(self) -> tuple[int | None, ...]:
        return tuple(one.card.number if one and one.certain else None for one in self.seats)

    @property
    def guesses(self) -> tuple[int | None, ...]:
        return tuple(one.card.number if one else None for one in self.seats)

    @property
    def complete(self) -> bool:
        return None not in self.numbers

    @property
    def fullness(self) -> tuple[int, int]:
        return -self.guesses.count(None), -self.numbers.count(None)


@dataclass(frozen=True)
class Reveals:
    sets: tuple[int | None, ...]
    """Each seat's colour set, or None if its cards are tapped in."""
    distrust_next: bool = True
    """Cards in the next look were lying there already."""
    tracks: tuple[Track, ...] = ()
    next_id: int = 0
    queue: tuple[_Seen, ...] = ()
    used: frozenset[int] = frozenset()
    last: tuple[int, ...] = ()
    """The last reveal, until its cards have been seen to go."""
    owed: tuple[int | None, ...] = ()
    """Cards of the last reveal that were tapped in before the camera saw them."""
    homes: tuple[Point | None, ...] = ()

    def see(self, look: CardLook) -> "Reveals":
        tracks = follow(self.tracks, look, self.next_id)
        visible = tuple(track for track in tracks if track.missing_since is None)
        queue = (*self.queue, _Seen(look.time, visible))[-_MOST_LOOKS:]
        known = {track.id for seen in queue for track in seen.tracks} | {track.id for track in tracks}
        used = known if self.distrust_next else self.used & known
        next_id = max(self.next_id, *(track.id + 1 for track in tracks), 0)
        seen = replace(self, tracks=tracks, next_id=next_id, queue=queue, used=frozenset(used), distrust_next=False)
        return seen._paid_from(visible)

    def show(self, hands: Hands, throws: Sequence[float]) -> Show | None:
        """The show that stands for the awaited reveal. `throws` are the times of rolls not yet used."""
        return next(self._turns(hands, throws), None)

    def show_of(self, cards: tuple[int, ...], hands: Hands, throws: Sequence[float]) -> Show | None:
        """The show in which the camera saw these cards, if it did."""
        alike = [s for s in self._turns(hands, throws) if any(map(operator.eq, s.guesses, cards))]
        agreeing = (s for s in alike if all(seen in (None, card) for seen, card in zip(s.numbers, cards, strict=True)))
        return next(agreeing, alike[0] if alike else None)

    def judge(self, hands: Hands, throws: Sequence[float], now: float) -> Play | CardQuestion | None:
        if (show := self.show(hands, throws)) is None:
            return None
        if show.complete:
            return Play({"type": "reveal", "cards": list(show.numbers)})
        missing = sum(card is None and own is not None for card, own in zip(show.guesses, self.sets, strict=True))
        patience = {0: _UNCLEAR_PATIENCE, 1: _MISSING_PATIENCE}.get(missing, math.inf)
        if show.end < math.inf or now - show.time >= patience or any(throw >= show.start for throw in throws):
            return CardQuestion(round(show.start * 1000), show.numbers, show.guesses)
        return None

    def next_turn_at(self, hands: Hands, playing: tuple[int, ...]) -> float:
        """When the next turn's cards were shown, if they were while this one is still being entered."""
        return next((s.start for s in self._shows(hands) if s.complete and s.numbers != playing), math.inf)

    def revealed(self, cards: tuple[int, ...], show: Show | None) -> "Reveals":
        """After the reveal was entered, by whoever. `show` is where the camera saw it, if it did."""
        homes = list(self.homes or (None,) * len(cards))
        owed: list[int | None] = list(cards)
        for seat, one in enumerate(show.seats if show else ()):
            if one and one.card.number == cards[seat]:
                homes[seat], owed[seat] = (one.card.x, one.card.y), None
        after = replace(self.used_until(show.time) if show else self, last=cards, owed=tuple(owed), homes=tuple(homes))
        for seen in after.queue:
            after = after._paid_from(seen.tracks)
        return after

    def used_until(self, time: float) -> "Reveals":
        """Cards face up by `time` do not belong to a later turn."""
        old = {track.id for seen in self.queue if seen.time <= time for track in seen.tracks}
        past = [seen for seen in self.queue if seen.time <= time]
        return replace(self, used=self.used | old, queue=self.queue[max(0, len(past) - 1) :])

    def abandoned(self) -> "Reveals":
        return replace(self, queue=(), used=frozenset(track.id for track in self.tracks), last=(), owed=())

    def _paid_from(self, tracks: tuple[Track, ...]) -> "Reveals":
        owed, used = list(self.owed), set(self.used)
        playing = set(zip(self.sets, self.last, strict=False))
        faces = [(track, (track.card.colour_set, track.card.number)) for track in tracks]
        cleared_away = tuple(owed) != self.last and not any(face in playing for _, face in faces)
        other_turn = any(face not in playing and t.card.sure and t.id not in used for t, face in faces)
        if cleared_away or other_turn:
            return replace(self, owed=())
        for track in tracks:
            for seat, number in enumerate(owed):
                own = track.card.colour_set == self.sets[seat] or not track.card.sure
                if own and track.card.number == number and track.id not in used:
                    owed[seat] = None
                    used.add(track.id)
        return replace(self, owed=tuple(owed), used=frozenset(used))

    def _turns(self, hands: Hands, throws: Sequence[float]) -> Iterator[Show]:
        return (show for show in self._shows(hands) if show.end == math.inf or _was_played(show, throws))

    def _shows(self, hands: Hands) -> Iterator[Show]:
        """In order. A show lasts for as long as any of its cards stays face up."""
        show, members, cleared = None, set[int](), not self.last
        last = set(zip(self.sets, self.last, strict=False))
        for seen in self.queue:
            cleared = cleared or not any((t.card.colour_set, t.card.number) in last for t in seen.tracks)
            fresh = [track for track in seen.tracks if track.id not in self.used]
            seats = seat_cards([track.card for track in fresh], self.sets, hands, self.homes)
            seated = [track for track in fresh if any(one and one.card is track.card for one in seats)]
            if show and not members & {track.id for track in fresh}:
                yield replace(show, end=seen.time)
                show, members = None, set()
            if not seated:
                continue
            members |= {track.id for track in seated}
            now = Show(min(track.born for track in seated), seen.time, seats)
            if now.numbers == self.last and not cleared:
                # The same cards again, never seen to go: they may only have been moved.
                now = replace(now, seats=tuple(one and Shown(one.card, False) for one in seats))
            if now.complete:
                yield now
            if (
                show is None
                or now.fullness > show.fullness
                or (now.fullness == show.fullness and now.guesses != show.guesses)
            ):
                show = now
        if show:
            yield show


def _was_played(show: Show, throws: Sequence[float]) -> bool:
    """Whether a show that was never read whole was a turn, rather than a card flashed or a false start."""
    if any(show.start <= throw <= show.end for throw in throws):
        return True
    missing = show.guesses.count(None)
    return missing == 0 or (2 * missing <= len(show.seats) and show.end - show.time >= _MISSING_PATIENCE)
