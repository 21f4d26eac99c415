"""Any table of columns, for a notebook."""

from __future__ import annotations

from collections.abc import Sequence
from math import isnan
from typing import Any

from truepos._analysis.table import ColumnTable, float_text
from truepos._report.language import _
from truepos._report.model import Block, Cell, Name, Number, Paragraph, Report, Section, TableBlock


def _number_text(value: float) -> str:
    return _("undefined") if isnan(value) else float_text(value)


def table_report(table: ColumnTable, most: int, notes: Sequence[str]) -> Report:
    def cells(name: str) -> list[Cell]:
        values: list[Any] = table[name][:most].tolist()
        if (kind := table[name].dtype.kind) not in "iuf":
            return [Name("" if value is None else value) for value in values]
        return [Number(_number_text(value) if kind == "f" else str(value)) for value in values]

    rows = list(zip(*map(cells, table), strict=True))
    blocks: list[Block] = [TableBlock("", [*map(Name, table)], rows)] if rows else []
    if len(table) > most or not rows:
        words = _("Shown: the first {shown} of {count:,} rows.") if rows else _("No rows.")
        blocks.append(Paragraph(words.format(shown=most, count=len(table))))
    return Report([Section("table", "", [*blocks, *map(Paragraph, notes)])])
