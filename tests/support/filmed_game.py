"""A game of Ushikoro acted out on film by players who follow the rules, with the record that it should give."""

from companion.games.ushikoro import USHIKORO
from models.training.film import Film
from vision.sources import Stream

FIELDS = ("ranch", "prairie")
DEMO_MOVES = ([4, 4, 1], 1, [2, 2, 3], 5, [3, 1, 4], 3, 3, 1, [3, 1, 1], 1, [2, 2, 4], 1, [1, 3, 2], 2, 5, 4)


class FilmedGame:
    """`pause` is how long the table is left alone after each thing that is done."""

    def __init__(self, players, pause=0.7, face_up_discards=False, **film):
        self.film = Film(**film)
        self.table = self.film.table
        self.seats = range(players)
        self.state = USHIKORO.start(players).state
        self.moves = []
        self.pause = pause
        self._face_up_discards = face_up_discards
        self._cards_out = False
        self._match_the_score()
        self.film.hold(pause)

    def play(self, *moves):
        """A list is a reveal, and a number a roll."""
        for move in moves:
            self.reveal(move) if isinstance(move, list) else self.roll(move)
        return self

    def note(self, kind, **values):
        self.moves.append({"type": kind, **values})
        self.state = self.state.apply(self.moves[-1]).state

    def lay_cards(self, cards):
        """Settles the last turn, and lays this one's cards face down."""
        with self.film.hand("prairie", seat=1):
            self.table.put_cows("roll")
            self._match_the_score()
            for seat in self.seats:
                if self._cards_out:
                    self.table.discard(seat, self._face_up_discards)
                if self.state.turn == 4:
                    self.table.take_back_discards(seat)
                self.table.lay_card(seat, cards[seat], face_up=False)
        self._cards_out = True
        self.film.hold(self.pause + 0.5)

    def reveal(self, cards, one_by_one=False):
        self.lay_cards(cards)
        for together in ([seat] for seat in self.seats) if one_by_one else [self.seats]:
            with self.film.hand(together[0]):
                for seat in together:
                    self.table.turn_card(seat)
            self.film.hold(self.pause)
        self.note("reveal", cards=cards)

    def throw(self, standing, fallen, **hand):
        """Takes up the awaited herd and throws so many of them, without noting a move."""
        awaiting = self.state.awaiting
        with self.film.hand(awaiting.field, seat=awaiting.seat):
            self.table.put_cows("roll")
            self._match_the_score(held=awaiting.field)
        self.film.hold(0.4)
        with self.film.hand("roll", seat=awaiting.seat, **hand):
            self.table.put_cows("roll", standing, fallen)

    def roll(self, standing, left_for=None, **hand):
        self.throw(standing, self.state.awaiting.cows - standing, **hand)
        self.film.hold(self.pause if left_for is None else left_for)
        self.note("roll", standing=standing)
        self.pick_up()

    def pick_up(self):
        with self.film.hand("roll"):
            self.table.put_cows("roll")

    def clear_up(self):
        with self.film.hand("prairie"):
            self._match_the_score()
        self.film.hold(self.pause)

    def _match_the_score(self, held=None):
        for field in FIELDS:
            self.table.set_herd(field, 0 if field == held else getattr(self.state, field))
        for seat in self.seats:
            self.table.set_herd(seat, self.state.cows[seat])
            self.table.set_stones(seat, self.state.stones[seat])
        if held is None:
            self.table.set_die(self.state.turn, self.state.holder)


class FilmStream(Stream):
    """A film's frames as a recording, without the cost of a video file."""

    def __init__(self, film):
        self._frames = film.frames()

    def grab(self):
        time, self._image = next(self._frames, (None, None))
        if time is None:
            raise EOFError
        return time

    def retrieve(self):
        return self._image

    def close(self):
        self._frames.close()
