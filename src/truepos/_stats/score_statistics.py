"""Statistics of scores: of one ranking, and averaged over the rankings of several classes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from functools import cached_property, partial
from typing import Any, NamedTuple, Protocol

import numpy as np

from truepos._data.chunks import Chunks
from truepos._data.rows import Rows
from truepos._stats.bias import BIASES
from truepos._stats.class_means import ClassValues
from truepos._stats.design import Design
from truepos._stats.row_sums import RowSums
from truepos._stats.statistic import Statistic
from truepos._summaries.cells import pool
from truepos._summaries.ranking import Block, Pointwise, Ranking, WholeTally, dot
from truepos._summaries.row_values import Sliceable, whole
from truepos._summaries.tally import Tally
from truepos._types import Array, Label
from truepos.metrics._rates import NO_NEGATIVES, NO_POSITIVES
from truepos.metrics._records import Influence, Metric, ScoreMetric, mean_over_classes

# Past memory, a ranking of up to this many distinct scores can still be resampled.
_MOST_GATHERED = 2**16


class Direct(NamedTuple):
    """What a kernel gives from the rows themselves. The variance is over independent rows."""

    value: float
    variance: float | None = None


class RankedScores(Protocol):
    """The rankings of one or more columns of scores, with the way back to their rows."""

    def ranking(self, column: int) -> Ranking: ...

    def prepare_way_back(self, column: int) -> None:
        """Says that the way back to the rows will be needed, so that one sort may serve both."""

    def direct(self, metric: ScoreMetric, column: int) -> Direct | None:
        """The metric's value by a kernel that needs no ranking, if that is quicker."""

    def by_row(self, influences: Iterable[tuple[int, Influence]]) -> Chunks[Array]:
        """Each row's sum over these columns of the value at its score and class."""

    def at_own_scores(self, column: int, influence: Pointwise) -> Chunks[Sliceable]:
        """Each row's value in one column, found with no need of its ranking."""

    def sums_in_order(self, column: int, influence: Influence, sums: RowSums) -> Array | None:
        """The sums of the values, if the rows can be read in the ranking's order."""

    def row_cells(self, column: int) -> Array:
        """Each row's cell, if all the rows are in one chunk."""


class RankingStatistic(Statistic):
    """A metric of one score. Its cells are the positives at each score, and then the negatives."""

    metric: ScoreMetric

    def __init__(
        self, metric: ScoreMetric, design: Design, scores: RankedScores, column: int
    ) -> None:
        super().__init__(metric, design)
        self._scores, self._column = scores, column

    @property
    def ranking(self) -> Ranking:
        return self._scores.ranking(self._column)

    @cached_property
    def value(self) -> float:
        if (direct := self._scores.direct(self.metric, self._column)) is None:
            return float(self.metric.of(self.ranking))
        return min(max(direct.value, self.metric.range[0]), self.metric.range[1])

    @property
    def reason(self) -> str | None:
        if np.isnan(self.value) and not (self.ranking.positives and self.ranking.negatives):
            return NO_NEGATIVES if self.ranking.positives else NO_POSITIVES
        return super().reason

    @property
    def stand_in(self) -> float:
        """What it counts for in a mean if it has no value though both classes have rows."""
        by_model = np.isnan(self.value) and self.ranking.positives and self.ranking.negatives
        return self.metric.worst if by_model else np.nan

    @property
    def can_resample(self) -> bool:
        few = not self.design.unit_count and self.ranking.distinct <= _MOST_GATHERED
        return few or super().can_resample

    @cached_property
    def tally(self) -> Tally:
        if isinstance(store := self.ranking.store, WholeTally):
            return store.tally.widened()
        return Tally.joined(store.map(lambda _, tally: tally.widened()))

    def row_cells(self) -> Array:
        return self._scores.row_cells(self._column)

    @property
    def weights(self) -> Array:
        return np.concatenate([self.tally.positives, self.tally.negatives])

    @property
    def squares(self) -> Array:
        return np.concatenate(self.tally.squares())

    @property
    def classes(self) -> Array:
        return np.repeat([1, 0], len(self.tally.scores))

    @property
    def effective_sample_size(self) -> float:
        r = self.ranking
        if self.metric.needs_probabilities:
            return float(r.effective_total)
        return float(np.fmin(*r.effective_rows))

    def at(self, weights: Array) -> Array:
        scores, squares = self.tally.scores, weights * np.nan_to_num(self.squares / self.weights)
        tally = Tally(scores, *np.split(weights, 2, axis=-1), *np.split(squares, 2, axis=-1))
        return self.metric.of(Ranking.of(tally))

    def pooled(self, tally: Tally) -> RankingStatistic:
        """The same on a shorter tally of the same curve. It serves only to be resampled."""
        shorter = copy(self)
        shorter.tally = tally
        return shorter

    def influence(self) -> Influence:
        """The metric's, less what it owes to class shares that cannot vary."""
        r = self.ranking
        with np.errstate(all="ignore"):
            plain = self.metric.influence(r, self.value)
        if not self.design.fixed_prevalence:
            return plain
        totals = r.sum(lambda b: list(map(dot, plain(b), (b.positives, b.negatives))))
        means = totals / [r.positives, r.negatives]

        def centred(b: Block) -> tuple[Array, Array]:
            positive, negative = plain(b)
            return positive - means[0], negative - means[1]

        return centred

    def row_influence(self) -> Chunks[Array]:
        return self.influence_in_blocks().view(whole)

    def influence_in_blocks(self) -> Chunks[Any]:
        return _by_row(self._scores, self._column, self.influence())

    def sums(self, sums: RowSums) -> Array:
        if self.metric.multiple_of is not None:
            base, factor = self.metric.multiple_of
            of_base = RankingStatistic(base, self.design, self._scores, self._column)
            return sums.scaled(of_base.sums(sums), factor)

        def add_up(_: Ranking) -> Array:
            return sums_of(self.design, self._scores, self._column, self.influence(), sums)

        # Only the areas are asked for again, and a sum for every unit is too large to keep idly.
        return (
            self.ranking.once(add_up, (self.metric, sums))
            if self.metric.pairwise
            else add_up(self.ranking)
        )

    def variance(self) -> float:
        if not self.design.has_independent_rows:
            return super().variance()
        direct = self._scores.direct(self.metric, self._column) if self.metric.pairwise else None
        if direct and direct.variance is not None:
            return direct.variance
        fused = None if self.design.fixed_prevalence else self.metric.fused_variance(self.ranking)
        if fused is not None:
            return fused
        influence = self.influence()

        def of_block(b: Block) -> float:
            # einsum, as BLAS would start threads of its own for each block.
            sides = zip(influence(b), b.squares, strict=True)
            return float(sum(np.einsum("i,i,i", side, side, squares) for side, squares in sides))

        return float(self.ranking.sum(of_block))

    def variance_between_rows(self) -> float:
        fused = self.metric.fused_variance(self.ranking)
        return super().variance_between_rows() if fused is None else fused

    def bias(self, design_effect: float = 1.0) -> float:
        if (known := BIASES.get(self.metric.interval_family)) is None or np.isnan(self.value):
            return 0.0
        return self.ranking.once(known.of) * design_effect**known.power


class PooledStatistic(Statistic):
    """The micro average: a statistic of `copies` scores for each row, in row order."""

    def __init__(self, metric: Metric, design: Design, inner: Statistic, copies: int) -> None:
        super().__init__(metric, design)
        self._inner, self._copies = inner, copies

    @property
    def value(self) -> float:
        return self._inner.value

    def row_influence(self) -> Chunks[Array]:
        return self._inner.row_influence()

    def at(self, weights: Array) -> Array:
        return self._inner.at_rows(np.repeat(weights, self._copies, axis=-1))


class ClassAverage(Statistic):
    """The mean of a score metric over classes, taken one class at a time to bound memory."""

    def __init__(
        self,
        metric: Metric,
        base: ScoreMetric,
        design: Design,
        labels: Sequence[Label],
        scores: RankedScores,
        shortcut: Callable[[], Chunks[Array]] | None = None,
    ) -> None:
        """`shortcut` gives each row's influence on the mean with no ranking of each class."""
        super().__init__(metric, design)
        self._labels, self._scores, self._shortcut = labels, scores, shortcut
        self._classes = [RankingStatistic(base, design, scores, k) for k in range(len(labels))]
        weighted = metric.averaging == "weighted"
        self._shares = design.class_totals(len(labels))[0] if weighted else None
        values, stand_ins = np.array([(part.value, part.stand_in) for part in self._classes]).T
        self._by_class = ClassValues(metric, labels, values, stand_ins, self._shares)
        self._values = self._by_class.counted

    @cached_property
    def value(self) -> float:
        return self._by_class.mean

    @property
    def note(self) -> str | None:
        return self._by_class.note

    @property
    def left_out(self) -> list[Label]:
        return self._by_class.left_out

    def bias(self, design_effect: float = 1.0) -> float:
        return mean_bias(self._classes, self._values, self._shares, design_effect)

    def row_influence(self) -> Chunks[Array]:
        counted = np.isfinite(self._values)
        shares = np.where(counted, 1.0 if self._shares is None else self._shares, 0)
        total = shares.sum()

        def influences() -> Iterator[tuple[int, Influence]]:
            for k in np.flatnonzero(np.isfinite(self._by_class.values)).tolist():
                self._scores.prepare_way_back(k)
                yield k, partial(_scaled, self._classes[k].influence(), shares[k] / total)
                # The ranking keeps its bias, which would otherwise need the class sorted again.
                self._classes[k].bias()

        within = self._scores.by_row(influences()) if self._shortcut is None else self._shortcut()
        if self._shares is None:
            return within
        # A row also moves its class's share.
        leads = np.where(counted, self._values - self.value, 0) / total
        return self.design.rows.view(
            lambda r, moves: moves + (leads[r.true] if r.true.ndim == 1 else r.true @ leads), within
        )

    def at(self, weights: Array) -> Array:
        values, shares = np.array([part.at_rows(weights) for part in self._classes]), None
        if self._shares is not None:
            members = map(self.design.rows.only().members, range(len(values)))
            shares = np.array([weights[..., rows].sum(axis=-1) for rows in members])
        return mean_over_classes(self._by_class.filled(values), shares).divided()[0]


class BalancedStatistic(Statistic):
    """A statistic of rows weighted by `factors`, so that every class has a total of 1.

    One-vs-rest AUC on such rows is Hand and Till's one-vs-one, at the cost of one sort a class.
    """

    def __init__(self, design: Design, inner: Statistic, factors: Array) -> None:
        super().__init__(inner.metric, design)
        self._inner, self._factors = inner, factors

    @property
    def value(self) -> float:
        return self._inner.value

    @property
    def note(self) -> str | None:
        return self._inner.note

    @property
    def left_out(self) -> list[Label]:
        return self._inner.left_out

    @property
    def effective_sample_size(self) -> float:
        return self._inner.effective_sample_size

    def row_influence(self) -> Chunks[Array]:
        rows, factors, inner = self.design.rows, self._factors, self._inner.row_influence()
        totals = rows.sum(
            lambda r, moves: np.bincount(r.true, r.weighted(moves), len(factors)), inner
        )

        def centred(rows: Rows, moves: Array) -> Array:
            return (moves - (totals * factors)[rows.true]) * factors[rows.true]

        return rows.view(centred, inner)

    def at(self, weights: Array) -> Array:
        true = self.design.rows.only().true
        totals = pool(weights, true, len(self._factors))
        return self._inner.at(np.nan_to_num(weights / totals[..., true]))


def sums_of(
    design: Design, scores: RankedScores, column: int, influence: Influence, sums: RowSums
) -> Array:
    """The sums of an influence over units or strata, by the quickest way that there is."""
    is_pointwise = isinstance(influence, Pointwise)
    found = None if is_pointwise else scores.sums_in_order(column, influence, sums)
    return design.rows.sum(sums.of, _by_row(scores, column, influence)) if found is None else found


def _by_row(scores: RankedScores, column: int, influence: Influence) -> Chunks[Any]:
    if isinstance(influence, Pointwise):
        return scores.at_own_scores(column, influence)
    return scores.by_row([(column, influence)])


def mean_bias(
    parts: Sequence[Statistic | None], values: Array, shares: Array | None, design_effect: float
) -> float:
    """The bias of a mean over the classes that have a value."""
    biases = np.array([part.bias(design_effect) if part else 0.0 for part in parts])
    counted = np.where(np.isnan(values), np.nan, biases)
    return float(mean_over_classes(counted, shares).divided()[0])


def _or_zero(values: Array) -> Array:
    return values if np.isfinite(values.sum()) else np.nan_to_num(values)


def _scaled(influence: Influence, factor: float, b: Block) -> tuple[Array, Array]:
    # A class of one row has no spread of its own to add.
    positive, negative = (_or_zero(side) * factor for side in influence(b))
    return positive, negative
