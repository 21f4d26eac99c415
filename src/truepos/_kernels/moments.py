"""Sums over one block of a tally, from which metrics get both their values and their variances.

These are the NumPy twins. A block is a tuple of falling scores, the positives' and the negatives'
weights, and their two sums of squared weights, which are None for plain counts. A pair is always
(positives, negatives).

The moments of a value in one class are eight sums. With weights w, squared weights s and
deviations d from the weighted mean, they are Σ w, Σ w × value, Σ w d², and Σ s dᵏ for k = 0 to 4.
Only the scores' own moments need k = 3 and 4; for other values, those two are left at 0.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from truepos._kernels.areas import precision_sum
from truepos._types import Array

TallyBlock: TypeAlias = "tuple[Array, Array, Array, Array | None, Array | None]"


def surprises(probabilities: Array) -> tuple[Array, Array]:
    """The log loss of a positive and of a negative row."""
    with np.errstate(divide="ignore"):
        return -np.log(probabilities), -np.log1p(-probabilities)


def log_odds(probabilities: Array) -> tuple[Array, Array]:
    """The log odds, with 0 in place of an infinity, and which of them were finite."""
    finite = (probabilities > 0) & (probabilities < 1)
    inner = probabilities if finite.all() else np.where(finite, probabilities, 0.5)
    return np.log(inner / (1 - inner)), finite


def fitted_risks(line: Array, odds: Array) -> Array:
    return 1 / (1 + _odds_against(line, odds))


def rank_sums(
    block: TallyBlock, above: Sequence[float], totals: Sequence[float], shares: Sequence[float]
) -> tuple[Array, Array]:
    """What depends only on the order of the scores, given the pair of weights above the block.

    First come three pairs of moments. They are of each row's placement, which is the other
    class's weight above it; of its influence on the precision sum, short of the whole block's
    and of those below; and of its centred mid-rank when the classes are pooled in `shares`.

    Then come six numbers: the precision sum, the block's pair of influences on it, and TP, FP and
    the index at the widest gap between TPR and FPR.
    """
    positives, negatives = block[1].astype(np.float64), block[2].astype(np.float64)
    tp, fp = np.cumsum(positives) + above[0], np.cumsum(negatives) + above[1]
    placements = fp - negatives / 2, tp - positives / 2
    ranks = shares[0] * placements[1] + shares[1] * placements[0] - 0.5
    flagged = np.where(tp + fp == 0, 1, tp + fp)
    up, down = (np.cumsum(np.append(0, positives / flagged**2 * side)) for side in (fp, tp))
    values = placements, (tp / flagged - up[:-1], -down[:-1]), (ranks, ranks)
    index = np.abs(tp / totals[0] - fp / totals[1]).argmax()
    sums = precision_sum(positives, tp, fp), up[-1], down[-1], tp[index], fp[index], index
    return np.array([_moments(block, pair) for pair in values]), np.array(sums)


def score_moments(block: TallyBlock, bounds: Sequence[int], scale: float) -> Array:
    """A pair of moments of the scaled scores for each stretch between two bounds."""
    scores = block[0].astype(np.float64) * scale
    parts = (slice(*ends) for ends in pairwise(bounds))
    return np.array([_moments(block, (scores, scores), part, highest=4) for part in parts])


def surprise_moments(block: TallyBlock) -> Array:
    """The pair of moments of the log loss. The scores are probabilities."""
    return _moments(block, surprises(block[0].astype(np.float64)))


def logistic_sums(block: TallyBlock, lines: Array) -> Array:
    """Eight sums for each (intercept, slope) of a logistic regression on the log odds.

    They are the log likelihood's two slopes and three curvatures, and the three sums of squares
    and products of the rows' slopes. A probability of 0 or 1 adds nothing. Weights may have a
    first axis of replicates, which is then the last axis of `lines` and of the result; the last
    three sums are then left out.
    """
    odds, finite = log_odds(block[0].astype(np.float64))
    positives, negatives, *squares = (a if finite.all() else a * finite for a in _amounts(block))
    powers = np.stack([np.ones_like(odds), odds, odds * odds])

    def sums(line: Array) -> Array:
        against = _odds_against(line, odds)
        fitted = 1 / (1 + against)
        # 1 - fitted would lose its digits where the fit is nearly certain.
        rest = np.where(fitted < 0.5, 1 - fitted, against * fitted)
        gaps, spread = (
            positives * rest - negatives * fitted,
            (positives + negatives) * fitted * rest,
        )
        terms = [(gaps, 2), (spread, 3)]
        if positives.ndim == 1:
            terms.append((squares[0] * rest**2 + squares[1] * fitted**2, 3))
        return np.concatenate([np.einsum("...i,ki->k...", term, powers[:n]) for term, n in terms])

    return np.array([sums(line) for line in lines])


def logistic_sums_of_each(blocks: Sequence[TallyBlock], lines: Array) -> Array:
    """The same for many blocks, which are the last axis of `lines` and of the result."""
    return np.stack([logistic_sums(b, lines[..., k]) for k, b in enumerate(blocks)], axis=-1)


def pooled_runs(block: TallyBlock, length: int) -> Array:
    """Three rows: the middle score of each run of this length, and the run's pair of weights."""
    starts = np.arange(0, len(scores := block[0].astype(np.float64)), length)
    ends = starts + np.minimum(starts + length, len(scores))
    middles = (scores[ends // 2] + scores[(ends - 1) // 2]) / 2
    return np.array([middles, *(np.add.reduceat(side, starts, dtype=float) for side in block[1:3])])


def _odds_against(line: Array, odds: Array) -> Array:
    return np.exp(-line[0][..., None] - line[1][..., None] * odds)


def _amounts(block: TallyBlock) -> tuple[Array, ...]:
    _, positives, negatives, positive_squares, negative_squares = block
    if positive_squares is None or negative_squares is None:
        return positives, negatives, positives, negatives
    return positives, negatives, positive_squares, negative_squares


def _moments(
    block: TallyBlock, values: tuple[Array, Array], part: slice = slice(None), highest: int = 2
) -> Array:
    found, amounts = np.zeros((2, 8)), _amounts(block)
    for side in (0, 1):
        held = np.flatnonzero(amounts[side][part])
        weights, squares, observed = (
            column[part][held].astype(np.float64) for column in (*amounts[side::2], values[side])
        )
        if len(held):
            weight, total = weights.sum(), (weights * observed).sum()
            away = observed - total / weight
            found[side, :3] = weight, total, (weights * away * away).sum()
            for power in range(highest + 1):
                found[side, 3 + power], squares = squares.sum(), squares * away
    return found
