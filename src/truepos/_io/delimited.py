"""CSV, TSV and the like."""

from __future__ import annotations

import csv
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from truepos._data.batch import Chunk, LabelColumn
from truepos._data.roles import ColumnRole
from truepos._data.spelling import tidy
from truepos._errors import InputError, option, plural, quote
from truepos._io.cells import ParsedNumbers, blank_rows
from truepos._io.names import Header
from truepos._io.tables import Field, QueriedTable, Wanted
from truepos._io.text import TextFile
from truepos._io.workspace import QueryError, Workspace, literal, path_literal
from truepos._limits import MAX_LINE_BYTES

_FIRST_ROWS = 20
# Buffers must be larger than a line, and small ones keep more threads busy in less memory.
_USUAL_LINE_BYTES = 2**21
_SNIFFED_LETTERS = 2**15
_TOTAL = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|合计|总计|合計):?", re.IGNORECASE)


class DelimitedTable(QueriedTable):
    """Read strictly, so that no row is lost or shifted.

    The quick first reading stops at mixed line ends, very long lines, blank rows and the repeated
    headers of concatenated files. It then goes on in a tidied copy, with larger buffers.
    """

    def __init__(
        self,
        workspace: Workspace,
        file: TextFile,
        declared: Collection[str],
        delimiter: str | None = None,
    ) -> None:
        super().__init__(workspace, file.origin)
        self._file, self._is_tidy = file, False
        self._delimiter, self._escape = (delimiter, '"') if delimiter else self._sniff()
        self._read_header()
        self._refuse_totals_row(declared)

    def estimated_rows(self) -> int | None:
        lines = self._file.estimated_count(b"\n") or self._file.estimated_count(b"\r")
        return lines and lines - 1

    def scan(self, places: Collection[int]) -> str:
        columns = ", ".join(f"c{place}: 'VARCHAR'" for place in range(len(self.fields)))
        # A buffer becomes a batch, which should have many rows however wide it is.
        usual = min(_USUAL_LINE_BYTES * (1 + len(places) // 32), MAX_LINE_BYTES)
        longest = MAX_LINE_BYTES if self._is_tidy else usual
        scan = (
            f"read_csv({self._file.arguments()}, auto_detect = false, header = true, "
            f"skip = {self._lines_above}, delim = {literal(self._delimiter)}, quote = '\"', "
            f"escape = {literal(self._escape)}, comment = '', allow_quoted_nulls = false, "
            f"strict_mode = true, max_line_size = {longest}, "
            f"buffer_size = {2 * longest}, columns = {{{columns}}})"
        )
        # With one column, DuckDB takes an empty line for a row.
        return scan if len(self.fields) > 1 else f"(FROM {scan} WHERE c0 IS NOT NULL)"

    def exact_scan(self, places: Collection[int]) -> str:
        self._tidy()
        return self.scan(places)

    def chunks(self, wanted: Mapping[ColumnRole, Wanted]) -> Iterator[Chunk]:
        done = 0
        if not self._is_tidy:
            with suppress(QueryError):
                for chunk in self.chunks_from(0, wanted):
                    if _has_blank_row(chunk) or self._holds_names(chunk, wanted):
                        break
                    done += len(next(iter(chunk.values())))
                    yield chunk
                else:
                    return
        self._tidy()
        try:
            yield from self.chunks_from(done, wanted)
        except QueryError as error:
            raise self.explained(error) from None

    def explained(self, error: QueryError) -> InputError:
        try:
            # A stream cuts its message short, and the cause comes last. A query does not.
            self.workspace.rows(f"SELECT count(c0) FROM {self.scan([0])}")
        except QueryError as whole:
            error = whole
        text = str(error)
        if re.search("Maximum line size", text, re.IGNORECASE):
            return self._file.line_too_long()
        line = re.search(r"CSV Error on Line: (\d+)(?:\nOriginal Line: (.*))?", text)
        if line is None:
            return super().explained(error)
        place = f"{self.origin}: line {int(line[1]):,}" + (f" ({quote(line[2])})" * bool(line[2]))
        if cells := re.search(r"Expected Number of Columns: (\d+) Found: (\d+)", text):
            expected, found = map(int, cells.groups())
            if found < expected:
                return InputError(
                    f"{place} has {plural(found, 'cell')}, but the header has {expected:,}. "
                    "Complete the line, or remove it if it is not data."
                )
            return InputError(
                f"{place} has more cells than the header's {expected:,}. Name every column, put "
                f"quotes round cells that hold {quote(self._delimiter)}, and use decimal points."
            )
        if "unterminated quote" in text:
            return InputError(
                f"{place} has a quote that is not closed at the end of its cell. "
                'Close it, and write a quote inside a cell as "".'
            )
        return super().explained(error)

    def _holds_names(self, chunk: Chunk, wanted: Mapping[ColumnRole, Wanted]) -> bool:
        """Whether every column holds its own name, as where the header is repeated."""
        for role, column in chunk.items():
            cells = column.unparsed if isinstance(column, ParsedNumbers) else column
            name = tidy(self.header.names[wanted[role].place])
            if not isinstance(cells, LabelColumn) or not any(
                name in tidy(str(cell)) for cell in cells.values
            ):
                return False
        return True

    def _tidy(self) -> None:
        if self._is_tidy:
            return
        junk = r"[^\S\n]++"
        if len(self.fields) > 1:
            delimiter = re.escape(self._delimiter)
            names = f"{delimiter} *".join(f'"?{re.escape(name)}"?' for name in self.header.names)
            junk = rf'(?:[^\S\n]|{delimiter}|"")++|\ufeff?{names}{delimiter}*'
        self._file, self._is_tidy = self._file.tidied(junk, self._lines_above + 1), True

    def _sniff(self) -> tuple[str, str]:
        """The delimiter, and the character that escapes a quote."""
        # The sniffer gets a tidy sample, since odd line ends and blank rows mislead it.
        with self._file.reading() as text:
            sample = text.read(_SNIFFED_LETTERS) + self._file.line(text)
        if "\0" in sample.partition("\n")[0]:
            raise self._file.undecodable()
        if not sample.strip():
            raise self._file.empty()
        with self.workspace.writing() as path:
            size = path.write_bytes(re.sub(r"(?m)^[^\S\n]*+\n", "", sample).encode()) + 1024
        # A quote that is never closed hides the columns; reading will say where it is.
        for quote_mark in ('"', ""):
            try:
                [(delimiter, escape, columns)] = self.workspace.rows(
                    f"SELECT Delimiter, Escape, len(Columns) FROM sniff_csv({path_literal(path)}, "
                    f"all_varchar = true, quote = '{quote_mark}', comment = '', "
                    f"ignore_errors = true, max_line_size = {size}, buffer_size = {2 * size})"
                )
            except QueryError as error:
                if quote_mark:
                    continue
                raise super().explained(error) from None
            if columns > 1:
                return delimiter, escape if escape == "\\" else '"'
        return ",", '"'

    def _read_header(self) -> None:
        rows = self._first_rows()
        if not rows:
            raise self._file.empty()
        fullest = max(_filled(cells) for _, cells in rows)
        titles = next(place for place, row in enumerate(rows) if not _is_title(row[1], fullest))
        self._lines_above, names = rows[titles]
        below = [cells for _, cells in rows[titles + 1 :]]
        # A separator at the end of the header alone adds no column.
        while not names[-1].strip() and below and len(names) > min(map(len, below)):
            names.pop()
        advice = "Separate cells with commas, semicolons, tabs or |." if len(names) == 1 else ""
        if any(re.fullmatch(r"[+-]?\d*\.\d+", name.strip()) for name in names):
            advice = "The first row looks like data: if it is, put a row of column names above it."
            self.notes = [f"{self.origin}: {advice[0].lower()}{advice[1:]}"]
        self.header = Header(self.origin, names, below, advice)
        self.fields = [Field("text", f"c{place}") for place in range(len(names))]
        if titles:
            skipped = f"{self.origin}: skipped {plural(titles, 'row')} above the header."
            self.notes = [skipped, *self.notes]

    def _first_rows(self) -> list[tuple[int, list[str]]]:
        """Rows that are not blank, each with the number of lines above it."""
        rows: list[tuple[int, list[str]]] = []
        with self._file.reading() as text:
            reader = self._reader(iter(lambda: self._file.line(text), ""))
            lines_above = 0
            try:
                for cells in reader:
                    if _filled(cells):
                        rows.append((lines_above, cells))
                    if len(rows) == _FIRST_ROWS:
                        break
                    lines_above = reader.line_num
            except csv.Error:  # a very long cell ends the look
                if not rows:
                    raise InputError(
                        f"{self.origin} does not start with a row of column names. Add one, "
                        "or check it for a quote that is never closed."
                    ) from None
        return rows

    def _reader(self, lines: Iterable[str]) -> Any:
        return csv.reader(lines, delimiter=self._delimiter, skipinitialspace=True)

    def _refuse_totals_row(self, declared: Collection[str]) -> None:
        lines = [line for line in self._file.last_lines() if line.strip(f' "{self._delimiter}')]
        if not lines:
            return
        first, *others = [tidy(cell) for cell in next(self._reader(lines[-1:]))]
        if (
            _TOTAL.fullmatch(first)
            and first not in declared
            and all(re.fullmatch(r"[\d\s.,%eE+-]*", cell) for cell in others)
            and not any(first in line for line in lines[:-1])
        ):
            raise InputError(
                f"{self.origin}: the last row starts with {quote(first)} and looks like a row of "
                f"totals. Remove it or, if that is a class, list the classes in {option('labels')}."
            )


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _is_title(cells: list[str], fullest: int) -> bool:
    """Whether a row fills too little of the table's width to be its header."""
    unnamed_index = not cells[0].strip()
    return 2 * (_filled(cells) + unnamed_index) <= fullest


def _has_blank_row(chunk: Chunk) -> bool:
    marks = []
    for column in chunk.values():
        if (blank := blank_rows(column)) is None:
            return False
        marks.append(blank)
    return bool(np.logical_and.reduce(marks).any())
