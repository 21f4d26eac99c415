"""The rows of a cross-validation: each fold's, and all of them with every row counted once."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TypeAlias

import numpy as np

from truepos import _kernels
from truepos._data.roles import ColumnRole
from truepos._data.rows import Rows
from truepos._data.slice_specs import too_many_folds
from truepos._engine.sample import Sample
from truepos._errors import InputError, option, quote
from truepos._kernels import code_counts
from truepos._limits import MAX_FOLDS
from truepos._stats.cross_validation import Scheme
from truepos._types import Array, Label

FOLD, REPEAT = ColumnRole("fold"), ColumnRole("repeat")
# A fold's label or, with repeats, (repeat, fold). Without folds, a repeat's label.
FoldName: TypeAlias = Label | tuple[Label, Label]


def scheme_of(sample: Sample) -> Scheme | None:
    """Each repeat is taken to split the same rows, and each model to be trained on the rest."""
    if FOLD not in sample.group_values:
        return _seeds(sample) if REPEAT in sample.group_values else None
    width, repeats = len(sample.group_values[FOLD]), sample.group_values.get(REPEAT, (None,))
    pairs = np.unique(np.concatenate(list(sample.chunks.collect(partial(_pairs, width)))))
    counts = np.bincount(pairs // width)
    if counts.min() < 2:
        where = "" if len(repeats) == 1 else f" in repeat {quote(repeats[counts.argmin()])}"
        raise InputError(
            f"There is only one fold{where}, and cross-validation has two or more. Give the rows "
            f"of every fold; for one test set, leave {option('fold')} out."
        )
    if len(pairs) > MAX_FOLDS:
        raise too_many_folds(f"{len(pairs):,}")
    ratio = len(repeats) / (len(pairs) - len(repeats))
    return Scheme(len(pairs), len(repeats), ratio, sample.weighted)


def _seeds(sample: Sample) -> Scheme:
    """Repeats without folds are retrainings, and each of them takes the place of a fold."""
    count = len(sample.group_values[REPEAT])
    if count < 2:
        raise InputError(
            "There is only one repeat, which shows nothing of retraining. Give the rows of every "
            f"repeat; for one fitted model, leave {option('repeat')} out."
        )
    if count > MAX_FOLDS:
        raise InputError(
            f"There are {count:,} repeats; the limit is {MAX_FOLDS:,}. If that column names the "
            f"cases, give it as {option('unit')}."
        )
    if not sample.design.unit_count:
        raise InputError(
            f"{option('repeat')} without folds names retrainings that were tested on the same "
            f"cases. Give each row's case as {option('unit')}; or, for a repeated "
            f"cross-validation, its fold as {option('fold')}."
        )
    return Scheme(count, count, 0, sample.weighted, seeds=True)


def counted_once(sample: Sample, scheme: Scheme) -> Sample:
    """With r repeats each row is there r times, so each copy counts for 1/r of a row.

    Totals are then those of one repeat. So are effective sample sizes, which keeps whatever is
    worked out from all the rows together from taking copies for new evidence.
    """
    if scheme.repeats == 1:
        return sample
    return sample.changed(partial(_recounted, 1 / scheme.repeats), sample.task, weighted=True)


def fold_samples(sample: Sample, scheme: Scheme) -> dict[FoldName, Sample]:
    """Each fold that has rows, from a sample that is `counted_once`. They count in full again."""
    if scheme.repeats != 1:
        weighted = scheme.weighted or sample.task.prevalence is not None
        change = partial(_recounted, scheme.repeats) if weighted else _unweighted
        sample = sample.changed(change, sample.task, weighted=weighted)
    if scheme.seeds or REPEAT not in sample.group_values:
        return dict(sample.groups(REPEAT if scheme.seeds else FOLD).items())
    return {
        (repeat, fold): part
        for repeat, rows in sample.groups(REPEAT).items()
        for fold, part in rows.groups(FOLD).items()
    }


def _pairs(width: int, rows: Rows) -> Array:
    if REPEAT not in rows.others:
        return np.flatnonzero(code_counts(rows.others[FOLD], width))
    repeats = rows.others[REPEAT].astype(np.int64)
    return _kernels.encode_integers(repeats * width + rows.others[FOLD])[1]


def _recounted(count: float, rows: Rows) -> Rows:
    return replace(
        rows, weights=rows.float_weights * count, given_squares=rows.float_squares * count
    )


def _unweighted(rows: Rows) -> Rows:
    return replace(rows, weights=rows.counts, given_squares=None)
