"""Parsed batches, kept to be read again."""

from __future__ import annotations

import pickle
from collections.abc import Iterable, Iterator
from pathlib import Path

from truepos._data.batch import Batch, LabelColumn
from truepos._io.workspace import Workspace

_BYTES_PER_LABEL = 64


class Replay:
    """The first batches stay in memory, up to a number of bytes; the rest wait in a file."""

    def __init__(self, batches: Iterable[Batch], workspace: Workspace, room: int) -> None:
        self.rows, self._spilled = 0, 0
        self._held: list[Batch] = []
        self._path: Path | None = None
        stream = iter(batches)
        for batch in stream:
            self._held.append(batch)
            self.rows += len(batch)
            if (room := room - size_of(batch)) < 0:
                break
        else:
            return
        with workspace.writing() as self._path, self._path.open("wb") as file:
            for batch in stream:
                pickle.dump(batch, file, pickle.HIGHEST_PROTOCOL)
                self.rows += len(batch)
                self._spilled += 1

    def __iter__(self) -> Iterator[Batch]:
        yield from self._held
        if self._path is not None:
            with self._path.open("rb") as file:
                for _ in range(self._spilled):
                    yield pickle.load(file)


def size_of(batch: Batch) -> int:
    return sum(
        column.codes.nbytes + _BYTES_PER_LABEL * len(column.values)
        if isinstance(column, LabelColumn)
        else column.values.nbytes
        for column in batch.columns.values()
    )
