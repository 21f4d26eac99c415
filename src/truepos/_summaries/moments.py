"""Two passes over a ranking, whose sums give the usual metrics' values and variances at once."""

from __future__ import annotations

from math import frexp, ldexp
from typing import Any, NamedTuple

import numpy as np

from truepos import _kernels
from truepos._summaries.ranking import Block, Ranking, totals_below
from truepos._types import Array

# The inner edges of the bins that `score_sums` keeps apart.
TENTHS = np.arange(1, 10) / 10
# The power of the value in each of a class's eight sums.
_POWERS = np.array([0, 1, 2, 0, 1, 2, 3, 4])


class Moments:
    """Of some value, in parts of a ranking. After the parts' axes come (positives, negatives).

    Each part's sums are about its own mean, so that a variance of zero comes out as zero.
    """

    def __init__(self, sums: Array) -> None:
        """The first axis of `sums` holds the eight that `_kernels.moments` defines."""
        self.weight, self.total, self._scatter, *self._powers = sums
        self._mean = self.total / np.where(self.weight > 0, self.weight, 1)

    def scatter(self, centre: Any) -> Array:
        """Σ weight × (value − centre)², in each part."""
        return self._scatter + self.weight * np.square(self._mean - centre)

    def noise(self, centre: Any) -> Array:
        """Σ weight² × (value − centre)², in each part."""
        away, (count, first, second, *_) = self._mean - centre, self._powers
        return np.maximum((count * away + 2 * first) * away + second, 0)

    def quadratic_noise(self, centre: Any, constant: Any, linear: Any, square: Any) -> Array:
        """Σ weight² × (constant + linear × d + square × d²)², where d is score − centre.

        It needs the fourth powers, which only the moments of scores hold.
        """
        away, s = self._mean - centre, self._powers
        a, b, c = constant + (linear + square * away) * away, linear + 2 * square * away, square
        sums = a * (a * s[0] + 2 * (b * s[1] + c * s[2])) + b * (b * s[2] + 2 * c * s[3])
        return np.maximum(sums + c * c * s[4], 0)


class RankSums(NamedTuple):
    """What `_kernels.rank_sums` gives, with a first axis of blocks."""

    placements: Moments
    precisions: Moments
    pooled_ranks: Moments
    precision_sum: Any
    # Adding both to the values of `precisions` gives the whole influence on the precision sum.
    influences: Array
    influences_below: Array
    # TPR, FPR, block number and index in the block where the two rates are furthest apart.
    widest_gap: Array


class ScoreSums(NamedTuple):
    """Moments with a first axis of blocks. Those of scores have a second of bins, highest first."""

    scaled_scores: Moments
    # These two are None unless the scores are probabilities.
    probabilities: Moments | None
    surprises: Moments | None


def pooled_shares(r: Ranking) -> Array:
    """What a unit of each class's weight is of the pooled rows, by effective sample size."""
    rows = np.array(r.effective_rows)
    return rows / rows.sum() / r.totals


def score_scale(r: Ranking) -> float:
    """A power of two that keeps squares finite without changing any digit."""
    return ldexp(1.0, -frexp(max(abs(r.lowest), abs(r.highest), 1e-300))[1])


def bin_bounds(b: Block, edges: Array) -> list[int]:
    """Where each bin begins in a block, highest bin first, and where the last ends.

    `edges` are the rising inner edges. A bin holds its lower edge, compared in the scores' type.
    """
    scores = b.stored.scores
    typed = edges.astype(scores.dtype) if scores.dtype.kind == "f" else edges
    return [0, *(len(scores) - scores[::-1].searchsorted(typed[::-1])).tolist(), len(scores)]


def rank_sums(r: Ranking) -> RankSums:
    found = r.stacked(_rank_sums_by_block)
    moments, sums = found[:, :48].reshape(len(found), 3, 2, 8, *found.shape[2:]), found[:, 48:]
    rates, influences = sums[:, 3:5] / r.totals, sums[:, 1:3]
    block = np.abs(rates[:, :1] - rates[:, 1:]).argmax(axis=0, keepdims=True)
    widest = np.take_along_axis(np.concatenate([rates, sums[:, 5:]], axis=1), block, 0)[0]
    placements, precisions, pooled_ranks = map(Moments, np.moveaxis(moments, (1, 3), (0, 1)))
    return RankSums(
        placements,
        precisions,
        pooled_ranks,
        sums[:, 0].sum(axis=0),
        influences,
        totals_below(influences),
        np.array([widest[0], widest[1], block[0, 0], widest[2]]),
    )


def score_sums(r: Ranking) -> ScoreSums:
    if not r.is_probability:
        return ScoreSums(Moments(np.moveaxis(r.stacked(_moments_by_block), 3, 0)), None, None)
    found = np.moveaxis(r.stacked(_binned_moments_by_block), 3, 0)
    binned, surprises = found[:, :, :-1], found[:, :, -1]
    unscaled = (1 / r.stacked(score_scale)) ** _POWERS.reshape(8, *[1] * (binned.ndim - 1))
    return ScoreSums(Moments(binned), Moments(binned * unscaled), Moments(surprises))


def _rank_sums_by_block(r: Ranking) -> Array:
    totals, shares = r.totals.tolist(), pooled_shares(r).tolist()

    def of_block(b: Block) -> Array:
        moments, sums = _kernels.rank_sums(b.stored, b.above[:2].tolist(), totals, shares)
        return np.concatenate([moments.ravel(), sums])

    return np.array(r.map(of_block))


def _moments_by_block(r: Ranking) -> Array:
    scale = score_scale(r)
    return np.array(
        r.map(lambda b: _kernels.score_moments(b.stored, [0, len(b.stored.scores)], scale))
    )


def _binned_moments_by_block(r: Ranking) -> Array:
    """The moments of the scaled scores in each bin, and then those of the surprises."""
    scale = score_scale(r)

    def of_block(b: Block) -> Array:
        binned = _kernels.score_moments(b.stored, bin_bounds(b, TENTHS), scale)
        return np.concatenate([binned, _kernels.surprise_moments(b.stored)[None]])

    return np.array(r.map(of_block))
