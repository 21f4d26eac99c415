"""The variance of an estimate from a stratified sample.

Rows that are drawn within strata vary about their stratum's mean influence, and not about the
overall one. Where the strata's sizes are known, that is all: the result is that of `svydesign` in
R's survey package. Where the strata were counted on more rows than have a truth, the
counts vary too, as in its `twophase` design.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from truepos._types import Array


class UnitStrata(NamedTuple):
    """How much of each stratum's total influence is taken from each unit's, as a sparse matrix."""

    units: Array
    strata: Array
    shares: Array
    # Each unit's small-sample correction.
    factors: Array
    # Whether units were drawn within strata. Unit i then has entry i, and no other.
    nested: bool

    @classmethod
    def within_strata(cls, strata: Array) -> UnitStrata:
        """From each unit's one stratum."""
        mates = np.bincount(strata)[strata]
        shares = np.where(mates > 1, 1 / mates, 0)
        return cls(np.arange(len(strata)), strata, shares, bessel(mates), True)


@dataclass(frozen=True, eq=False)
class Strata:
    """The strata of a whole sample. A slice keeps them: its estimate is that of a domain."""

    names: tuple[str, ...]
    # Of each stratum's labelled rows: their number, their weight and their squared weight.
    labelled: Array
    weights: Array
    squares: Array
    # If the labelled rows were weighted up: all its rows, and their squared weight as given.
    rows: Array | None = None
    given_squares: Array | None = None
    units: UnitStrata | None = None
    # In a slice, the whole sample's number for each of its units.
    unit_numbers: Array | None = None

    def __len__(self) -> int:
        return len(self.names)

    def of_units(self, numbers: Array | None) -> Strata:
        """The strata for a part of the sample that has only these of its units."""
        if numbers is not None and self.unit_numbers is not None:
            numbers = self.unit_numbers[numbers]
        return replace(self, unit_numbers=numbers)

    @property
    def weigh_alike(self) -> bool:
        """Whether the rows of each stratum have one weight."""
        return bool(np.allclose(self.labelled * self.squares, self.weights**2, atol=0))

    @cached_property
    def means_estimated(self) -> int:
        """How many degrees of freedom the units lose."""
        if self.units is None or not self.units.nested:
            return 1
        strata, numbers = self.units.strata, self.unit_numbers
        return len(np.unique(strata if numbers is None else strata[numbers]))

    @np.errstate(invalid="ignore")
    def between_rows(self, totals: Array, scatter: Array, moments: Array | None = None) -> Array:
        """The variance over independent rows, with the strata on each array's last axis.

        For rows of weight w and influence u, the arguments are each stratum's sums of w u, w² u²
        and w² u. Without the last, a stratum's rows are taken to weigh alike.
        """
        count, filled = np.maximum(self.labelled, 1), self.weights > 0
        if self.rows is None or self.given_squares is None:
            within, between = scatter - totals**2 / count, np.zeros(len(self))
        else:
            means = totals / np.where(filled, self.weights, 1)
            spread = means * self.squares
            moments = spread if moments is None else moments
            within = scatter - 2 * means * moments + means * spread
            given_share = self.labelled / self.rows
            between = means**2 * self.given_squares + 2 * means * (moments - spread) * given_share
        # One row shows no spread of its own, so it is set against the overall mean.
        parts = np.where(count > 1, np.maximum(within, 0) * bessel(count) + between, scatter)
        return np.maximum(parts.sum(axis=-1), 0)

    @np.errstate(invalid="ignore")
    def between_units(self, totals: Array, unit_totals: Array) -> float:
        """The variance over units, from the total influence of each stratum and each unit."""
        assert self.units is not None
        units, strata, shares, factors, _ = self.units
        residuals = -np.bincount(units, shares * totals[strata], len(factors))
        residuals[slice(None) if self.unit_numbers is None else self.unit_numbers] += unit_totals
        return float(np.einsum("i,i,i", residuals, residuals, factors))


def bessel(count: Array) -> Array:
    """Bessel's correction for a spread about the mean of this many values; 1 for one value."""
    return count / np.maximum(count - 1, 1)
