"""Findings about the classes and the kinds of mistake."""

from __future__ import annotations

import numpy as np

from truepos._analysis.findings.rules import Findings, rule
from truepos._analysis.model import ModelAnalysis
from truepos._data.labels.spans import are_tags
from truepos._data.scale import Scale
from truepos._message import Message

_RARE_SHARE = 0.05
_LOPSIDED_RATIO = 3
_MANY_INVALID = 0.2


@rule(3, of_data=True)
def tags_as_classes(ev: ModelAnalysis) -> Findings:
    if ev.task.name in ("binary", "multiclass") and are_tags(ev.labels):
        yield Message("tags_scored_as_tokens")


@rule(4)
def invalid_answers(ev: ModelAnalysis) -> Findings:
    """Where most mistakes are invalid answers, the other figures mostly measure their form."""
    if not ev.task.invalid_answers:
        return
    share = ev["invalid_rate"].value
    if share >= _MANY_INVALID and 2 * share > ev["error_rate"].value:
        yield Message("mostly_invalid", share=share, reply=ev.task.templated_reply)


@rule(40)
def absent_types(ev: ModelAnalysis) -> Findings:
    if ev.task.is_spans and ev.task.positive is None:
        counts = ev.sample.outcomes
        if (missed := np.flatnonzero((counts.flagged == 0) & (counts.positives > 0))).size:
            yield Message("type_never_predicted", types=ev.classes(*missed))


@rule(10)
def majority_baseline(ev: ModelAnalysis) -> Findings:
    if "accuracy" not in ev:
        return
    support = ev.sample.support
    commonest, accuracy = int(support.argmax()), ev["accuracy"].value
    if np.count_nonzero(support) < 2:
        return
    if accuracy > (share := support[commonest] / support.sum()) + 1e-12:
        return
    minority = None
    if ev.task.kind == "binary":
        rare = 1 - commonest
        minority = ev.classes(rare), ev.sample.outcomes.tp[rare], support[rare]
    yield Message(
        "accuracy_no_better_than_majority",
        accuracy=accuracy,
        majority=ev.classes(commonest),
        share=share,
        minority=minority,
        basis=_basis(ev),
    )


@rule(40)
def absent_classes(ev: ModelAnalysis) -> Findings:
    support = ev.sample.support
    if ev.task.is_spans:
        return
    if ev.task.has_predictions:
        missed = np.flatnonzero((ev.sample.outcomes.flagged == 0) & (support > 0))
        if missed.size:
            size = support[missed].sum()
            share = size / support.sum()
            rows = None if ev.has_weights else size
            classes = ev.classes(*missed)
            move = None if classes.positive is None else _move(ev, flag_more=classes.positive)
            yield Message(
                "class_never_predicted", classes=classes, rows=rows, share=share, move=move
            )
    if (absent := np.flatnonzero(support == 0)).size:
        yield Message("class_never_true", classes=ev.classes(*absent))


@rule(50)
def unnamed_positive(ev: ModelAnalysis) -> Findings:
    if ev.task.kind == "binary" and ev.pos_label is None:
        yield Message("positive_class_not_named", labels=ev.labels)


@rule(100)
def imbalance(ev: ModelAnalysis) -> Findings:
    support = ev.sample.support
    if ev.task.name == "binary" and 0 < (share := support.min() / support.sum()) < _RARE_SHARE:
        rare = int(support.argmin())
        counts = ev.sample.outcomes.pick(rare) if ev.task.has_predictions else None
        yield Message(
            "imbalanced",
            share=share,
            rare=ev.classes(rare),
            basis=_basis(ev),
            scored=ev.task.ranks_rows,
            mostly_wrong=counts is not None and bool(counts.fp > counts.tp),
        )


@rule(110)
def lopsided_errors(ev: ModelAnalysis) -> Findings:
    if (positive := ev.task.positive) is None or "accuracy" not in ev:
        return
    counts, squares = ev.sample.outcomes.pick(positive), ev.sample.outcome_squares.pick(positive)
    fp, fn = counts.fp.item(), counts.fn.item()
    clear = abs(fp - fn) > 3 * np.sqrt(squares.fp + squares.fn)
    if clear and max(fp, fn) >= _LOPSIDED_RATIO * min(fp, fn):
        code = "false_negatives_dominate" if fn > fp else "false_positives_dominate"
        yield Message(code, fp=fp, fn=fn, basis=_basis(ev), move=_move(ev, flag_more=fn > fp))


def _move(ev: ModelAnalysis, flag_more: bool) -> str | None:
    """Which way the threshold would have to go, unless there is none to move or it was chosen."""
    if not ev.task.has_scores or ev.provenance.tuning:
        return None
    return "lower" if flag_more != (ev.task.scale is Scale.REVERSED) else "higher"


def _basis(ev: ModelAnalysis) -> str:
    """What the totals and shares are of."""
    if ev.task.prevalence is not None:
        return "prevalence"
    return "weight" if ev.has_weights else "rows"
