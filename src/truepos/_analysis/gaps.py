"""The gaps between slices: as a table, as JSON and as findings."""

from __future__ import annotations

from typing import Any

import numpy as np

from truepos._analysis import keys
from truepos._analysis.model import ModelAnalysis
from truepos._analysis.slicing import Gaps, Slicing
from truepos._analysis.table import ColumnTable
from truepos._engine.context import Finding
from truepos._errors import InputError, option, plural, quote
from truepos._stats.estimate import finite
from truepos._stats.holm import holm
from truepos.metrics._records import Metric

# With millions of rows every slice differs; a gap below this is not worth a finding.
_SMALLEST_GAP = 0.01
_MOST_FINDINGS = 5


def gap_table(ev: ModelAnalysis, column: str, key: str | Metric) -> ColumnTable:
    if not ev.slices:
        raise InputError(f"Gaps need slices. Give the column to slice by as {option('by')}.")
    slicing = ev.once(Slicing, column)
    columns = {
        "slice": np.array(slicing.values, object),
        "rows": np.array([part.rows for part in slicing.parts]),
    }
    figures = _columns(slicing.gaps(keys.resolve(ev.task, key)))
    return ColumnTable(columns | {name: c.copy() for name, c in figures.items()})


def gap_records(ev: ModelAnalysis) -> list[dict[str, Any]]:
    """For each column and main metric, the slice that is furthest from the other rows."""
    records = []
    for column, slicing, metric, gaps in _main_gaps(ev):
        widths = np.nan_to_num(np.abs(gaps.gap.value), nan=-1)
        # Two slices are equally far from each other; then the worse one is named.
        widest = np.flatnonzero(widths >= widths.max() - 1e-12)
        place = int(widest[_shortfall(metric, gaps)[widest].argmax()])
        found = widths[place] >= 0
        figures = {name: finite(float(c[place])) for name, c in _columns(gaps).items()}
        records.append(
            {
                "column": column,
                "metric": metric.key,
                "slice": slicing.values[place] if found else None,
                "rows": slicing.parts[place].rows if found else None,
                **(figures if found else dict.fromkeys(figures)),
                "reason": None if found else "fewer than two slices have a value",
            }
        )
    return records


def slice_findings(ev: ModelAnalysis) -> list[Finding]:
    """The slices that are clearly worse, with Holm's allowance for every slice and metric."""
    looked_at = _main_gaps(ev)
    pvalues = holm(np.concatenate([gaps.pvalue for *_, gaps in looked_at]))
    starts = np.cumsum([len(gaps.pvalue) for *_, gaps in looked_at])[:-1]
    clear = [
        (adjusted[place], -shortfall[place], order, place)
        for order, ((*_, metric, gaps), adjusted) in enumerate(
            zip(looked_at, np.split(pvalues, starts), strict=True)
        )
        for shortfall in [_shortfall(metric, gaps)]
        for place in np.flatnonzero(
            (adjusted < 1 - ev.settings.confidence) & (shortfall >= _SMALLEST_GAP)
        ).tolist()
    ]
    clearest: dict[tuple[str, int], int] = {}
    for *_, order, place in sorted(clear):
        clearest.setdefault((looked_at[order][0], place), order)
    slices = sum(map(len, ev.slices.values()))
    found = [
        _worse_slice(*looked_at[order], place, slices)
        for (_, place), order in list(clearest.items())[:_MOST_FINDINGS]
    ]
    if more := len(clearest) - len(found):
        message = f"{plural(more, 'more slice is', 'more slices are')} clearly worse as well."
        found.append(Finding("more_slices_worse", message))
    return found


def _worse_slice(
    column: str, slicing: Slicing, metric: Metric, gaps: Gaps, place: int, slices: int
) -> Finding:
    value, low, high = (figure[place] for figure in gaps.own)
    return Finding(
        "slice_worse",
        f"The model is clearly worse where {column} is {quote(slicing.values[place])} "
        f"({plural(slicing.parts[place].rows or 0, 'row')}). {metric.title} is {value:.3f} "
        f"({low:.3f} to {high:.3f}) there, against {gaps.rest[place]:.3f} elsewhere: more than "
        f"chance explains among {slices:,} slices.",
    )


def _main_gaps(ev: ModelAnalysis) -> list[tuple[str, Slicing, Metric, Gaps]]:
    if not ev.slices:
        return []
    metrics = [keys.resolve(ev.task, key) for key in keys.main_keys(ev.task)]
    slicings = {column: ev.once(Slicing, column) for column in ev.slices}
    return [
        (column, slicing, metric, slicing.gaps(metric))
        for column, slicing in slicings.items()
        for metric in metrics
    ]


def _shortfall(metric: Metric, gaps: Gaps) -> Any:
    """How much worse each slice is than the other rows."""
    return gaps.gap.value if metric.better == "lower" else -gaps.gap.value


def _columns(gaps: Gaps) -> dict[str, Any]:
    names = ("value", "low", "high", "gap", "gap_low", "gap_high", "pvalue", "pvalue_holm")
    return dict(zip(names, (*gaps.own, *gaps.gap, gaps.pvalue, holm(gaps.pvalue)), strict=True))
