"""Two models on the same folds, or each retrained several times for the same cases."""

from __future__ import annotations

from functools import cached_property
from math import isclose, isfinite, isnan, nan

import numpy as np

from truepos._analysis.comparison.difference import Test
from truepos._analysis.comparison.pair import Pair
from truepos._analysis.equivalents import plainest
from truepos._analysis.folds import fold_interval
from truepos._analysis.model import ModelAnalysis
from truepos._analysis.seeds import ONE_REPEAT, case_influences
from truepos._analysis.views import seen_by
from truepos._engine.folds import FoldName
from truepos._phrase import Phrase
from truepos._stats import retraining
from truepos._stats.cross_validation import METHOD, error_of_resplitting
from truepos._stats.design import Design
from truepos._stats.estimate import Interval
from truepos._stats.gap_tests import reaches_from_zero
from truepos._stats.intervals import ROUNDING
from truepos._stats.paired import limits_and_pvalue
from truepos._stats.two_samples import Figures
from truepos._types import Array
from truepos.metrics._counts import is_total
from truepos.metrics._records import Metric


def pair_of(baseline: ModelAnalysis, challenger: ModelAnalysis) -> Pair:
    if (scheme := baseline.settings.scheme) is None:
        return Pair(baseline, challenger)
    return (SeedPair if scheme.seeds else FoldPair)(baseline, challenger)


class FoldPair(Pair):
    """A difference is the mean over the folds that count for both models."""

    def difference(self, metric: Metric) -> float:
        if self._is_pooled(metric):
            return self._pooled.difference(metric)
        values = self._differences(metric).tolist()
        return sum(values) / len(values) if values else nan

    def rows_behind(self, metric: Metric) -> float:
        return self._pooled.rows_behind(metric)

    def _is_pooled(self, metric: Metric) -> bool:
        return any(model.counted_folds(metric).is_pooled for model in self._models)

    def _test(self, metric: Metric) -> Test:
        if self._is_pooled(metric):
            return self._pooled.test(metric)
        if not isfinite(self.difference(metric)):
            return Test(Interval(reason=Phrase("no fold has a value for both models")))
        values, span = self._differences(metric), metric.range[1] - metric.range[0]

        def pooled() -> tuple[float, Interval]:
            return self._pooled.difference(metric), self._pooled.test(metric).interval

        shared = self._models[0].folds_share_units
        interval = fold_interval(values, self.settings, (-span, span), pooled, shared)
        if interval.method != METHOD:
            if isnan(interval.low):
                return Test(interval, nan if values.any() or len(values) < 2 else 1.0)
            return Test(interval, self._pvalue_of_moved(metric, interval))
        error = max(interval.standard_error, self._error_of_resplitting(metric))
        low, high, pvalue = limits_and_pvalue(
            self.difference(metric), error, 0, len(values) - 1, self.settings.confidence
        )
        return Test(
            interval._replace(low=max(low, -span), high=min(high, span), standard_error=error),
            pvalue,
        )

    def _pvalue_of_moved(self, metric: Metric, interval: Interval) -> float:
        """The p-value of the pooled rows' interval, once it is moved to the mean over the folds.

        The pooled rows can differ where no fold does, if only the folds' scales do.
        """
        mean = self.difference(metric)
        if isclose(mean, self._pooled.difference(metric)):
            return self._pooled.test(metric).pvalue
        with np.errstate(all="ignore"):
            reaches = reaches_from_zero(Figures(*np.array([mean, interval.low, interval.high])))
        normal = Design()
        return normal.pvalue(float(reaches) * normal.quantile(self.settings.confidence))

    def _error_of_resplitting(self, metric: Metric) -> float:
        assert self.settings.scheme is not None
        repeats = [str(name[0]) if isinstance(name, tuple) else "" for name in self._folds(metric)]
        codes = np.unique(repeats, return_inverse=True)[1]
        return error_of_resplitting(
            self._differences(metric), codes, self.settings.scheme.test_ratio
        )

    def _folds(self, metric: Metric) -> list[FoldName]:
        """The folds that count for both models."""
        old, new = (model.counted_folds(metric).values for model in self._models)
        return [name for name in old if name in new]

    def _differences(self, metric: Metric) -> Array:
        old, new = (model.counted_folds(metric).values for model in self._models)
        differences = np.array([new[name] - old[name] for name in self._folds(metric)])
        if is_total(metric) and (scheme := self.settings.scheme):
            differences *= len(differences) / scheme.repeats
        return np.where(np.abs(differences) < ROUNDING, 0, differences)

    @cached_property
    def _pooled(self) -> Pair:
        return Pair(*(model.pooled for model in self._models))


class SeedPair(FoldPair):
    """A difference is the mean over the seeds, and its variance allows for seeds and for cases."""

    def _test(self, metric: Metric) -> Test:
        if (seen := tuple(seen_by(model, metric) for model in self._models)) != self._models:
            return SeedPair(*seen).test(metric)
        if self._is_pooled(metric) or not isfinite(self.difference(metric)):
            return super()._test(metric)
        if (plain := plainest(self.samples[0].task, metric)) is not metric:
            return self.test(plain)
        if len(seeds := self._folds(metric)) < 2:
            return Test(Interval(reason=ONE_REPEAT))

        def influences(seed: FoldName) -> Array:
            old, new = (
                case_influences(model.sample, model.folds[seed].sample, metric)
                for model in self._models
            )
            return new - old

        values, jackknife = self._differences(metric), self._jackknife(metric)
        of_cases = retraining.through_cases(map(influences, seeds), jackknife.variance)
        variance, freedom, _ = retraining.mean_of_seeds(values, *of_cases)
        test = self.student_test(
            metric, variance, min(freedom, jackknife.freedom), retraining.METHOD
        )
        spread = float(values.std(ddof=1))
        return test._replace(interval=test.interval._replace(standard_deviation=spread))
