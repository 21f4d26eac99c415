"""From a sample and a metric to an estimate, by the default method or a named one."""

from __future__ import annotations

from collections.abc import Callable
from math import inf, isfinite, isnan, nan

import numpy as np

from truepos._analysis.settings import Settings
from truepos._data.task import Task
from truepos._engine.sample import Sample
from truepos._engine.statistics import statistic_of
from truepos._errors import InputError, listing, option, quote
from truepos._stats.bootstrap import bootstrap_variance
from truepos._stats.estimate import Estimate, Interval
from truepos._stats.intervals import Spread, clopper_pearson, limits
from truepos._stats.profile import profile_limits
from truepos._stats.rates import rate_spread
from truepos._stats.statistic import Statistic, reason_for
from truepos._types import Array
from truepos.metrics._operating import OperatingPoint
from truepos.metrics._records import Metric, Rate


def methods_of(metric: Metric) -> list[str]:
    """The default first."""
    exact = ["clopper-pearson"] if metric.rate and metric.proportion else []
    plain = ["delong"] if metric.pairwise else []
    profile = ["profile-score"] if isinstance(metric, OperatingPoint) else []
    return [*profile, metric.interval, *exact, *plain, "bootstrap"]


def estimate(sample: Sample, metric: Metric, settings: Settings, method: str | None) -> Estimate:
    method = _checked_method(sample, metric, method or _preferred(metric, settings))
    if metric.needs_probabilities and sample.task.improper:
        return Estimate(nan, Interval(), sample.task.improper)
    positive = sample.task.positive
    if metric.rate and positive is not None and method != "bootstrap":
        return _binary_rate(sample, metric.rate, positive, settings, method)
    statistic = statistic_of(sample, metric)
    if method == "bootstrap" and not statistic.can_resample:
        if not sample.can_gather:
            raise InputError(
                f"The bootstrap of {metric.key} needs the rows in memory, and they do not fit. "
                f"Use the default method, or evaluate the rows on one machine with a "
                f"{option('memory_limit')} that holds them."
            )
        statistic = statistic_of(sample.gathered, metric)

    def interval() -> Interval:
        if not isfinite(statistic.value):
            return Interval()
        z = sample.design.quantile(settings.confidence)
        if method == "bootstrap":
            variance = _resampled_variance(statistic, settings)
        else:
            variance = statistic.variance()
        # pROC's plain interval is given as it is, even where it is a point.
        plain = method == "delong"
        spread = Spread(statistic.value, variance) if plain else statistic.spread(variance, z)
        return _interval(sample, metric, spread, method, z, settings)

    note = statistic.note or _assumed_order(sample.task, metric)
    return Estimate(statistic.value, interval, statistic.reason, note)


def class_estimates(sample: Sample, metric: Rate, settings: Settings) -> Callable[[int], Estimate]:
    """A rate's estimate for each class, all worked out at once. The rows are independent."""
    if _preferred(metric, settings) not in (None, metric.interval):
        return lambda place: estimate(sample.of_class(place), metric, settings, None)
    z = sample.design.quantile(settings.confidence)
    spread = rate_spread(metric, sample.outcomes, sample.outcome_squares, sample.design, z)
    table = np.array([spread.value, *limits(spread, metric.interval, metric.range, z)])
    table = np.vstack([table, np.sqrt(spread.variance)]).T

    def of_class(place: int) -> Estimate:
        value, low, high, error = table[place].tolist()
        interval = _explained(sample, value, low, high, error, metric.interval)
        return Estimate(value, interval, reason_for(metric, value))

    return of_class


def _assumed_order(task: Task, metric: Metric) -> str | None:
    guessed = not task.ordered and len(task.labels) > 2 and isinstance(task.labels[0], str)
    if not guessed or not metric.needs_order:
        return None
    return (
        f"takes the classes in alphabetical order ({listing(task.labels)}); give their real "
        f"order as {option('labels')}"
    )


def _preferred(metric: Metric, settings: Settings) -> str | None:
    return settings.method if settings.method in methods_of(metric) else None


def _binary_rate(
    sample: Sample, metric: Rate, positive: int, settings: Settings, method: str
) -> Estimate:
    outcomes = sample.outcomes.pick(positive)
    value = min(max(float(metric.each(outcomes)), metric.range[0]), metric.range[1])

    def interval() -> Interval:
        design, squares = sample.design, sample.outcome_squares.pick(positive)
        z = design.quantile(settings.confidence)
        spread = rate_spread(metric, outcomes, squares, design, z, sample.unit_outcomes)
        return _interval(sample, metric, spread, method, z, settings)

    note = statistic_of(sample, metric).note if metric.whole else None
    return Estimate(
        value, Interval() if isnan(value) else interval, reason_for(metric, value), note
    )


def _resampled_variance(statistic: Statistic, settings: Settings) -> float:
    # Where the closed form finds too little to judge by, redrawing cannot find more.
    if isnan(statistic.variance()):
        return nan
    return bootstrap_variance(statistic, settings.resamples, settings.seed)


def _interval(
    sample: Sample, metric: Metric, spread: Spread, method: str, z: float, settings: Settings
) -> Interval:
    ends: tuple[float, float] | tuple[Array, Array]
    if method == "clopper-pearson":
        ends = clopper_pearson(*_hits_and_trials(sample, metric), settings.confidence)
    elif method == "profile-score":
        assert isinstance(metric, OperatingPoint)
        ends = profile_limits(metric, sample.ranking, sample.design, spread.variance, z)
    else:
        ends = limits(spread, metric.interval if method == "bootstrap" else method, metric.range, z)
    error = float(np.sqrt(spread.variance))
    return _explained(sample, float(spread.value), float(ends[0]), float(ends[1]), error, method)


def _explained(
    sample: Sample, value: float, low: float, high: float, error: float, method: str
) -> Interval:
    if isnan(value):
        return Interval()
    if not isnan(low):
        endless = "the interval has no upper limit" if high == inf else None
        stuck = method == "log" and (value == inf or (value == 0 and high > 0))
        return Interval(low, high, nan if stuck else error, method, endless)
    return Interval(reason=no_interval_reason(sample))


def no_interval_reason(sample: Sample) -> str:
    if sample.rows is None:
        return "the matrix holds weights, and an interval needs the rows behind it"
    if sample.design.unit_count == 1:
        return "there is only one unit, and an interval needs two or more"
    return "a class has only one row, and an interval needs two or more of each"


def _hits_and_trials(sample: Sample, metric: Metric) -> tuple[float, float]:
    assert isinstance(metric, Rate)
    outcomes = sample.outcomes if metric.whole else sample.outcomes.pick(sample.task.positive or 0)
    hits, trials = metric.fraction(outcomes.as_floats())
    return hits.item(), trials.item()


def _checked_method(sample: Sample, metric: Metric, method: str | None) -> str:
    if method is None:
        return methods_of(metric)[0]
    name, methods = str(method).lower().replace("_", "-"), methods_of(metric)
    if name not in methods:
        averaged = " (an average has fewer than its metric)" if metric.averaging else ""
        raise InputError(
            f"{quote(method)} is not a method for {metric.key}{averaged}. "
            f"Use {listing(methods, last='or')}."
        )
    if name == "clopper-pearson" and (sample.weighted or sample.design.unit_count):
        raise InputError(
            f"Clopper-Pearson holds only for independent rows of equal weight, so not with "
            f"{option('sample_weight')}, {option('unit')} or another prevalence. "
            f"Use {option('method', 'wilson')}."
        )
    return name
