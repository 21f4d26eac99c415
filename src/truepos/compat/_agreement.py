"""Figures for the whole confusion matrix."""

from __future__ import annotations

from dataclasses import replace
from math import frexp, isfinite, nan
from typing import Any

import numpy as np

from truepos import metrics
from truepos._data.labels import conventional_pair
from truepos._errors import InputError, listing
from truepos._summaries.cells import Cells
from truepos._summaries.outcomes import Outcomes
from truepos._types import Array
from truepos.compat._alerts import warn, warn_undefined
from truepos.compat._options import check_choice, check_flag, is_between, is_nan, refusal
from truepos.compat._pairs import read_mistakes, read_table
from truepos.metrics._records import Rate

_ORDERED_KAPPAS = {"linear": metrics.kappa_linear, "quadratic": metrics.kappa_quadratic}
# The values that may stand in for each likelihood ratio.
_RATIO_RANGES = {"LR+": (1.0, np.inf), "LR-": (0.0, 1.0)}


def accuracy_score(
    y_true: Any, y_pred: Any, *, normalize: bool = True, sample_weight: Any = None
) -> float:
    """The share of rows that are right in every label; without `normalize`, their weight."""
    check_flag("normalize", normalize)
    wrong, _, weights = read_mistakes(y_true, y_pred, sample_weight)
    return weights.mean(np.logical_not(wrong), normalize)


def zero_one_loss(
    y_true: Any, y_pred: Any, *, normalize: bool = True, sample_weight: Any = None
) -> float:
    """The share of rows that are wrong in any label; without `normalize`, their weight."""
    check_flag("normalize", normalize)
    wrong, _, weights = read_mistakes(y_true, y_pred, sample_weight)
    return weights.mean(wrong.astype(np.bool_, copy=False), normalize)


def hamming_loss(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    """The share of labels that are wrong."""
    wrong, labels_a_row, weights = read_mistakes(y_true, y_pred, sample_weight)
    return weights.mean(wrong) / labels_a_row


def balanced_accuracy_score(
    y_true: Any, y_pred: Any, *, sample_weight: Any = None, adjusted: bool = False
) -> float:
    """The mean recall of the true classes. `adjusted` rescales it so that guessing scores 0."""
    check_flag("adjusted", adjusted)
    outcomes = read_table(y_true, y_pred, sample_weight).within(None).outcomes
    classes = np.count_nonzero(outcomes.positives)
    if classes < len(outcomes.tp):
        warn("Some classes have no weight in y_true, so the mean recall leaves them out.")
    score = metrics.balanced_accuracy.overall(outcomes)[0]
    if adjusted:
        chance = 1 / np.float64(classes)
        score = (score - chance) / (1 - chance)
    return float(score)


def matthews_corrcoef(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    """The correlation of prediction and truth; 0 when either holds only one class."""
    cells = _scaled(read_table(y_true, y_pred, sample_weight).within(None))
    fraction = metrics.mcc.fraction(cells.outcomes)
    return float(fraction.divided()[0]) if fraction.denominator[0] else 0.0


def cohen_kappa_score(
    y1: Any,
    y2: Any,
    *,
    labels: Any = None,
    weights: str | None = None,
    sample_weight: Any = None,
    replace_undefined_by: float = nan,
) -> float:
    """Two raters' agreement beyond chance.

    With `weights` "linear" or "quadratic", a disagreement counts by the distance between the two
    classes in `labels`, or else in sorted order.
    """
    check_choice("weights", weights, (*_ORDERED_KAPPAS, None))
    if not (is_between(replace_undefined_by, -1, 1) or is_nan(replace_undefined_by)):
        raise refusal("replace_undefined_by", replace_undefined_by, "NaN or a number from -1 to 1")
    cells = _scaled(read_table(y1, y2, sample_weight, ("y1", "y2")).within(labels))
    if weights is None:
        kappa = metrics.kappa.overall(cells.outcomes)[0]
    else:
        with np.errstate(all="ignore"):
            kappa = _ORDERED_KAPPAS[weights].value(cells, cells.weights)
    if isfinite(kappa) and cells.weights.sum():
        return float(kappa)
    warn_undefined(
        "Kappa is undefined because the rows that count hold at most one class, so "
        f"{replace_undefined_by} stands in. Set replace_undefined_by to choose that value."
    )
    return float(replace_undefined_by)


def class_likelihood_ratios(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    sample_weight: Any = None,
    replace_undefined_by: float | dict[str, float] = nan,
) -> tuple[float, float]:
    """LR+ and LR- of a binary test. The later of the two `labels` is the positive class.

    `replace_undefined_by` (NaN, 1, or a dict with the keys "LR+" and "LR-") stands in for LR+
    when there are no false positives, and for LR- when there are no true negatives.
    """
    stand_ins = _ratio_stand_ins(replace_undefined_by)
    table = read_table(y_true, y_pred, sample_weight)
    if labels is None and len(table.labels) == 1:
        labels = conventional_pair(table.labels)
    if len(table.labels) > 2 or (cells := table.within(labels)).size != 2:
        raise InputError(
            f"Likelihood ratios are for exactly two classes; the data holds "
            f"{listing(table.labels)}. Give binary labels, and labels=[negative, positive]."
        )
    outcomes = _scaled(cells).outcomes.pick(1)
    if not outcomes.positives:
        warn_undefined("The likelihood ratios are undefined because y_true holds no positives.")
    return (
        _ratio(metrics.lr_plus, outcomes, outcomes.fp, stand_ins["LR+"]),
        _ratio(metrics.lr_minus, outcomes, outcomes.tn, stand_ins["LR-"]),
    )


def _scaled(cells: Cells) -> Cells:
    """In floats near 1, so that products stay in range. A power of two changes no digit."""
    exponent = frexp(np.abs(cells.weights).max(initial=0))[1]
    return replace(cells, weights=np.ldexp(cells.weights, -exponent))


def _ratio(rate: Rate, outcomes: Outcomes, divisor: Array, stand_in: float) -> float:
    if divisor:
        return float(rate.each(outcomes))
    warn_undefined(
        f"The {rate.title.lower()} is undefined because {rate.infinite}, so {stand_in} stands "
        "in. Set replace_undefined_by to choose that value."
    )
    return float(stand_in)


def _ratio_stand_ins(given: Any) -> dict[str, Any]:
    values = given if isinstance(given, dict) else dict.fromkeys(_RATIO_RANGES, given)
    if not all(
        is_nan(values.get(key)) or is_between(values.get(key), *limits)
        for key, limits in _RATIO_RANGES.items()
    ):
        wanted = 'NaN, 1, or a dict with "LR+" (NaN or from 1 up) and "LR-" (NaN or from 0 to 1)'
        raise refusal("replace_undefined_by", given, wanted)
    return values
