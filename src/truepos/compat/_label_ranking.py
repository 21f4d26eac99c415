"""How well each row's scores rank that row's own labels."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from math import inf, log
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from truepos._errors import InputError
from truepos._kernels.areas import precision_sum
from truepos._types import Array
from truepos.compat._numbers import by_blocks, is_sparse, read_numbers, read_weights
from truepos.compat._options import check_flag, check_whole, is_between, refusal
from truepos.compat._targets import Indicators, read_classes, read_target
from truepos.compat._types import ArrayOrSparse


def coverage_error(
    y_true: ArrayLike, y_score: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """How many of a row's best scored labels it takes to include all its true ones, on average.

    Args:
        y_true: An indicator matrix, with a column for each label.
        y_score: A score for each label of each row.
        sample_weight: The weight of each row.

    Returns:
        The mean depth; at best, the mean number of true labels. Ties all count.

    Raises:
        InputError: The two are not finite matrices of one shape.

    Example:
        >>> coverage_error([[1, 0, 1], [0, 1, 0]], [[0.9, 0.5, 0.2], [0.1, 0.8, 0.3]])
        2.0
    """

    def depths(marks: Array, scores: Array) -> Array:
        lowest = np.where(marks, scores, scores.max()).min(axis=1, keepdims=True)
        return np.count_nonzero(scores >= lowest, axis=1) * marks.any(axis=1)

    return _mean_of_rows(depths, _read_marks(y_true, sparse=False), y_score, sample_weight)


def label_ranking_average_precision_score(
    y_true: ArrayOrSparse, y_score: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """The mean over rows of average precision among a row's labels; 1 for a row with none.

    Args:
        y_true: An indicator matrix, with a column for each label.
        y_score: A score for each label of each row.
        sample_weight: The weight of each row.

    Returns:
        A value from 0 to 1; 1 is best.

    Raises:
        InputError: The two are not finite matrices of one shape.

    Example:
        >>> y_true, y_score = [[1, 0, 1], [0, 1, 0]], [[0.9, 0.5, 0.2], [0.1, 0.8, 0.3]]
        >>> round(label_ranking_average_precision_score(y_true, y_score), 3)
        0.917
    """

    def precisions(marks: Array, scores: Array) -> Array:
        positives, tp, fp = _flagged_at_each_label(marks, scores)
        sums, counts = precision_sum(positives, tp, fp), tp[:, -1]
        return np.divide(sums, counts, out=np.ones(len(sums)), where=counts > 0)

    if not is_sparse(y_true) and _has_one_column(y_true):
        truth = read_classes(y_true)
        if not isinstance(truth, Indicators) and len(truth.labels) <= 2:
            marks = truth.rows_of(1)[:, None]
            return _mean_of_rows(precisions, marks, y_score, sample_weight)
    return _mean_of_rows(precisions, _read_marks(y_true), y_score, sample_weight)


def label_ranking_loss(
    y_true: ArrayOrSparse, y_score: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """The mean share of a row's (true, false) label pairs that are tied or in the wrong order.

    Args:
        y_true: An indicator matrix, with a column for each label.
        y_score: A score for each label of each row.
        sample_weight: The weight of each row.

    Returns:
        A value from 0 to 1; 0 is best.

    Raises:
        InputError: The two are not finite matrices of one shape.

    Example:
        >>> label_ranking_loss([[1, 0, 1], [0, 1, 0]], [[0.9, 0.5, 0.2], [0.1, 0.8, 0.3]])
        0.25
    """

    def losses(marks: Array, scores: Array) -> Array:
        positives, tp, fp = _flagged_at_each_label(marks, scores)
        return (positives * fp).sum(axis=1) / np.maximum(tp[:, -1] * fp[:, -1], 1)

    return _mean_of_rows(losses, _read_marks(y_true), y_score, sample_weight)


def dcg_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    k: int | None = None,
    log_base: float = 2,
    sample_weight: ArrayLike | None = None,
    ignore_ties: bool = False,
) -> float:
    """Discounted cumulative gain: the mean over rows of Σ relevance / log(1 + rank).

    Args:
        y_true: The relevance of each label of each row.
        y_score: A score for each label of each row.
        k: Only this many of each row's top ranks count.
        log_base: The base of the logarithm.
        sample_weight: The weight of each row.
        ignore_ties: Whether to break ties arbitrarily, which is quicker than averaging over them.

    Returns:
        The gain; higher is better.

    Raises:
        InputError: The two are not finite matrices of one shape.

    Example:
        >>> round(dcg_score([[3, 0, 2]], [[0.9, 0.5, 0.2]]), 3)
        4.0
    """
    if not (is_between(log_base, 0) and 0 < log_base < inf):
        raise refusal("log_base", log_base, "a finite number above 0")
    gains = partial(_gains, k=k, ignore_ties=ignore_ties)
    relevance = _read_relevance(y_true, k, ignore_ties)
    return _mean_of_rows(gains, relevance, y_score, sample_weight) * log(log_base)


def ndcg_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    k: int | None = None,
    sample_weight: ArrayLike | None = None,
    ignore_ties: bool = False,
) -> float:
    """The mean over rows of DCG as a share of the best possible; 0 where nothing is relevant.

    Args:
        y_true: The relevance of each label of each row.
        y_score: A score for each label of each row.
        k: Only this many of each row's top ranks count.
        sample_weight: The weight of each row.
        ignore_ties: Whether to break ties arbitrarily, which is quicker than averaging over them.

    Returns:
        A value from 0 to 1; 1 is best.

    Raises:
        InputError: The two are not finite matrices of one shape, or a relevance is negative.

    Example:
        >>> round(ndcg_score([[3, 0, 2]], [[0.9, 0.5, 0.2]]), 3)
        0.939
    """

    def shares(relevance: Array, scores: Array) -> Array:
        gains = _gains(relevance, scores, k, ignore_ties)
        best = np.sort(relevance, axis=1)[:, ::-1] @ _discounts(relevance.shape[1], k)
        return np.divide(gains, best, out=np.zeros(len(best)), where=best > 0)

    relevance = _read_relevance(y_true, k, ignore_ties)
    if relevance.min() < 0:
        raise InputError(
            "y_true holds a negative relevance, so NDCG has no scale. Give values from 0 up, "
            "or use dcg_score."
        )
    return _mean_of_rows(shares, relevance, y_score, sample_weight)


def _has_one_column(values: Any) -> bool:
    return np.shape(values[:1] if isinstance(values, list | tuple) else values)[1:] == (1,)


def _matrix_error() -> InputError:
    return InputError(
        "This metric ranks the labels within each row, but y_true has one value a row. "
        "Give a matrix with a column for each label."
    )


def _read_marks(y_true: ArrayOrSparse, *, sparse: bool = True) -> Array:
    truth = read_target(y_true, "y_true", sparse=sparse)
    if not isinstance(truth, Indicators):
        raise _matrix_error()
    return truth.marks.toarray() if is_sparse(truth.marks) else truth.marks


def _read_relevance(y_true: ArrayLike, k: int | None, ignore_ties: bool) -> Array:
    if k is not None:
        check_whole("k", k, 1)
    check_flag("ignore_ties", ignore_ties)
    relevance = read_numbers(y_true, "y_true").values
    if relevance.ndim != 2:
        raise _matrix_error()
    return relevance


def _mean_of_rows(
    of_rows: Callable[[Array, Array], Array],
    truth: Array,
    y_score: ArrayLike,
    sample_weight: ArrayLike | None,
) -> float:
    scores = read_numbers(y_score, "y_score", len(truth)).values.reshape(len(truth), -1)
    if scores.shape != truth.shape:
        raise InputError(
            f"y_score has the shape {scores.shape}, but y_true has {truth.shape}. "
            "Give a score for each label of each row."
        )
    return read_weights(sample_weight, len(truth)).mean(by_blocks(of_rows, truth, scores))


def _descending(scores: Array) -> Array:
    return np.argsort(scores, axis=1)[:, ::-1]


def _tie_ends(ordered: Array) -> Array:
    """For each score of sorted rows, the index of the last one that equals it."""
    last = ordered.shape[1] - 1
    ends = np.full(ordered.shape, last)
    ends[:, :-1] = np.where(ordered[:, 1:] != ordered[:, :-1], np.arange(last), last)
    return np.minimum.accumulate(ends[:, ::-1], axis=1)[:, ::-1]


def _flagged_at_each_label(marks: Array, scores: Array) -> tuple[Array, Array, Array]:
    """From each row's best score down: the marks, and TP and FP at each label's own score."""
    order = _descending(scores)
    positives = np.take_along_axis(marks, order, 1)
    ends = _tie_ends(np.take_along_axis(scores, order, 1))
    tp = np.take_along_axis(positives.cumsum(axis=1, dtype=np.int64), ends, 1)
    return positives, tp, ends + 1 - tp


def _discounts(labels: int, k: int | None) -> Array:
    ranks = np.arange(1, labels + 1)
    return (ranks <= (k or labels)) / np.log1p(ranks)


def _gains(relevance: Array, scores: Array, k: int | None, ignore_ties: bool) -> Array:
    """Each row's DCG with natural logarithms.

    Tied labels share their ranks' discounts, which gives the mean over every order of the tie
    (McSherry and Najork, 2008).
    """
    order, discounts = _descending(scores), _discounts(scores.shape[1], k)
    ranked = np.take_along_axis(relevance, order, 1)
    if ignore_ties:
        return ranked @ discounts
    ordered = np.take_along_axis(scores, order, 1)
    starts, stops = (
        len(discounts) - 1 - _tie_ends(ordered[:, ::-1])[:, ::-1],
        _tie_ends(ordered) + 1,
    )
    totals = np.append(0, discounts.cumsum())
    return (ranked * (totals[stops] - totals[starts]) / (stops - starts)).sum(axis=1)
