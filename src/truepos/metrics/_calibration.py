"""Whether probabilities mean what they say."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise
from math import inf
from typing import Any

import numpy as np

from truepos import _kernels
from truepos._kernels.moments import fitted_risks, log_odds
from truepos._summaries.moments import TENTHS, bin_bounds, score_sums
from truepos._summaries.ranking import Block, Ranking
from truepos._summaries.tally import Tally
from truepos._types import Array
from truepos.metrics._losses import OUTCOMES, log_loss
from truepos.metrics._ranks import MEAN_ABSOLUTE_ERROR
from truepos.metrics._records import Influence
from truepos.metrics._registry import score_metric

_NO_FIT = (
    "no finite line fits: a class has no rows, the scores are all equal or part the classes "
    "perfectly, or a probability of 0 or 1 is wrong"
)


def bin_sums(r: Ranking, edges: Array, amounts: Callable[[Block], list[Array]]) -> Array:
    """Each amount's total in each bin, lowest bin first, on the last axis."""

    def sums(b: Block) -> Array:
        columns = amounts(b)
        totals = np.zeros((len(columns), *columns[0].shape[:-1], len(edges) + 1))
        for index, (start, stop) in enumerate(pairwise(bin_bounds(b, edges))):
            if start < stop:
                totals[..., -1 - index] = [c[..., start:stop].sum(axis=-1) for c in columns]
        return totals

    return r.sum(sums)


def _bin_gaps(r: Ranking) -> Array:
    return bin_sums(r, TENTHS, lambda b: [b.positives - (b.positives + b.negatives) * b.scores])[0]


def _ece_influence(r: Ranking, value: float) -> Influence:
    signs, share = np.where(r.once(_bin_gaps) < 0, -1.0, 1.0)[::-1], 1 / r.total

    def influence(b: Block) -> tuple[Array, Array]:
        sign = np.repeat(signs * share, np.diff(bin_bounds(b, TENTHS)))
        negative = -value * share - sign * b.scores
        return negative + sign, negative

    return influence


def _fused_ece(r: Ranking) -> tuple[float, float]:
    bins = r.once(score_sums).probabilities
    assert bins is not None
    gaps = (bins.weight * OUTCOMES - bins.total).sum(axis=(0, 2))
    value, signs = np.abs(gaps).sum() / r.total, np.where(gaps < 0, -1.0, 1.0)
    return value, bins.noise(OUTCOMES - value * signs[:, None]).sum() / r.total**2


def _ece_bias(r: Ranking, _: float) -> float:
    """The ECE that noise alone would give a perfectly calibrated model."""
    bins = r.once(score_sums).probabilities
    assert bins is not None
    return MEAN_ABSOLUTE_ERROR * np.sqrt(bins.noise(OUTCOMES).sum(axis=(0, 2))).sum() / r.total


@score_metric(
    title="Calibration error (ECE)",
    formula="mean |share positive − mean probability|, over rows in 10 bins of equal width",
    aliases=("expected_calibration_error",),
    better="lower",
    needs_probabilities=True,
    influence=_ece_influence,
    fused=_fused_ece,
    bias=_ece_bias,
    multiclass="top_score",
    use="To check that a probability of 0.8 comes true 80% of the time. With several classes, it "
    "checks each row's top probability.",
    misleads="Noise raises it in small samples, and a model that always gives the prevalence "
    "scores 0.",
)
def ece(r: Ranking) -> Any:
    """The typical gap between the probability given and how often it came true."""
    return np.abs(r.once(_bin_gaps)).sum(axis=-1) / r.total


def _logistic_sums(r: Ranking, line: Array) -> Array:
    lines = line[None]
    return r.sum(lambda b: _kernels.logistic_sums(b.tally, lines)[0])


def _solve(curvatures: Array, by_intercept: Any, by_slope: Any, free_slope: bool) -> Array:
    first, mixed, second = curvatures
    if not free_slope:
        return np.array([by_intercept / first, 0 * by_intercept])
    steps = [second * by_intercept - mixed * by_slope, first * by_slope - mixed * by_intercept]
    determinant = first * second - mixed**2
    return np.array(steps) / np.where(determinant > 1e-12 * first * second, determinant, np.nan)


def _pooled(r: Ranking) -> Ranking:
    """A short stand-in for a long ranking, whose fit is a close first guess."""

    run_length = max(64, r.distinct >> 18)

    def runs(b: Block) -> list[Array]:
        odds, finite = log_odds(b.scores)
        positives, negatives = b.positives * finite, b.negatives * finite
        starts = np.arange(0, len(odds), run_length)
        positive, negative, moment = (
            np.add.reduceat(c, starts)
            for c in (positives, negatives, (positives + negatives) * odds)
        )
        return [
            1 / (1 + np.exp(-np.nan_to_num(moment / (positive + negative)))),
            positive,
            negative,
        ]

    return Ranking.of(Tally(*map(np.concatenate, zip(*r.map(runs), strict=True))))


def _fit(r: Ranking, free_slope: bool) -> tuple[Array, Array]:
    """The logistic regression of the truth on the log odds, and its curvatures; NaN if none."""
    line = np.zeros((2, *np.shape(r.total)))
    line[1] = not free_slope
    if r.distinct > 200_000 and line.ndim == 1:
        guess = _fit(r.once(_pooled), free_slope)[0]
        line = line if np.isnan(guess).any() else guess
    for _ in range(60):
        sums = _logistic_sums(r, line)
        step = _solve(sums[2:5], sums[0], sums[1], free_slope)
        size = np.abs(step).max(axis=0)
        # Long steps overshoot. After a step of 1e-6, the error left is near its square.
        line = line + step / np.maximum(1, size / (2 + np.abs(line[1])))
        if not (size > 1e-6).any():
            break
    return np.where((size <= 1e-6) & np.isfinite(log_loss.of(r)), line, np.nan), sums[2:5]


def _free_fit(r: Ranking) -> tuple[Array, Array]:
    return _fit(r, free_slope=True)


def _offset_fit(r: Ranking) -> tuple[Array, Array]:
    return _fit(r, free_slope=False)


def _influence_line(curvatures: Array, free_slope: bool) -> Array:
    """A row's influence is its residual times this line's value at its log odds."""
    return _solve(curvatures, np.array([1.0, 0]), np.array([0, 1.0]), free_slope)[+free_slope]


def _fit_influence(fit: tuple[Array, Array], free_slope: bool) -> Influence:
    line, (base, lean) = fit[0], _influence_line(fit[1], free_slope)

    def influence(b: Block) -> tuple[Array, Array]:
        odds, finite = log_odds(b.scores)
        leverage = (base + lean * odds) * finite
        negative = -leverage * fitted_risks(line, odds)
        return leverage + negative, negative

    return influence


def _fused_fit(r: Ranking, free_slope: bool) -> tuple[float, float]:
    """With the sandwich variance (White, 1982)."""
    line, curvatures = r.once(_free_fit if free_slope else _offset_fit)
    base, lean = _influence_line(curvatures, free_slope)
    first, mixed, second = _logistic_sums(r, line)[5:]
    return line[+free_slope], max(
        base * base * first + lean * (2 * base * mixed + lean * second), 0
    )


@score_metric(
    title="Calibration slope",
    passes=5,
    formula="b in the logistic regression logit P(y = 1) = a + b × logit p",
    range=(-inf, inf),
    better=None,
    interval="delta",
    undefined=_NO_FIT,
    needs_probabilities=True,
    influence=lambda r, _: _fit_influence(r.once(_free_fit), free_slope=True),
    fused=lambda r: _fused_fit(r, free_slope=True),
    use="To detect over-confident probabilities, the mark of overfitting.",
    misleads="It can be 1 while every probability is too high: read the intercept too.",
)
def calibration_slope(r: Ranking) -> Any:
    """1 when probabilities are as spread out as they should be; below 1 they are too extreme."""
    return r.once(_free_fit)[0][1]


@score_metric(
    title="Calibration intercept",
    passes=5,
    formula="a in the logistic regression logit P(y = 1) = a + logit p",
    aliases=("calibration_in_the_large",),
    range=(-inf, inf),
    better=None,
    interval="delta",
    undefined=_NO_FIT,
    needs_probabilities=True,
    influence=lambda r, _: _fit_influence(r.once(_offset_fit), free_slope=False),
    fused=lambda r: _fused_fit(r, free_slope=False),
    use="To detect a shift in prevalence since the model was trained.",
    misleads="It can be 0 while probabilities are too extreme: read the slope too.",
)
def calibration_intercept(r: Ranking) -> Any:
    """0 when probabilities are right on the whole; below 0 they are too high."""
    return r.once(_offset_fit)[0][0]
