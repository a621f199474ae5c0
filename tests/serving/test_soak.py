import pytest

from benchmarks.soak import soak

pytestmark = pytest.mark.slow


def test_killing_the_server_in_play_loses_and_doubles_nothing(tmp_path):
    """The benchmark, which raises on a lost or doubled move, at a size that suits every run."""
    assert soak(tmp_path, kills=2, seed=0)["kills"] == 2
