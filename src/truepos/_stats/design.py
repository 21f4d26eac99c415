"""How the rows were sampled, which is all that an interval needs beyond the metric."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from truepos._data.chunks import Chunks, MemoryStore
from truepos._data.rows import STRATUM, Rows
from truepos._kernels.blocks import in_blocks
from truepos._stats.row_sums import RowSums
from truepos._stats.strata import Strata
from truepos._summaries.cells import Cells
from truepos._summaries.row_values import RowValues, Sliceable
from truepos._summaries.unit_outcomes import over_units
from truepos._types import Array


@dataclass(frozen=True, eq=False)
class Design:
    """`Design()` is that of independent rows, for whatever needs no more than that."""

    rows: Chunks[Rows] = Chunks(MemoryStore(), ())  # noqa: RUF009 (it is frozen)
    # How many rows the chunks hold, whatever their counts.
    length: int = 0
    # Whether the weights are sampling weights, and not counts.
    weighted: bool = False
    # How many subjects there are that vary as wholes; 0 if the rows are independent.
    unit_count: int = 0
    # Whether the two classes' shares were set by the user and so do not vary.
    fixed_prevalence: bool = False
    # The groups within which the rows were drawn, if there are any.
    strata: Strata | None = None

    @property
    def stratified(self) -> bool:
        """Whether a variance needs each stratum's totals, which no summary of the rows holds."""
        return self.strata is not None

    @property
    def has_independent_rows(self) -> bool:
        return not (self.unit_count or self.stratified)

    @cached_property
    def totals(self) -> Array:
        """The weight of all rows, and their squared weight."""
        return self.rows.sum(_totals)

    def class_totals(self, classes: int) -> Array:
        """Each class's weight, and its squared weight."""

        def of_chunk(rows: Rows) -> Array:
            def total(amounts: Array | None) -> Array:
                if rows.true.ndim == 1 and classes == 2 and amounts is None:
                    second = np.count_nonzero(rows.true)
                    return np.array([len(rows) - second, second])
                if rows.true.ndim == 1:
                    return np.bincount(rows.true, amounts, classes)
                return rows.true.sum(axis=0) if amounts is None else amounts @ rows.true

            weights = total(rows.weights)
            return np.array(
                [weights, total(rows.squares) if rows.has_sampling_weights else weights]
            )

        return self.rows.sum(of_chunk)

    @property
    def effective_sample_size(self) -> float:
        """Kish's effective sample size."""
        return float(self.totals[0] ** 2 / self.totals[1])

    def unit_totals(self, values: Chunks[Any]) -> Array:
        """The weighted sum of a value over each unit's rows. The values are `Sliceable`."""
        return self.rows.sum(RowSums(self.unit_count).of, values)

    def variance_of(self, influences: Chunks[Any]) -> float:
        """The variance of an estimate, from how far each row moves it for one unit of weight."""
        if self.has_independent_rows:
            return float(self.rows.sum(_scatter, influences))
        return self.variance_from(lambda sums: self.rows.sum(sums.of, influences))

    def variance_from(self, add_up: Callable[[RowSums], Array]) -> float:
        """The same with units or strata, from a function that adds up the influences."""
        if self.strata is None:
            return self.between_units(add_up(RowSums(self.unit_count)))
        sums = add_up(RowSums(len(self.strata), by_stratum=True)).T
        if self.unit_count:
            return self.strata.between_units(sums[0], add_up(RowSums(self.unit_count)))
        return float(self.within_strata(*sums))

    def variance_of_cells(self, cells: Cells, influence: Array) -> float:
        """The variance without units, from the influence of each cell of the rows' matrix."""
        if self.strata is None:
            return float(np.square(influence) @ cells.square_sums)
        table = self.cells_by_stratum(cells)
        values = influence[table.true]
        moments = table.square_sums * values
        amounts = table.weights * values, moments * values, moments
        sums = (np.bincount(table.pred, amount, len(self.strata)) for amount in amounts)
        return float(self.within_strata(*sums))

    def within_strata(self, totals: Array, scatter: Array, moments: Array) -> Array:
        """`Strata.between_rows`. A set prevalence rescales weights, which spoils the moments."""
        assert self.strata is not None
        return self.strata.between_rows(totals, scatter, None if self.fixed_prevalence else moments)

    def cells_by_stratum(self, cells: Cells) -> Cells:
        """A table of the rows' matrix cells, in place of the truth, against their strata."""
        assert self.strata is not None
        if cells not in self._tables:
            size = max(len(cells.true), len(self.strata))

            def of_chunk(rows: Rows) -> Cells:
                places = cells.places_of(rows.true, rows.pred)
                return Cells.count(
                    size, places, rows.others[STRATUM], rows.weights, rows.given_squares
                )

            def merge(parts: list[Cells]) -> Cells:
                return Cells.merge(size, [(part, np.arange(size)) for part in parts])

            self._tables[cells] = self.rows.reduce(of_chunk, merge, lambda part: len(part.true))
        return self._tables[cells]

    def share_tables(self, other: Design) -> None:
        """Takes the tables of a design of the same labels, weights and strata."""
        vars(self)["_tables"] = other._tables

    @cached_property
    def _tables(self) -> dict[Cells, Cells]:
        return {}

    def variance_of_difference(self, first: Chunks[Any], second: Chunks[Any]) -> float:
        """From two estimates' influences, which are only read in blocks."""
        return self.variance_of(first.view(partial(RowValues, np.subtract), second))

    def between_units(self, totals: Array, repeats: Array | None = None) -> float:
        """The usual cluster-robust variance (CR1), from each unit's total influence."""
        return float(over_units(totals, repeats, totals)) * self.unit_factor

    @property
    def unit_factor(self) -> float:
        """The small-sample correction for a variance between units."""
        return self.unit_count / (self.unit_count - 1) if self.unit_count > 1 else np.nan

    @property
    def freedom(self) -> int:
        """The degrees of freedom between units."""
        return max(self.unit_count - (1 if self.strata is None else self.strata.means_estimated), 1)

    def quantile(self, confidence: float) -> float:
        """An interval's half-width in standard errors: Student's with units, else the normal."""
        if not self.unit_count:
            from statistics import NormalDist

            return NormalDist().inv_cdf((1 + confidence) / 2)
        from scipy.special import stdtrit

        return float(stdtrit(self.freedom, (1 + confidence) / 2))

    def pvalue(self, standard_errors: float) -> float:
        """The two-sided p-value that goes with `quantile`."""
        if not self.unit_count:
            from math import erfc

            return erfc(abs(standard_errors) / 2**0.5)
        from scipy.special import stdtr

        return float(2 * stdtr(self.freedom, -abs(standard_errors)))


def _totals(rows: Rows) -> Array:
    weight = len(rows) if rows.weights is None else rows.weights.sum(dtype=np.float64)
    return np.array(
        [weight, rows.float_squares.sum() if rows.has_sampling_weights else weight], np.float64
    )


def _scatter(rows: Rows, influences: Sliceable) -> float:
    def of_block(block: slice) -> float:
        values = influences[block]
        scaled = values if rows.weights is None else values * rows.take(block).float_squares
        return float(np.einsum("i,i", values, scaled))

    return sum(in_blocks(of_block, len(rows)))
