"""Rows in memory from the highest score down, which lead from a ranking's blocks to its rows."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from truepos import _kernels
from truepos._kernels.twins import index_type
from truepos._summaries import ranking
from truepos._summaries.ranking import Store, WholeTally
from truepos._summaries.tally import Tally
from truepos._types import Array

T = TypeVar("T")

# With this many rows to a score, a tally is smaller than the rows' weights, and quicker to read.
_FEWEST_TIED_FOR_A_TALLY = 4


class SortedRows:
    def __init__(self, positive: Array, scores: Array) -> None:
        """`counts` is the tally as if each row weighed 1, and `order` is that of `order_rows`."""
        distinct, positives, negatives, self.order = _kernels.order_rows(positive, scores)
        self.counts = Tally(distinct, positives, negatives)
        self._block_length = ranking.BLOCK_LENGTH
        bounds = np.arange(0, len(distinct), self._block_length)
        if len(distinct) < len(scores):
            lengths = np.add(
                *(np.add.reduceat(side, bounds, dtype=int) for side in (positives, negatives))
            )
            bounds = np.cumsum(lengths) - lengths
        self._bounds = [*bounds.tolist(), len(scores)]
        self._columns: dict[int, tuple[Array, Array]] = {}

    @property
    def blocks(self) -> int:
        return len(self._bounds) - 1

    def rows_of(self, block: int) -> slice:
        """Where a block's rows lie among the sorted ones."""
        return slice(self._bounds[block], self._bounds[block + 1])

    def column(self, values: Array) -> Array:
        """A column of the rows in this order. It is kept, as reading at random is slow."""
        if id(values) not in self._columns:
            self._columns[id(values)] = values, _kernels.take(values, self.order)
        return self._columns[id(values)][1]

    def values_of(self, block: int, pair: tuple[Array, Array]) -> Array:
        """The value of each row of a block, from a positive's and a negative's at each score."""
        rows = self.rows_of(block)
        return _kernels.row_values(self._counts_of(block), pair, rows.stop - rows.start)

    def by_row(self, pair: tuple[Array, Array]) -> Array:
        """The same for all the scores at once, and for the rows as they were given."""
        values = np.zeros(len(self.order))
        _kernels.add_at(values, self.order, _kernels.row_values(self.counts, pair, len(values)))
        return values

    def cells(self) -> Array:
        """Each given row's index among the positives at each score, and then the negatives."""
        ranks = np.arange(distinct := len(self.counts.scores), dtype=np.float64)
        return self.by_row((ranks, ranks + distinct)).astype(index_type(2 * distinct))

    def weighted(self, weights: Array, squares: Array | None) -> Store:
        """The store of the ranking under the rows' sampling weights, and any given squares."""
        amounts = self.column(weights), None if squares is None else self.column(squares)
        if len(self.counts.scores) * _FEWEST_TIED_FOR_A_TALLY > len(weights) > self._block_length:
            return _WeightedBlocks(self, *amounts)
        return WholeTally(_totals(self.counts, *amounts))

    def totals_of(self, block: int, weights: Array, squares: Array | None) -> Tally:
        """A block of the tally, from columns that are in this order."""
        rows, counts = self.rows_of(block), self._counts_of(block)
        return _totals(counts, weights[rows], None if squares is None else squares[rows])

    def _counts_of(self, block: int) -> Tally:
        return self.counts.part(slice(block * self._block_length, (block + 1) * self._block_length))


def _totals(counts: Tally, weights: Array, squares: Array | None) -> Tally:
    return Tally(counts.scores, *_kernels.score_totals(counts, weights, squares))


class _WeightedBlocks:
    """Adds up each block as it is read. The whole tally would be four times the weights' size."""

    def __init__(self, rows: SortedRows, weights: Array, squares: Array | None) -> None:
        self._rows, self._amounts = rows, (weights, squares)

    def map(self, job: Callable[[int, Tally], T], blocks: Sequence[int] | None = None) -> list[T]:
        return ranking.map_blocks(
            lambda block: job(block, self._rows.totals_of(block, *self._amounts)),
            range(self._rows.blocks) if blocks is None else blocks,
        )
