"""Frames, mappings of columns, and iterables of either."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from truepos._data.arrays import column_for
from truepos._data.batch import Batch, Chunk, Column, LabelColumn
from truepos._data.excerpts import Stretch, stretch_of
from truepos._data.frames import as_frame
from truepos._data.roles import ColumnRole
from truepos._errors import InputError
from truepos._io.files import default_memory_limit
from truepos._io.names import Header, described
from truepos._io.selection import Selection, resolve
from truepos._io.source import Source
from truepos._types import Array


def frame_batch(
    frame: Any, columns: Mapping[ColumnRole, str], origin: str | None = None, first_row: int = 0
) -> Batch:
    """The columns in each role, from an eager frame or a mapping."""
    return _batch(_eager(frame), columns, origin, first_row)


class FrameSource(Source):
    def __init__(self, data: Any, selection: Selection) -> None:
        self.memory_limit = default_memory_limit()
        self._whole = _Eager.of(data)
        self.owns_rows = self._whole is None
        self._lazy = None if self._whole else _as_lazy(data)
        self._parts: Iterator[_Eager] | None = None
        if self._whole:
            names = self._whole.names
        elif self._lazy is not None:
            names = self._lazy.collect_schema().names()
        else:
            parts = map(_eager, _iterable(data))
            first = next(parts, None)
            if first is None:
                raise InputError("data= has no batches. If it is a generator, make a new one.")
            names, self._parts = first.names, chain([first], parts)
        self._names = names
        self.headers = [Header(None, names)]
        self.columns, _, self.notes = resolve(selection, self.headers[0])

    def estimated_rows(self) -> int | None:
        if self._whole is None:
            return None
        name = next(iter(self.columns.values()))
        column = self._whole.column(self._names.index(name))
        return len(column) if isinstance(column, Sized) else None

    def batches(self) -> Iterator[Batch]:
        return self._reporting(self._numbered(self._frames(self.columns.values())))

    def stretches(
        self, names: Sequence[str], indices: Array | None, as_written: bool
    ) -> Iterator[Stretch]:
        first = next(iter(self.columns.values()))
        for frame in self._frames([first, *names]):
            header = Header(None, frame.names)
            columns = {name: frame.column(header.position(name)) for name in names}
            yield stretch_of(columns, len(frame.column(header.position(first))), as_written)

    def _numbered(self, frames: Iterable[_Eager]) -> Iterator[Batch]:
        first_row = 0
        for frame in frames:
            batch = _batch(frame, self.columns, None, first_row)
            first_row += len(batch)
            # A generator may refill its buffers for the next batch.
            yield batch if self._whole or self._lazy is not None else _copied(batch)

    def _frames(self, names: Iterable[str]) -> Iterable[_Eager]:
        if self._whole:
            return [self._whole]
        if self._lazy is not None:
            import narwhals as nw

            # By position, since Polars takes some names for patterns.
            places = {self._names.index(name) for name in names}
            needed = self._lazy.select(nw.nth(*places))
            native = needed.to_native()
            streams = hasattr(native, "collect_batches")
            return map(_eager, native.collect_batches() if streams else [needed.collect()])
        parts, self._parts = self._parts, None
        if parts is None:
            raise InputError("An iterable of batches can be read only once. Give files or a frame.")
        return parts


class _Eager:
    """Columns in memory, by position."""

    def __init__(self, keys: Iterable[Any], columns: Any) -> None:
        self._keys, self._columns = list(keys), columns
        self.names = [str(key) for key in self._keys]

    @classmethod
    def of(cls, data: Any) -> _Eager | None:
        if isinstance(data, Mapping):
            return cls(data, data)
        if isinstance(data, np.ndarray) and data.dtype.names:
            return cls(data.dtype.names, data)
        arrow = sys.modules.get("pyarrow")
        if arrow and isinstance(data, arrow.RecordBatch):
            data = arrow.Table.from_batches([data])
        frame = as_frame(data)
        return None if frame is None else cls(frame.columns, frame.to_native())

    def column(self, place: int) -> Any:
        return self._columns[self._keys[place]]


def _batch(
    frame: _Eager, columns: Mapping[ColumnRole, str], origin: str | None, first_row: int
) -> Batch:
    header = Header(f"The batch from row {first_row:,}" if first_row else origin, frame.names)
    chunk: Chunk = {}
    for role, name in columns.items():
        values = frame.column(header.position(name))
        chunk[role] = column_for(role.kind, values, described(name))
    return Batch(chunk, origin, first_row)


def _copied(batch: Batch) -> Batch:
    def copy(column: Column) -> Column:
        missing = None if column.missing is None else column.missing.copy()
        if isinstance(column, LabelColumn):
            return replace(column, codes=column.codes.copy(), missing=missing)
        return replace(column, values=column.values.copy(), missing=missing)

    return replace(batch, columns={role: copy(column) for role, column in batch.columns.items()})


def _eager(part: Any) -> _Eager:
    if frame := _Eager.of(part):
        return frame
    if isinstance(part, str | os.PathLike):
        raise InputError("data= gives paths one by one. Give them as a list, and nothing else.")
    raise InputError(
        f"data= holds a {type(part).__name__} where a batch should be. "
        "Give each batch as a frame, or as a dict from column names to values."
    )


def _as_lazy(data: Any) -> Any:
    if not hasattr(type(data), "columns"):
        return None
    import narwhals as nw

    frame = nw.from_native(data, pass_through=True)
    return frame if isinstance(frame, nw.LazyFrame) else None


def _iterable(data: Any) -> Iterable[Any]:
    if not isinstance(data, Iterable) or isinstance(data, bytes) or hasattr(data, "readline"):
        raise InputError(
            f"data= is a {type(data).__name__}. Give a path, a frame, a dict of columns, "
            "or an iterable of frames or dicts."
        )
    return data
