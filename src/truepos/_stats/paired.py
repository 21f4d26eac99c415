"""The spread of the difference between two models' values on the same rows."""

from __future__ import annotations

from math import inf, nan, sqrt

import numpy as np

from truepos._stats.bootstrap import replicates
from truepos._stats.statistic import Statistic


def closed_variance(baseline: Statistic, challenger: Statistic) -> float:
    """By the delta method; for ROC AUC this is DeLong's."""
    differences = challenger.row_influence().view(np.subtract, baseline.row_influence())
    return baseline.design.variance_of(differences)


def resampled_variance(baseline: Statistic, challenger: Statistic, count: int, seed: int) -> float:
    """Between replicates in which both models see the same redrawn rows or units."""
    with np.errstate(invalid="ignore"):
        differences = np.diff(replicates([baseline, challenger], count, seed), axis=0)
    differences, design = differences[np.isfinite(differences)], baseline.design
    if len(differences) < 2:
        return nan
    return float(differences.var(ddof=1)) * (design.unit_factor if design.unit_count else 1)


def limits_and_pvalue(
    difference: float, error: float, freedom: float, level: float, rows: float, swing: float
) -> tuple[float, float, float]:
    """Student's interval and its p-value, widened for disagreements that were not seen.

    As in Wilson's interval, a sample of `rows` cannot rule out t² more that all favour one model
    by `swing`. That decides where the models differ on few rows, or on all of them alike.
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
