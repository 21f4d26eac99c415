"""A sample whose rows are in memory."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Self

import numpy as np

from truepos import _kernels
from truepos._data.batch import numbers_of
from truepos._data.task import Task
from truepos._engine.sample import Sample
from truepos._stats.design import Design
from truepos._stats.label_statistics import outcome_codes
from truepos._stats.macro import matrix_statistic
from truepos._stats.score_statistics import (
    BalancedStatistic,
    ClassAverage,
    RankingStatistic,
    RegroupedStatistic,
)
from truepos._stats.statistic import RowMean, Statistic
from truepos._summaries.cells import Cells, pool
from truepos._summaries.outcomes import Outcomes
from truepos._summaries.ranking import Ranking
from truepos._summaries.tally import Tally, at_or_above
from truepos._types import Array, Label
from truepos.metrics._ranks import roc_auc
from truepos.metrics._records import Averaged, Metric, RowMetric, ScoreMetric

# Each class's ranking is kept for the next metric only up to this many scores in all.
KEPT_SCORES = 12_000_000
# A row's scores are worked on in float64, this many at a time.
_SCORES_AT_ONCE = 2**18


@dataclass(eq=False)
class Rows(Sample):
    task: Task
    design: Design
    # Places among the labels.
    true: Array
    given_pred: Array | None = None
    # The positive class's score, or a column for each class.
    scores: Array | None = None
    # Each slice column's codes, and the sorted values that they stand for.
    by: Mapping[str, tuple[Array, tuple[Label, ...]]] = field(default_factory=dict)
    numbers: int | Array = 0

    @cached_property
    def rows(self) -> int:
        return len(self.true) if self.design.counts is None else int(self.design.counts.sum())

    @property
    def weighted(self) -> bool:
        return self.design.squares is not None

    @cached_property
    def pred(self) -> Array:
        if self.given_pred is not None:
            return self.given_pred
        assert self.scores is not None
        if self.task.threshold is None:
            return self.scores.argmax(axis=1)
        flagged = at_or_above(self.scores, self.task.threshold)
        return (~flagged if self.task.positive == 0 else flagged).view(np.uint8)

    @cached_property
    def cells(self) -> Cells:
        size = max(len(self.task.labels), len(self.task.clusters))
        return Cells.count(size, self.true, self.pred, self.design.weights, self.design.squares)

    @cached_property
    def ranking(self) -> Ranking:
        assert self.scores is not None
        weights, squares = self.design.weights, self.design.squares
        return Ranking.of(Tally.count(self.positive, self.scores, weights, squares))

    @property
    def positive(self) -> Array:
        assert self.task.positive is not None
        return self.members(self.task.positive)

    def members(self, place: int) -> Array:
        """Which rows belong to a class."""
        if place == 1 and len(self.task.labels) == 2 and self.true.dtype == np.uint8:
            return self.true.view(np.bool_)
        return self.true == place

    def statistic(self, metric: Metric) -> Statistic:
        if isinstance(metric, RowMetric):
            return RowMean(metric, self.design, self.row_values(metric))
        if isinstance(metric, ScoreMetric):
            return self._score_statistic(metric)
        if isinstance(metric, Averaged) and isinstance(metric.base, ScoreMetric):
            return self._score_average(metric, metric.base)
        task = self.task
        return matrix_statistic(
            metric, self.design, self._matrix_cells, self.cells, task.labels, task.positive
        )

    def row_values(self, metric: RowMetric) -> Array:
        assert self.scores is not None
        step = max(1, _SCORES_AT_ONCE // self.scores.shape[1])
        parts = [slice(start, start + step) for start in range(0, len(self.true), step)]
        return np.concatenate([metric.of_rows(self.true[p], self.scores[p]) for p in parts])

    @cached_property
    def top_score(self) -> Rows:
        assert self.scores is not None
        right = self.scores.argmax(axis=1) == self.true
        return self._ranked(right, self.scores.max(axis=1), self.design)

    def of_class(self, place: int) -> Rows:
        if place in self._classes:
            return self._classes[place]
        task, scores = self.task.of_class(place), None
        if self.scores is not None and task.has_scores:
            scores = self.scores if self.scores.ndim == 1 else self.scores[:, place]
        true, pred = self._columns_of(place)
        rows = Rows(task, self.design, true, pred, scores, self.by, self.numbers)
        if len(self.true) * len(self.task.labels) <= KEPT_SCORES:
            self._classes[place] = rows
        return rows

    def at_threshold(self, threshold: float) -> Self:
        cut = replace(self, task=self.task.cut_at(threshold), given_pred=None)
        if "ranking" in vars(self):
            cut.ranking = self.ranking
        return cut

    def at_prevalence(self, prevalence: float, factor: float) -> Self:
        design = self.design.scaled(np.where(self.positive, 1.0, factor))
        task = replace(self.task, prevalence=prevalence)
        return replace(self, task=task, design=replace(design, fixed_prevalence=True))

    @property
    def slice_columns(self) -> tuple[str, ...]:
        return tuple(self.by)

    def slices(self, column: str) -> Mapping[Label, Sample]:
        codes, values = self.by[column]
        order, starts = _kernels.group_rows(codes, len(values))
        bounds = zip(values, starts[:-1].tolist(), starts[1:].tolist(), strict=True)
        return {value: self.take(order[start:end]) for value, start, end in bounds if start < end}

    def take(self, rows: Array) -> Self:
        """Some of the rows, as the same task and with no slices."""
        true, pred, scores = (
            None if column is None else column.take(rows, axis=0)
            for column in (self.true, self.given_pred, self.scores)
        )
        assert true is not None
        numbers = numbers_of(self.numbers, rows)
        return type(self)(self.task, self.design.take(rows), true, pred, scores, {}, numbers)

    def unit_outcomes(self, scores: tuple[float, float] | None = None) -> Outcomes | None:
        if (units := self.design.units) is None:
            return None
        if scores is None or self.scores is None:
            flagged = self.pred == self.task.positive
        else:
            flagged = at_or_above(self.scores, scores[0]) & ~at_or_above(self.scores, scores[1])
        places = units.astype(np.intp) * 4 + outcome_codes(self.positive, flagged)
        totals = pool(self.design.row_weights(len(units)), places, 4 * self.design.unit_count)
        return Outcomes(*totals.reshape(-1, 4).T)

    def units_by_class(self) -> Array | None:
        if self.design.units is None or self.true.ndim != 1:
            return None
        classes = len(self.task.labels)
        pairs = _kernels.encode_integers(self.design.units.astype(np.int64) * classes + self.true)[
            1
        ]
        return np.bincount(pairs % classes, minlength=classes)

    def row_numbers(self, true: int, pred: int) -> Array:
        return numbers_of(self.numbers, np.flatnonzero((self.true == true) & (self.pred == pred)))

    @cached_property
    def _classes(self) -> dict[int, Rows]:
        return {}

    def _columns_of(self, place: int) -> tuple[Array, Array | None]:
        """The truth and the predictions of one class's own task."""
        if self.task.kind == "binary":
            return self.true, self.pred if self.task.has_predictions else None
        return self.members(place).view(np.uint8), (self.pred == place).view(np.uint8)

    def _matrix_cells(self) -> Array:
        return self.cells.places_of(self.true, self.pred)

    @cached_property
    def _ranking_cells(self) -> Array:
        assert self.scores is not None
        distinct, places = _kernels.rank_scores(self.scores)
        places += ~self.positive * len(distinct)
        return places.astype(np.int32) if len(distinct) < 2**30 else places

    def _score_statistic(self, metric: ScoreMetric) -> RankingStatistic:
        assert self.scores is not None
        if self.scores.ndim == 2:
            return self.top_score._score_statistic(metric)
        direct = None
        # On long data, a ranking that is already sorted beats sorting again.
        if metric.direct and (len(self.true) < 2**20 or "ranking" not in vars(self)):
            direct = partial(metric.direct, self.positive, self.scores, self._float_weights)
        return RankingStatistic(
            metric, self.design, lambda: self._ranking_cells, lambda: self.ranking, direct
        )

    def _score_average(self, metric: Averaged, base: ScoreMetric) -> Statistic:
        assert self.scores is not None
        rows, labels = len(self.true), self.task.labels
        if metric.average == "micro":
            positive = np.stack([self.members(k) for k in range(len(labels))], axis=1).ravel()
            design = self.design.take(np.repeat(np.arange(rows), len(labels)))
            inner = self._ranked(positive, self.scores.ravel(), design)._score_statistic(base)
            return RegroupedStatistic(metric, self.design, rows, inner, len(labels))
        if metric.average != "ovo":
            return self._class_average(metric, base)
        factors = 1 / pool(self.design.row_weights(rows), self.true, len(labels))[self.true]
        balanced = replace(self, design=self.design.scaled(factors), given_pred=self.pred)
        average = balanced._class_average(metric, base)
        return BalancedStatistic(self.design, self.true, average, factors)

    def _class_average(self, metric: Averaged, base: ScoreMetric) -> ClassAverage:
        values = None
        if base is roc_auc and self.true.ndim == 1 and self.scores is not None:
            values = _kernels.roc_areas_by_class(self.true, self.scores, self._float_weights)
        return ClassAverage(
            metric,
            self.design,
            len(self.true),
            self.task.labels,
            lambda place: self.of_class(place)._score_statistic(base),
            self.members,
            values,
        )

    def _ranked(self, positive: Array, scores: Array, design: Design) -> Rows:
        return Rows(self.task.of_top_score(), design, positive.view(np.uint8), None, scores)

    @property
    def _float_weights(self) -> Array | None:
        weights = self.design.weights
        return None if weights is None else weights.astype(np.float64, copy=False)
