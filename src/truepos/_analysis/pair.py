"""The baseline and one challenger: which paired test suits a metric, and its result."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from math import inf, isfinite, isnan, nan, sqrt

import numpy as np

from truepos._analysis.difference import Test
from truepos._analysis.estimates import no_interval_reason
from truepos._analysis.evidence import Totals
from truepos._analysis.model import ModelAnalysis
from truepos._data.rows import Rows
from truepos._engine.sample import Sample, count_cells
from truepos._engine.statistics import statistic_of
from truepos._stats.estimate import Interval
from truepos._stats.mcnemar import mcnemar_limits, mcnemar_pvalue
from truepos._stats.paired import (
    closed_variance,
    limits_and_pvalue,
    resampled_variance,
)
from truepos._stats.statistic import Statistic
from truepos._types import Array
from truepos.metrics._agreement import accuracy, error_rate
from truepos.metrics._ranks import average_precision
from truepos.metrics._records import Metric

# The most weights that one replicate may redraw. Past it, resampling a report's metrics would take
# seconds, and the delta method, to which it tends, is used instead.
_MOST_RESAMPLED = 1_000
# A difference or standard error below this is rounding.
_ROUNDING = 1e-13


class Pair:
    def __init__(self, baseline: ModelAnalysis, challenger: ModelAnalysis) -> None:
        self._models, self.settings = (baseline, challenger), baseline.settings
        self._tests: dict[str, Test] = {}

    @property
    def samples(self) -> tuple[Sample, Sample]:
        return self._models[0].sample, self._models[1].sample

    @cached_property
    def same_scores(self) -> bool:
        old, new = self.samples
        scored = old.task.has_scores and new.task.has_scores
        return scored and all(old.chunks.collect(_have_same_scores, new.chunks))

    def difference(self, metric: Metric) -> float:
        old, new = (model[metric].value for model in self._models)
        return 0.0 if abs(new - old) < _ROUNDING * abs(old) else new - old

    def test(self, metric: Metric) -> Test:
        if metric.key not in self._tests:
            self._tests[metric.key] = self._test(metric)
        return self._tests[metric.key]

    def rows_behind(self, metric: Metric) -> float:
        """How many independent rows, or units, the difference rests on."""
        return min(self._rows_behind(metric), self.samples[0].design.unit_count or inf)

    def _test(self, metric: Metric) -> Test:
        if not isfinite(self.difference(metric)):
            return Test()
        design = self.samples[0].design
        if metric in (accuracy, error_rate) and not (design.weighted or design.unit_count):
            return self._mcnemar(metric)
        samples = self.samples if metric.needs_scores else self._label_samples
        few = not metric.pairwise and _redrawn_weights(samples[0], metric) <= _MOST_RESAMPLED
        method = "delong" if metric.pairwise else "paired-bootstrap" if few else "paired-delta"
        if few and len(samples[0].chunks) > 1:
            samples = samples[0].gathered, samples[1].gathered
        old, new = (statistic_of(sample, metric) for sample in samples)
        variance = closed_variance(old, new)
        # Where the closed form finds too little to judge by, redrawing cannot find more.
        if few and not isnan(variance):
            variance = resampled_variance(old, new, self.settings.resamples, self.settings.seed)
        if isnan(variance):
            return Test(Interval(reason=no_interval_reason(self.samples[0])))
        if metric is average_precision:
            variance *= (_top_of_ranking_factor(old) + _top_of_ranking_factor(new)) / 2
        return self._student_test(metric, sqrt(variance), method, old)

    def _student_test(self, metric: Metric, error: float, method: str, old: Statistic) -> Test:
        difference, span = self.difference(metric), metric.range[1] - metric.range[0]
        rows = inf if metric.needs_scores else self._rows_behind(metric)
        # DeLong's test is a normal one on independent rows, as pROC has it.
        count = (old.design.unit_count or inf) if method == "delong" else self.rows_behind(metric)
        if error < _ROUNDING:
            # Scores that vary, and move as one, are the same model. Otherwise too few were seen.
            alike = metric.needs_scores and not difference and sqrt(old.variance()) > _ROUNDING
            error, rows = 0.0, inf if alike else self.rows_behind(metric)
            if span == inf and not alike:
                reason = "the difference is alike on every row, so its spread is not known"
                return Test(Interval(reason=reason), nan if difference else 1.0)
        low, high, pvalue = limits_and_pvalue(
            difference, error, max(count - 1, 1), self.settings.confidence, rows, min(span, 1.0)
        )
        return Test(Interval(max(low, -span), min(high, span), error, method), pvalue)

    def _mcnemar(self, metric: Metric) -> Test:
        tables = [sample.chunks.only() for sample in self._label_samples]
        old, new = (table.pred == table.true for table in tables)
        counts = tables[0].float_weights
        gained, lost, rows = (float(counts[kind].sum()) for kind in (new > old, new < old, ...))
        if metric is error_rate:
            gained, lost = lost, gained
        low, high = mcnemar_limits(gained, lost, rows, self.settings.confidence)
        error = sqrt(max(gained + lost - (gained - lost) ** 2 / rows, 0)) / rows
        return Test(Interval(low, high, error, "mcnemar"), mcnemar_pvalue(gained, lost))

    @cached_property
    def _label_samples(self) -> tuple[Sample, Sample]:
        """The paired table: one weighted row for each truth and pair of predictions."""
        old, new = self.samples
        if old.design.unit_count or old.task.kind == "multilabel":
            return old, new
        cells = old.cells

        def pairs(first: Rows, second: Rows) -> tuple[Array, Array]:
            return cells.places_of(first.true, first.pred), second.pred

        joint = count_cells(old.chunks, max(len(cells.true), cells.size), pairs, new.chunks)

        def table(sample: Sample, pred: Array) -> Sample:
            rows = Rows(cells.true[joint.true], pred, None, joint.weights, joint.squares)
            own = Sample.of(replace(sample.task, has_scores=False), rows, sample.rows)
            own.design = replace(own.design, fixed_prevalence=old.design.fixed_prevalence)
            return own

        return table(old, cells.pred[joint.true]), table(new, joint.pred)

    @cached_property
    def _totals(self) -> Totals:
        return Totals(self.samples)

    def _rows_behind(self, metric: Metric) -> float:
        return float(self._totals.effective_sample_size(metric).min())


def _have_same_scores(first: Rows, second: Rows) -> bool:
    assert first.scores is not None and second.scores is not None
    return np.array_equal(first.scores, second.scores)


def _top_of_ranking_factor(statistic: Statistic) -> float:
    """How much the top-scoring negatives that a sample lacks would add to its variance."""
    variance = statistic.variance()
    return 1 + statistic.spread(variance, 1).bias ** 2 / variance if variance > _ROUNDING**2 else 1


def _redrawn_weights(sample: Sample, metric: Metric) -> int:
    rows, classes, units = sample.design.length, len(sample.task.labels), sample.design.unit_count
    if sample.task.kind == "multilabel" or (metric.needs_scores and metric.averaging):
        return rows * classes
    if metric.needs_scores:
        return rows * metric.passes
    if not units:
        return max(rows, classes)
    # Each of some thirty label metrics redraws the units, and gathers the rows into them.
    return max(2 * units, len(sample.cells.weights), classes, rows // 100)
