"""What disk and cluster have in common: a shelf of chunks, and the sorted scores made from it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Protocol, TypeVar

from truepos._data.clean import CleanBatch
from truepos._engine.budget import Budget
from truepos._engine.runs import Run
from truepos._summaries.ranking import MemoryStore, Ranking, map_blocks
from truepos._summaries.tally import Tally

T = TypeVar("T")

# Up to this many distinct scores in all are simply kept in memory.
FEW_SCORES = 2**16


class Shelf(Protocol):
    """Clean chunks, none empty, that can be read any number of times. Jobs may travel."""

    budget: Budget

    def map(self, job: Callable[[CleanBatch], T]) -> Iterator[T]:
        """The job's result for each chunk."""

    def sort(self, job: Callable[[CleanBatch], Run]) -> SortedScores:
        """The chunks' runs as one."""


class SortedScores:
    """One long run, read through numbered windows of a fixed length."""

    def __init__(
        self, spans: dict[int, tuple[int, int]], window: Callable[[int], Run], window_length: int
    ) -> None:
        self.spans, self._window_length = spans, window_length
        self.length = max(stop for _, stop in spans.values())
        # Neighbouring slices share a window, and each makes many passes.
        self._window = lru_cache(maxsize=4)(window)

    def ranking(self, group: int) -> Ranking:
        start, stop = self.spans[group]
        if self.length <= FEW_SCORES:
            return Ranking(MemoryStore(self.read(slice(start, stop))))
        return Ranking(_Stretch(self, start, stop))

    def read(self, places: slice) -> Tally:
        step = self._window_length
        firsts = range(places.start // step * step, places.stop, step)
        parts = [
            self._window(first // step).part(max(places.start - first, 0), places.stop - first)
            for first in firsts
        ]
        return Run.join(parts).tally

    def map(self, start: int, stop: int, job: Callable[[int, Tally], T]) -> list[T]:
        """Blocks begin where they would in memory, so that a thinned curve has the same points."""
        return map_blocks(self.read, start, stop, job)


@dataclass(frozen=True)
class _Stretch:
    """The store of one group."""

    scores: SortedScores
    start: int
    stop: int

    def map(self, job: Callable[[int, Tally], T]) -> list[T]:
        return self.scores.map(self.start, self.stop, job)


def spans_of(group_lengths: Iterable[dict[int, int]]) -> dict[int, tuple[int, int]]:
    """Where each group starts and stops, from its length in each part of a run."""
    lengths: Counter[int] = Counter()
    for part in group_lengths:
        lengths.update(part)
    return dict(zip(lengths, pairwise(accumulate(lengths.values(), initial=0)), strict=True))
