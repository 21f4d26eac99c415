"""Leaves out the rows of a text table that cannot be data: empty rows and copies of the header."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from truepos._data.inference.role_names import conventional_role
from truepos._data.labels.spelling import tidy
from truepos._errors import InputError, listing
from truepos._io.formats.csv_parser import rows_of
from truepos._io.formats.first_row import Copies, TableStart, as_name, is_word, switch
from truepos._io.formats.text_columns import byte_set, passes, rows_where, starts_with
from truepos._io.ledger import Ledger
from truepos._types import Array

_NUMBER_START = re.compile(r"[\d+.-]")
_VISIBLE = byte_set(range(ord("!"), ord("~") + 1))
_STARTS_NUMBER = byte_set(b"0123456789+-.")


class RowScreen:
    """Takes out what is certainly no data, and refuses a row that may be a header.

    The first byte of one column rules out most rows; only the rest are looked at whole.
    """

    def __init__(
        self,
        start: TableStart,
        wanted: Sequence[int],
        declared: Collection[str],
        ledger: Ledger,
        keep_empty: bool,
    ) -> None:
        self._origin, self._copies = start.header.origin, start.copies
        self._declared, self._ledger, self._keep_empty = declared, ledger, keep_empty
        self._first, self._names = start.first_rows, start.first_rows.names
        # A column in which no header, and no empty row, starts as its numbers do.
        telltales = (
            index
            for index in filter(self._first.holds_numbers, range(len(self._names)))
            if _NUMBER_START.match(self._first.column(index)[0])
            and (self._copies is Copies.DATA or not _NUMBER_START.match(self._names[index]))
        )
        self._telltale = next(telltales, None)
        self._probed = wanted[:2]

    def data_rows(self, tables: Iterable[Any]) -> Iterator[Any]:
        # Empty rows count only once a row follows them.
        waiting: list[Any] = []
        for table in filter(len, tables):
            empty, headers = self._empty_rows_and_headers(table)
            end = 0 if empty.all() else len(table) - int(empty[::-1].argmin())
            if end:
                self._ledger.skipped["headers_skipped"] += int(np.count_nonzero(headers))
                if self._keep_empty:
                    yield from waiting
                else:
                    among = sum(map(len, waiting)) + int(np.count_nonzero(empty[:end]))
                    self._ledger.skipped["empty_rows_skipped"] += among
                waiting = []
                skipped = (headers if self._keep_empty else headers | empty)[:end]
                if len(rows := rows_where(table.slice(0, end), ~skipped)):
                    yield rows
            if end < len(table):
                waiting.append(table.slice(end))
        self._ledger.margins += sum(map(len, waiting))

    def _empty_rows_and_headers(self, table: Any) -> tuple[Array, Array]:
        if self._telltale is None:
            suspect = np.ones(len(table), bool)
        else:
            suspect = ~starts_with(table, self._telltale, _STARTS_NUMBER)
        headers = np.zeros(len(table), bool)
        if not suspect.any():
            return suspect, headers
        empty = suspect & ~starts_with(table, self._probed[0], _VISIBLE)
        for index in [*self._probed, *range(table.num_columns)]:
            if empty.any():
                empty = passes(table, index, lambda cell: not cell.strip(), empty)
        if self._copies is Copies.DATA:
            return empty, headers
        named = np.zeros(len(table), bool)
        for index in self._probed:
            named |= passes(table, index, self._is_name, suspect & ~empty)
        if named.any():
            rows = list(map(tuple, rows_of(rows_where(table, named))))
            verdicts = {row: self._is_header(row) for row in dict.fromkeys(rows)}
            headers[named] = [verdicts[row] for row in rows]
        return empty, headers

    def _is_name(self, cell: str) -> bool:
        name = as_name(cell)
        return name in self._names or conventional_role(name) is not None

    def _is_header(self, row: Sequence[str]) -> bool:
        """Whether the row certainly repeats the header. One that may be a header is refused."""
        cells = list(map(as_name, row))
        if cells == self._names and self._copies is Copies.HEADERS:
            return True
        if all(tidy(cell) in self._declared for cell in row):
            return False
        if cells == self._names:
            raise self._may_be_header(row, "a copy of the header", "Remove the copies")
        if self._is_other_header(cells):
            fix = "Save each table as a file of its own, and give all the files"
            raise self._may_be_header(row, "a second header, which differs from the first", fix)
        return False

    def _is_other_header(self, cells: list[str]) -> bool:
        """Whether a row holds only names, and such as the first rows do not have for values."""
        if not all(is_word(cell) or cell in ("", *self._names) for cell in cells):
            return False
        others = [row for row in self._first.rows if row != cells]
        new = {
            cell
            for index, cell in enumerate(cells)
            if is_word(cell) and all(row[index] != cell for row in others)
        }
        shared, roles = new.intersection(self._names), set(map(conventional_role, new)) - {None}
        among_numbers = any(
            is_word(cell) and self._first.holds_numbers(index) for index, cell in enumerate(cells)
        )
        return max(len(shared), len(roles)) >= (1 if among_numbers else 2)

    def _may_be_header(self, row: Sequence[str], kind: str, fix: str) -> InputError:
        return InputError(
            f"{self._origin}: the row {listing(list(map(tidy, row)), 6)} may be {kind}. {fix} or, "
            f"if that row is data, pass {switch('as_written')}."
        )
