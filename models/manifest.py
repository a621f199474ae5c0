"""manifest.json: each network's inputs, outputs and framing, and what `benchmarks.calibrate` fitted for them."""

import json
from pathlib import Path
from typing import Any

PATH = Path(__file__).with_name("manifest.json")
CONTENT: dict[str, Any] = json.loads(PATH.read_bytes())
NETWORKS: dict[str, dict[str, Any]] = CONTENT["networks"]
FITTED: dict[str, Any] = CONTENT["fitted"]
