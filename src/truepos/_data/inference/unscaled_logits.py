"""Scores for each class that rank the rows otherwise once a softmax has set them on one scale.

Adding a number to a whole row of logits changes nothing in the model, and yet moves that row in
every column's ranking. A column of margins ranks its class by itself. Nothing in the values tells
the two apart, so where the softmax ranks clearly better, whatever ranks a column is refused. Both
readings give the same predictions and the same order within a row.
"""

from __future__ import annotations

import numpy as np

from truepos._data.inference.contradictions import BEYOND_DOUBT, ROWS_FOR_WEAKER_SIGNS
from truepos._data.scale import softmax
from truepos._data.task import TwoRankings
from truepos._types import Array

# A gain in AUC that shows in the second decimal place.
_LEAST_GAIN = 0.01
_CLASSES_LOOKED_AT = 50


def two_rankings(true: Array, scores: Array, has_positive: bool) -> TwoRankings | None:
    """The AUC by each reading, if they differ clearly.

    `true` has each row's column of `scores`. With a positive class, only the first is ranked.
    """
    rows = np.bincount(true, minlength=scores.shape[1])
    ranked = np.arange(1) if has_positive else np.argsort(-rows)[:_CLASSES_LOOKED_AT]
    ranked = ranked[(rows[ranked] > 0) & (rows[ranked] < len(true))]
    if len(true) < ROWS_FOR_WEAKER_SIGNS or not len(ranked):
        return None
    as_given, scaled = (
        [_placements(matrix[:, column], true == column) for column in ranked]
        for matrix in (scores, softmax(scores))
    )
    areas = [np.mean([inside.mean() for inside, _ in side]) for side in (as_given, scaled)]
    # The gain's standard error is DeLong's, from each row's influence on it.
    influence = np.zeros(len(true))
    for column, before, after in zip(ranked, as_given, scaled, strict=True):
        for side, old, new in zip((true == column, true != column), before, after, strict=True):
            influence[side] += (new - old - np.mean(new - old)) / len(old) / len(ranked)
    if areas[1] - areas[0] < max(_LEAST_GAIN, BEYOND_DOUBT * float(np.linalg.norm(influence))):
        return None
    return TwoRankings(*map(float, areas))


def _placements(scores: Array, of_class: Array) -> tuple[Array, Array]:
    """DeLong's placement values: for each row, the share of its pairs that are ranked rightly."""

    def share_below(values: Array, others: Array) -> Array:
        ordered = np.sort(others)
        below = np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")
        return below / (2 * len(others))

    inside, outside = scores[of_class], scores[~of_class]
    return share_below(inside, outside), 1 - share_below(outside, inside)
