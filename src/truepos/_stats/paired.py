"""The spread of the difference between two models' values on the same rows."""

from __future__ import annotations

from functools import partial
from math import inf, nan, sqrt

import numpy as np

from truepos._stats.bootstrap import replicates
from truepos._stats.estimate import Estimate
from truepos._stats.jackknife import Jackknife
from truepos._stats.statistic import Statistic


def closed_variance(
    baseline: Statistic, challenger: Statistic, jackknife: Jackknife | None = None
) -> float:
    """By the delta method; for ROC AUC this is DeLong's."""
    if jackknife:
        return jackknife.variance(challenger.unit_influence() - baseline.unit_influence())
    influences = challenger.row_influence(), baseline.row_influence()
    return baseline.design.variance_of_difference(*influences)


def correlation_of(first: float, second: float, variance: float) -> float:
    """Of two estimates, from their standard errors and the variance of their difference."""
    covariance = (first**2 + second**2 - variance) / 2
    return min(max(covariance / first / second, -1), 1) if first * second > 1e-26 else 0


def error_of_difference(correlation: float, first: float, second: float) -> float:
    return sqrt(max(first**2 + second**2 - 2 * correlation * first * second, 0))


def mover_limits(
    baseline: Estimate, challenger: Estimate, correlation: float
) -> tuple[float, float]:
    """Limits for a difference, recovered from each model's own interval.

    They keep the lopsidedness of those intervals (MOVER; Zou and Donner 2008).
    """
    half_width = partial(error_of_difference, correlation)
    old, new = baseline.value, challenger.value
    return (
        new - old - half_width(new - challenger.low, baseline.high - old),
        new - old + half_width(challenger.high - new, old - baseline.low),
    )


def resampled_variance(baseline: Statistic, challenger: Statistic, count: int, seed: int) -> float:
    """Between replicates in which both models see the same redrawn rows."""
    with np.errstate(invalid="ignore"):
        differences = np.diff(replicates([baseline, challenger], count, seed), axis=0)
    differences = differences[np.isfinite(differences)]
    if len(differences) < 2:
        return nan
    return float(differences.var(ddof=1))


def limits_and_pvalue(
    difference: float, error: float, freedom: float, level: float, rows: float, swing: float
) -> tuple[float, float, float]:
    """Student's interval and its p-value, widened for disagreements that were not seen.

    A sample of `rows` cannot rule out t² more that all favour one model by `swing`: with no
    disagreement these are Tango's (1998) score limits. That decides where the models differ on few
    rows, or on all of them alike.
    """
    from scipy.special import stdtr, stdtrit

    t = float(stdtrit(freedom, (1 + level) / 2))
    unseen = t * t / (rows + t * t)
    low = difference - max(t * error, (swing + difference) * unseen)
    high = difference + max(t * error, (swing - difference) * unseen)
    if not difference:
        return low, high, 1.0
    distance = min(abs(difference) / error if error else inf, sqrt(rows * abs(difference) / swing))
    return low, high, float(2 * stdtr(freedom, -distance))
