"""Past one machine: chunks on Dask's workers, which run the jobs and move the pieces."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from operator import getitem
from typing import Any

from truepos._data.chunks import ChunkStore, Deferred, value_of
from truepos._engine.stores.connection import Cluster, Future
from truepos._io.steps import a_pass

# The scores that one task works on: enough to repay its start, in a few hundred megabytes.
TASK_LENGTH = 2**21
# Results wait on the client for this many chunks at most.
_RESULTS_AT_ONCE = 32
_ADDED_AT_ONCE = 4


class Remote:
    """A chunk on a worker."""

    __slots__ = ("future",)

    def __init__(self, future: Future) -> None:
        self.future = future


class ClusterStore(ChunkStore):
    is_local = False

    def __init__(self, cluster: Cluster) -> None:
        super().__init__()
        self.chunk_length, self._cluster = TASK_LENGTH, cluster

    def run(self, chunks: Sequence[Any]) -> Iterator[Any]:
        return a_pass(self._results(chunks), len(chunks))

    def _results(self, chunks: Sequence[Any]) -> Iterator[Any]:
        for start in range(0, len(chunks), _RESULTS_AT_ONCE):
            yield from self._cluster.results(
                _run, *_plans(chunks[start : start + _RESULTS_AT_ONCE])
            )

    def put(self, values: Iterable[Any]) -> list[Any]:
        return [self.broadcast(value) for value in values]

    def keep(self, chunks: Sequence[Any]) -> list[Any]:
        return [Remote(future) for future in self._cluster.map(_run, *_plans(chunks))]

    def keep_both(self, chunks: Sequence[Any]) -> tuple[list[Any], list[Any]]:
        first, second = map(self.keep, super().keep_both(chunks))
        return first, second

    def exchange(self, chunks: Sequence[Any], count: int) -> list[Any]:
        # Plain tasks, unlike a peer-to-peer shuffle, are redone one by one when a worker is lost.
        cluster, wholes = self._cluster, [part.future for part in self.keep(chunks)]
        indices = [index for index in range(count) for _ in wholes]
        pieces = cluster.map(getitem, wholes * count, indices)
        gathered = [pieces[at : at + len(wholes)] for at in range(0, len(pieces), len(wholes))]
        return [Remote(future) for future in cluster.map(list, gathered)]

    def total(self, chunks: Sequence[Any]) -> Any:
        while len(chunks) > 1:
            parts, starts = self.keep(chunks), range(0, len(chunks), _ADDED_AT_ONCE)
            chunks = [Deferred(_added, *parts[start : start + _ADDED_AT_ONCE]) for start in starts]
        return next(self.run(chunks))

    def broadcast(self, value: Any) -> Any:
        return self.keep([value])[0]


class _Plan:
    """A deferred chunk whose remote inputs are numbered, for Dask to supply."""

    def __init__(self, chunk: Any) -> None:
        self.inputs: list[Deferred] = []
        self.futures: list[Future] = []
        self.chunk = self._detached(chunk, {})

    def _detached(self, chunk: Any, seen: dict[int, Deferred]) -> Any:
        if not isinstance(chunk, Deferred | Remote):
            return chunk
        if id(chunk) in seen:
            return seen[id(chunk)]
        if isinstance(chunk, Remote):
            self.futures.append(chunk.future)
            self.inputs.append(detached := Deferred(object))
        else:
            detached = Deferred(chunk.job, *(self._detached(part, seen) for part in chunk.inputs))
        return seen.setdefault(id(chunk), detached)

    def __getstate__(self) -> dict[str, Any]:
        return {"inputs": self.inputs, "chunk": self.chunk}


def _plans(chunks: Sequence[Any]) -> tuple[list[_Plan], list[list[Future]]]:
    plans = [_Plan(chunk) for chunk in chunks]
    return plans, [plan.futures for plan in plans]


def _run(plan: _Plan, inputs: list[Any]) -> Any:
    return value_of(plan.chunk, dict(zip(map(id, plan.inputs), inputs, strict=True)))


def _added(first: Any, *others: Any) -> Any:
    return sum(others, first)
