"""Which statistic computes a metric on a sample. Nothing else asks a metric for its kind."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from truepos._data.chunks import Chunks
from truepos._data.roles import TRUE_RANK
from truepos._data.rows import Rows
from truepos._data.scale import Scale
from truepos._engine import scores
from truepos._engine.sample import Sample
from truepos._engine.unknown_cells import KnownCellsAverage
from truepos._engine.views import view_for
from truepos._stats.design import Design
from truepos._stats.label_statistics import MatrixStatistic, outcome_codes
from truepos._stats.macro import matrix_statistic, multilabel_statistic
from truepos._stats.score_statistics import (
    BalancedStatistic,
    ClassAverage,
    PooledStatistic,
    RankingStatistic,
)
from truepos._stats.statistic import RowMean, Statistic
from truepos._summaries.outcomes import Outcomes
from truepos._summaries.unit_outcomes import UnitOutcomes
from truepos._types import Array
from truepos.metrics._losses import log_loss
from truepos.metrics._multilabel import hamming_loss
from truepos.metrics._ranks import class_aucs, roc_auc
from truepos.metrics._records import Metric, Rate, RowMetric, ScoreMetric

# A row's scores are worked on in float64, this many at a time.
_SCORES_AT_ONCE = 2**18
# Up to this many rows in a class, looking each score up among theirs beats sorting its column:
# for the rows' influences, and for the areas alone.
_MOST_LOOKED_UP, _MOST_LOOKED_UP_FOR_AREAS = 2**16, 2**7


def statistic_of(sample: Sample, metric: Metric) -> Statistic:
    sample = view_for(sample, metric)
    task, design, base = sample.task, sample.design, metric.unaveraged
    if base is log_loss and not is_of_ranking(sample, log_loss):
        return RowMean(metric, design, _logit_losses)
    if base is hamming_loss:
        return RowMean(metric, design, _wrong_share)
    if isinstance(base, RowMetric) and base.top_classes and not task.has_scores:
        return RowMean(metric, design, partial(_is_listed_within, base.top_classes))
    if isinstance(base, RowMetric):
        return RowMean(metric, design, partial(_row_values, base.of_rows, base.needs_scores))
    if isinstance(base, ScoreMetric):
        if metric.averaging and task.has_unknown_cells:
            return KnownCellsAverage(sample, metric, base)
        if metric.averaging:
            return _score_average(sample, metric, base)
        return ranking_statistic(sample, base)
    if task.kind != "multilabel":
        return matrix_statistic(metric, design, sample.cells, task.labels, task.positive)
    if metric.averaging == "samples" and (rate := base.rate):
        return RowMean(metric, design, lambda rows: _rate_of_rows(rate, rows))
    return multilabel_statistic(metric, design, sample.outcomes, task.labels)


def unit_influence(sample: Sample, metric: Metric) -> Array:
    """Each unit's total influence. With two classes, a metric of labels needs only four counts."""
    statistic, positive = statistic_of(sample, metric), sample.task.positive
    is_of_counts = isinstance(statistic, MatrixStatistic) and sample.has_two_by_two
    if not is_of_counts or view_for(sample, metric) is not sample:
        return statistic.unit_influence()
    assert isinstance(statistic, MatrixStatistic)
    cells, slopes = statistic.cells, np.zeros(4)
    slopes[outcome_codes(cells.true == positive, cells.pred == positive)] = statistic.influence()
    return UnitOutcomes(sample.outcomes_of_each_unit).totals(slopes)


def is_of_ranking(sample: Sample, metric: ScoreMetric) -> bool:
    """Whether a ranking gives the metric. A loss is exact only from the logit itself."""
    return not (metric is log_loss and sample.task.scale is Scale.LOGIT)


def ranking_statistic(sample: Sample, metric: ScoreMetric) -> RankingStatistic:
    """The statistic of the positive class's score or, among several, of each row's highest."""
    ranked = (
        sample if sample.task.has_scores and sample.task.positive is not None else sample.top_score
    )
    return RankingStatistic(metric, ranked.design, *ranked.ranked)


def _score_average(sample: Sample, metric: Metric, base: ScoreMetric) -> Statistic:
    design, size = sample.design, len(sample.task.labels)
    if metric.averaging == "micro":
        inner = RankingStatistic(base, design, sample.sort(scores.pooled_scores(size)), 0)
        return PooledStatistic(metric, design, inner, size)
    if metric.averaging != "ovo":
        return _class_average(sample, metric, base)
    with np.errstate(divide="ignore"):
        factors = 1 / sample.support
    balanced = sample.changed(lambda r: r.scaled(factors[r.true]), sample.task, weighted=True)
    return BalancedStatistic(design, _class_average(balanced, metric, base), factors)


def _class_average(sample: Sample, metric: Metric, base: ScoreMetric) -> ClassAverage:
    design, ranked, shortcut = sample.design, sample.class_scores, None
    if (
        base is roc_auc
        and sample.task.kind != "multilabel"
        and isinstance(ranked, scores.OneChunkScores)
    ):
        rows = sample.chunks.only()
        assert rows.scores is not None
        largest = np.bincount(rows.true).max() if rows.weights is None else np.inf
        by_size = metric.averaging == "weighted"
        looked_up = cache(partial(class_aucs, rows.true, rows.scores, by_size))
        if largest <= _MOST_LOOKED_UP:
            shortcut = partial(_row_influences, design, looked_up)
        if largest <= _MOST_LOOKED_UP_FOR_AREAS:
            ranked.keep_class_areas(looked_up()[0][:, None])
        else:
            ranked.find_class_areas()
    return ClassAverage(metric, base, design, sample.task.labels, ranked, shortcut)


def _row_influences(design: Design, looked_up: Callable[[], tuple[Array, Array]]) -> Chunks[Array]:
    return design.rows.beside([looked_up()[1]])


def _row_values(of_rows: Callable[[Array, Array], Array], of_scores: bool, rows: Rows) -> Array:
    if not of_scores:
        return of_rows(rows.true, rows.pred) * 1.0
    assert rows.scores is not None
    step = max(1, _SCORES_AT_ONCE // rows.scores.shape[1])
    parts = [slice(start, start + step) for start in range(0, len(rows), step)]
    return np.concatenate([of_rows(rows.true[part], rows.scores[part]) for part in parts])


def _is_listed_within(classes: int, rows: Rows) -> Array:
    """1 for a row whose ranked list has the true class among so many first ones."""
    ranks = rows.others[TRUE_RANK]
    return ((ranks > 0) & (ranks <= classes)) * 1.0


def _wrong_share(rows: Rows) -> Array:
    """The share of each row's known cells that are wrong."""
    share = hamming_loss.of_rows(rows.true, rows.pred)
    return share if rows.known is None else share / rows.known.mean(axis=1)


def _logit_losses(rows: Rows) -> Array:
    assert rows.scores is not None
    logits = rows.scores.astype(np.float64)
    return np.logaddexp(0, np.where(rows.positive, -logits, logits))


def _rate_of_rows(rate: Rate, rows: Rows) -> Array:
    true, pred = rows.true, rows.pred
    false = ~true if rows.known is None else ~true & rows.known
    kinds = (true & pred, false & pred, true & ~pred, false & ~pred)
    return rate.in_mean(Outcomes(*(np.count_nonzero(kind, axis=1) for kind in kinds)))
