"""Strict JSON, written a piece at a time."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from math import isfinite, isnan
from typing import Any

from truepos._analysis.table import ColumnTable
from truepos._report.csv import ROWS_AT_ONCE
from truepos._report.escaping import ACTIVE

_ACTIVE = re.compile(f"[{ACTIVE}]")
_NESTED = (dict, list, Iterator)


def json_pieces(document: Any, *, ascii_only: bool = False) -> Iterator[str]:
    """Whatever holds only plain values takes one line. An iterator is written as a list."""
    encode = json.JSONEncoder(ensure_ascii=ascii_only, allow_nan=False).encode

    def line(value: Any) -> str:
        return _ACTIVE.sub(lambda found: f"\\u{ord(found[0]):04x}", encode(value))

    def pieces(value: Any, indent: str) -> Iterator[str]:
        if _is_flat(value):
            yield line(value)
            return
        keyed = isinstance(value, dict)
        yield "{" if keyed else "["
        for place, item in enumerate(value):
            yield f"{',' * (place > 0)}{indent}  {line(item) + ': ' if keyed else ''}"
            yield from pieces(value[item] if keyed else item, indent + "  ")
        yield indent + ("}" if keyed else "]")

    yield from pieces(document, "\n")
    yield "\n"


def _is_flat(value: Any) -> bool:
    if not isinstance(value, dict | list):
        return not isinstance(value, Iterator)
    kinds = set(map(type, value.values() if isinstance(value, dict) else value))
    return not any(issubclass(kind, _NESTED) for kind in kinds)


def table_records(table: ColumnTable) -> Iterator[dict[str, Any]]:
    """The table's rows, made a few at a time."""

    def strict(name: str, value: float) -> Any:
        """As in a report, an infinite threshold is text."""
        if isfinite(value):
            return value
        return str(value) if name == "threshold" and not isnan(value) else None

    for start in range(0, len(table), ROWS_AT_ONCE):
        columns = [
            [strict(name, value) for value in table[name][start : start + ROWS_AT_ONCE].tolist()]
            for name in table
        ]
        yield from (dict(zip(table, row, strict=True)) for row in zip(*columns, strict=True))
