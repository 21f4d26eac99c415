"""Files whose rows follow one another."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from truepos._data.batch import Batch
from truepos._data.joining import origin_of
from truepos._data.roles import ColumnRole
from truepos._errors import InputError
from truepos._io.cells import CellCheck
from truepos._io.names import described
from truepos._io.tables import Kind, Table, Wanted
from truepos._types import MissingPolicy


class Stack:
    """The same columns from each of several files, found by name in each."""

    def __init__(
        self,
        tables: Sequence[Table],
        columns: Mapping[ColumnRole, str],
        *,
        is_truth_file: bool = False,
    ) -> None:
        self.tables = tables
        self.origin = origin_of([table.origin for table in tables])
        suffix = f" of {self.origin}" if is_truth_file else ""
        self.wanted = [
            {
                role: Wanted(table.header.place(name), described(name) + suffix)
                for role, name in columns.items()
            }
            for table in tables
        ]

    def kinds(self) -> Iterator[tuple[ColumnRole, Kind]]:
        for table, wanted in zip(self.tables, self.wanted, strict=True):
            for role, column in wanted.items():
                yield role, table.fields[column.place].kind

    def estimated_rows(self) -> int | None:
        estimates = [table.estimated_rows() for table in self.tables]
        return None if None in estimates else sum(filter(None, estimates))

    def batches(self, missing: MissingPolicy) -> Iterator[Batch]:
        """Batches whose labels are not yet typed."""
        check, empty = CellCheck(missing), True
        for table, wanted in zip(self.tables, self.wanted, strict=True):
            row = 1
            for chunk in table.chunks(wanted):
                batch = Batch(check.checked(chunk, table.origin, row), table.origin, row)
                row, empty = row + len(batch), False
                if not check.failed:
                    yield batch
        self.finish(check, empty)

    def finish(self, check: CellCheck, empty: bool) -> None:
        """Raises the errors that wait for the last row."""
        check.finish()
        if empty:
            raise InputError(f"{self.origin} has no data rows. Check the step that wrote it.")
