import cv2
import numpy as np
import pytest

from models.training.film import Film
from tests.support.decks import sure_cards
from vision.cards import learn_deck
from vision.images import load_image

pytestmark = pytest.mark.slow


def test_redrawing_only_the_changes_gives_the_same_picture():
    film = Film(noise=0)
    film.table.put_cows("roll", standing=3, fallen=3)
    film.table.lay_card(0, 2, face_up=False)
    film.hold(0.1)
    with film.hand("roll"):
        film.table.topple()
        film.table.turn_card(0)
    film.hold(0.1)
    frames = [frame for _, frame in film.frames()]
    assert [cow.value for cow in film.table.cows("roll")].count(1) == 2
    assert cv2.absdiff(frames[-1], film.still()).max() < 40 < cv2.absdiff(frames[0], frames[-1]).max()
    assert (cv2.absdiff(frames[4], frames[-1]).max(axis=2) > 15).mean() > 0.03


def test_the_teaching_folder_teaches_the_cards_in_the_video(tmp_path):
    film = Film()
    folder = film.write_teaching_folder(tmp_path / "teach", sets=2, photos_a_pose=1)
    film.table.lay_card(0, 3)
    film.table.lay_card(1, 4)
    film.lamp()
    film.bump()
    film.hold(0.3)
    video = cv2.VideoCapture(str(film.write_video(tmp_path / "game.mp4")))
    frames = [video.read()[1] for _ in range(4)]
    video.release()
    assert [isinstance(frame, np.ndarray) for frame in frames] == [True, True, True, False]
    deck = learn_deck({number: load_image(folder / f"cards-{number}.jpg") for number in range(2)})
    assert sure_cards(deck.find(frames[2])) == [(1, 4), (0, 3)]
