"""The rejection curve: accuracy if the model answers only the rows that it is surest of."""

from __future__ import annotations

from functools import partial

import numpy as np

from truepos._analysis.curves.by_threshold import as_counts, threshold_curve
from truepos._analysis.settings import Settings
from truepos._data.rows import Rows
from truepos._data.task import Task
from truepos._engine.sample import Sample
from truepos._errors import InputError, option
from truepos._types import Array


def rejection_curve(
    sample: Sample, settings: Settings, points: int | None, bands: bool, memory_limit: int | None
) -> dict[str, Array]:
    """A row is answered when its confidence is at or above the threshold."""
    task = sample.task
    if not (task.ranks_rows or task.has_confidence):
        raise InputError(f"The rejection curve {task.no_scores}")
    if task.improper and task.cut is None and not _has_class_scores(task):
        raise InputError(
            "The rejection curve needs to know where the model is least sure, and the scores are "
            f"not probabilities. Cut them with {option('threshold')}, and give no "
            f"{option('y_pred')}."
        )
    if task.has_confidence:
        judged = sample.top_score
    else:
        judged = sample.changed(partial(_by_confidence, task), task.of_top_score())
    shares = ["flagged_share", "precision"]
    found = threshold_curve(judged, settings, "thresholds", shares, points, bands, memory_limit)
    names = {"threshold": "threshold", "flagged_share": "answered_share", "precision": "accuracy"}
    names |= {"precision_low": "accuracy_low", "precision_high": "accuracy_high"} if bands else {}
    if _has_class_scores(task):
        found["threshold"] = task.scale.outer(found["threshold"])
    answered = as_counts(sample, found["tp"] + found["fp"])
    return {new: found[old] for old, new in names.items()} | {
        "answered": answered,
        "wrong": found["fp"],
    }


def _has_class_scores(task: Task) -> bool:
    return task.positive is None and task.kind != "multilabel"


def _by_confidence(task: Task, rows: Rows) -> Rows:
    """Each row's confidence, against whether its prediction is right."""
    assert rows.scores is not None
    right = rows.pred == rows.true
    if _has_class_scores(task):
        # An invalid answer has no score, and is the first to be withheld.
        valid = rows.pred < len(task.labels)
        stated = np.take_along_axis(rows.scores, (rows.pred * valid)[:, None].astype(np.intp), 1)[
            :, 0
        ]
        return rows.as_binary(
            right, None, stated if valid.all() else np.where(valid, stated, -np.inf)
        )
    flagged = rows.pred if task.positive is None else rows.pred == task.positive
    scores = rows.scores.astype(np.float64)
    if task.improper is None and task.cut in (None, task.even_odds):
        scores = task.scale.probabilities(scores)
        confidence = np.where(flagged, scores, 1 - scores)
    else:
        beyond = np.where(scores == task.cut, 0, scores - np.array(task.cut))
        confidence = np.where(flagged, beyond, 0 - beyond)
    if task.improper is None:
        # So that 0.18 and 0.82 tie.
        confidence = confidence.round(15)
    if task.invalid_answers:
        confidence = np.where(rows.pred < len(task.labels), confidence, -np.inf)
    if rows.known is not None:
        confidence = np.where(rows.known, confidence, np.inf)
    if task.kind == "multilabel":
        right, confidence = right.all(axis=1), confidence.min(axis=1)
    return rows.as_binary(right, None, confidence)
