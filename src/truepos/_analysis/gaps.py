"""The gaps between slices, as a table and as records."""

from __future__ import annotations

from typing import Any

import numpy as np

from truepos._analysis import keys
from truepos._analysis.model import ModelAnalysis
from truepos._analysis.slicing import Gaps, Slicing
from truepos._analysis.table import ColumnTable
from truepos._errors import InputError, option
from truepos._stats.estimate import finite
from truepos._stats.holm import holm
from truepos.metrics._counts import is_total
from truepos.metrics._records import Metric

# With millions of rows every slice differs; a gap below this is not worth a finding.
SMALLEST_GAP = 0.01


def gap_table(ev: ModelAnalysis, column: str, key: str | Metric) -> ColumnTable:
    if not ev.slices:
        raise InputError(f"Gaps need slices. Give the column to slice by as {option('by')}.")
    slicing = ev.once(Slicing, column)
    columns = {
        "slice": np.array(slicing.values, object),
        "rows": np.array([part.rows for part in slicing.parts]),
    }
    if is_total(metric := keys.resolve(ev.task, key)):
        raise InputError(
            f"{metric.key} is a total, which grows with a slice's size, so its gap says nothing. "
            "Use a share, such as fpr or recall."
        )
    figures = _columns(slicing.gaps(metric))
    return ColumnTable(columns | {name: c.copy() for name, c in figures.items()})


def gap_records(ev: ModelAnalysis) -> list[dict[str, Any]]:
    """For each column and main metric, the slice that is furthest from the other rows."""
    records = []
    for column, slicing, metric, gaps in main_gaps(ev):
        widths = np.nan_to_num(np.abs(gaps.gap.value), nan=-1)
        # Two slices are equally far from each other; then the worse one is named.
        widest = np.flatnonzero(widths >= widths.max() - 1e-12)
        index = int(widest[shortfall(metric, gaps)[widest].argmax()])
        found = widths[index] >= 0
        figures = {name: finite(float(c[index])) for name, c in _columns(gaps).items()}
        records.append(
            {
                "column": column,
                "metric": metric.key,
                "slice": slicing.values[index] if found else None,
                "rows": slicing.parts[index].rows if found else None,
                **(figures if found else dict.fromkeys(figures)),
                "reason": None if found else "fewer than two slices have a value",
            }
        )
    return records


def main_gaps(ev: ModelAnalysis) -> list[tuple[str, Slicing, Metric, Gaps]]:
    if not ev.slices:
        return []
    metrics = [keys.resolve(ev.task, key) for key in keys.main_keys(ev.task)]
    slicings = {column: ev.once(Slicing, column) for column in ev.slices}
    return [
        (column, slicing, metric, slicing.gaps(metric))
        for column, slicing in slicings.items()
        for metric in metrics
    ]


def shortfall(metric: Metric, gaps: Gaps) -> Any:
    """How much worse each slice is than the other rows."""
    return gaps.gap.value if metric.better == "lower" else -gaps.gap.value


def _columns(gaps: Gaps) -> dict[str, Any]:
    names = ("value", "low", "high", "gap", "gap_low", "gap_high", "pvalue", "pvalue_holm")
    return dict(zip(names, (*gaps.own, *gaps.gap, gaps.pvalue, holm(gaps.pvalue)), strict=True))
