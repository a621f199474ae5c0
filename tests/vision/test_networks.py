from pathlib import Path

import numpy as np
import pytest

import models
from models.inputs import COW_FRAMING
from vision import networks


def test_the_shipped_networks_fit_in_60_megabytes():
    files = list(Path(models.__file__).parent.glob("*.onnx"))
    assert {file.stem for file in files} == set(networks.NAMES)
    assert sum(file.stat().st_size for file in files) <= 60_000_000


def test_a_missing_network_is_named():
    with pytest.raises(networks.ModelError, match=r"absent\.onnx cannot be read"):
        networks.run("absent", pictures=[np.zeros((16, 16, 3), np.uint8)])


@pytest.mark.parametrize("size", [30, 100, 400])
def test_a_crop_is_centred_at_any_size(size):
    picture = np.zeros((900, 900, 3), np.uint8)
    reach = size // 4
    picture[400 - reach : 401 + reach, 500 - reach : 501 + reach] = 255
    weights = COW_FRAMING.cut(picture, 500, 400, size)[..., 0].astype(float)
    centre = (np.indices(weights.shape) * weights).sum((1, 2)) / weights.sum()
    assert centre == pytest.approx([(COW_FRAMING.side - 1) / 2] * 2, abs=0.3)
