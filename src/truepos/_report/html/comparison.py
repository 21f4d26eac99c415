"""What the page of a comparison holds."""

from __future__ import annotations

from collections.abc import Sequence
from math import isfinite, isnan
from typing import Any, NamedTuple

from truepos._errors import quote
from truepos._evaluation.evaluation import Evaluation
from truepos._report import figures
from truepos._report.html import curves, matrix, method
from truepos._report.html.chart import COLOURS, Chart
from truepos._report.html.marks import Mark, mark, mark_of
from truepos._report.html.sentences import positive_name, positive_share, verdict
from truepos._report.outline.heading import level
from truepos.metrics._records import Metric
from truepos.metrics._registry import find

_MOST_CROSSINGS = 12


class Contrast(NamedTuple):
    """One metric of a challenger against the baseline."""

    metric: Metric
    baseline: Mark
    challenger: Mark
    difference: Mark
    pvalue: str
    # "good", "bad" or "unclear", and the same in words.
    tone: str
    reading: str


class Contest(NamedTuple):
    name: str
    contrasts: list[Contrast]


def page_context(result: Any, metrics: Sequence[str]) -> dict[str, Any]:
    shown = list(dict.fromkeys([*result._main_keys, *(find(key).key for key in metrics)]))
    baseline = result.models[result.baseline]
    methods = [result[name][key].method for name in result for key in shown]
    methods += [baseline[key].method for key in shown]
    return _opening(result, shown) | {
        "title": "Comparison of models",
        "source": method.source_name(result._provenance),
        "metrics": [find(key) for key in shown],
        "charts": _charts(result),
        "most_curves": len(COLOURS),
        "models": [
            (name, ev, matrix.matrix_of(ev), verdict(ev)) for name, ev in result.models.items()
        ],
        "method": method.method(baseline, result._provenance, methods, result.notes),
    }


def compact_context(result: Any) -> dict[str, Any]:
    return _opening(result, result._main_keys) | {"main": [], "matrix": None}


def _opening(result: Any, shown: Sequence[str]) -> dict[str, Any]:
    baseline = result.models[result.baseline]
    # One scale for all, so that the bars can be compared.
    ends = [
        abs(end)
        for found in (result[name][key] for name in result for key in shown if _is_bounded(key))
        for end in (found.value, found.low, found.high)
    ]
    reach = max(filter(isfinite, ends), default=0) or 1.0
    return {
        "facts": method.facts(baseline, result._provenance, with_threshold=False),
        "verdict": result.verdict,
        "findings": [finding for finding in result.findings if finding.message != result.verdict],
        "level": level(baseline),
        "baseline": result.baseline,
        "contests": [
            Contest(name, [_contrast(result, name, key, reach) for key in shown]) for name in result
        ],
    }


def _is_bounded(key: str) -> bool:
    low, high = find(key).range
    return isfinite(high - low)


def _contrast(result: Any, name: str, key: str, reach: float) -> Contrast:
    found, metric = result[name][key], find(key)
    if not _is_bounded(key):
        # Its unit is its own, and so is its scale.
        reach = max(filter(isfinite, map(abs, (found.low, found.high))), default=0) or 1.0
    difference = mark(found.value, found.low, found.high, (-reach, reach), signed=True)
    sides = (mark_of(result.models[model], key) for model in (result.baseline, name))
    pvalue = found.pvalue if isnan(found.pvalue_holm) else found.pvalue_holm
    tone, reading = _reading(metric, found, pvalue < 1 - result._settings.confidence)
    return Contrast(
        metric, next(sides), next(sides), difference, figures.pvalue(pvalue), tone, reading
    )


def _reading(metric: Metric, found: Any, clear: bool) -> tuple[str, str]:
    if isnan(found.value) or isnan(found.low):
        return (
            "unclear",
            f"Cannot be judged: {found.reason}" if found.reason else "Cannot be judged",
        )
    if not (clear and found.value):
        return "unclear", "No clear difference"
    direction = "higher" if found.value > 0 else "lower"
    if metric.better is None:
        return "unclear", direction.capitalize()
    return ("good", "Better") if metric.better == direction else ("bad", "Worse")


def _charts(result: Any) -> list[Chart]:
    baseline: Evaluation = result.models[result.baseline]
    ranked = [
        name
        for name, ev in result.models.items()
        if ev._task.has_scores and ev.pos_label is not None
    ][: len(COLOURS)]
    if not ranked:
        return []
    tables = {
        name: curves.threshold_table(result.models[name], curves.DRAWN_KEYS, bands=False)
        for name in ranked
    }
    subject = f"{positive_name(baseline)} rows"
    roc = curves.roc_chart(tables, subject)
    for name in ranked[1:] if result.baseline in ranked else ():
        for crossing in result._crossings(name)[:_MOST_CROSSINGS]:
            roc.mark(crossing.fpr, crossing.tpr, "ink", f"Crosses {quote(result.baseline)}", "ring")
    return [roc, curves.precision_chart(tables, subject, positive_share(result.models[ranked[0]]))]
