"""Follows the ids of some early rows through all the data, to see how often each comes again."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from truepos._data.containers import frames
from truepos._data.inference.column_names import (
    names_a_case_id,
    names_a_file,
    names_a_model,
    names_a_row_number,
)
from truepos._data.roles import ColumnRole
from truepos._types import Array

FIRST_ROWS = 1_024
# The first rows may be unlike the rest, so this many more are spread over the first batch.
_LATER_ROWS = 256
_MOST_COLUMNS = 3
# A column whose first values fill more rows than this names groups, and not cases.
_MOST_ROWS_FOUND = 2**18

# From the ids that are sought to the rows that may hold one. It may give too many.
Search = Callable[[Sequence[str]], Array]


def id_watches(names: Iterable[str], columns: Mapping[ColumnRole, str]) -> dict[str, IdWatch]:
    """A watch on each column without a role whose name says that it identifies cases."""
    if says_what_copies_are(columns):
        return {}
    taken = set(columns.values())
    names = list(names)
    ids = [name for name in names if names_a_case_id(name) or names_a_row_number(name)]
    # File names are longer to read, so they serve only where there is no id.
    ids = ids or list(filter(names_a_file, names))[:1]
    free = (name for name in ids if name not in taken and not names_a_model(name))
    return {name: IdWatch() for name in list(dict.fromkeys(free))[:_MOST_COLUMNS]}


def says_what_copies_are(roles: Collection[ColumnRole]) -> bool:
    return any(role.name in ("unit", "key") for role in roles)


@dataclass
class IdWatch:
    """The rows of one column that hold an id of its first rows, or of a few later ones."""

    # A number for each of those ids, by its text.
    codes: dict[str, int] = field(default_factory=dict)
    # False once the ids are fixed, as for a part of the data that is read elsewhere.
    is_open: bool = True
    has_given_up: bool = False
    rows_seen: int = 0
    found_rows: list[int] = field(default_factory=list)
    found_codes: list[int] = field(default_factory=list)

    def see(self, length: int, cells_at: Callable[[Array], list[Any]], search: Search) -> None:
        """Takes in the next rows."""
        start, self.rows_seen = self.rows_seen, self.rows_seen + length
        if self.has_given_up or not length:
            return
        try:
            if self.is_open and start < FIRST_ROWS:
                first = cells_at(np.arange(min(length, FIRST_ROWS - start)))
                # Only in the first batch can no earlier copy of a later row have been missed.
                if not start and length > 2 * FIRST_ROWS:
                    later = np.linspace(FIRST_ROWS, length - 1, _LATER_ROWS, dtype=np.intp)
                    first += cells_at(later)
                for text in filter(None, map(_text, first)):
                    self.codes.setdefault(text, len(self.codes))
            rows = search(list(self.codes)) if length > FIRST_ROWS else np.arange(length)
            self.has_given_up = len(self.found_rows) + len(rows) > _MOST_ROWS_FOUND
            cells = [] if self.has_given_up else cells_at(rows)
        except (ValueError, TypeError, ArithmeticError, NotImplementedError):
            # Nobody asked for this column, so a fault in it must not stop the evaluation.
            self.has_given_up, cells = True, []
        for row, cell in enumerate(cells):
            if (code := self.codes.get(_text(cell))) is not None:
                self.found_rows.append(start + int(rows[row]))
                self.found_codes.append(code)

    def see_values(self, values: Any) -> None:
        """Takes in the next rows, from any container."""
        series = frames.as_series(values, "id")
        if series is None:
            cells = values if isinstance(values, np.ndarray) else np.fromiter(values, object)
            self.see(len(cells), lambda rows: cells[rows].tolist(), lambda ids: _among(cells, ids))
            return

        def search(ids: Sequence[str]) -> Array:
            if series.dtype.is_integer() or series.dtype.is_float():
                return numbers_among(frames.numbers(series)[0], ids)
            if str(series.dtype) != "String":
                return _among(series.to_numpy(), ids)
            return np.flatnonzero(series.is_in(ids).fill_null(False).to_numpy())

        self.see(len(series), lambda rows: series[rows].to_list(), search)

    def for_another_part(self) -> IdWatch:
        return IdWatch(self.codes, is_open=False, has_given_up=self.has_given_up)

    def extend(self, later: IdWatch) -> None:
        """Takes in a watch of the next rows for the same ids."""
        self.found_rows += [self.rows_seen + row for row in later.found_rows]
        self.found_codes += later.found_codes
        self.rows_seen += later.rows_seen
        self.has_given_up |= later.has_given_up or len(self.found_rows) > _MOST_ROWS_FOUND


def numbers_among(values: Array, ids: Sequence[str]) -> Array:
    """The rows whose number may be one of these ids, judged by its lowest bits."""
    table = np.zeros(2**20, bool)
    table[[int(text) % len(table) for text in ids if text.removeprefix("-").isdecimal()]] = True
    found = [np.empty(0, np.intp)]
    # In blocks, the work stays in the processor's cache.
    for start in range(0, len(values), 2**16):
        with np.errstate(invalid="ignore"):
            low_bits = values[start : start + 2**16].astype(np.int64) & (len(table) - 1)
        found.append(start + np.flatnonzero(table.take(low_bits)))
    return np.concatenate(found)


def _among(cells: Array, ids: Sequence[str]) -> Array:
    if cells.dtype.kind in "iuf":
        return numbers_among(cells, ids)
    sought = set(ids)
    return np.flatnonzero([_text(cell) in sought for cell in cells.tolist()])


def _text(cell: Any) -> str:
    """One spelling for 7, 7.0 and "7". It is empty for a cell that can be no id."""
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else ""
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    absent = cell is None or isinstance(cell, list | dict) or type(cell).__name__ == "NAType"
    return "" if absent else str(cell)
