"""pandas saves an index of evenly spaced numbers only in a file's metadata. Here it is a column."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy

from truepos._io.columns.header import SAVED_INDEX
from truepos._io.formats.added_columns import counting, with_columns
from truepos._io.stack import Stack
from truepos._io.tables import FileTable


def with_range_indexes(stack: Stack) -> Stack:
    """The same files, for reading their ids."""

    def widened(table: FileTable) -> FileTable:
        if (index := table.range_index) is None:
            return table
        return with_columns(table, {SAVED_INDEX: counting(index.start, index.step)})

    widened_stack = copy(stack)
    widened_stack.tables = list(map(widened, stack.tables))
    return widened_stack


def may_be_reordered(tables: Sequence[FileTable]) -> bool:
    """Whether any of these files has an index that may not simply count upwards."""
    return any(
        table.header.find(SAVED_INDEX) is not None
        or (table.range_index is not None and table.range_index.step < 0)
        for table in tables
    )
