"""The Mann-Whitney test: do positives score differently from negatives?"""

from __future__ import annotations

from functools import partial
from math import nan, sqrt
from typing import NamedTuple

import numpy as np

from truepos._engine.sample import Sample
from truepos._stats.score_statistics import sums_of
from truepos._summaries.moments import pooled_shares, rank_sums
from truepos._summaries.ranking import Ranking
from truepos.metrics._ranks import by_placements, mann_whitney_u


class MannWhitney(NamedTuple):
    """U, the pairs in which the positive scores higher (a tie is half), and its two-sided p."""

    u: float
    pvalue: float


def mann_whitney(sample: Sample) -> MannWhitney:
    if not sample.design.has_independent_rows:
        scores, column = sample.ranked
        scores.prepare_way_back(column)
    r, design = sample.ranking, sample.design
    u, pairs = float(r.once(mann_whitney_u)), float(r.positives * r.negatives)
    if not pairs:
        return MannWhitney(u, nan)
    # The continuity correction is half of one pair.
    gap = max(abs(u / pairs - 0.5) - 0.5 / float(np.prod(r.effective_rows)), 0)
    if r.distinct == 1:
        return MannWhitney(u, 1.0)
    variance = _null_variance_of_units(sample) if design.unit_count else _null_variance(r)
    if not variance > 1e-30:
        return MannWhitney(u, nan if gap > 1e-12 or np.isnan(variance) else 1.0)
    return MannWhitney(u, design.pvalue(gap / sqrt(variance)))


def _null_variance(r: Ranking) -> float:
    """Of the AUC, if the classes scored alike. Without weights it is the textbook's, with ties."""
    shares, rows = pooled_shares(r), np.array(r.effective_rows)
    ranks = r.once(rank_sums).pooled_ranks
    by_weight, by_square = ranks.scatter(0).sum(axis=0), ranks.noise(0).sum(axis=0)
    # 1 unless a class's heavier rows lie nearer the ends, or the middle, than its others.
    with np.errstate(invalid="ignore"):
        leverage = by_square / by_weight * rows / [r.positives, r.negatives]
    leverage = np.where(by_weight > 0, leverage, 1)
    return float(shares @ by_weight * np.sum(leverage / rows) * rows.sum() / (rows.sum() - 1))


def _null_variance_of_units(sample: Sample) -> float:
    (scores, column), r = sample.ranked, sample.ranking
    # Each score's mid-rank among the pooled rows, from -0.5 to 0.5.
    centred_rank = np.array([-0.5, *pooled_shares(r)])
    influence = by_placements(centred_rank / r.positives, centred_rank / -r.negatives)
    return sample.design.variance_from(partial(sums_of, sample.design, scores, column, influence))
