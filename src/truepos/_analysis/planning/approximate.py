"""The chance that a check passes on another number of rows, by the normal approximation.

This adapts the formula for one proportion (Chow, Shao and Wang 2008). The distance to the gate's
own limit takes the place of a quantile times the standard error under the bound.
"""

from __future__ import annotations

from collections.abc import Callable
from math import isfinite, log, sqrt
from statistics import NormalDist
from typing import TypeAlias

import numpy as np

from truepos._analysis.comparison.challengers import ComparisonAnalysis
from truepos._analysis.gate.figures import Figure, Place, Subject, narrowed
from truepos._analysis.gate.requirement import Requirement
from truepos._analysis.keys import resolve
from truepos._analysis.model import ModelAnalysis
from truepos._data.chunks import Chunks
from truepos._data.rows import Rows
from truepos._engine.statistics import statistic_of
from truepos._engine.views import view_for
from truepos._stats.estimate import Estimate
from truepos._types import Array
from truepos.metrics._records import Metric

# The chance of passing, given a number of rows.
Power: TypeAlias = Callable[[int], float]

_NORMAL = NormalDist()


def approximate_power(
    subject: Subject, requirement: Requirement, place: Place, figure: Figure
) -> Power:
    """The power of one check, whose estimate has an interval."""
    estimate, pilot_rows = figure.estimate, subject.rows or 0
    z = _NORMAL.inv_cdf((1 + subject.settings.confidence) / 2)
    if requirement.part == "width":
        spread = _spread_of_log_width(subject, requirement.metric, place)
        excess = log(max(figure.read("width"), 1e-300) / requirement.bound)
        return lambda rows: _chance(
            log(rows / pilot_rows) / 2 - excess, spread * sqrt(pilot_rows / rows)
        )
    error = estimate.standard_error
    if not isfinite(error):
        error = (estimate.high - estimate.low) / (2 * z)
    if requirement.reads_pvalue:
        assert isinstance(subject, ComparisonAnalysis)
        # Holm's test is at least as ready as Bonferroni's.
        level = requirement.bound / (len(subject) if requirement.part == "pvalue_holm" else 1)
        limit = estimate.low if estimate.value > 0 else estimate.high
        margin = abs(estimate.value)
        reach = abs(estimate.value - limit) * _NORMAL.inv_cdf(1 - min(level, 1) / 2) / z
    else:
        margin = (estimate.value - requirement.bound) * (1 if requirement.is_floor else -1)
        reach = _reach(requirement, estimate, isinstance(subject, ComparisonAnalysis))
    return lambda rows: _chance(margin * sqrt(rows / pilot_rows) - reach, error)


def _chance(lead: float, error: float) -> float:
    return _NORMAL.cdf(lead / error) if error > 0 else float(lead >= 0)


def _reach(requirement: Requirement, estimate: Estimate, of_difference: bool) -> float:
    """How far the value must clear the bound for the limit to clear it, on the pilot's rows."""
    if requirement.part == "value":
        return 0.0
    limit = estimate.low if requirement.part == "low" else estimate.high
    lowest, highest = requirement.figure_range(of_difference)

    def noise(level: float) -> float:
        """A figure's noise shrinks towards the ends of its range, as a proportion's does."""
        gaps = [gap for gap in (level - lowest, highest - level) if isfinite(gap)]
        return sqrt(max(float(np.prod(gaps)), 0.0))

    reach = abs(estimate.value - limit)
    if noise(limit) and noise(requirement.bound):
        reach *= noise(requirement.bound) / noise(limit)
    return reach if requirement.asks_for_proof else -reach


def _spread_of_log_width(subject: Subject, metric: Metric, place: Place) -> float:
    """How far the logarithm of an interval's width varies between samples of the pilot's size.

    A variance is a sum over rows, or units, of squared influences, so it has a variance in turn.
    """
    part = narrowed(subject, place)  # type: ignore[type-var]
    if isinstance(part, ComparisonAnalysis):
        assert place.challenger is not None
        model = part.models[part.baseline]
        old, new = (_influence(m, metric) for m in (model, part.models[place.challenger]))
        influence = new.view(np.subtract, old)
    else:
        assert isinstance(part, ModelAnalysis)
        model, influence = part, _influence(part, metric)
    design = model.sample.design
    if design.unit_count:
        squares = np.square(design.unit_totals(influence))
        sums, count = (squares.sum(), squares @ squares), design.unit_count
    else:
        sums, count = design.rows.sum(_sums_of_squares, influence), subject.rows or 1
    return sqrt(max(sums[1] / sums[0] ** 2 - 1 / count, 0)) / 2 if sums[0] > 0 else 0.0


def _influence(model: ModelAnalysis, metric: Metric) -> Chunks[Array]:
    metric = resolve(model.task, metric)
    return statistic_of(view_for(model.sample, metric), metric).row_influence().view(np.nan_to_num)


def _sums_of_squares(rows: Rows, influence: Array) -> Array:
    """The sums over single rows of a row's part in the variance, and of that part's square."""
    counts = rows.counts if rows.has_sampling_weights else rows.float_weights
    shares = rows.float_squares * np.square(influence)
    return np.array([shares.sum(), shares @ (shares if counts is None else shares / counts)])
