"""Statistics of a score for each class, from summaries.

An average's true variance needs each row's place in every class's ranking at once. Without that
it is bounded: the spread of a sum is at most the sum of the spreads.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import NoReturn

import numpy as np

from truepos._engine.grouping import Grouping, Ranked
from truepos._stats.design import Design
from truepos._stats.score_statistics import RankingStatistic
from truepos._stats.statistic import Statistic, classes_left_out
from truepos._summaries.ranking import Block, Ranking
from truepos._types import Array
from truepos.metrics._records import (
    Averaged,
    Influence,
    Metric,
    RowMetric,
    ScoreMetric,
    mean_over_classes,
)


class _Summarised(Statistic):
    """It has a value and a variance, and no cells."""

    def __init__(self, metric: Metric, grouping: Grouping, group: int) -> None:
        super().__init__(metric, Design())
        self._grouping, self._group = grouping, group
        self._totals = grouping.totals(group)

    @property
    def can_resample(self) -> bool:
        return False

    @property
    def effective_rows(self) -> float:
        return float(self._totals.weights.sum() ** 2 / self._totals.squares.sum())

    def _no_cells(self, weights: Array | None = None) -> NoReturn:
        raise NotImplementedError

    weights = squares = property(_no_cells)
    gradient = at = _no_cells


class SummedMean(_Summarised):
    metric: RowMetric

    @cached_property
    def value(self) -> float:
        return float(np.clip(self._grouping.mean(self.metric, self._group), *self.metric.range))

    def variance(self) -> float:
        return self._grouping.scatter(self.metric, self._group) / self._totals.weights.sum() ** 2


class PooledScores(_Summarised):
    """The micro average."""

    metric: Averaged
    variance_is_bound = True

    @cached_property
    def value(self) -> float:
        return self._pooled(self.metric.base).value

    def variance(self) -> float:
        return len(self._totals.rows) * self._pooled(self.metric.base).variance()

    def _pooled(self, base: Metric) -> RankingStatistic:
        return _ranked(base, self._grouping.ranking("pooled", self._group))


class MeanOfClasses(_Summarised):
    """The macro, weighted or one-vs-one average."""

    metric: Averaged
    variance_is_bound = True

    @cached_property
    def value(self) -> float:
        return float(mean_over_classes(self._values, self._shares).divided()[0])

    @property
    def note(self) -> str | None:
        return classes_left_out(self._values, self._grouping.reading.task.labels, self.metric)

    @property
    def effective_rows(self) -> float:
        if self.metric.average != "ovo":
            return super().effective_rows / len(self._values)
        sizes = self._effective_sizes
        return float(len(sizes) ** 2 / np.sum(1 / sizes) / len(self._values))

    def variance(self) -> float:
        assert isinstance(self.metric.base, ScoreMetric)
        base = replace(self.metric.base, influence=_finite(self.metric.base.influence))
        counted = np.flatnonzero(np.isfinite(self._values))
        errors = np.sqrt([_ranked(base, self._ranking(k)).variance() for k in counted.tolist()])
        if self._shares is not None:
            shares, squares = self._shares[counted], self._totals.squares[counted]
            of_shares = np.sqrt(squares @ np.square(self._values[counted] - self.value))
            return float(((shares @ errors + of_shares) / shares.sum()) ** 2)
        if self.metric.average != "ovo":
            return float(errors.mean() ** 2)
        # Holding the classes' totals fixed can widen the spread only as far as weights are uneven.
        uneven = self._totals.rows[self._totals.rows > 0] / self._effective_sizes
        return float(errors.mean() ** 2 * uneven.max())

    @cached_property
    def _values(self) -> Array:
        classes = range(len(self._totals.rows))
        return np.array([_ranked(self.metric.base, self._ranking(k)).value for k in classes])

    @property
    def _shares(self) -> Array | None:
        return self._totals.weights if self.metric.average == "weighted" else None

    @property
    def _effective_sizes(self) -> Array:
        present = self._totals.rows > 0
        return self._totals.weights[present] ** 2 / self._totals.squares[present]

    def _ranking(self, place: int) -> Ranking:
        kind: Ranked = "balanced" if self.metric.average == "ovo" else "classes"
        return self._grouping.ranking(kind, self._group, place)


def _ranked(metric: Metric, ranking: Ranking) -> RankingStatistic:
    assert isinstance(metric, ScoreMetric)
    return RankingStatistic(metric, Design(), None, lambda: ranking)


def _finite(
    influence: Callable[[Ranking, float], Influence],
) -> Callable[[Ranking, float], Influence]:
    """A class of one row has no spread of its own to add."""

    def of_ranking(ranking: Ranking, value: float) -> Influence:
        plain = influence(ranking, value)

        def of_block(b: Block) -> tuple[Array, Array]:
            positive, negative = plain(b)
            return np.nan_to_num(positive), np.nan_to_num(negative)

        return of_block

    return of_ranking
