"""How well one score puts positives above negatives.

Each metric comes with its influence: its derivative by the weight at each score, from which
_stats makes variances for weights, units and paired models alike. The fused form
gives the same value, and the same sum of squared influences, from the kernels' moments.
"""

from __future__ import annotations

from math import erfc, pi, sqrt
from typing import Any

import numpy as np

from truepos import _kernels
from truepos._kernels.areas import pairs_won, precision_sum
from truepos._kernels.influences import Polynomial, precision_terms
from truepos._summaries.moments import rank_sums, score_scale, score_sums
from truepos._summaries.ranking import Block, Pointwise, Ranking, dot, totals_below
from truepos._types import Array
from truepos.metrics._interval_traits import Family
from truepos.metrics._rates import NO_POSITIVES, ONE_CLASS
from truepos.metrics._records import Influence
from truepos.metrics._registry import score_metric


def mann_whitney_u(r: Ranking) -> Any:
    if r.is_plain:
        return r.once(rank_sums).placements.total[:, 1].sum()
    return r.sum(lambda b: pairs_won(b.positives, b.negatives, b.tp))


def bessel_factors(r: Ranking) -> tuple[Any, Any]:
    """n / (n - 1) for each class; NaN for a class of one row."""
    positives, negatives = (np.where(n > 1 + 1e-9, n, np.nan) for n in r.effective_rows)
    return positives / (positives - 1), negatives / (negatives - 1)


def by_placements(positive: Array, negative: Array) -> Influence:
    """For each class, a constant plus a multiple of each class's weight above a score."""
    coefficients = np.array([positive, negative])
    return lambda b: _kernels.placement_values(b.stored, b.above[:2].tolist(), coefficients)


def delong_influence(r: Ranking, area: float) -> Influence:
    """DeLong's placements, scaled so that their squares add up to his variance."""
    up, down = np.sqrt(bessel_factors(r)) / r.totals
    return by_placements(
        up * np.array([1 - area, 0, -1 / r.negatives]), down * np.array([-area, 1 / r.positives, 0])
    )


def class_aucs(codes: Array, scores: Array, by_size: bool) -> tuple[Array, Array]:
    """For rows of equal weight: each class's AUC, and each row's `delong_influence` on their mean.

    The classes count equally, or `by_size`.
    """
    positives = np.bincount(codes, minlength=scores.shape[1])
    negatives = len(codes) - positives
    pairs = positives * (negatives * 1.0)
    shares = np.where(pairs > 0, positives if by_size else 1, 0)
    shares = shares / max(shares.sum(), 1)
    # A class of one row has no spread of its own to add.
    up, down = (
        np.where(n > 1, shares / np.sqrt(np.maximum(n * (n - 1.0), 1)), 0)
        for n in (positives, negatives)
    )
    lost, won = _kernels.class_placements(codes, scores, down / np.maximum(positives, 1))
    areas = (pairs - np.bincount(codes, lost, len(pairs))) / np.maximum(pairs, 1)
    as_positive = (1 - areas[codes] - lost / np.maximum(negatives, 1)[codes]) * up[codes]
    influences = as_positive + won - ((areas * down).sum() - (areas * down)[codes])
    return np.where(pairs > 0, areas, np.nan), influences


def _fused_auc(r: Ranking) -> tuple[Any, Any]:
    placements, pairs = r.once(rank_sums).placements, r.positives * r.negatives
    lost_and_won = placements.total.sum(axis=0)
    noise = placements.noise(lost_and_won / r.totals).sum(axis=0)
    # Their sum is `pairs` but for rounding, and gives a perfect model exactly 1.
    area = lost_and_won[1] / lost_and_won.sum(axis=0)
    return area, (noise * r.once(bessel_factors)).sum(axis=0) / pairs**2


@score_metric(
    title="ROC AUC",
    formula="Mann-Whitney U / (positives × negatives), a tie counting half",
    aliases=("auc", "auroc", "c_statistic"),
    interval_family=Family.ROC_AREA,
    pairwise=True,
    undefined=ONE_CLASS,
    influence=delong_influence,
    fused=_fused_auc,
    direct=_kernels.roc_area,
    ordinal=True,
    use="To judge or compare rankings before a threshold is chosen. Prevalence does not move it.",
    misleads="With rare positives it can be high while most alarms are false: read the "
    "precision-recall curve too. It says nothing of calibration.",
)
def roc_auc(r: Ranking) -> Any:
    """The chance that a random positive scores higher than a random negative: 0.5 is guessing."""
    return r.once(mann_whitney_u) / (r.positives * r.negatives)


def _gini_influence(r: Ranking, value: float) -> Influence:
    placements = delong_influence(r, (value + 1) / 2)

    def doubled(b: Block) -> tuple[Array, Array]:
        positive, negative = placements(b)
        return 2 * positive, 2 * negative

    return doubled


def _fused_gini(r: Ranking) -> tuple[Any, Any]:
    area, variance = r.once(_fused_auc)
    return 2 * area - 1, 4 * variance


@score_metric(
    title="Gini coefficient",
    formula="2 × ROC AUC − 1",
    aliases=("somers_d", "accuracy_ratio"),
    range=(-1.0, 1.0),
    interval_family=Family.ROC_AREA,
    pairwise=True,
    undefined=ONE_CLASS,
    multiple_of=(roc_auc, 2.0),
    influence=_gini_influence,
    fused=_fused_gini,
    ordinal=True,
    use="In credit scoring, where it is the customary form of ROC AUC.",
    misleads="It holds nothing that ROC AUC does not.",
)
def gini(r: Ranking) -> Any:
    """ROC AUC on a scale where 0 is guessing and 1 is perfect."""
    return 2 * roc_auc.of(r) - 1


def _precision_influence(r: Ranking, value: float) -> Influence:
    def sums(b: Block) -> list[float]:
        return [terms.sum() for terms in precision_terms(b.positives, b.tp, b.fp)]

    below = (
        r.once(rank_sums).influences_below if r.is_plain else totals_below(np.array(r.map(sums)))
    )
    factor = 1 / r.positives
    return lambda b: _kernels.precision_values(
        b.stored, b.above[:2].tolist(), below[b.index].tolist(), value, factor
    )


def _fused_precision(r: Ranking) -> tuple[Any, Any]:
    sums = r.once(rank_sums)
    value = sums.precision_sum / r.positives
    centres = np.array([value, np.zeros_like(value)]) - sums.influences - sums.influences_below
    return value, sums.precisions.noise(centres).sum(axis=(0, 1)) / r.positives**2


@score_metric(
    title="Average precision",
    formula="Σ (rise in recall) × precision, over thresholds",
    aliases=("ap", "pr_auc", "auprc"),
    undefined=NO_POSITIVES,
    influence=_precision_influence,
    fused=_fused_precision,
    interval_family=Family.PRECISION_AREA,
    direct=_kernels.precision_area,
    ordinal=True,
    use="To judge a ranking when positives are rare and the top of the list is what matters.",
    misleads="Guessing scores the prevalence, not 0.5, so it changes with the class mix.",
)
def average_precision(r: Ranking) -> Any:
    """The area under the precision-recall curve: the typical precision on reaching a positive."""
    return r.sum(lambda b: precision_sum(b.positives, b.tp, b.fp)) / r.positives


def widest_gap(r: Ranking) -> Array:
    """TPR, FPR, block number and index in the block where the two rates are furthest apart."""
    if r.is_plain:
        return r.once(rank_sums).widest_gap
    positives, negatives = np.asarray(r.positives)[..., None], np.asarray(r.negatives)[..., None]

    def widest(b: Block) -> list[Array]:
        tpr, fpr = b.tp / positives, b.fp / negatives
        index = np.abs(tpr - fpr).argmax(axis=-1, keepdims=True)
        rates = [np.take_along_axis(rate, index, -1) for rate in (tpr, fpr)]
        return [*rates, np.full(index.shape, b.index), index]

    found = np.array(r.map(widest))[..., 0]
    best = np.abs(found[:, :1] - found[:, 1:2]).argmax(axis=0, keepdims=True)
    return np.take_along_axis(found, best, 0)[0]


def _score_at_widest_gap(r: Ranking) -> Any:
    return r.score_at(*map(int, r.once(widest_gap)[2:]))


def outcomes_at_widest_gap(r: Ranking) -> Array:
    """The four counts and their squares, at a cut that does not depend on the user's threshold."""
    outcomes, squares = r.outcomes_at(_score_at_widest_gap(r))
    return np.array([outcomes, squares or outcomes], np.float64)


def _ks_influence(r: Ranking, _: float) -> Influence:
    rates, sign = r.once(widest_gap)[:2], np.array([1, -1]) / r.totals
    flagged = np.array([[0], [1]])
    steps = (flagged - rates) * (sign if rates[0] >= rates[1] else -sign)
    return Pointwise(Polynomial(steps[..., None], np.array([_score_at_widest_gap(r)])))


def _fused_ks(r: Ranking) -> tuple[Any, Any]:
    rates = r.once(widest_gap)[:2]
    flagged, passed = rates * r.totals, (1 - rates) * r.totals
    if r.weighted:
        flagged, passed = r.stacked(outcomes_at_widest_gap)[1].reshape(2, *rates.shape)
    noise = flagged * np.square(1 - rates) + passed * np.square(rates)
    return abs(rates[0] - rates[1]), (noise / np.square(r.totals)).sum(axis=0)


@score_metric(
    title="KS statistic",
    formula="max |TPR − FPR|, over thresholds",
    aliases=("kolmogorov_smirnov",),
    undefined=ONE_CLASS,
    influence=_ks_influence,
    fused=_fused_ks,
    interval_family=Family.WIDEST_GAP,
    ordinal=True,
    use="In credit scoring, to say how far apart the two classes' scores lie.",
    misleads="It looks at one threshold, runs high in small samples, and is as high for "
    "reversed scores.",
)
def ks(r: Ranking) -> Any:
    """The widest gap between the shares of positives and of negatives above one threshold."""
    tpr, fpr, *_ = r.once(widest_gap)
    return np.abs(tpr - fpr)


def _moments(r: Ranking) -> tuple[Array, Array]:
    """The (positive, negative) means and variances of the scaled scores."""
    totals = r.totals
    if r.is_plain:
        scores = r.once(score_sums).scaled_scores
        means = scores.total.sum(axis=(0, 1)) / totals
        return means, scores.scatter(means).sum(axis=(0, 1)) / totals
    scale = score_scale(r)
    means = r.sum(lambda b: [dot(w, b.scores * scale) for w in (b.positives, b.negatives)]) / totals

    def squares(b: Block) -> list[Array]:
        scores = b.scores * scale
        sides = zip((b.positives, b.negatives), means, strict=True)
        return [dot(w, np.square(scores - mean[..., None])) for w, mean in sides]

    return means, r.sum(squares) / totals


def _binormal_distance(r: Ranking) -> tuple[Any, Any]:
    means, variances = r.once(_moments)
    spread = np.sqrt(np.sum(variances * r.once(bessel_factors), axis=0))
    return (means[0] - means[1]) / spread, spread


def _binormal_terms(r: Ranking) -> tuple[Array, Array, Array]:
    """Each class's influence, as a quadratic in a scaled score's distance from the class's mean."""
    variances, (distance, spread) = r.once(_moments)[1], _binormal_distance(r)
    slopes = np.exp(-(distance**2) / 2) / sqrt(2 * pi) / r.totals
    widening = slopes * (distance / (2 * spread**2))
    return widening * variances, slopes * r.pair(1, -1) / spread, -widening


def _binormal_influence(r: Ranking, _: float) -> Influence:
    if _binormal_distance(r)[1] == 0:
        return Pointwise(Polynomial(np.zeros((1, 2, 1))))
    terms, means = np.transpose(_binormal_terms(r)), r.once(_moments)[0]
    return Pointwise(Polynomial(terms[None], centres=means.tolist(), scale=score_scale(r)))


def _fused_binormal(r: Ranking) -> tuple[Any, Any]:
    means, (distance, spread) = r.once(_moments)[0], _binormal_distance(r)
    noise = r.once(score_sums).scaled_scores.quadratic_noise(means, *_binormal_terms(r))
    return _normal_share_below(distance), np.where(spread == 0, 0.0, noise.sum(axis=(0, 1, 2)))


def _normal_share_below(distance: Any) -> Any:
    return np.vectorize(erfc, otypes=[float])(-distance / sqrt(2)) / 2


@score_metric(
    title="Binormal AUC",
    formula="Φ((mean₁ − mean₀) / √(variance₁ + variance₀))",
    undefined="a class has fewer than two rows, or the scores are all equal or not all finite",
    influence=_binormal_influence,
    fused=_fused_binormal,
    use="For a smooth estimate when each class's scores are about normal.",
    misleads="On skewed scores, such as probabilities, it can be far from the real AUC.",
)
def roc_auc_binormal(r: Ranking) -> Any:
    """The ROC AUC that the scores would have if each class's were normally distributed."""
    return _normal_share_below(_binormal_distance(r)[0])
