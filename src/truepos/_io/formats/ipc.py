"""Arrow's own files (Feather) and streams."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
from pyarrow import ipc

from truepos._io.formats.added_columns import with_columns
from truepos._io.formats.pandas_types import PandasTypes
from truepos._io.formats.structs import cells_at, columns_of, reading
from truepos._io.ledger import Ledger
from truepos._io.tables import Cells, FileTable, Input, Wanted, batch_bytes

_CELLS_PER_BATCH = 2**20


def ipc_tables(source: Input) -> list[FileTable]:
    table = IpcTable(source)
    return [with_columns(table, table.pandas.index_columns(source.options.key))]


class IpcTable(FileTable):
    """One stored batch of the wanted columns is in memory at a time."""

    def __init__(self, source: Input) -> None:
        self.origin, self._path = source.origin, source.path
        self._batch_bytes = batch_bytes(source.options.memory_limit)
        with self._opened([0]) as (_, batches):
            self._rows = sum(map(len, batches))
        with self._opened([]) as (schema, _):
            self.pandas = PandasTypes(self.origin, schema)
            self.header, self.kinds = columns_of(self.origin, schema, self.pandas.periods)
        self.range_index = self.pandas.range_index

    def estimated_rows(self) -> int:
        return self._rows

    def read(self, wanted: Sequence[Wanted], ledger: Ledger) -> Iterator[Sequence[Cells]]:
        ledger.records += self._rows
        places = [self.header.stored(column.position) for column in wanted]
        fields = sorted({position for position, _ in places})
        # Arrow's own files keep their categories whole, so no span of numbers is needed.
        restorers = [self.pandas.restorer(path[0], lambda name: range(0)) for _, path in places]
        most_rows = max(1, _CELLS_PER_BATCH // max(len(wanted), 64 if "list" in self.kinds else 4))
        with self._opened(fields) as (_, batches):
            for batch in batches:
                # The format has no checksum, and damaged offsets would be followed blindly.
                batch.validate(full=True)
                fitting = self._batch_bytes * len(batch) // max(1, batch.get_total_buffer_size())
                step = max(1, min(most_rows, fitting))
                for start in range(0, len(batch), step):
                    part = batch.slice(start, step)
                    yield [
                        restore(cells_at(part.column(fields.index(at)), path))
                        for (at, path), restore in zip(places, restorers, strict=True)
                    ]

    @contextmanager
    def _opened(self, fields: list[int]) -> Iterator[tuple[Any, Iterator[Any]]]:
        options = ipc.IpcReadOptions(included_fields=fields, use_threads=False)
        with reading(self.origin), pa.OSFile(os.fsencode(self._path)) as file:
            is_file = file.read(6) == b"ARROW1"
            file.seek(0)
            if is_file:
                reader = ipc.open_file(file, options=options)
                yield reader.schema, map(reader.get_batch, range(reader.num_record_batches))
            else:
                reader = ipc.open_stream(file, options=options)
                yield reader.schema, iter(reader)
