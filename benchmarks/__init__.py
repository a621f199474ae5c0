"""Measurements of speed, memory and accuracy. Run each as `python -m benchmarks.NAME`."""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command does
