"""Checks a batch's columns together, and leaves out the rows that do not count."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import isnan

import numpy as np

from truepos import _kernels
from truepos._data.batch import Batch, Column, LabelColumn, NumberColumn, numbers_of
from truepos._data.dropping import Droppable
from truepos._data.faults import Fault, in_file
from truepos._data.roles import ColumnRole
from truepos._data.slice_specs import with_missing_slice
from truepos._errors import InputError, option, plural, quote
from truepos._limits import MAX_TOTAL_COUNT, WEIGHT_RANGE
from truepos._types import Array, MissingPolicy

# The checks, in the order in which they are made.
_MISSING, _COUNTS, _WEIGHTS = range(3)


@dataclass(frozen=True)
class CleanBatch:
    """Rows with no missing value and no zero weight; there may be none."""

    batch: Batch
    # What each row adds to a cell: None for 1, int64 for counts, float64 with sampling weights.
    weights: Array | None
    # What each row adds to the sum of squared weights, if it has both a weight and a count.
    given_squares: Array | None
    counts: Array | None
    rows: int
    dropped: int
    weightless: int
    score_ranges: dict[ColumnRole, tuple[float, float]]

    def of_model(self, model: str | None) -> CleanBatch:
        ranges = {
            role._replace(model=None): found
            for role, found in self.score_ranges.items()
            if role.model == model
        }
        return replace(self, batch=self.batch.of_model(model), score_ranges=ranges)

    def require_rows(self) -> CleanBatch:
        if not self.rows:
            raise no_rows_error(self.batch.origin, self.dropped, self.weightless)
        return self


def clean(
    batch: Batch,
    missing: MissingPolicy = "raise",
    *,
    whole: bool = True,
    advice: Callable[[Batch, Column], str] = lambda _batch, _column: "",
) -> CleanBatch:
    """The rows of a batch that count. `advice` may say what a column's empty cells could mean.

    Unless the batch is the `whole` of the data, the caller must check the largest weight.
    """
    if missing not in ("raise", "drop"):
        raise InputError(f'{option("missing")} is {quote(missing)}. Use "raise" or "drop".')
    length = _common_length(batch)
    ranges = _score_ranges(batch)
    without_nan = (batch.columns[role] for role, (low, _) in ranges.items() if not isnan(low))
    complete = {id(column) for column in without_nan if column.missing is None}
    absent = None
    if missing == "raise":
        batch = _with_missing_slices(batch)
        complete |= {id(batch.columns[role]) for role in batch.columns if role.kind.may_be_missing}
    for place, column in enumerate(_columns(batch)):
        rows = None if id(column) in complete else missing_rows(column)
        if rows is not None and rows.any():
            if missing == "raise":
                fault = _fault(batch, (_MISSING, place), column, rows)
                raise fault._replace(
                    fix=advice(batch, column),
                    droppable=Droppable.of(batch.columns, np.flatnonzero(rows)),
                ).error(batch.origin)
            absent = rows if absent is None else absent | rows
    dropped = 0
    if absent is not None:
        dropped = rows_behind(batch, absent)
        batch = batch.take(np.flatnonzero(~absent))
    counts, weights = _counts(batch), _weights(batch, whole)
    amounts = counts if weights is None else weights if counts is None else weights * counts
    weightless = 0 if amounts is None else len(amounts) - int(np.count_nonzero(amounts))
    if amounts is not None and weightless:
        kept = np.flatnonzero(amounts)
        batch, amounts = batch.take(kept), amounts[kept]
        counts, weights = (None if a is None else a[kept] for a in (counts, weights))
    remaining = _common_length(batch)
    return CleanBatch(
        batch,
        amounts,
        None if weights is None or counts is None else amounts * weights,
        counts,
        remaining if counts is None else int(counts.sum()),
        dropped,
        weightless,
        ranges if remaining == length else _score_ranges(batch),
    )


def no_rows_error(origin: str | None, dropped: int, weightless: int) -> InputError:
    if weightless:
        cause = "Every row has a weight or count of zero. Give at least one a positive value."
    elif dropped:
        cause = (
            f"No rows are left after dropping {plural(dropped, 'row')} with a missing value. "
            "Check that the right columns are named."
        )
    else:
        cause = "There are no rows: the input is empty. Give at least one row."
    return InputError(in_file(origin, cause))


def check_total_count(origin: str | None, name: str, total: float) -> None:
    if total > MAX_TOTAL_COUNT:
        message = (
            f"{name} adds up to more than {MAX_TOTAL_COUNT:,} rows, which is the limit. "
            "Check that it holds counts."
        )
        raise InputError(in_file(origin, message))


def check_largest_weight(origin: str | None, name: str, largest: float) -> None:
    if largest and not WEIGHT_RANGE[0] <= largest <= WEIGHT_RANGE[1]:
        message = (
            f"The largest value of {name} is {largest:g}; it must lie between {WEIGHT_RANGE[0]:g} "
            f"and {WEIGHT_RANGE[1]:g}. Scale the weights: only their ratios matter."
        )
        raise InputError(in_file(origin, message))


def _with_missing_slices(batch: Batch) -> Batch:
    sliced = {
        role: with_missing_slice(column)
        for role, column in batch.columns.items()
        if role.kind.may_be_missing and isinstance(column, LabelColumn)
    }
    return replace(batch, columns=batch.columns | sliced) if sliced else batch


def _columns(batch: Batch) -> list[Column]:
    return [batch.columns[role] for role in sorted(batch.columns, key=lambda role: role.rank)]


def _common_length(batch: Batch) -> int:
    first, *others = _columns(batch)
    for column in others:
        if len(column) != len(first):
            raise InputError(
                f"The lengths differ: {first.name} has {plural(len(first), 'row')} but "
                f"{column.name} has {len(column):,}. Give one value for each row in both."
            )
    return len(first)


def _score_ranges(batch: Batch) -> dict[ColumnRole, tuple[float, float]]:
    return {
        role: _kernels.score_range(column.values)
        for role, column in batch.columns.items()
        if role.name == "score" and column.values.size
    }


def missing_rows(column: Column) -> Array | None:
    if isinstance(column, LabelColumn) or column.values.dtype.kind != "f":
        return column.missing
    rows = np.isnan(column.values)
    rows = np.asarray(rows.any(axis=1)) if rows.ndim == 2 else rows
    return rows if column.missing is None else rows | column.missing


def rows_behind(batch: Batch, marked: Array) -> int:
    if (column := batch.single("counts")) is None:
        return int(np.count_nonzero(marked))
    return int(usable_counts(column.values[marked]).sum())


def usable_counts(counts: Array) -> Array:
    """Counts that have not been checked yet. A faulty one stands for one row."""
    return np.where(np.isfinite(counts) & (counts >= 0), counts, 1)


def _fault(batch: Batch, rank: tuple[int, int], column: Column, rows: Array) -> Fault:
    first = int(numbers_of(batch.row_numbers, np.argmax(rows, keepdims=True))[0])
    return Fault(rank, column.name, int(np.count_nonzero(rows)), first)


def _refuse(
    batch: Batch, check: int, column: NumberColumn, bad: Callable[[Array], Array], fix: str
) -> None:
    if column.values.ndim != 1:
        raise InputError(f"{column.name} has several columns. Give one number for each row.")
    if (rows := bad(column.values)).any():
        fault = _fault(batch, (check, 0), column, rows)
        raise fault._replace(value=column.values[np.argmax(rows)], fix=fix).error(batch.origin)


def _counts(batch: Batch) -> Array | None:
    if (column := batch.single("counts")) is None:
        return None
    fix = (
        "A count is a whole number of repeated rows, and cannot be negative; "
        f"give sampling weights as {option('sample_weight')}."
    )
    _refuse(batch, _COUNTS, column, lambda c: (c < 0) | np.isinf(c) | (c != np.floor(c)), fix)
    check_total_count(batch.origin, column.name, column.values.sum(dtype=np.float64))
    return column.values.astype(np.int64, copy=False)


def _weights(batch: Batch, whole: bool) -> Array | None:
    if (column := batch.single("weight")) is None:
        return None
    if not len(column):
        return np.empty(0)
    low, high = _kernels.score_range(column.values)
    if low < 0 or high == np.inf or column.values.ndim != 1:
        fix = "A weight cannot be negative or infinite. Correct it, or set it to 0."
        _refuse(batch, _WEIGHTS, column, lambda w: (w < 0) | np.isinf(w), fix)
    if whole:
        check_largest_weight(batch.origin, column.name, high)
    return column.values.astype(np.float64, copy=False)
