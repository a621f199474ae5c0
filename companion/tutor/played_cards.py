"""Follows the cards of one game before their art is known, and works out what must be asked about them.

An unknown card may be a back. It counts as played only once it has been turned over: it lies where a card of other
art lay in the picture before. Cards that differed and now all look alike have been turned face down instead.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import count

from calibration.lesson import CARD_SETS
from vision.cards import Album, LooseCard
from vision.cards.likeness import Gallery
from vision.cards.quads import axes, length

_SAME_PLACE, _ELSEWHERE, _UNMOVED = 1.0, 1.5, 0.04
"""In card lengths."""

_ids = count(1)


@dataclass(eq=False)
class Laid:
    card: LooseCard
    turned_from: LooseCard | None = None
    spent: bool = False
    """It was played in an earlier turn, or is no role card."""
    disowned: bool = False
    """Nobody played it, so it may be a back."""
    number: int | None = None
    colour_set: int | None = None
    """Both as the album has them."""
    said_seat: int | None = None
    said_number: int | None = None
    id: int = field(default_factory=lambda: next(_ids))

    @property
    def turned(self) -> bool:
        return self.turned_from is not None


@dataclass(frozen=True)
class CardQuestion:
    """Whose card it is, or, once `seat` is known, which number. `choices` are seats or numbers."""

    laid: Laid
    seat: int | None
    choices: tuple[int, ...]

    @property
    def id(self) -> int:
        return 2 * self.laid.id + (self.seat is not None)


@dataclass(frozen=True)
class Turn:
    """What the game says about the cards on the table."""

    sets: Sequence[int | None]
    hands: Sequence[Collection[int]]
    entered: Sequence[int] | None = None
    """The reveal, if it has been entered already."""
    has_gone_on: bool = False
    """Cows have been thrown as if there had been one."""


Played = dict[int, tuple[Laid, int]]
"""Each seat's card, and its number."""


class PlayedCards:
    def __init__(self) -> None:
        self._laid: list[Laid] = []
        self._homes: dict[int, LooseCard] = {}

    @property
    def has_turned(self) -> bool:
        return bool(_turned(self._laid))

    def next_turn(self) -> None:
        for laid in self._laid:
            laid.spent = True

    def ask_again(self, played: Played) -> None:
        """The reveal was undone, so an answer about it may have been wrong."""
        if all(laid.said_seat is None for laid, _ in played.values()):
            return  # The same cards would be entered again at once.
        self._homes = {}
        for laid, _ in played.values():
            laid.spent, laid.said_seat, laid.said_number, laid.id = False, None, None, next(_ids)
        self._laid = [laid for laid, _ in played.values()]

    def see(self, cards: Sequence[LooseCard], album: Album) -> None:
        """`cards` are all that lie on the table, but for the fields."""
        seen = [self._followed(card, album) for card in cards]
        fresh = [laid for laid in _turned(seen) if laid not in self._laid and laid.number is None]
        before = [laid.turned_from for laid in fresh if laid.turned_from]
        if len(fresh) > 1 and _are_alike([laid.card for laid in fresh]) and not _are_alike(before):
            for laid in fresh:
                laid.turned_from = None
        # Players who have begun to answer may clear the cards away before they finish.
        is_answering = any(laid.said_seat is not None for laid in _turned(self._laid))
        if not is_answering or len(_turned(seen)) >= len(_turned(self._laid)):
            self._laid = seen

    def answer(self, question: CardQuestion, choice: int | None) -> None:
        """None says that it is no played card."""
        if choice is None:
            question.laid.spent = question.laid.disowned = True
        elif question.seat is None:
            question.laid.said_seat = choice
        else:
            question.laid.said_seat, question.laid.said_number = question.seat, choice
            asked = Gallery([question.laid.card])
            for other in self._laid:
                if not other.spent and not (other.number or other.said_number) and asked.same_art(other.card):
                    other.said_number = choice

    def read(self, turn: Turn) -> CardQuestion | Played:
        """The next question; or else every seat's card, or none. After a reveal was entered, whichever are clear."""
        faces = self._faces(turn)
        seats = self._seated(faces, turn)
        played: Played = {}
        for seat, laid in sorted(seats.items()):
            number = laid.said_number or laid.number or (turn.entered[seat] if turn.entered and laid.turned else None)
            if number is None or number not in turn.hands[seat]:
                return CardQuestion(laid, seat, tuple(sorted(turn.hands[seat])))
            played[seat] = laid, number
        unseated = [laid for laid in faces if laid not in seats.values()]
        if unseated and len(seats) < len(turn.sets):
            return CardQuestion(unseated[0], None, tuple(seat for seat in range(len(turn.sets)) if seat not in seats))
        if turn.entered:
            return {seat: one for seat, one in played.items() if one[1] == turn.entered[seat]}
        return played if len(played) == len(turn.sets) else {}

    def learn(self, played: Played, album: Album, held: Sequence[int | None]) -> tuple[Album, list[int | None]]:
        """The album with these cards in it, and the set that each seat turned out to hold."""
        sets = [one if one in album.sets else None for one in held]
        for seat, (laid, _) in played.items():
            is_free = laid.colour_set not in [sets[other] for other in played if other < seat]
            if laid.colour_set is not None and is_free and (laid.said_seat == seat or laid.colour_set not in sets):
                sets = [None if one == laid.colour_set else one for one in sets]
                sets[seat] = laid.colour_set
        for seat, (laid, number) in played.items():
            self._homes[seat] = laid.card
            colour_set = sets[seat]
            if colour_set is None:
                album, colour_set = _with_room(album, sets)
            if colour_set is not None and (colour_set, number) not in album.cards:
                album = album.with_card((colour_set, number), laid.card)
            sets[seat] = colour_set if colour_set in album.sets else None
        return album, sets

    def _followed(self, card: LooseCard, album: Album) -> Laid:
        before = min(self._laid, key=lambda laid: laid.card.gap(card), default=None)
        if before is None or before.card.gap(card) > _SAME_PLACE:
            return _identified(card, album, None)
        was = Gallery([before.card])
        if _is_unmoved(card, before.card) and (not before.spent or before.number is None) and was.closest(card):
            return before
        if was.same_art(card):
            before.card = LooseCard(card.quad, before.card.cut)
            return before
        may_be_a_back = before.disowned or not (before.spent or before.number)
        return _identified(card, album, before.card if may_be_a_back else None)

    def _faces(self, turn: Turn) -> list[Laid]:
        players = len(turn.sets)
        fresh = [laid for laid in self._laid if not laid.spent and not _is_discard(laid, turn)]
        faces = [laid for laid in fresh if laid.turned or laid.number]
        turned = [laid for laid in faces if laid.turned]
        if len(faces) > players:
            faces = turned
        if turn.entered is None:
            # Cards that are being sorted lie face up too, but were never face down.
            return faces if len(faces) >= players and (2 * len(turned) >= players or turn.has_gone_on) else []
        placed = [laid for laid in fresh if not self._homes or self._home_of(laid) is not None]
        if not len(faces) < players == len(placed):
            return faces
        # Different numbers that look alike were tapped in before they were turned.
        return faces if len(set(turn.entered)) > 1 and _are_alike([laid.card for laid in placed]) else placed

    def _seated(self, faces: Sequence[Laid], turn: Turn) -> dict[int, Laid]:
        seats = {laid.said_seat: laid for laid in faces if laid.said_seat is not None}
        guesses = {laid: self._likely_seat(laid, turn) for laid in faces if laid.said_seat is None}
        for laid, seat in guesses.items():
            if seat is not None and seat not in seats and list(guesses.values()).count(seat) == 1:
                seats[seat] = laid
        left = [laid for laid in faces if laid not in seats.values()]
        if len(left) == 1 and len(faces) == len(turn.sets):
            seats[min(set(range(len(turn.sets))) - seats.keys())] = left[0]
        return seats

    def _likely_seat(self, laid: Laid, turn: Turn) -> int | None:
        """By its colour and by its place, unless those disagree."""
        by_colour = (
            turn.sets.index(laid.colour_set) if laid.colour_set is not None and laid.colour_set in turn.sets else None
        )
        seats = {by_colour, self._home_of(laid)} - {None}
        return seats.pop() if len(seats) == 1 else None

    def _home_of(self, laid: Laid) -> int | None:
        away = sorted((laid.card.gap(home), seat) for seat, home in self._homes.items())
        is_clear = away and away[0][0] <= _SAME_PLACE and all(gap >= _ELSEWHERE for gap, _ in away[1:])
        return away[0][1] if is_clear else None


def _identified(card: LooseCard, album: Album, turned_from: LooseCard | None) -> Laid:
    likely = album.identify(card)
    return Laid(likely.card, turned_from, number=likely.number, colour_set=likely.colour_set)


def _is_unmoved(card: LooseCard, before: LooseCard) -> bool:
    """Turning a card over always moves it. A shadow or a cow on it does not."""
    drift = min(length(one.quad - before.quad).max() for one in (card, card.turned()))
    return bool(drift < _UNMOVED * length(axes(card.quad)[1]))


def _turned(cards: Sequence[Laid]) -> list[Laid]:
    return [laid for laid in cards if laid.turned and not laid.spent]


def _are_alike(cards: Sequence[LooseCard]) -> bool:
    first = Gallery(cards[:1])
    return all(first.same_art(card) for card in cards[1:])


def _is_discard(laid: Laid, turn: Turn) -> bool:
    if laid.turned or laid.colour_set is None or laid.colour_set not in turn.sets:
        return False
    return laid.number not in turn.hands[turn.sets.index(laid.colour_set)]


def _with_room(album: Album, held: Collection[int | None]) -> tuple[Album, int | None]:
    """A number for a new set. A set that an abandoned game left half learnt gives way."""
    sizes = {one: sum(key[0] == one for key in album.cards) for one in CARD_SETS if one not in held}
    emptiest = min(sizes, key=sizes.__getitem__, default=None)
    return (album, None) if emptiest is None or sizes[emptiest] > 2 else (album.without_set(emptiest), emptiest)
