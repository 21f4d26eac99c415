"""Each peer's call for a job. Its input is converted beforehand, to the type that suits it best."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import polars as pl
import polars_ds
import rapidstats.metrics
import scors
import sklearn.metrics

SKLEARN = "scikit-learn"
Calls = dict[str, Callable[[], Any]]


def roc_auc(truth: np.ndarray, scores: np.ndarray, weights: np.ndarray | None = None) -> Calls:
    calls = _ranking("roc_auc", truth, scores, weights)
    if weights is None:
        frame = pl.DataFrame({"truth": truth.astype(np.uint32), "score": scores})
        calls["polars-ds"] = lambda: frame.select(polars_ds.query_roc_auc("truth", "score")).item()
    return calls


def average_precision(truth: np.ndarray, scores: np.ndarray) -> Calls:
    frame = pl.DataFrame({"truth": truth.astype(np.uint32), "score": scores})
    query = polars_ds.query_binary_metrics("truth", "score").struct.field("avg_precision")
    calls = _ranking("average_precision", truth, scores, None)
    return calls | {"polars-ds": lambda: frame.select(query).item()}


def _ranking(name: str, truth: np.ndarray, scores: np.ndarray, weights: np.ndarray | None) -> Calls:
    flags = truth.astype(bool)
    series = [None if column is None else pl.Series(column) for column in (flags, scores, weights)]
    reference = getattr(sklearn.metrics, f"{name}_score")
    return {
        SKLEARN: partial(reference, flags, scores, sample_weight=weights),
        "rapidstats": partial(getattr(rapidstats.metrics, name), *series),
        "scors": partial(getattr(scors, name), flags.view(np.uint8), scores, weights=weights),
    }
