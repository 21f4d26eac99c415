"""The words of every finding, note and verdict."""

from __future__ import annotations

from truepos._analysis.comparison import ComparisonAnalysis
from truepos._analysis.verdict import verdict_of


def sentence(message: object) -> str:
    return str(message)


def verdict_text(diff: ComparisonAnalysis) -> str:
    return verdict_of(diff)
