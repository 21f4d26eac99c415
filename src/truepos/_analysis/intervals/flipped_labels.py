"""What a stratified sample cannot rule out: that a stratum which looks pure is not.

Such a stratum adds no variance, though of its n labelled rows a share z² / (n + z²) could have been
otherwise, which is Wilson's limit for a count of 0. Carrying that over to a metric is ours.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from truepos._engine.sample import Sample
from truepos._stats.label_statistics import MatrixStatistic
from truepos._stats.statistic import Statistic
from truepos._summaries.cells import Cells
from truepos._summaries.outcomes import Outcomes
from truepos._types import Array
from truepos.metrics._records import Rate

# Of the right cells and of the wrong ones, this many are tried: those that lose the most weight.
_CELLS_TRIED = 4


def values_after_flips(sample: Sample, statistic: Statistic, z: float) -> Array:
    """A metric of labels after the rows of one cell and stratum change so. It may be empty."""
    design = sample.design
    of_classes = isinstance(statistic, MatrixStatistic) and sample.task.kind != "clustering"
    if not of_classes or design.fixed_prevalence or len(sample.task.labels) < 2:
        return np.empty(0)
    assert isinstance(statistic, MatrixStatistic)
    cells = statistic.cells
    table = design.cells_by_stratum(cells)
    weights, squares = (
        np.bincount(table.pred, sums) for sums in (table.weights, table.square_sums)
    )
    rows = weights[table.pred] ** 2 / squares[table.pred]
    moved = np.bincount(table.true, _movable(table.weights, rows, z)) / cells.weights

    is_right, by_weight = cells.true == cells.pred, np.argsort(-moved, kind="stable")
    by_weight = by_weight[cells.pred[by_weight] < len(sample.task.labels)]
    kinds = (by_weight[is_right[by_weight] == right][:_CELLS_TRIED] for right in (True, False))
    tried = np.concatenate(list(kinds))
    keeps_truth = sample.task.kind == "graded" or _strata_are_classes(sample, cells, table)
    kept = (cells.true if keeps_truth else cells.pred)[tried]
    first, second = np.argsort(-sample.support, kind="stable")[:2]
    # A wrong row becomes right, and a right one is confused with the largest other class.
    new = np.where(is_right[tried], np.where(kept == first, second, first), kept)
    true, pred = (kept, new) if keeps_truth else (new, kept)
    grown = replace(cells, true=np.append(cells.true, true), pred=np.append(cells.pred, pred))
    after = np.hstack([np.tile(cells.weights * 1.0, (len(tried), 1)), np.diag(moved[tried])])
    after[np.arange(len(tried)), tried] -= moved[tried]
    with np.errstate(all="ignore"):
        values = statistic.value_of(grown, after)
    return np.clip(values[np.isfinite(values)], *statistic.metric.range)


def rates_after_flips(
    sample: Sample, rate: Rate, weights: Array, squares: Array, z: float
) -> Array:
    """The same for binary problems, from their counts by outcome, problem and stratum."""
    assert sample.design.strata is not None
    if sample.design.fixed_prevalence:
        return np.empty((0, weights.shape[1]))
    counts, rows = weights.sum(axis=-1), weights.sum(axis=0) ** 2 / squares.sum(axis=0)
    moved = np.nansum(_movable(weights, rows, z), axis=-1) / counts
    seen = weights > 0
    mixed = ((seen[0] | seen[2]) & (seen[1] | seen[3])).any(axis=-1)
    keeps_truth = ~mixed & (seen.sum(axis=0) > 1).any(axis=-1) & (sample.design.strata.rows is None)
    # Each of TP, FP, FN and TN becomes the outcome with the other prediction, or the other truth.
    one = np.eye(4)[..., None]
    change = np.where(keeps_truth, one[:, [2, 3, 0, 1]], one[:, [1, 0, 3, 2]]) - one
    values = rate.each(Outcomes(*(counts[:, None] + change * moved)))
    return np.clip(np.where(np.isfinite(values), values, np.nan), *rate.range)


def _movable(weights: Array, rows: Array, z: float) -> Array:
    """A cell's weight that may move in one stratum, times its weight there, by which it counts."""
    return weights * weights * z * z / (rows + z * z)


def _strata_are_classes(sample: Sample, cells: Cells, table: Cells) -> bool:
    """Whether the rows were drawn by their truth, as in a case-control study.

    Then each stratum has one true class, though some have several predictions.
    """
    assert sample.design.strata is not None
    if sample.design.strata.rows is not None:
        return False
    classes, some_class = cells.true[table.true], np.empty(len(sample.design.strata), np.int64)
    some_class[table.pred] = classes
    has_one_class = bool((some_class[table.pred] == classes).all())
    return has_one_class and bool(np.bincount(table.pred).max() > 1)
