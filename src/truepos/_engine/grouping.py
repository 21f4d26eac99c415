"""The passes over a shelf. Each serves every slice of a column at once."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Literal, NamedTuple

import numpy as np

from truepos._data import labels as naming
from truepos._data.clean import CleanBatch
from truepos._data.roles import ColumnRole
from truepos._data.task import Task
from truepos._engine.assemble import rows_of
from truepos._engine.rows import Rows
from truepos._engine.runs import Run
from truepos._engine.shelf import Shelf, SortedScores
from truepos._engine.sums import Sums
from truepos._summaries.cells import Cells
from truepos._summaries.ranking import Ranking
from truepos._types import Array, Label
from truepos.metrics._records import RowMetric

# The positive class's score; each row's top score; all the classes' scores as one; each class's
# own; and each class's own where every class has the same weight.
Ranked = Literal["positive", "top", "pooled", "classes", "balanced"]


class Totals(NamedTuple):
    """One group's, for each true class."""

    rows: Array
    weights: Array
    squares: Array


@dataclass(frozen=True)
class Reading:
    """How a chunk becomes rows of the settled task, each with the number of its group."""

    task: Task
    score_types: Sequence[np.dtype[Any]]
    column: str | None = None
    values: tuple[Label, ...] = ("",)

    @property
    def size(self) -> int:
        return max(len(self.task.labels), len(self.task.clusters))

    def rows(self, chunk: CleanBatch) -> tuple[Rows, Array]:
        batch = chunk.batch
        scores = {
            ColumnRole("score", key): replace(
                column, values=column.values.astype(dtype, copy=False)
            )
            for (key, column), dtype in zip(
                batch.keyed("score").items(), self.score_types, strict=True
            )
        }
        rows = rows_of(
            replace(chunk, batch=replace(batch, columns=batch.columns | scores)), self.task
        )
        if self.column is None:
            return rows, np.zeros(len(rows.true), np.int64)
        return rows, naming.recode(batch.keyed("by")[self.column], self.values).astype(np.int64)


class Grouping:
    """The summaries of all the rows, or of each value of a slice column, made on demand."""

    def __init__(self, shelf: Shelf, reading: Reading, weighted: bool) -> None:
        self.shelf, self.reading, self._weighted = shelf, reading, weighted
        self._sorts: dict[Ranked, SortedScores] = {}
        self._rankings: dict[tuple[Ranked, int], Ranking] = {}
        self._means: dict[str, Array] = {}
        self._scatters: dict[str, Array] = {}

    def by(self, column: str, values: tuple[Label, ...]) -> Grouping:
        reading = replace(self.reading, column=column, values=values)
        return Grouping(self.shelf, reading, self._weighted)

    def rows(self, group: int) -> int:
        return int(self._table_of(group).columns[0].sum())

    def cells(self, group: int) -> Cells:
        size, (keys, (_, weights, squares)) = self.reading.size, self._table_of(group)
        return Cells(size, keys // size, keys % size, weights, squares if self._weighted else None)

    def totals(self, group: int) -> Totals:
        size, table = self.reading.size, self._table_of(group)
        return Totals(*(np.bincount(table.keys // size, c, size) for c in table.columns))

    def ranking(self, kind: Ranked, group: int, place: int | None = None) -> Ranking:
        """`place` picks the class, for the kinds that rank each."""
        number = group if place is None else group * self.reading.size + place
        if kind not in self._sorts:
            totals = self._class_weights() if kind == "balanced" else None
            self._sorts[kind] = self.shelf.sort(partial(_run, self.reading, kind, totals))
        if (kind, number) not in self._rankings:
            self._rankings[kind, number] = self._sorts[kind].ranking(number)
        return self._rankings[kind, number]

    def mean(self, metric: RowMetric, group: int) -> float:
        if metric.key not in self._means:
            sums = Sums.total(self.shelf.map(partial(_row_sums, self.reading, metric.of_rows)))
            self._means[metric.key] = np.divide(*sums.columns)
        return float(self._means[metric.key][group])

    def scatter(self, metric: RowMetric, group: int) -> float:
        """The sum of the rows' squared, weighted distances from their mean."""
        if metric.key not in self._scatters:
            self.mean(metric, group)
            job = partial(_row_scatter, self.reading, metric.of_rows, self._means[metric.key])
            self._scatters[metric.key] = Sums.total(self.shelf.map(job)).columns[0]
        return float(self._scatters[metric.key][group])

    @cached_property
    def _table(self) -> Sums:
        """Rows, weights and squared weights by group, true class and predicted class."""
        return Sums.total(self.shelf.map(partial(_table, self.reading)))

    def _table_of(self, group: int) -> Sums:
        cells = self.reading.size**2
        return self._table.within(group * cells, (group + 1) * cells)

    def _class_weights(self) -> Sums:
        return Sums.of(self._table.keys // self.reading.size, self._table.columns[1:2])


def _table(reading: Reading, chunk: CleanBatch) -> Sums:
    rows, groups = reading.rows(chunk)
    keys = (groups * reading.size + rows.true.astype(np.int64)) * reading.size
    if reading.task.has_predictions:
        keys += rows.pred.astype(np.int64)
    counts = np.ones(len(keys), np.int64) if chunk.counts is None else chunk.counts
    if chunk.weights is None or chunk.squares is None:
        sums = Sums.of(keys, [counts])
        return Sums(sums.keys, [sums.columns[0]] * 3)
    return Sums.of(keys, [counts, chunk.weights, chunk.squares])


def _run(reading: Reading, kind: Ranked, class_weights: Sums | None, chunk: CleanBatch) -> Run:
    rows, groups = reading.rows(chunk)
    size = reading.size
    # One more than the highest group must fit too.
    code_type = np.min_scalar_type(len(reading.values) * size)
    if kind in ("positive", "top"):
        rows = rows.top_score if kind == "top" else rows
        assert rows.scores is not None
        return Run.of_rows(groups.astype(code_type), rows.positive, rows.scores, rows.design)
    assert rows.scores is not None
    design, classes = rows.design, np.arange(size)
    if class_weights is not None:
        places = np.searchsorted(class_weights.keys, groups * size + rows.true.astype(np.int64))
        design = design.scaled(1 / class_weights.columns[0][places])
    owners = groups.repeat(size) if kind == "pooled" else groups[:, None] * size + classes
    return Run.of_rows(
        owners.ravel().astype(code_type),
        (rows.true[:, None] == classes).ravel(),
        rows.scores.ravel(),
        design.take(np.arange(len(groups)).repeat(size)),
    )


def _row_sums(reading: Reading, of_rows: Any, chunk: CleanBatch) -> Sums:
    rows, groups = reading.rows(chunk)
    weights = rows.design.row_weights(len(groups))
    return Sums.of(groups, [weights * of_rows(rows.true, rows.scores), weights])


def _row_scatter(reading: Reading, of_rows: Any, means: Array, chunk: CleanBatch) -> Sums:
    rows, groups = reading.rows(chunk)
    # A group with an infinite mean has no interval.
    with np.errstate(invalid="ignore"):
        distances = np.square(of_rows(rows.true, rows.scores) - means[groups])
        return Sums.of(groups, [rows.design.row_squares(len(groups)) * distances])
