"""Parquet files."""

from __future__ import annotations

import os
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from itertools import accumulate, islice
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from truepos._errors import option
from truepos._io.columns.header import described
from truepos._io.formats.added_columns import with_columns
from truepos._io.formats.pandas_types import PandasTypes
from truepos._io.formats.structs import cells_at, columns_of, reading
from truepos._io.ledger import Ledger
from truepos._io.parallel import read_ahead
from truepos._io.tables import Cells, FileTable, Input, TooLargeError, Wanted, batch_bytes
from truepos._kernels import thread_count

_CELLS_PER_BATCH = 2**20
_WIDE_BATCH_ROWS = 2**14
_LIMIT_BYTES_PER_CELL = 512
_SAMPLED_ROWS = 64
_BUFFER_BYTES = 2**18
# While a column is read, it holds about a page, a dictionary and their compressed forms.
_COLUMN_BYTES = 4 * 2**20
_ALWAYS_ALLOWED_BYTES = 2**27
_LEAST_TURN_BYTES = 2**25


def parquet_tables(source: Input) -> list[FileTable]:
    table = ParquetTable(source)
    return [with_columns(table, table.pandas.index_columns(source.options.key))]


class ParquetTable(FileTable):
    def __init__(self, source: Input) -> None:
        self.origin, self._path = source.origin, source.path
        self._memory_limit = source.options.memory_limit
        with self._opened() as file:
            self._metadata, schema = file.metadata, file.schema_arrow
            self.pandas = PandasTypes(self.origin, schema)
            self.header, self.kinds = columns_of(self.origin, schema, self.pandas.periods)
        self.range_index = self.pandas.range_index
        self._rows = range(self._metadata.num_rows)
        # Categories come as codes anyway, and asking for codes would lose their order.
        self._plain_text = {
            field.name for field in schema if field.type in (pa.string(), pa.large_string())
        }

    def estimated_rows(self) -> int:
        return len(self._rows)

    def split(self, rows: int) -> Sequence[range | None]:
        parts = [self._rows[start : start + rows] for start in self._rows[::rows]]
        return parts if len(parts) > 1 else [None]

    def restrict(self, rows: range) -> None:
        self._rows = rows

    def read(self, wanted: Sequence[Wanted], ledger: Ledger) -> Iterator[Sequence[Cells]]:
        if not self._rows:
            return
        ledger.records += len(self._rows)
        places = [self.header.stored(column.position) for column in wanted]
        names = [path[0] for _, path in places]
        # Which of the columns of that name each one is.
        copies = [self.header.names[:at].count(path[0]) for at, path in places]
        coded = [
            path[0]
            for (_, path), column in zip(places, wanted, strict=True)
            if column.categorical and len(path) == 1 and path[0] in self._plain_text
        ]
        restorers = [self.pandas.restorer(name, self._span) for name in names]
        groups = list(map(self._metadata.row_group, range(self._metadata.num_row_groups)))
        bounds = np.cumsum([0, *(group.num_rows for group in groups)])
        needed = np.flatnonzero((bounds[1:] > self._rows.start) & (bounds[:-1] < self._rows.stop))
        start = int(bounds[needed[0]]) if len(needed) else 0
        largest = max(groups, key=lambda group: group.num_rows)
        size, turns = self._batch_rows(largest, set(names)), self._turns(largest, set(names))
        with ExitStack() as stack:
            file = stack.enter_context(self._opened(metadata=self._metadata, read_dictionary=coded))
            if any(
                self.kinds[at] in ("string", "words", "nested")
                for at, path in places
                if path[0] not in coded
            ):
                size = min(size, self._rows_within_bytes(file, needed.tolist(), turns))
            threads = thread_count() > 1 and len(self._rows) > size
            if len(turns) > 1:
                batches = _in_turns(file, size, needed.tolist(), turns)
            else:
                batches = file.iter_batches(size, needed.tolist(), turns[0], threads)
                batches = read_ahead(batches) if threads else batches
            for batch in stack.enter_context(closing(batches)):
                first, end = max(self._rows.start, start), min(self._rows.stop, start + len(batch))
                if first < end:
                    part, find = (
                        batch.slice(first - start, end - first),
                        batch.schema.get_all_field_indices,
                    )
                    yield [
                        restore(cells_at(part.column(find(path[0])[copy]), path))
                        for (_, path), copy, restore in zip(places, copies, restorers, strict=True)
                    ]
                if (start := start + len(batch)) >= self._rows.stop:
                    return
            raise pa.ArrowInvalid(f"it holds {start:,} of its {self._metadata.num_rows:,} rows")

    def _span(self, name: str) -> range:
        """The whole numbers from a column's least to its greatest, if the file says which."""
        paths = [self._metadata.schema.column(at).path for at in range(self._metadata.num_columns)]
        groups = map(self._metadata.row_group, range(self._metadata.num_row_groups))
        known = [group.column(paths.index(name)).statistics for group in groups if group.num_rows]
        # Some releases of Arrow crash when statistics are compared with None.
        if any(found is None for found in known):
            return range(0)
        if not (known := [found for found in known if found.has_min_max]):
            return range(0)
        return range(min(found.min for found in known), max(found.max for found in known) + 1)

    def _rows_within_bytes(self, file: Any, groups: list[int], turns: list[list[str]]) -> int:
        """Rows for a batch whose texts and lists take a bounded number of bytes."""
        # A text that many rows share is stored once, so only reading some rows shows its cost.
        samples = (
            first
            for names in turns
            for first in islice(file.iter_batches(_SAMPLED_ROWS, groups[:1], names, False), 1)
        )
        row_bytes = [sum(first.nbytes / max(1, len(first)) for first in samples)]
        names = set().union(*turns)
        for group in map(self._metadata.row_group, groups):
            stored = sum(column.total_uncompressed_size for column in _chunks(group, names))
            row_bytes.append(stored / max(1, group.num_rows))
        return max(1, int(batch_bytes(self._memory_limit) / max(1, *row_bytes)))

    def _batch_rows(self, group: Any, names: set[str]) -> int:
        """Rows for a batch of a bounded size, judging by the largest row group."""
        columns = _chunks(group, names)
        width = max(1, sum(column.num_values for column in columns) // max(1, group.num_rows))
        # Each column of a batch has a fixed cost, so a wide one takes more memory where it may.
        most_cells = max(_CELLS_PER_BATCH, self._memory_limit // _LIMIT_BYTES_PER_CELL)
        rows = max(_CELLS_PER_BATCH // max(width, 4), min(_WIDE_BATCH_ROWS, most_cells // width))
        return max(rows, 1)

    def _turns(self, group: Any, names: set[str]) -> list[list[str]]:
        """The columns, in sets that can each be read at once, judging by the largest row group."""
        needs = dict.fromkeys(sorted(names), 0)
        for column in map(group.column, range(group.num_columns)):
            for name in names.intersection(_holders(column)):
                needs[name] += min(2 * column.total_uncompressed_size, _COLUMN_BYTES)
        turns: list[list[str]] = []
        room = 0
        for name, needed in needs.items():
            if needed > max(self._memory_limit, _ALWAYS_ALLOWED_BYTES):
                raise TooLargeError(
                    f"{self.origin}: reading the fields of {described(name)} needs about "
                    f"{needed / 1e6:,.0f} MB. Raise {option('memory_limit')}."
                )
            if needed > room or not turns:
                turns.append([])
                room = max(self._memory_limit // 8, _LEAST_TURN_BYTES)
            turns[-1].append(name)
            room -= needed
        return turns or [[]]

    @contextmanager
    def _opened(self, **options: Any) -> Iterator[Any]:
        with reading(self.origin), pa.OSFile(os.fsencode(self._path)) as file:
            yield parquet.ParquetFile(
                file,
                buffer_size=_BUFFER_BYTES,
                pre_buffer=False,
                page_checksum_verification=True,
                **options,
            )


def _in_turns(
    file: Any, size: int, groups: list[int], turns: list[list[str]]
) -> Generator[Any, None, None]:
    """Batches of more columns than can be open at once. A row group waits in a temporary file."""
    from truepos._io.spill import SpillFile

    for group in groups:
        with closing(SpillFile()) as spill:
            spans = [
                list(map(spill.append, file.iter_batches(size, [group], names, False)))
                for names in turns
            ]
            for row_spans in zip(*spans, strict=True):
                parts = [spill.read(*span) for span in row_spans]
                yield pa.RecordBatch.from_arrays(
                    [cells for part in parts for cells in part.columns],
                    [name for part in parts for name in part.schema.names],
                )


def _holders(column: Any) -> Iterator[str]:
    """The names that a stored column goes by: its own, and those of the records that hold it."""
    return accumulate(column.path_in_schema.split("."), "{}.{}".format)


def _chunks(group: Any, names: set[str]) -> list[Any]:
    """What a row group stores for these columns."""
    return [
        column
        for column in map(group.column, range(group.num_columns))
        if not names.isdisjoint(_holders(column))
    ]
