"""The gap between two groups of rows, from each one's value and interval. All on arrays."""

from __future__ import annotations

from math import inf
from typing import NamedTuple

import numpy as np

from truepos._types import Array


class Figures(NamedTuple):
    value: Array
    low: Array
    high: Array

    def as_shares(self, bounds: tuple[float, float]) -> Figures:
        """On a scale from 0 to 1, in the same order."""
        lowest, highest = bounds
        if lowest == -inf:
            return Figures(*(0.5 + np.arctan(x) / np.pi for x in self))
        if highest == inf:
            return Figures(*(1 - 1 / (1 + x - lowest) for x in self))
        return Figures(*((x - lowest) / (highest - lowest) for x in self))

    def trials(self, upward: Array, z: float) -> Array:
        """How many trials would give a share this upper, or lower, Wilson limit."""
        limit = np.where(upward, self.high, self.low)
        return z * z * limit * (1 - limit) / np.square(limit - self.value)


def sums_of_others(values: Array) -> Array:
    """For each place on the last axis, the sum of the rest, without subtracting totals."""
    sums = np.zeros(values.shape, values.dtype)
    sums[..., 1:] += np.cumsum(values[..., :-1], axis=-1)
    sums[..., :-1] += np.cumsum(values[..., :0:-1], axis=-1)[..., ::-1]
    return sums


def mean_of_others(values: Array, weights: Array) -> Array:
    return sums_of_others(np.where(weights > 0, values * weights, 0)) / sums_of_others(weights)


def reach_of_others(groups: Figures, weights: Array, bounds: tuple[float, float]) -> Array:
    """How far down and up the interval of `mean_of_others` goes, if groups are independent."""
    low = np.where(np.isnan(groups.low), bounds[0], groups.low)
    high = np.where(np.isnan(groups.high), bounds[1], groups.high)
    reach = np.where(weights > 0, np.array([groups.value - low, high - groups.value]) * weights, 0)
    return np.sqrt(sums_of_others(np.square(reach))) / sums_of_others(weights)


def gap_limits(own: Figures, rest: Figures, correlation: Array) -> tuple[Array, Array]:
    """Newcombe's interval for own minus rest, which keeps each interval's lopsidedness."""

    def reach(a: Array, b: Array) -> Array:
        shared = np.where(correlation == 0, 0, 2 * correlation * a * b)
        return np.sqrt(a * a + b * b - shared)

    gap = own.value - rest.value
    return (
        gap - reach(own.value - own.low, rest.high - rest.value),
        gap + reach(own.high - own.value, rest.value - rest.low),
    )


def shares_pvalue(shares: Array, trials: Array, allowance: Array) -> Array:
    """The likelihood-ratio test that two shares (the first axis) are equal.

    With half a trial taken off the gap it stays near Fisher's exact test far into the tail, which
    is where thousands of slices put it. `allowance` is taken off the gap as well.
    """
    from scipy.special import chdtrc, rel_entr

    pooled = np.sum(shares * trials, axis=0) / trials.sum(axis=0)
    gap = np.abs(shares[0] - shares[1])
    kept = np.clip(1 - (allowance + np.sum(0.5 / trials, axis=0)) / gap, 0, 1)
    shares = np.clip(pooled + (shares - pooled) * kept, 0, 1)
    surprise = trials * (rel_entr(shares, pooled) + rel_entr(1 - shares, 1 - pooled))
    pvalue = chdtrc(1, np.maximum(2 * surprise.sum(axis=0), 0))
    return np.where((gap == 0) | (kept == 0), 1.0, pvalue)
