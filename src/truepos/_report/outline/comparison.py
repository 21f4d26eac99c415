"""The outline of a comparison."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from truepos._errors import quote
from truepos._report import figures
from truepos._report.outline.blocks import Block, Bullets, Grid, Heading
from truepos._report.outline.evaluation import remark_lines
from truepos._report.outline.heading import columns_line, findings_block, level, subject
from truepos._report.outline.matrix import matrix_blocks
from truepos.metrics._registry import find

if TYPE_CHECKING:
    from truepos._evaluation.comparison import Comparison


def comparison_outline(
    diff: Comparison, metrics: Sequence[str] = (), every: bool = False
) -> list[Block]:
    shown = diff._listed_keys if every else diff._main_keys
    shown = list(dict.fromkeys([*shown, *(find(key).key for key in metrics)]))
    blocks = [
        _heading(diff),
        Bullets("Verdict", [diff.verdict]),
        *findings_block(diff.findings),
        *(_differences(diff, name, shown) for name in diff),
    ]
    for name, ev in diff.models.items() if every else ():
        blocks += [Heading(f"Model {quote(name)}"), *matrix_blocks(ev, every=False)]
    return blocks


def _heading(diff: Comparison) -> Heading:
    first = diff.models[diff.baseline]
    lines = columns_line(first)
    if first.pos_label is not None:
        lines.append(f"Positive class: {quote(first.pos_label)}")
    cuts = [f"{m} >= {ev.threshold!r}" for m, ev in diff.models.items() if ev.threshold is not None]
    if cuts:
        lines.append(f"Thresholds: {', '.join(cuts)}")
    return Heading(subject(first), [*lines, *diff.notes])


def _differences(diff: Comparison, name: str, shown: Sequence[str]) -> Grid:
    models = diff.models[diff.baseline], diff.models[name]
    found = {key: diff[name][key] for key in shown}
    several = len(diff) > 1
    rows, methods = [], dict[str, list[str]]()
    for key, difference in found.items():
        places = figures.places_for(difference.low, difference.high)
        pvalues = [difference.pvalue, difference.pvalue_holm][: 1 + several]
        rows.append(
            [
                key,
                *(figures.figure(ev[key].value, places) for ev in models),
                figures.figure(difference.value, places, signed=True),
                figures.interval(difference.low, difference.high, signed=True),
                *map(figures.pvalue, pvalues),
            ]
        )
        if difference.method:
            methods.setdefault(difference.method, []).append(key)
    commonest = max(methods, key=lambda method: len(methods[method]), default="")
    tests = [f"{m} for {', '.join(keys)}" for m, keys in methods.items() if m != commonest]
    tests += [commonest + " for the rest" * bool(tests)] if methods else []
    notes = [f"Methods: {'; '.join(tests)}."] * bool(tests) + remark_lines(found)
    header = ["Metric", diff.baseline, name, "Change", f"{level(models[0])} interval", "p"]
    title = f"{quote(name)} against the baseline {quote(diff.baseline)}"
    return Grid(title, header + ["Holm p"] * several, rows, notes=notes)
