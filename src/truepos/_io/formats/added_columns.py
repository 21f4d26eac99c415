"""Columns that belong to a file but are not stored among its rows."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from truepos._io import arrow
from truepos._io.columns.header import described
from truepos._io.ledger import Ledger
from truepos._io.tables import Cells, FileTable, Kind, Wanted


class Added(NamedTuple):
    kind: Kind
    # Gives the cells of a range of rows.
    cells: Callable[[range], Cells]


def constant(text: str) -> Added:
    """A column with the same text in every row, such as a partition's value."""

    def cells(rows: range) -> Cells:
        codes = arrow.from_numpy(np.zeros(len(rows), np.int32))
        return pa.DictionaryArray.from_arrays(codes, arrow.from_texts([text]))

    return Added("text", cells)


def counting(start: int, step: int) -> Added:
    """A column of evenly spaced whole numbers, such as pandas' `RangeIndex`."""
    return Added(
        "number", lambda rows: arrow.from_numpy(start + step * np.arange(rows.start, rows.stop))
    )


def with_columns(table: FileTable, columns: Mapping[str, Added]) -> FileTable:
    """The table and these columns. A stored column wins over one of the same name."""
    added = {name: column for name, column in columns.items() if table.header.find(name) is None}
    return _Widened(table, added) if added else table


class _Widened(FileTable):
    def __init__(self, table: FileTable, added: Mapping[str, Added]) -> None:
        self._table, self._added, self._first_row = table, list(added.values()), 0
        self.origin, self.notes, self.part = table.origin, table.notes, table.part
        self.looked_for, self.range_index = table.looked_for, table.range_index
        self.header = replace(table.header, names=[*table.header.names, *added])
        self.kinds = [*table.kinds, *(column.kind for column in self._added)]

    def estimated_rows(self) -> int:
        return self._table.estimated_rows()

    def split(self, rows: int) -> Sequence[range | None]:
        return self._table.split(rows)

    def restrict(self, rows: range) -> None:
        self._table.restrict(rows)
        self._first_row = rows.start

    def read(self, wanted: Sequence[Wanted], ledger: Ledger) -> Iterator[Sequence[Cells]]:
        width, rows = len(self._table.kinds), range(self._first_row)
        stored = [column for column in wanted if column.position < width]
        # Some stored column must be read, to show which rows there are.
        stored = stored or [Wanted(0, described(self.header.names[0]))]
        for part in self._table.read(stored, ledger):
            rows, cells = range(rows.stop, rows.stop + len(part[0])), iter(part)
            yield [
                next(cells)
                if column.position < width
                else self._added[column.position - width].cells(rows)
                for column in wanted
            ]
