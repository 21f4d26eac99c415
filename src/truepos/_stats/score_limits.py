"""Score intervals for the metrics of a ranking.

They take the variance at each candidate value from the class sizes. A variance from the sample is
too small just when the sample flatters a good model, as it then lacks the rare mistakes.
"""

from __future__ import annotations

from collections.abc import Callable
from math import hypot, log, sqrt

import numpy as np

from truepos._stats.intervals import wilson
from truepos._types import Array

# The mean of the maximum of W(t) - t²/2, for a two-sided Brownian motion W (Groeneboom 1989;
# Janson, Louchard and Martin-Löf 2010).
_MEAN_MAXIMUM = 0.9962
# The textbook bound below which a count is not taken as normal.
_FEW_HITS = 5


def newcombe_limits(
    area: float, positives: Array, negatives: Array, shares: Array, z: float
) -> tuple[float, float]:
    """Newcombe's (2006) method 5, for the mean of several AUCs with these shares, or for one.

    Its model has no rows that score like the other class, as a mislabelled row does, and a sample
    may have none by chance. So the lower limit also leaves room for Wilson's share of such rows,
    each of which loses half its pairs.
    """
    per_pair = np.square(shares) / positives / negatives
    alone = float(per_pair.sum())
    shared = float(per_pair @ np.maximum((positives + negatives) / 2 - 1, 0))
    unseen = wilson(0, _trials(np.minimum(positives, negatives), shares), z)[1]
    area, z = float(area), float(z)

    def accepts(t: float) -> bool:
        variance = t * (1 - t) * (alone + shared * ((1 - t) / (2 - t) + t / (1 + t)))
        return (t - area) ** 2 <= z * z * variance

    return min(_last_accepted(accepts, area, 0), 1 - unseen / 2), _last_accepted(accepts, area, 1)


def boyd_limits(area: float, positives: Array, shares: Array, z: float) -> tuple[float, float]:
    """Average precision as a share of the positives (Boyd, Eng and Page 2013), in Wilson's form.

    That form's lower limit is too high on a few hits (Brown, Cai and DasGupta 2001), so there it is
    a Poisson count's, by Byar's approximation.
    """
    trials = _trials(positives, shares)
    low, high = wilson(area, trials, z)
    if 0 < (hits := area * trials) < _FEW_HITS:
        low = min(low, area * max(1 - 1 / (9 * hits) - z / (3 * sqrt(hits)), 0) ** 3)
    return low, high


def boyd_variance(area: float, positives: Array, shares: Array) -> float:
    return area * (1 - area) / _trials(positives, shares)


def ks_limits(
    rates: tuple[float, float], sizes: tuple[float, float], z: float, confidence: float
) -> tuple[float, float]:
    """For the gap between two classes' rates, at the threshold where it is widest.

    The limits are recovered from the two Wilson intervals (MOVER; Newcombe 1998). Noise widens the
    widest gap, so the lower one moves down by that bias, but not past Smirnov's bound, which holds
    at all thresholds at once.
    """
    (lower, m), (upper, n) = sorted(zip(rates, sizes, strict=True))
    (lower_low, lower_high), (upper_low, upper_high) = wilson(lower, m, z), wilson(upper, n, z)
    gap, noise = upper - lower, 1 / m + 1 / n
    low = gap - hypot(upper - upper_low, lower_high - lower) - _bias_of_widest(gap, noise)
    smirnov = gap - sqrt(noise * log(2 / (1 - confidence)) / 2)
    return max(low, smirnov, 0.0), min(gap + hypot(upper_high - upper, lower - lower_low), 1.0)


def _trials(sizes: Array, shares: Array) -> float:
    """How many trials a mean of proportions with these shares is worth."""
    return 1 / float(np.sum(np.square(shares) / sizes))


def _bias_of_widest(gap: float, noise: float) -> float:
    """Near its peak the gap is a parabola plus Brownian motion. Normal scores give their scales."""
    from statistics import NormalDist

    if not 1e-12 < gap < 1 - 1e-12:
        return 0.0
    half_shift = NormalDist().inv_cdf((1 + gap) / 2)
    density = NormalDist().pdf(half_shift)
    curvature, diffusion = 2 * half_shift * density, density * noise
    return _MEAN_MAXIMUM * (diffusion**2 / curvature) ** (1 / 3)


def _last_accepted(accepts: Callable[[float], bool], inside: float, outside: float) -> float:
    """By bisection, as SciPy's solvers take longer to import than a report takes to make."""
    for _ in range(48):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if accepts(middle) else (inside, middle)
    return inside
