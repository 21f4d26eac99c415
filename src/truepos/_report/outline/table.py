"""A curve's table."""

from __future__ import annotations

from truepos._analysis.wording import amount
from truepos._api.table import Table
from truepos._report.figures import figure
from truepos._report.outline.blocks import Grid

_AMOUNTS = frozenset(["tp", "fp", "fn", "tn", "rows", "positives", "negatives", "group"])


def table_grid(title: str, table: Table, notes: list[str]) -> Grid:
    """Thresholds keep every digit, so that each reproduces its row."""

    def cells(name: str) -> list[str]:
        shown = repr if name == "threshold" else amount if name in _AMOUNTS else figure
        return [shown(value) for value in table[name].tolist()]

    return Grid(title, table.columns, list(zip(*map(cells, table), strict=True)), ">", notes)
