"""Rankings of scores that lie in several chunks, by a sample sort.

A sample of the scores cuts them into ranges of about one chunk each. Every chunk counts its own
scores and sends each range its piece, and a range merges its pieces into one page. Equal scores are
one entry of a piece, so no tie, order or skew can overfill a page.
"""

from __future__ import annotations

from bisect import bisect
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np

from truepos import _kernels
from truepos._data.chunks import Chunks
from truepos._data.rows import Rows
from truepos._engine.scores import Scored, cell_values
from truepos._stats.design import Design
from truepos._stats.row_sums import RowSums
from truepos._summaries import ranking
from truepos._summaries.ranking import Pointwise, Ranking, WholeTally
from truepos._summaries.row_values import Sliceable
from truepos._summaries.sorted_rows import SortedRows
from truepos._summaries.tally import Tally
from truepos._types import Array
from truepos.metrics._records import Influence, ScoreMetric

T = TypeVar("T")
BlockJob = Callable[[int, Tally], T]
# The tally of each column that has scores in a range.
Page = dict[int, Tally]

# A ranking of up to this many distinct scores is read here, and not by a task on each page.
FEW_SCORES = 2**16
_SAMPLES_PER_RANGE = 64


class _Ranges(NamedTuple):
    # For each column, its first range, and the lowest score of each of its ranges but the last.
    firsts: list[int]
    bounds: list[Array]

    @property
    def total(self) -> int:
        return self.firsts[-1] + len(self.bounds[-1]) + 1

    def cut(self, column: int, falling: Array) -> Iterator[tuple[int, slice]]:
        """The ranges that hold some of these sorted scores, each with its stretch of them."""
        bounds = self.bounds[column].astype(falling.dtype)
        ends = len(falling) - np.searchsorted(falling[::-1], bounds)
        for index, (start, stop) in enumerate(pairwise([0, *ends.tolist(), len(falling)])):
            if start < stop:
                yield self.firsts[column] + index, slice(start, stop)


class _Cells(NamedTuple):
    """Pairs of a score and a class that some rows have, from the highest score down."""

    scores: Array
    negative: Array
    # How many rows each stands for, where they were counted.
    counts: Array


class SortedScores:
    def __init__(self, design: Design, scored: Scored) -> None:
        self._rows, self._scored, self._length = design.rows, scored, design.length
        self._weighted = design.weighted
        self._rankings: dict[int, Ranking] = {}

    def ranking(self, column: int) -> Ranking:
        if column not in self._rankings:
            lengths = self._lengths[column]
            fetch = self._fetchers if sum(lengths.values()) <= FEW_SCORES else None
            self._rankings[column] = Ranking(_Stretch(self._pages, column, lengths, fetch))
        return self._rankings[column]

    def direct(self, metric: ScoreMetric, column: int) -> None:
        return None

    def prepare_way_back(self, column: int) -> None:
        """The sorts that link pages to rows count the scores too, unless that is done already."""
        if self._weighted or "_pages" in vars(self):
            return
        asked, answers = self._asked_cells(counted=True)
        requests, self._pages = asked.keep_both(_located_and_counted)
        self._links = requests, answers

    def sums_in_order(self, column: int, influence: Influence, sums: RowSums) -> None:
        return None

    def row_cells(self, column: int) -> Array:
        raise NotImplementedError("the rows must be gathered first")

    def at_own_scores(self, column: int, influence: Pointwise) -> Chunks[Sliceable]:
        return self._rows.view(partial(self._scored.pointwise, column, influence))

    def by_row(self, influences: Iterable[tuple[int, Influence]]) -> Chunks[Array]:
        """Each page works out its cells' values, and sends every chunk those of its own cells."""
        jobs: list[dict[int, BlockJob[Any]]] = [{} for _ in range(len(self._pages))]
        for column, influence in influences:
            job = self.ranking(column).on_tally(influence)
            for page, first in _first_blocks(self._lengths[column]).items():
                jobs[page][column] = partial(_from_block, first, job)
        pages, (requests, answers) = self._pages, self._links
        pieces = pages.exchange(_answer, len(self._rows), requests, pages.beside(jobs))
        return pieces.view(partial(_row_values, self._scored), answers)

    @cached_property
    def _ranges(self) -> _Ranges:
        scored, size = self._scored, self._rows.store.chunk_length // 2
        columns = range(scored.columns)
        if (length := self._length * scored.copies) <= size:
            return _Ranges([k // (size // length) for k in columns], [np.empty(0)] * len(columns))
        job = partial(_sampled, scored, _SAMPLES_PER_RANGE / size)
        samples = np.hstack(
            list(self._rows.collect(job, self._rows.beside(range(len(self._rows)))))
        )
        step = _SAMPLES_PER_RANGE
        bounds = [np.unique(np.sort(sample)[step::step])[::-1] for sample in samples]
        return _Ranges(np.cumsum([0, *(len(cuts) + 1 for cuts in bounds[:-1])]).tolist(), bounds)

    @cached_property
    def _pages(self) -> Chunks[Page]:
        job = partial(_counted_pieces, self._scored, self._ranges)
        return self._rows.exchange(job, self._ranges.total).keep(_merged)

    @cached_property
    def _lengths(self) -> list[dict[int, int]]:
        """For each column, how many distinct scores it has on each of its pages."""
        lengths: list[dict[int, int]] = [{} for _ in range(self._scored.columns)]
        for index, of_page in enumerate(self._pages.collect(_page_lengths)):
            for column, length in of_page.items():
                lengths[column][index] = length
        return lengths

    @cached_property
    def _fetchers(self) -> Callable[[int], Callable[[], Page]]:
        pages = self._pages
        return cache(lambda index: partial(pages.store.recent, pages.pick([index]).only))

    @cached_property
    def _links(self) -> tuple[Chunks[Any], Chunks[Any]]:
        """For each page, the cells that each chunk needs; for each row, its place in the answer."""
        asked, answers = self._asked_cells(counted=False)
        return asked.keep(_located), answers

    def _asked_cells(self, counted: bool) -> tuple[Chunks[Any], Chunks[Any]]:
        cells, answers = self._rows.keep_both(partial(_used_cells, self._scored, counted))
        return cells.exchange(partial(_asked_pieces, self._ranges), self._ranges.total), answers


@dataclass(frozen=True)
class _Stretch:
    """The store of one column's ranking."""

    pages: Chunks[Page]
    column: int
    lengths: dict[int, int]
    fetch: Callable[[int], Callable[[], Page]] | None

    def map(self, job: BlockJob[T], blocks: Sequence[int] | None = None) -> list[T]:
        column, firsts = self.column, _first_blocks(self.lengths)
        # Each page that is read, with the blocks on it that are wanted, numbered from its first.
        wanted: dict[int, Any] = dict.fromkeys(firsts) if blocks is None else {}
        indices, starts = list(firsts), list(firsts.values())
        for block in blocks or ():
            index = indices[bisect(starts, block) - 1]
            wanted.setdefault(index, []).append(block - firsts[index])

        def of_page(page: Page, first: int, on_page: list[int] | None) -> list[T]:
            return WholeTally(page[column]).map(partial(_from_block, first, job), on_page)

        if self.fetch is None:
            pages = self.pages.pick(wanted)
            places = pages.beside(firsts[index] for index in wanted), pages.beside(wanted.values())
            results = pages.collect(of_page, *places)
        else:
            results = (of_page(self.fetch(i)(), firsts[i], found) for i, found in wanted.items())
        return [result for page in results for result in page]


def _first_blocks(lengths: dict[int, int]) -> dict[int, int]:
    blocks = [-(-length // ranking.BLOCK_LENGTH) for length in lengths.values()]
    return dict(zip(lengths, np.cumsum([0, *blocks[:-1]]).tolist(), strict=True))


def _from_block(first: int, job: BlockJob[T], index: int, tally: Tally) -> T:
    return job(first + index, tally)


def _sampled(scored: Scored, share: float, rows: Rows, seed: int) -> Array:
    length = len(rows) * scored.copies
    # At random, since evenly spaced rows could all fall on one class or one phase of a cycle.
    picked = np.random.default_rng(seed).integers(length, size=int(length * share) + 1)
    return np.array([scored.of(rows, column)[1][picked] for column in range(scored.columns)])


def _counted_pieces(scored: Scored, ranges: _Ranges, rows: Rows) -> list[Page]:
    pieces: list[Page] = [{} for _ in range(ranges.total)]
    for column in range(scored.columns):
        tally = scored.tally(rows, column).narrowed()
        for index, stretch in ranges.cut(column, tally.scores):
            pieces[index][column] = tally.part(stretch)
    return pieces


def _by_column(pieces: Iterable[dict[int, T]]) -> dict[int, list[T]]:
    columns: dict[int, list[T]] = {}
    for piece in pieces:
        for column, part in piece.items():
            columns.setdefault(column, []).append(part)
    return columns


def _merged(pieces: list[Page]) -> Page:
    return {column: _sum_of(parts).narrowed() for column, parts in _by_column(pieces).items()}


def _sum_of(parts: list[Tally]) -> Tally:
    if parts[0].positives.dtype.kind == "u":
        scores, *counts = (np.concatenate(field) for field in list(zip(*parts, strict=True))[:3])
        # Counts with few ties are sorted quickest as the rows that they came from.
        if (extra := sum(int(side.sum()) for side in counts) - len(scores)) == 0:
            return Tally(*_kernels.count_rows(counts[0] > 0, scores))
        if extra < len(scores):
            sides = [scores.repeat(side.astype(np.intp)) for side in counts]
            positive = np.arange(len(scores) + extra) < len(sides[0])
            return Tally(*_kernels.count_rows(positive, np.concatenate(sides)))
    return Tally.merge([part.widened() for part in parts])


def _page_lengths(page: Page) -> dict[int, int]:
    return {column: len(tally.scores) for column, tally in page.items()}


def _used_cells(
    scored: Scored, counted: bool, rows: Rows
) -> tuple[dict[int, _Cells], dict[int, Array]]:
    """For each column: its occupied cells, and each row's index among them."""

    def of_column(column: int) -> tuple[_Cells, Array]:
        ordered = scored.sorted(rows, column)
        distinct, positives, negatives = ordered.counts[:3]
        if len(distinct) == len(ordered.order):
            negative, indices = negatives > 0, np.empty_like(ordered.order)
            indices[ordered.order] = np.arange(len(indices), dtype=indices.dtype)
        else:
            used = np.stack([positives, negatives], axis=1).ravel() > 0
            places, occupied = np.cumsum(used) - 1, np.flatnonzero(used)
            indices = ordered.by_row((places[::2], places[1::2])).astype(ordered.order.dtype)
            distinct, negative = distinct[occupied >> 1], (occupied & 1).astype(np.bool_)
        counts: Array = np.ones(len(distinct), np.uint8)
        if counted and (rows.weights is not None or len(distinct) < len(indices)):
            counts = np.bincount(indices, scored.repeated(rows.weights))
            counts = counts.astype(np.min_scalar_type(int(counts.max())))
        return _Cells(distinct, negative, counts), indices

    cells, indices = zip(*map(of_column, range(scored.columns)), strict=True)
    return dict(enumerate(cells)), dict(enumerate(indices))


def _asked_pieces(ranges: _Ranges, used: dict[int, _Cells]) -> list[dict[int, _Cells]]:
    pieces: list[dict[int, _Cells]] = [{} for _ in range(ranges.total)]
    for column, cells in used.items():
        for index, stretch in ranges.cut(column, cells.scores):
            pieces[index][column] = _Cells._make(field[stretch] for field in cells)
    return pieces


def _located(asked: list[dict[int, _Cells]]) -> list[dict[int, Array]]:
    return _located_and_counted(asked, counted=False)[0]


def _located_and_counted(
    asked: list[dict[int, _Cells]], counted: bool = True
) -> tuple[list[dict[int, Array]], Page]:
    """The cell on a page of each that is asked for. Together they hold all the page's scores."""
    found, page = {}, {}
    for column, parts in _by_column(asked).items():
        scores, negative, counts = map(np.concatenate, zip(*parts, strict=True))
        ordered = SortedRows(~negative, scores)
        distinct, places = ordered.counts.scores, ordered.cells()
        found[column] = iter(np.split(places, np.cumsum([len(p.scores) for p in parts[:-1]])))
        if counted and counts.max() == 1:
            page[column] = ordered.counts
        elif counted:
            totals = np.bincount(places, counts, 2 * len(distinct)).astype(np.int64)
            page[column] = Tally(distinct, *totals.reshape(2, -1)).narrowed()
    return [{column: next(found[column]) for column in piece} for piece in asked], page


def _answer(
    page: Page, requests: list[dict[int, Array]], jobs: dict[int, BlockJob[Any]]
) -> list[dict[int, Array]]:
    values = {
        column: cell_values(WholeTally(page[column]).map(job)) for column, job in jobs.items()
    }
    return [
        {k: _kernels.take(values[k], at) for k, at in cells.items() if k in values}
        for cells in requests
    ]


def _row_values(scored: Scored, pieces: list[dict[int, Array]], indices: dict[int, Array]) -> Array:
    parts = (
        _kernels.take(np.concatenate(found), indices[k])
        for k, found in sorted(_by_column(pieces).items())
    )
    return scored.by_row(sum(parts, next(parts)))
