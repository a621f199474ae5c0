"""Names everything but the photos that shapes a fitted profile, so that a stale cache is fitted again."""

import hashlib
from types import ModuleType

from calibration.teaching import examining, fitting
from models import manifest
from vision import networks
from vision.cards import album, deck, learning, outlines, plane, row, search, texture, verdict
from vision.pieces import thresholds

_METHOD = 1
"""Raise this with any change to how cows or cards are fitted that no setting below shows."""
_TUNED = (thresholds, album, deck, learning, outlines, plane, row, search, texture, verdict)
"""The modules whose constants count as settings."""


def recipe() -> str:
    constants = [_constants(module) for module in _TUNED]
    parts = (_METHOD, networks.fingerprint(), manifest.NETWORKS, constants, fitting.SETTINGS, examining.SETTINGS)
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _constants(module: ModuleType) -> dict[str, object]:
    """Arrays as lists, since each NumPy prints them in its own way. Messages are no settings."""
    named = {name: value for name, value in vars(module).items() if name.isupper() and not isinstance(value, dict)}
    return {name: value.tolist() if hasattr(value, "tolist") else value for name, value in named.items()}
