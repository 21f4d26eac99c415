"""Sums of the rows' influences over each unit or each stratum, a block of rows at a time."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from truepos import _kernels
from truepos._data.rows import STRATUM, Rows
from truepos._kernels.threads import in_threads
from truepos._summaries.row_values import Sliceable
from truepos._types import Array

_BLOCK_ROWS = 2**16
_MOST_LANES = 16
# A lane has its own copy of the sums, and must have this many rows for each to repay that.
_FEWEST_ROWS_PER_GROUP = 4


class GroupedRows(NamedTuple):
    """What the sums read of some rows. The weights and given squares are as in `Rows`."""

    groups: Array
    weights: Array | None
    squares: Array | None

    def part(self, rows: slice) -> GroupedRows:
        return GroupedRows._make(None if column is None else column[rows] for column in self)


class RowSums(NamedTuple):
    """For each unit, the weighted total of a value. For each stratum, three sums of it.

    Those are the ones that `Strata.between_rows` takes, on the last axis.
    """

    size: int
    by_stratum: bool = False

    def columns(self, rows: Rows) -> GroupedRows:
        if self.by_stratum:
            return GroupedRows(rows.others[STRATUM], rows.weights, rows.given_squares)
        assert rows.units is not None
        return GroupedRows(rows.units, rows.weights, None)

    def scaled(self, sums: Array, factor: float) -> Array:
        """The sums for values that are this many times as large."""
        return sums * ([factor, factor**2, factor] if self.by_stratum else factor)

    def of(self, rows: Rows, values: Sliceable) -> Array:
        return self.of_columns(self.columns(rows), values)

    def of_columns(self, columns: GroupedRows, values: Sliceable) -> Array:
        def read(block: int) -> tuple[GroupedRows, Array]:
            stretch = slice(block * _BLOCK_ROWS, (block + 1) * _BLOCK_ROWS)
            return columns.part(stretch), values[stretch]

        return self.over(read, -(-len(values) // _BLOCK_ROWS), len(values))

    def over(
        self, read: Callable[[int], tuple[GroupedRows, Array]], blocks: int, rows: int
    ) -> Array:
        """The sums over numbered blocks, which hold this many rows in all.

        Blocks are shared among lanes by the data alone, so that no sum depends on the threads.
        """
        lanes = max(min(rows // (_FEWEST_ROWS_PER_GROUP * self.size), blocks // 4, _MOST_LANES), 1)

        @np.errstate(all="ignore")
        def of_lane(lane: int) -> Array:
            sums = np.zeros((self.size, 3) if self.by_stratum else self.size)
            for block in range(blocks * lane // lanes, blocks * (lane + 1) // lanes):
                self._add(sums, *read(block))
            return sums

        first, *others = in_threads(of_lane, range(lanes))
        for other in others:
            first += other
        return first

    def _add(self, sums: Array, rows: GroupedRows, values: Array) -> None:
        if self.by_stratum:
            _kernels.add_stratum_sums(sums, rows.groups, values, rows.weights, rows.squares)
        else:
            _kernels.add_at(
                sums, rows.groups, values if rows.weights is None else values * rows.weights
            )
