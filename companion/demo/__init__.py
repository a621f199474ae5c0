"""A generated recording of a first game, and the profile of its cows. `docs/demo_recording.py` makes both."""

from pathlib import Path

from calibration.profile import Profile
from calibration.profiles.profile_file import load_profile

RECORDING = Path(__file__).with_name("game.mp4")
PROFILE = Path(__file__).with_name("table.profile")
PLAYERS = (("Aki", "red"), ("Ben", "blue"), ("Chie", "yellow"))
"""Names and colours, clockwise."""

__all__ = ["PLAYERS", "PROFILE", "RECORDING", "load_demo_profile"]


def load_demo_profile() -> Profile:
    return load_profile(PROFILE)
