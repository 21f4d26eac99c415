"""The mean over retrainings, such as seeds, that were all tested on the same cases.

Seeds and cases are crossed random factors (Sellam et al. 2022), as readers and cases are in a
diagnostic study. So the variance is that of Obuchowski and Rockette's model, with Hillis's (2007)
degrees of freedom: the seeds' variance over their number, plus the covariance that any two seeds
have through the cases.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from math import inf, sqrt
from typing import NamedTuple

import numpy as np

from truepos._stats.intervals import ROUNDING
from truepos._types import Array

METHOD = "obuchowski-rockette"


class Retrained(NamedTuple):
    # The variance of the mean over the seeds, and its degrees of freedom.
    variance: float
    freedom: float
    # The variance that the cases give one seed's value.
    variance_of_one: float


def through_cases(
    influences: Iterable[Array], variance_of: Callable[[Array], float]
) -> tuple[float, float]:
    """One seed's variance, and two seeds' covariance, from each case's influence on each seed."""
    total, variances = np.zeros(1), []
    for influence in influences:
        total = total + influence
        variances.append(variance_of(influence))
    seeds = len(variances)
    return sum(variances) / seeds, (variance_of(total) - sum(variances)) / seeds / (seeds - 1)


def mean_of_seeds(values: Array, variance_of_one: float, covariance: float) -> Retrained:
    """Seeds that happen to be alike get no less variance than the cases alone would give them."""
    seeds, covariance = len(values), max(covariance, 0)
    scatter = float(np.var(values, ddof=1)) / seeds
    variance = covariance + max(scatter, (variance_of_one - covariance) / seeds)
    freedom = (seeds - 1) * (variance / scatter) ** 2 if scatter > ROUNDING**2 else inf
    return Retrained(variance, freedom, variance_of_one)


def half_widths(retrained: Retrained, of_one: Array, confidence: float) -> Array:
    """The mean's reach down and up, from a single seed's, whose lopsidedness it keeps."""
    from scipy.special import ndtri, stdtrit

    variance, freedom, variance_of_one = retrained
    t, z = stdtrit(freedom, (1 + confidence) / 2), ndtri((1 + confidence) / 2)
    if variance < variance_of_one:
        return of_one * t / z * sqrt(variance / variance_of_one)
    return t * np.hypot(of_one / z, sqrt(variance - variance_of_one))
