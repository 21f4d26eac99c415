"""How far sampling noise raises a ranking's metrics. Averaging over classes does not shrink it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from truepos._summaries.ranking import Block, Ranking, sum_so_far
from truepos.metrics._calibration import ece_noise
from truepos.metrics._interval_traits import Family
from truepos.metrics._ranks import ks

# The mean of the maximum of W(t) - t²/2, for a two-sided Brownian motion W. It is 3 × 2^(1/3)
# times the variance of Chernoff's distribution, 0.26356.
_MEAN_MAXIMUM = 0.9962
# A positive's part in the bias of average precision falls as 1 / its rank. Ranks past this one add
# under 0.0001, so their blocks are skipped.
_DEEPEST_RANK = 10_000


class Bias(NamedTuple):
    of: Callable[[Ranking], Any]
    # Rows that are alike raise it by their design effect to this power.
    power: float
    # Whether it is only about the most that noise adds, so that it moves the lower limit alone.
    is_bound: bool


def precision_bias(r: Ranking) -> float:
    """The jackknife's estimate for average precision, in closed form.

    Each positive counts itself among the rows at or above it, which raises its precision. The top
    row has no others to go by: its excess lies between none and what the next score suggests, and
    half of that is taken. With weights, the bias of a ratio of uneven sums is added.
    """
    positives, typical = r.positives, r.positive_squares / r.positives
    deepest = _DEEPEST_RANK * np.fmax(typical, r.negative_squares / r.negatives)

    def of_block(b: Block) -> tuple[float, list[list[float]]]:
        stored = b.stored
        at = np.flatnonzero(stored.positives > 0)
        found = stored.positives[at].astype(np.float64)
        tp, fp = sum_so_far(found, b.above[0]), sum_so_far(b.negatives, b.above[1])[at]
        shallow = slice(np.searchsorted(tp + fp, deepest, "right"))
        at, found, tp, fp = at[shallow], found[shallow], tp[shallow], fp[shallow]
        found_squares = found if stored.positive_squares is None else stored.positive_squares[at]
        one_row, flagged = found_squares / found, tp + fp
        others = np.where(flagged > one_row * (1 + 1e-9), flagged - one_row, np.inf)
        later = np.maximum(positives - tp, 0) / max(positives - typical, typical)
        terms = found_squares * fp * later
        if stored.positive_squares is not None:
            squares = b.outcome_squares
            uneven = (tp - one_row) * squares.fp[at] - fp * (squares.tp[at] - one_row**2)
            terms += found * uneven / others
        leading = np.array([side[:2] for side in (*stored[1:3], stored.squares()[0])], np.float64).T
        return float(np.sum(terms / flagged / others)), leading.tolist()

    blocks = r.map(of_block, ~(r.block_bounds[0].sum(axis=1) > deepest))
    total = sum(terms for terms, _ in blocks)
    (top, tied_negatives, top_squares), *rest = [row for _, leading in blocks for row in leading]
    if rest and not tied_negatives and top * top <= top_squares * (1 + 1e-9):
        total += top * rest[0][1] / (rest[0][0] + rest[0][1]) / 2
    return float(total / positives)


def gap_bias(r: Ranking) -> Any:
    """The mean excess of KS, the widest of many noisy gaps, for normal scores.

    Near its peak the gap is a parabola plus Brownian motion.
    """
    noise = sum(1 / rows for rows in r.effective_rows)
    return np.vectorize(_excess_of_gap, otypes=[float])(ks.of(r), noise)[()]


def _excess_of_gap(gap: float, noise: float) -> float:
    from statistics import NormalDist

    if not 1e-12 < gap < 1 - 1e-12:
        return 0.0
    half_shift = NormalDist().inv_cdf((1 + gap) / 2)
    density = NormalDist().pdf(half_shift)
    curvature, diffusion = 2 * half_shift * density, density * noise
    return float(_MEAN_MAXIMUM * (diffusion**2 / curvature) ** (1 / 3))


BIASES: dict[Family | None, Bias] = {
    Family.PRECISION_AREA: Bias(lambda r: r.stacked(precision_bias), 1, is_bound=False),
    Family.WIDEST_GAP: Bias(gap_bias, 2 / 3, is_bound=True),
    Family.BINNED_ERROR: Bias(ece_noise, 1 / 2, is_bound=True),
}
