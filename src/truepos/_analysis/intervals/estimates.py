"""From a sample and a metric to an estimate, by the default method or a named one."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from math import inf, isfinite, isnan, nan
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from truepos._analysis.intervals.choice import default, limits_by, named
from truepos._analysis.intervals.flipped_labels import values_after_flips
from truepos._analysis.intervals.problems import (
    CountsProblem,
    Problem,
    SampleProblem,
)
from truepos._analysis.intervals.records import Limits, Method, statistic_behind
from truepos._analysis.settings import Settings
from truepos._engine.sample import Sample
from truepos._engine.views import view_for
from truepos._errors import InputError, option
from truepos._phrase import Phrase
from truepos._stats.estimate import Estimate, Interval
from truepos._stats.intervals import Spread
from truepos._stats.statistic import reason_for
from truepos._summaries.outcomes import Outcomes
from truepos._summaries.unit_outcomes import UnitOutcomes
from truepos._types import Array
from truepos.metrics._interval_traits import Form
from truepos.metrics._records import Metric, Rate

# The margins that all metrics of one sample's four counts share.
_MARGINS: WeakKeyDictionary[Sample, dict[Any, list[Spread]]] = WeakKeyDictionary()


def estimate(sample: Sample, metric: Metric, settings: Settings, method: str | None) -> Estimate:
    sample = view_for(sample, metric)
    chosen = named(metric, method, settings.method)
    if metric.needs_probabilities and sample.task.improper:
        return Estimate(nan, Interval(), sample.task.improper)
    problem = _problem(sample, metric, settings)
    if chosen and (refusal := chosen.refusal(problem)):
        raise InputError(refusal)
    if chosen and chosen.resamples and not statistic_behind(problem).can_resample:
        problem = _problem(_gathered(sample, metric), metric, settings)
    if isinstance(problem, SampleProblem):
        statistic = problem.statistic
        value, reason, note = statistic.value, statistic.reason, statistic.note
        has_interval = isfinite(value)
    else:
        value = float(problem.value)
        reason, has_interval = reason_for(metric, value), not isnan(value)
        of_one_class = metric.rate and not metric.rate.whole
        note = None if of_one_class else statistic_behind(problem).note

    def interval() -> Interval:
        used = chosen or default(problem)
        found = limits_by(used, _with_design(problem))
        if sample.design.stratified and chosen is None:
            flipped = values_after_flips(sample, statistic_behind(problem), problem.z)
            found = found._replace(
                low=flipped.min(initial=found.low), high=flipped.max(initial=found.high)
            )
        return _explained(sample, metric, value, found, used.name)

    return Estimate(value, interval if has_interval else Interval(), reason, note)


def figures_of(problem: Problem, method: Method | None = None) -> tuple[Array, str]:
    """For an array of problems: the value, limits and standard error; and the method's name."""
    used = method or default(problem)
    return np.array([problem.value, *limits_by(used, problem)]), used.name


def rate_figures(
    sample: Sample,
    metric: Rate,
    outcomes: Outcomes,
    squares: Outcomes,
    confidence: float,
    by_unit: UnitOutcomes | None = None,
) -> Array:
    """The value, limits and standard error of one binary problem or, without units, of many."""
    problem = CountsProblem(sample, metric, Settings(confidence), outcomes, squares, by_unit)
    return figures_of(problem)[0]


def class_estimates(sample: Sample, metric: Rate, settings: Settings) -> Callable[[int], Estimate]:
    """A rate's estimate for each class, all worked out at once. The rows have no units."""
    chosen = named(metric, None, settings.method)
    problem = CountsProblem(sample, metric, settings, sample.outcomes, sample.outcome_squares)
    two_with_invalid = sample.task.allows_invalid and sample.task.kind == "binary"
    needs_rows = sample.design.stratified or (chosen and chosen.resamples)
    if two_with_invalid or needs_rows or (chosen and chosen.refusal(problem)):
        return lambda index: estimate(sample.of_class(index), metric, settings, None)
    figures, name = figures_of(problem, chosen)

    def of_class(index: int) -> Estimate:
        value, *ends = figures[:, index].tolist()
        interval = _explained(sample, metric, value, Limits(*ends), name)
        return Estimate(value, interval, reason_for(metric, value))

    return of_class


def no_interval_reason(sample: Sample) -> str:
    if sample.rows is None:
        return Phrase("the matrix holds weights, and an interval needs the rows behind it")
    if sample.design.unit_count == 1:
        return Phrase("there is only one unit, and an interval needs two or more")
    return Phrase("a class has only one row, and an interval needs two or more of each")


def _problem(sample: Sample, metric: Metric, settings: Settings) -> CountsProblem | SampleProblem:
    positive, of_two_classes = (
        sample.task.positive,
        metric.unaveraged.rate and sample.has_two_by_two,
    )
    if positive is None or not (metric.rate or of_two_classes):
        return SampleProblem.of(sample, metric, settings)
    counts = sample.outcomes.pick(positive), sample.outcome_squares.pick(positive)
    return CountsProblem(sample, metric, settings, *counts, None, _MARGINS.setdefault(sample, {}))


def _with_design(problem: Problem) -> Problem:
    """With what the four counts of a whole sample leave out: its units and its strata."""
    if not isinstance(problem, CountsProblem) or problem.sample.design.has_independent_rows:
        return problem
    # An infinite ratio has no variance, and gets its lower limit as if there were no strata.
    by_strata = problem.sample.design.stratified and np.isfinite(problem.value)
    variance = statistic_behind(problem).variance() if by_strata else None
    return replace(problem, by_unit=problem.sample.unit_outcomes, given_variance=variance)


def _gathered(sample: Sample, metric: Metric) -> Sample:
    if not sample.can_gather:
        raise InputError(
            f"The bootstrap of {metric.key} needs the rows in memory, and they do not fit. "
            f"Use the default method, or evaluate the rows on one machine with a "
            f"{option('memory_limit')} that holds them."
        )
    return sample.gathered


def _explained(sample: Sample, metric: Metric, value: float, found: Limits, name: str) -> Interval:
    low, high, error = map(float, found)
    if isnan(value):
        return Interval()
    if isnan(low):
        return Interval(reason=no_interval_reason(sample))
    endless = Phrase("the interval has no upper limit") if high == inf else None
    stuck = metric.interval_form is Form.LOG and (value == inf or (value == 0 and high > 0))
    return Interval(low, high, nan if stuck else error, name, endless)
