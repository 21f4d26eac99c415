"""A curve's table."""

from __future__ import annotations

from truepos._analysis.table import ColumnTable
from truepos._report.figures import figure
from truepos._report.outline.blocks import Grid
from truepos._report.sentences.words import amount

_AMOUNTS = frozenset(["tp", "fp", "fn", "tn", "rows", "positives", "negatives", "group"])


def table_grid(title: str, table: ColumnTable, notes: list[str]) -> Grid:
    """Thresholds keep every digit, so that each reproduces its row."""

    def cells(name: str) -> list[str]:
        shown = repr if name == "threshold" else amount if name in _AMOUNTS else figure
        return [shown(value) for value in table[name].tolist()]

    return Grid(title, table.columns, list(zip(*map(cells, table), strict=True)), ">", notes)
