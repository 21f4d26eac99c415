"""Rows that cannot be used, in a form that adds up over batches."""

from __future__ import annotations

from typing import NamedTuple

from truepos._data.dropping import Droppable
from truepos._errors import InputError, option, plural


class Fault(NamedTuple):
    # Of several faults, the one of lowest rank is reported.
    rank: tuple[int, int]
    column: str
    rows: int
    first_row: int
    # The first bad value, or None for missing ones; and what to do about it.
    value: object = None
    fix: str = ""
    droppable: Droppable = Droppable()

    def error(self, origin: str | None) -> FaultyRows:
        place = (
            f"data row {self.first_row}" if origin else f"row {self.first_row} (counting from 0)"
        )
        if self.value is None:
            # A workbook's errors are read as empty cells.
            in_sheet = ".xls" in (origin or "").lower()
            kinds = "empty, or an error such as #DIV/0!" if in_sheet else "empty or NaN"
            fix = f"Fill them in, or pass {option('missing', 'drop')} to leave those rows out."
            if bias := self.droppable.bias:
                fix = f"Fill them in. {bias}"
            message = (
                f"{self.column} has {plural(self.rows, 'missing value')} ({kinds}), the first "
                f"in {place}. {self.fix or fix}"
            )
        else:
            message = (
                f"{self.column} holds {self.value} in {place} "
                f"({plural(self.rows, 'such row')}). {self.fix}"
            )
        error = FaultyRows(in_file(origin, message))
        error.fault = self
        return error

    def followed_by(self, later: Fault) -> Fault:
        """What to report of this fault and one in later rows."""
        if later.rank == self.rank:
            droppable = self.droppable.merged(later.droppable)
            fix = max(self.fix, later.fix, key=len)
            return self._replace(rows=self.rows + later.rows, fix=fix, droppable=droppable)
        return later if later.rank < self.rank else self


class FaultyRows(InputError):
    fault: Fault


def in_file(origin: str | None, message: str) -> str:
    return f"{origin}: {message}" if origin else message
