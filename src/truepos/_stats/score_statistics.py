"""Statistics of scores: of one ranking, and averaged over the rankings of several classes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from truepos._stats.design import Design
from truepos._stats.intervals import Spread
from truepos._stats.statistic import (
    RowCells,
    RowStatistic,
    Statistic,
    centred,
    classes_left_out,
)
from truepos._summaries.cells import pool
from truepos._summaries.ranking import Block, MemoryStore, Ranking, dot
from truepos._summaries.tally import Tally
from truepos._types import Array, Label
from truepos.metrics._records import Averaged, ScoreMetric, mean_over_classes


class RankingStatistic(Statistic):
    """Its cells are the positives at each distinct score, and then the negatives."""

    metric: ScoreMetric

    def __init__(
        self,
        metric: ScoreMetric,
        design: Design,
        row_cells: RowCells,
        ranking: Callable[[], Ranking],
        direct: Callable[[], float] | None = None,
    ) -> None:
        super().__init__(metric, design, row_cells)
        self._ranking, self._direct = ranking, direct

    @cached_property
    def ranking(self) -> Ranking:
        return self._ranking()

    @cached_property
    def value(self) -> float:
        if self._direct is None:
            return float(self.metric.of(self.ranking))
        return float(np.clip(self._direct(), *self.metric.range))

    @property
    def reason(self) -> str | None:
        if np.isnan(self.value) and not (self.ranking.positives and self.ranking.negatives):
            return f"there are no actual {'negatives' if self.ranking.positives else 'positives'}"
        return super().reason

    @property
    def can_resample(self) -> bool:
        return self.row_cells is not None or isinstance(self.ranking.store, MemoryStore)

    @property
    def tally(self) -> Tally:
        assert isinstance(self.ranking.store, MemoryStore)
        return self.ranking.store.tally

    @property
    def weights(self) -> Array:
        return np.concatenate([self.tally.positives, self.tally.negatives])

    @property
    def squares(self) -> Array:
        return np.concatenate(self.tally.squares())

    @property
    def classes(self) -> Array:
        return np.repeat([1, 0], self.ranking.distinct)

    @property
    def effective_rows(self) -> float:
        r = self.ranking
        if self.metric.needs_probabilities:
            return float(r.total**2 / (r.positive_squares + r.negative_squares))
        return float(np.fmin(*r.effective_rows))

    def at(self, weights: Array) -> Array:
        scores, squares = self.tally.scores, weights * np.nan_to_num(self.squares / self.weights)
        tally = Tally(scores, *np.split(weights, 2, axis=-1), *np.split(squares, 2, axis=-1))
        return self.metric.of(Ranking.of(tally))

    def gradient(self) -> Array:
        sides = zip(*self.ranking.map(self.metric.influence(self.ranking, self.value)), strict=True)
        return np.concatenate([part for side in sides for part in side])

    def variance(self) -> float:
        if self.design.units is not None:
            return super().variance()
        r = self.ranking
        with np.errstate(all="ignore"):
            influence = self.metric.influence(r, self.value)
        means = None
        if self.design.fixed_prevalence:
            pulls = r.sum(lambda b: list(map(dot, influence(b), (b.positives, b.negatives))))
            means = pulls / [r.positives, r.negatives]

        def of_block(b: Block) -> float:
            positive, negative = influence(b)
            if means is not None:
                positive, negative = positive - means[0], negative - means[1]
            # einsum, as BLAS would start threads of its own for each block.
            sides = zip((positive, negative), b.squares, strict=True)
            return float(sum(np.einsum("i,i,i", side, side, squares) for side, squares in sides))

        return float(r.sum(of_block))

    def spread(self, variance: float, z: float) -> Spread:
        spread = super().spread(variance, z)
        if self.metric.bias is None:
            return spread
        return spread._replace(bias=self.metric.bias(self.ranking, np.sqrt(variance)))


class RegroupedStatistic(RowStatistic):
    """A statistic of other rows, `copies` of them for each real row, in row order."""

    def __init__(
        self, metric: Averaged, design: Design, rows: int, inner: Statistic, copies: int
    ) -> None:
        super().__init__(metric, design, rows)
        self._inner, self._copies = inner, copies

    @cached_property
    def value(self) -> float:
        return self._inner.value

    def at(self, weights: Array) -> Array:
        return at_rows(self._inner, np.repeat(weights, self._copies, axis=-1))

    def gradient(self) -> Array:
        return self._inner.row_influence().reshape(self.rows, self._copies).sum(axis=1)


class ClassAverage(RowStatistic):
    """The mean of a score metric over classes, taken one class at a time to bound memory."""

    metric: Averaged

    def __init__(
        self,
        metric: Averaged,
        design: Design,
        rows: int,
        labels: Sequence[Label],
        of_class: Callable[[int], RankingStatistic],
        members: Callable[[int], Array],
        values: Array | None = None,
    ) -> None:
        """`members` marks a class's rows. `values` spares working them out one by one."""
        super().__init__(metric, design, rows)
        self._labels, self._of_class, self._members = labels, of_class, members
        self._values = values if values is not None else self._each(lambda k: of_class(k).value)

    @cached_property
    def value(self) -> float:
        return float(mean_over_classes(self._values, self._shares(self.weights)).divided()[0])

    @property
    def note(self) -> str | None:
        return classes_left_out(self._values, self._labels, self.metric)

    @property
    def effective_rows(self) -> float:
        return super().effective_rows / len(self._labels)

    def at(self, weights: Array) -> Array:
        values = self._each(lambda k: at_rows(self._of_class(k), weights))
        return mean_over_classes(values, self._shares(weights)).divided()[0]

    def gradient(self) -> Array:
        shares = self._shares(self.weights)
        counted = np.flatnonzero(np.isfinite(self._values)).tolist()
        gradient = np.zeros(self.rows)
        for k in counted:
            # A class of one row has no spread of its own to add.
            own = np.nan_to_num(self._of_class(k).row_influence(), copy=False)
            gradient += own if shares is None else own * shares[k]
            if shares is not None:
                gradient += self._members(k) * (self._values[k] - self.value)
        return gradient / (len(counted) if shares is None else shares[counted].sum())

    def _each(self, figure: Callable[[int], Array | float]) -> Array:
        return np.array([figure(k) for k in range(len(self._labels))])

    def _shares(self, weights: Array) -> Array | None:
        if self.metric.average != "weighted":
            return None
        return self._each(lambda k: weights[..., self._members(k)].sum(axis=-1))


class BalancedStatistic(RowStatistic):
    """A statistic of rows weighted so that every class has the same total.

    One-vs-rest AUC on such rows is Hand and Till's one-vs-one, at the cost of one sort a class.
    """

    def __init__(self, design: Design, true: Array, inner: Statistic, factors: Array) -> None:
        super().__init__(inner.metric, design, len(true))
        self._true, self._inner, self._factors = true, inner, factors

    @cached_property
    def value(self) -> float:
        return self._inner.value

    @property
    def note(self) -> str | None:
        return self._inner.note

    @property
    def effective_rows(self) -> float:
        return self._inner.effective_rows

    def at(self, weights: Array) -> Array:
        totals = pool(weights, self._true, int(self._true.max()) + 1)
        return self._inner.at(np.nan_to_num(weights / totals[..., self._true]))

    def gradient(self) -> Array:
        return centred(self._inner.gradient(), self.weights, self._true) * self._factors


def at_rows(statistic: Statistic, weights: Array) -> Array:
    """The value for each set of row weights."""
    assert statistic.row_cells is not None
    return statistic.at(pool(weights, statistic.row_cells(), len(statistic.weights)))
