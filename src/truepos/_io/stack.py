"""Files whose rows follow one another."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence

from truepos._data.batch import Batch, Chunk
from truepos._data.id_watch import IdWatch
from truepos._data.joining import origin_of
from truepos._data.roles import ColumnRole
from truepos._errors import InputError, listing
from truepos._io import arrow
from truepos._io.bad_cells import CellCheck
from truepos._io.conversion import UNCONVERTIBLE, as_column
from truepos._io.id_search import show_cells
from truepos._io.ledger import Ledger
from truepos._io.parallel import map_ahead
from truepos._io.tables import Cells, FileTable, Kind, Wanted
from truepos._message import Note
from truepos._types import MissingPolicy


class Stack:
    """The same columns from each of several files, found by name in each."""

    def __init__(
        self,
        tables: Sequence[FileTable],
        columns: Mapping[ColumnRole, str],
        *,
        names_its_file: bool = False,
    ) -> None:
        self.tables = tables
        self.origin = origin_of([table.origin for table in tables])
        # What was left out; known after the last row.
        self.notes: list[Note] = []
        self.file_rows: Mapping[str, int] = {}
        # The id columns that are watched as the rows pass.
        self.id_watches: Mapping[str, IdWatch] = {}
        suffix = f" of {self.origin}" if names_its_file else ""
        self.wanted = [
            {role: _wanted(table, role, name, suffix) for role, name in columns.items()}
            for table in tables
        ]

    def kinds(self) -> Iterator[tuple[ColumnRole, Kind]]:
        for table, wanted in zip(self.tables, self.wanted, strict=True):
            for role, column in wanted.items():
                yield role, table.kinds[column.position]

    def estimated_rows(self) -> int:
        return sum(table.estimated_rows() for table in self.tables)

    def batches(self, missing: MissingPolicy) -> Iterator[Batch]:
        """Batches whose labels are not yet typed. Each knows its file and its rows there."""
        check, ledger = CellCheck(missing), Ledger()
        rows = self.estimated_rows()
        for table, wanted in zip(self.tables, self.wanted, strict=True):
            for batch in table_batches(table, wanted, check, ledger, self.id_watches, 1, rows):
                if not check.failed:
                    yield batch
        self.finish(check, ledger)

    def finish(self, check: CellCheck, ledger: Ledger) -> None:
        """Raises the errors that wait for the last row."""
        ledger.check(self.origin)
        check.finish()
        if not ledger.rows:
            raise InputError(f"{self.origin} has no data rows. Check the step that wrote it.")
        self.notes, self.file_rows = ledger.notes(self.origin), ledger.file_rows


def table_batches(
    table: FileTable,
    wanted: Mapping[ColumnRole, Wanted],
    check: CellCheck,
    ledger: Ledger,
    id_watches: Mapping[str, IdWatch],
    first_row: int = 1,
    rows_of_all_files: int = 0,
) -> Iterator[Batch]:
    job_cells = (rows_of_all_files or table.estimated_rows()) * len(wanted)
    ids = _watched(table, id_watches, wanted.values())

    def convert(columns: Sequence[Cells]) -> tuple[Chunk, Sequence[Cells]]:
        chunk = {}
        for (role, column), cells in zip(wanted.items(), columns, strict=False):
            try:
                with arrow.job_of(job_cells):
                    chunk[role] = as_column(cells, role, column.name)
            except UNCONVERTIBLE as error:
                raise InputError(
                    f"{table.origin}: {column.name} cannot be read ({str(error).rstrip('.')}). "
                    "Save it as numbers or as UTF-8 text."
                ) from None
        return chunk, columns[len(wanted) :]

    row = first_row
    read = table.read_checked([*wanted.values(), *ids.values()], ledger)
    for chunk, id_cells in map_ahead(convert, read):
        for name, cells in zip(ids, id_cells, strict=True):
            with arrow.job_of(job_cells):
                show_cells(id_watches[name], cells)
        batch = Batch(check.checked(chunk, table.origin, row), table.origin, row)
        row += len(batch)
        yield batch
    ledger.rows += row - first_row
    ledger.file_rows[table.origin] += row - first_row
    if row == first_row:
        ledger.files_without_rows.append(table.origin)


def _watched(
    table: FileTable, id_watches: Mapping[str, IdWatch], wanted: Collection[Wanted]
) -> dict[str, Wanted]:
    """The watched columns. A watch gives up at a file that lacks its column of single values."""
    columns = {}
    for name, watch in id_watches.items():
        if not watch.has_given_up and table.header.names.count(name) == 1:
            column = Wanted.of(table.header, name)._replace(is_optional=True)
            if column.repeated is None and table.can_read_beside(column, wanted):
                columns[name] = column
        watch.has_given_up = name not in columns
    return columns


def _wanted(table: FileTable, role: ColumnRole, name: str, suffix: str) -> Wanted:
    wanted = Wanted.of(table.header, name, suffix, role.holds_classes)
    if table.kinds[wanted.position] == "nested":
        column = table.header.names[wanted.position]
        fields = [path for path in table.header.paths if path.startswith(f"{column}.")]
        advice = (
            f"Name one of its fields: {listing(fields, last='or')}."
            if fields
            else "Save the data with one row or record for each prediction, and one value in "
            "each cell."
        )
        raise InputError(f"{table.origin}: {wanted.name} holds lists or records. {advice}")
    return wanted
