"""Rank objective functions in bits, and put intervals on scores."""

from . import datasets, published
from ._benchmark import benchmark
from ._fit import Fit
from ._hydrology import nndar, water_year
from ._intervals import (
    Estimate,
    bootstrap,
    compare,
    jackknife,
    jackknife_after_bootstrap,
    wilson_interval,
)
from ._likelihood import Objective, Transform, box_cox
from ._metrics import accuracy, f1, kge, nse, precision, recall
from ._ranking import Benchmark
from ._reading import read_flows

__all__ = [
    "Benchmark",
    "Estimate",
    "Fit",
    "Objective",
    "Transform",
    "accuracy",
    "benchmark",
    "bootstrap",
    "box_cox",
    "compare",
    "datasets",
    "f1",
    "jackknife",
    "jackknife_after_bootstrap",
    "kge",
    "nndar",
    "nse",
    "precision",
    "published",
    "read_flows",
    "recall",
    "water_year",
    "wilson_interval",
]
