"""Scores and predicted labels that cannot both mean what they were given as.

A model's labels follow its scores, give or take a threshold for each group or a second
calibration. Where they run against them, one of the two was misread. Scores that are merely
unrelated to the labels, or to the truth, show only a poor model, and are accepted. The truth tells
a confidence from the positive class's score: only a confidence is lower for the missed positives
than for the other rows that are predicted negative.
"""

from __future__ import annotations

from collections.abc import Collection
from functools import partial
from typing import TypeVar

import numpy as np

from truepos._data.chunks import Chunks
from truepos._data.inference.misread_labels import (
    PADDING,
    has_padding,
    other_numbering_error,
    padding_error,
)
from truepos._data.rows import Rows
from truepos._data.task import Task
from truepos._errors import InputError, listing, option, quote
from truepos._types import Array, Label

ChunkT = TypeVar("ChunkT")

# Fewer rows could take any of these shapes by chance.
_FEWEST_ROWS, ROWS_FOR_WEAKER_SIGNS = 6, 30
# The share of rows, or of pairs of rows, that must bear out the other reading.
_NEARLY_ALL = 0.9
# How many standard errors from chance reversed scores must lie.
_CLEARLY = 2.5
# Where the truth is the only evidence, useless scores go this far in one sample of a thousand.
BEYOND_DOUBT = 3.1
# A look at the rows takes this many, and at most this many scores, from each of a few chunks.
_ROWS_LOOKED_AT, _SCORES_LOOKED_AT, _CHUNKS_LOOKED_AT = 8_192, 2**20, 3
_LABELS_LOOKED_AT = 10
_CONVERSIONS = {
    "percent": "Divide the scores by 100. ",
    "logarithm": "They look like logarithms, so take their exponential. ",
}


def refuse_contradicted_scores(task: Task, chunks: Chunks[Rows]) -> None:
    """Refuses scores that the predicted labels, which the rows hold, show to be something else."""
    if not task.has_scores or task.score_type == "confidence":
        return
    if task.kind == "multilabel":
        _refuse_for_some_label(task, chunks)
        return
    if task.positive is None:
        _refuse_other_columns(task, chunks)
        return
    # A few rows nearly always show that the two agree, which spares a pass over the rest.
    [(flagged, passed)] = chunks.pick([0]).collect(lambda rows: _sides(_looked_at(rows)))
    agreement = share_above(flagged, passed) if len(flagged) and len(passed) else 0.0
    if agreement == 1 or (
        agreement >= _NEARLY_ALL and not _scale_of_confidence(task, flagged, passed)
    ):
        return
    flagged, passed = map(np.concatenate, zip(*chunks.collect(_sides), strict=True))
    among_flagged, among_passed = _leads_of_positives(chunks)
    if among_passed < _CLEARLY:
        _refuse_confidences(task, flagged, passed)
    _refuse_other_class(task, flagged, passed)
    if task.score_type != "reversed" and among_passed <= -BEYOND_DOUBT and among_flagged > 0:
        raise InputError(
            f"Where {_negative(task)} is predicted, the scores are highest for the rows that are "
            f"truly {_negative(task)}, so they seem to say how sure the model is of either class. "
            f"If they are the predicted class's probability, pass "
            f"{option('score_type', 'confidence')}. If they are on another scale, give the rows "
            f"that are predicted {_negative(task)} a minus sign. {_insist(task)}"
        )


def refuse_other_numbering(
    task: Task, chunks: Chunks[Rows], true: Collection[Label], predicted: Collection[Label]
) -> None:
    """Refuses classes counted from 0 against classes counted from 1, where a side lacks some."""
    if task.kind != "multiclass" or not predicted or (0 in true) == (0 in predicted):
        return
    if not all(type(label) is int and 0 <= label < 2**53 for label in task.labels):
        return
    shift, numbers = (1 if 0 in true else -1), np.array([*task.labels, np.nan])

    def hits(rows: Rows) -> Array:
        offsets = numbers[rows.pred] - numbers[rows.true]
        counts = np.ones(len(rows)) if rows.counts is None else rows.counts
        return np.array([counts[offsets == shift].sum(), counts[offsets == 0].sum()], np.float64)

    shifted, right = chunks.sum(hits)
    # A lenient judge is one grade off too, but is right on the highest grade and often elsewhere.
    if shifted >= _FEWEST_ROWS and shifted >= _NEARLY_ALL * (shifted + right):
        raise other_numbering_error(shift, int(shifted), int(right))


def refuse_masked_padding(task: Task, chunks: Chunks[Rows]) -> None:
    """Refuses a -100 that was copied from the truth into the predictions, as masking does."""
    if task.kind != "multiclass" or not has_padding(task.labels):
        return
    padding = list(map(str, task.labels)).index(str(PADDING))

    def mistakes(rows: Rows) -> Array:
        of_padding = (rows.true == padding) != (rows.pred == padding)
        return np.array([np.count_nonzero(of_padding), np.count_nonzero(rows.true != rows.pred)])

    of_padding, of_any_class = chunks.sum(mistakes)
    if of_any_class and not of_padding:
        raise padding_error(
            f"{PADDING} is predicted exactly where it is true, as no other class is"
        )


def spread_indices(length: int, most: int) -> Array:
    """Up to `most` indices, spaced by the golden ratio so that they follow no period."""
    if length <= most:
        return np.arange(length)
    return (np.arange(most) * ((5**0.5 - 1) / 2) % 1 * length).astype(np.intp)


def some_of(chunks: Chunks[ChunkT]) -> Chunks[ChunkT]:
    """The few chunks that a look at the rows takes them from."""
    return chunks.pick(spread_indices(len(chunks), _CHUNKS_LOOKED_AT).tolist())


def most_rows_looked_at(scores_in_a_row: int) -> int:
    return min(_ROWS_LOOKED_AT, _SCORES_LOOKED_AT // scores_in_a_row + 1)


def _looked_at(rows: Rows) -> Rows:
    assert rows.scores is not None
    most = most_rows_looked_at(rows.scores[:1].size)
    return rows if len(rows) <= most else rows.take(spread_indices(len(rows), most))


def _sides(rows: Rows) -> tuple[Array, Array]:
    """Some scores of the rows that are predicted positive, and of those predicted negative."""
    assert rows.scores is not None
    positive = rows.positive_class
    flagged, passed = (rows.scores[rows.pred == side] for side in (positive, not positive))
    return (
        flagged[spread_indices(len(flagged), _ROWS_LOOKED_AT)].astype(np.float64),
        passed[spread_indices(len(passed), _ROWS_LOOKED_AT)].astype(np.float64),
    )


def _leads_of_positives(chunks: Chunks[Rows]) -> list[float]:
    """By how many standard errors the truly positive rows have the higher scores.

    The first figure is among the rows that are predicted positive, and the second among the rest.
    """

    def columns(rows: Rows) -> Array:
        rows = _looked_at(rows)
        assert rows.scores is not None
        positive = rows.positive_class
        sides = [rows.pred == side for side in (positive, not positive)]
        return np.stack([rows.scores.astype(np.float64), rows.positive, *sides])

    scores, *marks = np.concatenate(list(some_of(chunks).collect(columns)), axis=1)
    positive, *sides = np.array(marks, bool)
    return [_lead(scores[side & positive], scores[side & ~positive]) for side in sides]


def _lead(first: Array, second: Array) -> float:
    """The Mann-Whitney statistic of the first scores over the second, in standard errors."""
    if not (len(first) and len(second)):
        return 0.0
    error = np.sqrt((len(first) + len(second) + 1) / (12 * len(first) * len(second)))
    return float((share_above(first, second) - 0.5) / error)


def share_above(flagged: Array, passed: Array) -> float:
    """The share of pairs in which the flagged row has the higher score. A tie counts as half."""
    if flagged.min() > passed.max():
        return 1.0
    ordered = np.sort(passed)
    below = sum(np.searchsorted(ordered, flagged, side).mean() for side in ("left", "right"))
    return float(below / 2 / len(passed))


def _scale_of_confidence(task: Task, flagged: Array, passed: Array) -> str | None:
    """The scale on which these scores could be the predicted class's probability, if any.

    With a cut at t, such a probability is at least t where a row is flagged, and 1 - t elsewhere.
    """
    if task.score_type is not None or not len(passed):
        return None
    lowest_flagged = (flagged if len(flagged) else passed).min()
    lowest, highest = min(lowest_flagged, passed.min()), flagged.max(initial=passed.max())
    if not task.improper:
        enough = lowest >= 0.5 or len(flagged) + len(passed) >= ROWS_FOR_WEAKER_SIGNS
        return "probability" if enough and lowest_flagged + passed.min() >= 1 else None
    if lowest >= 50 and highest <= 100:
        return "percent"
    return "logarithm" if lowest >= np.log(0.5) and highest <= 0 else None


def _refuse_confidences(task: Task, flagged: Array, passed: Array) -> None:
    """Refuses scores that are high whichever class is predicted, unless the labels cut them."""
    scale = _scale_of_confidence(task, flagged, passed)
    how_many, lowest = "No score is", passed.min(initial=np.inf)
    many = min(len(flagged), len(passed)) >= _FEWEST_ROWS and len(passed) >= ROWS_FOR_WEAKER_SIGNS
    if scale is None and many and 1 - _NEARLY_ALL < share_above(flagged, passed) < _NEARLY_ALL:
        # A confidence that a language model states, or that was calibrated, is sometimes low.
        high = [np.sort(side)[int((1 - _NEARLY_ALL) * len(side)) :] for side in (flagged, passed)]
        scale = _scale_of_confidence(task, *high)
        how_many, lowest = "Few scores are", high[1][0]
    if (
        scale is None
        or len(flagged) + len(passed) < _FEWEST_ROWS
        or passed.min() == flagged.max(initial=passed.max())
    ):
        return
    if len(flagged) and passed.max() < flagged.mean() and flagged.min() >= np.median(passed):
        return
    raise InputError(
        f"{how_many} below {lowest:.3g} where {_negative(task)} is predicted, and the "
        f"predictions are not a cut of the scores. {_CONVERSIONS.get(scale, '')}If a score is the "
        f"probability of whichever class was predicted, pass "
        f"{option('score_type', 'confidence')}. If it is that of {_positive(task)}, pass "
        f"{_as_meant(task)}."
    )


def _run_against(flagged: Array, passed: Array) -> bool:
    """Whether the flagged rows nearly always have the lower scores, in too many rows for chance."""
    if not (len(flagged) and len(passed)):
        return False
    share = share_above(flagged, passed)
    cut_at_half = flagged.min() >= 0 and flagged.max() <= 0.5 <= passed.min() and passed.max() <= 1
    if share == 0 and cut_at_half and len(flagged) + len(passed) >= _FEWEST_ROWS:
        return True
    return share <= 1 - _NEARLY_ALL and _lead(flagged, passed) <= -_CLEARLY


def _refuse_for_some_label(task: Task, chunks: Chunks[Rows]) -> None:
    """Refuses a multilabel task in which a label's predictions do not follow its own score."""
    [rows] = chunks.pick([0]).collect(_looked_at)
    assert rows.scores is not None and rows.given_pred is not None
    scores, pred = rows.scores.astype(np.float64), rows.given_pred
    if len(rows) < ROWS_FOR_WEAKER_SIGNS:
        return
    flagged_rows = pred.sum(axis=0)
    uncut = np.where(pred, scores, np.inf).min(axis=0) < np.where(pred, -np.inf, scores).max(axis=0)
    telling = uncut & (np.minimum(flagged_rows, len(rows) - flagged_rows) >= _FEWEST_ROWS)
    for index in np.flatnonzero(telling)[:_LABELS_LOOKED_AT]:
        label, flagged, passed = task.labels[index], scores[pred[:, index]], scores[~pred[:, index]]
        sides = flagged[:, index], passed[:, index]
        if (followed := flagged.min(axis=0) > passed.max(axis=0)).any():
            other = quote(task.labels[followed.argmax()])
            cause = f"follow the score taken for {other}. Name each column after its label"
        elif _run_against(*sides):
            cause = f"run against its scores. Check {option('score_type', 'reversed')}"
        elif not task.improper and scores.min() >= 0.5 and sides[1].max() >= sides[0].mean():
            cause = "have scores above 0.5 either way. Give the probability that it is there"
        else:
            continue
        raise InputError(f"The predictions of {quote(label)} {cause}. {_insist(task)}")


def _refuse_other_class(task: Task, flagged: Array, passed: Array) -> None:
    if not _run_against(flagged, passed):
        return
    assert task.positive is not None
    if task.score_type == "reversed":
        end, turning = "lowest", f"leave out {option('score_type', 'reversed')}"
    elif task.score_type is None:
        end, turning = "highest", f"pass {option('score_type', 'reversed')}"
    else:
        end, turning = "highest", "change their signs"
    raise InputError(
        f"The scores are {end} where {_negative(task)} is predicted, though the positive class is "
        f"{_positive(task)}. If they are the scores of {_negative(task)}, {turning}, or make that "
        f"class positive with {option('pos_label', task.labels[1 - task.positive])}. "
        f"If they are a column for each class, list those in order in {option('labels')}. "
        f"{_insist(task)}"
    )


def _refuse_other_columns(task: Task, chunks: Chunks[Rows]) -> None:
    """Refuses a score for each class where the predictions follow other columns, or the lowest."""
    size = len(task.labels)
    pred, top, bottom = np.concatenate(list(some_of(chunks).collect(partial(_ends, size))), axis=1)
    if len(pred) < _FEWEST_ROWS or (pred == top).all():
        return
    # A softmax keeps the order of a row, so this holds of logits too.
    if size > 2 and (pred == bottom).mean() >= _NEARLY_ALL and len(pred) >= 2 * _FEWEST_ROWS:
        verb = "leave out" if task.score_type == "reversed" else "pass"
        raise InputError(
            "The predicted class nearly always has its row's "
            f"{'highest' if task.score_type == 'reversed' else 'lowest'} score. If that marks the "
            f"likeliest class, {verb} {option('score_type', 'reversed')}. {_insist(task)}"
        )
    pairs, rows = np.unique(top * size + pred, return_counts=True)
    # For each column, the class that is most often predicted where it is highest, and how often.
    commonest = {int(pairs[at]) // size: (int(pairs[at]) % size, rows[at]) for at in rows.argsort()}
    moved = {column: label for column, (label, _) in commonest.items() if column != label}
    hits = sum(commonest[column][1] for column in moved)
    one_to_one = len({label for label, _ in commonest.values()}) == len(commonest)
    # A column's first row agrees with some class whatever the scores are, so it shows nothing.
    enough = hits - len(moved) >= _FEWEST_ROWS
    if moved and len(pairs) == len(commonest):
        # Where every row bears the other order out, those of the other classes count too.
        enough = enough or (hits > len(moved) and len(pred) - len(commonest) >= _FEWEST_ROWS)
    if one_to_one and enough and hits >= _NEARLY_ALL * np.isin(top, list(moved)).sum():
        column, label = max(moved.items(), key=lambda pair: commonest[pair[0]][1])
        raise InputError(
            f"Where the score taken for {quote(task.labels[column])} is highest, "
            f"{quote(task.labels[label])} is predicted, so the score columns seem to be in "
            f"another order than {listing(task.labels)}. Name each column after its class, or "
            f"list the columns' classes in order in {option('labels')}. {_insist(task)}"
        )


def _ends(size: int, rows: Rows) -> Array:
    """Some rows' predicted classes, and those of their highest and their lowest scores."""
    rows = _looked_at(rows)
    assert rows.scores is not None
    valid = rows.pred < size
    pred, scores = rows.pred[valid].astype(np.intp), rows.scores[valid]
    # A prediction that ties for the highest score follows the scores.
    follows = scores[np.arange(len(pred)), pred] == scores.max(axis=1)
    top = np.where(follows, pred, scores.argmax(axis=1))
    return np.stack([pred, top, np.where(follows, size, scores.argmin(axis=1))])


def _insist(task: Task) -> str:
    if task.score_type:
        return f"If both are as meant, evaluate {option('y_pred')} and {option('y_score')} apart."
    return f"If both are as meant, pass {_as_meant(task)}."


def _as_meant(task: Task) -> str:
    return option("score_type", "as_given" if task.improper else "probability")


def _positive(task: Task) -> str:
    return quote(task.labels[task.positive or 0])


def _negative(task: Task) -> str:
    return quote(task.labels[not task.positive])
