import numpy as np
import pytest

from vision.images import encode_jpeg


@pytest.fixture
def photo_jpeg():
    return encode_jpeg(np.full((300, 400, 3), 140, np.uint8))
