"""A game of Ushikoro acted out on film by players who follow the rules, with the record that it should give."""

from companion.games.ushikoro import USHIKORO
from models.training.film import Film
from vision.sources import Stream

FIELDS = ("ranch", "prairie")
DEMO_MOVES = ([4, 4, 1], 1, [2, 2, 3], 5, [3, 1, 4], 3, 3, 1, [3, 1, 1], 1, [2, 2, 4], 1, [1, 3, 2], 2, 5, 4)


class FilmedGame:
    """`pause` is how long the table is left alone after each thing that is done."""

    def __init__(self, players, pause=0.7, face_up_discards=False, stones_in_view=True, supply=False, **film):
        self.film = Film(**film)
        self.table = self.film.table
        self.seats = range(players)
        self.state = USHIKORO.start(players).state
        self.moves = []
        self.pause = pause
        self._face_up_discards, self._stones_in_view = face_up_discards, stones_in_view
        self._cards_out, self._supply = False, supply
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
            self._clear_the_throws()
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

    def sort_cards(self, on_top):
        """Everyone's cards lie face up in a pile for a while, and are taken up."""
        for shown in (True, False):
            with self.film.hand("prairie", seat=1):
                for seat in self.seats:
                    self.table.remove_card(seat)
                    self.table.take_back_discards(seat)
            self.film.hold(self.pause + 2.5 * (shown and self._cards_out))
            self._cards_out = False
            for seat in self.seats if shown else ():
                with self.film.hand(seat):
                    self.table.lay_card(seat, on_top[seat])
            self.film.hold(2 * self.pause * shown)

    def look_at_cards(self, seat):
        for fan in (self.state.hands[seat], ()):
            with self.film.hand(seat):
                self.table.fan_cards(seat, fan)
            self.film.hold(self.pause)

    def take_up_the_herd(self):
        awaiting = self.state.awaiting
        with self.film.hand(awaiting.field, seat=awaiting.seat):
            self._clear_the_throws()
            self._match_the_score(held=awaiting.field)
        self.film.hold(0.4)

    def throw(self, standing, fallen, place="roll"):
        """Takes up the awaited herd and throws so many of them, without noting a move."""
        self.take_up_the_herd()
        self.film.throw(place, standing, fallen, self.state.awaiting.seat)

    def roll(self, standing, left_for=None, place="roll"):
        self.throw(standing, self.state.awaiting.cows - standing, place)
        self.film.hold(self.pause if left_for is None else left_for)
        self.note("roll", standing=standing)
        self.pick_up(place)

    def pick_up(self, place="roll"):
        with self.film.hand(place):
            self.table.put_cows(place)

    def clear_up(self):
        with self.film.hand("prairie"):
            self._match_the_score()
        self.film.hold(self.pause)

    def _clear_the_throws(self):
        for place in ("roll", "far"):
            self.table.put_cows(place)

    def _match_the_score(self, held=None):
        for field in FIELDS:
            self.table.set_herd(field, 0 if field == held else getattr(self.state, field))
        for seat in self.seats:
            self.table.set_herd(seat, self.state.cows[seat])
            self.table.set_stones(seat, self.state.stones[seat] * self._stones_in_view)
        for what, put in (("cows", self.table.set_herd), ("stones", self.table.set_stones)) if self._supply else ():
            put(f"spare {what}", self.state.count(what, "supply"))
        if held is None:
            self.table.set_die(self.state.turn, self.state.holder)


class FilmStream(Stream):
    """A film's frames as a recording, without the cost of a video file."""

    def __init__(self, film, camera=None):
        """`camera` may spoil each frame, given its time."""
        self._frames, self._camera = film.frames(), camera or (lambda _time, image: image)

    def grab(self):
        self._time, self._image = next(self._frames, (None, None))
        if self._time is None:
            raise EOFError
        return self._time

    def retrieve(self):
        return self._camera(self._time, self._image)

    def close(self):
        self._frames.close()
