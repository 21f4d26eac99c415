"""The occupied cells of a table of true against predicted classes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from truepos import _kernels
from truepos._data.rows import are_sampling_weights, squares_of
from truepos._kernels.twins import code_type
from truepos._summaries.outcomes import Outcomes
from truepos._types import Array

# For each of two classes, the cells in row-major order that are its TP, FP, FN and TN.
_OUTCOME_CELLS = np.array([[0, 3], [2, 1], [1, 2], [3, 0]])


def pool(amounts: Array, places: Array, size: int) -> Array:
    """Adds up the last axis into `size` places. Integers stay exact."""
    if amounts.ndim > 1:
        lifts = size * np.arange(len(amounts))[:, None]
        return pool(amounts.ravel(), (places + lifts).ravel(), size * len(amounts)).reshape(
            len(amounts), size
        )
    totals = np.zeros(size, amounts.dtype)
    np.add.at(totals, places, amounts)
    return totals


@dataclass(frozen=True, eq=False)
class Cells:
    """Sparse, in row-major order. Classes are numbered from 0 to `size`."""

    size: int
    true: Array
    pred: Array
    weights: Array
    # Sums of squared sampling weights: None for counts, NaN where they are not known.
    squares: Array | None = None
    # Whether the last class is no class, but the column of invalid answers.
    has_invalid: bool = False

    @classmethod
    def count(
        cls,
        size: int,
        true: Array,
        pred: Array,
        weights: Array | None = None,
        squares: Array | None = None,
    ) -> Cells:
        """From the class codes of rows, with their weights and any given squares, as in `Rows`."""
        if size == 2 and weights is None and squares is None and true.dtype == pred.dtype == "u1":
            ones, flagged, both = map(np.count_nonzero, (true, pred, true & pred))
            table = [[len(true) - ones - flagged + both, flagged - both], [ones - both, both]]
            return cls.from_dense(np.array(table, np.int64))
        exact = weights is None or are_sampling_weights(weights)
        if exact and (found := _kernels.count_integer_pairs(true, pred, weights)):
            amounts = weights if squares is None else squares
            extra = None
            if amounts is not None:
                extra = _kernels.count_integer_pairs(true, pred, amounts, squared=squares is None)
            return cls.from_dense(found[1], extra[1] if extra else None, found[0], size)
        squares = squares_of(weights, squares)
        places, keys = _kernels.encode_integers(true.astype(np.int64) * size + pred)
        return cls(
            size,
            keys // size,
            keys % size,
            np.bincount(places) if weights is None else pool(weights, places, len(keys)),
            None if squares is None else pool(squares, places, len(keys)),
        )

    @classmethod
    def from_dense(
        cls, table: Array, squares: Array | None = None, first: int = 0, size: int | None = None
    ) -> Cells:
        """From a square table whose first row and column belong to class `first`."""
        true, pred = table.nonzero()
        kept = None if squares is None else squares[true, pred]
        return cls(size or len(table), true + first, pred + first, table[true, pred], kept)

    @classmethod
    def merge(cls, size: int, parts: Sequence[tuple[Cells, Array]]) -> Cells:
        """The sum of tables, each with its classes' new numbers. Numbers past `size` drop out."""
        true = np.concatenate([places[cells.true] for cells, places in parts])
        pred = np.concatenate([places[cells.pred] for cells, places in parts])
        kept = (true < size) & (pred < size)
        weights = np.concatenate([cells.weights for cells, _ in parts])[kept]
        squares = None
        if any(cells.squares is not None for cells, _ in parts):
            squares = np.concatenate([cells.square_sums for cells, _ in parts])[kept]
        places, keys = _kernels.encode_integers(true[kept].astype(np.int64) * size + pred[kept])
        pooled = None if squares is None else pool(squares, places, len(keys))
        return cls(size, keys // size, keys % size, pool(weights, places, len(keys)), pooled)

    @classmethod
    def binary(cls, outcomes: Outcomes, squares: Outcomes | None, positive: int = 1) -> Cells:
        """From one problem's four counts, with the positive class numbered `positive`."""

        def table(c: Outcomes) -> Array:
            square = np.array([[c.tn, c.fp], [c.fn, c.tp]])
            return square if positive else square[::-1, ::-1]

        return cls.from_dense(table(outcomes), None if squares is None else table(squares))

    @cached_property
    def square_sums(self) -> Array:
        return self.weights.astype(np.float64) if self.squares is None else self.squares

    @cached_property
    def outcomes(self) -> Outcomes:
        return self.outcomes_at(self.weights)

    @cached_property
    def outcome_squares(self) -> Outcomes:
        return self.outcomes if self.squares is None else self.outcomes_at(self.squares)

    def outcomes_at(self, weights: Array) -> Outcomes:
        """Each class against the rest, for these cell weights, or for each row of them."""
        if self.size == 2 and weights.ndim == 1 and not self.has_invalid:
            # Each count is one cell.
            table = np.zeros(4, weights.dtype)
            np.add.at(table, 2 * self.true + self.pred, weights)
            return Outcomes(*table[_OUTCOME_CELLS])
        right = self.true == self.pred
        wrong = weights[..., ~right]
        tp = pool(weights[..., right], self.true[right], self.size).T
        fp = pool(wrong, self.pred[~right], self.size).T
        fn = pool(wrong, self.true[~right], self.size).T
        total = weights.sum(axis=-1)
        tn = total - (tp + fp + fn)
        if weights.dtype.kind == "f":
            # Subtraction would lose a small TN. Few classes can hold most of the weight.
            for k in np.flatnonzero((tn < total / 2).reshape(self.size, -1).any(axis=1)):
                tn[k] = weights[..., (self.true != k) & (self.pred != k)].sum(axis=-1)
        if self.has_invalid:
            # With no counts it has no value, and so no part in any average.
            for counts in (tp, fp, fn, tn):
                counts[-1] = 0
        return Outcomes(tp, fp, fn, tn)

    def of_classes(self, outcomes: Outcomes) -> Outcomes:
        """Without the entry of the invalid answers."""
        return outcomes.pick(slice(-1)) if self.has_invalid else outcomes

    def places_of(self, true: Array, pred: Array) -> Array:
        """The cell of each row."""
        return self.of_rows(np.arange(len(self.true), dtype=code_type(len(self.true))), true, pred)

    def of_rows(self, values: Array, true: Array, pred: Array) -> Array:
        """The value of each row's cell."""
        keys = self.true * self.size + self.pred
        wanted = true.astype(np.uint8 if self.size < 16 else np.int64) * self.size + pred
        if self.size**2 > max(len(true), 2**16):
            return values[np.searchsorted(keys, wanted)]
        lookup = np.zeros(self.size**2, values.dtype)
        lookup[keys] = values
        return _kernels.take(lookup, wanted)

    def dense(self) -> Array:
        table = np.zeros((self.size, self.size), self.weights.dtype)
        table[self.true, self.pred] = self.weights
        return table[:-1] if self.has_invalid else table


def invalid_recoded(true: Array, pred: Array, reading: str, positive: int) -> Array:
    """Predictions of two classes, with each invalid one "flagged", "passed" or made "wrong"."""
    instead = {"flagged": positive, "passed": 1 - positive, "wrong": true == 0}[reading]
    return np.where(pred > 1, instead, pred).astype(np.uint8)
