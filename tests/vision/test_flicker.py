import math
from itertools import pairwise

import cv2
import numpy as np

from tests.support.flat_table import FlatTable
from vision.view.flicker import Flicker

TABLE = FlatTable(surface="felt", size=(320, 180)).lay_fields().photo()


def test_a_hunting_black_level_is_taken_out_even_where_it_clips():
    flicker = Flicker()
    shifts = (38 * math.sin(2 * math.pi * frame / 22.5) for frame in range(45))
    frames = [flicker.steadied(n / 15, cv2.add(TABLE, (shift,) * 3 + (0,))) for n, shift in enumerate(shifts)]
    assert max(np.percentile(cv2.absdiff(a, b), 99.9) for a, b in pairwise(frames[23:])) <= 6


def test_a_lamp_that_dims_is_left_to_show():
    flicker = Flicker()
    for frame, gain in enumerate((1, 1, 0.9, 0.7, 0.5, 0.5)):
        picture = cv2.convertScaleAbs(TABLE, alpha=gain)
        assert flicker.steadied(frame / 15, picture) is picture
