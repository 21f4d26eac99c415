"""Statistics of a multilabel task in which some cells of the truth are ignored.

In `Rows` such a cell is neither true nor predicted, so it would pass for a true negative.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from truepos._data.chunks import Chunks
from truepos._data.rows import Rows
from truepos._engine.sample import Sample
from truepos._stats.class_means import ClassValues
from truepos._stats.design import Design
from truepos._stats.score_statistics import RankingStatistic, mean_bias
from truepos._stats.statistic import Statistic
from truepos._types import Array, Label
from truepos.metrics._records import Metric, ScoreMetric, mean_over_classes


class KnownCellsAverage(Statistic):
    """A score metric's mean over labels, each on its own rows; or that of all cells pooled."""

    def __init__(self, sample: Sample, metric: Metric, base: ScoreMetric) -> None:
        super().__init__(metric, sample.design)
        self._labels = sample.task.labels
        self._pooled = metric.averaging == "micro"
        by_label = [slice(index, index + 1) for index in range(len(self._labels))]
        self._parts = [
            _Part(sample, base, columns)
            for columns in ([slice(None)] if self._pooled else by_label)
        ]
        self._shares = sample.support if metric.averaging == "weighted" else None
        values, stand_ins = np.array([part.value_and_stand_in for part in self._parts]).T
        self._by_label = ClassValues(metric, self._labels, values, stand_ins, self._shares)
        self._values = values if self._pooled else self._by_label.counted

    @cached_property
    def value(self) -> float:
        return float(self._values[0]) if self._pooled else self._by_label.mean

    @property
    def note(self) -> str | None:
        return None if self._pooled else self._by_label.note

    @property
    def left_out(self) -> list[Label]:
        return [] if self._pooled else self._by_label.left_out

    def bias(self, design_effect: float = 1.0) -> float:
        statistics = [part.statistic for part in self._parts]
        return mean_bias(statistics, self._values, self._shares, design_effect)

    def row_influence(self) -> Chunks[Array]:
        counted = np.isfinite(self._values)
        shares = np.where(counted, 1.0 if self._shares is None else self._shares, 0)
        total, rows = shares.sum(), self.design.rows
        # Where labels are weighted, a row also moves its labels' shares.
        leads = np.where(counted, self._values - self.value, 0) / total
        weighted = self._shares is not None
        found = rows.keep(lambda part: part.true @ leads if weighted else np.zeros(len(part)))
        for index in np.flatnonzero(np.isfinite(self._by_label.values)).tolist():
            part = self._parts[index]
            add = partial(_added, part.columns, shares[index] / total)
            found = rows.keep(add, found, part.cell_influence())
        return found

    def at(self, weights: Array) -> Array:
        rows = self.design.rows.only()
        values = np.array([part.at(rows, weights) for part in self._parts])
        shares = None if self._shares is None else (weights @ rows.true).T
        return mean_over_classes(self._by_label.filled(values), shares).divided()[0]


class _Part:
    """The known cells of some columns, as the rows of one task of two classes."""

    def __init__(self, sample: Sample, metric: ScoreMetric, columns: slice) -> None:
        self.columns, self._chunks = columns, sample.chunks
        lengths = list(sample.chunks.collect(lambda rows: len(_cells(rows, columns)[0])))
        self._filled = np.flatnonzero(lengths).tolist()
        rows = sample.chunks.pick(self._filled).view(partial(_as_rows, columns))
        design = Design(rows, sum(lengths), sample.weighted)
        pooled = Sample(sample.task.of_class(0), design, sum(lengths))
        self.statistic = RankingStatistic(metric, design, *pooled.ranked) if self._filled else None

    @property
    def value_and_stand_in(self) -> tuple[float, float]:
        statistic = self.statistic
        return (np.nan, np.nan) if statistic is None else (statistic.value, statistic.stand_in)

    def cell_influence(self) -> Chunks[Array]:
        """Aligned with the sample's chunks."""
        assert self.statistic is not None
        parts = dict(zip(self._filled, self.statistic.row_influence().parts, strict=True))
        return self._chunks.beside(parts.get(i, np.empty(0)) for i in range(len(self._chunks)))

    def at(self, rows: Rows, weights: Array) -> Array:
        if self.statistic is None:
            return np.full(weights.shape[:-1], np.nan)
        return self.statistic.at_rows(weights[..., _cells(rows, self.columns)[0]])


def _cells(rows: Rows, columns: slice) -> Sequence[Array]:
    assert rows.known is not None
    return rows.known[:, columns].nonzero()


def _as_rows(columns: slice, rows: Rows) -> Rows:
    assert rows.scores is not None
    row, column = _cells(rows, columns)
    amounts = Rows(rows.true[:, 0], weights=rows.weights, given_squares=rows.given_squares).take(
        row
    )
    true, scores = (matrix[:, columns][row, column] for matrix in (rows.true, rows.scores))
    return replace(amounts, true=true.view(np.uint8), scores=scores, positive_class=1)


def _added(columns: slice, factor: float, rows: Rows, total: Array, cells: Array) -> Array:
    # A class of one row has no spread of its own to add.
    return total + factor * np.bincount(_cells(rows, columns)[0], np.nan_to_num(cells), len(rows))
