"""Parts of files that another process can read."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from typing import NamedTuple

from truepos._inputs.batch import Batch, LabelColumn
from truepos._sources.cells import CellCheck
from truepos._sources.files import Files
from truepos._sources.formats import open_table
from truepos._sources.joining import join_batches
from truepos._sources.slots import Slot, batch_of, row_count, slots_of
from truepos._sources.tables import Wanted
from truepos._sources.typed_tables import ParquetTable
from truepos._sources.workspace import Workspace
from truepos._types import MissingPolicy


class Seen(NamedTuple):
    """What a share shows that bears on all the others."""

    # Each label column's distinct cells, without its rows.
    labels: Mapping[Slot, LabelColumn]
    check: CellCheck
    has_rows: bool


@dataclass(frozen=True)
class Share:
    path: str
    origin: str
    files: Files
    wanted: Mapping[Slot, Wanted]
    declared: Collection[str]
    missing: MissingPolicy
    # Of a Parquet file; any other is read whole.
    rows: range | None = None

    def read(self) -> tuple[Batch | None, Seen]:
        """The rows, if there are any, with labels that are not yet typed."""
        check, batches = CellCheck(self.missing), []
        with closing(Workspace(self.files.memory_limit)) as workspace:
            table = open_table(workspace, self.path, self.files, self.declared, self.origin)
            row = 1
            if isinstance(table, ParquetTable) and self.rows is not None:
                table.keep_only(self.rows)
                row += self.rows.start
            for chunk in table.chunks(self.wanted):
                batches.append(batch_of(check.checked(chunk, self.origin, row), None, 0))
                row += row_count(batches[-1])
            if not batches:
                return None, Seen({}, check, has_rows=False)
            batch = join_batches(batches, sum(map(row_count, batches)))
        labels = {
            slot: replace(column, codes=column.codes[:0], missing=None)
            for slot, column in slots_of(batch).items()
            if not slot.holds_numbers
        }
        return batch, Seen(labels, check, has_rows=True)
