"""The baseline and one challenger: which paired test suits a metric, and its result."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from math import hypot, inf, isfinite, isnan, nan, sqrt

import numpy as np

from truepos._analysis.comparison.difference import Test
from truepos._analysis.comparison.swings import rows_behind, swing
from truepos._analysis.equivalents import plainest
from truepos._analysis.intervals.effective_sample_size import has_uneven_weights, jackknife_of
from truepos._analysis.intervals.estimates import no_interval_reason
from truepos._analysis.model import ModelAnalysis
from truepos._analysis.views import seen_by
from truepos._data.rows import Rows
from truepos._engine.sample import Sample, count_cells
from truepos._engine.statistics import statistic_of, unit_influence
from truepos._phrase import Phrase
from truepos._stats.estimate import Interval
from truepos._stats.intervals import ROUNDING
from truepos._stats.jackknife import Jackknife
from truepos._stats.label_statistics import outcome_codes
from truepos._stats.mcnemar import mcnemar_limits, mcnemar_pvalue
from truepos._stats.paired import limits_and_pvalue
from truepos._summaries.outcomes import Outcomes
from truepos._types import Array
from truepos.metrics._agreement import accuracy, error_rate
from truepos.metrics._rates import prevalence
from truepos.metrics._records import Metric, Rate


class Pair:
    """Tests by McNemar's method where it holds, and else by the delta method, as DeLong did."""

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
        return 0.0 if abs(new - old) < ROUNDING * abs(old) else new - old

    def test(self, metric: Metric) -> Test:
        if metric.key not in self._tests:
            self._tests[metric.key] = self._test(metric)
        return self._tests[metric.key]

    def rows_behind(self, metric: Metric) -> float:
        """How many independent rows, or units, the difference rests on."""
        rows = min(model.once(rows_behind, metric) for model in self._models)
        return min(rows, self.samples[0].design.unit_count or inf)

    def _test(self, metric: Metric) -> Test:
        if (seen := tuple(seen_by(model, metric) for model in self._models)) != self._models:
            return type(self)(*seen).test(metric)
        if not isfinite(self.difference(metric)):
            return Test()
        first = self.samples[0]
        if (plain := plainest(first.task, metric)) is not metric:
            return self.test(plain)
        if metric.multiple_of is not None:
            return _stretched(self.test(metric.multiple_of[0]), metric.multiple_of[1])
        if first.design.has_independent_rows and (counts := self._discordant_counts(metric)):
            return self._mcnemar(*counts)
        if first.design.unit_count and not first.design.stratified:
            before, after = (unit_influence(sample, metric) for sample in self.samples)
            jackknife = self._jackknife(metric)
            variance = jackknife.variance(after - before)
            return self.student_test(metric, variance, jackknife.freedom, "paired-jackknife")
        samples = self.samples if metric.needs_scores else self._label_samples
        old, new = (statistic_of(sample, metric) for sample in samples)
        influences = (side.influence_in_blocks() for side in (new, old))
        variance = old.design.variance_of_difference(*influences)
        if metric.pairwise and not first.design.unit_count:
            # DeLong's test is a normal one, as pROC has it.
            return self.student_test(metric, variance, inf, "delong")
        freedom = max(self.rows_behind(metric) - 1, 1)
        return self.student_test(metric, variance, freedom, "paired-delta")

    def student_test(self, metric: Metric, variance: float, freedom: float, method: str) -> Test:
        """The test of a difference that has this variance."""
        if isnan(variance):
            return Test(Interval(reason=no_interval_reason(self.samples[0])))
        difference, span = self.difference(metric), metric.range[1] - metric.range[0]
        error = sqrt(variance) if variance > ROUNDING**2 else 0.0
        unseen = self._swing(metric, error)
        # Scores that vary, and move as one, are the same model. Otherwise too few rows were seen.
        if not error and (difference or unseen or not metric.needs_scores):
            if span == inf:
                reason = Phrase("the difference is alike on every row, so its spread is not known")
                return Test(Interval(reason=reason), nan if difference else 1.0)
            rows = max(self.rows_behind(metric), 1)
            # No sample says more than the sign test does when all of its rows agree.
            cautious = abs(difference) / sqrt(rows)
            if self.samples[0].design.unit_count:
                unseen = max(unseen, 1 / rows)
        else:
            # A few changed labels understate their variance, so one more counts (Agresti and Min).
            cautious = error if metric.needs_scores else hypot(error, unseen)
        low, high, pvalue = limits_and_pvalue(
            difference, cautious, unseen, freedom, self.settings.confidence
        )
        return Test(Interval(max(low, -span), min(high, span), error, method), pvalue)

    def _swing(self, metric: Metric, error: float) -> float:
        """How far one row that the sample lacks would move the difference.

        Two scores that err together on the rows seen are taken to do so on that row too.
        """
        largest = max(model.once(swing, metric) for model in self._models)
        if not metric.needs_scores:
            return largest
        unpaired = sqrt(sum(model.once(_variance, metric) for model in self._models))
        return largest * min(error / unpaired, 1) if unpaired > ROUNDING else largest

    def _jackknife(self, metric: Metric) -> Jackknife:
        """The jackknife, with leverages that do not depend on which model is the baseline."""
        first, rate = self.samples[0], metric.rate
        if rate and rate.proportion and not rate.whole and not _truth_picks_trials(rate):
            return first.class_jackknife
        return jackknife_of(first, metric)

    def _discordant_counts(self, metric: Metric) -> tuple[float, float, float] | None:
        """The hits that the challenger gained and lost, and the trials, if McNemar's test holds.

        It needs the same trials for both models, as the truth alone picks them, and equal weights.
        """
        first, rate = self.samples[0], metric.rate
        if not (rate and rate.proportion) or first.task.kind == "multilabel":
            return None
        if metric not in (accuracy, error_rate) and (rate.whole or not _truth_picks_trials(rate)):
            return None
        old, new = (sample.chunks.only() for sample in self._label_samples)
        (before, trials), (after, _) = (_hits_and_trials(rate, rows) for rows in (old, new))
        weights = old.float_weights
        if first.weighted:
            # One weight for each class leaves a rate of one class as it would be without them.
            if has_uneven_weights(first):
                return None
            row_weights = (old.float_squares / weights)[trials]
            if np.ptp(row_weights) > 1e-9 * row_weights[0]:
                return None
            weights = np.rint(weights / row_weights[0])
        gained, lost, rows = (
            weights[kind].sum() for kind in (after > before, after < before, trials)
        )
        return float(gained), float(lost), float(rows)

    def _mcnemar(self, gained: float, lost: float, rows: float) -> Test:
        low, high = mcnemar_limits(gained, lost, rows, self.settings.confidence)
        error = sqrt(max(gained + lost - (gained - lost) ** 2 / rows, 0)) / rows
        return Test(Interval(low, high, error, "mcnemar"), mcnemar_pvalue(gained, lost))

    @cached_property
    def _label_samples(self) -> tuple[Sample, Sample]:
        """The paired table: one weighted row for each truth and pair of predictions."""
        old, new = self.samples
        if not old.design.has_independent_rows or old.task.kind == "multilabel":
            return old, new
        cells = old.cells

        def pairs(first: Rows, second: Rows) -> tuple[Array, Array]:
            return cells.places_of(first.true, first.pred), second.pred

        joint = count_cells(old.chunks, max(len(cells.true), cells.size), pairs, new.chunks)

        def table(sample: Sample, pred: Array) -> Sample:
            rows = Rows(cells.true[joint.true], pred, None, joint.weights, joint.squares)
            paired = Sample.of(replace(sample.task, has_scores=False), rows, sample.rows)
            paired.design = replace(paired.design, fixed_prevalence=old.design.fixed_prevalence)
            return paired

        return table(old, cells.pred[joint.true]), table(new, joint.pred)


def _have_same_scores(first: Rows, second: Rows) -> bool:
    assert first.scores is not None and second.scores is not None
    return np.array_equal(first.scores, second.scores)


def _variance(model: ModelAnalysis, metric: Metric) -> float:
    return statistic_of(model.sample, metric).variance()


def _stretched(test: Test, factor: float) -> Test:
    """The test of a metric that is this many times another, plus a constant."""
    low, high, error = (figure * factor for figure in test.interval[:3])
    return test._replace(interval=test.interval._replace(low=low, high=high, standard_error=error))


def _truth_picks_trials(rate: Rate) -> bool:
    tp, fp, fn, tn = rate.fraction(Outcomes(*np.eye(4))).denominator
    # Prevalence is the same whatever the model.
    return tp == fn and fp == tn and rate is not prevalence


def _hits_and_trials(rate: Rate, rows: Rows) -> tuple[Array, Array]:
    """Which rows are hits of a proportion, and which are its trials."""
    if rate.whole:
        return (rows.pred == rows.true) == (rate is accuracy), np.ones(len(rows), np.bool_)
    codes = outcome_codes(rows.true == rows.positive_class, rows.pred == rows.positive_class)
    hits, trials = rate.fraction(Outcomes(*np.eye(4)))
    return hits[codes] > 0, trials[codes] > 0
