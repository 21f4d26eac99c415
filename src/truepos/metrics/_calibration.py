"""Whether probabilities mean what they say."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise
from math import inf
from typing import Any

import numpy as np

from truepos._kernels.influences import Polynomial, Residual
from truepos._summaries.logistic import Fit, fit_lines
from truepos._summaries.moments import TENTHS, bin_bounds, score_sums
from truepos._summaries.ranking import Block, Pointwise, Ranking, dot
from truepos._summaries.rankings import Rankings
from truepos._types import Array
from truepos.metrics._interval_traits import Family, Form
from truepos.metrics._losses import log_loss, truths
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


def _binned_gaps(r: Ranking) -> Array:
    """`_bin_gaps` from the fused sums, highest bin first."""
    bins = r.once(score_sums).probabilities
    assert bins is not None
    gaps = (bins.weight * truths(r) - bins.total).sum(axis=(0, 2))
    # The sign of a gap that is only rounding would depend on where the blocks were cut.
    return np.where(np.abs(gaps) < 1e-14 * bins.total.sum(axis=(0, 2)), 0, gaps)


def _ece_influence(r: Ranking, value: float) -> Influence:
    share = 1 / r.total
    signs = np.where(_binned_gaps(r)[::-1] < 0, -share, share)
    # Neighbouring bins of one sign are one piece.
    flips = np.flatnonzero(np.diff(signs))
    signs = signs[np.append(0, flips + 1), None]
    terms = np.broadcast_arrays(signs * truths(r) - value * share, -signs)
    return Pointwise(Polynomial(np.stack(terms, axis=-1), TENTHS[flips]))


def _fused_ece(r: Ranking) -> tuple[Any, Any]:
    bins = r.once(score_sums).probabilities
    assert bins is not None
    gaps = _binned_gaps(r)
    value, signs = np.abs(gaps).sum(axis=0) / r.total, np.where(gaps < 0, -1.0, 1.0)
    return value, bins.noise(truths(r) - value * signs[:, None]).sum(axis=(0, 1, 2)) / r.total**2


def ece_noise(r: Ranking) -> Any:
    """The ECE that noise alone would give a perfectly calibrated model."""
    bins = r.once(score_sums).probabilities
    assert bins is not None
    # The mean size of a normal error is √(2 / π) standard deviations.
    return np.sqrt(2 / np.pi * bins.noise(truths(r)).sum(axis=(0, 2))).sum(axis=0) / r.total


@score_metric(
    title="Calibration error (ECE)",
    formula="mean |share positive − mean probability|, over rows in 10 bins of equal width",
    aliases=("expected_calibration_error",),
    better="lower",
    needs_probabilities=True,
    interval_family=Family.BINNED_ERROR,
    influence=_ece_influence,
    fused=_fused_ece,
    multiclass="top_score",
    use="To check that a probability of 0.8 comes true 80% of the time. With several classes, it "
    "checks each row's top probability.",
    misleads="Noise raises it in small samples, and a model that always gives the prevalence "
    "scores 0.",
)
def ece(r: Ranking) -> Any:
    """The typical gap between the probability given and how often it came true."""
    return np.abs(r.once(_bin_gaps)).sum(axis=-1) / r.total


def expected_positives(r: Ranking) -> Any:
    """The sum of the probabilities."""
    if not r.is_plain:
        return r.sum(lambda b: dot(b.positives + b.negatives, b.scores))
    bins = r.once(score_sums).probabilities
    assert bins is not None
    return bins.total.sum(axis=(0, 1, 2))


def _ratio_influence(r: Ranking, ratio: float) -> Influence:
    share = 1 / expected_positives(r)
    return Pointwise(Polynomial(np.array([[[1, -ratio], [0, -ratio]]]) * share))


def _fused_ratio(r: Ranking) -> tuple[Any, Any]:
    bins, expected = r.once(score_sums).probabilities, expected_positives(r)
    assert bins is not None
    ratio = r.positives / expected
    noise = bins.noise(truths(r) / np.where(ratio == 0, 1, ratio)).sum(axis=(0, 1, 2))
    return ratio, noise * (ratio / expected) ** 2


@score_metric(
    title="Observed / expected",
    formula="positives / Σ probability",
    range=(0.0, inf),
    better=None,
    interval_form=Form.LOG,
    undefined="there are no positives, and every probability is 0",
    infinite="there are positives, though every probability is 0",
    needs_probabilities=True,
    interval_family=Family.COUNT_RATIO,
    influence=_ratio_influence,
    fused=_fused_ratio,
    use="To check that the model predicts the right number of positives, as for a risk grade.",
    misleads="It can be 1 while probabilities are too extreme: read the slope too.",
)
def observed_expected(r: Ranking) -> Any:
    """How many positives there are for each one that the probabilities predict: 1 is right."""
    return r.positives / expected_positives(r)


def _both_fits(r: Ranking) -> list[Fit]:
    return fit_lines(r, (False, True))


def _fit(r: Ranking, free_slope: bool) -> Fit:
    fit = r.once(_both_fits)[free_slope] if r.is_plain else fit_lines(r, [free_slope])[0]
    return fit._replace(line=_unless_surely_wrong(r, fit.line))


def _unless_surely_wrong(r: Ranking, fitted: Array) -> Array:
    """The fit leaves out probabilities of 0 and 1, which no line can mend when they are wrong."""
    return np.where(np.isfinite(log_loss.of(r)), fitted, np.nan)


def _fit_influence(fit: Fit) -> Influence:
    return Pointwise(Residual(*map(float, (*fit.line, *fit.leverage))))


def _fit_figures(r: Ranking) -> Array:
    return np.array([(fit.estimate, fit.variance) for fit in r.once(_both_fits)])


def _fused_fit(r: Ranking, free_slope: bool) -> tuple[Any, Any]:
    # Short rankings take each of Newton's steps together, in one call of the kernel.
    together = isinstance(r, Rankings) and r.blocks
    estimate, variance = (r.once if together else r.stacked)(_fit_figures)[+free_slope]
    return _unless_surely_wrong(r, estimate), variance


@score_metric(
    title="Calibration slope",
    formula="b in the logistic regression logit P(y = 1) = a + b × logit p",
    range=(-inf, inf),
    better=None,
    interval_form=Form.SYMMETRIC,
    undefined=_NO_FIT,
    needs_probabilities=True,
    influence=lambda r, _: _fit_influence(_fit(r, free_slope=True)),
    fused=lambda r: _fused_fit(r, free_slope=True),
    use="To detect over-confident probabilities, the mark of overfitting.",
    misleads="It can be 1 while every probability is too high: read the intercept too.",
)
def calibration_slope(r: Ranking) -> Any:
    """1 when probabilities are as spread out as they should be; below 1 they are too extreme."""
    return _fit(r, free_slope=True).estimate


@score_metric(
    title="Calibration intercept",
    formula="a in the logistic regression logit P(y = 1) = a + logit p",
    aliases=("calibration_in_the_large",),
    range=(-inf, inf),
    better=None,
    interval_form=Form.SYMMETRIC,
    undefined=_NO_FIT,
    needs_probabilities=True,
    influence=lambda r, _: _fit_influence(_fit(r, free_slope=False)),
    fused=lambda r: _fused_fit(r, free_slope=False),
    use="To detect a shift in prevalence since the model was trained.",
    misleads="It can be 0 while probabilities are too extreme: read the slope too.",
)
def calibration_intercept(r: Ranking) -> Any:
    """0 when probabilities are right on the whole; below 0 they are too high."""
    return _fit(r, free_slope=False).estimate
