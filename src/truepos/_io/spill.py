"""Objects put aside in a temporary file that has no name, and so cannot outlive the process."""

from __future__ import annotations

import mmap
import pickle
import tempfile
import threading
import weakref
from array import array
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from truepos._errors import temporary_file_error

_FEWEST_BYTES_APART, _FEWEST_BYTES_MAPPED, _ALIGNMENT = 2**16, 2**20, 64
# A mapping holds a file open for as long as its arrays live. Past this many, arrays are copied.
_MOST_MAPPED = 8
_MAPPED: weakref.WeakSet[mmap.mmap] = weakref.WeakSet()


class SpillFile:
    """Any thread may append items, and read them. The last reference frees the space."""

    def __init__(self) -> None:
        with _explaining_failure():
            self._file = tempfile.TemporaryFile(prefix="truepos-")  # noqa: SIM115
        self._appending = threading.Lock()
        self.close = weakref.finalize(self, _discard, self._file)

    def append(self, item: Any) -> tuple[int, int]:
        """Where the item starts and stops.

        After its pickle come its long arrays, then each one's start and stop, and then their count.
        """
        buffers: list[memoryview] = []

        def stays_inside(buffer: pickle.PickleBuffer) -> bool:
            if is_long := (raw := buffer.raw()).nbytes >= _FEWEST_BYTES_APART:
                buffers.append(raw)
            return not is_long

        with self._appending, _explaining_failure():
            start, spans = self._file.tell(), array("q")
            pickle.dump(item, self._file, pickle.HIGHEST_PROTOCOL, buffer_callback=stays_inside)
            for buffer in buffers:
                self._file.write(bytes(-self._file.tell() % _ALIGNMENT))
                spans.extend([first := self._file.tell(), first + self._file.write(buffer)])
            self._file.write(spans + array("q", [len(buffers)]))
            self._file.flush()
            return start, self._file.tell()

    def read(self, start: int, stop: int) -> Any:
        """The item. Its long arrays may lie in the file's own pages, until they are written to.

        Most passes need only some columns of a chunk, and so never load the others.
        """
        # A mapping, unlike a seek, shares no position with other threads or forked processes.
        first = start - start % mmap.ALLOCATIONGRANULARITY
        mapped = mmap.mmap(self._file.fileno(), stop - first, access=mmap.ACCESS_COPY, offset=first)
        view = memoryview(mapped)
        [count] = view[-8:].cast("q")
        spans = [place - first for place in view[-8 * (2 * count + 1) : -8].cast("q")]
        buffers: list[Any] = [view[a:b] for a, b in zip(spans[::2], spans[1::2], strict=True)]
        if stop - start >= _FEWEST_BYTES_MAPPED and len(_MAPPED) < _MOST_MAPPED:
            _MAPPED.add(mapped)
        else:
            buffers = list(map(bytearray, buffers))
        return pickle.loads(view[start - first :], buffers=buffers)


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
