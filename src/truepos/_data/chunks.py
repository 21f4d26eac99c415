"""Data in chunks. Whatever is written on these runs in memory, on disk and on Dask."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import getitem
from typing import Any, Generic, TypeVar

import numpy as np

T = TypeVar("T")
R = TypeVar("R")
S = TypeVar("S")


class Deferred:
    """A chunk that is made each time it is read: a job's result on other chunks."""

    __slots__ = ("inputs", "job")

    def __init__(self, job: Callable[..., Any], *inputs: Any) -> None:
        self.job, self.inputs = job, inputs


def value_of(chunk: Any, made: dict[int, Any] | None = None) -> Any:
    """The chunk itself or, if it is deferred, its result. A shared input is made once."""
    if not isinstance(chunk, Deferred):
        return chunk
    made = {} if made is None else made
    if id(chunk) not in made:
        inputs = [value_of(given, made) for given in chunk.inputs]
        # Undefined figures are NaN, and are explained where they are shown.
        with np.errstate(all="ignore"):
            made[id(chunk)] = chunk.job(*inputs)
    return made[id(chunk)]


class ChunkStore:
    """Runs jobs in this process, and holds results in memory. Subclasses hold them elsewhere."""

    # How many scores a job may work on at once.
    chunk_length = sys.maxsize
    # Whether the jobs run on this machine.
    is_local = True

    def __init__(self, recent: int = 2) -> None:
        # Calls a function, unless it is one of the last few that were called.
        self.recent: Callable[[Callable[[], T]], T] = lru_cache(recent)(lambda make: make())

    def defer(self, chunk: Deferred) -> Any:
        return chunk

    def run(self, chunks: Sequence[Any]) -> Iterator[Any]:
        """The chunks' values, brought here a few at a time."""
        return map(value_of, chunks)

    def put(self, values: Iterable[Any]) -> list[Any]:
        """Chunks that hold these values, which are taken one at a time."""
        return list(values)

    def keep(self, chunks: Sequence[Any]) -> list[Any]:
        """The same chunks, made once."""
        return self.put(self.run(chunks))

    def keep_both(self, chunks: Sequence[Any]) -> tuple[list[Any], list[Any]]:
        """From chunks that are pairs, made once, the first of each and the second."""
        pairs = self.keep(chunks)
        first, second = ([self.defer(Deferred(getitem, p, side)) for p in pairs] for side in (0, 1))
        return first, second

    def exchange(self, chunks: Sequence[Any], count: int) -> list[Any]:
        """From chunks that are lists of `count` pieces, one for each index with those pieces."""
        return [list(pieces) for pieces in zip(*self.run(chunks), strict=True)]

    def total(self, chunks: Sequence[Any]) -> Any:
        values = self.run(chunks)
        total = next(values)
        # Unlike `sum`, this lets go of the first. Each may have a value for millions of units.
        for value in values:
            total = total + value
            del value
        return total

    def broadcast(self, value: Any) -> Any:
        """A large value that the jobs on all chunks need."""
        return value


class MemoryStore(ChunkStore):
    """With room for everything, nothing needs to be made twice."""

    def defer(self, chunk: Deferred) -> Any:
        return value_of(chunk)

    def __reduce__(self) -> tuple[Any, ...]:
        return MemoryStore, ()


@dataclass(frozen=True, eq=False)
class Chunks(Generic[T]):
    """A sequence of chunks in a store.

    A job takes one chunk, and the chunk at the same index of each of the `aligned`. It may travel
    to another machine, so it must refer to nothing large and to no `Chunks`.
    """

    store: ChunkStore
    parts: Sequence[Any]

    @classmethod
    def of(cls, value: T) -> Chunks[T]:
        """Data in memory are one chunk."""
        return cls(MemoryStore(), [value])

    def __len__(self) -> int:
        return len(self.parts)

    @property
    def in_memory(self) -> bool:
        return isinstance(self.store, MemoryStore)

    def view(self, job: Callable[..., R], *aligned: Chunks[Any]) -> Chunks[R]:
        """The job's results, at no cost in space: past memory it runs whenever they are read."""
        return Chunks(self.store, [self.store.defer(part) for part in self._calls(job, aligned)])

    def keep(self, job: Callable[..., R], *aligned: Chunks[Any]) -> Chunks[R]:
        """The job's results, made now and held in the store."""
        return Chunks(self.store, self.store.keep(self._calls(job, aligned)))

    def keep_both(
        self, job: Callable[..., tuple[R, S]], *aligned: Chunks[Any]
    ) -> tuple[Chunks[R], Chunks[S]]:
        """The job's two results, held apart, so that either is read without the other."""
        first, second = self.store.keep_both(self._calls(job, aligned))
        return Chunks(self.store, first), Chunks(self.store, second)

    def collect(self, job: Callable[..., R], *aligned: Chunks[Any]) -> Iterator[R]:
        """The job's results, brought here in order."""
        return self.store.run(self._calls(job, aligned))

    def sum(self, job: Callable[..., Any], *aligned: Chunks[Any]) -> Any:
        """The sum of the job's results, which are numbers or arrays of one shape."""
        return self.store.total(self._calls(job, aligned))

    def reduce(
        self,
        job: Callable[..., R],
        merge: Callable[[list[R]], R],
        size: Callable[[R], int],
        *aligned: Chunks[Any],
    ) -> R:
        """The job's results merged. They wait until as large as the total, for a linear cost."""
        results = self.collect(job, *aligned)
        held, waiting = [next(results)], 0
        for result in results:
            held.append(result)
            if (waiting := waiting + size(result)) > size(held[0]):
                held, waiting = [merge(held)], 0
        return held[0] if len(held) == 1 else merge(held)

    def exchange(
        self, job: Callable[..., list[R]], count: int, *aligned: Chunks[Any]
    ) -> Chunks[list[R]]:
        """A shuffle. The job cuts a chunk into `count` pieces; new chunk i has every piece i."""
        return Chunks(self.store, self.store.exchange(self._calls(job, aligned), count))

    def beside(self, values: Iterable[R]) -> Chunks[R]:
        """A small value for each chunk, to pass as aligned."""
        return Chunks(self.store, list(values))

    def shared(self, value: R) -> Chunks[R]:
        """One large value for every chunk, to pass as aligned."""
        return Chunks(self.store, [self.store.broadcast(value)] * len(self))

    def pick(self, indices: Iterable[int]) -> Chunks[T]:
        return Chunks(self.store, [self.parts[index] for index in indices])

    def only(self) -> T:
        """The one chunk that there is."""
        [value] = self.store.run(self.parts)
        return value

    def _calls(self, job: Callable[..., Any], aligned: Sequence[Chunks[Any]]) -> list[Deferred]:
        inputs = zip(self.parts, *(other.parts for other in aligned), strict=True)
        return [Deferred(job, *given) for given in inputs]
