"""Objects put aside in a temporary file that has no name, and so cannot outlive the process."""

from __future__ import annotations

import pickle
import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any, Generic, TypeVar

import numpy as np

from truepos._errors import temporary_file_error

T = TypeVar("T")


class Spool(Generic[T]):
    """A list on disk. The space is given back when the last reference to it goes."""

    def __init__(self) -> None:
        with _explaining_failure():
            self._file = tempfile.TemporaryFile(prefix="truepos-")  # noqa: SIM115 (see finalize)
        weakref.finalize(self, _discard, self._file)
        self._lock = threading.Lock()
        # Where each item starts, and the sizes of its pickle and of its arrays.
        self._places: list[tuple[int, list[int]]] = []
        self._end = 0

    def __len__(self) -> int:
        return len(self._places)

    def append(self, item: T) -> None:
        arrays: list[pickle.PickleBuffer] = []
        head = pickle.dumps(item, 5, buffer_callback=arrays.append)
        with self._lock, _explaining_failure():
            start = self._file.seek(self._end)
            sizes = [self._file.write(head), *(self._file.write(array.raw()) for array in arrays)]
            self._file.flush()
            self._places.append((start, sizes))
            self._end += sum(sizes)

    def __getitem__(self, place: int) -> T:
        start, sizes = self._places[place]
        head, *arrays = buffers = [np.empty(size, np.uint8).data for size in sizes]
        with self._lock:
            self._file.seek(start)
            for buffer in buffers:
                self._file.readinto(buffer)
        return pickle.loads(head, buffers=arrays)


@contextmanager
def _explaining_failure() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise temporary_file_error(error) from None


def _discard(file: IO[Any]) -> None:
    # On a full disk, closing tries the failed write again.
    with suppress(OSError):
        file.close()
