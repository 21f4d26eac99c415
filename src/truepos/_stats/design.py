"""How the rows were sampled, which is all that an interval needs beyond the metric."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from truepos import _kernels
from truepos._types import Array


@dataclass(frozen=True, eq=False)
class Design:
    """Arrays have a value for each row, and are None where the rows are gone or all alike."""

    weights: Array | None = None
    # Each row's squared sampling weight; None when the weights are counts.
    squares: Array | None = None
    counts: Array | None = None
    # Codes of the subjects that vary as wholes, from 0 to `unit_count`.
    units: Array | None = None
    unit_count: int = 0
    # Whether the two classes' shares were set by the user and so do not vary.
    fixed_prevalence: bool = False

    def row_weights(self, rows: int) -> Array:
        return np.ones(rows) if self.weights is None else self.weights.astype(np.float64)

    def row_squares(self, rows: int) -> Array:
        return self.row_weights(rows) if self.squares is None else self.squares

    def with_units(self, codes: Array) -> Design:
        units, distinct = _kernels.encode_integers(codes)
        return replace(self, units=units, unit_count=len(distinct))

    def take(self, rows: Array) -> Design:
        columns = self.weights, self.squares, self.counts
        weights, squares, counts = (None if c is None else c[rows] for c in columns)
        part = Design(weights, squares, counts)
        return part if self.units is None else part.with_units(self.units[rows])

    def scaled(self, factors: Array) -> Design:
        """With each row's weight multiplied by its factor."""
        weights, squares = self.row_weights(len(factors)), self.row_squares(len(factors))
        return replace(self, weights=weights * factors, squares=squares * factors**2)

    def unit_totals(self, values: Array) -> Array:
        """The weighted sum of a value over each unit's rows."""
        assert self.units is not None
        amounts = values if self.weights is None else values * self.weights
        return np.bincount(self.units, amounts, self.unit_count)

    def variance_of(self, influences: Array) -> float:
        """The variance of an estimate, from how far each row moves it for one unit of weight."""
        if self.units is None:
            return float(np.square(influences) @ self.row_squares(len(influences)))
        totals = self.unit_totals(influences)
        return float(totals @ totals) * self.unit_factor

    @property
    def unit_factor(self) -> float:
        """The small-sample correction for a variance between units."""
        return self.unit_count / (self.unit_count - 1) if self.unit_count > 1 else np.nan

    def quantile(self, confidence: float) -> float:
        """How many standard errors an interval reaches: Student's with units, else the normal."""
        if self.units is None:
            from statistics import NormalDist

            return NormalDist().inv_cdf((1 + confidence) / 2)
        from scipy.special import stdtrit

        return float(stdtrit(max(self.unit_count - 1, 1), (1 + confidence) / 2))

    def pvalue(self, standard_errors: float) -> float:
        """The two-sided p-value that goes with `quantile`."""
        if self.units is None:
            from math import erfc

            return erfc(abs(standard_errors) / 2**0.5)
        from scipy.special import stdtr

        return float(2 * stdtr(max(self.unit_count - 1, 1), -abs(standard_errors)))
