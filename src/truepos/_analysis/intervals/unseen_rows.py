"""How far one row that the sample lacks would move a figure: the steps of a `Spread`."""

from __future__ import annotations

from dataclasses import replace
from math import inf, log
from typing import Any

import numpy as np

from truepos._analysis.intervals.effective_sample_size import has_uneven_weights
from truepos._engine.sample import Sample
from truepos._engine.views import with_probabilities
from truepos._stats.intervals import FEW, ROUNDING, Spread, steps
from truepos._stats.label_statistics import MatrixStatistic, MultilabelStatistic, over_all_classes
from truepos._stats.rates import unseen_weights
from truepos._stats.statistic import Statistic
from truepos._summaries.moments import score_sums
from truepos._summaries.outcomes import Outcomes
from truepos._summaries.ranking import Ranking
from truepos._summaries.rankings import Rankings
from truepos._types import Array
from truepos.metrics._calibration import expected_positives
from truepos.metrics._interval_traits import Family
from truepos.metrics._multilabel import hamming_loss
from truepos.metrics._ranks import outcomes_at_widest_gap
from truepos.metrics._records import CellMetric, Metric

# A row that scores like the other class is on the wrong side of half its pairs.
_HALF_ITS_PAIRS = 0.5


def unseen_steps(sample: Sample, statistic: Statistic) -> tuple[float, float]:
    """`Spread.fall` and `rise` for independent rows."""
    metric = statistic.metric
    if metric.interval_family is Family.LOG_LOSS:
        return 0.0, _loss_step(sample, metric, statistic.effective_sample_size)
    if metric.interval_family is Family.COUNT_RATIO:
        if metric.averaging:
            return 0.0, _class_steps(sample, statistic)[1]
        step = float(_ratio_step(_ranking(sample)))
        return step, step
    if _ranks_classes(metric):
        return _class_steps(sample, statistic)
    if _is_of_class_counts(sample, statistic):
        with np.errstate(all="ignore"):
            return steps(statistic.value, _after_one_row(sample, statistic), metric.range)
    cells = len(sample.task.labels) if metric is hamming_loss else 1
    step = 1 / (statistic.effective_sample_size * cells)
    return step, step


def steps_of_rankings(r: Rankings, metric: Metric, values: Array, uneven: Array) -> tuple[Any, Any]:
    """`unseen_steps` of a metric of one score, for many rankings that have both classes.

    `uneven` says which of them have uneven weights within a class.
    """
    if metric.interval_family is Family.LOG_LOSS:
        return 0.0, _surprise_step(r, log(2) / r.effective_total)
    if metric.interval_family is Family.COUNT_RATIO:
        return (_ratio_step(r),) * 2
    if not _ranks_classes(metric):
        return (1 / r.effective_total,) * 2
    mistakes = typical = _weights_by_class(r)
    if uneven.any():
        by_outcome = unseen_weights(*r.stacked(outcomes_at_widest_gap))
        mistakes = np.where(uneven, by_outcome[[2, 1]], typical)
    fall, rise = _steps_by_class(metric, r.totals, typical, mistakes, values)
    return fall, rise


def with_unseen_subjects(
    spread: Spread, metric: Metric, variance: float, subjects: float, rows_per_subject: float
) -> Spread:
    """The spread with an unseen subject's steps, given the `variance` between so many `subjects`.

    Where the mistakes sit in many subjects, one more is like those seen, and the limits are just
    Korn and Graubard's. Where they sit in few, it may be a whole subject. That doubt fades with
    the square of their effective number, and is gone at `FEW`.
    """
    if metric.interval_family is Family.BINNED_ERROR:
        # Most of a small calibration error is noise, and not mistakes that sit anywhere.
        return spread

    def grown(row: Array, whole: Array, mistakes: Array, typical: Array) -> Array:
        holders = mistakes**2 / (variance + mistakes**2 / subjects)
        holders = np.fmax(np.where(mistakes > ROUNDING, holders, 0), 0)
        trust = np.minimum(holders / FEW, 1) ** 2
        seen = np.fmax(row, typical)
        return np.fmax(1 / (trust / seen + (1 - trust) / whole), seen)

    (least, most), value = metric.range, np.asarray(spread.value, np.float64)
    fall, rise = np.asarray(spread.fall), np.asarray(spread.rise)
    with np.errstate(all="ignore"):
        sides = (value - least) * (1 if most == inf else most - value)
        typical = np.where(sides > 0, spread.variance / sides, 0)
        if most == inf:
            rise = grown(rise, rise * rows_per_subject, value, typical)
            return spread._replace(fall=np.fmax(fall, typical), rise=rise)
        whole = np.asarray(_reach(metric) / subjects)
        return spread._replace(
            fall=grown(fall, whole, most - value, typical),
            rise=grown(rise, whole, value - least, typical),
        )


def absent_share(sample: Sample, metric: Metric) -> float:
    """The share of a macro F-measure's classes that are predicted, but in no row's truth.

    Each counts as 0, and a larger sample could give it anything up to 1 (Manski 1989).
    """
    if metric.interval_family is not Family.F_MEASURE or metric.averaging != "macro":
        return 0.0
    present, predicted = sample.outcomes.positives > 0, sample.outcomes.fp > 0
    return int(np.sum(predicted & ~present)) / max(int(np.sum(predicted | present)), 1)


def _ranks_classes(metric: Metric) -> bool:
    return metric.needs_scores and not (metric.needs_probabilities or metric.is_row_mean)


def _is_of_class_counts(sample: Sample, statistic: Statistic) -> bool:
    several = len(sample.task.labels) + sample.task.allows_invalid > 1
    of_counts = isinstance(statistic, MatrixStatistic | MultilabelStatistic)
    return of_counts and several and statistic.metric.task != "clustering"


def _reach(metric: Metric) -> float:
    """The share of its own trials that a mistaken row or subject gets wrong."""
    by_pairs = metric.interval_family in (Family.ROC_AREA, Family.WIDEST_GAP)
    return _HALF_ITS_PAIRS if by_pairs else 1.0


def _class_steps(sample: Sample, statistic: Statistic) -> tuple[float, float]:
    """The steps of a row that scores like the other class, in the class where it matters most."""
    metric, members = statistic.metric, sample.class_totals.astype(np.float64)
    every = sample.design.totals if sample.task.kind == "multilabel" else members.sum(axis=1)
    # The axes are positives and negatives, weights and their squares, and the classes.
    sides = np.array([members, np.maximum(every[:, None] - members, 0)])
    if not metric.averaging:
        sides = sides[..., [sample.task.positive or 0]]
    elif metric.averaging == "micro":
        sides = sides.sum(axis=-1, keepdims=True)
    totals, counted = sides[:, 0], sides[0, 0] > 0
    shares = totals[0] if metric.averaging == "weighted" else counted * 1.0
    with np.errstate(all="ignore"):
        typical = sides[:, 1] / totals
        mistakes = _mistake_weights(sample, metric, typical)
        by_class = _steps_by_class(metric, totals, typical, mistakes, statistic.value)
        in_mean = by_class * shares / shares.sum()
    fall, rise = np.fmax.reduce(in_mean[:, counted], axis=1, initial=0)
    return fall, rise


def _steps_by_class(
    metric: Metric, totals: Array, typical: Array, mistakes: Array, value: Any
) -> Array:
    """The falls and the rises, from pairs of weights: the positives' and the negatives'."""
    missed, flagged = mistakes
    if metric.interval_family is Family.PRECISION_AREA:
        # A miss dilutes the value by its share. A false alarm is taken to cost its whole share.
        flagged = flagged / np.maximum(value, 1e-12)
    if metric.interval_family in (Family.PRECISION_AREA, Family.COUNT_RATIO):
        return np.array([np.fmax(missed, flagged), typical[0]]) / totals[0]
    # A partial area is the AUC against the part of one class in its range.
    positives, negatives = totals * np.array(metric.class_parts)[:, None]
    return np.array([_reach(metric) * np.fmax(missed / positives, flagged / negatives)] * 2)


def _ratio_step(r: Ranking) -> Any:
    return _weights_by_class(r)[0] / expected_positives(r)


def _mistake_weights(sample: Sample, metric: Metric, by_class: Array) -> Array:
    """The weights of a positive that scores like a negative, and of the reverse."""
    if not has_uneven_weights(sample):
        return by_class
    if not metric.averaging:
        counts = sample.ranking.once(outcomes_at_widest_gap)[..., None]
    elif sample.task.has_predictions:
        counts = np.array([sample.outcomes, sample.outcome_squares], np.float64)
        counts = counts.sum(axis=-1, keepdims=True) if metric.averaging == "micro" else counts
    else:
        return by_class
    return unseen_weights(*counts)[[2, 1]]


def _after_one_row(sample: Sample, statistic: Statistic) -> Array:
    """The value after one more row of, or predicted as, the smallest classes."""
    metric, matrix = statistic.metric, statistic if isinstance(statistic, MatrixStatistic) else None
    outcomes = (matrix.cells.outcomes if matrix else sample.outcomes).as_floats()
    squares = matrix.cells.outcome_squares if matrix else sample.outcome_squares
    sizes, classes = outcomes.positives, len(sample.task.labels)
    weights = np.where(sizes > 0, squares.positives / sizes, squares.total / outcomes.total)
    rarest = int(np.where(sizes > 0, sizes / weights, inf).argmin())
    least_called = int(np.where(sizes > 0, outcomes.flagged, inf).argmin())
    true, pred = _telling_cells(sizes[:classes], rarest, least_called, sample.task.allows_invalid)
    if isinstance(metric, CellMetric):
        assert matrix is not None
        seen = matrix.cells
        grown = replace(seen, true=np.append(seen.true, true), pred=np.append(seen.pred, pred))
        rows = np.broadcast_to(seen.weights, (len(true), len(seen.weights)))
        return metric.value(grown, np.hstack([rows, np.diag(weights[true])]))
    codes = np.arange(len(sizes))[:, None]
    is_true, is_pred = codes == true, codes == pred
    added = np.array(
        [is_true & is_pred, is_pred & ~is_true, is_true & ~is_pred, ~(is_true | is_pred)]
    )
    # The entry of the invalid answers has no counts.
    counts = np.array(outcomes)[..., None] + added * (codes < classes) * weights[true]
    return over_all_classes(metric, Outcomes(*counts), sample.task.positive)[0]


def _telling_cells(sizes: Array, rarest: int, least_called: int, invalid: bool) -> Array:
    """The true and predicted classes of a hit and a mistake of each of those two classes.

    The other class in a mistake is the largest. One past the last class is an invalid answer.
    """
    largest_two = np.argsort(-sizes, kind="stable")[:2].tolist()
    cells = [(rarest, rarest), (least_called, least_called)]
    cells += [(rarest, other) for other in largest_two if other != rarest][:1]
    cells += [(other, least_called) for other in largest_two if other != least_called][:1]
    if invalid:
        cells.append((rarest, len(sizes)))
    return np.array(cells).T


def _loss_step(sample: Sample, metric: Metric, rows: float) -> float:
    """An unseen mistake gets the other class's mean probability, or else costs a blind guess."""
    guess = log(max(len(sample.task.labels), 2)) / rows
    if sample.task.positive is None or metric.averaging:
        return guess
    return float(_surprise_step(_ranking(sample), guess))


def _surprise_step(r: Ranking, guess: Any) -> Any:
    probabilities = r.once(score_sums).probabilities
    assert probabilities is not None
    with np.errstate(all="ignore"):
        of_positives, of_negatives = probabilities.total.sum(axis=(0, 1)) / r.totals
        costs = -np.log([of_negatives, 1 - of_positives]) * _weights_by_class(r) / r.total
    return np.maximum(np.where(np.isfinite(costs), costs, -inf).max(axis=0), guess)


def _weights_by_class(r: Ranking) -> Array:
    """The typical weight of a positive and of a negative. A class with no rows gets the other's."""
    with np.errstate(all="ignore"):
        typical = np.array([r.positive_squares, r.negative_squares]) / r.totals
    return np.where(np.isnan(typical), typical[::-1], typical)


def _ranking(sample: Sample) -> Ranking:
    # The log loss comes with the logits themselves.
    sample = with_probabilities(sample)
    sided = sample.task.has_scores and sample.task.positive is not None
    return (sample if sided else sample.top_score).ranking
