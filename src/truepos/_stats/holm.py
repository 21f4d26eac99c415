"""Holm's allowance for looking at several things."""

from __future__ import annotations

import numpy as np

from truepos._types import Array


def holm(pvalues: Array) -> Array:
    """The adjusted p-values. One that is NaN stays so, and is not counted as a test."""
    tested = np.argsort(pvalues)[: np.count_nonzero(~np.isnan(pvalues))]
    adjusted = np.full(len(pvalues), np.nan)
    scaled = pvalues[tested] * np.arange(len(tested), 0, -1)
    adjusted[tested] = np.minimum(np.maximum.accumulate(scaled), 1)
    return adjusted
