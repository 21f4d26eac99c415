"""Past one machine: chunks on Dask's workers, and scores partitioned by range among them."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate, pairwise
from operator import itemgetter
from typing import Any, TypeVar

import numpy as np

from truepos._data.batch import Batch
from truepos._data.clean import CleanBatch
from truepos._engine.budget import Budget
from truepos._engine.chunks import examine, piece, stretches
from truepos._engine.connection import Cluster, Future
from truepos._engine.runs import Key, Run, order_of
from truepos._engine.shelf import FEW_SCORES, SortedScores, spans_of
from truepos._engine.survey import Survey
from truepos._summaries.ranking import BLOCK_LENGTH
from truepos._summaries.tally import Tally
from truepos._types import MissingPolicy

T = TypeVar("T")

# The scores that one task works on: enough to repay its start, in a few hundred megabytes.
TASK_LENGTH = 2**21
# The tallies of small slices come to the client this many scores at a time.
_WINDOW_LENGTH = 2**18
_SAMPLES_PER_RUN = 128
# Results wait on the client for this many chunks at most.
_RESULTS_AT_ONCE = 256


class ClusterShelf:
    def __init__(self, cluster: Cluster, budget: Budget) -> None:
        self.budget, self._cluster = budget, cluster
        self._chunks: list[Future] = []

    def fill(self, batches: list[Future], origin: str | None, missing: MissingPolicy) -> Survey:
        """A future of `batches` may hold None for no rows."""
        cluster, length = self._cluster, 2 * TASK_LENGTH
        cuts = cluster.results(
            lambda batch: [] if batch is None else stretches(batch, length), batches
        )
        wholes = [batch for batch, own in zip(batches, cuts, strict=True) for _ in own]

        def of_piece(batch: Batch, rows: slice) -> tuple[CleanBatch | None, Survey]:
            return examine(piece(batch, rows), origin, missing)

        examined = cluster.map(of_piece, wholes, [rows for own in cuts for rows in own])
        survey, kept = Survey(), []
        for future, shown in zip(examined, self._each(itemgetter(1), examined), strict=True):
            survey.extend(shown)
            kept += [future] * (shown.rows > 0)
        self._chunks = cluster.map(itemgetter(0), kept)
        return survey

    def map(self, job: Callable[[CleanBatch], T]) -> Iterator[T]:
        return self._each(job, self._chunks)

    def sort(self, job: Callable[[CleanBatch], Run]) -> SortedScores:
        cluster = self._cluster
        runs = cluster.map(job, self._chunks)
        if bounds := _bounds(cluster.results(_sample, runs, range(len(runs)))):
            parts = _partitioned(cluster, runs, bounds)
        else:
            parts = cluster.map(lambda all_runs: Run.join(all_runs).merged(), [runs])
        lengths = cluster.results(Run.group_lengths, parts)
        starts = list(accumulate((sum(part.values()) for part in lengths), initial=0))
        return _Pages(cluster, spans_of(lengths), parts, starts)

    def _each(self, job: Callable[[Any], T], futures: list[Future]) -> Iterator[T]:
        for start in range(0, len(futures), _RESULTS_AT_ONCE):
            yield from self._cluster.results(job, futures[start : start + _RESULTS_AT_ONCE])


class _Pages(SortedScores):
    """The run in pages of even length on the workers. Each begins where a group's block does."""

    def __init__(
        self,
        cluster: Cluster,
        spans: dict[int, tuple[int, int]],
        parts: list[Future],
        part_starts: list[int],
    ) -> None:
        firsts, length = [start for start, _ in spans.values()], part_starts[-1]

        def block_start(place: int) -> int:
            return place - (place - firsts[bisect_right(firsts, place) - 1]) % BLOCK_LENGTH

        starts = sorted({*map(block_start, range(0, length, TASK_LENGTH // 2)), length})
        wanted = [_covering(parts, part_starts, *span) for span in pairwise(starts)]
        pages = cluster.map(_joined, *zip(*wanted, strict=True))

        def window(place: int) -> Run:
            span = place * _WINDOW_LENGTH, min((place + 1) * _WINDOW_LENGTH, length)
            held, cuts = _covering(pages, starts, *span)
            return cluster.results(_joined, [held], [cuts])[0]

        super().__init__(spans, window, _WINDOW_LENGTH)
        self._cluster, self._pages, self._starts = cluster, pages, starts

    def map(self, start: int, stop: int, job: Callable[[int, Tally], T]) -> list[T]:
        if stop - start <= FEW_SCORES:
            return super().map(start, stop, job)
        pages, cuts = _covering(self._pages, self._starts, start, stop)
        done = accumulate((cut.stop - cut.start for cut in cuts[:-1]), initial=0)
        results = self._cluster.results(partial(_in_blocks, job), pages, cuts, list(done))
        return [result for page in results for result in page]


def _in_blocks(job: Callable[[int, Tally], T], page: Run, cut: slice, done: int) -> list[T]:
    tally = page.tally.part(cut)
    return [
        job((done + start) // BLOCK_LENGTH, tally.part(slice(start, start + BLOCK_LENGTH)))
        for start in range(0, len(tally.scores), BLOCK_LENGTH)
    ]


def _covering(
    parts: list[Future], starts: list[int], start: int, stop: int
) -> tuple[list[Future], list[slice]]:
    """The parts that hold a stretch of the run, and their own stretches of it."""
    places = range(bisect_right(starts, start) - 1, bisect_right(starts, stop - 1))
    cuts = [
        slice(max(start, starts[p]) - starts[p], min(stop, starts[p + 1]) - starts[p])
        for p in places
    ]
    return [parts[p] for p in places], cuts


def _joined(parts: Sequence[Run], cuts: Sequence[slice]) -> Run:
    return Run.join([part.part(cut.start, cut.stop) for part, cut in zip(parts, cuts, strict=True)])


def _sample(run: Run, seed: int) -> list[tuple[Key, int]]:
    """Evenly spaced keys, each with the number of entries that it stands for."""
    step = -(-run.length // _SAMPLES_PER_RUN)
    # Runs that are alike would otherwise all be sampled at the same few scores.
    first = int(np.random.default_rng(seed).integers(step))
    return [(run.key(place), step) for place in range(first, run.length, step)]


def _bounds(samples: list[list[tuple[Key, int]]]) -> list[Key]:
    """The keys that part the runs' entries into ranges of about one task each."""
    keys, amounts = zip(*(pair for sample in samples for pair in sample), strict=True)
    bounds, filled = [], 0
    for place in order_of(keys):
        if filled >= TASK_LENGTH // 2:
            bounds.append(keys[place])
            filled = 0
        filled += amounts[place]
    return list(dict.fromkeys(bounds))


def _partitioned(cluster: Cluster, runs: list[Future], bounds: list[Key]) -> list[Future]:
    """The merged run of each range. Dask moves the entries, as frames."""
    import dask.dataframe as dd
    import pandas as pd

    def as_frame(run: Run) -> Any:
        lengths = np.diff([0, *map(run.place_of, bounds), run.length])
        ranges = np.arange(len(lengths), dtype=np.int32).repeat(lengths)
        columns = {f"c{place}": column for place, column in enumerate(run.columns)}
        return pd.DataFrame({"range": ranges, **columns}, copy=False)

    def as_run(frame: Any) -> Run:
        return Run.of_columns([frame[name].to_numpy() for name in frame.columns]).merged()

    frames = cluster.map(as_frame, runs)
    [empty] = cluster.results(lambda frame: frame.iloc[:0].copy(), frames[:1])
    # Plain tasks, unlike a peer-to-peer shuffle, are redone one by one when a worker is lost.
    ranged = dd.from_delayed(frames, meta=empty).set_index(
        "range", divisions=list(range(len(bounds) + 2)), shuffle_method="tasks"
    )
    return cluster.map(as_run, cluster.partitions(ranged))
