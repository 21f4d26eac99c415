"""Compares the slices of one column: with the other rows, a reference, or earlier slices."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from truepos._analysis.cache import Cached
from truepos._analysis.equivalents import plainest
from truepos._analysis.intervals.effective_sample_size import Totals
from truepos._analysis.intervals.estimates import rate_figures
from truepos._analysis.model import ModelAnalysis
from truepos._analysis.views import seen_by, with_every_row
from truepos._engine.statistics import statistic_of
from truepos._engine.views import reads_every_row, view_for
from truepos._stats import gap_tests, two_samples
from truepos._stats.contrasts import AgainstReference, AgainstRest, Contrast, UnitInfluences
from truepos._stats.design import Design
from truepos._stats.intervals import ROUNDING
from truepos._stats.label_statistics import over_all_classes
from truepos._stats.two_samples import Figures
from truepos._summaries.outcomes import Outcomes
from truepos._types import Array
from truepos.metrics._ranks import roc_auc
from truepos.metrics._records import Metric, Rate

Sum = Callable[[Array], Array]


class Gaps(NamedTuple):
    """One metric, with a value for each slice."""

    inside: Figures
    other: Figures
    gap: Figures
    ratio: Figures
    pvalue: Array
    # The binomial trials that each of the two sides is worth.
    trials: Array

    @property
    def clarity(self) -> Array:
        """How many half-widths each gap lies from 0. Unlike a p-value, it cannot underflow."""
        with np.errstate(all="ignore"):
            return gap_tests.reaches_from_zero(self.gap)


class _Side(NamedTuple):
    figures: Figures
    variance: Array

    def scaled(self, factor: Array, bounds: tuple[float, float]) -> _Side:
        """This side, with its variance multiplied by the factor."""
        value, *ends = self.figures
        low, high = (np.clip(value + (end - value) * np.sqrt(factor), *bounds) for end in ends)
        return _Side(Figures(value, low, high), self.variance * factor)


class Slicing(Cached):
    """One column's slices, compared by their summaries. Only units that span slices need rows."""

    def __init__(self, ev: ModelAnalysis, column: str) -> None:
        self._ev, self._column = ev, column
        self.values, self.slices = list(ev.slices[column]), list(ev.slices[column].values())
        if ev.sample.design.stratified:
            # Strata make slices covary, which would hide part of a gap's variance.
            self.slices = [
                ModelAnalysis(sliced.sample.unstratified, sliced.settings, sliced.provenance)
                for sliced in self.slices
            ]
        self._lacks_labels = any(sliced.unlabelled for sliced in self.slices)
        self._totals = Totals([sliced.sample for sliced in self.slices])
        named = dict(ev.settings.reference)
        self.reference = self.values.index(named[column]) if column in named else None
        self.reference_label = None if self.reference is None else self.values[self.reference]
        self.contrast: Contrast = (
            AgainstRest() if self.reference is None else AgainstReference(self.reference)
        )
        self._z = Design().quantile(ev.settings.confidence)

    def gaps(self, metric: Metric, contrast: Contrast | None = None) -> Gaps:
        """The gaps: by default to the reference, if there is one, and else to the other rows."""
        metric = plainest(self._ev.task, metric)
        with np.errstate(all="ignore"):
            return self._seen_by(metric).once(Slicing._gaps, metric, contrast or self.contrast)

    def mean_of_others(self, metric: Metric) -> Figures:
        """The other side's mean, with the weights that ROC AUC has, whatever the metric."""
        with np.errstate(all="ignore"):
            seen = self._seen_by(metric)
            return seen._mean(metric, self.contrast.second, self.sizes(roc_auc)).figures

    def _seen_by(self, metric: Metric) -> Slicing:
        every_row = reads_every_row(self.slices[0].sample, metric)
        seen = seen_by(with_every_row(self._ev) if every_row else self._ev, metric)
        return self if seen is self._ev else seen.once(Slicing, self._column)

    def totals(self, metric: Metric) -> Totals:
        """The totals of the rows as this metric sees them."""
        task = self._ev.task
        plain = not (task.allows_invalid or task.has_unknown_cells) or metric.needs_scores
        return self._totals if plain else self.once(Slicing._viewed_totals, metric)

    def _viewed_totals(self, metric: Metric) -> Totals:
        return Totals([view_for(sliced.sample, metric) for sliced in self.slices])

    def is_pooled(self, metric: Metric) -> bool:
        """Whether several slices count as their rows together, and not as a mean of values."""
        additive = metric.is_row_mean or metric.unaveraged.rate is not None
        return additive and self._ev.settings.scheme is None

    def sizes(self, metric: Metric) -> Array:
        """How many independent rows each slice's value rests on."""
        return _or(self.totals(metric).effective_sample_size(metric), 0)

    def _gaps(self, metric: Metric, contrast: Contrast) -> Gaps:
        sums = (contrast.first, contrast.second)
        inside, other = (self._side(metric, total) for total in sums)
        correlation = np.zeros(len(self.slices))
        if self._unit_counts.sum() > self._ev.sample.design.unit_count:
            influences, overall = self.once(Slicing._unit_influences, metric)
            first, shared, second = contrast.products(influences, overall)
            correlation = np.clip(_or(shared / np.sqrt(first * second), 0), -1, 1)
            # Slices that share units are not independent parts of their side either.
            apart = np.array([totals @ totals for _, totals in influences])
            inside = inside.scaled(np.fmax(_or(first / sums[0](apart), 1), 1), metric.range)
            other = other.scaled(np.fmax(_or(second / sums[1](apart), 1), 1), metric.range)
        tested = self._test(metric, contrast, inside, other, correlation)
        sides, pvalue = (tested.first, tested.second), tested.pvalue
        span = metric.range[1] - metric.range[0]
        gap = Figures(*np.clip(two_samples.difference(*sides, correlation), -span, span))
        ratio = two_samples.ratio(*sides, correlation)
        pvalue[np.isnan(gap.low)] = np.nan
        if isinstance(contrast, AgainstReference):
            # The reference's gap and ratio to itself are exact.
            pvalue[contrast.index] = np.nan
            for value, low, high in (gap, ratio):
                low[contrast.index] = high[contrast.index] = value[contrast.index]
        trials = self._trials(metric, inside.figures, other.figures, correlation)
        return Gaps(inside.figures, other.figures, gap, ratio, pvalue, trials)

    def _test(
        self, metric: Metric, contrast: Contrast, inside: _Side, other: _Side, correlation: Array
    ) -> gap_tests.Tested:
        def of_sides(amounts: Array) -> Array:
            return np.array([contrast.first(amounts), contrast.second(amounts)])

        sample, settings = self._ev.sample, self._ev.settings
        sides, confidence = (inside.figures, other.figures), settings.confidence
        sizes, units = of_sides(self.sizes(metric)), sample.design.unit_count
        if settings.scheme is not None:
            sizes = np.minimum(sizes, settings.scheme.folds)
        elif units:
            sizes = np.minimum(sizes, np.minimum(of_sides(self._unit_counts), units))
        elif (
            metric.rate and metric.proportion and not (sample.weighted or sample.design.stratified)
        ):
            return gap_tests.g_test(*sides, sizes, confidence)
        elif metric.pairwise and not metric.averaging:
            values = np.array([side.value for side in sides])
            known = ~np.isnan([side.low for side in sides])
            variances = np.where(known, [inside.variance, other.variance], np.nan)
            rows = of_sides(np.array([sliced.rows for sliced in self.slices]))
            rarer = np.array([sliced.sample.effective_support.min() for sliced in self.slices])
            # A row that scores like the other class loses half of its pairs.
            swing = (metric.range[1] - metric.range[0]) / 2 / of_sides(rarer).min(axis=0)
            return gap_tests.delong_test(values, variances, rows, swing, confidence)
        return gap_tests.implied_test(*sides, correlation, sizes, confidence)

    def _side(self, metric: Metric, total: Sum) -> _Side:
        """The figures of each set of slices."""
        if metric.rate and self._is_plain_binary:
            return self._binary_rate(metric.rate, total)
        centre = None
        if metric.unaveraged.rate and metric.averaging != "samples" and self.is_pooled(metric):
            totals = self.totals(metric)
            counted = self._weights(metric) > 0 if self._lacks_labels else 1
            outcomes = Outcomes(*total(np.array(totals.outcomes) * counted))
            centre = over_all_classes(metric, outcomes, totals.task.positive)[0]
        return self._mean(metric, total, self._weights(metric), centre)

    def _mean(
        self, metric: Metric, total: Sum, weights: Array, centre: Array | None = None
    ) -> _Side:
        """The weighted mean of independent slices. `centre` is an exact value in its place."""
        value, low, high, error = estimates = self.once(Slicing._estimates, metric)

        def mean(values: Array, power: int = 1) -> Array:
            terms = np.where(weights > 0, values * weights**power, 0)
            return total(terms) / total(weights) ** power

        centre = mean(value) if centre is None else centre
        ends = np.where(np.isnan([low, high]), np.reshape(metric.range, (2, 1)), [low, high])
        half_widths = np.abs(ends - value)
        # Small samples bias figures such as KS alike, so that part of a limit does not average out.
        unbiased = self.is_pooled(metric) or metric.proportion or metric.unaveraged.pairwise
        noise = half_widths if unbiased else np.fmin(half_widths, self._z * _or(error, 0))
        down, up = np.sqrt(mean(noise**2, 2)) + mean(_or(half_widths - noise, 0))
        variance = mean(np.where(np.isnan(error), (half_widths.max(0) / self._z) ** 2, error**2), 2)
        # One slice alone keeps its own figures, even where it has no interval.
        alone = total((weights > 0) * 1) == 1
        low, high = (
            np.where(alone & np.isnan(mean(limit)), np.nan, np.clip(end, *metric.range))
            for limit, end in zip(estimates[1:3], (centre - down, centre + up), strict=True)
        )
        return _Side(Figures(centre, low, high), variance)

    @property
    def _is_plain_binary(self) -> bool:
        """Whether a rate's interval needs only its counts, so that all are found at once."""
        ev = self._ev
        other = ev.sample.design.unit_count or ev.settings.method or ev.task.allows_invalid
        return ev.task.positive is not None and not (
            other or ev.settings.scheme or self._lacks_labels
        )

    def _binary_rate(self, metric: Rate, total: Sum) -> _Side:
        counts, squares = (
            Outcomes(*total(np.array(outcomes.pick(self._ev.task.positive or 0))))
            for outcomes in (self._totals.outcomes, self._totals.squares)
        )
        confidence = self._ev.settings.confidence
        *figures, error = rate_figures(self.slices[0].sample, metric, counts, squares, confidence)
        return _Side(Figures(*figures), error**2)

    def _estimates(self, metric: Metric) -> Array:
        if metric.rate and self._is_plain_binary:
            figures, variance = self._binary_rate(metric.rate, lambda counts: counts)
            return np.array([*figures, np.sqrt(variance)])
        found = [sliced[metric] for sliced in self.slices]
        return np.array([(e.value, e.low, e.high, e.standard_error) for e in found]).T

    def _weights(self, metric: Metric) -> Array:
        """Each slice's part in a figure of several."""
        if (rate := metric.rate) and rate.proportion and not rate.whole:
            counts = self.totals(metric).outcomes.pick(self._ev.task.positive or 0)
            weights = rate.fraction(counts.as_floats()).denominator
        else:
            weights = self.totals(metric).weight if metric.is_row_mean else self.sizes(metric)
        return np.where(np.isnan(self.once(Slicing._estimates, metric)[0]), 0, weights)

    def _trials(self, metric: Metric, inside: Figures, other: Figures, correlation: Array) -> Array:
        """The binomial trials that would give each side its limit on the side of the other."""
        inside, other = inside.as_shares(metric.range), other.as_shares(metric.range)
        below = inside.value < other.value
        trials = np.array(
            [inside.effective_trials(below, self._z), other.effective_trials(~below, self._z)]
        )
        # The design effect of pairing: the gap's variance over that of independent sides.
        effect = 1 - 2 * correlation * _or(np.sqrt(trials.prod(axis=0)) / trials.sum(axis=0), 0)
        return trials / np.maximum(effect, np.finfo(float).eps)

    @cached_property
    def _unit_counts(self) -> Array:
        return np.array([sliced.sample.design.unit_count for sliced in self.slices])

    def _unit_influences(self, metric: Metric) -> tuple[UnitInfluences, Array]:
        influences, overall = [], np.zeros(self._ev.sample.design.unit_count)
        for sliced, weight in zip(self.slices, self._weights(metric), strict=True):
            units = sliced.sample.unit_numbers
            assert units is not None
            totals = np.zeros(len(units))
            if weight and ROUNDING < sliced[metric].standard_error < np.inf:
                by_unit = statistic_of(sliced.sample, metric).unit_influence()
                totals = weight * np.where(np.isnan(by_unit), 0, by_unit)
            overall[units] += totals
            influences.append((units, totals))
        return influences, overall


def _or(values: Array, otherwise: float) -> Array:
    return np.where(np.isfinite(values), values, otherwise)
