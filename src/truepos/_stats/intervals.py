"""From a value and its variance to confidence limits. Everything here works on arrays."""

from __future__ import annotations

from math import inf, sqrt
from typing import Any, NamedTuple

import numpy as np

from truepos._types import Array
from truepos.metrics._interval_traits import Form

Bounds = tuple[float, float]
# Fewer rows of a class than this, or fewer subjects, are warned of as too few to judge by.
FEW = 20
# A difference between figures, or a standard error, below this is rounding.
ROUNDING = 1e-13


class Spread(NamedTuple):
    value: Any
    variance: Any
    # Values that the interval must reach.
    lowest: Any = np.nan
    highest: Any = np.nan
    # The steps of one unseen row that lowers the value, and of one that raises it. In a bounded
    # range, a step is the row's weight as a share of all the trials: 1/n for a proportion of n.
    # With no upper bound, it is what the row adds. Only Wilson's form reads them.
    fall: Any = 0.0
    rise: Any = 0.0
    # How far the value is too high on average. The whole interval moves down by as much.
    bias: float = 0.0
    # How far the value may be too high, or too low. Only that side's limit moves.
    excess: float = 0.0
    shortfall: float = 0.0


def limits(spread: Spread, form: Form, bounds: Bounds, z: Any) -> tuple[Array, Array]:
    """The interval `z` standard errors wide on the scale of this form. It holds the value."""
    value, (least, most) = np.asarray(spread.value, np.float64), bounds
    centre = np.clip(value - spread.bias, least, most) if spread.bias else value
    with np.errstate(all="ignore"):
        low, high = _FORMS[form](centre, spread, bounds, z)
        low = np.fmin(np.fmin(low - spread.excess, spread.lowest), value)
        high = np.fmax(np.fmax(high + spread.shortfall, spread.highest), value)
    undefined = np.isnan(value) | np.isnan(spread.variance * z)
    # On the single values of a report, np.clip takes several times as long.
    low, high = np.minimum(np.maximum(low, least), most), np.minimum(np.maximum(high, least), most)
    return np.where(undefined, np.nan, low), np.where(undefined, np.nan, high)


def steps(value: Any, after_one_row: Array, bounds: Bounds) -> tuple[Any, Any]:
    """`Spread.fall` and `rise`, from the value after each of some rows (the first axis)."""
    lowest, highest = np.fmin.reduce(after_one_row), np.fmax.reduce(after_one_row)
    with np.errstate(all="ignore"):
        if bounds[1] == inf:
            return (np.fmax(highest - value, 0),) * 2
        fall = (value - lowest) / np.maximum(lowest - bounds[0], 1e-30)
        rise = (highest - value) / np.maximum(bounds[1] - highest, 1e-30)
        return np.fmax(fall, 0), np.fmax(rise, 0)


def wilson(share: float, trials: float, z: float) -> tuple[float, float]:
    """Wilson's (1927) score interval."""
    centre = trials * share + z * z / 2
    half_width = z * sqrt(max(trials * share * (1 - share), 0) + z * z / 4)
    return (centre - half_width) / (trials + z * z), (centre + half_width) / (trials + z * z)


def clopper_pearson(hits: Any, trials: Any, confidence: float) -> tuple[Any, Any]:
    from scipy.special import betaincinv

    tail = (1 - confidence) / 2
    low = np.where(hits > 0, betaincinv(hits, trials - hits + 1, tail), 0)
    high = np.where(hits < trials, betaincinv(hits + 1, trials - hits, 1 - tail), 1)
    return (low, high) if low.ndim else (float(low), float(high))


def _symmetric(value: Array, spread: Spread, _: Bounds, z: Any) -> tuple[Array, Array]:
    half_width = z * np.sqrt(spread.variance)
    return value - half_width, value + half_width


def _log(value: Array, spread: Spread, _: Bounds, z: Any) -> tuple[Array, Array]:
    half_width = z * np.sqrt(spread.variance)
    factor = np.exp(np.where(half_width > 0, half_width / value, 0))
    return value / factor, value * factor


def _wilson(value: Array, spread: Spread, bounds: Bounds, z: Any) -> tuple[Array, Array]:
    """Wilson's limits for as many trials as the variance implies.

    A share p with variance V is as precise as n = p(1 - p) / V trials (Korn and Graubard 1998).
    But a sample that lacks its rare mistakes shows too little variance, just when it flatters the
    model. So each limit's n is that of the sample with z²/2 unseen rows added on that side, much
    as Fay and Feuer (1997) add one heaviest event to a weighted count.

    A proportion of equal rows keeps its own n, and so gets exactly Wilson's interval. With fewer
    than z²/2 added rows, a perfect sample would get a lower limit below that of a worse one.
    """
    unseen = z * z / 2
    if bounds[1] == inf:
        # A total is a small share of very many trials, for which these are Poisson score limits.
        below, above = (
            (spread.variance + unseen * step**2) / (value + unseen * step)
            for step in (spread.fall, spread.rise)
        )
        return value**2 / _upper_root(value, 1.0, below, z), _upper_root(value, 1.0, above, z)
    span = bounds[1] - bounds[0]
    p, q, variance = (
        (value - bounds[0]) / span,
        (bounds[1] - value) / span,
        spread.variance / span**2,
    )
    down, up = spread.fall * p, spread.rise * q
    one_below = (variance + unseen * down * down) / (p * (q + unseen * down))
    one_above = (variance + unseen * up * up) / (q * (p + unseen * up))
    # The lower root comes from the product of the two, which loses no digits near 0.
    low = p * p / _upper_root(p, q, one_below, z)
    high = _upper_root(p, q, one_above, z) / (1 + z * z * one_above)
    return bounds[0] + span * low, bounds[0] + span * high


def _upper_root(p: Array, q: Any, one_trial: Array, z: Any) -> Array:
    """The numerator of Wilson's upper limit, for 1 / `one_trial` trials."""
    half = z * z * one_trial / 2
    return p + half + np.sqrt(half * (2 * p * q + half))


_FORMS = {Form.WILSON: _wilson, Form.SYMMETRIC: _symmetric, Form.LOG: _log}
