"""McNemar's exact test of two models' accuracy, and an interval that always agrees with it."""

from __future__ import annotations

from math import hypot

from truepos._stats.intervals import clopper_pearson


def mcnemar_pvalue(gained: float, lost: float) -> float:
    """From the rows that only the challenger got right, and those that only the baseline did."""
    from scipy.special import betainc

    if abs(gained - lost) <= 1:
        return 1.0
    return float(2 * betainc(max(gained, lost), min(gained, lost) + 1, 0.5))


def mcnemar_limits(gained: float, lost: float, rows: float, level: float) -> tuple[float, float]:
    """Limits for (gained - lost) / rows, which leave out 0 exactly when the test rejects.

    That difference is the share of rows where the models differ, times the lean of those rows.
    Each factor has a Clopper-Pearson interval, and their reaches add as squares.
    """
    differing = gained + lost
    share, (least, most) = differing / rows, clopper_pearson(differing, rows, level)

    def lower(wins: float) -> float:
        difference = (2 * wins - differing) / rows
        lean = 2 * clopper_pearson(wins, differing, level)[0] - 1
        by_share = lean * (share - (least if lean > 0 else most))
        return max(difference - hypot(difference - share * lean, by_share), -1.0)

    return lower(gained), -lower(lost)
