"""The referee at a table whose cards it has never seen, from made-up observations."""

import random
from dataclasses import replace

import pytest

from companion.camera.answers import Answers
from companion.match import Seat
from companion.referee.tuition import BACK
from tests.camera.made_up import HOMES, PATCH
from tests.camera.whole_table import WholeTable, random_game
from vision.detections import Crop, Die

PICTURES = {1: 8, 2: 6, 3: 9, 4: 7}
A_BACK = 5
THREE_TURNS = ([1, 3, 4], 1, 2, 0, [4, 2, 2], 1, [3, 1, 1], 2)


class FirstGame(WholeTable):
    """The die lies with its holder, unless it is `parked`. `pictures` are what the camera calls each role's."""

    def __init__(self, players=3, ways=(), parked=False, pictures=PICTURES, **how):
        self.parked, self.pictures, self.players = parked, pictures, players
        super().__init__(players, ways, cards_taught=False, **how)

    def card(self, seat, number, at=None, **changes):
        return replace(super().card(seat, self.pictures.get(number, number), at, **changes), colour_set=None)

    def die_showing(self, face):
        x, y = (600, 100) if self.parked else HOMES[(face - 1) % self.players]
        return Die(x - 90, y, 25, face, 0.99, True)

    def reveal(self, *numbers, turned=True):
        if turned:
            self.lay_backs()
            backs, self.now = self.showing, self.now + 1
            self.showing = [self.sighting(self.card(*one), crop=Crop(PATCH, (0, 0))) for one in enumerate(numbers)]
            self.see(*self.gone(backs), *self.showing)
        else:
            super().reveal(*numbers, turned=False)

    def lay_backs(self):
        self.show(*(self.card(seat, A_BACK) for seat in range(self.players)), turned=False)

    @property
    def asked(self):
        return self.follower.ruling.picture_question

    def answer(self, answer, question=None):
        Answers(self.door, self.follower, None, self.game.revision).name_picture(question or self.asked.id, answer)
        self.wait(1)

    def answer_truly(self):
        """Gives how many questions that took."""
        roles, count = {picture: role for role, picture in self.pictures.items()}, 0
        while asked := self.asked:
            card = asked.card.card
            seat = min(range(self.players), key=lambda seat: abs(complex(*HOMES[seat]) - complex(card.x, card.y)))
            self.answer(seat if asked.asks == "seat" else roles[card.number])
            count += 1
        return count

    def reveal_only(self, *cards):
        self.reveal(*cards)
        self.wait(2)


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("ways", [(), ("slapping", "dropping", "homing")], ids=["plain", "hasty"])
def test_play_alone_settles_the_roles_and_the_seats(players, ways):
    at = FirstGame(players, ways, seed=players)
    for move, _ in random_game(players, random.Random(players)):
        at.act(move)
    at.clear_cards()
    at.wait(5)
    assert (at.moves, set(at.doubts.values()) - {"choice"}) == (at.played, set())
    assert at.follower.ruling.roles.items() <= {(picture, role) for role, picture in PICTURES.items()}


def test_backs_are_neither_asked_about_nor_entered_however_long_they_lie():
    at = FirstGame()
    at.lay_backs()
    at.wait(60)
    assert (at.moves, at.asked, at.question) == ([], None, None)


def test_a_guess_at_the_cards_is_not_announced_until_play_goes_on():
    at = FirstGame()
    at.reveal_only(1, 3, 4)
    assert (at.moves, at.asked.asks) == ([], "role")
    at = FirstGame().play([1, 3, 4], 1, 2, 0)
    assert at.story[1:] == [1, 2, 0]


def test_answers_enter_the_reveal_at_once_and_the_fourth_picture_goes_without_saying():
    at = FirstGame(4)
    at.reveal_only(2, 4, 1, 3)
    assert (at.answer_truly(), at.story, at.doubts) == (4, [[2, 4, 1, 3]], {})


def test_an_answer_holds_for_its_picture_in_every_colour():
    at = FirstGame()
    at.reveal_only(2, 2, 2)
    assert (at.answer_truly(), at.story) == (2, [[2, 2, 2]])


def test_an_answer_can_be_taken_back():
    at = FirstGame(2)
    at.reveal_only(2, 2)
    question = at.asked.id
    at.answer(3)
    assert at.story == [[3, 3]]
    at.answer(None, question)
    assert at.asked.id == question
    at.answer(2)
    assert at.story == [[2, 2]]


def test_play_overrules_a_wrong_answer():
    at = FirstGame().play([1, 3, 4])
    while at.asked.card.card.number != PICTURES[1]:
        at.answer({PICTURES[3]: 3, PICTURES[4]: 4}[at.asked.card.card.number])
    at.answer(2)
    at.play(*THREE_TURNS[1:])
    assert at.moves == at.played


def test_a_picture_that_is_said_to_be_no_role_is_left_out():
    at = FirstGame(2)
    at.reveal(11, A_BACK, turned=False)
    at.wait(5)
    at.answer(BACK)
    at.play([1, 4], 1, 2)
    at.answer_truly()
    assert at.story == [[1, 4], 1, 2]


def test_with_nothing_to_say_who_sits_where_the_cards_stay_in_doubt_until_somebody_does():
    at = FirstGame(parked=True).play(*THREE_TURNS)
    assert (at.doubts, at.asked.asks) == ({0: "cards"}, "seat")
    at.answer_truly()
    assert (at.moves, at.doubts) == (at.played, {})


def test_a_die_that_is_parked_beside_one_player_is_not_taken_for_the_holders():
    at = FirstGame()
    at.die_showing = lambda face: Die(HOMES[1][0] - 90, HOMES[1][1], 25, face, 0.99, True)
    at.lay_out(die=2)
    at.lay_out(die=1)
    at.play(*THREE_TURNS)
    assert 0 in at.doubts


def test_pictures_that_an_earlier_game_taught_are_read_at_once():
    at = FirstGame(pictures={})
    at.reveal_only(1, 3, 4)
    assert (at.story, at.asked.asks) == ([[1, 3, 4]], "seat")


def test_a_picture_that_was_met_twice_is_still_one_role():
    at = FirstGame().play(*THREE_TURNS)
    at.pictures = {**PICTURES, 4: 12}
    at.play([4, 2, 2], 1, [1, 1, 4], 2)
    assert at.moves == at.played


@pytest.mark.parametrize("when", ["before", "after"])
def test_a_reveal_that_is_tapped_in_teaches_its_pictures(when):
    at = FirstGame()
    if when == "before":
        at.tap("reveal", cards=[2, 2, 4])
    at.reveal_only(2, 2, 4)
    if when == "after":
        at.tap("reveal", cards=[2, 2, 4])
    assert (at.story, at.follower.ruling.roles) == ([[2, 2, 4]], {PICTURES[2]: 2, PICTURES[4]: 4})


def test_undo_takes_back_the_answers_about_its_reveal_and_keeps_what_earlier_turns_settled(table):
    table.start("ushikoro", [Seat(name) for name in "ABC"])
    at = FirstGame(door=table).play([1, 3, 3])
    at.answer_truly()
    at.play(1, [2, 2, 2])
    at.answer(4)
    assert at.story[-1] == [4, 4, 4]
    table.undo(at.game.revision)
    at.wait(1)
    assert at.follower.referee.tuition.roles == {PICTURES[1]: 1, PICTURES[3]: 3}
