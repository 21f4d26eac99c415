"""The arguments of a call, given as values and not as column names, made into a batch."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from truepos._errors import InputError
from truepos._inputs import frames
from truepos._inputs.batch import Batch, LabelColumn, NumberColumn
from truepos._inputs.columns import label_column, number_column

# The key of a column, or of a score matrix, that came without a name.
UNNAMED = ""


def array_batch(
    y_true: Any,
    y_pred: Any = None,
    y_score: Any = None,
    *,
    sample_weight: Any = None,
    counts: Any = None,
    by: Any = None,
    unit: Any = None,
) -> Batch:
    return Batch(
        truth=label_columns(y_true, "y_true"),
        pred={} if y_pred is None else label_columns(y_pred, "y_pred"),
        score={} if y_score is None else score_columns(y_score, "y_score"),
        weight=None if sample_weight is None else number_column(sample_weight, "sample_weight"),
        counts=None if counts is None else number_column(counts, "counts"),
        by={} if by is None else _slice_columns(by),
        unit=None if unit is None else label_column(unit, "unit", dates=True),
    )


def named_columns(values: Any) -> dict[str, Any] | None:
    if isinstance(values, Mapping):
        return {str(key): column for key, column in values.items()}
    if (frame := frames.as_frame(values)) is not None and len(frame.columns) > 1:
        return {str(series.name): series.to_native() for series in frame.iter_columns()}
    return None


def label_columns(values: Any, name: str) -> dict[str, LabelColumn]:
    named = named_columns(values)
    if named is None and (matrix := _as_matrix(values, name)) is not None:
        named = {str(place): matrix[:, place] for place in range(matrix.shape[1])}
    if named is None:
        return {UNNAMED: label_column(values, name)}
    return {key: label_column(column, f'{name}["{key}"]') for key, column in named.items()}


def _as_matrix(values: Any, name: str) -> Any:
    if hasattr(values, "toarray"):
        values = values.toarray()
    elif isinstance(values, list | tuple) and values and np.ndim(values[0]) == 1:
        try:
            values = number_column(values, "A matrix of labels").values
        except InputError as error:
            raise InputError(
                f"{name} holds lists that are not rows of one matrix of 0 and 1. For several "
                "labels a row, give a column of 0 and 1 for each label."
            ) from error
    wide = isinstance(values, np.ndarray) and values.ndim == 2 and values.shape[1] > 1
    return np.asanyarray(values.A if isinstance(values, np.matrix) else values) if wide else None


def score_columns(values: Any, name: str) -> dict[str, NumberColumn]:
    if (named := named_columns(values)) is None:
        return {UNNAMED: number_column(values, name)}
    return {key: number_column(column, f'{name}["{key}"]') for key, column in named.items()}


def _slice_columns(by: Any) -> dict[str, LabelColumn]:
    named = named_columns(by)
    if named is None:
        several = isinstance(by, list | tuple) and len(by) > 0 and np.ndim(by[0]) == 1
        named = {}
        for place, column in enumerate(by if several else [by], 1):
            series = frames.as_series(column, "by")
            key = str(series.name) if series is not None and series.name else None
            named[key or (f"by_{place}" if several else "by")] = column
    return {key: label_column(column, f'by["{key}"]', dates=True) for key, column in named.items()}
