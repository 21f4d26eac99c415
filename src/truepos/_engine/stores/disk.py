"""Past memory: chunks in temporary files."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from truepos._data.chunks import ChunkStore, Deferred
from truepos._io.spill import SpillFile
from truepos._io.steps import a_pass
from truepos._types import Array

# macOS lets a process have 256 files open unless it asks for more.
_MOST_OPEN_FILES = 32


class DiskStore(ChunkStore):
    def __init__(self, chunk_length: int) -> None:
        super().__init__()
        self.chunk_length = chunk_length
        # The files that some chunk still needs, each with the process that may append to it.
        self._files: WeakKeyDictionary[SpillFile, int] = WeakKeyDictionary()

    def run(self, chunks: Sequence[Any]) -> Iterator[Any]:
        return a_pass(super().run(chunks), len(chunks))

    def put(self, values: Iterable[Any]) -> list[Any]:
        file = self._file()
        return [Deferred(file.read, *span) for span in map(file.append, values)]

    def keep_both(self, chunks: Sequence[Any]) -> tuple[list[Any], list[Any]]:
        files = self._file(), self._file()
        kept: tuple[list[Any], list[Any]] = [], []
        for pair in self.run(chunks):
            for file, parts, value in zip(files, kept, pair, strict=True):
                parts.append(Deferred(file.read, *file.append(value)))
            del pair, value
        return kept

    def exchange(self, chunks: Sequence[Any], count: int) -> list[Any]:
        file, spans = self._file(), np.empty((count, len(chunks), 2), np.int64)
        for source, pieces in enumerate(self.run(chunks)):
            spans[:, source] = [file.append(piece) for piece in pieces]
        return [Deferred(_read_pieces, file, row) for row in spans]

    def _file(self) -> SpillFile:
        """A new file, whose space is freed with its chunks; or, if many are open, the newest."""
        files = [file for file, process in list(self._files.items()) if process == os.getpid()]
        if len(files) >= _MOST_OPEN_FILES:
            return files[-1]
        self._files[file := SpillFile()] = os.getpid()
        return file


def _read_pieces(file: SpillFile, spans: Array) -> list[Any]:
    return [file.read(*span) for span in spans.tolist()]
