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
    """Of some value, in parts of a ranking. The last axis is (positives, negatives).

    Each part's sums are about its own mean, so that a variance of zero comes out as zero.
    """

    def __init__(self, sums: Array) -> None:
        """The last axis of `sums` holds the eight that `_kernels.moments` defines."""
        columns = sums.transpose(-1, *range(sums.ndim - 1))
        self.weight, self.total, self._scatter, *self._powers = columns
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
    precision_sum: float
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
    scores = b.tally.scores
    own = edges.astype(scores.dtype) if scores.dtype.kind == "f" else edges
    return [0, *(len(scores) - scores[::-1].searchsorted(own[::-1])).tolist(), len(scores)]


def rank_sums(r: Ranking) -> RankSums:
    totals, shares = r.totals.tolist(), pooled_shares(r).tolist()
    parts = r.map(lambda b: _kernels.rank_sums(b.tally, b.above[:2].tolist(), totals, shares))
    moments, sums = map(np.array, zip(*parts, strict=True))
    rates, influences = sums[:, 3:5] / totals, sums[:, 1:3]
    block = np.abs(rates[:, 0] - rates[:, 1]).argmax()
    return RankSums(
        Moments(moments[:, 0]),
        Moments(moments[:, 1]),
        Moments(moments[:, 2]),
        sums[:, 0].sum(),
        influences,
        totals_below(influences),
        np.array([*rates[block], block, sums[block, 5]]),
    )


def score_sums(r: Ranking) -> ScoreSums:
    scale = score_scale(r)
    if not r.is_probability:
        whole = r.map(lambda b: _kernels.score_moments(b.tally, [0, len(b.tally.scores)], scale))
        return ScoreSums(Moments(np.array(whole)), None, None)

    def of_block(b: Block) -> tuple[Array, Array]:
        binned = _kernels.score_moments(b.tally, bin_bounds(b, TENTHS), scale)
        return binned, _kernels.surprise_moments(b.tally)

    binned, surprises = map(np.array, zip(*r.map(of_block), strict=True))
    return ScoreSums(Moments(binned), Moments(binned * (1 / scale) ** _POWERS), Moments(surprises))
