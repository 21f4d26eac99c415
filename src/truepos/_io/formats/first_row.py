"""Which row of a text table names its columns, and whether that row could as well be data."""

from __future__ import annotations

import re
from collections.abc import Sequence
from enum import Enum, auto
from functools import cached_property, lru_cache
from itertools import islice
from operator import ne
from typing import NamedTuple

from truepos._data.inference.role_names import conventional_role
from truepos._data.labels.spelling import ABSENT_WORDS, number_in
from truepos._errors import InputError, listing, on_command_line
from truepos._io.columns.header import Header, is_index, loose
from truepos._io.files import Files

_FIRST_ROWS = 20
_LONGEST_NAME = 2**17


class Copies(Enum):
    """What a lower row is that equals the header."""

    HEADERS = auto()
    DATA = auto()
    UNCLEAR = auto()


class FirstRows:
    """The first whole rows that differ from the header, with their cells as names.

    Most tables are judged by a column or two, so each is worked out when it is asked for.
    """

    def __init__(self, header: Header) -> None:
        self.names = list(map(as_name, header.names))
        self._rows = [
            row
            for row in header.rows_below
            if len(row) >= len(self.names) and any(map(ne, map(as_name, row), self.names))
        ]
        self._holds_numbers: dict[int, bool] = {}

    def column(self, index: int) -> list[str]:
        return [as_name(row[index]) for row in self._rows]

    def holds_numbers(self, index: int) -> bool:
        if index not in self._holds_numbers:
            self._holds_numbers[index] = are_numbers(self.column(index))
        return self._holds_numbers[index]

    @cached_property
    def rows(self) -> list[list[str]]:
        return [list(map(as_name, row[: len(self.names)])) for row in self._rows]


class TableStart(NamedTuple):
    header: Header
    first_rows: FirstRows
    # The records before the first row of data, and how many of those are titles.
    records_above: int
    titles: int
    # The cells in a record, with those that a trailing separator adds.
    width: int
    copies: Copies
    # Whether the header's cells would fit in as the first row of data.
    may_be_data: bool = False


def table_start(origin: str, records: list[list[str]], options: Files) -> TableStart:
    """Finds the header among the first records."""
    filled = ((at, cells) for at, cells in enumerate(records) if any(map(str.strip, cells)))
    rows = list(islice(filled, _FIRST_ROWS))
    if not rows or (max(map(len, rows[0][1])) > _LONGEST_NAME and not options.no_header):
        raise InputError(
            f"{origin} does not start with a row of column names. Add one, "
            "or check it for a quote that is never closed."
        )
    if options.no_header:
        names = list(map(str, range(len(rows[0][1]))))
        header = Header(origin, names, [cells for _, cells in rows])
        return TableStart(header, FirstRows(header), 0, 0, len(names), Copies.DATA)
    titles = 0
    # Most first rows fill over half of the widest row, and then the others need no counting.
    if not options.as_written and _is_title(rows[0][1], max(len(cells) for _, cells in rows)):
        fullest = max(_filled(cells) for _, cells in rows)
        titles = next(n for n, (_, cells) in enumerate(rows) if not _is_title(cells, fullest))
    position, names = rows[titles]
    below = [cells for _, cells in rows[titles + 1 :]]
    if below and len(names) > 1 and _is_rule(below[0]) and not options.as_written:
        position, below = rows[titles + 1][0], below[1:]
    narrowest = min(map(len, below), default=len(names))
    # A separator at the end of the header, or of every row, adds no column.
    while not names[-1].strip() and len(names) > narrowest:
        names.pop()
    advice = "Separate cells with commas, semicolons, tabs or |." if len(names) == 1 else ""
    header, width = Header(origin, names, below, advice), max(len(names), narrowest)
    first = FirstRows(header)
    copies, may_be_data = (Copies.DATA, False) if options.as_written else _judged(first, below)
    return TableStart(header, first, position + 1, titles, width, copies, may_be_data)


def refuse_unconfirmed(header: Header, asked: Sequence[str]) -> None:
    """Refuses a header that may be data, unless the user has called one of its columns by a word.

    A number confirms nothing, since it may be meant as a column's position.
    """
    for item in asked:
        name = item if header.find(item) is not None else item.rpartition("=")[2]
        found = header.matching(name) if "*" in name else header.positions(name)
        if found and is_word(as_name(name.replace("*", ""))):
            return
    raise InputError(
        f"{header.origin}: the first row ({listing(list(map(str.strip, header.names)), 6)}) could "
        f"be the header or a row of data. If it is data, pass {switch('no_header')}, and name the "
        f"columns 0, 1 and so on. If it is the header, pass {switch('as_written')}."
    )


def switch(name: str) -> str:
    """One of the switches of `Files`, as this user would turn it on."""
    if on_command_line.get():
        return "--" + name.replace("_", "-")
    return f"truepos.Files(path, {name}=True)"


@lru_cache(1024)
def as_name(cell: str) -> str:
    """A cell as it is compared with the header's."""
    cell = cell.replace("\r\n", "\n").replace("\r", "\n")
    # Concatenated files leave a byte order mark before the name and its quotes.
    return loose(cell.lstrip("\ufeff").strip('"'))


def is_word(name: str) -> bool:
    return bool(name) and number_in(name) is None and name not in ABSENT_WORDS


def are_numbers(cells: Sequence[str]) -> bool:
    """Whether a column's filled cells are numbers, but for a few."""
    filled = [text for cell in cells if (text := cell.strip().lower()) and text not in ABSENT_WORDS]
    return 4 * sum(not is_word(text) for text in filled) > 3 * len(filled)


def _judged(first: FirstRows, below: list[list[str]]) -> tuple[Copies, bool]:
    """What a copy of the header would be, and whether the header itself may be data."""
    names = first.names
    for index, name in enumerate(names):
        if not is_word(name) or name in first.column(index):
            continue
        # No row of data has a word in a column of numbers, or is called `prediction`.
        if first.holds_numbers(index) or (len(name) > 1 and conventional_role(name)):
            return Copies.HEADERS, False
    columns = list(map(first.column, range(len(names))))
    if is_index(names[0]) and len(names) > 1 and all(columns[0]) and are_numbers(columns[0]):
        return Copies.HEADERS, False
    if names == list(map(str, range(len(names)))):
        # pandas numbers the columns of a frame that was given no names.
        fits = all(are_numbers(cells) or not any(cells) for cells in columns)
        return Copies.DATA if fits else Copies.UNCLEAR, False
    numbers = [number for name in names if type(number := number_in(name)) in (int, float)]
    # Score columns are often named for classes that count from 0 or from 1.
    counts_up = len(numbers) > 1 and any(
        numbers == list(range(first, first + len(numbers))) for first in (0, 1)
    )
    values = set().union(*columns)
    if below and all(name in values or not is_word(name) for name in names):
        return Copies.DATA, True
    has_figure = bool(numbers) and not counts_up and not any(map(conventional_role, names))
    return Copies.UNCLEAR, bool(below) and has_figure


def _filled(cells: list[str]) -> int:
    return len(cells) - list(map(str.strip, cells)).count("")


def _is_rule(cells: list[str]) -> bool:
    """Whether the row is the line of dashes that Markdown and SQL shells put under a header."""
    return all(re.fullmatch(r"\s*(:?-{2,}:?\s*)?", cell) for cell in cells) and any(
        "---" in cell for cell in cells
    )


def _is_title(cells: list[str], fullest: int) -> bool:
    """Whether a row fills too little of the table's width to be its header."""
    unnamed_index = not cells[0].strip()
    return 2 * (_filled(cells) + unnamed_index) <= fullest
