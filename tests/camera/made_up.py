"""A game followed from made-up sightings: the referee and the follower, with no pictures."""

import math
import random
from dataclasses import replace

from companion.camera.follower import Follower
from companion.camera.watching import Notebook
from companion.match import Seat
from companion.referee.looks import AreaLook, CardLook, Survey
from vision.detections import Card, Cow

HOMES = ((900, 600), (300, 600), (300, 100), (900, 100))


class Sitting:
    """Each method is something that happens at the table, and takes a second or so."""

    def __init__(self, players=3, cards_taught=True, seed=0, door=None):
        self.door = door or Notebook([Seat(f"P{seat}", card_set=seat) for seat in range(players)])
        self.follower = Follower(self.door, self.door.snapshot(), range(4) if cards_taught else ())
        self.random = random.Random(seed)
        self.lying = ()
        self.face_up = ()
        self.see(AreaLook(0.0), CardLook(0.0))

    @property
    def state(self):
        return self.door.snapshot().state

    @property
    def moves(self):
        return [dict(step.move) for step in self.door.snapshot().steps]

    @property
    def story(self):
        """The moves in brief: a list of cards for a reveal, a number for a roll."""
        return [move.get("cards", move.get("standing", move["type"])) for move in self.moves]

    @property
    def question(self):
        return self.follower.ruling.question

    @property
    def notices(self):
        return [(notice.kind, notice.field, notice.seen, notice.expected) for notice in self.follower.ruling.notices]

    def see(self, *looks, after=1.0, survey=None):
        now = self.follower.now = self.follower.now + after
        self.follower.hear([replace(look, time=now) for look in looks], lambda: survey and replace(survey, time=now))

    def wait(self, seconds):
        self.see(after=seconds)

    def cows(self, poses):
        """In new places. "S" stands and "f" has fallen; "?" and "¿" are the same, but unsure."""
        taken = {(round(cow.x / 60), round(cow.y / 60)) for cow in self.lying}
        cells = self.random.sample(sorted({(x, y) for x in range(12) for y in range(8)} - taken), len(poses))
        jitter = self.random.uniform
        return tuple(
            Cow(60 * x + jitter(-9, 9), 60 * y + jitter(-9, 9), 40, pose in "S?", 0.9, pose in "Sf")
            for (x, y), pose in zip(cells, poses, strict=True)
        )

    def lay(self, cows, **look):
        self.lying = tuple(cows)
        self.see(AreaLook(0, self.lying, **look))

    def throw(self, poses, **look):
        self.lay(self.cows(poses), **look)

    def add(self, poses):
        self.lay(self.lying + self.cows(poses))

    def change(self, index, touched=False, **changes):
        self.lay([replace(cow, **changes) if n == index else cow for n, cow in enumerate(self.lying)], touched=touched)

    def clear(self):
        self.lay(())

    def roll(self, poses):
        self.throw(poses)
        self.clear()

    def card(self, seat, number, at=None, **changes):
        x, y = (side + self.random.uniform(-25, 25) for side in at or HOMES[seat])
        turn = self.random.uniform(-0.4, 0.4)
        corners = tuple((x + 80 * math.cos(turn + a), y + 80 * math.sin(turn + a)) for a in (0.95, 2.19, 4.09, 5.33))
        return replace(Card(x, y, corners, seat, number, 0.99, True, True), **changes)

    def show(self, *cards, survey=None):
        self.face_up = cards
        self.see(CardLook(0, cards), survey=survey)

    def reveal(self, *numbers, **table):
        """Clears the last turn's cards first. None is a card that the camera cannot see."""
        self.show()
        self.wait(2)
        cards = (self.card(seat, number) for seat, number in enumerate(numbers) if number)
        self.show(*cards, survey=Survey(0, **table) if table else None)

    def tap(self, kind, **values):
        self.door.submit({"type": kind, **values}, self.door.snapshot().revision)
        self.noticed()

    def noticed(self):
        """The camera looks at the rolling area again after anything is tapped."""
        self.follower.catch_up()
        self.see(AreaLook(0, self.lying, touched=False), after=0.1)
