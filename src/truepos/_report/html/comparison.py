"""What the page of a comparison holds."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import isfinite, isnan
from typing import Any, NamedTuple

from truepos._analysis.comparison import ComparisonAnalysis
from truepos._analysis.difference import Difference
from truepos._analysis.findings import comparison_findings
from truepos._analysis.verdict import outcome_of
from truepos._errors import listing, quote
from truepos._report import figures
from truepos._report.html import curves, matrix, method
from truepos._report.html.chart import COLOURS, Chart
from truepos._report.html.marks import Mark, mark, mark_of
from truepos._report.html.sentences import positive_name, verdict
from truepos._report.outline.comparison import shown_slices
from truepos._report.outline.heading import level
from truepos._report.sentences import sentence, verdict_text
from truepos._report.sentences.words import in_a_sentence
from truepos._report.series import positive_share
from truepos._types import Label
from truepos.metrics._records import Metric
from truepos.metrics._registry import find

_MOST_CROSSINGS = 12
_MOST_SLICES = 60


class Contrast(NamedTuple):
    """One metric of a challenger against the baseline."""

    metric: Metric
    baseline: Mark
    challenger: Mark
    difference: Mark
    pvalue: str
    # "better", "worse" or "unclear", and the same in words.
    tone: str
    reading: str


class Contest(NamedTuple):
    name: str
    contrasts: list[Contrast]
    # Where each contrast is the same metric in one slice: the column, and each one's value.
    column: str | None = None
    slices: Sequence[Label] = ()


def page_context(result: ComparisonAnalysis, metrics: Sequence[str]) -> dict[str, Any]:
    shown = list(dict.fromkeys([*result.main_keys, *(find(key).key for key in metrics)]))
    baseline = result.models[result.baseline]
    methods = [result[name][key].method for name in result for key in shown]
    methods += [baseline[key].method for key in shown]
    return _opening(result, shown) | {
        "title": "Comparison of models",
        "headline": _headline(result),
        "source": method.source_name(result.provenance),
        "metrics": [find(key) for key in shown],
        "by_slice": [
            _by_slice(result, name, column) for name in result for column in result.slices
        ],
        "most_slices": _MOST_SLICES,
        "charts": _charts(result),
        "most_curves": len(COLOURS),
        "models": [
            (name, ev, matrix.matrix_of(ev), verdict(ev)) for name, ev in result.models.items()
        ],
        "method": method.method(baseline, result.provenance, methods, map(sentence, result.notes)),
    }


def compact_context(result: ComparisonAnalysis) -> dict[str, Any]:
    return _opening(result, result.main_keys) | {"main": [], "matrix": None}


def _opening(result: ComparisonAnalysis, shown: Sequence[str]) -> dict[str, Any]:
    baseline = result.models[result.baseline]
    reach = _reach(result[name][key] for name in result for key in shown if _is_bounded(key))
    return {
        "facts": method.facts(baseline, result.provenance, with_threshold=False),
        "verdict": verdict_text(result),
        "findings": [sentence(finding) for finding in comparison_findings(result)],
        "level": level(baseline),
        "baseline": result.baseline,
        "contests": [
            Contest(name, [_contrast(result, name, key, reach) for key in shown]) for name in result
        ],
    }


def _by_slice(result: ComparisonAnalysis, name: str, column: str) -> Contest:
    parts, key = result.slices[column], result.deciding_key
    values = shown_slices(parts, name, key, _MOST_SLICES)
    reach = _reach(parts[value][name][key] for value in values)
    tests = sum(map(len, result.slices.values()))
    contrasts = [_contrast(parts[value], name, key, reach, tests) for value in values]
    return Contest(name, contrasts, column, values)


def _reach(differences: Iterable[Difference]) -> float:
    """One scale for all, so that the bars can be compared."""
    ends = [abs(end) for found in differences for end in (found.value, found.low, found.high)]
    return max(filter(isfinite, ends), default=0) or 1.0


def _is_bounded(key: str) -> bool:
    low, high = find(key).range
    return isfinite(high - low)


def _contrast(
    result: ComparisonAnalysis, name: str, key: str, reach: float, tests: int = 1
) -> Contrast:
    found, metric = result[name][key], find(key)
    if not _is_bounded(key):
        # Its unit is its own, and so is its scale.
        reach = _reach([found])
    difference = mark(found.value, found.low, found.high, (-reach, reach), signed=True)
    sides = (mark_of(result.models[model], key) for model in (result.baseline, name))
    pvalue = figures.pvalue(min(found.pvalue_holm * tests, 1))
    reading = _reading(result, name, metric, tests)
    return Contrast(metric, next(sides), next(sides), difference, pvalue, *reading)


def _reading(result: ComparisonAnalysis, name: str, metric: Metric, tests: int) -> tuple[str, str]:
    found, outcome = result[name][metric], outcome_of(result, name, metric.key, tests)
    if isnan(found.low):
        return "unclear", f"Cannot be judged: {found.reason}"
    if outcome == "unclear":
        return outcome, "No clear difference"
    if metric.better is None:
        return "unclear", "Higher" if found.value > 0 else "Lower"
    return outcome, outcome.capitalize()


def _headline(result: ComparisonAnalysis) -> str:
    """The verdict without its numbers, which follow it on the page."""
    outcomes = {name: outcome_of(result, name, result.deciding_key) for name in result}
    baseline, clauses = quote(result.baseline), []
    for outcome in ("better", "worse", "unclear"):
        if not (names := [name for name in result if outcomes[name] == outcome]):
            continue
        if outcome == "unclear":
            clauses.append(f"these rows cannot tell {listing(names, 4, 'or')} from {baseline}")
        else:
            verb = "is" if len(names) == 1 else "are"
            clauses.append(f"{listing(names, 4)} {verb} {outcome} than {baseline}")
    headline = f"Judged by {in_a_sentence(find(result.deciding_key))}, {'; '.join(clauses)}."
    if any(result.crossings(name) for name in result):
        headline += " But the curves cross, so the better choice depends on the threshold."
    return headline


def _charts(result: ComparisonAnalysis) -> list[Chart]:
    baseline = result.models[result.baseline]
    ranked = [
        name
        for name, ev in result.models.items()
        if ev.task.has_scores and ev.pos_label is not None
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
        for crossing in result.crossings(name)[:_MOST_CROSSINGS]:
            roc.mark(crossing.fpr, crossing.tpr, "ink", f"Crosses {quote(result.baseline)}", "ring")
    return [roc, curves.precision_chart(tables, subject, positive_share(result.models[ranked[0]]))]
