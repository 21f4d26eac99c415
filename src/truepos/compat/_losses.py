"""Means over rows: log loss, the Brier score and top-k accuracy."""

from __future__ import annotations

from collections.abc import Callable
from math import log, log1p, sqrt
from typing import Any

import numpy as np

from truepos import metrics
from truepos._data.inference import not_probabilities
from truepos._data.labels import conventional_pair, unnamed_positive
from truepos._errors import InputError, listing
from truepos._summaries.ranking import BLOCK_LENGTH
from truepos._types import Array, Label
from truepos.compat._alerts import warn, warn_undefined
from truepos.compat._columns import check_columns, classes_of_columns
from truepos.compat._curves import require_one_column
from truepos.compat._numbers import Numbers, read_numbers, read_weights, rows_sum_to_one
from truepos.compat._options import check_flag, check_whole, read_pos_label, refusal
from truepos.compat._targets import Classes, Indicators, read_classes, read_single_classes
from truepos.metrics._losses import Losses, own_scores, squared_errors, surprises
from truepos.metrics._records import RowMetric, ScoreMetric


def log_loss(
    y_true: Any,
    y_proba: Any = None,
    *,
    normalize: bool = True,
    sample_weight: Any = None,
    labels: Any = None,
    y_pred: Any = "deprecated",
) -> float:
    """The mean of −ln(probability of the true class); without `normalize`, the sum.

    Give a column for each class in sorted order, or for two classes the greater one's alone.
    Probabilities are kept their type's epsilon away from 0 and 1. `y_pred` is the former name of
    `y_proba`.
    """
    check_flag("normalize", normalize)
    if not isinstance(y_pred, str):
        if y_proba is not None:
            raise InputError("y_pred is the former name of y_proba. Give only y_proba.")
        warn("y_pred is the former name of y_proba. Pass y_proba instead.", FutureWarning)
        y_proba = y_pred
    truth = read_classes(y_true)
    given = _read_probabilities(y_proba, truth.rows)
    weights = read_weights(sample_weight, truth.rows)
    truth = _aligned(truth, given, labels)
    limits = -log1p(-given.epsilon), -log(given.epsilon)

    def clipped(probabilities: Array) -> tuple[Array, Array]:
        positive, negative = surprises(probabilities)
        return positive.clip(*limits), negative.clip(*limits)

    if isinstance(truth, Indicators):
        # Labels that a row lacks cost nothing.
        losses = _of_marks(lambda p: (clipped(p)[0], np.zeros(())), truth.marks, _both(given))
    elif given.values.ndim == 1:
        losses = _of_marks(clipped, truth.rows_of(truth.labels[1]), given.values)
    else:
        losses = _of_classes(metrics.log_loss, truth, given.values).clip(*limits)
    return weights.mean(losses, normalize)


def brier_score_loss(
    y_true: Any,
    y_proba: Any,
    *,
    sample_weight: Any = None,
    pos_label: Label | None = None,
    labels: Any = None,
    scale_by_half: bool | str = "auto",
) -> float:
    """The mean squared gap between probabilities and outcomes, summed over the classes.

    Give a column for each class in sorted order, or for two classes that of `pos_label` alone.
    `scale_by_half` brings the range from 0–2 to 0–1; "auto" does so for two classes.
    """
    automatic = isinstance(scale_by_half, str) and scale_by_half == "auto"
    if not (automatic or isinstance(scale_by_half, bool | np.bool_)):
        raise refusal("scale_by_half", scale_by_half, 'True, False or "auto"')
    positive = read_pos_label(pos_label)
    truth = read_classes(y_true)
    given = _read_probabilities(y_proba, truth.rows)
    weights = read_weights(sample_weight, truth.rows)
    values = given.values
    if values.ndim == 1:
        # The other class's gap is the same again.
        score = 2 * weights.mean(_of_marks(squared_errors, _positives(truth, positive), values))
    elif isinstance(truth := _aligned(truth, given, labels), Indicators):
        score = weights.mean(_of_marks(squared_errors, truth.marks, values))
    else:
        score = weights.mean(_of_classes(metrics.brier, truth, values))
    halve = values.ndim == 1 or values.shape[1] == 2 if automatic else scale_by_half
    return score / 2 if halve else score


def top_k_accuracy_score(
    y_true: Any,
    y_score: Any,
    *,
    k: int = 2,
    normalize: bool = True,
    sample_weight: Any = None,
    labels: Any = None,
) -> float:
    """The share of rows whose class is among the `k` highest scored; a tie goes to the later one.

    Give a column for each class in sorted order, or for two classes the greater one's alone,
    which is cut at 0.5 if it holds probabilities and otherwise at 0.
    """
    check_whole("k", k, 1)
    check_flag("normalize", normalize)
    truth = classes_of_columns(read_single_classes(y_true), labels)
    scores = read_numbers(y_score, "y_score", truth.rows)
    weights = read_weights(sample_weight, truth.rows)
    if len(truth.labels) == 2:
        require_one_column(scores.values)
        flagged = scores.values > (0.5 if scores.are_probabilities else 0)
        ahead = flagged != truth.rows_of(truth.labels[1])
    else:
        check_columns(scores.values, len(truth.labels), "y_score")
        ahead = _by_blocks(_classes_ahead, truth.codes, scores.values)
    if k >= len(truth.labels):
        warn_undefined(f"k={k} takes in all {len(truth.labels)} classes, so every row is right.")
    return weights.mean(ahead < min(k, len(truth.labels)), normalize)


def _classes_ahead(true: Array, scores: Array) -> Array:
    """How many classes rank above each row's own."""
    # With classes first, NumPy's inner loops are long even when there are few of them.
    own, columns = own_scores(true, scores), np.ascontiguousarray(scores.T)
    later = np.arange(len(columns), dtype=np.int32)[:, None] > true
    return ((columns > own) | ((columns == own) & later)).sum(axis=0, dtype=np.int32)


def _read_probabilities(y_proba: Any, rows: int) -> Numbers:
    given = read_numbers(y_proba, "y_proba", rows)
    if not given.are_probabilities:
        raise InputError(f"y_proba {not_probabilities(given.lowest, given.highest)}.")
    return given


def _aligned(truth: Classes | Indicators, given: Numbers, labels: Any) -> Classes | Indicators:
    """The truth in terms of the probability columns, of which a lone one implies a second."""
    if isinstance(truth, Indicators):
        if labels is not None:
            raise InputError("An indicator matrix's columns are its labels. Leave labels out.")
        classes = truth.marks.shape[1]
    else:
        truth = classes_of_columns(truth, labels, lenient=True)
        classes = len(truth.labels)
    if given.values.ndim == 2 or classes != 2:
        check_columns(given.values, classes, "y_proba")
        if not rows_sum_to_one(given, sqrt(given.epsilon)):
            warn("The rows of y_proba do not add up to 1. They are used as they are.")
    return truth


def _both(given: Numbers) -> Array:
    values = given.values
    return values if values.ndim == 2 else np.column_stack([1.0 - values, values])


def _positives(truth: Classes | Indicators, pos_label: Label | None) -> Array:
    if isinstance(truth, Indicators) or len(truth.labels) > 2:
        found = "an indicator matrix" if isinstance(truth, Indicators) else listing(truth.labels)
        raise InputError(
            f"y_proba has one column, which is for two classes, but y_true holds {found}. "
            "Give a column for each class."
        )
    if pos_label is None:
        if isinstance(truth.labels[0], str):
            raise unnamed_positive(truth.labels)
        pos_label = (conventional_pair(truth.labels) or truth.labels)[-1]
    return truth.rows_of(pos_label)


def _of_marks(losses: Losses, marks: Array, probabilities: Array) -> Array:
    """Each row's total, where every probability has an outcome of its own."""

    def of_block(outcomes: Array, block: Array) -> Array:
        incurred = np.where(outcomes, *losses(block.astype(np.float64, copy=False)))
        return incurred if incurred.ndim == 1 else np.einsum("ij->i", incurred)

    return _by_blocks(of_block, marks, probabilities)


def _of_classes(loss: ScoreMetric, truth: Classes, probabilities: Array) -> Array:
    assert isinstance(loss.multiclass, RowMetric)
    return _by_blocks(loss.multiclass.of_rows, truth.codes, probabilities)


def _by_blocks(of_rows: Callable[[Array, Array], Array], truth: Array, scores: Array) -> Array:
    step = max(1, BLOCK_LENGTH * len(scores) // scores.size)
    blocks = (slice(start, start + step) for start in range(0, len(scores), step))
    return np.concatenate([of_rows(truth[rows], scores[rows]) for rows in blocks])
