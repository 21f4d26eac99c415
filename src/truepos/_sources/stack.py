"""Files whose rows follow one another."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from truepos._errors import InputError
from truepos._inputs.batch import Batch
from truepos._sources.cells import CellCheck
from truepos._sources.joining import origin_of
from truepos._sources.names import described
from truepos._sources.slots import Slot, batch_of, row_count
from truepos._sources.tables import Kind, Table, Wanted
from truepos._types import MissingPolicy


class Stack:
    """The same columns from each of several files, found by name in each."""

    def __init__(
        self, tables: Sequence[Table], columns: Mapping[Slot, str], *, is_truth_file: bool = False
    ) -> None:
        self.tables = tables
        self.origin = origin_of([table.origin for table in tables])
        suffix = f" of {self.origin}" if is_truth_file else ""
        self.wanted = [
            {
                slot: Wanted(table.header.place(name), described(name) + suffix)
                for slot, name in columns.items()
            }
            for table in tables
        ]

    def kinds(self) -> Iterator[tuple[Slot, Kind]]:
        for table, wanted in zip(self.tables, self.wanted, strict=True):
            for slot, column in wanted.items():
                yield slot, table.fields[column.place].kind

    def estimated_rows(self) -> int | None:
        estimates = [table.estimated_rows() for table in self.tables]
        return None if None in estimates else sum(filter(None, estimates))

    def batches(self, missing: MissingPolicy) -> Iterator[Batch]:
        """Batches whose labels are not yet typed."""
        check, empty = CellCheck(missing), True
        for table, wanted in zip(self.tables, self.wanted, strict=True):
            row = 1
            for chunk in table.chunks(wanted):
                batch = batch_of(check.checked(chunk, table.origin, row), table.origin, row)
                row, empty = row + row_count(batch), False
                if not check.failed:
                    yield batch
        self.finish(check, empty)

    def finish(self, check: CellCheck, empty: bool) -> None:
        """Raises the errors that wait for the last row."""
        check.finish()
        if empty:
            raise InputError(f"{self.origin} has no data rows. Check the step that wrote it.")
