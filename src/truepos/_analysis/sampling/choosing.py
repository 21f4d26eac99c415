"""Draws a stratified sample that makes one metric, or a difference in it, as precise as can be."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from truepos import _kernels
from truepos._analysis import keys
from truepos._analysis.sampling.guessing import expected_influence
from truepos._data.chunks import Chunks
from truepos._data.rows import Rows
from truepos._data.task import Task
from truepos._engine.prediction_groups import PredictionGroups
from truepos._engine.sample import Sample
from truepos._errors import InputError, option, plural, quote
from truepos._stats.allocation import allocated, shares_of_labels
from truepos._stats.collapsing import LABELS_IN_A_BAND, runs_of
from truepos._types import Array
from truepos.metrics._records import Metric

# About this many rows stand for all while the spreads are guessed.
_PILOT_ROWS = 4_000
# A prediction is a stratum only if the labels come to this many for each.
_LABELS_FOR_A_PREDICTION = 4


class Chosen(NamedTuple):
    """The rows to label, in a random order, so that a file left half done is still a sample."""

    numbers: Array
    # From 1.
    strata: Array
    # How many of all the rows each stands for.
    weights: Array
    metric: Metric


def checked_size(size: Any) -> int:
    if isinstance(size, bool) or not isinstance(size, Integral) or size < 2:
        raise InputError(
            f"{option('size')} is {quote(size)}. Give the number of rows to label, 2 or more."
        )
    return int(size)


def chosen_rows(
    samples: Mapping[Any, Sample], size: int, key: str | Metric | None, seed: int
) -> Chosen:
    """Of one model's rows, or of two models'. Their truth is never read."""
    first, rng = next(iter(samples.values())), np.random.default_rng(seed)
    tasks = [sample.task for sample in samples.values()]
    metrics = [keys.resolve(task, _default_key(tasks) if key is None else key) for task in tasks]
    for task, metric in zip(tasks, metrics, strict=True):
        if metric.needs_probabilities and task.improper:
            raise InputError(f"No rows can make {metric.key} precise: {task.improper}.")
    given = first.design.strata.names if first.design.strata else ()
    _refuse_size(size, first.design.length, len(given))
    groups = PredictionGroups(samples, given)
    if len(np.unique(groups.blocks)) * _LABELS_FOR_A_PREDICTION > size:
        groups = PredictionGroups(samples, given, by_prediction=False)
    draw = _Drawer(groups.codes, len(groups), rng)

    pilot = np.minimum(draw.rows, max(_PILOT_ROWS // len(groups), 1))
    drawn, of_group = draw(np.arange(len(groups)), pilot), np.arange(len(groups)).repeat(pilot)
    weights = (draw.rows / pilot)[of_group]
    pilots = [drawn.of(sample.chunks) for sample in samples.values()]
    models = list(zip(tasks, pilots, metrics, strict=True))
    means, mean_squares, swing = expected_influence(models, weights, size, rng)
    sums = np.array(
        [draw.rows, *(np.bincount(of_group, weights * m) for m in (means, mean_squares))]
    )

    wanted, bounds = (
        size * _shares(sums, swing, size),
        np.flatnonzero(np.diff(groups.blocks, prepend=-1)),
    )
    blocks = pairwise([*bounds.tolist(), len(groups)])
    starts = np.array([at for block in blocks for at in runs_of(wanted, LABELS_IN_A_BAND, *block)])
    rows = np.add.reduceat(draw.rows, starts)
    counts = allocated(size, _shares(np.add.reduceat(sums, starts, axis=1), swing, size), rows)
    numbers = draw(starts, counts).of(first.chunks.view(_bare)).row_numbers()
    strata, order = np.arange(len(starts)).repeat(counts), rng.permutation(size)
    return Chosen(numbers[order], strata[order] + 1, (rows / counts)[strata[order]], metrics[0])


def _default_key(tasks: Sequence[Task]) -> str:
    """For two models, that of a comparison's verdict."""
    binary = tasks[0].positive is not None
    if all(task.has_scores for task in tasks) and (len(tasks) > 1 or not tasks[0].has_predictions):
        return "roc_auc" if binary else "roc_auc_ovr"
    return "f1" if binary and len(tasks) == 1 else "accuracy"


def _refuse_size(size: int, rows: int, strata: int) -> None:
    if size > rows:
        raise InputError(
            f"{option('size')} is {size:,}, and there are only {plural(rows, 'row')}. "
            "Ask for fewer, or label them all."
        )
    if size < min(2 * strata, rows):
        raise InputError(
            f"{option('size')} is {size:,}, and each of the {strata:,} strata needs 2 rows. "
            f"Ask for {min(2 * strata, rows):,} or more, or give fewer {option('strata')}."
        )


def _shares(sums: Array, swing: float, size: int) -> Array:
    """From each stratum's rows, and its totals of the expected influence and of its square."""
    rows, totals, squares = sums
    variances = squares / rows - (totals / rows) ** 2
    spreads = np.sqrt(np.where(variances > 1e-9 * squares / rows, variances, 0))
    return shares_of_labels(rows, spreads, swing, size)


class _Drawn(NamedTuple):
    # The rows' indices in each chunk, and the order that puts them back as they were drawn.
    indices: list[Array]
    order: Array

    def of(self, chunks: Chunks[Rows]) -> Rows:
        pieces = chunks.collect(Rows.take, chunks.beside(self.indices))
        return Rows.join(list(pieces)).take(self.order)


class _Drawer:
    """Draws rows by their rank within a group, which does not depend on how they are chunked."""

    def __init__(self, codes: Chunks[Array], groups: int, rng: np.random.Generator) -> None:
        self._rng = rng
        self._sorted = codes.view(lambda chunk: _kernels.group_rows(chunk, groups))
        sizes = np.array(list(codes.collect(partial(np.bincount, minlength=groups))))
        # For each chunk, the rows of each group in the chunks before it; last, in all.
        self._before = np.vstack([np.zeros(groups, np.int64), sizes.cumsum(axis=0)])
        self.rows: Array = self._before[-1]

    def __call__(self, starts: Array, counts: Array) -> _Drawn:
        """That many rows from each run of groups, one run after another."""
        firsts = np.append(0, self.rows.cumsum())
        edges = pairwise(firsts[[*starts, -1]].tolist())
        drawn = np.concatenate(
            [
                start + self._rng.choice(stop - start, count, replace=False)
                for (start, stop), count in zip(edges, counts.tolist(), strict=True)
            ]
        )
        groups = firsts.searchsorted(drawn, "right") - 1
        ranks = drawn - firsts[groups]
        wanted, found = [], []
        for before, after in pairwise(self._before):
            here = np.flatnonzero((before[groups] <= ranks) & (ranks < after[groups]))
            wanted.append((groups[here], ranks[here] - before[groups[here]]))
            found.append(here)
        indices = self._sorted.collect(_indices, self._sorted.beside(wanted))
        return _Drawn(list(indices), np.argsort(np.concatenate(found)))


def _indices(by_group: tuple[Array, Array], wanted: tuple[Array, Array]) -> Array:
    (order, starts), (groups, ranks) = by_group, wanted
    return order[starts[groups] + ranks].astype(np.intp)


def _bare(rows: Rows) -> Rows:
    return Rows(rows.true, numbers=rows.numbers)
