"""Findings about a challenger beside the baseline."""

from __future__ import annotations

from math import floor

from truepos._analysis.comparison import ComparisonAnalysis
from truepos._analysis.findings.rules import Findings, challenger_rule
from truepos._analysis.verdict import outcome_of
from truepos._message import Message


@challenger_rule(10)
def crossing_curves(diff: ComparisonAnalysis, name: str) -> Findings:
    points, challenger_first = diff.crossed(name)
    if not points:
        return
    first = [name, diff.baseline] if challenger_first else [diff.baseline, name]
    last = first[::-1] if len(points) % 2 else first

    def lead(axis: str, start: float, models: list[str]) -> tuple[str, float, float, float]:
        """The model ahead, the percentage from which it is, and both partial AUCs from there."""
        edge = min(floor(1000 * start), 999) / 10
        key = f"partial_auc_mcclish_{axis}_{edge:g}_100"
        ahead, behind = (diff.models[model][key].value for model in models)
        return models[0], edge, ahead, behind

    yield Message(
        "roc_curves_cross",
        models=(diff.baseline, name),
        points=tuple(points),
        specific=lead("specificity", 1 - points[0].fpr, first),
        sensitive=lead("sensitivity", points[-1].tpr, last),
    )


@challenger_rule(20)
def trade_off(diff: ComparisonAnalysis, name: str) -> Findings:
    keys = diff.main_keys
    outcomes = {key: outcome_of(diff, name, key, len(keys)) for key in keys}
    better, worse = (tuple(k for k in keys if outcomes[k] == side) for side in ("better", "worse"))
    if better and worse:
        yield Message("trade_off", new=name, old=diff.baseline, better=better, worse=worse)


@challenger_rule(30)
def worse_in_slices(diff: ComparisonAnalysis, name: str) -> Findings:
    key, tests = diff.deciding_key, sum(map(len, diff.slices.values()))
    for column, parts in diff.slices.items():
        worse = [v for v, part in parts.items() if outcome_of(part, name, key, tests) == "worse"]
        if worse:
            yield Message(
                "worse_in_slice",
                new=name,
                old=diff.baseline,
                key=key,
                column=column,
                labels=tuple(worse),
                slices=tests,
            )
