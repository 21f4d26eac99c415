"""Makes a sample from a clean batch of all the rows."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from truepos import _kernels
from truepos._data import labels as naming
from truepos._data.batch import Batch, LabelColumn
from truepos._data.clean import CleanBatch
from truepos._data.inference import Choices, DataProfile, infer_task
from truepos._data.roles import UNNAMED
from truepos._data.task import Task
from truepos._engine.multilabel import multilabel_rows
from truepos._engine.rows import Rows
from truepos._errors import InputError, listing, option
from truepos._limits import MAX_SLICES
from truepos._stats.design import Design
from truepos._types import Array, Label


def assemble(rows: CleanBatch, choices: Choices) -> Rows:
    batch = rows.batch
    if len(batch.keyed("truth")) > 1:
        sample: Rows = multilabel_rows(rows, choices, design_of(rows))
    else:
        sample = rows_of(rows, infer_task(facts_of(rows), choices))
    return replace(sample, by=slice_codes(batch), numbers=batch.row_numbers)


def design_of(rows: CleanBatch) -> Design:
    design = Design(rows.weights, rows.squares, rows.counts)
    return (
        design
        if rows.batch.single("unit") is None
        else design.with_units(rows.batch.single("unit").codes)
    )


def facts_of(rows: CleanBatch) -> DataProfile:
    batch = rows.batch
    if len(models := list(batch.keyed("pred"))) > 1:
        raise InputError(
            f"{option('y_pred')} has several columns ({listing(models)}) for one truth "
            "column. If they are different models, use compare; if they are class scores, give "
            f"them as {option('y_score')}."
        )
    truth, *pred = *batch.keyed("truth").values(), *batch.keyed("pred").values()
    found = {truth.name: naming.used_values(truth)}
    for column in pred:
        name = f"{column.name} (the prediction)" if column.name in found else column.name
        found[name] = naming.used_values(column)
    matrix = _given_matrix(batch)

    def row_sums() -> tuple[float, float]:
        if matrix is not None:
            return _kernels.score_range(matrix.sum(axis=1, dtype=np.float64))
        total = np.zeros(len(truth))
        for column in batch.keyed("score").values():
            total += column.values
        return _kernels.score_range(total)

    keys = list(batch.keyed("score")) if matrix is None else [UNNAMED] * matrix.shape[1]
    return DataProfile(rows.rows, found, keys, list(rows.score_ranges.values()), row_sums)


def rows_of(rows: CleanBatch, task: Task) -> Rows:
    """The rows of one truth column, under a task that is already settled."""
    batch = rows.batch
    true = naming.recode(next(iter(batch.keyed("truth").values())), task.labels)
    pred = None
    if batch.keyed("pred") and task.threshold is None:
        pred = naming.recode(next(iter(batch.keyed("pred").values())), task.clusters or task.labels)
    return Rows(task, design_of(rows), true, pred, _scores(batch, task))


def slice_values(name: str, values: list[Label]) -> tuple[Label, ...]:
    """A slice column's values in order, if there are not too many."""
    if len(values) > MAX_SLICES:
        raise InputError(
            f"{name} has {len(values):,} different values; the limit is {MAX_SLICES:,} slices. "
            f"Group its values first, or if it names subjects give it as {option('unit')}."
        )
    return naming.sorted_labels({name: values})


def slice_codes(batch: Batch) -> dict[str, tuple[Array, tuple[Label, ...]]]:
    return {key: _slice_codes(column) for key, column in batch.keyed("by").items()}


def _slice_codes(column: LabelColumn) -> tuple[Array, tuple[Label, ...]]:
    values = slice_values(column.name, naming.used_values(column))
    return naming.recode(column, values), values


def _given_matrix(batch: Batch) -> Array | None:
    wide = [column for column in batch.keyed("score").values() if column.values.ndim == 2]
    if wide and len(batch.keyed("score")) > 1:
        raise InputError(
            f"{wide[0].name} is a matrix among other scores. Give one matrix, or a column for "
            "each class. If they are different models, use compare."
        )
    return wide[0].values if wide else None


def _scores(batch: Batch, task: Task) -> Array | None:
    if not task.has_scores:
        return None
    matrix = _given_matrix(batch)
    if matrix is not None and task.positive is None:
        return matrix
    given = (
        [column.values for column in batch.keyed("score").values()] if matrix is None else matrix.T
    )
    columns = [given[place] for place in task.score_columns]
    scores = columns[0] if task.positive is not None else np.stack(columns).T
    return scores.view(np.uint8) if scores.dtype == bool else scores
