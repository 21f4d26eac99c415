"""Scores that are logits, confidences or reversed: their task, and their rows."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from truepos._data.labels.options import ScoreType
from truepos._data.profile import DataProfile
from truepos._data.scale import Scale, are_probabilities, softmax
from truepos._data.task import Task
from truepos._errors import InputError, option
from truepos._message import Message
from truepos._phrase import Phrase
from truepos._types import Array


def with_score_type(task: Task, profile: DataProfile, score_type: ScoreType | None) -> Task:
    """The task under a score type, from the one that plain scores would pose before any cut."""
    lowest, highest = profile.score_span
    task = replace(task, overshoots=task.improper is None and (lowest < 0 or highest > 1))
    if score_type == "probability":
        _require_probabilities(profile, score_type)
    if score_type in (None, "probability", "as_given"):
        return task
    task = replace(task, score_type=score_type)
    of_each_class = task.kind != "multilabel" and len(profile.score_keys) > 1
    if score_type == "reversed":
        _refuse_vast_integers(profile)
        if of_each_class:
            task = replace(
                task, improper=Phrase("it needs probabilities, and these scores are reversed")
            )
        if task.improper is None:
            task = _noted(task, "reversed_probabilities")
        return replace(task, scale=Scale.REVERSED)
    task = replace(task, improper=None, overshoots=False)
    if of_each_class and task.positive is None:
        return _noted(task, "softmax_applied")
    if of_each_class:
        [positive] = task.score_columns
        task = _noted(replace(task, score_columns=(positive, 1 - positive)), "logits_subtracted")
    return replace(task, scale=Scale.LOGIT)


def with_confidence(task: Task, profile: DataProfile) -> Task:
    """With two classes and a class in every prediction, a confidence gives both probabilities."""
    named = option("score_type", "confidence")
    if task.kind == "multilabel" or len(profile.score_keys) > 1:
        raise InputError(
            f"{named} is for one score a row, that of the predicted class, and here each class "
            "has a score. Leave it out."
        )
    if not task.has_predictions:
        raise InputError(
            f"{named} is the probability of the predicted class, and no prediction is given. "
            f"Name it as {option('y_pred')}, and the true labels as {option('y_true')}."
        )
    _require_probabilities(profile, "confidence")
    task = replace(task, score_type="confidence", score_columns=(0,))
    if len(task.labels) != 2 or task.invalid_answers:
        return _noted(replace(task, has_confidence=True), "confidence_alone")
    return _noted(replace(task, has_scores=True), "confidence_converted")


def ranked_scores(task: Task, given: Array, pred: Array | None) -> Array:
    """The scores that `Rows` holds, from the task's score columns as they were given."""
    if task.score_type == "reversed":
        return task.scale.inner(given)
    if task.score_type == "confidence":
        assert pred is not None
        given = np.clip(given.astype(np.float64).ravel(), 0, 1)
        if task.positive is not None:
            return np.where(pred == task.positive, given, 1 - given)
        return np.stack([np.where(pred == side, given, 1 - given) for side in (0, 1)]).T
    if task.score_type is None or given.ndim == 1 or task.kind == "multilabel":
        return given
    if task.positive is None:
        return softmax(given)
    positive, negative = given.T.astype(np.float64)
    with np.errstate(invalid="ignore"):
        return np.where(positive == negative, 0, positive - negative)


def _require_probabilities(profile: DataProfile, score_type: ScoreType) -> None:
    lowest, highest = profile.score_span
    if not are_probabilities(lowest, highest):
        raise InputError(
            f"{option('score_type', score_type)} needs probabilities, but the scores run from "
            f"{lowest:g} to {highest:g}. Convert them to probabilities between 0 and 1."
        )


def _noted(task: Task, code: str) -> Task:
    return replace(task, notes=(*task.notes, Message(code)))


def _refuse_vast_integers(profile: DataProfile) -> None:
    for dtype, ends in zip(profile.score_types, profile.score_ranges, strict=True):
        if dtype.kind in "iu" and max(map(abs, ends)) >= 2**63:
            raise InputError(
                f"{option('score_type', 'reversed')} takes whole numbers of up to 18 digits, and "
                f"the scores reach {max(ends, key=abs):g}. Subtract a constant from them."
            )
