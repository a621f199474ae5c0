"""A game followed from made-up observations: the referee and the follower, with no pictures."""

import itertools
import math
import random
from dataclasses import replace
from types import SimpleNamespace

import numpy as np

from companion.camera.follower import Follower
from companion.camera.watching import Notebook
from companion.match import Entry, Seat
from companion.referee.observations import Herd, SeenCow, Showing, Tally
from vision.detections import Card, Cow, Crop

HOMES = ((900, 600), (300, 600), (300, 100), (900, 100))
CHANCES = {"S": 0.999, "f": 0.001, "?": 0.7, "¿": 0.3}
"""That a cow stands, by its letter."""
SECOND_THOUGHTS = 0.75
_PATCH = np.full((120, 120, 3), 200, np.uint8)


class Sitting:
    """Each method is something that happens at the table, and takes a second or so."""

    def __init__(self, players=3, cards_taught=True, seed=0, door=None, taught=True):
        self.door = door or Notebook([Seat(f"P{seat}", card_set=seat) for seat in range(players)])
        self.random, self.ids, self.now = random.Random(seed), itertools.count(), 0.0
        self.herd = self.showing = None
        self.follower = self._follower(range(4) if cards_taught else (), taught)

    def _follower(self, card_sets, taught):
        follower = Follower(self.door, self.door.snapshot(), 0)
        follower.look_through((960, 540), SimpleNamespace(card_sets=card_sets) if taught else None)
        return follower

    @property
    def game(self):
        return self.door.snapshot()

    @property
    def state(self):
        return self.game.state

    @property
    def moves(self):
        return [dict(move) for move in self.game.moves]

    @property
    def story(self):
        """The moves in brief: a list of cards for a reveal, a number for a roll."""
        return [move.get("cards", move.get("standing", move["type"])) for move in self.moves]

    @property
    def rolls(self):
        return [roll.standing for roll in self.game.rolls]

    @property
    def doubts(self):
        return {position: self.game.steps[position].doubt.reason for position in self.game.doubts}

    @property
    def question(self):
        return self.follower.question

    @property
    def notices(self):
        return self.follower.notices

    def see(self, *observations, after=0.1):
        self.now += after
        self.follower.hear(observations, self.now)
        self.now += SECOND_THOUGHTS
        self.follower.hear((), self.now)

    def wait(self, seconds):
        self.see(after=seconds)

    def cows(self, poses, **seen):
        """In new places. "S" stands and "f" has fallen; "?" and "¿" are the same, but unsure."""
        cows = []
        for pose in poses:
            x, y, chance = self.random.randrange(60, 900), self.random.randrange(60, 480), CHANCES[pose]
            cow = Cow(x, y, 40, chance > 0.5, max(chance, 1 - chance), pose in "Sf", 1.0, chance)
            cows.append(SeenCow(next(self.ids), cow, crop=Crop(_PATCH, (x - 60, y - 60)), **seen))
        return tuple(cows)

    def throw(self, poses, on_field=False, tally=None, **herd):
        self.now += 1
        self.herd = Herd(next(self.ids), self.now, self.cows(poses, on_field=on_field), tally=tally or Tally(), **herd)
        self.see(self.herd)

    def throw_in(self, poses):
        """Beside the herd that lies there."""
        self.now += 1
        self.see(Herd(next(self.ids), self.now, self.cows(poses), beside=self.herd.id))

    def look_again(self, index, pose, **seen):
        cows = list(self.herd.cows)
        [like] = self.cows(pose)
        cows[index] = replace(cows[index], cow=replace(like.cow, x=cows[index].cow.x, y=cows[index].cow.y), **seen)
        self.herd = replace(self.herd, cows=tuple(cows))
        self.see(self.herd)

    def pick_up(self):
        self.herd = replace(self.herd, lying=False)
        self.see(self.herd, after=1)

    def roll(self, poses, **herd):
        self.throw(poses, **herd)
        self.pick_up()

    def card(self, seat, number, at=None, **changes):
        x, y = (side + self.random.uniform(-25, 25) for side in at or HOMES[seat])
        turn = self.random.uniform(-0.4, 0.4)
        corners = tuple((x + 80 * math.cos(turn + a), y + 80 * math.sin(turn + a)) for a in (0.95, 2.19, 4.09, 5.33))
        return replace(Card(x, y, corners, seat, number, 0.99, True, True), **changes)

    def show(self, *cards, turned=True, **tally):
        """Takes the last cards away first."""
        if self.showing:
            self.see(replace(self.showing, lying=False))
        self.now += 2
        crops = (Crop(_PATCH, (0, 0)),) * len(cards)
        self.showing = Showing(
            next(self.ids), self.now, cards, turned * len(cards), True, self.now, Tally(**tally), crops
        )
        self.see(self.showing)

    def turn_up(self, card):
        showing = self.showing
        self.showing = replace(showing, cards=(*showing.cards, card), turned=showing.turned + 1, latest=self.now)
        self.see(self.showing)

    def reveal(self, *numbers, **how):
        """None is a card that the camera cannot see."""
        self.show(*(self.card(seat, number) for seat, number in enumerate(numbers) if number), **how)

    def give(self, position, move):
        """Taps a move in, or settles it if the camera has guessed it."""
        if position == len(self.moves):
            self.door.enter(Entry(move), self.game.revision)
        else:
            self.door.reread(len(self.moves), {position: Entry(move)}, self.game.revision)
        self.wait(0.6)

    def tap(self, kind, **values):
        self.give(len(self.moves), {"type": kind, **values})
