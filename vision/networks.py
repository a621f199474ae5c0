"""Runs the shipped ONNX networks."""

import hashlib
import os
from collections.abc import Sequence
from functools import cache
from io import BufferedReader
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from models import manifest
from vision.detections import Floats, Image

NAMES = tuple(manifest.NETWORKS)
BATCH = 16
"""Crops judged at once, which bounds the memory that a reading needs."""


class ModelError(Exception):
    """A network cannot be loaded. The message says why and what to do."""


def opened(file_name: str) -> BufferedReader:
    try:
        return manifest.PATH.with_name(file_name).open("rb")
    except OSError as error:
        raise ModelError(f"models/{file_name} cannot be read ({error.strerror}). Install Makiba again.") from error


@cache
def fingerprint() -> str:
    """Changes whenever a network does, and with it the meaning of what was fitted on its features."""
    digest = hashlib.sha256()
    for file_name in (*(f"{name}.onnx" for name in NAMES), manifest.LAMPS):
        with opened(file_name) as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]


def runtime() -> Any:
    """The onnxruntime module, with its telemetry off."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    try:
        import onnxruntime
    except ImportError as error:
        advice = " Update the Microsoft Visual C++ Redistributable." if os.name == "nt" else ""
        raise ModelError(f"onnxruntime cannot be loaded: {error}.{advice}") from error
    onnxruntime.disable_telemetry_events()
    return onnxruntime


def open_session(weights: bytes | str) -> Any:
    """Give a path rather than bytes, which the session would keep a copy of."""
    onnxruntime = runtime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = min(2, os.cpu_count() or 1)
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # Plans are kept for each input shape, and regions come in every shape.
    options.enable_mem_pattern = False
    options.enable_cpu_mem_arena = False  # Each network would keep all that its largest batch needed.
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])


@cache
def _session(name: str) -> Any:
    runtime()
    # The reader's matrices are small, and after each product NumPy's spare threads would spin.
    threadpool_limits(1, "blas")
    with opened(f"{name}.onnx") as file:
        try:
            return open_session(file.name)
        except Exception as error:  # onnxruntime's errors share no base class.
            raise ModelError(f"models/{name}.onnx is damaged. Install Makiba again.") from error


def run(name: str, **inputs: Sequence[Image] | Floats) -> list[Floats]:
    """Each of the network's outputs, with a row for each row of the inputs. There must be at least one."""
    session = _session(name)
    outputs = manifest.NETWORKS[name]["outputs"]
    batches = [
        session.run(outputs, {key: np.asarray(rows[start : start + BATCH]) for key, rows in inputs.items()})
        for start in range(0, min(map(len, inputs.values())), BATCH)
    ]
    return [np.concatenate(output) for output in zip(*batches, strict=True)]


def warm_up() -> None:
    """Loads the networks now, so that the first roll does not wait for them."""
    for name in NAMES:
        _session(name)
