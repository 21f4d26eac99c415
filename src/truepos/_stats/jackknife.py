"""The variance between subjects of uneven size, from each one's total influence.

A large subject pulls the estimate towards itself, so the usual cluster-robust variance is too small
and has fewer degrees of freedom than there are subjects. The leave-one-subject-out jackknife (CR3)
and Satterthwaite's degrees of freedom mend both: Bell and McCaffrey (2002).
"""

from __future__ import annotations

import numpy as np

from truepos._summaries.ranking import dot
from truepos._types import Array


class Jackknife:
    def __init__(self, sizes: Array) -> None:
        """`sizes` has each subject's part in the estimate, on any scale: its leverage."""
        with np.errstate(all="ignore"):
            leverage = sizes / sizes.sum()
            # Nothing is left without a subject that holds it all, and its influence is 0.
            self._inflation = np.where(leverage < 1 - 1e-12, 1 / (1 - leverage), 0)
            means, shared = leverage * self._inflation, np.square(leverage * self._inflation)
            scatter = shared.sum() + shared.sum() ** 2 - dot(shared, shared)
            self.freedom = float(np.fmax(means.sum() ** 2 / scatter, 1))
        count = max(int(np.count_nonzero(sizes)), 2)
        self._factor = (count - 1) / count if len(sizes) > 1 else np.nan

    def variance(self, totals: Array) -> float:
        """For a ratio of sums, total / (1 - leverage) is just what leaving the subject out does."""
        changes = totals * self._inflation
        return float(dot(changes, changes)) * self._factor

    def widening(self, confidence: float, z: float) -> float:
        """The factor on the variance that lets `z` stand for Student's quantile.

        It is Korn and Graubard's (1998) adjustment of the effective sample size.
        """
        from scipy.special import stdtrit

        return float(stdtrit(self.freedom, (1 + confidence) / 2) / z) ** 2


def balanced_factors(weights: Array, squares: Array) -> Array:
    """The leverage of one unit of weight in each class, for a figure that counts classes alike.

    A class's part in the variance is then in inverse proportion to its effective sample size.
    """
    with np.errstate(all="ignore"):
        return np.where(weights > 0, squares / weights / weights / weights, 0)
