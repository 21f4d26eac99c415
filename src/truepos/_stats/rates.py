"""The spread of a rate, for many binary problems at once: classes, thresholds or bins."""

from __future__ import annotations

import numpy as np

from truepos._stats.design import Design
from truepos._stats.intervals import Spread, limits
from truepos._summaries.outcomes import Outcomes, derivatives
from truepos._types import Array
from truepos.metrics._records import Rate

# For TP, FP, FN and TN, the other outcome of the same true class.
_CLASSMATE = [2, 3, 0, 1]


def rate_spread(
    metric: Rate,
    outcomes: Outcomes,
    squares: Outcomes,
    design: Design,
    z: float,
    by_unit: Outcomes | None = None,
) -> Spread:
    """`by_unit` holds each unit's counts; it goes with one problem, not an array of them."""
    counts, squared = np.array(outcomes, np.float64), np.array(squares, np.float64)
    with np.errstate(all="ignore"):
        if by_unit is None:
            typical = (squared + squared[_CLASSMATE]) / (counts + counts[_CLASSMATE])
        else:
            sizes = np.array(by_unit) + np.array(by_unit)[_CLASSMATE]
            typical = np.vecdot(sizes, sizes) / sizes.sum(axis=-1)
        typical = np.where(np.isnan(typical), np.fmax.reduce(typical, axis=0), typical)
        value = np.clip(metric.each(outcomes), *metric.range)
        variance = _variance(metric, counts, squared, design, by_unit)
        # A few stray rows do not rule out whole subjects with that outcome.
        seen = counts if by_unit is not None else np.where(counts > 0, np.inf, 0)
        unseen = _with_unseen_rows(metric, counts, np.maximum(typical * z * z - seen, 0), design)
        if by_unit is not None:
            # Subjects that happen to be alike must not give more certainty than their rows could.
            of_rows = Spread(value, _variance(metric, counts, squared, design, None))
            unseen = np.concatenate([unseen, limits(of_rows, metric.interval, metric.range, z)])
        if metric.interval == "log" and (stuck := (value == 0) | (value == np.inf)).any():
            # Haldane's half a row in every cell gives the one limit that exists.
            padded, padding = counts + typical / 2, typical**2 / 2
            centre = metric.each(Outcomes(*padded))
            error = np.sqrt(_variance(metric, padded, squared + padding, design, None)) / centre
            ends = [np.where(stuck, centre * np.exp(side * z * error), np.nan) for side in (-1, 1)]
            unseen = np.concatenate([unseen, ends])
            variance = np.where(stuck, 0 * error, variance)
    return Spread(value, variance, np.fmin.reduce(unseen, axis=0), np.fmax.reduce(unseen, axis=0))


def _variance(
    metric: Rate, counts: Array, squared: Array, design: Design, by_unit: Outcomes | None
) -> Array:
    slopes = derivatives(metric.each, Outcomes(*counts))
    if design.fixed_prevalence:
        pulls = slopes * counts
        slopes = slopes - (pulls + pulls[_CLASSMATE]) / (counts + counts[_CLASSMATE])
    if by_unit is None:
        return np.sum(slopes**2 * squared, axis=0)
    return np.sum((slopes @ np.array(by_unit)) ** 2) * design.unit_factor


def _with_unseen_rows(metric: Rate, counts: Array, added: Array, design: Design) -> Array:
    """The value after each cell in turn gets its added rows: Wilson's limit, for a proportion."""
    if not (added > 0).any():
        return np.full((1, *counts.shape[1:]), np.nan)
    tried = np.eye(4).reshape(4, 4, *[1] * (counts.ndim - 1))
    filled = counts[:, None] + tried * added[:, None]
    if design.fixed_prevalence:
        filled *= (counts + counts[_CLASSMATE])[:, None] / (filled + filled[_CLASSMATE])
    return metric.each(Outcomes(*filled))
