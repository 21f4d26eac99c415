"""The mean over folds, and how sure it is.

Folds share most of their training rows, so their values are correlated and s²/J is too small a
variance for their mean. Nadeau and Bengio (2003, "Inference for the generalization error") correct
it to (1/J + test rows / training rows) s², with J - 1 degrees of freedom. Bouckaert and Frank
(2004) apply that to repeated k-fold cross-validation.
"""

from __future__ import annotations

from math import sqrt
from typing import NamedTuple

import numpy as np

from truepos._stats.estimate import Interval
from truepos._types import Array

METHOD = "nadeau-bengio"


class Scheme(NamedTuple):
    """How rows were split for cross-validation."""

    # Over all repeats.
    folds: int
    # How many times a row is tested, on average.
    repeats: float
    # A fold's test rows over its training rows.
    test_ratio: float
    # Whether the user gave sampling weights.
    weighted: bool


def corrected_error(values: Array, test_ratio: float) -> Array:
    """The standard error of the mean of two or more folds, which are the first axis."""
    return np.std(values, axis=0, ddof=1) * sqrt(1 / len(values) + test_ratio)


def half_width(values: Array, test_ratio: float, confidence: float) -> Array:
    from scipy.special import stdtrit

    return stdtrit(len(values) - 1, (1 + confidence) / 2) * corrected_error(values, test_ratio)


def corrected_interval(
    values: Array, test_ratio: float, confidence: float, bounds: tuple[float, float]
) -> Interval:
    half = half_width(values, test_ratio, confidence)
    low, high = np.clip(values.mean() + np.array([-half, half]), *bounds).tolist()
    error, spread = float(corrected_error(values, test_ratio)), float(values.std(ddof=1))
    return Interval(low, high, error, METHOD, standard_deviation=spread)


def holds_on_one_repeat(t: float, scheme: Scheme, confidence: float) -> bool:
    """Whether a statistic is clear with only the degrees of freedom of one repeat's folds."""
    from scipy.special import stdtrit

    return bool(abs(t) > stdtrit(max(scheme.folds / scheme.repeats - 1, 1), (1 + confidence) / 2))


def corrected_pvalue(differences: Array, test_ratio: float) -> float:
    """Two-sided, for differences that are not all alike."""
    from scipy.special import stdtr

    t = differences.mean() / corrected_error(differences, test_ratio)
    return float(2 * stdtr(len(differences) - 1, -abs(t)))
