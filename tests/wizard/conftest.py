import pytest

from models.training.film import Film
from tests.support.cameras import VideoStream


@pytest.fixture
def film():
    return Film(seed=2)


@pytest.fixture
def stream(film):
    opened = VideoStream(film.still())
    yield opened
    opened.close()
