"""What an interval method is given: a metric on a sample, or on many counts or rankings."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from truepos._analysis.intervals.effective_sample_size import has_uneven_weights, jackknife_of
from truepos._analysis.intervals.unseen_rows import (
    absent_share,
    steps_of_rankings,
    unseen_steps,
    with_unseen_subjects,
)
from truepos._analysis.settings import Settings
from truepos._engine.sample import Sample
from truepos._engine.statistics import statistic_of
from truepos._stats.bias import BIASES
from truepos._stats.intervals import ROUNDING, Spread
from truepos._stats.jackknife import Jackknife
from truepos._stats.label_statistics import MatrixStatistic
from truepos._stats.propimp import MARGINS, variance_if_independent
from truepos._stats.rates import rate_slopes, rate_spread
from truepos._stats.statistic import Statistic
from truepos._summaries.outcomes import Outcomes
from truepos._summaries.rankings import Rankings
from truepos._summaries.unit_outcomes import UnitOutcomes
from truepos._types import Array
from truepos.metrics._records import Fraction, Metric, Rate, ScoreMetric


@dataclass(frozen=True)
class Problem(ABC):
    """The variance is the design's own, unless it is given or is to be the jackknife's."""

    sample: Sample
    metric: Metric
    settings: Settings
    given_variance: Any = field(default=None, kw_only=True)
    by_jackknife: bool = field(default=False, kw_only=True)

    @cached_property
    def z(self) -> float:
        return self.sample.design.quantile(self.settings.confidence)

    @property
    @abstractmethod
    def value(self) -> Any: ...

    @property
    @abstractmethod
    def spread(self) -> tuple[Spread, Any]:
        """What the limits are made from, and the standard error to report beside them."""

    def _between_units(
        self,
        of_rows: Spread,
        jackknife: Jackknife,
        given_variance: Any,
        totals: Callable[[], Array],
        repeats: Array | None = None,
    ) -> tuple[Spread, Any]:
        """The spread, never less than `of_rows`, and the error, from the units' influences."""
        design, widening = self.sample.design, 1.0
        if given_variance is not None:
            variance = given_variance
        elif self.by_jackknife:
            variance = jackknife.variance(totals())
            widening = jackknife.widening(self.settings.confidence, self.z)
        else:
            variance = design.between_units(totals(), repeats)
        least = 0.0 if design.stratified else of_rows.variance
        spread = of_rows._replace(variance=np.maximum(variance * widening, least))
        subjects, unbounded = jackknife.subjects, self.metric.range[1] == np.inf
        rows_per_subject = design.effective_sample_size / subjects if unbounded else 1.0
        return with_unseen_subjects(
            spread, self.metric, variance, subjects, rows_per_subject
        ), np.sqrt(variance)


@dataclass(frozen=True)
class CountsProblem(Problem):
    """Binary problems side by side: classes, slices, folds or thresholds.

    They share the sample's design. `by_unit` goes with one problem, not an array of them.
    """

    outcomes: Outcomes
    squares: Outcomes
    by_unit: UnitOutcomes | None = None
    # Problems of the same counts may share this, so that the margins are worked out only once.
    kept_margins: dict[Any, list[Spread]] = field(default_factory=dict)

    @cached_property
    def rate(self) -> Rate:
        """The metric as a formula in the four counts; an average is over the two classes."""
        if rate := self.metric.rate:
            return rate
        traits = {trait.name: getattr(self.metric, trait.name) for trait in fields(Metric)}
        return Rate(fraction=partial(_over_both_classes, self.metric), **traits)

    @cached_property
    def value(self) -> Array:
        return np.clip(self.rate.each(self.outcomes), *self.metric.range)

    @cached_property
    def spread(self) -> tuple[Spread, Any]:
        sample, by_unit, given = self.sample, self.by_unit, self.given_variance
        spread = rate_spread(self.rate, self.outcomes, self.squares, sample.design, self.z)
        if by_unit is not None:
            jackknife = jackknife_of(sample, self.metric, by_unit)
            totals = partial(by_unit.totals, self._slopes)
            return self._between_units(spread, jackknife, given, totals, by_unit.repeats)
        if given is not None:
            spread = spread._replace(variance=given)
        return spread, np.sqrt(spread.variance)

    @property
    def margins(self) -> list[Spread]:
        """The spreads of the prevalence and the two error rates.

        Weights, units and strata make these covary. Their variances are scaled alike, so that
        together they give this metric's.
        """
        design = self.sample.design
        if (key := (self.z, self.by_jackknife)) not in self.kept_margins:
            problems = (replace(self, metric=rate, given_variance=None) for rate in MARGINS)
            self.kept_margins[key] = [problem.spread[0] for problem in problems]
        margins = self.kept_margins[key]
        if design.has_independent_rows and not design.weighted and self.given_variance is None:
            return margins
        with np.errstate(all="ignore"):
            apart = variance_if_independent(margins, self._counts, self._slopes)
            factor = self.spread[0].variance / apart
        factor = np.where((apart > ROUNDING**2) & np.isfinite(factor), factor, 1.0)
        return [margin._replace(variance=margin.variance * factor) for margin in margins]

    @cached_property
    def _counts(self) -> Array:
        return np.array(self.outcomes, np.float64)

    @cached_property
    def _slopes(self) -> Array:
        with np.errstate(all="ignore"):
            slopes = rate_slopes(self.rate, self._counts, self.sample.design)
        # An infinite ratio has no slopes, and its margins alone give its lower limit.
        return np.where(np.isfinite(slopes), slopes, 0)


@dataclass(frozen=True)
class SampleProblem(Problem):
    """Any metric of one sample."""

    statistic: Statistic

    @classmethod
    def of(cls, sample: Sample, metric: Metric, settings: Settings) -> SampleProblem:
        return cls(sample, metric, settings, statistic_of(sample, metric))

    @property
    def value(self) -> float:
        return self.statistic.value

    @cached_property
    def spread(self) -> tuple[Spread, Any]:
        sample, statistic, given = self.sample, self.statistic, self.given_variance
        if given is None and (sample.design.stratified or not sample.design.unit_count):
            given = statistic.variance()
        fall, rise = unseen_steps(sample, statistic)
        shortfall = absent_share(sample, self.metric)
        spread = Spread(self.value, 0.0, fall=fall, rise=rise, shortfall=shortfall)
        if not sample.design.unit_count:
            return self._with_bias(spread._replace(variance=given), given), np.sqrt(given)
        if isinstance(statistic, MatrixStatistic):
            spread = spread._replace(variance=statistic.variance_between_rows())
        jackknife = jackknife_of(sample, self.metric)
        spread, error = self._between_units(spread, jackknife, given, statistic.unit_influence)
        return self._with_bias(spread, error**2), error

    def _with_bias(self, spread: Spread, variance: float) -> Spread:
        statistic, known = self.statistic, BIASES.get(self.metric.interval_family)
        bias = statistic.bias()
        if bias and self.sample.design.unit_count:
            # Rows of one unit are as noisy as fewer rows of more weight.
            of_rows = statistic.variance_between_rows()
            bias = statistic.bias(max(variance / of_rows, 1.0) if of_rows > ROUNDING**2 else 1.0)
        is_mean = self.metric.averaging is not None
        is_even = not (self.sample.design.unit_count or has_uneven_weights(self.sample))
        if known is not None and not known.is_bound and is_even and is_mean:
            return spread._replace(bias=bias)
        # Only a mean over classes of even rows knows its bias well enough to move both limits.
        return _widened(spread, bias)


@dataclass(frozen=True)
class RankingsProblem(Problem):
    """A metric with a fused form, on many samples of independent rows."""

    metric: ScoreMetric
    rankings: Rankings
    # Which samples have uneven weights within a class.
    uneven: Array

    @cached_property
    def value(self) -> Array:
        return self.metric.of(self.rankings)

    @cached_property
    def spread(self) -> tuple[Spread, Any]:
        metric, rankings = self.metric, self.rankings
        assert metric.fused is not None
        variance, known = rankings.once(metric.fused)[1], BIASES.get(metric.interval_family)
        with np.errstate(all="ignore"):
            fall, rise = steps_of_rankings(rankings, metric, self.value, self.uneven)
            spread = Spread(self.value, variance, fall=fall, rise=rise)
            return _widened(spread, rankings.once(known.of) if known else 0.0), np.sqrt(variance)


def _widened(spread: Spread, bias: Any) -> Spread:
    """The spread with room for this bias on one side."""
    shortfall = spread.shortfall - np.minimum(bias, 0)
    return spread._replace(excess=np.maximum(bias, 0), shortfall=shortfall)


def _over_both_classes(metric: Metric, outcomes: Outcomes) -> Fraction:
    """Imaginary parts, which are derivatives, come a class at a time and are added up."""
    rate = metric.unaveraged.rate
    assert rate is not None
    values = rate.overall(outcomes.both_classes(), metric.averaging)
    mean = values.real[0] + 1j * values.imag.sum(0) if values.dtype.kind == "c" else values[0]
    return Fraction(mean, 1.0)
