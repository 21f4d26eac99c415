"""Refuses a row of a text table that may be totals. No such row is ever left out."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from truepos._data.labels.spelling import number_in, tidy
from truepos._errors import InputError, quote
from truepos._io import arrow
from truepos._io.columns.header import Header
from truepos._io.formats.csv_parser import rows_of
from truepos._io.formats.first_row import are_numbers, as_name, switch
from truepos._io.formats.text_columns import byte_set, passes, rows_where, starts_with
from truepos._io.tables import Wanted
from truepos._types import Array

_SUMS = {"total", "totals", "subtotal", "subtotals", "grand total", "sum", "summe", "gesamt"}
_SUMS |= {"合计", "总计", "小计", "合計", "小計"}
_TITLES = _SUMS | {"average", "avg", "mean", "median", "overall", "count", "平均"}
_STARTS_TITLE = byte_set(
    case(word).encode()[0] for word in [" ", *_TITLES] for case in (str.lower, str.upper)
)
_CONTINUES_TITLE = byte_set(
    case(word).encode()[1] for word in _TITLES for case in (str.lower, str.upper)
)
_TITLE = rf"(?i)^\s*({'|'.join(sorted(_TITLES))})[:：\s]*$"
_FIGURES = re.compile(r"[\d\s.,%eE+-]*")
# A title in more rows of one block than this is a value, and those rows are enough to show it.
_MOST_EXAMINED = 100


class TotalsCheck:
    """Looks at the rows that hold a title such as `Total`, and otherwise only figures.

    Such a row is refused if the title stands in a column of numbers, if a column of 0 and 1 holds
    a sum or a mean there, or if it closes the table under a word for a sum that no other row has.
    """

    def __init__(self, header: Header, wanted: Sequence[Wanted], declared: Collection[str]) -> None:
        self._header, self._declared = header, declared
        self._wanted = [column.position for column in wanted]
        # In these columns a title may be a class, whatever the other cells of its row hold.
        self._of_classes = {column.position for column in wanted if column.categorical}
        self._title_rows: Counter[str] = Counter()
        # The titled rows that follow one another up to the latest: their numbers and titles.
        self._run: list[tuple[int, str]] = []

    @cached_property
    def _first_cells(self) -> list[tuple[str, ...]]:
        """The columns of the first rows that are neither titled nor the header."""
        names, width = self._header.names, len(self._header.names)
        rows = [
            row[:width]
            for row in self._header.rows_below
            if len(row) >= width and row[:width] != names and _title(row) is None
        ]
        return list(zip(*rows, strict=True)) or [()] * width

    def checked(self, tables: Iterable[Any]) -> Iterator[Any]:
        rows, last = 0, None
        for table in tables:
            titled = np.zeros(len(table), bool)
            for index in range(min(2, table.num_columns)):
                titled |= _titled(table, index)
            for position in np.flatnonzero(titled)[-_MOST_EXAMINED:].tolist():
                self._examine(rows_of(table.slice(position, 1))[0], rows + position + 1)
            rows, last = rows + len(table), table.slice(len(table) - 1)
            yield table
        if self._run and self._run[-1][0] == rows:
            for number, title in self._run:
                if as_name(title) in _SUMS and self._title_rows[as_name(title)] == 1:
                    raise self._error(number, title)
        if last is not None:
            self._examine_last(rows_of(last)[0], rows)

    def _examine(self, row: Sequence[str], number: int) -> None:
        index = next(index for index, cell in enumerate(row) if cell.strip())
        self._title_rows[as_name(row[index])] += 1
        title = _title(row)
        if title is None or title in self._declared or not re.search(r"\d", "".join(row)):
            return
        if are_numbers(self._first_cells[index]) or (
            index not in self._of_classes and self._holds_summary(row, number)
        ):
            raise self._error(number, title)
        follows = bool(self._run) and self._run[-1][0] == number - 1
        self._run = [*(self._run[-_MOST_EXAMINED:] if follows else ()), (number, title)]

    def _examine_last(self, row: Sequence[str], number: int) -> None:
        """A spreadsheet's sums may have no title, and pandas calls them "All"."""
        title = tidy(row[0])
        if title:
            titled = as_name(title).partition(" ")[0] in (*_SUMS, "all")
        else:
            titled = any(self._first_cells[0]) and all(self._first_cells[0][: number - 1])
        if titled and 0 not in self._of_classes and self._holds_summary(row, number):
            raise self._error(number, title)

    def _holds_summary(self, row: Sequence[str], number: int) -> bool:
        """Whether a used column that began with only 0 and 1 holds a mean or a sum in this row."""
        for index in self._wanted:
            above = [number_in(cell.strip()) for cell in self._first_cells[index][: number - 1]]
            figure = number_in(row[index].strip())
            if set(above) != {0, 1} or figure in (0, 1, None) or tidy(row[index]) in self._declared:
                continue
            if isinstance(figure, float) or (figure or 0) >= above.count(1):
                return True
        return False

    def _error(self, number: int, title: str) -> InputError:
        start = quote(title) if title else "an empty cell"
        return InputError(
            f"{self._header.origin}: data row {number:,} starts with {start} and looks like a row "
            f"of totals. Remove it or, if it is data, pass {switch('as_written')}."
        )


def _titled(table: Any, index: int) -> Array:
    """Which cells of a column are titles. Each test leaves fewer cells for a slower one."""
    likely = starts_with(table, index, _STARTS_TITLE)
    if likely.any() and not arrow.is_small_job(table):
        likely &= starts_with(table, index, _CONTINUES_TITLE, skipping=1) | starts_with(
            table, index, byte_set(b" ")
        )
        if likely.any():
            import pyarrow.compute as pc

            cells = rows_where(table.select([index]), likely).column(0).chunk(0)
            likely[likely] = arrow.values(pc.match_substring_regex(cells, _TITLE))
    return passes(table, index, _is_title, likely)


def _is_title(cell: str) -> bool:
    return as_name(cell).rstrip(":：") in _TITLES


def _title(row: Sequence[str]) -> str | None:
    """The word that starts a row such as `Total,50,33`."""
    cells = filter(str.strip, row)
    first = next(cells, "")
    if _is_title(first) and all(_FIGURES.fullmatch(cell) or _is_title(cell) for cell in cells):
        return tidy(first).rstrip(":：")
    return None
