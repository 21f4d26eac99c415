"""Step 4: the stored chunks are read as each model's rows of class indices and scores."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from truepos._data.batch import Batch
from truepos._data.chunks import Chunks, MemoryStore
from truepos._data.clean import CleanBatch
from truepos._data.inference.contradictions import (
    most_rows_looked_at,
    refuse_contradicted_scores,
    refuse_masked_padding,
    refuse_other_numbering,
    some_of,
    spread_indices,
)
from truepos._data.inference.grades import refuse_grades_as_predictions
from truepos._data.inference.score_types import ranked_scores
from truepos._data.inference.unscaled_logits import two_rankings
from truepos._data.labels import classes as naming
from truepos._data.labels.options import BLANK, Meanings
from truepos._data.profile import DataProfile, score_matrix
from truepos._data.roles import ROLES, ColumnRole
from truepos._data.rows import CONFIDENCE, LABELLED, STRATUM, Rows, widened
from truepos._data.scale import are_probabilities
from truepos._data.slice_specs import GroupValues
from truepos._data.task import Task
from truepos._engine import units
from truepos._engine.sample import Sample
from truepos._errors import InputError, naming_model
from truepos._load.binning import Grouping, crossed, groupings_of
from truepos._load.loaded import Loaded
from truepos._load.stratifying import reweighted, with_strata
from truepos._load.unlabelled_rows import multilabel_refusal
from truepos._message import Message
from truepos._stats.design import Design
from truepos._types import Array, Label

_MOST_RESTACKED = 16


def samples_of(loaded: Loaded, tasks: Mapping[Any, Task], meanings: Meanings) -> dict[Any, Sample]:
    """Each model's sample, under its task. The samples' chunks are aligned."""
    chunks, scan = loaded.chunks, loaded.scan
    unit_codes: Chunks[Any] = chunks.beside([None] * len(chunks))
    unit_count = 0
    if ColumnRole("unit") in scan.names:
        ids = chunks.view(lambda chunk: chunk.batch.single("unit").values)
        unit_codes, distinct_ids = units.numbered(ids)
        unit_count = len(distinct_ids)
    groups = _with_one_stratum(chunks, groupings_of(chunks, scan, meanings.ignore_case))
    group_values = {role: grouping.values for role, grouping in groups.items() if role != STRATUM}

    def sample(model: str | None, task: Task) -> Sample:
        score_types = scan.profiles[model].score_types
        # Past memory, every pass would otherwise stack the columns of scores again.
        are_many = len(score_types) > _MOST_RESTACKED and not chunks.in_memory
        make = chunks.keep if are_many else chunks.view
        rows = make(partial(_rows, model, task, groups, score_types), unit_codes)
        with naming_model(model):
            if scan.profiles[model].keyed("pred") and task.cut is None and not loaded.is_graded:
                _refuse_contradictions(task, rows, meanings, scan.profiles[model])
            if meanings.score_type is None and loaded.has_truth:
                task = _with_two_rankings(model, task, chunks, scan.profiles[model])
        design = Design(rows, scan.length, ColumnRole("weight") in scan.names, unit_count)
        if task.has_unknown_cells:
            note = Message("cells_ignored", cells=int(rows.sum(_unknown_cells)))
            task = replace(task, notes=(*task.notes, note))
        return Sample(task, design, scan.rows, group_values)

    samples = {model: sample(model, task) for model, task in tasks.items()}
    strata = [str(name) for name in groups[STRATUM].values] if STRATUM in groups else []
    if loaded.has_truth and not meanings.reweights:
        if scan.set_aside:
            samples = {model: sample.labelled_part() for model, sample in samples.items()}
        return with_strata(samples, strata) if strata else samples
    if any(task.kind == "multilabel" for task in tasks.values()):
        raise multilabel_refusal()
    if not loaded.has_truth:
        samples = with_strata(samples, strata) if strata else samples
        return {model: sample.labelled_part() for model, sample in samples.items()}
    return reweighted(samples, strata)


def _with_one_stratum(
    chunks: Chunks[CleanBatch], groups: dict[ColumnRole, Grouping]
) -> dict[ColumnRole, Grouping]:
    """The groupings with all the columns of strata crossed, and named as `COLUMN=VALUE`."""
    parts = {role.key: groups.pop(role) for role in list(groups) if role.name == STRATUM.name}
    if not parts:
        return groups
    key, (first, *others) = "+".join(parts), parts.values()
    values, codes = crossed(chunks, key, [first, *others]) if others else first
    names = GroupValues.of([f"{key}={value}" for value in values], None)
    return groups | {STRATUM: Grouping(names, codes)}


def _refuse_contradictions(
    task: Task, rows: Chunks[Rows], meanings: Meanings, profile: DataProfile
) -> None:
    # Scores that were not copied have only just been read, so they need no check for edits.
    rows = Chunks(MemoryStore(), rows.parts) if rows.in_memory else rows
    if not task.ordered:
        refuse_masked_padding(task, rows)
        true, predicted = (
            {value for column in profile.keyed(role).values() for value in column.values}
            for role in ("truth", "pred")
        )
        refuse_other_numbering(task, rows, true, predicted)
        refuse_grades_as_predictions(task, rows, predicted)
    if meanings.score_type not in ("probability", "as_given"):
        refuse_contradicted_scores(task, rows)


def _with_two_rankings(
    model: str | None, task: Task, chunks: Chunks[CleanBatch], profile: DataProfile
) -> Task:
    """The task, marked if its class scores may be logits and it matters whether they are."""
    width = len(profile.score_keys)
    if width < 2 or task.kind == "multilabel" or are_probabilities(*profile.score_span):
        return task
    has_positive, read = task.positive is not None, task
    if has_positive:
        read = replace(task, score_columns=(task.score_columns[0], 1 - task.score_columns[0]))
    job = partial(_some_class_scores, model, read, profile.score_types, most_rows_looked_at(width))
    true, scores = map(np.concatenate, zip(*some_of(chunks).collect(job), strict=True))
    if (rankings := two_rankings(true, scores, has_positive)) is None:
        return task
    if has_positive:
        # Here the reading decides every figure, the predictions too.
        raise InputError(f"The classes' scores are not probabilities. {rankings.advice}")
    notes = [note for note in task.notes if note.code != "columns_ranked_as_given"]
    return replace(task, two_rankings=rankings, notes=(*notes, Message("columns_not_ranked")))


def _some_class_scores(
    model: str | None, task: Task, types: Sequence[np.dtype[Any]], most: int, chunk: CleanBatch
) -> tuple[Array, Array]:
    """For some labelled rows: the column of the true class, and all the scores."""
    batch = chunk.batch.of_model(model)
    if (marks := batch.columns.get(LABELLED)) is None:
        batch = batch.take(spread_indices(len(batch), most))
    else:
        labelled = np.flatnonzero(marks.values)
        batch = batch.take(labelled[spread_indices(len(labelled), most)])
    true = _labels(batch, task)[0]
    columns = true if task.positive is None else true != task.positive
    return columns.astype(np.intp), _scores(batch, task, types).astype(np.float64)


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
    true, pred = _labels(batch, task)
    scores = None
    if task.has_scores:
        scores = ranked_scores(task, _scores(batch, task, score_types), pred)
    elif task.has_confidence:
        others[CONFIDENCE] = np.clip(_scores(batch, task, score_types).ravel(), 0, 1)
    known = None
    if task.has_unknown_cells:
        known = ~_marked(batch.keyed("truth"), [(key, BLANK) for key, _ in task.truth_marks])
    return Rows(
        true,
        pred if task.cut is None else None,
        scores,
        chunk.weights,
        chunk.given_squares,
        chunk.counts,
        unit_codes,
        others,
        batch.row_numbers,
        task.positive,
        task.cut,
        known,
    )


def _labels(batch: Batch, task: Task) -> tuple[Array, Array | None]:
    truth, pred = batch.keyed("truth"), batch.keyed("pred")
    given = bool(pred)
    if task.kind == "multilabel":
        return _marked(truth, task.truth_marks), _marked(pred, task.pred_marks) if given else None
    [true] = (naming.recode(column, task.labels) for column in truth.values())
    if not given:
        return true, None
    return true, naming.recode(next(iter(pred.values())), task.clusters or task.labels)


def _unknown_cells(rows: Rows) -> Any:
    assert rows.known is not None
    per_row = np.count_nonzero(~rows.known, axis=1)
    return per_row.sum() if rows.counts is None else per_row @ rows.counts


def _marked(columns: Mapping[str, Any], marks: Sequence[tuple[str, Label]]) -> Array:
    return np.stack([naming.recode(columns[key], [mark]) == 0 for key, mark in marks]).T


def _scores(batch: Batch, task: Task, types: Sequence[np.dtype[Any]]) -> Array:
    """The scores, in the type that all the chunks share."""
    given: Any = [
        widened(column.values, dtype)
        for column, dtype in zip(batch.keyed("score").values(), types, strict=True)
    ]
    indices = task.score_columns
    if score_matrix(batch) is not None:
        given = given[0].T
    if task.positive is not None and len(indices) == 1:
        scores = given[indices[0]]
    elif isinstance(given, np.ndarray) and indices == tuple(range(len(given))):
        scores = given.T
    else:
        scores = np.stack([given[index] for index in indices]).T
    return scores.view(np.uint8) if scores.dtype == bool else scores
