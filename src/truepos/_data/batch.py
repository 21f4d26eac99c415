"""Rows as they come from arrays, a frame or a file: typed, but not yet checked together."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from truepos._data.roles import ColumnRole
from truepos._types import Array, Label


@dataclass(frozen=True)
class LabelColumn:
    """Labels as codes: row i holds `values[codes[i]]`, unless `missing[i]`.

    `values` are distinct plain Python values, in any order; some may be unused. The code of a
    missing row is 0.
    """

    name: str  # as a message says it: `y_true`, or `column "outcome"`
    codes: Array
    values: tuple[Label, ...]
    missing: Array | None = None
    # The categories of an ordered categorical or enum, from the lowest up.
    order: tuple[Label, ...] = ()

    def __len__(self) -> int:
        return len(self.codes)

    def mapped(self, labels: Sequence[Any]) -> LabelColumn:
        """With a new label for each of its values. None makes the rows missing."""
        values = tuple(label for label in dict.fromkeys(labels) if label is not None)
        order = self.order
        if order:
            new = dict(zip(self.values, labels, strict=True))
            order = tuple(dict.fromkeys(new.get(label, label) for label in order))
        if len(values) == len(labels):
            return replace(self, values=values, order=order)
        indices: dict[Any, int] = {label: code for code, label in enumerate(values)}
        codes = np.array([indices.get(label, 0) for label in labels], self.codes.dtype)[self.codes]
        missing = np.array([label is None for label in labels])[self.codes]
        if self.missing is not None:
            missing |= self.missing
        return LabelColumn(self.name, codes, values, missing if missing.any() else None, order)

    def where(self, test: Callable[[Any], bool]) -> Array:
        """Which rows hold a value that passes the test."""
        rows = np.array([*map(test, self.values), False])[self.codes]
        return rows if self.missing is None else rows & ~self.missing


@dataclass(frozen=True)
class NumberColumn:
    """Numbers in their own type: a vector, or a matrix with a column for each class.

    A missing value is NaN, or is marked in `missing` where the type has no NaN.
    """

    name: str
    values: Array
    missing: Array | None = None

    def __len__(self) -> int:
        return len(self.values)


Column: TypeAlias = LabelColumn | NumberColumn
Chunk: TypeAlias = dict[ColumnRole, Column]


@dataclass(frozen=True)
class Batch:
    """Columns by role."""

    columns: dict[ColumnRole, Any]
    # The file, for messages. Rows of a file are numbered from 1, and rows of arrays from 0.
    origin: str | None = None
    # The number of the first row, or of every row where they are not consecutive.
    row_numbers: int | Array = 0

    def keyed(self, role: str) -> dict[str, Any]:
        """The columns of a role that can have several, by key."""
        return {r.key: column for r, column in self.columns.items() if r.name == role}

    def single(self, role: str) -> Any:
        """The column of a role that has one; None if it was not given."""
        return self.columns.get(ColumnRole(role))

    def of_model(self, model: str | None) -> Batch:
        """One model's columns with the shared ones, as if it were evaluated alone."""
        columns = {
            role._replace(model=None): column
            for role, column in self.columns.items()
            if role.model in (None, model)
        }
        return replace(self, columns=columns)

    def take(self, rows: slice | Array) -> Batch:
        columns = {role: rows_at(column, rows) for role, column in self.columns.items()}
        return Batch(columns, self.origin, numbers_of(self.row_numbers, rows))

    def __len__(self) -> int:
        return max(map(len, self.columns.values()), default=0)


def rows_at(column: Column, rows: slice | Array) -> Column:
    missing = None if column.missing is None else column.missing[rows]
    if missing is not None and not missing.any():
        missing = None
    if isinstance(column, LabelColumn):
        return replace(column, codes=column.codes[rows], missing=missing)
    return replace(column, values=column.values[rows], missing=missing)


def numbers_of(row_numbers: int | Array, rows: slice | Array) -> Any:
    """The numbers by which the user knows these rows."""
    if not isinstance(row_numbers, int):
        return row_numbers[rows]
    if isinstance(rows, slice):
        return row_numbers + (rows.start or 0)
    return np.add(rows, row_numbers, dtype=np.int64)
