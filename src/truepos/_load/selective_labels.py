"""Refuses to drop the rows with no truth where the prediction decides which rows have one.

If mostly flagged rows are reviewed, the misses are among the dropped rows, and recall is too high.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from math import log
from typing import Any, TypeAlias

import numpy as np

from truepos._data.batch import Batch, LabelColumn
from truepos._data.chunks import Chunks
from truepos._data.clean import CleanBatch
from truepos._data.faults import in_file
from truepos._data.rows import LABELLED, are_sampling_weights
from truepos._errors import InputError, on_command_line, option, quote
from truepos._types import Array

# Rows by an output's column, whether it holds scores, a slice, and a label or a band of scores.
Outputs: TypeAlias = Counter[tuple[str, bool, Any, Any]]

_MOST_COLUMNS = 8
# The shares with a truth must differ by this factor, and far beyond chance: by a likelihood ratio
# that a chi-squared variable passes once in a million, before allowing for the splits tried.
_LEAST_RATIO, _LEAST_G = 1.25, 24
# A band of scores shares the sign, the exponent and the first 4 bits of a float32's fraction.
_BITS_IN_BAND = 19


def unlabelled_outputs(batch: Batch) -> Outputs:
    """What the model says of the rows that have no truth."""
    truth, *others = batch.keyed("truth").values()
    if others or truth.missing is None:
        return Counter()
    batch = batch.take(np.flatnonzero(truth.missing))
    counts = batch.single("counts")
    return _outputs(batch, None if counts is None else np.nan_to_num(counts.values, posinf=0))


def refuse_selective_labels(
    unlabelled: Outputs, chunks: Chunks[CleanBatch], origin: str | None
) -> None:
    if not unlabelled:
        return

    def added_up(weighted: bool) -> Outputs:
        job = partial(_labelled_outputs, weighted)
        return chunks.reduce(job, lambda parts: sum(parts, Counter()), len)

    labelled = added_up(weighted=False)
    [has_weights] = chunks.pick([0]).collect(_has_weights)
    weights = added_up(weighted=True) if has_weights else labelled
    # A slice with no truth at all, such as the latest week, is not being evaluated. It counts only
    # in a split that has no truth on one side, as when the slices are themselves the decisions.
    evaluated = {group for _, _, group, _ in labelled}
    tables: dict[tuple[str, bool, bool], dict[Any, Array]] = defaultdict(dict)
    for side, outputs in enumerate((labelled, unlabelled, weights)):
        for (name, is_score, group, value), rows in outputs.items():
            for of_all_slices in (False, True) if group in evaluated else (True,):
                table = tables[name, is_score, of_all_slices]
                table.setdefault(value, np.zeros(3))[side] += rows
    for (name, is_score, of_all_slices), table in tables.items():
        for where, inside, outside in _uneven_splits(table, is_score, of_all_slices):
            shares = [f"{100 * side[0] / side.sum():.3g}%" for side in (inside, outside)]
            ignoring = '--ignore ""' if on_command_line.get() else "ignore=[None]"
            cause = (
                f"The prediction decides which rows have a truth: {shares[0]} have one where "
                f"{name} is {where}, and {shares[1]} of the others. Dropping the rest would bias "
                f"the figures. Pass {option('missing', 'reweight')}, so that the labelled rows "
                f"stand for them; or, to describe the labelled rows alone, {ignoring}."
            )
            raise InputError(in_file(origin, cause))


def _has_weights(chunk: CleanBatch) -> bool:
    return are_sampling_weights(chunk.weights)


def _labelled_outputs(weighted: bool, chunk: CleanBatch) -> Outputs:
    counts = chunk.weights if weighted else chunk.counts
    if (labelled := chunk.batch.columns.get(LABELLED)) is None:
        return _outputs(chunk.batch, counts)
    rows = np.flatnonzero(labelled.values)
    return _outputs(chunk.batch.take(rows), None if counts is None else counts[rows])


def _outputs(batch: Batch, counts: Array | None) -> Outputs:
    groups, group_codes = _slices(batch)
    found: Outputs = Counter()
    outputs = [column for role, column in batch.columns.items() if role.kind.per_model]
    for column in outputs[:_MOST_COLUMNS]:
        present = np.ones(len(column), bool) if column.missing is None else ~column.missing
        values: Sequence[Any]
        if is_score := not isinstance(column, LabelColumn):
            scores = column.values if column.values.ndim == 1 else column.values.max(axis=1)
            present &= ~np.isnan(scores)
            values, codes = _bands(scores)
        else:
            values, codes = column.values, column.codes
        joint, rows = np.unique((group_codes * len(values) + codes)[present], return_inverse=True)
        totals = np.bincount(rows, None if counts is None else counts[present])
        for code, total in zip(joint.tolist(), totals.tolist(), strict=True):
            group, value = divmod(code, len(values))
            found[column.name, is_score, groups[group], values[value]] += total
    return found


def _slices(batch: Batch) -> tuple[Any, Array]:
    """The values of the first slice column of names or times, and each row's."""
    for role, column in batch.columns.items():
        if role.name == "by" and isinstance(column, LabelColumn):
            return column.values or [None], column.codes.astype(np.int64)
        if role.name == "by" and role.part is not None and role.part.period:
            days, codes = np.unique(column.values, return_inverse=True)
            return days.tolist(), codes
    return [None], np.zeros(len(batch), np.int64)


def _bands(scores: Array) -> tuple[list[float], Array]:
    with np.errstate(over="ignore"):
        bits = scores.astype(np.float32).view(np.uint32) >> _BITS_IN_BAND
    edges = (np.arange(2 ** (32 - _BITS_IN_BAND), dtype=np.uint32) << _BITS_IN_BAND).view("f4")
    return edges.tolist(), bits


def _uneven_splits(
    table: dict[Any, Array], is_score: bool, one_side_unlabelled: bool
) -> Iterator[tuple[str, Array, Array]]:
    """The split of a column's rows that is clearest in how many have a truth, if it is clear.

    For each value, the table has the rows with a truth, those without, and the former's weight.
    """
    values = sorted(table, reverse=True) if is_score else list(table)
    rows = np.array([table[value] for value in values])
    inside = np.cumsum(rows, axis=0) if is_score else rows
    sides = np.stack([inside, rows.sum(axis=0) - inside], axis=1)
    cells, weights = sides[..., :2], sides[..., 2]
    with np.errstate(all="ignore"):
        expected = cells.sum(2, keepdims=True) * cells.sum(1, keepdims=True) / cells[0].sum()
        g = 2 * np.where(cells > 0, cells * np.log(cells / expected), 0).sum(axis=(1, 2))
        shares = cells[..., 0] / cells.sum(2)
        g[~(shares.max(1) >= _LEAST_RATIO * shares.min(1))] = 0
        if one_side_unlabelled:
            g[shares.min(1) > 0] = 0
        # Weights that undo most of the difference allow for how the rows were chosen.
        uneven, left = (np.diff(np.log(part))[:, 0] for part in (shares, weights / cells.sum(2)))
        g[left / uneven < 0.5] = 0
    if g[best := int(g.argmax())] >= _LEAST_G + 2 * log(len(values)):
        where = f"about {values[best]:.2g} or more" if is_score else quote(values[best])
        yield where, cells[best, 0], cells[best, 1]
