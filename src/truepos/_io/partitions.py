"""Parts of files that another process can read."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from typing import NamedTuple

from truepos._data.batch import Batch, LabelColumn
from truepos._data.joining import join_batches
from truepos._data.roles import ColumnRole
from truepos._io.cells import CellCheck
from truepos._io.files import Files
from truepos._io.formats import open_table
from truepos._io.tables import Wanted
from truepos._io.typed_tables import ParquetTable
from truepos._io.workspace import Workspace
from truepos._types import MissingPolicy


class PartitionProfile(NamedTuple):
    """What a share shows that bears on all the others."""

    # Each label column's distinct cells, without its rows.
    labels: Mapping[ColumnRole, LabelColumn]
    check: CellCheck
    has_rows: bool


@dataclass(frozen=True)
class Partition:
    path: str
    origin: str
    files: Files
    wanted: Mapping[ColumnRole, Wanted]
    declared: Collection[str]
    missing: MissingPolicy
    # Of a Parquet file; any other is read whole.
    rows: range | None = None

    def read(self) -> tuple[Batch | None, PartitionProfile]:
        """The rows, if there are any, with labels that are not yet typed."""
        check, batches = CellCheck(self.missing), []
        with closing(Workspace(self.files.memory_limit)) as workspace:
            table = open_table(workspace, self.path, self.files, self.declared, self.origin)
            row = 1
            if isinstance(table, ParquetTable) and self.rows is not None:
                table.keep_only(self.rows)
                row += self.rows.start
            for chunk in table.chunks(self.wanted):
                batches.append(Batch(check.checked(chunk, self.origin, row), None, 0))
                row += len(batches[-1])
            if not batches:
                return None, PartitionProfile({}, check, has_rows=False)
            batch = join_batches(batches, sum(map(len, batches)))
        labels = {
            role: replace(column, codes=column.codes[:0], missing=None)
            for role, column in batch.columns.items()
            if not role.holds_numbers
        }
        return batch, PartitionProfile(labels, check, has_rows=True)
