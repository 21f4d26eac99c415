"""A threshold that was chosen on a sample, and how far that flatters the sample."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from math import inf, isnan
from typing import Any

import numpy as np

from truepos._analysis.intervals.effective_sample_size import jackknife_of
from truepos._analysis.settings import Settings
from truepos._analysis.thresholds.costs import pool_indices, row_prices
from truepos._analysis.thresholds.goals import Search
from truepos._analysis.thresholds.search import (
    Limits,
    beaten_by_flagging_nothing,
    best_index,
    confident_threshold,
    may_flag_nothing,
    plain_threshold,
)
from truepos._data.rows import Rows
from truepos._engine.sample import Sample
from truepos._errors import InputError, UnreachableError
from truepos._stats.design import Design
from truepos._stats.floors import Floor
from truepos._stats.intervals import ROUNDING
from truepos._stats.optimism import Optimism, optimism
from truepos._stats.rates import rate_slopes, rate_spread
from truepos._summaries.tally import Tally
from truepos._summaries.thinning import outcomes_of_cuts, thinned
from truepos._types import Array
from truepos.metrics._conditions import Condition
from truepos.metrics._records import Rate

# These bound the time that resampling takes, however many rows and units there are.
_MOST_REPLICATES = 500
_MOST_GROUPS_OF_UNITS = 256
_POOL_GROWTH = 0.02


@dataclass(frozen=True, eq=False)
class Tuning:
    sample: Sample
    settings: Settings
    search: Search
    limits: Limits
    threshold: float

    @classmethod
    def chosen(cls, sample: Sample, settings: Settings, search: Search) -> Tuning:
        """The best observed score or, where that costs less, a threshold that flags nothing."""
        if not may_flag_nothing(sample, search):
            return cls._among_scores(sample, settings, search)
        try:
            tuning = cls._among_scores(sample, settings, search)
        except UnreachableError:
            return cls(sample, settings, search, Limits(search.limits), inf)
        beaten = beaten_by_flagging_nothing(sample, search, tuning.threshold)
        return replace(tuning, threshold=inf) if beaten else tuning

    @property
    def flags_nothing(self) -> bool:
        return bool(self.threshold > self.sample.ranking.highest)

    @classmethod
    def _among_scores(cls, sample: Sample, settings: Settings, search: Search) -> Tuning:
        threshold = plain_threshold(sample, search)
        floors, alpha = [], (1 - settings.confidence) / 2
        for goal in (goal for goal in search.limits if goal.confident):
            assert goal.metric is not None and goal.limit is not None
            # At this threshold the errors are about as common as the limit allows.
            effect = design_effect(sample, settings, goal.metric, threshold)
            if isnan(effect):
                raise InputError(f"{goal.name} needs two or more units, and there is only one.")
            floors.append(Floor(Condition(goal.metric, goal.sign, goal.limit), alpha, effect))
        limits = Limits(tuple(g for g in search.limits if not g.confident), tuple(floors))
        if floors:
            threshold = confident_threshold(sample, search, limits)
        return cls(sample, settings, search, limits, threshold)

    @cached_property
    def tally(self) -> Tally:
        """The cuts that a replicate may choose. An empty first pool stands for flagging nothing."""
        ranking = self.sample.ranking
        tally = thinned(ranking, [min(self.threshold, ranking.highest)], _POOL_GROWTH)
        if not may_flag_nothing(self.sample, self.search):
            return tally
        # A float's own type is kept, as rows are compared with thresholds in it.
        scores = tally.scores if tally.scores.dtype.kind == "f" else tally.scores.astype(np.float64)
        totals = (None if side is None else np.insert(side, 0, 0) for side in tally[1:])
        return Tally._make([np.insert(scores, 0, inf), *totals])

    @cached_property
    def optimism(self) -> Optimism:
        """The optimism of the choice, in the weight flagged and, with prices, in the cost."""
        tally, design, settings = self.tally, self.sample.design, self.settings
        weights, squares = np.array(tally[1:3], np.float64), np.array(tally.squares(), np.float64)
        typical = np.divide(squares, weights, out=np.ones(weights.shape), where=weights > 0)
        totals = weights[None, None]
        if design.unit_count or self.sample.task.prices:
            totals = self._totals_of_rows()
        means = np.ones(len(totals)) if design.unit_count else (weights / typical).ravel()
        if not design.unit_count:
            totals = totals / np.where(means, means, 1).reshape(weights.shape)

        def pools(draws: Array) -> Array:
            if design.unit_count:
                drawn = np.tensordot(draws * 1.0, totals, 1)
            else:
                drawn = draws.reshape(-1, 1, *weights.shape) * totals
            if design.fixed_prevalence:
                share = drawn[:, :1].sum(axis=-1, keepdims=True) / weights.sum(1, keepdims=True)
                drawn /= np.where(share, share, 1)
            return np.moveaxis(drawn, 0, 2)

        def choose(drawn: Array) -> Array:
            goal, outcomes = self.search.goal, outcomes_of_cuts(*drawn[0])
            squared = outcomes
            if self.limits.floors:
                squared = outcomes_of_cuts(*(drawn[0] * typical[:, None]))
            gains = -drawn[1].sum(axis=0).cumsum(axis=-1) if goal.by_row else goal.gain(outcomes)
            allowed = self.limits.allow(outcomes, squared) & drawn[0].any(axis=0)
            allowed[..., 0] |= tally.scores[0] > self.sample.ranking.highest
            return best_index(np.where(allowed, gains, np.nan), outcomes.fp)

        index = int(np.flatnonzero(tally.scores == self.threshold)[0])
        count = min(settings.resamples, _MOST_REPLICATES)
        with np.errstate(all="ignore"):
            return optimism(means, pools, choose, index, count, settings.seed)

    def _totals_of_rows(self) -> Array:
        """The rows' totals by group of units, measure, class and pool of scores."""
        prices, size = self.sample.task.prices, len(self.tally.scores)
        groups = min(max(self.sample.design.unit_count, 1), _MOST_GROUPS_OF_UNITS)

        def of_chunk(rows: Rows, thresholds: Array) -> Array:
            assert rows.scores is not None
            group: Any = 0 if rows.units is None else rows.units.astype(np.intp) % groups
            cells = (group * 2 + ~rows.positive) * size + pool_indices(thresholds, rows.scores)
            amounts = [
                rows.weights,
                *([rows.weighted(row_prices(prices, rows)[1])] if prices else []),
            ]
            sums = [np.bincount(cells, amount, groups * 2 * size) for amount in amounts]
            return np.array(sums, np.float64).reshape(-1, groups, 2, size).swapaxes(0, 1)

        chunks = self.sample.chunks
        return chunks.sum(of_chunk, chunks.shared(self.tally.scores))


def design_effect(sample: Sample, settings: Settings, metric: Rate, threshold: float) -> float:
    """How many rows of units are worth one independent row, counting Student's t as a loss."""
    design, confidence = sample.design, settings.confidence
    if design.unit_count < 2:
        return np.nan if design.unit_count else 1.0
    outcomes, squares = sample.ranking.outcomes_at(threshold)
    by_unit, squares = sample.unit_outcomes_between(threshold, np.nan), squares or outcomes
    z, jackknife = Design().quantile(confidence), jackknife_of(sample, metric, by_unit)
    of_rows = rate_spread(metric, outcomes, squares, design, z).variance
    of_units = jackknife.variance(by_unit.totals(rate_slopes(metric, np.array(outcomes), design)))
    effect = np.fmax(of_units / of_rows, 1) if of_rows > ROUNDING**2 else 1.0
    return float(effect) * jackknife.widening(confidence, z)
