"""Past memory, the rankings of many columns of scores, each of which is short.

A sample sort would cut each chunk's few rows of every column into a piece of its own. Here one
shuffle turns chunks of rows into pages of whole columns, which are then ranked as in memory.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, cached_property, partial

import numpy as np

from truepos._data.chunks import Chunks, ChunkStore
from truepos._data.rows import Rows
from truepos._engine import sorting
from truepos._engine.scores import OneChunkScores, Scored
from truepos._stats.design import Design
from truepos._stats.row_sums import RowSums
from truepos._stats.score_statistics import Direct
from truepos._summaries.ranking import Pointwise, Ranking
from truepos._summaries.row_values import Sliceable
from truepos._types import Array
from truepos.metrics._records import Influence, ScoreMetric

# Which rows are positive, and their scores, with a first axis of columns.
_Page = tuple[Array, Array]


def has_short_columns(design: Design, scored: Scored) -> bool:
    """Whether each column can be ranked here. A cluster's workers share all but the shortest."""
    store = design.rows.store
    longest = store.chunk_length // 2 if store.is_local else sorting.FEW_SCORES
    return scored.columns > 1 and design.length <= longest


class ScoreColumns:
    def __init__(self, design: Design, scored: Scored) -> None:
        self._design, self._scored = design, scored

    def ranking(self, column: int) -> Ranking:
        return self._whole.ranking(column)

    def prepare_way_back(self, column: int) -> None:
        self._whole.prepare_way_back(column)

    def direct(self, metric: ScoreMetric, column: int) -> Direct | None:
        return self._whole.direct(metric, column)

    def by_row(self, influences: Iterable[tuple[int, Influence]]) -> Chunks[Array]:
        ends = np.cumsum([len(rows) for rows in self._amounts])
        return self._design.rows.beside(np.split(self._whole.by_row(influences).only(), ends[:-1]))

    def at_own_scores(self, column: int, influence: Pointwise) -> Chunks[Sliceable]:
        return self._design.rows.view(partial(self._scored.pointwise, column, influence))

    def sums_in_order(self, column: int, influence: Influence, sums: RowSums) -> None:
        return None

    def row_cells(self, column: int) -> Array:
        raise NotImplementedError("the rows must be gathered first")

    @cached_property
    def _amounts(self) -> list[Rows]:
        return list(self._design.rows.collect(_only_amounts))

    @cached_property
    def _whole(self) -> OneChunkScores:
        chunks, columns = self._design.rows, self._scored.columns
        width = chunks.store.chunk_length // self._design.length
        cut = partial(_pieces, self._scored, width)
        pages = chunks.exchange(cut, -(-columns // width)).keep(_joined)
        fetch: Callable[[int], Callable[[], _Page]] = cache(lambda page: pages.pick([page]).only)
        held = ChunkStore()

        def of_column(_: Rows, column: int) -> tuple[Array, Array]:
            positive, scores = held.recent(fetch(column // width))
            return positive[column % width], scores[column % width]

        rows = Chunks[Rows](ChunkStore(), [Rows.join(self._amounts)])
        return OneChunkScores(replace(self._design, rows=rows), Scored(of_column, columns))


def _only_amounts(rows: Rows) -> Rows:
    nothing = np.zeros(len(rows), np.uint8)
    return Rows(nothing, None, None, rows.weights, rows.given_squares, numbers=0)


def _pieces(scored: Scored, width: int, rows: Rows) -> list[_Page]:
    columns = (scored.of(rows, column) for column in range(scored.columns))
    positive, scores = map(np.array, zip(*columns, strict=True))
    pages = (slice(first, first + width) for first in range(0, scored.columns, width))
    return [(positive[page], scores[page]) for page in pages]


def _joined(pieces: list[_Page]) -> _Page:
    positive, scores = map(np.hstack, zip(*pieces, strict=True))
    return positive, scores
