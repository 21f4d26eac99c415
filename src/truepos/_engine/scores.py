"""Rankings of the scores in a sample's rows, and the way back from a ranking to the rows."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple, TypeVar

import numpy as np

from truepos import _kernels
from truepos._data.chunks import Chunks
from truepos._data.rows import Rows
from truepos._stats.design import Design
from truepos._stats.row_sums import GroupedRows, RowSums
from truepos._stats.score_statistics import Direct
from truepos._summaries.ranking import Block, Pointwise, Ranking, Store, WholeTally
from truepos._summaries.row_values import RowValues, Sliceable, whole
from truepos._summaries.sorted_rows import SortedRows
from truepos._summaries.tally import Tally
from truepos._types import Array
from truepos.metrics._ranks import roc_auc
from truepos.metrics._records import Influence, ScoreMetric

T = TypeVar("T")

# Each class's ranking is kept for the next metric only up to this many scores in all.
KEPT_SCORES = 12_000_000
# On more rows, a ranking that is already sorted beats a kernel that sorts again.
_MOST_SORTED_AGAIN = 2**12


class Scored(NamedTuple):
    """What is ranked: `columns` rankings, to each of which a row gives `copies` scores."""

    # A column's positives and scores, from a chunk and the column's index.
    of: Callable[[Rows, int], tuple[Array, Array]]
    columns: int = 1
    copies: int = 1

    def tally(self, rows: Rows, column: int) -> Tally:
        """A tally to be stored, whose counts may be narrow."""
        if rows.weights is None:
            return Tally(*_kernels.count_rows(*self.of(rows, column)))
        amounts = (self.repeated(amount) for amount in (rows.weights, rows.squares))
        return Tally.count(*self.of(rows, column), *amounts)

    def counted_store(self, rows: Rows, column: int) -> Store:
        return WholeTally(self.tally(rows, column))

    def sorted(self, rows: Rows, column: int) -> SortedRows:
        return SortedRows(*self.of(rows, column))

    def pointwise(self, column: int, influence: Pointwise, rows: Rows) -> Sliceable:
        values = RowValues(influence.of_rows, *self.of(rows, column))
        return values if self.copies == 1 else self.by_row(whole(values))

    def repeated(self, amounts: Array | None) -> Array | None:
        return amounts if amounts is None or self.copies == 1 else amounts.repeat(self.copies)

    def by_row(self, values: Array) -> Array:
        return values if self.copies == 1 else values.reshape(-1, self.copies).sum(axis=1)


def positive_score() -> Scored:
    return Scored(lambda rows, _: (rows.positive, _scores(rows)))


def class_scores(classes: int) -> Scored:
    """Each class's own, against the rest."""
    return Scored(lambda rows, index: (rows.members(index), _scores(rows)[:, index]), classes)


def pooled_scores(classes: int) -> Scored:
    """Every class's as one, for the micro average."""

    def pooled(rows: Rows, _: int) -> tuple[Array, Array]:
        positive = rows.true if rows.true.ndim == 2 else rows.true[:, None] == np.arange(classes)
        return positive.ravel(), _scores(rows).ravel()

    return Scored(pooled, copies=classes)


class OneChunkScores:
    """Rows that fit in memory need no shuffle, and may go straight to a kernel."""

    def __init__(self, design: Design, scored: Scored) -> None:
        self._rows, self._scored = design.rows, scored
        self._rankings: dict[int, Ranking] = {}
        self._sorted: dict[int, Callable[[], SortedRows]] = {}
        few = scored.columns == 1 or design.length * scored.columns <= KEPT_SCORES
        self._kept = few and design.rows.in_memory
        self._direct: dict[tuple[ScoreMetric, int], Direct] = {}

    def prepare_way_back(self, column: int) -> None:
        if column not in self._rankings:
            rows = self._rows.only()
            if rows.weights is None or self._sorts_weights(rows):
                self._rank_by(partial(_sorted_store, self._holder_of_sorted_rows(column)), column)
            else:
                self.ranking(column)

    def _sorts_weights(self, rows: Rows) -> bool:
        return rows.has_sampling_weights and self._scored.copies == 1

    def _rank_by(self, store: Callable[[Rows, int], Store], column: int) -> None:
        held = _holder(self._kept, self._rows, store, column)
        self._rankings[column] = Ranking(held() if self._kept else _Remade(held))

    def _sorted_rows(self, column: int) -> SortedRows:
        return self._holder_of_sorted_rows(column)()

    def _holder_of_sorted_rows(self, column: int) -> Callable[[], SortedRows]:
        if column not in self._sorted:
            self._sorted[column] = _holder(self._kept, self._rows, self._scored.sorted, column)
        return self._sorted[column]

    def ranking(self, column: int) -> Ranking:
        if column not in self._rankings:
            # A ranking that is kept takes far less memory as sorted weights than as their tally.
            if self._kept and self._sorts_weights(self._rows.only()):
                self.prepare_way_back(column)
            else:
                self._rank_by(self._scored.counted_store, column)
        return self._rankings[column]

    def let_go(self, column: int) -> None:
        """Frees a ranking's tally. It keeps what it has worked out, and sorts again for more."""
        self._sorted.pop(column, None)
        if column in self._rankings:
            remade = _holder(False, self._rows, self._scored.counted_store, column)
            self._rankings[column].store = _Remade(remade)

    def direct(self, metric: ScoreMetric, column: int) -> Direct | None:
        if metric.direct is None or (metric, column) in self._direct:
            return self._direct.get((metric, column))
        rows = self._rows.only()
        if self._kept and column in self._rankings and len(rows) >= _MOST_SORTED_AGAIN:
            return None
        scored = self._scored.of(rows, column)
        if metric is roc_auc and rows.weights is None:
            found = Direct(*_kernels.delong(*scored))
        else:
            weights = None if rows.weights is None else self._scored.repeated(rows.float_weights)
            found = Direct(metric.direct(*scored, weights))
        return self._direct.setdefault((metric, column), found)

    def find_class_areas(self) -> None:
        """Every class's ROC AUC at once, on several threads. A row must have just one class."""
        if all((roc_auc, column) in self._direct for column in range(self._scored.columns)):
            return
        rows = self._rows.only()
        if rows.weights is None:
            found = _kernels.delong_by_class(rows.true, _scores(rows))
        else:
            found = _kernels.roc_areas_by_class(rows.true, _scores(rows), rows.float_weights)[
                :, None
            ]
        self.keep_class_areas(found)

    def keep_class_areas(self, found: Array) -> None:
        """A row for each class: its ROC AUC, and the variance too if that is known."""
        self._direct |= {(roc_auc, k): Direct(*figures) for k, figures in enumerate(found.tolist())}

    def row_cells(self, column: int) -> Array:
        return self._sorted_rows(column).cells()

    def at_own_scores(self, column: int, influence: Pointwise) -> Chunks[Sliceable]:
        return self._rows.view(partial(self._scored.pointwise, column, influence))

    def by_row(self, influences: Iterable[tuple[int, Influence]]) -> Chunks[Array]:
        totals = np.zeros(len(self._rows.only()) * self._scored.copies)
        for column, influence in influences:
            job = partial(_add_to_rows, totals, self._sorted_rows(column), influence)
            self.ranking(column).map(job)
        return self._rows.beside([self._scored.by_row(totals)])

    def sums_in_order(self, column: int, influence: Influence, sums: RowSums) -> Array | None:
        if not (self._kept and self._scored.columns == self._scored.copies == 1):
            return None
        r, ordered = self.ranking(column), self._sorted_rows(column)
        unsorted = sums.columns(self._rows.only())
        columns = GroupedRows._make(None if c is None else ordered.column(c) for c in unsorted)

        def read(block: int) -> tuple[GroupedRows, Array]:
            [pair] = r.store.map(r.on_tally(influence), [block])
            return columns.part(ordered.rows_of(block)), ordered.values_of(block, pair)

        return sums.over(read, ordered.blocks, len(columns.groups))


def _sorted_store(sorted_rows: Callable[[], SortedRows], rows: Rows, _: int) -> Store:
    if rows.weights is None:
        return WholeTally(sorted_rows().counts)
    return sorted_rows().weighted(rows.weights, rows.given_squares)


def _add_to_rows(totals: Array, ordered: SortedRows, influence: Influence, b: Block) -> None:
    """No row is in two blocks, so threads may share the rows' totals."""
    rows = ordered.order[ordered.rows_of(b.index)]
    _kernels.add_at(totals, rows, ordered.values_of(b.index, influence(b)))


def cell_values(blocks: Iterable[tuple[Array, Array]]) -> Array:
    """The blocks' values for positives, and then for negatives, in one array."""
    return np.concatenate([part for side in zip(*blocks, strict=True) for part in side])


def _holder(
    kept: bool, rows: Chunks[Rows], make: Callable[[Rows, int], T], column: int
) -> Callable[[], T]:
    def made() -> T:
        return make(rows.only(), column)

    return cache(made) if kept else partial(rows.store.recent, made)


@dataclass(frozen=True)
class _Remade:
    """The store of a ranking that is made again unless it was used just now."""

    store: Callable[[], Store]

    def map(self, job: Callable[[int, Tally], T], blocks: Sequence[int] | None = None) -> list[T]:
        return self.store().map(job, blocks)


def _scores(rows: Rows) -> Array:
    assert rows.scores is not None
    return rows.scores
