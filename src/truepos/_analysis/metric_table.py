"""One model's metrics as a table, and as a flat dict."""

from __future__ import annotations

from collections.abc import Iterable
from math import isfinite

import numpy as np

from truepos._analysis import keys
from truepos._analysis.model import ModelAnalysis
from truepos._analysis.table import ColumnTable
from truepos._stats.estimate import Estimate
from truepos.metrics._records import Metric

_SUFFIXES = {"value": "", "low": "_low", "high": "_high", "standard_deviation": "_sd"}


def metric_table(ev: ModelAnalysis, metrics: Iterable[str | Metric]) -> ColumnTable:
    found = _estimates(ev, metrics)
    numbers = ["value", "low", "high", "standard_error", *["standard_deviation"] * bool(ev.folds)]
    columns = {"metric": np.array(list(found))}
    columns |= {name: np.array([getattr(own, name) for own in found.values()]) for name in numbers}
    for name in ("method", "reason", "note"):
        columns[name] = np.array([getattr(own, name) or "" for own in found.values()])
    return ColumnTable(columns)


def flat_metrics(
    ev: ModelAnalysis, metrics: Iterable[str | Metric], prefix: str
) -> dict[str, float]:
    return {
        f"{prefix}{key}{suffix}": float(number)
        for key, own in _estimates(ev, metrics).items()
        for name, suffix in _SUFFIXES.items()
        if isfinite(number := getattr(own, name))
    }


def _estimates(ev: ModelAnalysis, metrics: Iterable[str | Metric]) -> dict[str, Estimate]:
    return {key: ev[key] for key in [*ev.keys(), *(own.key for own in keys.asked(metrics))]}
