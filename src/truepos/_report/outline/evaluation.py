"""The outline of one model's report."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import isfinite, isnan
from typing import TYPE_CHECKING

from truepos._analysis import keys
from truepos._analysis.findings import findings_of
from truepos._report import figures
from truepos._report.outline.blocks import Block, Grid, Heading
from truepos._report.outline.heading import findings_block, level, setup, subject
from truepos._report.outline.matrix import matrix_blocks
from truepos._report.outline.parts import class_blocks, slice_blocks
from truepos._report.sentences import sentence
from truepos._stats.estimate import Estimate

if TYPE_CHECKING:
    from truepos._analysis.model import ModelAnalysis


def evaluation_outline(
    ev: ModelAnalysis, metrics: Sequence[str] = (), every: bool = False
) -> list[Block]:
    overall, by_class = keys.split(ev.task, metrics)
    return [
        evaluation_heading(ev),
        *findings_block(findings_of(ev)),
        *matrix_blocks(ev, every),
        _metrics(ev, [*(ev.keys() if every else keys.main_keys(ev.task)), *overall], every),
        *class_blocks(ev, by_class, every),
        *slice_blocks(ev, overall, every),
    ]


def evaluation_heading(ev: ModelAnalysis) -> Heading:
    return Heading(subject(ev), [*setup(ev), *map(sentence, ev.notes)])


def _metrics(ev: ModelAnalysis, wanted: Sequence[str], every: bool) -> Grid:
    estimates = {key: ev[key] for key in wanted}
    rows = [
        [
            key,
            figures.figure(found.value, figures.places_for(found.low, found.high)),
            figures.interval(found.low, found.high),
            found.method or "",
        ]
        for key, found in estimates.items()
    ]
    notes = remark_lines(estimates)
    if every and ev.pos_label is not None and ev.task.has_scores:
        test = ev.mann_whitney()
        if not isnan(test.pvalue):
            u = f"{test.u:,.1f}".removesuffix(".0")
            notes.append(f"Mann-Whitney U is {u}, with p {figures.pvalue(test.pvalue)}.")
    header = ["Metric", "Value", f"{level(ev)} interval", "Method"]
    return Grid("Metrics", header, rows, "<[[<", notes)


def remark_lines(estimates: Mapping[str, Estimate]) -> list[str]:
    """Each reason or note once, after the keys that it is about."""
    remarks: dict[str, list[str]] = {}
    for key, found in estimates.items():
        if found.reason:
            lacking = "no interval, as " * (isnan(found.low) and isfinite(found.value))
            state = "undefined, as " if isnan(found.value) else lacking
            remarks.setdefault(state + found.reason, []).append(key)
        if found.note:
            remarks.setdefault(found.note, []).append(key)
    return [f"{', '.join(about)}: {remark.rstrip('.')}." for remark, about in remarks.items()]
