"""The rules that one part of the rows suggests."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from math import isfinite
from typing import NamedTuple

import numpy as np

from truepos._analysis.estimates import estimate
from truepos._analysis.settings import Settings
from truepos._analysis.weak.conditions import Rule
from truepos._analysis.weak.features import Feature
from truepos._analysis.weak.splitting import sample_of
from truepos._analysis.weak.residuals import Residuals
from truepos._analysis.weak.search import Indices, Search, Space
from truepos._engine.sample import Sample
from truepos._stats.estimate import Estimate
from truepos._types import Array
from truepos.metrics._records import Metric

# A slice is clearly worse if it is further than the rest from a perfect value by this share.
_CLEAR_MARGIN = 0.1
# A rule that is not even this unusual on the rows that suggested it would only cost the others.
_PROMISING = 0.05
# How many of a search's best rules are tried, and how many searches may end with none.
_TRIED, _FAILURES = 4, 3
_STRATA = 8


class Suggestion(NamedTuple):
    rule: Rule
    merit: float
    # How much of its shortfall any slice of these columns would have.
    allowance: float


def suggestions(sample: Sample, space: Space, metric: Metric) -> Iterator[Suggestion]:
    """Sequential covering: each rule is sought among the rows that the earlier ones leave."""
    residuals, failures = Residuals.of(sample, metric), 0
    covered = np.zeros(sample.design.length, bool)

    @cache
    def allowance_of(column: int) -> float:
        return _narrowing(sample, metric, space.features[column])

    def allowance_if_weak(indices: Indices) -> float | None:
        members = space.members(indices)
        repeats = 2 * np.count_nonzero(members & covered) > np.count_nonzero(members)
        if repeats or residuals.pvalue(members) > _PROMISING:
            return None
        own, rest = (estimate_of(sample, metric, side).value for side in (members, ~members))
        room = abs(metric.range[metric.better == "higher"] - rest)
        gap = shortfall(metric, own, rest) - (_CLEAR_MARGIN * room if isfinite(room) else 0)
        allowance = sum(map(allowance_of, set(space.columns[list(indices)]))) if gap > 0 else 0
        return allowance if gap > allowance else None

    while failures < _FAILURES and (best := (search := Search(space, residuals)).best()):
        for indices in best[:_TRIED]:
            if (allowance := allowance_if_weak(indices)) is not None:
                yield Suggestion(space.rule(indices), search.merits[indices], allowance)
                covered |= space.members(indices)
                residuals = residuals.without(covered)
                break
        else:
            residuals, failures = residuals.allowing_for(space.members(best[0])), failures + 1


def estimate_of(
    sample: Sample, metric: Metric, members: Array, settings: Settings | None = None
) -> Estimate:
    rows = replace(sample.chunks.only(), others={}, numbers=None).take(np.flatnonzero(members))
    return estimate(sample_of(sample, rows), metric, settings or Settings(), None)


def shortfall(metric: Metric, own: float, rest: float) -> float:
    return rest - own if metric.better == "higher" else own - rest


def _narrowing(sample: Sample, metric: Metric, feature: Feature) -> float:
    """How far the AUC within a column's values is below the pooled one (Janes and Pepe, 2008).

    Where a column tells the classes apart, every slice of it loses that help.
    """
    if not metric.unaveraged.pairwise:
        return 0.0
    sizes = np.bincount(feature.codes, minlength=feature.bins)
    groups = ((np.cumsum(sizes) - sizes / 2) * _STRATA // sizes.sum())[feature.codes]
    groups = (feature.codes if feature.bins <= _STRATA + 2 else groups).astype(np.intp)
    weights = np.bincount(groups, sample.chunks.only().float_weights)
    values = np.array(
        [estimate_of(sample, metric, groups == at).value for at in np.flatnonzero(weights)]
    )
    weights = weights[weights > 0]
    if not (defined := ~np.isnan(values)).any():
        return 0.0
    within = float(np.average(values[defined], weights=weights[defined]))
    return max(shortfall(metric, within, estimate(sample, metric, Settings(), None).value), 0.0)
