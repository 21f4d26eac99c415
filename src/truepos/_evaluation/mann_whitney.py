"""The Mann-Whitney test: do positives score differently from negatives?"""

from __future__ import annotations

from math import nan, sqrt
from typing import NamedTuple

import numpy as np

from truepos._evaluation.sample import Sample
from truepos._summaries.ranking import Block
from truepos.metrics._ranks import mann_whitney_u, roc_auc


class MannWhitney(NamedTuple):
    """U, the pairs in which the positive scores higher (a tie is half), and its two-sided p."""

    u: float
    pvalue: float


def mann_whitney(sample: Sample) -> MannWhitney:
    r, design = sample.ranking, sample.design
    u, pairs = float(r.once(mann_whitney_u)), float(r.positives * r.negatives)
    if not pairs:
        return MannWhitney(u, nan)
    if sample.weighted or design.units is not None:
        # Ranks are not exchangeable here, so the AUC is tested against its own variance.
        gap, variance = abs(u / pairs - 0.5), sample.statistic(roc_auc).variance()
    else:

        def ties(b: Block) -> float:
            tied = b.positives + b.negatives
            return float(np.einsum("i,i", tied, tied * tied - 1))

        gap = max(abs(u - pairs / 2) - 0.5, 0)
        variance = pairs / 12 * (r.total + 1 - r.sum(ties) / (r.total * (r.total - 1)))
    if not variance > 1e-30:
        return MannWhitney(u, nan if gap > 1e-12 or np.isnan(variance) else 1.0)
    return MannWhitney(u, design.pvalue(gap / sqrt(variance)))
