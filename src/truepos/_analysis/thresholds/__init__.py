"""Choosing a threshold for a goal, and what to expect of it."""

from truepos._analysis.thresholds.goals import Search
from truepos.metrics._counts import COUNTS

__all__ = ["COUNTS", "Search"]
