"""The spread of the difference between two models' values on the same rows."""

from __future__ import annotations

from dataclasses import replace
from math import inf, nan, sqrt

import numpy as np

from truepos._stats.bootstrap import replicates
from truepos._stats.design import Design
from truepos._stats.statistic import Statistic
from truepos._summaries.cells import pool
from truepos._types import Array


def closed_variance(baseline: Statistic, challenger: Statistic) -> float:
    """By the delta method; for ROC AUC this is DeLong's."""
    with np.errstate(invalid="ignore"):
        return baseline.design.variance_of(challenger.row_influence() - baseline.row_influence())


def resampled_variance(baseline: Statistic, challenger: Statistic, count: int, seed: int) -> float:
    """Between replicates in which both models see the same redrawn rows or units."""
    with np.errstate(invalid="ignore"):
        differences = np.diff(replicates([baseline, challenger], count, seed), axis=0)
    differences, design = differences[np.isfinite(differences)], baseline.design
    if len(differences) < 2:
        return nan
    return float(differences.var(ddof=1)) * (1 if design.units is None else design.unit_factor)


def pooled_design(design: Design, groups: Array, size: int) -> Design:
    """The design of independent rows once each group of them is made one row."""
    if design.weights is None:
        return Design(np.bincount(groups, minlength=size))
    squares = None if design.squares is None else pool(design.squares, groups, size)
    return replace(design, weights=pool(design.weights, groups, size), squares=squares, counts=None)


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
