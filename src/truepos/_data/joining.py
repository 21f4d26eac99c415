"""Batches end to end."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, count
from typing import Any

import numpy as np

from truepos._data.batch import Batch, Column, LabelColumn, NumberColumn
from truepos._data.rows import widened
from truepos._errors import InputError, plural
from truepos._kernels.twins import code_type
from truepos._phrase import Phrase
from truepos._types import Array, Label


def join_batches(batches: Iterable[Batch], expected_rows: int | None = None) -> Batch:
    """One batch with the rows of all. Each is let go once copied, so memory does not double."""
    stream = iter(batches)
    first, second = next(stream, None), next(stream, None)
    if first is None:
        raise InputError("The data has no batches. Give at least one, with at least one row.")
    if second is None:
        return first
    joined = {role: _Joined(column, expected_rows or 0) for role, column in first.columns.items()}
    numbering: list[tuple[int | Array, int]] = []
    origins: dict[str | None, None] = {}
    for batch in chain([first, second], stream):
        columns, rows = batch.columns, len(batch)
        if columns.keys() != joined.keys():
            raise InputError("The batches have different columns. Give every batch the same.")
        for role, column in columns.items():
            if len(column) != rows:
                raise InputError(
                    f"In batch {len(numbering)}, {column.name} has {plural(len(column), 'row')} "
                    f"and another column has {rows:,}. Give every column one value for each row."
                )
            joined[role].append(column)
        numbering.append((batch.row_numbers, rows))
        origins[batch.origin] = None
    chunk = {role: column.finish() for role, column in joined.items()}
    if len(origins) > 1:
        return Batch(chunk, origin_of([origin or "data" for origin in origins]), 1)
    return Batch(chunk, first.origin, _row_numbers(numbering))


def origin_of(files: list[str]) -> str:
    """The name of stacked files, whose rows are numbered on from one to the next."""
    if len(files) == 1:
        return files[0]
    if len(files) <= 3:
        return Phrase("{first} + {others}", first=files[0], others=origin_of(files[1:]))
    return Phrase("{first} + {count:,} more files", first=files[0], count=len(files) - 1)


def _row_numbers(numbering: list[tuple[int | Array, int]]) -> int | Array:
    first = numbering[0][0]
    if isinstance(first, int):
        starts = first + np.cumsum([0, *(rows for _, rows in numbering[:-1])])
        # Batches that were each numbered from the start are numbered on.
        if all(
            isinstance(numbers, int) and numbers in (start, first)
            for (numbers, _), start in zip(numbering, starts, strict=True)
        ):
            return first
    return np.concatenate(
        [np.arange(at, at + rows) if isinstance(at, int) else at for at, rows in numbering]
    )


class _Joined:
    """One column that grows in place."""

    def __init__(self, first: Column, expected_rows: int) -> None:
        self._name = first.name
        self._holds_numbers = isinstance(first, NumberColumn)
        self._order = first.order if isinstance(first, LabelColumn) else ()
        # Looking up a new label gives it the next code.
        self._codes: dict[Label, int] = defaultdict(count().__next__)
        self._expected_rows = expected_rows
        self._values: Array = np.empty(0, np.uint8)
        self._rows = 0
        self._missing: list[tuple[int, Array]] = []

    def append(self, column: Column) -> None:
        if not len(column):
            return
        if column.missing is not None:
            self._missing.append((self._rows, column.missing))
        values = column.values if isinstance(column, NumberColumn) else self._recoded(column)
        end = self._rows + len(values)
        if not self._rows:
            # Pages that are never written cost nothing, so a generous estimate is free.
            shape = (max(end, self._expected_rows * 9 // 8), *values.shape[1:])
            self._values = np.empty(shape, values.dtype)
        elif values.shape[1:] != self._values.shape[1:]:
            raise InputError(
                f"The rows of {self._name} differ in length. "
                "Give every row the same number of values."
            )
        elif (wider := np.result_type(values, self._values)) != self._values.dtype:
            self._move(len(self._values), wider)
        if end > len(self._values):
            self._move(end * 3 // 2, self._values.dtype)
        self._values[self._rows : end] = widened(values, self._values.dtype)
        self._rows = end

    def finish(self) -> Column:
        self._values = self._values[: self._rows]
        missing = np.zeros(self._rows, bool) if self._missing else None
        if missing is not None:
            for start, marks in self._missing:
                missing[start : start + len(marks)] = marks
        if self._holds_numbers:
            return NumberColumn(self._name, self._values, missing)
        if missing is not None:
            self._values[missing] = 0
        return LabelColumn(self._name, self._values, tuple(self._codes), missing, self._order)

    def _recoded(self, column: LabelColumn) -> Array:
        codes = np.fromiter(map(self._codes.__getitem__, column.values), np.intp)
        dtype = code_type(len(self._codes))
        if (codes == np.arange(len(codes))).all():
            return column.codes.astype(dtype, copy=False)
        return codes.astype(dtype).take(column.codes)

    def _move(self, rows: int, dtype: np.dtype[Any]) -> None:
        old, self._values = self._values, np.empty((rows, *self._values.shape[1:]), dtype)
        self._values[: self._rows] = widened(old[: self._rows], dtype)
