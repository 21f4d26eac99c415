"""Means over rows: the two proper losses, and top-k accuracy."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from math import inf
from typing import Any

import numpy as np

from truepos._errors import InputError, quote
from truepos._kernels.influences import Form as RowForm
from truepos._kernels.influences import Polynomial, Surprise
from truepos._kernels.moments import surprises as surprises
from truepos._phrase import Phrase
from truepos._summaries.moments import score_sums
from truepos._summaries.ranking import Block, Pointwise, Ranking, dot
from truepos._types import Array
from truepos.metrics._interval_traits import Family, Form
from truepos.metrics._records import Metric, RowMetric, ScoreMetric
from truepos.metrics._registry import family, find, register

# The loss of a positive and of a negative row at each probability.
Losses = Callable[[Array], tuple[Array, Array]]


def truths(r: Ranking) -> Array:
    """The truth of a positive and of a negative row."""
    return r.pair(1, 0)


def own_scores(true: Array, scores: Array) -> Array:
    """The score that each row gives to its true class."""
    return scores[np.arange(len(true)), true]


def squared_errors(probabilities: Array) -> tuple[Array, Array]:
    return np.square(1 - probabilities), np.square(probabilities)


def _excess_squared_error(mean: float, factor: float) -> Polynomial:
    return Polynomial(np.tile([-mean * factor, 0, factor], (1, 2, 1)), centres=(1.0, 0.0))


def _fused_brier(r: Ranking) -> tuple[Any, Any]:
    probabilities = r.once(score_sums).probabilities
    assert probabilities is not None
    mean = probabilities.scatter(truths(r)).sum(axis=(0, 1, 2)) / r.total
    noise = probabilities.quadratic_noise(truths(r), -mean, 0, 1)
    return mean, noise.sum(axis=(0, 1, 2)) / r.total**2


def _fused_log_loss(r: Ranking) -> tuple[Any, Any]:
    losses = r.once(score_sums).surprises
    assert losses is not None
    mean = losses.total.sum(axis=(0, 1)) / r.total
    return mean, losses.noise(mean).sum(axis=(0, 1)) / r.total**2


def _squared_error_of_rows(true: Array, scores: Array) -> Array:
    errors = scores.astype(np.float64)
    errors[np.arange(len(true)), true] -= 1
    return np.vecdot(errors, errors)


def _mean_loss(
    losses: Losses,
    excess: Callable[[float, float], RowForm],
    of_rows: Callable[[Array, Array], Array],
    highest: float,
    fused: Callable[[Ranking], tuple[Any, Any]] | None,
    **traits: Any,
) -> ScoreMetric:
    """A loss for one probability, with its form for a matrix, which reaches up to `highest`.

    `excess` gives a row's loss less a mean, times a factor.
    """

    def total(b: Block) -> Array:
        positive, negative = losses(b.scores)
        # An infinite loss that no row incurs must not make the sum NaN.
        if b.scores[0] == 1 or b.scores[-1] == 0:
            positive = np.where(b.positives > 0, positive, 0)
            negative = np.where(b.negatives > 0, negative, 0)
        return dot(b.positives, positive) + dot(b.negatives, negative)

    traits |= {"better": "lower", "needs_probabilities": True}
    return ScoreMetric(
        value=lambda r: r.sum(total) / r.total,
        influence=lambda r, mean: Pointwise(excess(mean, 1 / r.total)),
        fused=fused,
        multiclass=replace(RowMetric(of_rows=of_rows, **traits), range=(0.0, highest)),
        **traits,
    )


brier = register(
    _mean_loss(
        squared_errors,
        _excess_squared_error,
        _squared_error_of_rows,
        2.0,
        _fused_brier,
        key="brier",
        title="Brier score",
        description="The mean squared gap between probability and outcome: 0 is perfect.",
        formula="mean (p − y)²; with a score for each class, summed over classes (0 to 2)",
        aliases=("brier_score",),
        use="To judge probabilities, for both ranking and calibration, without a threshold.",
        misleads="With rare positives it is tiny for any model: compare it with "
        "prevalence × (1 − prevalence).",
    )
)


def _log_loss(key: str, clip: float) -> ScoreMetric:
    limits = (-np.log1p(-clip), -np.log(clip)) if clip else (0.0, inf)

    def losses(probabilities: Array) -> tuple[Array, Array]:
        positive, negative = surprises(probabilities)
        if not clip:
            return positive, negative
        return np.clip(positive, *limits), np.clip(negative, *limits)

    formula = Phrase("mean −ln(probability given to the true class)")
    clipped = Phrase(
        "{formula}, with probabilities kept {clip:g} away from 0 and 1", formula=formula, clip=clip
    )
    return _mean_loss(
        losses,
        lambda mean, factor: Surprise(mean, factor, *limits),
        lambda true, scores: losses(own_scores(true, scores).astype(np.float64))[0],
        inf,
        None if clip else _fused_log_loss,
        key=key,
        title=Phrase("Log loss (clipped at {clip:g})", clip=clip) if clip else "Log loss",
        description="How surprised the model is by the truth, on average: 0 is perfect.",
        formula=clipped if clip else formula,
        aliases=() if clip else ("logloss", "cross_entropy"),
        range=(0.0, inf),
        interval_form=Form.LOG,
        interval_family=Family.LOG_LOSS,
        infinite="a row gives probability 0 to its true class (log_loss_clip_15 clips at 1e-15)",
        use="To judge probabilities when a confident mistake is very costly.",
        misleads="One confident mistake, or one wrong label, can outweigh all other rows.",
    )


log_loss = register(_log_loss("log_loss", 0.0))


@family(r"log_loss_clip_([1-9]\d?)", "log_loss_clip_15")
@lru_cache(maxsize=100)
def _clipped_log_loss(places: str) -> ScoreMetric:
    return _log_loss(f"log_loss_clip_{places}", float(f"1e-{places}"))


def top_k_credit(true: Array, scores: Array, k: int) -> Array:
    """Each row's chance of having its class among the top k, if ties are broken at random."""
    true_score = own_scores(true, scores)[:, None]
    above, tied = (
        np.count_nonzero(scores > true_score, axis=1),
        np.count_nonzero(scores == true_score, axis=1),
    )
    return np.clip((k - above) / tied, 0, 1)


@family(r"top_?([1-9]\d{0,8})(?:_accuracy)?", "top_3_accuracy")
@lru_cache(maxsize=256)
def _top_k(text: str) -> RowMetric:
    return RowMetric(
        key=f"top_{text}_accuracy",
        title=Phrase("Top-{k} accuracy", k=text),
        description=Phrase(
            "The share of rows whose true class is among the {k} highest scored.", k=text
        ),
        formula="mean [rank of the true class ≤ k], a tie earning its share",
        proportion=True,
        fewest_classes=int(text) + 1,
        top_classes=int(text),
        of_rows=lambda true, scores: top_k_credit(true, scores, int(text)),
        use="When the user is shown several suggestions. Any k can be written in the key.",
        misleads="It is high for any model when k is near the number of classes.",
    )


def top_k_accuracy(k: int) -> Metric:
    """The share of rows whose true class is among the k highest scored.

    Args:
        k: How many classes count as the answer.

    Returns:
        The `Metric` of a key such as `top_3_accuracy`.

    Raises:
        InputError: `k` is not a whole number from 1 up.

    Example:
        >>> from truepos import metrics
        >>> metrics.top_k_accuracy(3).key
        'top_3_accuracy'
    """
    if not isinstance(k, int | np.integer) or k < 1:
        raise InputError(f"k is {quote(k)}. Give a whole number from 1 up.")
    return find(f"top_{int(k)}_accuracy")
