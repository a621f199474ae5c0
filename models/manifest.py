"""manifest.json: each network's inputs, outputs and framing, and what `benchmarks.calibrate` fitted for them."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

PATH = Path(__file__).with_name("manifest.json")
LAMPS = "lamps.npz"
CONTENT: dict[str, Any] = json.loads(PATH.read_bytes())
NETWORKS: dict[str, dict[str, Any]] = CONTENT["networks"]
FITTED: dict[str, Any] = CONTENT["fitted"]
LIMITS: dict[str, float] = CONTENT["limits"]


def weights(name: str, terms: Sequence[str]) -> tuple[float, ...]:
    return tuple(FITTED[name][term] for term in terms)
