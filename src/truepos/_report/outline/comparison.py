"""The outline of a comparison."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import inf, isnan
from typing import TYPE_CHECKING

from truepos._analysis.findings import comparison_findings
from truepos._errors import quote
from truepos._report import figures
from truepos._report.outline.blocks import Block, Bullets, Grid, Heading
from truepos._report.outline.evaluation import remark_lines
from truepos._report.outline.heading import (
    columns_line,
    findings_block,
    level,
    prevalence_line,
    subject,
)
from truepos._report.outline.matrix import matrix_blocks
from truepos._report.sentences import sentence, verdict_text
from truepos._types import Label
from truepos.metrics._registry import find

if TYPE_CHECKING:
    from truepos._analysis.comparison import ComparisonAnalysis

_MOST_SLICES = 15


def comparison_outline(
    diff: ComparisonAnalysis, metrics: Sequence[str] = (), every: bool = False
) -> list[Block]:
    shown = diff.listed_keys if every else diff.main_keys
    shown = list(dict.fromkeys([*shown, *(find(key).key for key in metrics)]))
    blocks = [
        _heading(diff),
        Bullets("Verdict", [verdict_text(diff)]),
        *findings_block(comparison_findings(diff)),
        *(_differences(diff, name, shown) for name in diff),
        *(
            _by_slice(diff, name, column, key, every)
            for name in diff
            for column in diff.slices
            for key in slice_keys(diff, metrics)
        ),
    ]
    for name, ev in diff.models.items() if every else ():
        blocks += [Heading(f"Model {quote(name)}"), *matrix_blocks(ev, every=False)]
    return blocks


def _heading(diff: ComparisonAnalysis) -> Heading:
    first = diff.models[diff.baseline]
    lines = columns_line(first)
    if first.pos_label is not None:
        lines.append(f"Positive class: {quote(first.pos_label)}")
    cuts = [f"{m} >= {ev.threshold!r}" for m, ev in diff.models.items() if ev.threshold is not None]
    if cuts:
        lines.append(f"Thresholds: {', '.join(cuts)}")
    return Heading(subject(first), [*lines, *prevalence_line(first), *map(sentence, diff.notes)])


def _differences(diff: ComparisonAnalysis, name: str, shown: Sequence[str]) -> Grid:
    found = {key: diff[name][key] for key in shown}
    rows, methods = [[key, *_cells(diff, name, key)] for key in shown], dict[str, list[str]]()
    for key, difference in found.items():
        if difference.method:
            methods.setdefault(difference.method, []).append(key)
    commonest = max(methods, key=lambda method: len(methods[method]), default="")
    tests = [f"{m} for {', '.join(keys)}" for m, keys in methods.items() if m != commonest]
    tests += [commonest + " for the rest" * bool(tests)] if methods else []
    notes = [f"Methods: {'; '.join(tests)}."] * bool(tests) + remark_lines(found)
    title = f"{quote(name)} against the baseline {quote(diff.baseline)}"
    return Grid(title, ["Metric", *_header(diff, name)], rows, notes=notes)


def _by_slice(diff: ComparisonAnalysis, name: str, column: str, key: str, every: bool) -> Grid:
    parts = diff.slices[column]
    shown = list(parts) if every else shown_slices(parts, name, key, _MOST_SLICES)
    rows = [[str(value), *_cells(parts[value], name, key)] for value in shown]
    notes = remark_lines({quote(value): parts[value][name][key] for value in shown})
    if len(shown) < len(parts):
        notes.append(f"Shown: the {len(shown)} worst of {len(parts):,} slices.")
    notes.append("Each p is for its own slice, and does not allow for the others.")
    return Grid(f"{key} by {column}", [column, *_header(diff, name)], rows, notes=notes)


def slice_keys(diff: ComparisonAnalysis, metrics: Sequence[str]) -> list[str]:
    """The metrics that are shown for each slice."""
    return list(dict.fromkeys([diff.deciding_key, *(find(key).key for key in metrics)]))


def shown_slices(
    parts: Mapping[Label, ComparisonAnalysis], name: str, key: str, most: int
) -> list[Label]:
    """All in order, or if there are too many, those where the challenger does worst."""
    if len(parts) <= most:
        return list(parts)
    sign = -1 if find(key).better == "lower" else 1
    gains = {value: sign * part[name][key].value for value, part in parts.items()}
    return sorted(gains, key=lambda value: inf if isnan(gains[value]) else gains[value])[:most]


def _header(diff: ComparisonAnalysis, name: str) -> list[str]:
    interval = f"{level(diff.models[name])} interval"
    return [diff.baseline, name, "Change", interval, "p", *["Holm p"] * (len(diff) > 1)]


def _cells(diff: ComparisonAnalysis, name: str, key: str) -> list[str]:
    found = diff[name][key]
    places = figures.places_for(found.low, found.high)
    return [
        *(figures.figure(diff.models[model][key].value, places) for model in (diff.baseline, name)),
        figures.figure(found.value, places, signed=True),
        figures.interval(found.low, found.high, signed=True),
        *map(figures.pvalue, [found.pvalue, found.pvalue_holm][: 1 + (len(diff) > 1)]),
    ]
