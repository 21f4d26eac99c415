"""One chunk of one model's rows, as arrays of codes and numbers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from truepos import _kernels
from truepos._data.batch import numbers_of
from truepos._data.roles import ColumnRole
from truepos._data.task import Cut
from truepos._types import Array

_ARRAYS = ("true", "given_pred", "scores", "weights", "given_squares", "counts", "units", "known")
# Among the `others`: the predicted class's probability, where that is the only score.
CONFIDENCE = ColumnRole("score")
# Each row's stratum, numbered from 0; and whether it has a truth, if some rows have none.
STRATUM, LABELLED = ColumnRole("strata"), ColumnRole("labelled")


@dataclass(frozen=True, eq=False)
class Rows:
    # Indices among the labels; in a multilabel task, a boolean matrix with a column for each.
    true: Array
    given_pred: Array | None = None
    # The positive class's score, or a column for each class.
    scores: Array | None = None
    # What each row adds to a cell: None for 1, int64 for counts, float64 with sampling weights.
    weights: Array | None = None
    # What each row adds to the sum of squared weights, unless that is just its weight's square.
    given_squares: Array | None = None
    counts: Array | None = None
    # The subjects, numbered from 0 over all the chunks of a sample.
    units: Array | None = None
    # The columns of every other role: groups as codes of their sorted values, numbers as they are.
    others: Mapping[ColumnRole, Array] = field(default_factory=dict)
    # What the user calls the first row, or each row; None if these stand for a summary's cells.
    numbers: int | Array | None = None
    # How scores become predictions: the positive class's index, and the threshold.
    positive_class: int | None = None
    threshold: Cut | None = None
    # Which cells of a multilabel task count; None if all do. The others are false in `true`.
    known: Array | None = None

    def __len__(self) -> int:
        return len(self.true)

    @cached_property
    def pred(self) -> Array:
        return self._predicted() if self.known is None else self._predicted() & self.known

    def _predicted(self) -> Array:
        if self.given_pred is not None:
            return self.given_pred
        assert self.scores is not None
        if self.threshold is None:
            return best_columns(self.scores)
        if isinstance(self.threshold, tuple):
            return np.array(list(map(at_or_above, self.scores.T, self.threshold))).T
        flagged = at_or_above(self.scores, self.threshold)
        if self.true.ndim == 2:
            return flagged
        return (~flagged if self.positive_class == 0 else flagged).view(np.uint8)

    @property
    def positive(self) -> Array:
        """Which rows are of the positive class."""
        if self.positive_class == 1 and self.true.dtype == np.uint8:
            return self.true.view(np.bool_)
        return self.true == self.positive_class

    def members(self, index: int) -> Array:
        """Which rows are of a class, or carry a label."""
        if self.true.ndim == 2:
            return np.ascontiguousarray(self.true[:, index])
        return self.true == index

    @property
    def has_sampling_weights(self) -> bool:
        return are_sampling_weights(self.weights)

    @property
    def squares(self) -> Array | None:
        return squares_of(self.weights, self.given_squares)

    @property
    def float_weights(self) -> Array:
        if self.weights is None:
            return np.ones(len(self))
        return self.weights.astype(np.float64, copy=False)

    @property
    def float_squares(self) -> Array:
        return self.float_weights if (squares := self.squares) is None else squares

    def weighted(self, values: Array) -> Array:
        return values if self.weights is None else values * self.weights

    def scaled(self, factors: Array) -> Rows:
        """With each row's weight multiplied by its factor."""
        are_single = self.given_squares is None and (
            self.weights is None or self.has_sampling_weights
        )
        squares = None if are_single else self.float_squares * factors**2
        # Without sampling weights, the weights of a summary's cells are their counts.
        counts = self.counts if self.has_sampling_weights else self.weights
        return replace(
            self, weights=self.float_weights * factors, given_squares=squares, counts=counts
        )

    def as_binary(self, positive: Array, pred: Array | None, scores: Array | None) -> Rows:
        """The same rows in a task of two classes, of which the second is positive."""
        flagged = None if pred is None else pred.view(np.uint8)
        true = positive.view(np.uint8)
        return replace(
            self, true=true, given_pred=flagged, scores=scores, positive_class=1, known=None
        )

    def take(self, rows: slice | Array) -> Rows:
        columns = self._columns()
        parts = [c[rows] if isinstance(rows, slice) else _kernels.take(c, rows) for c in columns]
        numbers = None if self.numbers is None else numbers_of(self.numbers, rows)
        return self._with_columns(parts, numbers)

    def grouped(self, codes: Array, groups: int) -> tuple[Rows, Array]:
        """The rows sorted stably by a code below `groups`, and where each group starts."""
        order, starts, *columns = _kernels.group_rows(codes, groups, *self._columns())
        numbers: Array | None
        if isinstance(self.numbers, int) and self.numbers + len(self) < 2**31:
            # The order itself becomes the numbers, which last as long as the groups do.
            numbers = np.add(order, self.numbers, out=order)
        else:
            numbers = None if self.numbers is None else numbers_of(self.numbers, order)
        return self._with_columns(columns, numbers), starts

    def _columns(self) -> list[Array]:
        arrays = (getattr(self, name) for name in _ARRAYS)
        return [*(column for column in arrays if column is not None), *self.others.values()]

    def _with_columns(self, columns: Sequence[Array], numbers: int | Array | None) -> Rows:
        """Some of the rows, given their part of each of `_columns`."""
        names = [name for name in _ARRAYS if getattr(self, name) is not None]
        arrays = dict(zip(names, columns, strict=False))
        others = dict(zip(self.others, columns[len(names) :], strict=True))
        return replace(self, **arrays, others=others, numbers=numbers)  # type: ignore[arg-type]

    def row_numbers(self) -> Array:
        assert self.numbers is not None
        if isinstance(self.numbers, int):
            return np.arange(self.numbers, self.numbers + len(self))
        return self.numbers

    @staticmethod
    def join(parts: Sequence[Rows]) -> Rows:
        """End to end."""
        first = parts[0]
        if len(parts) == 1:
            return first
        given = [name for name in _ARRAYS if getattr(first, name) is not None]
        arrays = {name: np.concatenate([getattr(part, name) for part in parts]) for name in given}
        others = {role: np.concatenate([p.others[role] for p in parts]) for role in first.others}
        numbers = np.concatenate([part.row_numbers() for part in parts])
        return replace(first, **arrays, others=others, numbers=numbers)  # type: ignore[arg-type]


def are_sampling_weights(weights: Array | None) -> bool:
    """Whether these are sampling weights, and not counts."""
    return weights is not None and weights.dtype.kind == "f"


def squares_of(weights: Array | None, given: Array | None) -> Array | None:
    """What each row adds to the sum of squared weights; None without sampling weights."""
    if weights is None or given is not None:
        return given
    return np.square(weights) if are_sampling_weights(weights) else None


def widened(numbers: Array, dtype: np.dtype[Any]) -> Array:
    """In a type shared with other numbers. A short float keeps the value that it is written as.

    So float32's 0.7 still reaches a threshold of 0.7 among float64 scores.
    """
    shorter = numbers.dtype.kind == "f" and numbers.itemsize < dtype.itemsize
    return (numbers.astype(str) if shorter else numbers).astype(dtype, copy=False)


def best_columns(scores: Array) -> Array:
    """Each row's highest score's column. NumPy would first copy a matrix that is read-only."""
    blocks = np.array_split(scores, 1 + scores.size // 2**18)
    return np.concatenate([block.argmax(axis=1) for block in blocks])


def at_or_above(scores: Array, threshold: float) -> Array:
    """Which scores are called positive. The comparison is made in the scores' own type."""
    with np.errstate(over="ignore"):
        return scores >= threshold
