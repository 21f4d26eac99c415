"""The threshold slider. Each stop is a true threshold, with every text and position made here."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from truepos._analysis.model import ModelAnalysis
from truepos._analysis.table import ColumnTable
from truepos._report.html import curves
from truepos._report.html.chart import Chart
from truepos._report.html.marks import Mark, mark
from truepos._report.html.matrix import Matrix, outcome_cells, outcome_matrix, own_outcomes
from truepos._report.html.sentences import positive_name
from truepos._report.series import Histogram, histogram, positive_share
from truepos._summaries.outcomes import Outcomes
from truepos.metrics._records import Metric
from truepos.metrics._registry import find

_KEYS = ("recall", "precision", "specificity", "npv", "accuracy", "f1", "mcc", "flagged_share")
_OWN = "The report's own threshold"


@dataclass(frozen=True)
class Slider:
    # For each name that an element of the page follows, its value at every stop.
    stops: dict[str, list[str]]
    start: int
    matrix: Matrix
    figures: list[tuple[Metric, Mark]]
    charts: list[Chart]
    fixed_charts: list[Chart]


def slider_of(ev: ModelAnalysis, asked: Sequence[str]) -> Slider | None:
    if ev.pos_label is None or not ev.task.has_scores:
        return None
    shown = list(dict.fromkeys([*_KEYS, *(key for key in asked if find(key).rate)]))
    wanted = list(dict.fromkeys([*shown, *curves.DRAWN_KEYS]))
    table = curves.threshold_table(ev, wanted, bands=True)
    columns, start, status = _stops(ev, table, wanted)
    stops = _status(columns["threshold"], start, status, ev.threshold is not None)

    counts = zip(*(columns[name] for name in Outcomes._fields), strict=True)
    matrices = [outcome_cells(*four) for four in counts]
    for cells in zip(*(first + second for first, second in matrices), strict=True):
        for part in ("amount", "share", "style"):
            stops[f"{cells[0].outcome}.{part}"] = [getattr(cell, part) for cell in cells]

    figures = []
    for metric in map(find, shown):
        ranges = zip(*(columns[metric.key + end] for end in ("", "_low", "_high")), strict=True)
        marks = [mark(value, low, high, metric.range) for value, low, high in ranges]
        for part in Mark._fields[:-1]:
            stops[f"{metric.key}.{part}"] = [getattr(one, part) for one in marks]
        figures.append((metric, marks[start]))

    subject = f"{positive_name(ev)} rows"
    charts, bins = [], histogram(ev)
    for name, (chart, x, y) in _charts(ev, table, bins, subject).items():
        across, up = columns[x], columns[y] if y else [0.0] * len(matrices)
        chart.mark(across[start], up[start], "ink", "Threshold", "dot" if y else "cut", name)
        stops |= {f"{name}.{part}": texts for part, texts in chart.places(across, up).items()}
        charts.append(chart)
    fixed = [curves.gain_chart(table, subject), curves.separation_chart(ev, table, bins)]
    if not ev.task.improper:
        fixed = [curves.calibration_chart(ev), curves.benefit_chart(ev), *fixed]
    return Slider(stops, start, outcome_matrix(ev, matrices[start]), figures, charts, fixed)


def _stops(
    ev: ModelAnalysis, table: ColumnTable, wanted: Sequence[str]
) -> tuple[dict[str, list[float]], int, str]:
    """The table's columns from the lowest threshold up, the starting stop, and what that is."""
    columns = {name: table[name][::-1].tolist() for name in table}
    if (threshold := ev.threshold) is None:
        balance = np.nan_to_num(np.add(columns["recall"], columns["specificity"]))
        return columns, int(balance.argmax()), "A start that balances recall and specificity"
    own = {"threshold": threshold, **dict(zip(Outcomes._fields, own_outcomes(ev), strict=True))}
    for key in wanted:
        own |= {key: ev[key].value, f"{key}_low": ev[key].low, f"{key}_high": ev[key].high}
    # By what is flagged, not by value: a threshold is compared in the scores' own type.
    flagged = table["tp"] + table["fp"]
    same = np.isclose(flagged, own["tp"] + own["fp"], rtol=1e-13, atol=0)
    start = int(np.count_nonzero((flagged > own["tp"] + own["fp"]) & ~same))
    for name, column in columns.items():
        column[start : start + int(same.any())] = [own[name]]
    return columns, start, _OWN


def _status(thresholds: list[float], start: int, status: str, own: bool) -> dict[str, list[str]]:
    texts = [repr(threshold) for threshold in thresholds]
    moved = f"Moved from the report's {texts[start]}" if own else "Moved from the start"
    return {
        "threshold": texts,
        "status": [status if place == start else moved for place in range(len(texts))],
    }


def _charts(
    ev: ModelAnalysis, table: ColumnTable, bins: Histogram, subject: str
) -> dict[str, tuple[Chart, str, str | None]]:
    """Each with the columns that place its marker; an upright line needs no second one."""
    tables = {"Model": table}
    precision = curves.precision_chart(tables, subject, positive_share(ev))
    return {
        "roc": (curves.roc_chart(tables, subject), "fpr", "recall"),
        "pr": (precision, "recall", "precision"),
        "scores": (curves.distribution_chart(ev, bins), "threshold", None),
        "trade": (curves.trade_off_chart(table, bins), "threshold", None),
    }
