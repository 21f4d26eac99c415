"""The two areas, as sums over distinct scores from the highest down (the last axis)."""

from __future__ import annotations

import numpy as np

from truepos._types import Array


def pairs_won(positives: Array, negatives: Array, tp: Array) -> Array:
    """Mann-Whitney's U: (positive, negative) pairs in the right order, a tie counting half.

    `tp` is the positive weight at or above each score.
    """
    return np.sum(negatives * (tp - 0.5 * positives), axis=-1)


def precision_sum(positives: Array, tp: Array, fp: Array) -> Array:
    """The precision at each positive row's own score, summed."""
    flagged = tp + fp
    return np.sum(positives * (tp / np.where(flagged == 0, 1, flagged)), axis=-1)
