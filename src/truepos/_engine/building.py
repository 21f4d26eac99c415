"""From clean chunks and their profiles to a sample for each model."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from truepos._data import labels as naming
from truepos._data.batch import Batch
from truepos._data.chunks import Chunks
from truepos._data.clean import CleanBatch
from truepos._data.inference import Choices, infer_task
from truepos._data.multilabel import infer_multilabel_task
from truepos._data.profile import DataProfile, score_matrix
from truepos._data.roles import ROLES, ColumnRole
from truepos._data.rows import Rows
from truepos._data.task import Task
from truepos._engine import units
from truepos._engine.binning import Grouping, groupings_of
from truepos._engine.provenance import Provenance
from truepos._engine.sample import Sample
from truepos._engine.scanning import Scan
from truepos._stats.design import Design
from truepos._types import Array, Label


class Loaded(NamedTuple):
    """All the rows, cleaned and in a store."""

    chunks: Chunks[CleanBatch]
    scan: Scan
    provenance: Provenance

    def samples(self, tasks: Mapping[Any, Task]) -> dict[Any, Sample]:
        """Each model's, under its task. Their chunks are aligned."""
        chunks, scan = self.chunks, self.scan
        codes: Chunks[Any] = chunks.beside([None] * len(chunks))
        unit_count = 0
        if ColumnRole("unit") in scan.names:
            codes, ids = units.numbered(chunks.view(lambda own: own.batch.single("unit").values))
            unit_count = len(ids)

        groups = groupings_of(chunks, scan)
        values = {role: grouping.values for role, grouping in groups.items()}

        def sample(model: str | None, task: Task) -> Sample:
            profile = scan.profiles[model]
            rows = chunks.view(partial(_rows, model, task, groups, profile.score_types), codes)
            design = Design(rows, scan.length, ColumnRole("weight") in scan.names, unit_count)
            return Sample(task, design, scan.rows, values)

        return {model: sample(model, task) for model, task in tasks.items()}


def task_of(profile: DataProfile, choices: Choices) -> Task:
    several = len(profile.keyed("truth")) > 1
    return infer_multilabel_task(profile, choices) if several else infer_task(profile, choices)


def _rows(
    model: str | None,
    task: Task,
    groups: Mapping[ColumnRole, Grouping],
    score_types: Sequence[np.dtype[Any]],
    chunk: CleanBatch,
    unit_codes: Array | None,
) -> Rows:
    batch = chunk.batch.of_model(model)
    others = {role: grouping.codes(batch) for role, grouping in groups.items()}
    for role, column in batch.columns.items():
        if ROLES[role.name].holds == "numbers" and role.name != "score":
            others[role] = column.values
    return Rows(
        *_labels(batch, task),
        _scores(batch, task, score_types) if task.has_scores else None,
        chunk.weights,
        chunk.squares,
        chunk.counts,
        unit_codes,
        others,
        batch.row_numbers,
        task.positive,
        task.cut,
    )


def _labels(batch: Batch, task: Task) -> tuple[Array, Array | None]:
    truth, pred = batch.keyed("truth"), batch.keyed("pred")
    given = bool(pred) and task.cut is None
    if task.kind == "multilabel":
        return _marked(truth, task.truth_marks), _marked(pred, task.pred_marks) if given else None
    [true] = (naming.recode(column, task.labels) for column in truth.values())
    if not given:
        return true, None
    return true, naming.recode(next(iter(pred.values())), task.clusters or task.labels)


def _marked(columns: Mapping[str, Any], marks: Sequence[tuple[str, Label]]) -> Array:
    return np.stack([naming.recode(columns[key], [mark]) == 0 for key, mark in marks]).T


def _scores(batch: Batch, task: Task, types: Sequence[np.dtype[Any]]) -> Array:
    """In the type that all the chunks share."""
    given: Any = [
        column.values.astype(dtype, copy=False)
        for column, dtype in zip(batch.keyed("score").values(), types, strict=True)
    ]
    indices = task.score_columns
    if score_matrix(batch) is not None:
        given = given[0].T
    if task.positive is not None:
        scores = given[indices[0]]
    elif isinstance(given, np.ndarray) and indices == tuple(range(len(given))):
        scores = given.T
    else:
        scores = np.stack([given[index] for index in indices]).T
    return scores.view(np.uint8) if scores.dtype == bool else scores
