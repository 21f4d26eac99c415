"""Findings about the rows, which hold whatever the model."""

from __future__ import annotations

import numpy as np

from truepos._analysis.findings.rules import Findings, rule
from truepos._analysis.model import ModelAnalysis
from truepos._message import Message

# Below this many rows, a class's recall is uncertain by about ±20 points.
_FEW = 20


@rule(60, clustering=True, of_data=True)
def dropped_rows(ev: ModelAnalysis) -> Findings:
    if dropped := ev.rows_dropped:
        yield Message("rows_dropped", rows=dropped, share=dropped / (dropped + (ev.rows or 0)))


@rule(70, of_data=True)
def few_units(ev: ModelAnalysis) -> Findings:
    if not (units := ev.sample.design.unit_count):
        return
    rarest, by_class = None, ev.sample.units_by_class
    if units >= _FEW and by_class is not None:
        index = int(np.where(by_class > 0, by_class, units).argmin())
        rarest, units = ev.classes(index), by_class[index] or units
    if units < _FEW:
        yield Message("few_units", units=int(units), of_class=rarest)


@rule(80, of_data=True)
def small_classes(ev: ModelAnalysis) -> Findings:
    sizes = ev.sample.effective_support
    few = np.flatnonzero((sizes > 0) & (sizes < _FEW - 1e-9))
    if few.size:
        # One class's size, or the bound on those of several.
        rows = round(sizes[few[0]]) if few.size == 1 else _FEW
        yield Message(
            "small_sample", classes=ev.classes(*few), rows=rows, weighted=ev.sample.weighted
        )
