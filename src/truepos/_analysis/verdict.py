"""Whether each challenger is better, worse or too close to tell."""

from __future__ import annotations

from math import isnan

from truepos._analysis.comparison import ComparisonAnalysis
from truepos._message import Message
from truepos.metrics._registry import find

# On fewer independent rows than this, only an exact test is trusted with a verdict.
_FEW_ROWS = 10


def verdict_of(diff: ComparisonAnalysis) -> list[Message]:
    verdicts = [_verdict(diff, name, diff.deciding_key) for name in diff]
    if len(diff) > 1:
        verdicts.append(Message("several_challengers", challengers=len(diff)))
    return verdicts


def outcome_of(diff: ComparisonAnalysis, name: str, key: str, tests: int = 1) -> str:
    """One of "better", "worse" and "unclear", allowing for that many metrics or slices."""
    found = diff[name][key]
    clear = found.pvalue_holm * tests < 1 - diff.settings.confidence
    if not clear or _too_few(diff, name, key):
        return "unclear"
    return "better" if (found.value < 0) == (find(key).better == "lower") else "worse"


def _too_few(diff: ComparisonAnalysis, name: str, key: str) -> bool:
    exact = diff[name][key].method == "mcnemar"
    return not exact and diff.pairs[name].rows_behind(find(key)) < _FEW_ROWS


def _verdict(diff: ComparisonAnalysis, name: str, key: str) -> Message:
    found, old = diff[name][key], diff.baseline
    if isnan(found.pvalue):
        return Message("no_verdict", new=name, old=old, key=key, reason=found.reason)
    return Message(
        "verdict",
        new=name,
        old=old,
        key=key,
        outcome="too_few" if _too_few(diff, name, key) else outcome_of(diff, name, key),
        values=(diff.models[name][key].value, diff.models[old][key].value),
        difference=(found.value, found.low, found.high),
        pvalue=found.pvalue_holm,
        confidence=diff.settings.confidence,
    )
