"""Rows as they come from arrays, a frame or a file: typed, but not yet checked together."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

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

    def __len__(self) -> int:
        return len(self.codes)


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


@dataclass(frozen=True)
class Batch:
    """Columns by role.

    `truth`, `pred` and `score` are keyed by the name that output shows: the column's own, the
    part that a pattern matched, or NAME in `NAME=COLUMN`. It stands for a class in a multiclass
    report, a label in a multilabel one (several truth columns), and a model in a comparison.
    """

    truth: Mapping[str, LabelColumn]
    pred: Mapping[str, LabelColumn] = field(default_factory=dict)
    score: Mapping[str, NumberColumn] = field(default_factory=dict)
    weight: NumberColumn | None = None
    counts: NumberColumn | None = None
    by: Mapping[str, LabelColumn] = field(default_factory=dict)
    unit: LabelColumn | None = None
    # The file, for messages. Rows of a file are numbered from 1, and rows of arrays from 0.
    origin: str | None = None
    # The number of the first row, or of every row where they are not consecutive.
    row_numbers: int | Array = 0
