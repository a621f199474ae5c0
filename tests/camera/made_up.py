"""A game followed from made-up observations: the referee and the follower, with no pictures."""

import itertools
import math
import random
from dataclasses import replace

import numpy as np

from companion.camera.follower import Follower
from companion.camera.watching import Notebook
from companion.match import Entry, Seat
from companion.referee.observations import Layout
from vision.detections import Card, Cow, Crop, Die, Stone
from vision.tracking.sightings import Sighting

HOMES = ((900, 600), (300, 600), (300, 100), (900, 100))
PLACES = {
    "roll": (60, 190, 300, 480),
    "ranch": (350, 220, 570, 480),
    "prairie": (620, 220, 840, 480),
    "supply": (1000, 250, 1250, 450),
}
"""Left, top, right and bottom."""
CHANCES = {"S": 0.999, "f": 0.001, "?": 0.7, "¿": 0.3}
"""That a cow stands, by its letter."""
SECOND_THOUGHTS = 0.75
PATCH = np.full((120, 120, 3), 200, np.uint8)


def outline(place):
    left, top, right, bottom = PLACES[place]
    return (left - 10, top - 10), (right + 10, top - 10), (right + 10, bottom + 10), (left - 10, bottom + 10)


class Sitting:
    """Each method is something that happens at the table, and takes a second or so."""

    def __init__(self, players=3, cards_taught=True, seed=0, door=None, habits=None):
        self.door = door or Notebook([Seat(f"P{seat}", card_set=seat) for seat in range(players)])
        self.random, self.ids, self.now = random.Random(seed), itertools.count(), 0.0
        self.herd, self.showing, self.lying = [], [], {}
        self.follower = self._follower(range(4) if cards_taught else (), habits)

    def _follower(self, card_sets, habits):
        follower = Follower(self.door, self.door.snapshot(), 0, habits)
        follower.look_through((960, 540), card_sets)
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

    def cows(self, poses, place="roll", **how):
        """In free spots. "S" stands and "f" has fallen; "?" and "¿" are the same, but unsure."""
        cows = []
        for pose in poses:
            (x, y), chance = self._free_spot(place, cows), CHANCES[pose]
            cow = Cow(x, y, 40, chance > 0.5, max(chance, 1 - chance), pose in "Sf", 1.0, chance)
            cows.append(self.sighting(cow, crop=Crop(PATCH, (x - 60, y - 60)), **how))
        return cows

    def sighting(self, thing, **how):
        return Sighting(next(self.ids), thing, self.now, **how)

    def gone(self, sightings):
        return [replace(one, left=self.now) for one in sightings]

    def throw(self, poses, place="roll", tumbled=True, **how):
        self.now += 1
        self.herd = self.cows(poses, place, tumbles=3 * tumbled, **how)
        self.see(*self.herd)

    def throw_in(self, poses):
        """Beside the herd that lies there."""
        self.now += 1
        self.herd += (more := self.cows(poses, tumbles=3))
        self.see(*more)

    def look_again(self, index, pose):
        [like], old = self.cows(pose), self.herd[index]
        self.herd[index] = replace(old, thing=replace(like.thing, x=old.thing.x, y=old.thing.y))
        self.see(self.herd[index])

    def pick_up(self):
        self.now += 1
        self.see(*self.gone(self.herd), after=0)
        self.herd = []

    def roll(self, poses, **how):
        self.throw(poses, **how)
        self.pick_up()

    def lay_out(self, die=None, stones=(), **fields):
        """Sets the die, each seat's stones and each field's cows to these counts."""
        if fields and "ranch" not in self.lying:
            self.see(Layout(0, outline("ranch"), outline("prairie")))
        changes = []
        if die and [one.thing.value for one in self.lying.get("die", ())] != [die]:
            changes += self.gone(self.lying.get("die", ()))
            changes += self._hold("die", [self.sighting(self.die_showing(die))])
        for place, count in (*enumerate(stones), *fields.items()):
            there = self.lying.get(place, [])
            more = self.cows("S" * (count - len(there)), place) if place in PLACES else self._stones(place, count)
            changes += self.gone(there[count:]) + more
            self._hold(place, there[:count] + more)
        if changes:
            self.see(*changes, after=1)

    def die_showing(self, face):
        return Die(40 * face, 40, 25, face, 0.99, True)

    def _stones(self, seat, count):
        x, y = HOMES[seat]
        return [self.sighting(Stone(x + 100 + 22 * n, y, 18)) for n in range(len(self.lying.get(seat, ())), count)]

    def _hold(self, place, sightings):
        self.lying[place] = sightings
        return sightings

    def _free_spot(self, place, coming):
        left, top, right, bottom = PLACES[place]
        taken = [one.centre for one in (*coming, *self.herd, *itertools.chain(*self.lying.values()))]
        spots = [(self.random.randrange(left, right), self.random.randrange(top, bottom)) for _ in range(30)]
        return max(spots, key=lambda spot: min((math.dist(spot, other) for other in taken), default=0))

    def card(self, seat, number, at=None, **changes):
        x, y = (side + self.random.uniform(-25, 25) for side in at or HOMES[seat])
        turn = self.random.uniform(-0.4, 0.4)
        corners = tuple((x + 80 * math.cos(turn + a), y + 80 * math.sin(turn + a)) for a in (0.95, 2.19, 4.09, 5.33))
        return replace(Card(x, y, corners, seat, number, 0.99, True, True), **changes)

    def show(self, *cards, turned=True, **table):
        """Takes the last cards away first, and lays the table out."""
        self.clear_cards()
        self.lay_out(**table)
        self.now += 4
        self.showing = [self.sighting(card, turned=turned, crop=Crop(PATCH, (0, 0))) for card in cards]
        self.see(*self.showing)

    def clear_cards(self):
        if self.showing:
            self.see(*self.gone(self.showing))
        self.showing = []

    def turn_up(self, card):
        self.showing.append(self.sighting(card, turned=True))
        self.see(self.showing[-1])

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
