"""The interval of an operating point, which allows for its threshold having been estimated.

It is a profile score interval: the values that a joint score test of the condition and the figure
does not reject at some threshold (Agresti and Ryu 2010). The thresholds that the condition's test
allows are Woodruff's (1952) interval for a quantile. No slope or density is estimated, so it holds
with tied scores and with few rows past the cut.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from truepos._stats.design import Design
from truepos._stats.intervals import ROUNDING, limits
from truepos._stats.rates import rate_spread
from truepos._summaries.outcomes import Outcomes, derivatives
from truepos._summaries.ranking import Ranking
from truepos._types import Array
from truepos.metrics._conditions import Condition
from truepos.metrics._operating import OperatingPoint

# The ways of sharing the test's allowance between the condition (sine) and the figure (cosine).
_ANGLES = np.linspace(-np.pi / 2, np.pi / 2, 41)


def profile_limits(
    metric: OperatingPoint, ranking: Ranking, design: Design, variance: float, z: float
) -> tuple[float, float]:
    """`variance` is the delta method's under this design."""
    figure, condition, value = metric.figure, metric.condition, float(metric.of(ranking))
    if np.isnan(variance):
        return np.nan, np.nan
    # Rao and Scott's (1981) correction. Subjects give no more certainty than their rows.
    of_rows = metric.fused_variance(ranking) or 0.0
    effect = variance / of_rows if of_rows > ROUNDING**2 else 1.0
    z *= np.sqrt(max(effect, 1) if design.unit_count else effect)
    margins = z * np.sin(_ANGLES)
    rest: Any = z * np.cos(_ANGLES)
    outcomes, squares = condition.cuts(ranking, margins)
    with np.errstate(all="ignore"):
        outcomes, squares = _restricted(condition, outcomes, squares, margins)
        spread = rate_spread(figure, outcomes, squares, Design(), rest)
        # What the figure shares with the condition has been allowed for.
        of_figure, of_condition = (
            derivatives(rate.each, outcomes) for rate in (figure, condition.share)
        )
        covariance = (of_figure * of_condition * squares).sum(axis=0)
        shared = covariance**2 / (of_condition**2 * squares).sum(axis=0)
        spread = spread._replace(variance=np.maximum(spread.variance - np.nan_to_num(shared), 0))
        low, high = limits(spread, figure.interval_form, figure.range, rest)
    return float(np.fmin.reduce(low, initial=value)), float(np.fmax.reduce(high, initial=value))


def _restricted(
    condition: Condition, outcomes: Outcomes, squares: Outcomes, margins: Array
) -> tuple[Outcomes, Outcomes]:
    """The likeliest counts if the sample flatters the condition by these many standard errors."""
    counts, squared = np.array(outcomes), np.array(squares)
    hits, trials = condition.share.fraction(outcomes)
    share, rows = hits / trials, condition.effective_trials(outcomes, squares)
    z, level = condition.sign * margins, condition.level(trials)
    # Wilson's limit.
    true = (rows * share + z * z / 2 - z * np.sqrt(rows * share * (1 - share) + z * z / 4)) / (
        rows + z * z
    )
    true = np.maximum(true, level) if condition.sign > 0 else np.minimum(true, level)
    hit, trial = (cells[:, None] for cells in condition.cells)
    moved = np.zeros(counts.shape)
    for cells, sign in ((hit, 1), (trial - hit, -1)):
        # Cells move in proportion to their variance.
        parts = np.where((cells * squared).any(axis=0), cells * squared, cells)
        moved += sign * np.nan_to_num((true - share) * trials) * parts / parts.sum(axis=0)
    typical = np.nan_to_num(np.where(counts > 0, squared / counts, trials / rows))
    counts = np.maximum(counts + moved, 0)
    return Outcomes(*counts), Outcomes(*(counts * typical))
