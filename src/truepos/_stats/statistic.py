"""A metric bound to data: its value, and how that would move if the data were different."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from math import isinf, isnan

import numpy as np

from truepos._errors import listing, plural
from truepos._stats.design import Design
from truepos._stats.intervals import Spread, binomial_reach
from truepos._summaries.cells import pool
from truepos._types import Array, Label
from truepos.metrics._records import Metric

# Gives the cell of each row. It is None where only a summary is left.
RowCells = Callable[[], Array] | None


class Statistic(ABC):
    """Rows that move the value alike share a cell: a cell of the matrix, or a score and a class.

    Derivatives by the cells' weights give closed-form variances; redrawn weights, the bootstrap.
    """

    # Whether `variance` gives only an upper bound, since the true one needs rows that are gone.
    variance_is_bound = False

    def __init__(self, metric: Metric, design: Design, row_cells: RowCells = None) -> None:
        self.metric, self.design, self.row_cells = metric, design, row_cells

    @property
    @abstractmethod
    def weights(self) -> Array:
        """Each cell's weight."""

    @property
    @abstractmethod
    def squares(self) -> Array:
        """Each cell's sum of squared weights."""

    @abstractmethod
    def gradient(self) -> Array:
        """The value's derivative by each cell's weight."""

    @abstractmethod
    def at(self, weights: Array) -> Array:
        """The value for each row of other cell weights."""

    @cached_property
    def value(self) -> float:
        with np.errstate(all="ignore"):
            found = self.at(self.weights.astype(np.float64)[None])[0]
        return float(np.clip(found, *self.metric.range))

    @property
    def classes(self) -> Array:
        """Each cell's true class, 0 or 1. Only a design of fixed prevalence asks."""
        raise NotImplementedError

    @property
    def reason(self) -> str | None:
        return reason_for(self.metric, self.value)

    @property
    def note(self) -> str | None:
        return None

    @property
    def effective_rows(self) -> float:
        return float(self.weights.sum() ** 2 / self.squares.sum())

    @property
    def can_resample(self) -> bool:
        """Whether the cells' weights are in memory."""
        return True

    def influence(self) -> Array:
        """The gradient, less what it owes to class shares that cannot vary."""
        with np.errstate(all="ignore"):
            gradient = self.gradient()
        if not self.design.fixed_prevalence:
            return gradient
        return centred(gradient, self.weights, self.classes)

    def row_influence(self) -> Array:
        assert self.row_cells is not None
        return self.influence()[self.row_cells()]

    def variance(self) -> float:
        if self.design.units is not None:
            return self.design.variance_of(self.row_influence())
        return float(np.square(self.influence()) @ self.squares)

    def spread(self, variance: float, z: float) -> Spread:
        """The value with this variance, and whatever else its interval must allow for."""
        if not np.sqrt(variance) < 1e-13:
            return Spread(self.value, variance)
        rows = min(self.effective_rows, self.design.unit_count or np.inf)
        return Spread(self.value, 0.0, *binomial_reach(self.value, rows, self.metric.range, z))


class RowStatistic(Statistic):
    """A statistic in which every row is its own cell."""

    def __init__(self, metric: Metric, design: Design, rows: int) -> None:
        super().__init__(metric, design, lambda: np.arange(rows))
        self.rows = rows

    @property
    def weights(self) -> Array:
        return self.design.row_weights(self.rows)

    @property
    def squares(self) -> Array:
        return self.design.row_squares(self.rows)


class RowMean(RowStatistic):
    """The weighted mean of a value that each row has. Rows whose value is NaN are left out."""

    def __init__(self, metric: Metric, design: Design, values: Array) -> None:
        super().__init__(metric, design, len(values))
        self._counted = ~np.isnan(values)
        self._values = np.where(self._counted, values, 0.0)

    @property
    def note(self) -> str | None:
        counts, left = self.design.counts, ~self._counted
        rows = np.count_nonzero(left) if counts is None else counts[left].sum()
        return f"leaves out {plural(rows, 'row')} where {self.metric.undefined}" if rows else None

    def at(self, weights: Array) -> Array:
        return (weights @ self._values) / (weights @ self._counted)

    def gradient(self) -> Array:
        return (self._values - self.value) * self._counted / (self.weights @ self._counted)


def centred(gradient: Array, weights: Array, classes: Array) -> Array:
    """The gradient less its mean in each class."""
    size = int(classes.max()) + 1
    with np.errstate(invalid="ignore"):
        means = pool(gradient * weights, classes, size) / pool(weights, classes, size)
    return gradient - means[classes]


def reason_for(metric: Metric, value: float) -> str | None:
    return metric.undefined if isnan(value) else metric.infinite if isinf(value) else None


def classes_left_out(values: Array, labels: Sequence[Label], metric: Metric) -> str | None:
    """The note of an average that skips the classes whose value is NaN."""
    skipped = [labels[place] for place in np.flatnonzero(np.isnan(values)).tolist()]
    if not skipped or len(skipped) == len(labels):
        return None
    return f"leaves out {listing(skipped)}, for which {metric.undefined}"
