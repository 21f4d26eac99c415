"""Each slice of one column against the other rows."""

from __future__ import annotations

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from truepos._analysis.evidence import Totals
from truepos._analysis.model import ModelAnalysis
from truepos._engine.statistics import statistic_of
from truepos._stats.design import Design
from truepos._stats.intervals import limits
from truepos._stats.label_statistics import over_all_classes
from truepos._stats.rates import rate_spread
from truepos._stats.two_samples import (
    Figures,
    gap_limits,
    mean_of_others,
    reach_of_others,
    shares_pvalue,
    sums_of_others,
)
from truepos._summaries.outcomes import Outcomes
from truepos._types import Array
from truepos.metrics._records import Metric, Rate, ScoreMetric


class Gaps(NamedTuple):
    """One metric, with a value for each slice."""

    own: Figures
    rest: Array
    gap: Figures
    pvalue: Array


class Slicing:
    """Works from each slice's summaries. Only units that span slices need the rows."""

    def __init__(self, ev: ModelAnalysis, column: str) -> None:
        self._ev = ev
        self.values, self.parts = list(ev.slices[column]), list(ev.slices[column].values())
        self._totals = Totals([part.sample for part in self.parts])
        self._z = Design().quantile(ev.settings.confidence)
        self._kept: dict[str, Gaps] = {}

    def gaps(self, metric: Metric) -> Gaps:
        if metric.key not in self._kept:
            with np.errstate(all="ignore"):
                self._kept[metric.key] = self._gaps(metric)
        return self._kept[metric.key]

    def _gaps(self, metric: Metric) -> Gaps:
        sizes = self._totals.effective_sample_size(metric)
        allowance = correlation = np.zeros(len(sizes))
        if metric.rate and self._independent_binary:
            own, rest = self._binary_rates(metric.rate)
        else:
            estimates = [part[metric] for part in self.parts]
            own = Figures(*np.array([(e.value, e.low, e.high) for e in estimates]).T)
            weights = self._totals.weight if metric.is_row_mean else sizes
            weights = np.where(np.isnan(own.value), 0, weights)
            rest, allowance = self._rest(metric, own, weights)
            if self._units_span_slices:
                correlation = self._correlation(metric, weights)
        low, high = gap_limits(own, rest, correlation)
        span = metric.range[1] - metric.range[0]
        ends = np.clip([low - allowance, high + allowance], -span, span)
        gap = Figures(own.value - rest.value, *ends)
        pvalue = self._pvalue(metric, own, rest, sizes, allowance, correlation)
        return Gaps(own, rest.value, gap, np.where(np.isnan(gap.low), np.nan, pvalue))

    @property
    def _independent_binary(self) -> bool:
        return self._ev.task.positive is not None and not self._ev.sample.design.unit_count

    def _binary_rates(self, metric: Rate) -> tuple[Figures, Figures]:
        """Of the slices and of the other rows, all at once."""
        positive, design = self._ev.task.positive or 0, self._ev.sample.design
        counts = np.array(
            [self._totals.outcomes.pick(positive), self._totals.squares.pick(positive)]
        )

        def figures(outcomes: Array, squares: Array) -> Figures:
            spread = rate_spread(metric, Outcomes(*outcomes), Outcomes(*squares), design, self._z)
            return Figures(spread.value, *limits(spread, metric.interval, metric.range, self._z))

        return figures(*counts), figures(*sums_of_others(counts))

    def _rest(self, metric: Metric, own: Figures, weights: Array) -> tuple[Figures, Array]:
        """The other rows' figures, and how much of each gap the slices' sizes alone may cause."""
        base, bias = metric.unaveraged, self._bias(metric)
        if base.rate and metric.averaging != "samples":
            others = Outcomes(*sums_of_others(np.array(self._totals.outcomes)))
            value = over_all_classes(metric, others, self._ev.task.positive)[0]
            others_bias = 1 / sums_of_others(1 / bias)
        else:
            value, others_bias = mean_of_others(own.value, weights), mean_of_others(bias, weights)
        down, up = reach_of_others(own, weights, metric.range)
        ends = np.clip([value - down, value + up], *metric.range)
        return Figures(value, *ends), np.nan_to_num(np.abs(bias - others_bias))

    def _bias(self, metric: Metric) -> Array:
        """A bound on how far each slice's size shifts its value, as it does KS or a macro F1."""
        binary = self._ev.task.positive is not None
        pairwise = metric.unaveraged.pairwise
        if metric.is_row_mean or pairwise or (binary and metric.rate):
            return np.zeros(len(self.parts))
        bias = len(self._ev.labels) / 2 / self._totals.effective_sample_size(metric)
        if isinstance(metric, ScoreMetric) and metric.bias is not None:
            for place, part in enumerate(self.parts):
                if np.isfinite(error := part[metric].standard_error):
                    ranked = part.sample if binary else part.sample.top_score
                    bias[place] += metric.bias(ranked.ranking, error)
        return bias

    def _pvalue(
        self,
        metric: Metric,
        own: Figures,
        rest: Figures,
        sizes: Array,
        allowance: Array,
        correlation: Array,
    ) -> Array:
        whole, bounds, z = self._ev[metric], metric.range, self._z
        overall = Figures(*np.array([whole.value, whole.low, whole.high])).as_shares(bounds)
        ours, theirs = own.as_shares(bounds), rest.as_shares(bounds)
        shares, below = np.array([ours.value, theirs.value]), own.value < rest.value
        trials = np.array([ours.trials(below, z), theirs.trials(~below, z)])
        # A small slice can look steady by luck, so it counts for at most its part of the whole.
        parts = np.array([sizes, sums_of_others(sizes)]) / sizes.sum()
        if units := self._ev.sample.design.unit_count:
            # Slices that share their units can each know as much as the whole.
            parts = np.minimum(parts * self._unit_counts.sum() / units, 1)
            parts[0] = np.minimum(parts[0], self._unit_counts / units)
        trials = np.fmin(trials, parts * overall.trials(overall.value < 0.5, z))
        harmony = np.nan_to_num(2 * np.sqrt(trials.prod(axis=0)) / trials.sum(axis=0))
        scale = np.nan_to_num(np.abs((shares[0] - shares[1]) / (own.value - rest.value)))
        return shares_pvalue(shares, trials / (1 - correlation * harmony), allowance * scale)

    @cached_property
    def _unit_counts(self) -> Array:
        return np.array([part.sample.design.unit_count for part in self.parts])

    @property
    def _units_span_slices(self) -> bool:
        return bool(self._unit_counts.sum() > self._ev.sample.design.unit_count)

    def _correlation(self, metric: Metric, weights: Array) -> Array:
        """Of each slice's value with the other rows', through the units that they share."""
        pulls, overall = [], np.zeros(self._ev.sample.design.unit_count)
        numbers: list[Any] = [part.sample.unit_numbers for part in self.parts]
        for part, units, weight in zip(self.parts, numbers, weights, strict=True):
            pull = np.zeros(len(units))
            if weight and np.isfinite(part[metric].standard_error):
                influence = statistic_of(part.sample, metric).row_influence().view(np.nan_to_num)
                pull = weight * part.sample.design.unit_totals(influence)
            overall[units] += pull
            pulls.append(pull)
        own, shared = np.array(
            [(pull @ pull, pull @ overall[u]) for pull, u in zip(pulls, numbers, strict=True)]
        ).T
        found = (shared - own) / np.sqrt(own * (overall @ overall - 2 * shared + own))
        # A few units can be perfectly correlated by chance.
        trust = np.where(found > 0, np.maximum(1 - 3 / self._unit_counts, 0), 1)
        return np.clip(np.where(np.isfinite(found), found, 0), -1, 1) * trust
