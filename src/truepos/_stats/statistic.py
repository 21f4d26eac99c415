"""A metric bound to data: its value, and how that would move if the data were different."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from math import isinf, isnan
from typing import Any

import numpy as np

from truepos._data.chunks import Chunks
from truepos._data.rows import Rows
from truepos._phrase import Phrase
from truepos._stats.design import Design
from truepos._stats.row_sums import RowSums
from truepos._summaries.cells import pool
from truepos._types import Array, Label
from truepos.metrics._records import Metric


class Statistic(ABC):
    """Derivatives by the rows' weights give closed-form variances; redrawn weights, the bootstrap.

    Rows that move the value alike may share a cell: a cell of the matrix, or a score and a class.
    """

    def __init__(self, metric: Metric, design: Design) -> None:
        self.metric, self.design = metric, design

    @property
    @abstractmethod
    def value(self) -> float: ...

    @abstractmethod
    def row_influence(self) -> Chunks[Array]:
        """The value's derivative by each row's weight."""

    def influence_in_blocks(self) -> Chunks[Any]:
        """`row_influence` for a caller that only takes slices of each chunk's values."""
        return self.row_influence()

    def sums(self, sums: RowSums) -> Array:
        """The sums of the rows' influences over each unit, or each stratum."""
        return self.design.rows.sum(sums.of, self.influence_in_blocks())

    def unit_influence(self) -> Array:
        """The total for each unit's rows."""
        return self.sums(RowSums(self.design.unit_count))

    def variance(self) -> float:
        if self.design.has_independent_rows:
            return self.design.variance_of(self.influence_in_blocks())
        return self.design.variance_from(self.sums)

    def variance_between_rows(self) -> float:
        """The variance that it would have if the rows were independent."""
        return Design(self.design.rows).variance_of(self.influence_in_blocks())

    def bias(self, design_effect: float = 1.0) -> float:
        """How far noise raises the value, where that is known to matter."""
        return 0.0

    @property
    def reason(self) -> str | None:
        return reason_for(self.metric, self.value)

    @property
    def note(self) -> str | None:
        return None

    @property
    def left_out(self) -> list[Label]:
        """The classes that an average should have covered, and has no value for."""
        return []

    @property
    def effective_sample_size(self) -> float:
        return self.design.effective_sample_size

    # The rest is for the bootstrap. Unless a subclass pools them, each row is a cell of its own.

    @property
    def can_resample(self) -> bool:
        """Whether the cells are few enough, or the rows are all in one chunk."""
        return len(self.design.rows) == 1

    @property
    def weights(self) -> Array:
        """Each cell's weight."""
        return self.design.rows.only().float_weights

    @property
    def squares(self) -> Array:
        """Each cell's sum of squared weights."""
        return self.design.rows.only().float_squares

    def row_cells(self) -> Array:
        return np.arange(self.design.length)

    @property
    def classes(self) -> Array:
        """Each cell's true class, 0 or 1. Only a design of fixed prevalence asks."""
        raise NotImplementedError

    @abstractmethod
    def at(self, weights: Array) -> Array:
        """The value for each row of other cell weights."""

    def at_rows(self, weights: Array) -> Array:
        """The value for each row of other row weights."""
        return self.at(pool(weights, self.row_cells(), len(self.weights)))


class RowMean(Statistic):
    """The weighted mean of a value that each row has. Rows whose value is NaN are left out."""

    def __init__(self, metric: Metric, design: Design, of_rows: Callable[[Rows], Array]) -> None:
        super().__init__(metric, design)
        self._values = design.rows.view(of_rows)
        self._total, self._weight, self._left_out = design.rows.sum(_mean_parts, self._values)

    @cached_property
    def value(self) -> float:
        with np.errstate(invalid="ignore"):
            return float(np.clip(self._total / self._weight, *self.metric.range))

    @property
    def note(self) -> str | None:
        rows, reason = self._left_out, Phrase(self.metric.undefined)
        if rows == 1:
            return Phrase("leaves out 1 row where {reason}", reason=reason)
        note = Phrase("leaves out {rows:,.0f} rows where {reason}", rows=rows, reason=reason)
        return note if rows else None

    @property
    def effective_sample_size(self) -> float:
        if not self.design.weighted:
            return float(self._weight)
        weight, squares = self.design.totals
        return float(self._weight * weight / squares)

    def row_influence(self) -> Chunks[Array]:
        mean, weight = self.value, self._weight
        return self._values.view(
            lambda values: np.where(np.isnan(values), 0, values - mean) / weight
        )

    def at(self, weights: Array) -> Array:
        counted = ~np.isnan(values := self._values.only())
        return (weights @ np.where(counted, values, 0)) / (weights @ counted)


def _mean_parts(rows: Rows, values: Array) -> Array:
    weights, left = rows.float_weights, np.isnan(values)
    left_out = np.count_nonzero(left) if rows.counts is None else rows.counts[left].sum()
    return np.array([weights @ np.where(left, 0, values), weights @ ~left, left_out])


def reason_for(metric: Metric, value: float) -> str | None:
    return metric.undefined if isnan(value) else metric.infinite if isinf(value) else None
