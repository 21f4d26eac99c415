"""Batches of any size become clean chunks of a size that is quick to work on."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from truepos import _kernels
from truepos._data.batch import Batch, rows_at
from truepos._data.clean import CleanBatch, clean
from truepos._data.faults import FaultyRows
from truepos._data.joining import join_batches
from truepos._engine.budget import scores_in_a_row, until
from truepos._engine.survey import Survey
from truepos._summaries.cells import pool
from truepos._types import MissingPolicy


def resized(batches: Iterator[Batch], length: int) -> Iterator[Batch]:
    """The same rows, in batches of at most `length` scores and mostly of over half that."""
    pieces = (piece(batch, rows) for batch in batches for rows in stretches(batch, length))
    for first in pieces:
        yield join_batches(until(chain([first], pieces), _rows_within(first, length // 2)))


def stretches(batch: Batch, length: int) -> list[slice]:
    """The rows of each piece of a batch, so that none has over half of `length` scores."""
    step = _rows_within(batch, length // 2)
    if len({len(column) for column in batch.columns.values()}) > 1:
        return [slice(None)]  # Whole, for the error to give the lengths.
    return [slice(start, start + step) for start in range(0, len(batch), step)]


def piece(batch: Batch, rows: slice) -> Batch:
    columns = {slot: rows_at(column, rows) for slot, column in batch.columns.items()}
    return Batch(columns, None, 0)


def examine(
    batch: Batch, origin: str | None, missing: MissingPolicy
) -> tuple[CleanBatch | None, Survey]:
    """The chunk to keep, if any rows are left, and what it shows."""
    try:
        # Weights that overflow are refused once the largest of all is known.
        with np.errstate(over="ignore"):
            rows = clean(replace(batch, origin=origin, row_numbers=0), missing, whole=False)
    except FaultyRows as error:
        return None, Survey(len(batch), fault=error.fault)
    survey = Survey.of(rows, len(batch))
    if not rows.rows:
        return None, survey
    kept = {r: c for r, c in rows.batch.columns.items() if r.name not in ("weight", "counts")}
    rows = replace(rows, batch=replace(rows.batch, columns=kept))
    return rows if batch.keyed("score") else _condensed(rows), survey


def _rows_within(batch: Batch, length: int) -> int:
    return max(1, length // max(1, scores_in_a_row(batch)))


def _condensed(rows: CleanBatch) -> CleanBatch:
    """Rows of labels alone, with those that are alike as one repeated row."""
    first, *others = rows.batch.columns.values()
    places, size = first.codes, len(first.values)
    for column in others:
        joint = places.astype(np.int64) * len(column.values) + column.codes
        places, keys = _kernels.encode_integers(joint)
        size = len(keys)
    examples = np.zeros(size, np.intp)
    examples[places] = np.arange(len(places))
    weights, squares, counts = (
        None if amounts is None else pool(amounts, places, size)
        for amounts in (rows.weights, rows.squares, rows.counts)
    )
    counts = np.bincount(places, minlength=size) if counts is None else counts
    weights = counts if weights is None else weights
    batch = rows.batch.take(examples)
    return replace(rows, batch=batch, weights=weights, squares=squares, counts=counts)
