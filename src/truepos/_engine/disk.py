"""Past memory: chunks in a temporary file, and a merge sort that spills."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from truepos._data.batch import Batch
from truepos._data.clean import CleanBatch
from truepos._engine.budget import Budget
from truepos._engine.chunks import examine, resized
from truepos._engine.runs import Key, Run, order_of
from truepos._engine.shelf import SortedScores, spans_of
from truepos._engine.spool import Spool
from truepos._engine.survey import Survey
from truepos._summaries.ranking import BLOCK_LENGTH
from truepos._types import Array, MissingPolicy

T = TypeVar("T")

_SHORTEST_PIECE = 2**10
_MOST_RUNS_MERGED = 128


class DiskShelf:
    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self._chunks: Spool[CleanBatch] = Spool()

    def fill(self, batches: Iterator[Batch], origin: str | None, missing: MissingPolicy) -> Survey:
        survey = Survey()
        for batch in resized(batches, self.budget.chunk_length):
            chunk, shown = examine(batch, origin, missing)
            survey.extend(shown)
            # After a fault, the rest is read only to count the rows that share it.
            if chunk is not None and survey.fault is None:
                self._chunks.append(chunk)
        return survey

    def map(self, job: Callable[[CleanBatch], T]) -> Iterator[T]:
        return (job(self._chunks[place]) for place in range(len(self._chunks)))

    def sort(self, job: Callable[[CleanBatch], Run]) -> SortedScores:
        return spilled_sort(self.map(job), self.budget.chunk_length // 2)


def spilled_sort(runs: Iterable[Run], length: int) -> SortedScores:
    """Merges any number of runs while holding about twice `length` entries."""
    piece_length = max(length // _MOST_RUNS_MERGED, _SHORTEST_PIECE)
    fan_in = max(2, length // piece_length)
    level = _Runs(piece_length)
    for run in runs:
        level.add([run])
    while len(level.runs) > fan_in:
        level, shorter = _Runs(piece_length), level
        for start in range(0, len(shorter.runs), fan_in):
            level.add(shorter.merged(shorter.runs[start : start + fan_in], length))
        del shorter
    pages: Spool[list[Array]] = Spool()
    lengths = []
    for page in _in_pieces(level.merged(level.runs, length), BLOCK_LENGTH):
        pages.append(_packed(page))
        lengths.append(page.group_lengths())
    return SortedScores(spans_of(lengths), lambda place: _unpacked(pages[place]), BLOCK_LENGTH)


class _Runs:
    """Runs in one file, cut into pieces whose first keys stay in memory."""

    def __init__(self, piece_length: int) -> None:
        self.runs: list[range] = []
        self._piece_length = piece_length
        self._pieces: Spool[list[Array]] = Spool()
        self._keys: list[Key] = []

    def add(self, parts: Iterable[Run]) -> None:
        start = len(self._pieces)
        for piece in _in_pieces(parts, self._piece_length):
            self._pieces.append(_packed(piece))
            self._keys.append(piece.key(0))
        self.runs.append(range(start, len(self._pieces)))

    def merged(self, runs: Sequence[range], length: int) -> Iterator[Run]:
        """Reads pieces in the order of their first keys.

        What comes before the next piece's key is then complete. At most one piece of each run
        reaches past that key, however the scores are tied, ordered or skewed.
        """
        numbers = range(runs[0].start, runs[-1].stop)
        order = order_of(self._keys[numbers.start : numbers.stop])
        held: list[Run] = []
        fresh = 0
        for place in map(numbers.__getitem__, order):
            if fresh >= length:
                cuts = [(piece, piece.place_of(self._keys[place])) for piece in held]
                held, fresh = [piece.part(cut) for piece, cut in cuts if cut < piece.length], 0
                yield Run.join([piece.part(0, cut) for piece, cut in cuts]).merged()
                del cuts
            held.append(_unpacked(self._pieces[place]))
            fresh += held[-1].length
        yield Run.join(held).merged()


def _in_pieces(parts: Iterable[Run], length: int) -> Iterator[Run]:
    """The parts of a run, cut anew so that all but the last have this length."""
    rest: list[Run] = []
    for part in parts:
        start, wanted = 0, length - sum(piece.length for piece in rest)
        while start + wanted <= part.length:
            yield Run.join([*rest, part.part(start, start + wanted)])
            rest, start, wanted = [], start + wanted, length
        if start < part.length:
            rest.append(part.part(start))
    if rest:
        yield Run.join(rest)


def _packed(run: Run) -> list[Array]:
    """Counts are mostly 0 or 1, and every pass reads them, so they are stored narrow."""
    groups, scores, *weights = run.columns
    narrow = (w.astype(np.min_scalar_type(w.max())) if w.dtype.kind == "i" else w for w in weights)
    return [groups, scores, *narrow]


def _unpacked(columns: list[Array]) -> Run:
    groups, scores, *weights = columns
    wide = (w.astype(np.int64) if w.dtype.kind == "u" else w for w in weights)
    return Run.of_columns([groups, scores, *wide])
