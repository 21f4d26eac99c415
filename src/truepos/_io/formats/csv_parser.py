"""Splits delimited text into cells. All rows, and any quotes, go through Arrow's parser."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

import pyarrow as pa
from pyarrow import csv

from truepos._io import arrow

# In the order that breaks a tie: commas are the likeliest to be part of a cell.
_DELIMITERS = "\t;|,"
_SAMPLED_RECORDS = 40


class Dialect(NamedTuple):
    delimiter: str = ","
    # Whether a backslash, and not only a second quote, escapes a quote.
    backslash: bool = False


class Ragged(NamedTuple):
    """A record with another number of cells than was asked for."""

    position: int
    cells: int
    text: str


class Parsed(NamedTuple):
    # An Arrow table of text. An empty line is a row of empty cells.
    table: Any
    ragged: list[Ragged]
    # The last record, if the text ends inside one of its quoted cells.
    unfinished: str


def parse(text: str, dialect: Dialect, width: int) -> Parsed:
    """Parses whole lines."""
    # Inside quotes or outside them, this ending gives the last record too many cells. So the
    # parser itself hands back the record that a block of lines has cut in two.
    ending = 'x"' + dialect.delimiter * width
    ragged: list[Ragged] = []

    def keep(row: Any) -> str:
        ragged.append(Ragged(row.number - 1, row.actual_columns, row.text))
        return "skip"

    # Most quotes after a space are doubled ones inside a cell, which open nothing.
    spaced_quote = rf'{re.escape(dialect.delimiter)} +"(?!"[^"\r\n{dialect.delimiter}])'
    if '"' in text and re.search(spaced_quote, text):
        text = _without_spaces_before_quotes(text, dialect)
    buffer = arrow.buffer_of(text, ending)
    names = list(map(str, range(width)))
    table = csv.read_csv(
        pa.BufferReader(buffer),
        csv.ReadOptions(column_names=names, block_size=buffer.size + 1, use_threads=False),
        csv.ParseOptions(
            delimiter=dialect.delimiter,
            escape_char=dialect.backslash and "\\",
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=keep,
        ),
        csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    unfinished = ragged.pop().text.removesuffix(ending)
    return Parsed(table, ragged, unfinished)


def _without_spaces_before_quotes(text: str, dialect: Dialect) -> str:
    """Arrow opens a quote only at the very start of a cell. Each quoted cell is passed whole."""
    inside = r'[^"\\]++|\\.|""' if dialect.backslash else r'[^"]++|""'
    quoted_cell = rf'(?s)([\r\n{dialect.delimiter}]) *+("(?:{inside})*+"?)'
    return re.sub(quoted_cell, r"\1\2", "\n" + text)[1:]


def count_lines(text: str) -> int:
    """The number of line ends, of any kind."""
    if "\r" not in text:
        return text.count("\n")
    return text.count("\n") + text.count("\r") - text.count("\r\n")


def rows_of(table: Any) -> list[list[str]]:
    return list(map(list, zip(*(cells.to_pylist() for cells in table.columns), strict=True)))


def widest_reading(sample: str) -> int:
    """The most cells that the first line has under any delimiter."""
    return 1 + max(map(sample.lstrip().partition("\n")[0].count, _DELIMITERS))


def first_records(sample: str, dialect: Dialect) -> list[list[str]]:
    """The first records, each with its own number of cells."""
    margin = len(sample) - len(sample.lstrip(f'\n "{_DELIMITERS}'))
    most = sample.count("\n", 0, margin) + _SAMPLED_RECORDS
    if '"' not in sample:
        return [line.split(dialect.delimiter) for line in sample.split("\n", most)[:-1]]
    width = sample[margin:].partition("\n")[0].count(dialect.delimiter) + 1
    table, ragged, _ = parse(sample, dialect, width)
    records = rows_of(table.slice(0, most))
    for position, cells, text in ragged[:most]:
        [record] = rows_of(parse(text + "\n", dialect, cells).table) or [[""]]
        records.insert(position, record)
    return records[:most]


def sniff(sample: str) -> tuple[Dialect, list[list[str]]]:
    """The dialect under which most of the first records have one width, and those records."""
    dialects = []
    for delimiter in filter(sample.__contains__, _DELIMITERS):
        # Where quotes are doubled, only a quote or the cell's end can follow a quote.
        if '\\"' in sample and re.search(rf'\\"[^"\n{delimiter}]', sample):
            dialects.append(Dialect(delimiter, backslash=True))
        dialects.append(Dialect(delimiter))
    readings = {dialect: first_records(sample, dialect) for dialect in dialects}
    fits = {dialect: _regularity(records) for dialect, records in readings.items()}
    best = max(fits, key=fits.__getitem__, default=None)
    if best is None or not fits[best][0]:
        return Dialect(), readings.get(Dialect()) or first_records(sample, Dialect())
    return best, readings[best]


def _regularity(records: list[list[str]]) -> tuple[int, int]:
    """How many records have the commonest width above one, and that width."""
    widths = [len(record) for record in records if record[0].strip() or "".join(record).strip()]
    count, width = max(((widths.count(width), width) for width in {*widths} - {1}), default=(0, 0))
    # A few cells of a lone column may hold a delimiter.
    if count and widths[0] == 1 and widths[widths.index(width) :].count(1) >= count - 1:
        return 0, 0
    return count, width
